/* The target's own figures for each job, which cover the run and not only what the trace kept. */
#include "analyse/analyses.h"
#include "base/per_id.h"

typedef struct {
    uint8_t *args; /* of the latest EVENT_JOB_SUMMARY */
    int64_t time;
    uint64_t gap_edges;
} Summary;

static void keep_summary(void *all, const Machine *machine, const Event *event) {
    Summary *summary = per_id(all, Summary, event->id);
    g_free(summary->args);
    *summary =
        (Summary){g_memdup2(event->args, args_size(event->args)), event->time, machine->gap_edges};
}

static void clear_summary(void *summary) {
    g_free(((Summary *)summary)->args);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = per_id_new(Summary);
    g_array_set_clear_func(all, clear_summary);
    machine_observe(
        machine,
        (Observer){.data = all, .kinds = KIND_BIT(EVENT_JOB_SUMMARY), .on_event = keep_summary});
    return all;
}

static Cell figure(const Summary *summary, const char *key) {
    Arg arg;
    return args_find(summary->args, key, &arg) && arg.type == ARG_INT ? cell_int(arg.value)
                                                                      : (Cell){0};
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
    double left = share * (double)figure(summary, "count").value;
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
                                     {0}};
    static const Column bucket_columns[] = {{"name", "job", CELL_TEXT},
                                            {"up_to_ns", "response up to", CELL_TIME},
                                            {"count", "count", CELL_COUNT},

                                            {0}};
    GArray *all = data;
    Table *table =
        document_table(document, "whole_run", "The whole run, as the target counted it", columns);
    Table *buckets = document_table(document, "whole_run_histograms", NULL, bucket_columns);
    for (Id id = 1; id < all->len; id++) {
        const Summary *summary = per_id(all, Summary, id);
        if (!summary->args)
            continue;
        const char *name = catalog_name(machine->catalog, LIST_JOBS, id);
        Cell count = figure(summary, "count");
        Cell misses = figure(summary, "misses");
        TABLE_ROW(table, cell_text(name), count,
                  cell_toned(misses.value ? TONE_BAD : TONE_PLAIN, misses),
                  cell_if(count.value, figure(summary, "min_ns")), bound_of(summary, 0.5),
                  bound_of(summary, 0.99), cell_if(count.value, figure(summary, "max_ns")),
                  cell_int(summary->time), cell_int(summary->gap_edges != machine->gap_edges));
        add_buckets(buckets, name, summary);
    }
}

const Analysis whole_run_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
