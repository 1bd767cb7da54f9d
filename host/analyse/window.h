/* A part of a trace that stands alone: a range of time, some contexts, or both. */
#ifndef ANALYSE_WINDOW_H
#define ANALYSE_WINDOW_H

#include "machine/machine.h"

typedef struct {
    int64_t since, until; /* events at `since` are in it, and those at `until` are not */
    /* Optional: names, which may hold * and ?; null ends them. Other threads are left out. Other
     * tasks and interrupts keep only their scheduling, on which the chosen ones' times depend. */
    char **contexts;
    /* Optional: a machine that was fed just the events before `checkpoint_time`, which is at most
     * `since`. It saves reading from the start. */
    const Machine *checkpoint;
    int64_t checkpoint_time;
} Window;

#define WINDOW_WHOLE ((Window){.since = INT64_MIN, .until = INT64_MAX})

/* The window's events, after restated ones that give its opening state. It shares the catalog of
 * `whole` and moves its place. `whole` and the checkpoint must outlive it. */
Trace *window_open(Trace *whole, Window window, GError **error);
/* Likewise, for a trace that has not been read. It takes over `whole`, even when it fails. */
Trace *window_narrow(Trace *whole, Window window, GError **error);

#endif
