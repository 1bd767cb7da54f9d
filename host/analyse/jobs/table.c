/* The report's figures for jobs. */
#include "analyse/analyses.h"
#include "analyse/jobs/limits.h"
#include "analyse/jobs/tallies.h"
#include "base/per_id.h"
#include "base/units.h"

typedef struct {
    JobTracker *tracker;
    JobTallies *tallies;
    const Budgets *budgets;
    FrameLimits *limits;
} Jobs;

/* clang-format off */
#define RANGE_COLUMNS(key, max_title)                                            \
    {key "_min_ns", NULL, CELL_TIME}, {key "_mean_ns", NULL, CELL_TIME},         \
    {key "_max_ns", max_title, CELL_TIME}
#define RANGE_CELL(tally, metric, figure) \
    cell_if(metric_count(tally, metric), cell_int((tally)->metrics[metric].figure))
#define RANGE_CELLS(tally, metric)                                               \
    RANGE_CELL(tally, metric, min),                                              \
    RANGE_CELL(tally, metric, sum / MAX(metric_count(tally, metric), 1)),        \
    RANGE_CELL(tally, metric, max)

static const Column columns[] = {
    {"name", "job", CELL_TEXT}, {"marked", NULL, CELL_BOOL},
    {"releases_implied", NULL, CELL_BOOL}, {"count", "count", CELL_COUNT},
    {"misses", NULL, CELL_COUNT}, {NULL, "misses", CELL_COUNT},
    {"period_ns", NULL, CELL_TIME}, {"deadline_ns", "deadline", CELL_TIME},
    {"budget_ns", NULL, CELL_TIME},
    SPREAD_COLUMNS_OF("response_", NULL, NULL),
    {"response_total_ns", NULL, CELL_TIME}, {"max_at_ns", NULL, CELL_MOMENT},
    {"slack_min_ns", "slack", CELL_TIME}, {"lateness_max_ns", NULL, CELL_TIME},
    {"normalized_response_max", NULL, CELL_REAL}, {"longest_miss_ns", NULL, CELL_TIME},
    {"longest_seen_ns", NULL, CELL_TIME},
    RANGE_COLUMNS("start_delay", "max delay"), RANGE_COLUMNS("net", "max net"),
    RANGE_COLUMNS("gross", NULL), RANGE_COLUMNS("ready", NULL), RANGE_COLUMNS("waiting", NULL),
    RANGE_COLUMNS("polling", NULL), RANGE_COLUMNS("release_to_release", NULL),
    RANGE_COLUMNS("start_to_start", NULL), RANGE_COLUMNS("end_to_end", NULL),
    RANGE_COLUMNS("end_to_start", NULL), RANGE_COLUMNS("end_to_release", NULL),
    {"jitter_ns", "jitter", CELL_TIME}, {"preemptions", NULL, CELL_COUNT},
    {"preemptions_max", NULL, CELL_COUNT}, {"load", NULL, CELL_SHARE},
    {"overruns", NULL, CELL_COUNT}, {"skipped", NULL, CELL_COUNT},
    {"cut_by_gaps", NULL, CELL_COUNT}, {"unfinished", NULL, CELL_COUNT}, {0}};
/* clang-format on */

static void take_instance(void *data, const Machine *machine, const Instance *instance) {
    job_tallies_add(((Jobs *)data)->tallies, instance);
    frame_limits_add(((Jobs *)data)->limits, machine, instance);
}

static void *start(Machine *machine, const ReportOptions *options) {
    Jobs *jobs = g_new(Jobs, 1);
    *jobs =
        (Jobs){options->tracker ? job_tracker_share(options->tracker, take_instance, jobs)
                                : job_tracker_start(machine, options->budgets, take_instance, jobs),
               job_tallies_new(), options->budgets, frame_limits_start(machine)};
    return jobs;
}

/* How far the time from start to start strays from the period. A job that has none has no beat
 * to keep, so its jitter is the spread of its start delays. */
static Cell jitter_of(const JobTally *tally) {
    const Range *spacing = &tally->metrics[METRIC_START_TO_START];
    const Range *delay = &tally->metrics[METRIC_START_DELAY];
    int64_t period = tally->last.contract.period;
    if (!period)
        return tally->begun ? cell_int(delay->max - delay->min) : (Cell){0};
    return tally->spaced_and_begun ? cell_int(MAX(spacing->max - period, period - spacing->min))
                                   : (Cell){0};
}

