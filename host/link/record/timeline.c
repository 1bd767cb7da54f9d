#include "link/record/timeline.h"

#include "base/units.h"
#include "read/arena/chain.h"

enum {
    SETTLING_NS = 1000000000,
    MOST_CORRECTION_NS = SETTLING_NS / 1000
};

Timeline timeline_new(const tks_arena *arena) {
    return (Timeline){.counts_cycles = arena->counts_cycles,
                      .start_ns = arena->start.ns,
                      .steered = arena->start,
                      .hz = arena_rate(arena->start, arena->calibrated)};
}

static int64_t time_at(const Timeline *timeline, uint64_t ticks) {
    uint64_t passed = MAX(ticks, timeline->steered.ticks) - timeline->steered.ticks;
    return timeline->base_time + units_ticks_to_ns(passed, timeline->hz);
}

Moment timeline_now(const Timeline *timeline) {
    tks_clock_pair now = tks_clock_pair_now(timeline->counts_cycles, 3);
    return (Moment){time_at(timeline, now.ticks), now.ns};
}

void timeline_steer(Timeline *timeline) {
    tks_clock_pair now = tks_clock_pair_now(timeline->counts_cycles, 16);
    if (now.ticks <= timeline->steered.ticks)
        return;
    timeline->base_time = time_at(timeline, now.ticks);
    int64_t behind = (int64_t)(now.ns - timeline->start_ns) - timeline->base_time;
    behind = CLAMP(behind, -MOST_CORRECTION_NS, MOST_CORRECTION_NS);
    timeline->hz = arena_rate(timeline->steered, now) * SETTLING_NS / (SETTLING_NS + behind);
    timeline->steered = now;
}
