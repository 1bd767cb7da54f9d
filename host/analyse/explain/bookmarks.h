/* Copies of a machine, spread over a trace in bounded memory, to go back to. */
#ifndef ANALYSE_EXPLAIN_BOOKMARKS_H
#define ANALYSE_EXPLAIN_BOOKMARKS_H

#include "machine/machine.h"

/* As machine_run(), for a new machine. Returns the copies, earliest first. */
GPtrArray *bookmarks_run(Machine *machine, Trace *trace);
/* Returns the last copy from before `time`, with the trace set to go on from it. */
const Machine *bookmarks_resume(const GPtrArray *bookmarks, Trace *trace, int64_t time,
                                GError **error);

/* A time that is at least `events` events after `time`; INT64_MAX if the trace has too few. */
int64_t bookmarks_time_after(const GPtrArray *bookmarks, int64_t time, int64_t events);

#endif
