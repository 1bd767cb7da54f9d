/* Counting misses, and finding those that no mark will reveal. */
#include "arithmetic.h"
#include "job.h"

static void (*tks_miss_callback)(const tks_miss *miss);

void tks_on_miss(void (*callback)(const tks_miss *miss)) {
    TKS_SET(tks_miss_callback, callback);
}

tks_job_count tks_judge(tks_job_state *state, tks_job_count first, tks_job_count end) {
    tks_job_count judged;
    do {
        judged = TKS_GET(state->judged);
        if (!tks_is_before(judged, end))
            return 0;
    } while (!tks_swap(&state->judged, judged, end));
    return end - tks_later(judged, first);
}

static TKS_UNTRACED_ void tks_tell_of_misses(tks_job *job, tks_miss_kind kind, tks_job_count first,
                                             tks_job_count count, uint64_t elapsed) {
    tks_job_count misses;
    do
        misses = TKS_GET(job->state.misses);
    while (!tks_swap(&job->state.misses, misses, misses + count));
    tks_port_write_standing(job);
    void (*callback)(const tks_miss *) = TKS_GET(tks_miss_callback);
    if (callback)
        callback(&(tks_miss){job->name, kind, (uint32_t)first, (uint32_t)count,
                             tks_scale(elapsed, TKS_NS_PER_SECOND, TKS_GET(tks_job_hz))});
}

void tks_count_misses(tks_job *job, tks_miss_kind kind, tks_job_count first, tks_job_count end,
                      uint64_t elapsed) {
    tks_job_count count = tks_judge(&job->state, first, end);
    if (count)
        tks_tell_of_misses(job, kind, end - count, count, elapsed);
}

/* The oldest instance that has not ended. Its time is kept in 64 bits, since it may never end. */
TKS_INLINE_ bool tks_follow_oldest(tks_job *job, tks_job_time now, tks_job_count oldest,
                                   tks_job_count begun) {
    tks_job_state *state = &job->state;
    tks_job_time ticks =
        now - (oldest != begun ? TKS_GET(state->release) : tks_release_time(state, oldest));
    bool is_known = TKS_GET(state->overdue) == oldest + 1;
    tks_job_fence();
    if (TKS_GET(state->ended) != oldest ||
        (!is_known && (ticks <= state->deadline || ticks > TKS_HALF_TURN)))
        return false;
    uint64_t elapsed =
        is_known ? state->overdue_for + (tks_job_time)(ticks - (tks_job_time)state->overdue_for)
                 : ticks;
    TKS_SET(state->overdue, 0);
    tks_job_fence();
    TKS_SET(state->overdue_for, elapsed);
    tks_job_fence();
    TKS_SET(state->overdue, oldest + 1);
    tks_count_misses(job, oldest != begun ? TKS_NOT_ENDED : TKS_NOT_STARTED, oldest, oldest + 1,
                     elapsed);
    tks_offer_instance(job, oldest, elapsed);
    return true;
}

/* Those behind an overdue instance miss their own deadlines in turn. */
TKS_INLINE_ void tks_judge_waiting(tks_job *job, tks_job_time now) {
    tks_job_state *state = &job->state;
    tks_job_count first = tks_later(TKS_GET(state->judged), TKS_GET(state->begun));
    tks_job_count end = first;
    tks_job_time waited = now - tks_release_time(state, first);
    if (TKS_GET(state->has_releases)) {
        while (tks_is_before(end, TKS_GET(state->released)) &&
               tks_is_before(tks_marked_release(state, end) + state->deadline, now))
            end++;
    } else if (TKS_GET(state->has_grid) && tks_is_before(state->deadline, waited)) {
        uint64_t late = waited - state->deadline - 1;
        end += (tks_job_count)tks_divide(&late, state->period) + 1;
    }
    if (end != first)
        tks_count_misses(job, TKS_NOT_STARTED, first, end, waited);
}

void tks_count_silence(tks_job *job, tks_job_count instance, tks_job_time late) {
    tks_job_count told = TKS_GET(job->state.silent_at);
    if (told == instance + 1 || !tks_swap(&job->state.silent_at, told, instance + 1))
        return;
    tks_tell_of_misses(job, TKS_NOT_RELEASED, instance, 1, late);
    tks_offer_instance(job, instance, late);
}

/* A periodic job with nothing waiting. */
TKS_INLINE_ void tks_watch_silence(tks_job *job, tks_job_time now, tks_job_count seen) {
    tks_job_state *state = &job->state;
    bool is_expected = TKS_GET(state->expected_at) == seen + 1;
    if (!state->period || !(is_expected || TKS_GET(state->has_releases)))
        return;
    tks_job_time due = tks_silent_since(state, seen) + state->period;
    if (tks_is_before(due + state->deadline, now))
        tks_count_silence(job, seen, now - due);
}

void tks_poll_jobs(void) {
    for (tks_job *job = TKS_GET(tks_first_job); job; job = TKS_GET(job->state.next)) {
        tks_job_fence();
        const tks_job_state *state = &job->state;
        if (state->deadline == TKS_HALF_TURN)
            continue;
        tks_job_time now = tks_job_now();
        tks_job_fence();
        tks_job_count oldest = TKS_GET(state->ended);
        tks_job_count begun = TKS_GET(state->begun);
        tks_job_count seen = tks_instances_seen(state);
        tks_job_fence();
        bool is_on_grid = TKS_GET(state->has_grid) && !TKS_GET(state->has_releases);
        if (oldest == seen && !is_on_grid)
            tks_watch_silence(job, now, seen);
        else if (tks_follow_oldest(job, now, oldest, begun))
            tks_judge_waiting(job, now);
    }
}
