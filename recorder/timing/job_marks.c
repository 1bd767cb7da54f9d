/* The marks. Each has a short path for an instance that is like those before it. */
#include "arithmetic.h"
#include "job.h"

/* Every so many instances, a job checks the grid of implied releases. */
#define TKS_GRID_INTERVAL 64U
/* A job that was idle for this share of the time between releases has rested. */
#define TKS_REST_SHIFT 3
/* By this share of a period, a begin on the grid may seem early. */
#define TKS_JITTER_SHIFT 6

#define TKS_RARE_ static __attribute__((noinline, cold)) TKS_UNTRACED_

/* A job that cannot be timed records its mark with no number. */
TKS_RARE_ bool tks_prepare_or_record(tks_job *job, uint32_t site) {
    if (tks_prepare_job(job, site))
        return true;
    tks_port_put1(site, 0);
    return false;
}

TKS_INLINE_ bool tks_is_timed(tks_job *job, uint32_t site) {
    bool is_ready = TKS_GET(job->state.readiness) == TKS_JOB_READY;
    tks_job_fence();
    return __builtin_expect(is_ready, 1) || tks_prepare_or_record(job, site);
}

TKS_INLINE_ void tks_release_instance(tks_job_state *state, uint32_t site, tks_job_count instance,
                                      tks_job_time now) {
    tks_job_time *slot = &state->releases[instance % TKS_JOB_BACKLOG];
    if (instance - TKS_GET(state->begun) == TKS_JOB_BACKLOG)
        TKS_SET(state->oldest_release, *slot);
    TKS_SET(*slot, now);
    tks_job_fence();
    TKS_SET(state->released, instance + 1);
    tks_put_mark(site, (uint32_t)instance + 1);
}

/* The first release, or one that comes after the deadline of its period. */
TKS_RARE_ void tks_release_with_care(tks_job *job, uint32_t site, tks_job_time now) {
    tks_job_state *state = &job->state;
    tks_job_count instance = state->has_releases ? state->released : TKS_GET(state->begun);
    tks_job_time silence = now - tks_silent_since(state, instance);
    bool is_late = state->has_releases && silence > state->period + state->deadline;
    TKS_SET(state->released, instance);
    TKS_SET(state->has_releases, 1);
    if (is_late)
        tks_count_silence(job, instance, silence - state->period);
    tks_release_instance(state, site, instance, now);
}

void tks_release_job_(tks_job *job, uint32_t site) {
    tks_job_state *state = &job->state;
    if (!tks_is_timed(job, site))
        return;
    tks_job_count instance = state->released;
    tks_job_time now = tks_job_now();
    tks_job_time spacing = now - state->releases[(instance - 1) % TKS_JOB_BACKLOG];
    if (__builtin_expect(!state->has_releases ||
                             (spacing > state->period + state->deadline && state->period),
                         0))
        tks_release_with_care(job, site, now);
    else
        tks_release_instance(state, site, instance, now);
}

/* A flag or a binary semaphore merges the releases that come during an overrun, where a queue
 * keeps them. The difference shows when the job rests although some are waiting. */
TKS_INLINE_ bool tks_has_rested(const tks_job_state *state, tks_job_time newest,
                                tks_job_time spacing) {
    return tks_is_before(state->last_end + (spacing >> TKS_REST_SHIFT), newest);
}

TKS_INLINE_ tks_job_count tks_choose_marked(const tks_job_state *state, tks_job_count released) {
    tks_job_count instance = state->begun;
    tks_job_time newest = tks_marked_release(state, released - 1);
    if (!instance || released - instance < 2)
        return instance;
    bool has_rested =
        tks_has_rested(state, newest, newest - tks_marked_release(state, released - 2));
    /* Past the backlog, only the time of the oldest is known, and only until that has begun. */
    if (released - instance > TKS_JOB_BACKLOG &&
        (state->release == state->oldest_release ||
         (has_rested && tks_is_before(state->oldest_release, state->last_end))))
        instance = released - TKS_JOB_BACKLOG;
    while (has_rested && tks_is_before(tks_marked_release(state, instance), state->last_end))
        instance++;
    return instance;
}

/* A loop that catches up begins right after its last end, and one that skips right after a slot. */
TKS_INLINE_ bool tks_has_waited_for(const tks_job_state *state, tks_job_time slot,
                                    tks_job_time now) {
    return tks_has_rested(state, slot, state->period) ||
           tks_is_before(state->last_end + (now - slot), slot);
}

