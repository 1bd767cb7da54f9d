/* The statistics of each job and each kind of frame. */
#ifndef ANALYSE_JOBS_TALLY_H
#define ANALYSE_JOBS_TALLY_H

#include "analyse/figures.h"
#include "analyse/jobs/tracker.h"

#include <tickscope/format.h>

/* Of values that may be negative. */
typedef struct {
    int64_t min, max, sum;
} Range;

typedef enum {
    METRIC_START_DELAY,
    METRIC_NET,
    METRIC_GROSS,
    METRIC_READY,
    METRIC_WAITING,
    METRIC_POLLING,
    METRIC_PREEMPTIONS,
    METRIC_RELEASE_TO_RELEASE,
    METRIC_START_TO_START,
    METRIC_END_TO_END,
    METRIC_END_TO_START,
    METRIC_END_TO_RELEASE,
    METRICS
} Metric;

typedef struct {
    Durations responses; /* of the instances that are done, as are the metrics */
    Range metrics[METRICS];
    int64_t begun, spaced, spaced_and_begun; /* see metric_count() */
    bool has_implied_releases;
    Instance last; /* its count is 0 until there is one */
    int64_t misses, overruns, skipped, cut_by_gaps, unfinished;
    int64_t longest_miss, longest_seen; /* also of those that never finished */
} JobTally;

int64_t metric_count(const JobTally *tally, Metric metric);

/* The tallies are a durations_per_id() array of JobTally, indexed by series. */
void job_tally_add(GArray *tallies, const Instance *instance);

/* frames.c */
void frames_tabulate(GArray *tallies, const Catalog *catalog, Document *document);

#endif
