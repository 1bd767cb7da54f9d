/* What the files about jobs share. */
#ifndef TICKSCOPE_TIMING_JOB_H
#define TICKSCOPE_TIMING_JOB_H

#include "backend.h"

#define TKS_NS_PER_SECOND 1000000000U
#define TKS_HALF_TURN ((tks_job_time)-1 / 2)

enum {
    TKS_JOB_NEW,
    TKS_JOB_PREPARING,
    TKS_JOB_UNTIMED, /* its contract is too long for the clock, so it only records */
    TKS_JOB_READY
};

TKS_INLINE_ bool tks_is_before(tks_job_time a, tks_job_time b) {
    return a - b > TKS_HALF_TURN;
}

/* The later of two instance numbers. */
TKS_INLINE_ tks_job_count tks_later(tks_job_count a, tks_job_count b) {
    return tks_is_before(a, b) ? b : a;
}

/* Implied releases lie on a grid. One word places it, so a poll never sees half of a change. */
TKS_INLINE_ tks_job_time tks_implied_release(const tks_job_state *state, tks_job_count instance) {
    return TKS_GET(state->origin) + instance * state->period;
}

/* Of an instance that has been released and has not begun. */
TKS_INLINE_ tks_job_time tks_marked_release(const tks_job_state *state, tks_job_count instance) {
    return TKS_GET(state->released) - instance > TKS_JOB_BACKLOG
               ? TKS_GET(state->oldest_release)
               : TKS_GET(state->releases[instance % TKS_JOB_BACKLOG]);
}

TKS_INLINE_ tks_job_time tks_release_time(const tks_job_state *state, tks_job_count instance) {
    return TKS_GET(state->has_releases) ? tks_marked_release(state, instance)
                                        : tks_implied_release(state, instance);
}

TKS_INLINE_ tks_job_count tks_instances_seen(const tks_job_state *state) {
    return TKS_GET(state->has_releases) ? TKS_GET(state->released) : TKS_GET(state->begun);
}

/* From when the job has waited for that instance's release. */
TKS_INLINE_ tks_job_time tks_silent_since(const tks_job_state *state, tks_job_count instance) {
    return TKS_GET(state->expected_at) == instance + 1 ? TKS_GET(state->expected_since)
                                                       : tks_marked_release(state, instance - 1);
}

TKS_INLINE_ void tks_start_instance(tks_job_state *state, tks_job_count instance,
                                    tks_job_time release) {
    TKS_SET(state->release, release);
    tks_job_fence();
    TKS_SET(state->begun, instance + 1);
}

TKS_INLINE_ uint32_t *tks_put_long(uint32_t *at, uint64_t value) {
    at[0] = (uint32_t)value;
    at[1] = (uint32_t)(value >> 32);
    return at + 2;
}

/* job_list.c */
extern tks_job *tks_first_job;
extern uint32_t tks_job_hz;
/* False if the job cannot be timed yet, or at all. */
TKS_UNTRACED_ bool tks_prepare_job(tks_job *job, uint32_t site);
TKS_UNTRACED_ void tks_set_job_scale(tks_job_state *state, tks_job_time scale);

/* job_stats.c */
TKS_UNTRACED_ void tks_record_job_summary(const tks_job *job);

/* job_misses.c */
/* Settles the instances from `first` up to `end`, and returns how many had not been settled. */
TKS_UNTRACED_ tks_job_count tks_judge(tks_job_state *state, tks_job_count first, tks_job_count end);
/* Counts those of them that are news as misses, and tells the callback. */
TKS_UNTRACED_ void tks_count_misses(tks_job *job, tks_miss_kind kind, tks_job_count first,
                                    tks_job_count end, uint64_t elapsed);

/* One miss for the time that the instance has gone unreleased, unless that is known or a pause. */
TKS_UNTRACED_ void tks_count_silence(tks_job *job, tks_job_count instance, tks_job_time late);

/* worst.c: keeps a window if the instance is among the worst. False if no instance of the job that
 * takes so long will be, in this recording. */
TKS_UNTRACED_ bool tks_offer_instance(tks_job *job, tks_job_count instance, uint64_t elapsed);

#endif