static void add_row(Table *table, const Machine *machine, const JobTally *tally) {
    const Histogram *times = &tally->responses.histogram;
    Spread spread = histogram_spread(times);
    const Range *metrics = tally->metrics;
    Contract contract = tally->last.contract;
    bool is_judged = contract.deadline && times->count;
    Tone tone = tally->misses ? TONE_BAD : TONE_PLAIN;
    TABLE_ROW(table, cell_text(instance_name(machine->catalog, &tally->last)),
              cell_int(tally->last.job != 0), cell_int(tally->has_implied_releases),
              cell_int(times->count), cell_int(tally->misses),
              cell_if(contract.deadline, cell_toned(tone, cell_int(tally->misses))),
              cell_if(contract.period, cell_int(contract.period)),
              cell_if(contract.deadline, cell_int(contract.deadline)),
              cell_if(contract.budget, cell_int(contract.budget)), SPREAD_CELLS(spread),
              cell_int(times->sum), cell_if(times->count, cell_int(tally->responses.longest_at)),
              cell_if(is_judged, cell_int(contract.deadline - times->max)),
              cell_if(is_judged, cell_int(times->max - contract.deadline)),
              cell_if(is_judged, cell_share(times->max, contract.deadline)),
              cell_if(tally->longest_miss, cell_int(tally->longest_miss)),
              cell_int(tally->longest_seen), RANGE_CELLS(tally, METRIC_START_DELAY),
              RANGE_CELLS(tally, METRIC_NET), RANGE_CELLS(tally, METRIC_GROSS),
              RANGE_CELLS(tally, METRIC_READY), RANGE_CELLS(tally, METRIC_WAITING),
              RANGE_CELLS(tally, METRIC_POLLING), RANGE_CELLS(tally, METRIC_RELEASE_TO_RELEASE),
              RANGE_CELLS(tally, METRIC_START_TO_START), RANGE_CELLS(tally, METRIC_END_TO_END),
              RANGE_CELLS(tally, METRIC_END_TO_START), RANGE_CELLS(tally, METRIC_END_TO_RELEASE),
              jitter_of(tally), cell_int(metrics[METRIC_PREEMPTIONS].sum),
              cell_int(MAX(metrics[METRIC_PREEMPTIONS].max, 0)),
              cell_share(metrics[METRIC_NET].sum, machine->now - machine->start),
              cell_int(tally->overruns), cell_int(tally->skipped), cell_int(tally->cut_by_gaps),
              cell_int(tally->unfinished));
}

/* A job that the trace declares and never runs still has a row. */
static void add_absent_jobs(Table *table, GArray *tallies, const Budgets *budgets,
                            const Machine *machine) {
    const Catalog *catalog = machine->catalog;
    g_autofree bool *is_present = g_new0(bool, catalog->counts[LIST_JOBS]);
    for (guint i = 0; i < tallies->len; i++)
        is_present[per_id(tallies, JobTally, i)->last.job] = true;
    for (Id id = 1; id < catalog->counts[LIST_JOBS]; id++) {
        JobTally empty = {.last = {.job = id, .contract = job_contract(catalog, budgets, id)}};
        if (!is_present[id] && !catalog->jobs[id].is_frame)
            add_row(table, machine, &empty);
    }
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    Jobs *jobs = data;
    const Catalog *catalog = machine->catalog;
    if (machine->is_finishing)
        job_tracker_finish(jobs->tracker, machine);
    Table *table = document_table(document, "jobs", "Jobs, from release to end", columns);
    GArray *tallies = job_tallies_so_far(jobs->tallies);
    int64_t misses = 0;
    for (guint i = 0; i < tallies->len; i++) {
        const JobTally *tally = per_id(tallies, JobTally, i);
        if (!(tally->last.job || tally->responses.histogram.count || tally->misses) ||
            catalog->jobs[tally->last.job].is_frame ||
            !job_tracker_counts(jobs->tracker, &tally->last))
            continue;
        add_row(table, machine, tally);
        misses = sum_ns(misses, tally->misses);
    }
    add_absent_jobs(table, tallies, jobs->budgets, machine);
    table_sort(table, "response_max_ns");
    table_sort(table, "misses");
    if (misses)
        document_paragraph(
            document, NULL, TONE_BAD,
            "%s deadline%s missed in the trace. 'tickscope explain' gives the cause%s.",
            units_count(misses).text, misses == 1 ? " was" : "s were",
            misses == 1 ? "" : " of the worst");
    frames_tabulate(tallies, catalog, document);
    frame_limits_tabulate(jobs->limits, catalog, document);
}

static void free_jobs(void *data) {
    Jobs *jobs = data;
    job_tracker_free(jobs->tracker);
    job_tallies_free(jobs->tallies);
    frame_limits_free(jobs->limits);
    g_free(jobs);
}

const Analysis job_analysis = {start, tabulate, free_jobs};