/* The grid is put where the job begins soonest, and follows a timer that drifts. */
TKS_INLINE_ tks_job_count tks_choose_implied(tks_job_state *state, tks_job_count instance,
                                             tks_job_time now) {
    tks_job_time release = tks_implied_release(state, instance);
    bool is_overdue = tks_is_before(instance, TKS_GET(state->judged));
    if (!state->has_grid || (tks_is_before(now, release) && !is_overdue)) {
        TKS_SET(state->origin, now - instance * state->period);
        TKS_SET(state->has_grid, 1);
        state->least_delay = 0;
        return instance;
    }
    uint64_t into_period = now - release;
    state->least_delay = into_period < state->least_delay ? now - release : state->least_delay;
    if (into_period >= state->period && tks_divide(&into_period, state->period) &&
        tks_is_before(release, state->last_end) &&
        tks_has_waited_for(state, now - (tks_job_time)into_period, now)) {
        uint64_t overrun = state->last_end - release;
        return instance + (tks_job_count)tks_divide(&overrun, state->period) + 1;
    }
    if (instance % TKS_GRID_INTERVAL == 0) {
        if (state->least_delay <= state->period >> TKS_REST_SHIFT)
            TKS_SET(state->origin, state->origin + state->least_delay);
        state->least_delay = TKS_HALF_TURN;
    }
    return instance;
}

/* A loop may start its schedule afresh after an overrun, and rest until a period after that ended,
 * or up to half a period less if it counts in a kernel's ticks. */
TKS_INLINE_ bool tks_restarts(tks_job_state *state, tks_job_time now) {
    tks_job_time margin = state->period >> TKS_REST_SHIFT;
    if (!state->may_restart || tks_is_before(now + state->period / 2 + margin, state->restart))
        return false;
    state->may_restart = 0;
    return !tks_is_before(state->restart + margin, now) &&
           tks_has_rested(state, now, state->period);
}

TKS_INLINE_ tks_job_count tks_restart_grid(tks_job_state *state, tks_job_count instance,
                                           tks_job_time now) {
    uint64_t late = (tks_job_time)(now + (state->period >> TKS_JITTER_SHIFT) -
                                   tks_implied_release(state, instance));
    instance += late > TKS_HALF_TURN ? 0 : (tks_job_count)tks_divide(&late, state->period);
    TKS_SET(state->origin, now - instance * state->period);
    return instance;
}

/* Returns the number for the mark, which is 0 when no release is waiting. With implied releases
 * `now` is the short path's reading: by a later one, it would find every begin early. */
TKS_RARE_ uint32_t tks_begin_with_care(tks_job *job, tks_job_time now) {
    tks_job_state *state = &job->state;
    bool is_marked = TKS_GET(state->has_releases);
    tks_job_count released = TKS_GET(state->released);
    tks_job_count oldest = state->begun;
    state->has_begun_unreleased = is_marked && released == oldest;
    if (state->has_begun_unreleased)
        return 0;
    tks_job_fence();
    now = is_marked ? tks_job_now() : now;
    if (!is_marked && !state->has_grid)
        oldest = tks_later(oldest, TKS_GET(state->judged));
    tks_job_time waited = now - tks_release_time(state, oldest);
    tks_job_count instance = is_marked                  ? tks_choose_marked(state, released)
                             : tks_restarts(state, now) ? tks_restart_grid(state, oldest, now)
                                                        : tks_choose_implied(state, oldest, now);
    state->is_steady = state->has_grid && !state->may_restart;
    TKS_SET(state->ended, instance);
    tks_start_instance(state, instance, tks_release_time(state, instance));
    if (instance != oldest && state->deadline != TKS_HALF_TURN)
        tks_count_misses(job, TKS_NOT_STARTED, oldest, instance, waited);
    if (instance != oldest) /* or its next end mark would count those that were skipped */
        tks_port_write_standing(job);
    return (uint32_t)instance + 1;
}

/* Returns the number for the mark. */
TKS_INLINE_ uint32_t tks_begin_instance(tks_job *job) {
    tks_job_state *state = &job->state;
    tks_job_count instance = state->begun;
    tks_job_time release;
    if (TKS_GET(state->has_releases)) {
        if (TKS_GET(state->released) != instance + 1)
            return tks_begin_with_care(job, 0);
        tks_job_fence();
        release = TKS_GET(state->releases[instance % TKS_JOB_BACKLOG]);
    } else if (state->is_steady) {
        release = tks_implied_release(state, instance);
        tks_job_time delay = tks_job_now() - release;
        if (delay >= state->period || instance % TKS_GRID_INTERVAL == 0)
            return tks_begin_with_care(job, release + delay);
        if (__builtin_expect(delay < state->least_delay, 0))
            state->least_delay = delay;
    } else {
        release = tks_job_now();
        if (state->period)
            return tks_begin_with_care(job, release);
    }
    tks_start_instance(state, instance, release);
    return (uint32_t)instance + 1;
}

