#include "serve/session.h"

#include "analyse/report.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    NICENESS = 10,
    POLL_MICROSECONDS = 100 * 1000,
    /* Threads flush at different moments, so a live view stays this many polls behind. */
    POLLS_BEHIND = 4,
    REPORT_MICROSECONDS = 500 * 1000,
    WORK_PER_REPORT = 10, /* with many names, making the tables must not crowd out reading */
};

static void free_reading(Reading *reading) {
    if (!reading)
        return;
    index_free(reading->index);
    trace_free(reading->trace);
    g_free(reading);
}

static Reading *new_reading(const Store *store, const Budgets *budgets, GError **error) {
    Reading *reading = g_new0(Reading, 1);
    if ((reading->trace = store_open(store, error))) {
        reading->names = *reading->trace->catalog;
        if ((reading->index = index_new(&reading->names, budgets, LEAF_EVENTS, error)))
            return reading;
    }
    free_reading(reading);
    return NULL;
}

static size_t read_more(Reading *reading, const Event **events) {
    size_t count = trace_next(reading->trace, events);
    reading->names = *reading->trace->catalog;
    return count;
}

static bool goes_on(Session *session) {
    return !g_atomic_int_get(&session->is_stopping);
}

static void publish_report(Session *session, Report *report) {
    gint64 start = g_get_monotonic_time();
    Document *document = report_tabulate(report);
    g_mutex_lock(&session->report_lock);
    document_free(session->report);
    session->report = document;
    session->report_number++;
    g_mutex_unlock(&session->report_lock);
    gint64 now = g_get_monotonic_time();
    session->report_due = now + MAX(REPORT_MICROSECONDS, (now - start) * WORK_PER_REPORT);
}

static void publish_if_due(Session *session, Report *report) {
    if (g_get_monotonic_time() >= session->report_due)
        publish_report(session, report);
}

static _Thread_local double share_read;

static void note_progress(double share) {
    share_read = share;
}

static void index_whole(Session *session, Reading *reading) {
    g_autoptr(Report) report = report_start(reading->index->machine, &session->options);
    reading->trace->on_progress = note_progress;
    const Event *events = NULL;
    for (size_t count = 1; count && goes_on(session);) {
        g_rw_lock_writer_lock(&session->lock);
        count = read_more(reading, &events);
        index_feed(reading->index, events, count);
        if (!count)
            index_finish(reading->index);
        session->progress = share_read;
        reading->index->expected_events =
            share_read > 0 ? (size_t)((double)reading->index->machine->events / share_read) : 1;
        g_rw_lock_writer_unlock(&session->lock);
        if (!count)
            publish_report(session, report);
        else if (!session->is_live && share_read > 0)
            publish_if_due(session, report);
    }
}

static int64_t last_time(Trace *trace, int64_t known) {
    const Event *events = NULL;
    trace_seek(trace, known, NULL);
    for (size_t count; (count = trace_next(trace, &events));)
        known = events[count - 1].time;
    return known;
}

static bool has_grown(Session *session) {
    g_rw_lock_writer_lock(&session->lock);
    bool is_longer = store_grow(session->store);
    g_rw_lock_writer_unlock(&session->lock);
    return is_longer;
}

/* Returns the time of the last event now in the file. */
static int64_t reopen(Session *session, int64_t known) {
    Trace *longer = store_open(session->store, NULL);
    if (!longer)
        return known;
    known = last_time(longer, known);
    g_rw_lock_writer_lock(&session->lock);
    trace_free(session->reading->trace);
    session->reading->trace = longer;
    session->reading->names = *longer->catalog;
    session->opening++;
    g_rw_lock_writer_unlock(&session->lock);
    return known;
}

static void index_through(Session *session, int64_t horizon) {
    Reading *reading = session->reading;
    const Machine *machine = reading->index->machine;
    trace_seek(reading->trace, machine->is_started ? machine->now + 1 : TRACE_START, NULL);
    const Event *events = NULL;
    for (size_t count = 1, wanted = 1; count && wanted == count && goes_on(session);) {
        g_rw_lock_writer_lock(&session->lock);
        wanted = count = read_more(reading, &events);
        while (wanted && events[wanted - 1].time > horizon)
            wanted--;
        index_feed(reading->index, events, wanted);
        g_rw_lock_writer_unlock(&session->lock);
    }
}

static void follow(Session *session) {
    g_autoptr(Report) report = report_start(session->reading->index->machine, &session->options);
    int64_t newest[POLLS_BEHIND];
    for (size_t i = 0; i < POLLS_BEHIND; i++)
        newest[i] = TRACE_START;
    int64_t known = reopen(session, TRACE_START);
    for (size_t poll = 0; goes_on(session) && input_is_growing(session->store->input); poll++) {
        if (has_grown(session))
            known = reopen(session, known);
        index_through(session, newest[poll % POLLS_BEHIND]);
        newest[poll % POLLS_BEHIND] = known;
        publish_if_due(session, report);
        g_usleep(POLL_MICROSECONDS);
    }
}

static void *work(void *data) {
    Session *session = data;
    /* For this thread and those that it starts: drawing the page comes first. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
    Reading *whole = session->reading;
    if (session->is_live) {
        follow(session);
        /* Events that came later than the live view waits for are in the file too. */
        has_grown(session);
        whole = new_reading(session->store, session->options.budgets, NULL);
    }
    if (whole)
        index_whole(session, whole);
    g_rw_lock_writer_lock(&session->lock);
    if (whole && session->is_live) {
        free_reading(session->reading);
        session->reading = whole;
        session->opening++;
    }
    session->is_live = false;
    session->is_done = true;
    g_rw_lock_writer_unlock(&session->lock);
    return NULL;
}

static void free_cursor(void *data) {
    trace_free(((SpareCursor *)data)->cursor.trace);
    g_free(data);
}

Session *session_start(const Store *store, ReportOptions options, bool may_follow, GError **error) {
    bool is_live = may_follow && input_is_growing(store->input);
    store_grow(store);
    Reading *reading = new_reading(store, options.budgets, error);
    if (!reading)
        return NULL;
    Session *session = g_new(Session, 1);
    *session =
        (Session){.store = store, .options = options, .reading = reading, .is_live = is_live};
    g_rw_lock_init(&session->lock);
    g_mutex_init(&session->report_lock);
    session->spare_cursors = g_async_queue_new_full(free_cursor);
    session->thread = g_thread_new("index", work, session);
    return session;
}

void session_wait(Session *session) {
    g_clear_pointer(&session->thread, g_thread_join);
}

void session_free(Session *session) {
    if (!session)
        return;
    g_atomic_int_set(&session->is_stopping, true);
    session_wait(session);
    g_async_queue_unref(session->spare_cursors);
    free_reading(session->reading);
    document_free(session->report);
    g_rw_lock_clear(&session->lock);
    g_mutex_clear(&session->report_lock);
    g_free(session);
}
