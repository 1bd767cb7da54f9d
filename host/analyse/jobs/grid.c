/* Releases implied by a period. They fall on a grid, whose phase is the earliest that the job has
 * been seen to wake, so a lateness that never varies cannot show. */
#include "analyse/jobs/inner.h"

/* The timer and the trace's clock drift apart. If none of this many instances came on time, and
 * the best was only a little late, the grid moves to it. */
enum {
    DRIFT_INSTANCES = 64,
    DRIFT_DIVISOR = 8,
    JITTER_DIVISOR = 64 /* of a period, by which a begin on the grid may seem early */
};

static void follow_drift(Grid *grid, int64_t period, int64_t lateness) {
    grid->least_lateness = grid->seen++ ? MIN(grid->least_lateness, lateness) : lateness;
    if (grid->seen < DRIFT_INSTANCES)
        return;
    if (grid->least_lateness <= period / DRIFT_DIVISOR)
        grid->last_release += grid->least_lateness;
    grid->seen = 0;
}

/* A loop may start its schedule afresh after an overrun, and rest until a period after that ended,
 * or up to half a period less if it counts in a kernel's ticks. Only an overrun that missed counts,
 * or a loop that is always too slow would restart for ever and never be late. */
static bool restarts(Grid *grid, Contract contract, int64_t last_end, int64_t seen_at) {
    int64_t period = contract.period;
    int64_t margin = period / REST_DIVISOR;
    if (!grid->is_set || grid->has_lapsed)
        return grid->may_restart = false;
    if (last_end > grid->last_release + MAX(period, contract.deadline) &&
        !(grid->may_restart && last_end < grid->restart)) {
        grid->restart = last_end + period;
        grid->may_restart = true;
    }
    if (!grid->may_restart || seen_at < grid->restart - period / 2 - margin)
        return false;
    grid->may_restart = false;
    return seen_at <= grid->restart + margin && seen_at - last_end > margin;
}

int64_t grid_release(Grid *grid, Contract contract, int64_t last_end, int64_t woken_at,
                     int64_t running_since, int64_t now, int64_t *skipped) {
    int64_t period = contract.period;
    int64_t margin = period / REST_DIVISOR;
    int64_t due = grid->is_set ? grid->last_release + period : now - period + margin;
    bool corrects_phase = grid->is_set && grid->lacks_wake && now - running_since <= margin;
    int64_t earliest = corrects_phase ? MIN(now - period, due - margin) : due - margin;
    bool is_woken_for_it = woken_at != NEVER && woken_at >= last_end && woken_at >= earliest;
    int64_t seen_at = is_woken_for_it ? woken_at : now;
    *skipped = 0;
    if (restarts(grid, contract, last_end, seen_at)) {
        *skipped = MAX(seen_at + period / JITTER_DIVISOR - due, 0) / period;
        due = seen_at;
    } else if (!grid->is_set) {
        due = seen_at;
    } else if (grid->has_lapsed) {
        due += MAX(seen_at + margin - due, 0) / period * period;
    } else if (due <= last_end && (is_woken_for_it || now - last_end > margin)) {
        int64_t overrun = (last_end - due) / period + 1;
        *skipped = due + overrun * period <= now + margin ? overrun : 0;
        due += *skipped * period;
    }
    int64_t release = MIN(due, seen_at);
    grid->lacks_wake = !grid->is_set && woken_at == NEVER;
    grid->is_set = true;
    grid->has_lapsed = false;
    grid->last_release = release;
    follow_drift(grid, period, seen_at - release);
    return release;
}
