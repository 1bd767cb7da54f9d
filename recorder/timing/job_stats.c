/* A job's statistics, for the program and for the trace. */
#include "arithmetic.h"
#include "job.h"

/* The fixed part of a TKS_KIND_JOB_SUMMARY record. */
enum {
    TKS_SUMMARY_WORDS = 9
};

static TKS_UNTRACED_ uint64_t tks_job_ns(uint64_t ticks) {
    uint32_t hz = TKS_GET(tks_job_hz);
    return hz ? tks_scale(ticks, TKS_NS_PER_SECOND, hz) : 0;
}

void tks_read_job_(const tks_job *job, tks_job_stats *stats) {
    const tks_job_state *state = &job->state;
    /* Until then, another thread's first mark may put text in the buckets at any moment. */
    bool is_prepared = TKS_GET(state->readiness) > TKS_JOB_PREPARING;
    stats->count = 0;
    for (unsigned i = 0; i < TKS_JOB_BUCKETS; i++) {
        stats->buckets[i] = is_prepared ? TKS_GET(state->buckets[i]) : 0;
        stats->count += stats->buckets[i];
    }
    stats->misses = TKS_GET(state->misses);
    stats->min_ns = stats->count ? tks_job_ns(TKS_GET(state->min)) : 0;
    stats->max_ns = tks_job_ns(TKS_GET(state->max));
    stats->bucket_ns = tks_job_ns((tks_job_time)1 << TKS_GET(state->bucket_shift));
}

/* The words are static, since a task's stack may be small. If they are in use, the next summary
 * makes up for this one. */
void tks_record_job_summary(const tks_job *job) {
    static tks_job_count is_busy;
    const tks_job_state *state = &job->state;
    static uint32_t words[TKS_SUMMARY_WORDS + 2 * TKS_JOB_BUCKETS];
    if (TKS_GET(state->readiness) == TKS_JOB_PREPARING || !tks_swap(&is_busy, 0, 1))
        return;
    words[0] = state->site;
    words[1] = TKS_GET(tks_job_hz);
    words[2] = TKS_GET(state->bucket_shift);
    uint32_t *at = tks_put_long(
        tks_put_long(tks_put_long(words + 3, TKS_GET(state->misses)), TKS_GET(state->min)),
        TKS_GET(state->max));
    for (uint64_t i = 0; i < TKS_JOB_BUCKETS; i++)
        if (TKS_GET(state->buckets[i]))
            at = tks_put_long(at, i << TKS_SUMMARY_BUCKET_SHIFT | TKS_GET(state->buckets[i]));
    tks_port_put_words(TKS_KIND_JOB_SUMMARY, words, (uint32_t)(at - words));
    tks_swap(&is_busy, 1, 0);
}
