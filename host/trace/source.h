/* A supply of events in time order. A reader puts a Source first in its own struct. */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include "trace/event.h"

#include <stddef.h>

typedef struct Source Source;

struct Source {
    /* Points at the next events and returns their number, or 0 at the end. They and their
     * arguments hold until the next call, and the caller may change them. Times never decrease
     * and are within TIME_LIMIT; every kind is known and every id is in the catalog. */
    size_t (*next)(Source *source, Event **events);
    /* Optional. Goes to a place, forward or back, at or before the first event at `time`. */
    void (*seek)(Source *source, int64_t time);
    /* Optional, and only before the first event: see trace_omit_args(). */
    void (*omit_args)(Source *source, uint64_t kinds);
    void (*close)(Source *source);
    /* The share of the input read so far, kept up by `next` if it can tell. */
    double progress;
};

/* Joins sources in time order; at equal times the earlier source goes first. It owns them, but
 * not the array. It can seek if they all can. */
Source *source_merge(Source *const *sources, size_t count);

#endif