/* Frames call it too, for which gcc would split it in two and make every mark dearer. */
__attribute__((noinline)) void tks_begin_job_(tks_job *job, uint32_t site) {
    if (!tks_is_timed(job, site))
        return;
    uint32_t mark = tks_begin_instance(job);
    tks_put_mark(site, mark);
}

TKS_INLINE_ void tks_count_response(tks_job_state *state, tks_job_time response) {
    uint64_t *count = &state->buckets[response >> state->bucket_shift];
    TKS_SET(*count, *count + 1);
}

TKS_RARE_ void tks_end_with_care(tks_job *job, tks_job_time ticks) {
    tks_job_state *state = &job->state;
    tks_job_count ended = state->ended;
    /* A poll has followed an overdue instance through any turns of the clock. */
    uint64_t polled = TKS_GET(state->overdue) == ended ? TKS_GET(state->overdue_for) : 0;
    uint64_t response = polled + (tks_job_time)(ticks - (tks_job_time)polled);
    if (response > state->period && response > state->deadline && !TKS_GET(state->has_releases) &&
        !(state->may_restart && tks_is_before(state->last_end, state->restart))) {
        state->restart = state->last_end + state->period;
        state->may_restart = 1;
        state->is_steady = 0;
    }
    if (!state->scale)
        tks_set_job_scale(state, ticks < TKS_HALF_TURN / 2 ? 2 * ticks + 1 : TKS_HALF_TURN);
    tks_job_time last_bucket = (tks_job_time)(TKS_JOB_BUCKETS - 1) << state->bucket_shift;
    tks_count_response(state, response < last_bucket ? ticks : last_bucket);
    bool is_extreme = response < state->min || response > state->max;
    TKS_SET(state->min, response < state->min ? response : state->min);
    TKS_SET(state->max, response > state->max ? response : state->max);
    bool is_miss = response > state->deadline && state->deadline != TKS_HALF_TURN;
    if (is_miss)
        tks_count_misses(job, TKS_ENDED_LATE, ended - 1, ended, response);
    else
        tks_judge(state, ended, ended);

    if (is_extreme || ended % TKS_SUMMARY_INTERVAL == 0 || tks_lacks_standing(state))
        tks_port_write_standing(job);
    bool is_kept = tks_offer_instance(job, ended - 1, response);
    if (ended % TKS_SUMMARY_INTERVAL == 0)
        tks_record_job_summary(job);
    /* What the windows have refused once, they will refuse again. */
    tks_job_time calm_span = TKS_GET(state->calm_span);
    tks_job_time calm_end = calm_span ? state->calm_from + calm_span : 0;
    if (!is_kept && response <= state->deadline && response < last_bucket && ticks >= calm_end)
        calm_end = ticks + 1;
    state->calm_from = (tks_job_time)state->min;
    TKS_SET(state->calm_span, calm_end ? calm_end - state->calm_from : 0);
}

/* A job may have no begin marks: its end is then that of the oldest release. */
TKS_RARE_ bool tks_begin_or_record(tks_job *job, uint32_t site) {
    tks_job_state *state = &job->state;
    if (!tks_is_timed(job, site))
        return false;
    bool has_begun =
        TKS_GET(state->has_releases) && !state->has_begun_unreleased && tks_begin_with_care(job, 0);
    state->has_begun_unreleased = false;
    if (!has_begun)
        tks_port_put1(site, 0);
    return has_begun;
}

void tks_end_job_(tks_job *job, uint32_t site) {
    tks_job_state *state = &job->state;
    if (__builtin_expect(state->begun == state->ended, 0) && !tks_begin_or_record(job, site))
        return;
    /* Before the clock is read, so that a poll cannot blame an instance that was in time. */
    tks_job_count ended = state->begun;
    TKS_SET(state->ended, ended);
    tks_job_fence();
    state->last_end = tks_job_now();
    tks_put_end_mark(state, site, (uint32_t)ended);
    tks_job_time response = state->last_end - state->release;
    if (response - state->calm_from < TKS_GET(state->calm_span) && ended % TKS_SUMMARY_INTERVAL)
        tks_count_response(state, response);
    else
        tks_end_with_care(job, response);
}

void tks_expect_job_(tks_job *job, uint32_t site) {
    if (!tks_prepare_job(job, site))
        return;
    TKS_SET(job->state.expected_since, tks_job_now());
    tks_job_fence();
    TKS_SET(job->state.expected_at, tks_instances_seen(&job->state) + 1);
    TKS_SET(job->state.silent_at, 0);
}

void tks_pause_job_(tks_job *job, uint32_t site) {
    TKS_SET(job->state.silent_at, tks_instances_seen(&job->state) + 1);
    TKS_SET(job->state.has_grid, 0);
    job->state.is_steady = job->state.may_restart = 0;
    tks_port_put1(site, 0);
}
