/* A recording's time: ticks, steered to stay with CLOCK_MONOTONIC, by which programs keep their
 * periods and the kernel stamps its events. It counts from the start of the recording. */
#ifndef LINK_RECORD_TIMELINE_H
#define LINK_RECORD_TIMELINE_H

#include <tickscope/arena.h>

typedef struct {
    bool counts_cycles;
    uint64_t start_ns;
    tks_clock_pair steered; /* when the line below was drawn */
    int64_t base_time;
    uint64_t hz;
} Timeline;

/* One moment, on both clocks. */
typedef struct {
    int64_t time;
    uint64_t monotonic_ns;
} Moment;

Timeline timeline_new(const tks_arena *arena);
Moment timeline_now(const Timeline *timeline);
/* Changes the rate from now on, without a step. */
void timeline_steer(Timeline *timeline);

#endif
