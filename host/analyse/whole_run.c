/* The target's own figures for each job, which cover the run and not only what the trace kept. */
#include "analyse/analyses.h"
#include "analyse/jobs/record.h"
#include "analyse/jobs/tracker.h"
#include "base/per_id.h"

enum {
    SLOWNESS_DIVISOR = 20 /* by which a timer may run slower than its period says */
};

typedef struct {
    uint8_t *args; /* of the latest EVENT_JOB_SUMMARY */
    JobRecord record;
    int64_t time;
    uint64_t gap_edges;
    int64_t last_end, last_number; /* of the latest numbered end mark; 0 if there is none */
    int64_t unbroken_since;        /* the end of the last gap before the summary */
} Summary;

typedef struct {
    GArray *summaries;
    int64_t gap_end;
} WholeRuns;

static void keep_summary(void *data, const Machine *machine, const Event *event) {
    const WholeRuns *all = data;
    Summary *summary = per_id(all->summaries, Summary, event->id);
    g_free(summary->args);
    summary->args = g_memdup2(event->args, args_size(event->args));
    job_record_take(&summary->record, machine->catalog, event);
    summary->time = event->time;
    summary->gap_edges = machine->gap_edges;
    summary->unbroken_since = all->gap_end;
}

static void note_end(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    if (!event->value)
        return;
    Summary *summary = per_id(((WholeRuns *)data)->summaries, Summary, event->id);
    summary->last_end = event->time;
    summary->last_number = MIN(event->value, TIME_LIMIT);
}

static void note_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    ((WholeRuns *)data)->gap_end = gap->end;
}

static void clear_summary(void *summary) {
    g_free(((Summary *)summary)->args);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    WholeRuns *all = g_new(WholeRuns, 1);
    *all = (WholeRuns){.summaries = per_id_new(Summary)};
    g_array_set_clear_func(all->summaries, clear_summary);
    machine_observe(machine, (Observer){all, KIND_BIT(EVENT_JOB_SUMMARY), .on_event = keep_summary,
                                        .on_gap = note_gap});
    machine_observe(machine, (Observer){all, KIND_BIT(EVENT_JOB_END), .ignores_args = true,
                                        .on_event = note_end});
    return all;
}

/* A target counts the misses of a job that has stopped only if it polls. Where a gap hides the
 * stop, it shows as too few instances since the last that was seen, or as none since the gap. */
static bool stops_short(const Summary *summary, Contract contract) {
    const JobRecord *record = &summary->record;
    if (!contract.period || !summary->gap_edges || !record->never_pauses || record->is_mixed ||
        (summary->last_number && summary->last_end >= summary->unbroken_since))
        return false;
    double period = (double)contract.period, grace = 2 * period + (double)contract.deadline;
    double misses = (double)record->misses;
    double counted = (double)record->count + misses - (double)summary->last_number;
    double passed = (double)(summary->time - summary->last_end);
    return (!misses && (double)(summary->time - summary->unbroken_since) > grace) ||
           (summary->last_number && passed - passed / SLOWNESS_DIVISOR > counted * period + grace);
}

static bool next_bucket(ArgCursor *at, int64_t *up_to_ns, int64_t *count) {
    for (Arg arg; args_next(at, &arg);) {
        if (arg.type == ARG_INT && strcmp(arg.key, "up_to_ns") == 0)
            *up_to_ns = arg.value;
        if (arg.type == ARG_INT && strcmp(arg.key, "bucket") == 0) {
            *count = arg.value;
            return true;
        }
    }
    return false;
}

/* The upper end of the bucket that holds the percentile. */
static Cell bound_of(const Summary *summary, double share) {
    if (summary->record.is_mixed)
        return cell_if(summary->record.count, cell_int(summary->record.max_ns));
    double left = share * (double)summary->record.count;
    int64_t up_to_ns = 0;
    int64_t count = 0;
    for (ArgCursor at = args_first(summary->args); left > 0 && next_bucket(&at, &up_to_ns, &count);)
        left -= (double)count;
    return cell_if(count, cell_int(up_to_ns));
}

static void add_buckets(Table *table, const char *name, const Summary *summary) {
    int64_t up_to_ns = 0;
    int64_t count = 0;
    for (ArgCursor at = args_first(summary->args); next_bucket(&at, &up_to_ns, &count);)
        TABLE_ROW(table, cell_text(name), cell_int(up_to_ns), cell_int(count));
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "job", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"misses", "misses", CELL_COUNT},
                                     {"response_min_ns", "response min", CELL_TIME},
                                     {"response_p50_at_most_ns", "median up to", CELL_TIME},
                                     {"response_p99_at_most_ns", "p99 up to", CELL_TIME},
                                     {"response_max_ns", "max", CELL_TIME},
                                     {"as_of_ns", "as of", CELL_MOMENT},
                                     {"gap_follows", NULL, CELL_BOOL},
                                     {"stops_short", NULL, CELL_BOOL},
                                     {0}};
    static const Column bucket_columns[] = {{"name", "job", CELL_TEXT},
                                            {"up_to_ns", "response up to", CELL_TIME},
                                            {"count", "count", CELL_COUNT},
                                            {0}};
    GArray *all = ((WholeRuns *)data)->summaries;
    Table *table =
        document_table(document, "whole_run", "The whole run, as the target counted it", columns);
    Table *buckets = document_table(document, "whole_run_histograms", NULL, bucket_columns);
    for (Id id = 1; id < all->len; id++) {
        const Summary *summary = per_id(all, Summary, id);
        if (!summary->args)
            continue;
        const char *name = catalog_name(machine->catalog, LIST_JOBS, id);
        bool is_short = stops_short(summary, job_contract(machine->catalog, NULL, id));
        Cell count = cell_int(summary->record.count);
        Cell misses = cell_int(summary->record.misses);
        TABLE_ROW(table, cell_text(name), count,
                  cell_toned(misses.value ? TONE_BAD : TONE_PLAIN, misses),
                  cell_if(count.value, cell_int(summary->record.min_ns)), bound_of(summary, 0.5),
                  bound_of(summary, 0.99), cell_if(count.value, cell_int(summary->record.max_ns)),
                  cell_int(summary->time),
                  cell_int(summary->gap_edges != machine->gap_edges ||
                           catalog_fact(machine->catalog, FACT_OVERWRITTEN)),
                  cell_int(is_short));
        if (is_short)
            document_paragraph(
                document, NULL, TONE_WARNING,
                "%s ran less often than its period asks, and seems to have stopped where the trace "
                "was not kept. 'tickscope explain --end' shows what ran instead.",
                name);
        if (summary->record.is_mixed)
            document_paragraph(
                document, NULL, TONE_PLAIN,
                "%s ran in several processes or boots. Each figure is the most extreme of theirs.",
                name);
        else
            add_buckets(buckets, name, summary);
    }
}

static void free_whole_runs(void *data) {
    g_array_unref(((WholeRuns *)data)->summaries);
    g_free(data);
}

const Analysis whole_run_analysis = {start, tabulate, free_whole_runs};
