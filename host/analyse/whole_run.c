/* The report's tables of the target's own figures for each job. */
#include "analyse/analyses.h"
#include "analyse/jobs/whole_runs.h"

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    return whole_runs_start(machine);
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
static Cell bound_of(const WholeRun *run, double share) {
    if (run->is_mixed)
        return cell_if(run->count, cell_int(run->max_ns));
    double left = share * (double)run->count;
    int64_t up_to_ns = 0;
    int64_t count = 0;
    for (ArgCursor at = args_first(run->args); left > 0 && next_bucket(&at, &up_to_ns, &count);)
        left -= (double)count;
    return cell_if(count, cell_int(up_to_ns));
}

static void add_buckets(Table *table, const char *name, const WholeRun *run) {
    int64_t up_to_ns = 0;
    int64_t count = 0;
    for (ArgCursor at = args_first(run->args); next_bucket(&at, &up_to_ns, &count);)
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
    Table *table =
        document_table(document, "whole_run", "The whole run, as the target counted it", columns);
    Table *buckets = document_table(document, "whole_run_histograms", NULL, bucket_columns);
    for (Id id = 1; id < machine->catalog->counts[LIST_JOBS]; id++) {
        WholeRun run = whole_run_of(data, machine, id);
        if (!run.is_known)
            continue;
        const char *name = catalog_name(machine->catalog, LIST_JOBS, id);
        Cell count = cell_int(run.count);
        Cell misses = cell_int(run.misses);
        TABLE_ROW(
            table, cell_text(name), count, cell_toned(misses.value ? TONE_BAD : TONE_PLAIN, misses),
            cell_if(count.value, cell_int(run.min_ns)), bound_of(&run, 0.5), bound_of(&run, 0.99),
            cell_if(count.value, cell_int(run.max_ns)), cell_int(run.as_of),
            cell_int(run.gap_follows || catalog_fact(machine->catalog, FACT_OVERWRITTEN)),
            cell_int(run.stops_short));
        if (run.stops_short)
            document_paragraph(
                document, NULL, TONE_WARNING,
                "%s ran less often than its period asks, and seems to have stopped where the trace "
                "was not kept. 'tickscope explain --end' shows what ran instead.",
                name);
        if (run.is_mixed)
            document_paragraph(
                document, NULL, TONE_PLAIN,
                "%s ran in several processes or boots. Each figure is the most extreme of theirs.",
                name);
        else
            add_buckets(buckets, name, &run);
    }
}

const Analysis whole_run_analysis = {start, tabulate, (GDestroyNotify)whole_runs_free};
