#include "analyse/jobs/whole_runs.h"

#include "analyse/jobs/tracker.h"
#include "base/per_id.h"

enum {
    ROUNDING_DIVISOR = 1000, /* by which a time may shrink when its clock is measured anew */
    SLOWNESS_DIVISOR = 20    /* by which a timer may run slower than its period says */
};

/* As of the latest EVENT_JOB_SUMMARY. */
typedef struct {
    WholeRun run; /* whose arguments it owns */
    bool never_pauses;
    uint64_t program, gap_edges;
    int64_t unbroken_since; /* the end of the last gap before it */
} Summary;

/* The latest end mark that has a number; zeroed if there is none. */
typedef struct {
    int64_t time, number;
} LastEnd;

struct WholeRuns {
    GArray *summaries, *ends;
    int64_t gap_end;
};

static int64_t figure(const Event *summary, const char *key) {
    Arg arg;
    return args_find(summary->args, key, &arg) && arg.type == ARG_INT ? MAX(arg.value, 0) : 0;
}

static void take_figures(WholeRun *run, const Event *event) {
    int64_t count = figure(event, "count"), misses = figure(event, "misses");
    int64_t min_ns = figure(event, "min_ns"), max_ns = figure(event, "max_ns");
    run->is_mixed |= count < run->count || misses < run->misses ||
                     max_ns < run->max_ns - run->max_ns / ROUNDING_DIVISOR;
    if (!run->count || (count && min_ns < run->min_ns))
        run->min_ns = min_ns;
    run->count = MAX(count, run->count);
    run->misses = MAX(misses, run->misses);
    run->max_ns = run->is_mixed ? MAX(max_ns, run->max_ns) : max_ns;
    run->as_of = event->time;
    run->is_known = true;
}

static bool has_ended_since(const LastEnd *end, int64_t time) {
    return end->number && end->time >= time;
}

static void take_summary(void *data, const Machine *machine, const Event *event) {
    if (!event->id)
        return;
    const WholeRuns *all = data;
    Summary *summary = per_id(all->summaries, Summary, event->id);
    WholeRun *run = &summary->run;
    uint64_t program = catalog_program_of(machine->catalog, event->lane);
    run->is_mixed |= run->is_known && program != summary->program;
    /* In a range, the first figures include what was left out on request. */
    bool has_start = run->is_known || !catalog_fact(machine->catalog, FACT_SINCE);
    if (!run->has_unseen_miss && has_start && figure(event, "misses") > run->misses &&
        !has_ended_since(per_id(all->ends, LastEnd, event->id), all->gap_end)) {
        run->has_unseen_miss = true;
        run->unseen_miss_at = event->time;
    }
    take_figures(run, event);
    g_free(run->args);
    run->args = g_memdup2(event->args, args_size(event->args));
    summary->never_pauses = figure(event, "never_pauses");
    summary->program = program;
    summary->gap_edges = machine->gap_edges;
    summary->unbroken_since = all->gap_end;
}

static void note_end(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    if (event->value)
        *per_id(((WholeRuns *)data)->ends, LastEnd, event->id) =
            (LastEnd){event->time, MIN(event->value, TIME_LIMIT)};
}

static void note_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    ((WholeRuns *)data)->gap_end = gap->end;
}

static void clear_summary(void *summary) {
    g_free(((Summary *)summary)->run.args);
}

WholeRuns *whole_runs_start(Machine *machine) {
    WholeRuns *all = g_new(WholeRuns, 1);
    *all = (WholeRuns){.summaries = per_id_new(Summary), .ends = per_id_new(LastEnd)};
    g_array_set_clear_func(all->summaries, clear_summary);
    machine_observe(machine, (Observer){all, KIND_BIT(EVENT_JOB_SUMMARY), .on_event = take_summary,
                                        .on_gap = note_gap});
    machine_observe(machine, (Observer){all, KIND_BIT(EVENT_JOB_END), .ignores_args = true,
                                        .on_event = note_end});
    return all;
}

/* A target counts the misses of a job that has stopped only if it polls. Where a gap hides the
 * stop, it shows as too few instances since the last that was seen, or as none since the gap. */
static bool stops_short(const Summary *summary, const LastEnd *end, Contract contract) {
    const WholeRun *run = &summary->run;
    if (!contract.period || !summary->gap_edges || !summary->never_pauses || run->is_mixed ||
        has_ended_since(end, summary->unbroken_since))
        return false;
    double period = (double)contract.period, grace = 2 * period + (double)contract.deadline;
    double counted = (double)run->count + (double)run->misses - (double)end->number;
    double passed = (double)(run->as_of - end->time);
    return (!run->misses && (double)(run->as_of - summary->unbroken_since) > grace) ||
           (end->number && passed - passed / SLOWNESS_DIVISOR > counted * period + grace);
}

WholeRun whole_run_of(const WholeRuns *runs, const Machine *machine, Id job) {
    const Summary *summary = per_id(runs->summaries, Summary, job);
    WholeRun run = summary->run;
    run.gap_follows = summary->gap_edges != machine->gap_edges;
    run.stops_short = run.is_known && stops_short(summary, per_id(runs->ends, LastEnd, job),
                                                  job_contract(machine->catalog, NULL, job));
    return run;
}

void whole_runs_free(WholeRuns *runs) {
    g_array_unref(runs->summaries);
    g_array_unref(runs->ends);
    g_free(runs);
}
