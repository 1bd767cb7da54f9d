/* An open trace of any format: its names, and its events as often as they are wanted. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "trace/catalog.h"
#include "trace/source.h"

typedef struct Trace Trace;

/* Where a trace comes from. read/open.h makes one for files, and tests make their own. */
typedef struct {
    /* Starts from the beginning, adding names to the catalog. Null and an error on failure. */
    Source *(*open)(void *data, Catalog *catalog, GError **error);
    void (*free)(void *data);
    void *data;
} TraceOrigin;

struct Trace {
    /* Grows during the first reading, and is complete from then on. */
    Catalog *catalog;
    /* Optional. Called now and then with the share read, and with 1 at the end. */
    void (*on_progress)(double share);
    struct TraceReading *reading;
};

/* Takes over the origin, even when it fails. */
Trace *trace_new(TraceOrigin origin, GError **error);
/* Takes over a source that can seek, whose names are in a catalog that another trace owns. */
Trace *trace_over(Catalog *catalog, Source *source);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* The next events in time order, which hold until the next call. 0 at the end. */
size_t trace_next(Trace *trace, const Event **events);

/* Lets the reader leave out the arguments of these KIND_BITs, from the start until a seek. The
 * first log of each format and level keeps them. Once reading has begun, it does nothing. */
void trace_omit_args(Trace *trace, uint64_t kinds);

/* Makes the next event the first one at or after `time`. Quick for a format with an index.
 * Otherwise it finishes the first reading, so that the names are complete, and starts again. */
bool trace_seek(Trace *trace, int64_t time, GError **error);
#define TRACE_START INT64_MIN

#endif
