#include "analyse/check/measures.h"

#include <string.h>

/* clang-format off */
#define SPREAD(prefix, suggests_max)                                                \
    {"max", CELL_TIME, prefix "max_ns", .is_suggested = (suggests_max)},            \
    {"p99.9", CELL_TIME, prefix "p999_ns", .sense = LIMIT_TYPICAL},                 \
    {"p99", CELL_TIME, prefix "p99_ns", .sense = LIMIT_TYPICAL},                    \
    {"p95", CELL_TIME, prefix "p95_ns", .sense = LIMIT_TYPICAL},                    \
    {"p90", CELL_TIME, prefix "p90_ns", .sense = LIMIT_TYPICAL},                    \
    {"p50", CELL_TIME, prefix "p50_ns", .sense = LIMIT_TYPICAL, .is_suggested = true}, \
    {"median", CELL_TIME, prefix "p50_ns", .sense = LIMIT_TYPICAL},                 \
    {"mean", CELL_TIME, prefix "mean_ns", .sense = LIMIT_TYPICAL},                  \
    {"min", CELL_TIME, prefix "min_ns", .sense = LIMIT_FLOOR},                      \
    {"min_count", CELL_COUNT, "count", .sense = LIMIT_FLOOR},                       \
    {"max_count", CELL_COUNT, "count", .sense = LIMIT_PEAK}

static const Measure job_measures[] = {
    {"misses", CELL_COUNT, "misses", .sense = LIMIT_PEAK},
    {"start_delay", CELL_TIME, "start_delay_max_ns", .sense = LIMIT_PEAK},
    {"jitter", CELL_TIME, "jitter_ns", .sense = LIMIT_PEAK},
    {"preemptions", CELL_COUNT, "preemptions_max", .sense = LIMIT_PEAK},
    SPREAD("response_", false),
    {0}};

static const Measure frame_measures[] = {
    SPREAD("", true),
    {"misses", CELL_COUNT, "misses", .sense = LIMIT_PEAK},
    {"hitches", CELL_COUNT, "hitches", .sense = LIMIT_TYPICAL},
    {"fps", CELL_REAL, "fps", .sense = LIMIT_FLOOR},
    {"low_fps", CELL_REAL, "low_fps", .sense = LIMIT_FLOOR},
    {0}};

static const Measure span_measures[] = {
    SPREAD("", true),
    {"total", CELL_TIME, "total_ns", .sense = LIMIT_PEAK},
    {"self", CELL_TIME, "self_ns", .sense = LIMIT_PEAK},
    {0}};

static const Measure interrupt_measures[] = {
    SPREAD("", true),
    {"total", CELL_TIME, "total_ns", .sense = LIMIT_PEAK},
    {"load", CELL_SHARE, "load", "contexts", LIMIT_TYPICAL, false},
    {0}};

static const Measure task_measures[] = {
    {"load", CELL_SHARE, "load", .sense = LIMIT_TYPICAL},
    {"total", CELL_TIME, "run_ns", .sense = LIMIT_PEAK},
    {"latency", CELL_TIME, "max_ns", "ready_latency", LIMIT_PEAK, false},
    {"stack", CELL_BYTES, "used_bytes", "stacks", LIMIT_PEAK, true},
    {"stack_fill", CELL_SHARE, "fill", "stacks", LIMIT_PEAK, false},
    {0}};

static const Measure core_measures[] = {
    {"load", CELL_SHARE, "load", .sense = LIMIT_TYPICAL, .is_suggested = true},
    {"interrupt_load", CELL_SHARE, "isr_load", .sense = LIMIT_TYPICAL},
    {0}};

static const Measure heap_measures[] = {
    {"peak", CELL_BYTES, "peak_bytes", .is_suggested = true},
    {"max", CELL_BYTES, "peak_bytes", .sense = LIMIT_PEAK},
    {"unfreed", CELL_BYTES, "unfreed_bytes", .sense = LIMIT_TYPICAL},
    {"failures", CELL_COUNT, "failures", .is_suggested = true},
    {0}};

static const Measure latency_measures[] = {SPREAD("", true), {0}};
/* clang-format on */

const Subject subjects[SUBJECTS] = {
    [SUBJECT_JOB] = {"job", NULL, "jobs", job_measures, true},
    [SUBJECT_FRAMES] = {"frames", "frame", "frame_sets", frame_measures, true},
    [SUBJECT_SPAN] = {"span", "zone", "spans", span_measures, true},
    [SUBJECT_INTERRUPT] = {"interrupt", "isr", "interrupts", interrupt_measures, true},
    [SUBJECT_TASK] = {"task", "thread", "contexts", task_measures, false},
    [SUBJECT_CORE] = {"core", "cpu", "cores", core_measures, false},
    [SUBJECT_HEAP] = {"heap", NULL, "heaps", heap_measures, false},
    [SUBJECT_FLOW] = {"flow", NULL, "flows", latency_measures, true},
    [SUBJECT_SIGNAL] = {"signal", NULL, "data_age", latency_measures, false},
};

bool subject_owns_row(const Subject *subject, const Table *table, size_t row) {
    if (strcmp(table->key, "contexts") != 0)
        return true;
    const char *kind = table_cell(table, row, "kind")->text;
    return subject == &subjects[SUBJECT_INTERRUPT]
               ? !strcmp(kind, "isr")
               : strcmp(kind, "isr") != 0 && strcmp(kind, "idle") != 0;
}

bool measure_includes_unfinished(const Subject *subject, const Measure *measure) {
    return subject->times_the_unfinished &&
           (!strcmp(measure->column, "response_max_ns") || !strcmp(measure->column, "max_ns"));
}
