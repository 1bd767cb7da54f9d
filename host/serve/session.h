/* A trace being viewed. A thread of its own indexes it and works out its report, and follows it
 * while it is being recorded. Queries are answered meanwhile, from what has been read so far. */
#ifndef SERVE_SESSION_H
#define SERVE_SESSION_H

#include "analyse/analysis.h"
#include "serve/index.h"
#include "serve/store.h"
#include "table/document.h"

/* One pass through the file. */
typedef struct {
    Trace *trace;
    Catalog names; /* a shallow copy that stays put when the trace is opened again */
    Index *index;
} Reading;

/* Kept between queries, since opening a trace takes time. */
typedef struct {
    Cursor cursor;
    unsigned opening;
} SpareCursor;

typedef struct {
    const Store *store;
    ReportOptions options;
    GThread *thread;
    int is_stopping;
    gint64 report_due;

    GRWLock lock; /* guards the next five */
    Reading *reading;
    bool is_live;
    bool is_done; /* the index and the report are final */
    double progress;
    unsigned opening; /* goes up when the file is opened again, with more in it */

    GMutex report_lock; /* guards the next two */
    Document *report;
    unsigned report_number;

    GAsyncQueue *spare_cursors;
} Session;

/* The store must outlive the session. Unless it may follow, it takes a recording as it stands. */
Session *session_start(const Store *store, ReportOptions options, bool may_follow, GError **error);
/* Until the whole trace has been read, which for a recording is after it ends. */
void session_wait(Session *session);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

#endif
