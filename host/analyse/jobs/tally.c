#include "analyse/jobs/tally.h"

#include "base/per_id.h"

int64_t metric_count(const JobTally *tally, Metric metric) {
    if (metric == METRIC_START_TO_START || metric == METRIC_END_TO_START)
        return tally->spaced_and_begun;
    return metric >= METRIC_RELEASE_TO_RELEASE ? tally->spaced : tally->begun;
}

static inline void range_add(Range *range, int64_t value) {
    if (G_UNLIKELY(value < range->min) || G_UNLIKELY(value > range->max)) {
        range->min = MIN(range->min, value);
        range->max = MAX(range->max, value);
    }
    range->sum = sum_ns(range->sum, value);
}

static void add_spacing(JobTally *tally, const Instance *instance) {
    const Instance *last = &tally->last;
    Range *metrics = tally->metrics;
    tally->spaced++;
    range_add(&metrics[METRIC_RELEASE_TO_RELEASE], instance->release - last->release);
    range_add(&metrics[METRIC_END_TO_END], instance->end - last->end);
    range_add(&metrics[METRIC_END_TO_RELEASE], instance->release - last->end);
    if (instance->begin == NOT_BEGUN || last->begin == NOT_BEGUN)
        return;
    tally->spaced_and_begun++;
    range_add(&metrics[METRIC_START_TO_START], instance->begin - last->begin);
    range_add(&metrics[METRIC_END_TO_START], instance->begin - last->end);
}

static void add_done(JobTally *tally, const Instance *instance) {
    const Usage *usage = &instance->usage;
    Range *metrics = tally->metrics;
    for (int i = 0; G_UNLIKELY(!tally->responses.histogram.count) && i < METRICS; i++)
        metrics[i] = (Range){INT64_MAX, INT64_MIN, 0};
    tally->has_implied_releases = instance->is_implied;
    durations_add(&tally->responses, instance->release, instance_response(instance));
    if (tally->last.count && tally->last.fate == FATE_DONE && !instance->follows_pause &&
        tally->last.gap_edges == instance->gap_edges)
        add_spacing(tally, instance);
    if (instance->begin == NOT_BEGUN)
        return;
    tally->begun++;
    tally->overruns += instance->contract.budget && usage->net_ns > instance->contract.budget;
    range_add(&metrics[METRIC_START_DELAY], instance->begin - instance->release);
    range_add(&metrics[METRIC_NET], usage->net_ns);
    range_add(&metrics[METRIC_GROSS], instance->end - instance->begin);
    range_add(&metrics[METRIC_READY], usage->ready_ns);
    range_add(&metrics[METRIC_WAITING], usage->waiting_ns);
    range_add(&metrics[METRIC_POLLING], usage->polling_ns);
    range_add(&metrics[METRIC_PREEMPTIONS], usage->preemptions);
}

__attribute__((flatten)) void job_tally_add(GArray *tallies, const Instance *instance) {
    JobTally *tally = per_id(tallies, JobTally, instance->series);
    int64_t seen = instance->fate == FATE_SKIPPED ? 0 : instance_response(instance);
    tally->longest_seen = MAX(tally->longest_seen, seen);
    if (instance_is_miss(instance)) {
        tally->misses = sum_ns(tally->misses, instance->count);
        tally->longest_miss = MAX(tally->longest_miss, seen);
    }
    if (instance->fate == FATE_DONE)
        add_done(tally, instance);
    else if (instance->fate == FATE_SKIPPED)
        tally->skipped = sum_ns(tally->skipped, instance->count);
    else if (instance->fate == FATE_CROSSED || instance->fate == FATE_LOST)
        tally->cut_by_gaps++;
    else
        tally->unfinished = sum_ns(tally->unfinished, instance->count);
    tally->last = *instance;
}
