#include "serve/visit.h"

static bool lacks_names(const Catalog *catalog, const Catalog *wanted) {
    for (List list = LIST_NONE; list < LISTS; list++)
        if (catalog->counts[list] < wanted->counts[list])
            return true;
    return false;
}

/* A damaged file gains stand-ins for names as it is read, and checkpoints may refer to them. */
static void catch_up_on_names(Cursor *cursor, const Catalog *wanted) {
    if (!lacks_names(cursor->trace->catalog, wanted))
        return;
    trace_seek(cursor_lend(cursor), TRACE_START, NULL);
    for (const Event *events = NULL;
         lacks_names(cursor->trace->catalog, wanted) && trace_next(cursor->trace, &events);)
        continue;
}

Visit *session_visit(Session *session, GError **error) {
    g_rw_lock_reader_lock(&session->lock);
    g_autofree SpareCursor *spare = g_async_queue_try_pop(session->spare_cursors);
    Visit *visit = g_new(Visit, 1);
    *visit = (Visit){session, session->reading->index, spare ? spare->cursor : (Cursor){0}};
    if (!visit->cursor.trace || spare->opening != session->opening) {
        trace_free(visit->cursor.trace);
        visit->cursor = (Cursor){.trace = store_open(session->store, error)};
    }
    if (!visit->cursor.trace) {
        visit_end(visit);
        return NULL;
    }
    catch_up_on_names(&visit->cursor, &session->reading->names);
    return visit;
}

void visit_end(Visit *visit) {
    Session *session = visit->session;
    SpareCursor spare = {visit->cursor, session->opening};
    spare.cursor.asker = 0;
    g_async_queue_push_front(session->spare_cursors, g_memdup2(&spare, sizeof spare));
    g_rw_lock_reader_unlock(&session->lock);
    g_free(visit);
}
