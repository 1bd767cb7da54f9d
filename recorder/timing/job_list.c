/* A job's first mark: it joins the list, and its contract goes into the table of names. */
#include "arithmetic.h"
#include "job.h"

/* The scale falls in the buckets from half of this up to it. */
#define TKS_BUCKETS_TO_SCALE 16

tks_job *tks_first_job;
uint32_t tks_job_hz;

static TKS_UNTRACED_ char *tks_put_hex(char *at, uint64_t value) {
    bool has_begun = false;
    for (int left = 16; left--; value <<= 4) {
        has_begun = has_begun || value >> 60 || !left;
        if (has_begun)
            *at++ = "0123456789abcdef"[value >> 60];
    }
    *at++ = ' ';
    return at;
}

/* The text is put together in the buckets, since a task's stack may be small. */
static TKS_UNTRACED_ void tks_state_contract(tks_job *job) {
    char *text = (char *)job->state.buckets;
    char *at = tks_put_hex(tks_put_hex(tks_put_hex(text, job->period), job->deadline), job->budget);
    for (const volatile char *name = job->name; *name && at < text + sizeof job->state.buckets - 1;)
        *at++ = *name++;
    tks_port_identify(TKS_KIND_NAME, TKS_TYPE_JOB, (uintptr_t)job, TKS_NO_DETAIL, text);
    while (at > text)
        *(volatile char *)--at = 0;
}

void tks_set_job_scale(tks_job_state *state, tks_job_time scale) {
    uint32_t shift = 0;
    for (state->scale = scale; scale >= TKS_BUCKETS_TO_SCALE; scale >>= 1)
        shift++;
    TKS_SET(state->bucket_shift, shift);
}

TKS_INLINE_ void tks_enlist(tks_job *job) {
    do
        job->state.next = TKS_GET(tks_first_job);
    while (!tks_swap(&tks_first_job, job->state.next, job));
}

bool tks_prepare_job(tks_job *job, uint32_t site) {
    tks_job_state *state = &job->state;
    uint32_t hz = tks_job_clock_start();
    if (!hz || !tks_swap(&state->readiness, TKS_JOB_NEW, TKS_JOB_PREPARING))
        return TKS_GET(state->readiness) == TKS_JOB_READY;
    TKS_SET(tks_job_hz, hz);
    /* Rounded up: a grid of releases that runs slow is put right at once, and blames nobody. */
    uint64_t period = job->period ? tks_scale(job->period - 1, hz, TKS_NS_PER_SECOND) + 1 : 0;
    uint64_t deadline = job->deadline ? tks_scale(job->deadline, hz, TKS_NS_PER_SECOND) : period;
    uint64_t scale = deadline ? deadline : tks_scale(job->budget, hz, TKS_NS_PER_SECOND);
    state->site = site;
    state->period = (tks_job_time)period;
    state->deadline = job->deadline || period ? (tks_job_time)deadline : TKS_HALF_TURN;
    state->min = UINT64_MAX;
    tks_set_job_scale(state, (tks_job_time)scale);
    tks_state_contract(job);
    bool is_timed = period + scale < TKS_HALF_TURN;
    if (is_timed) {
        tks_port_open_standing(job);
        tks_enlist(job);
    }
    tks_swap(&state->readiness, TKS_JOB_PREPARING, is_timed ? TKS_JOB_READY : TKS_JOB_UNTIMED);
    return is_timed;
}

void tks_retire_job_(tks_job *job) {
    if (!tks_swap(&job->state.readiness, TKS_JOB_READY, TKS_JOB_UNTIMED))
        return;
    tks_record_job_summary(job);
    if (tks_swap(&tks_first_job, job, job->state.next))
        return;
    tks_job *before = TKS_GET(tks_first_job);
    while (before->state.next != job)
        before = before->state.next;
    TKS_SET(before->state.next, job->state.next);
}

void tks_close_jobs(bool can_record) {
    for (tks_job *job = TKS_GET(tks_first_job); job; job = job->state.next) {
        if (can_record)
            tks_record_job_summary(job);
        job->state.calm_span = 0;             /* the next recording's windows will be empty */
        if (TKS_GET(job->state.has_releases)) /* and a rest until then is no late release */
            TKS_SET(job->state.silent_at, TKS_GET(job->state.released) + 1);
    }
}
