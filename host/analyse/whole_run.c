/* The target's own figures for each job, which cover the run and not only what the trace kept. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "analyse/jobs/tracker.h"
#include "base/id_map.h"
#include "base/per_id.h"

enum {
    SLOWNESS_DIVISOR = 20,  /* by which a timer may run slower than its period says */
    ROUNDING_DIVISOR = 1000 /* by which a time may shrink when the clock is measured anew */
};

typedef struct {
    int64_t up_to_ns, count;
} Bucket;

/* What one program counted from its start, or the sum of several. */
typedef struct {
    int64_t count, misses, min_ns, max_ns;
    GArray *buckets;
    int64_t time; /* of the last EVENT_JOB_SUMMARY */
    uint64_t gap_edges, resets;
    bool never_pauses;
    int64_t unbroken_since; /* the end of the last gap before the summary */
    Id job;
} Summary;

typedef struct {
    int64_t time, number; /* of the last; 0 if there is none */
    uint64_t resets;
    int64_t first_number; /* after that many resets */
} NumberedEnds;

typedef struct {
    GArray *runs; /* Summary; entry 0 is unused */
    IdMap latest; /* among those, for each job and program */
    GArray *last_ends;
    int64_t gap_end;
    uint64_t resets;
} WholeRuns;

static int64_t figure(const Event *event, const char *key) {
    Arg arg;
    return args_find(event->args, key, &arg) && arg.type == ARG_INT
               ? CLAMP(arg.value, 0, TIME_LIMIT)
               : 0;
}

static GArray *buckets_of(const Event *event) {
    GArray *buckets = per_id_new(Bucket);
    Bucket bucket = {0};
    Arg arg;
    for (ArgCursor at = args_first(event->args); args_next(&at, &arg);) {
        if (arg.type == ARG_INT && strcmp(arg.key, "up_to_ns") == 0)
            bucket.up_to_ns = arg.value;
        if (arg.type == ARG_INT && strcmp(arg.key, "bucket") == 0) {
            bucket.count = CLAMP(arg.value, 0, TIME_LIMIT);
            g_array_append_val(buckets, bucket);
        }
    }
    return buckets;
}

/* A program's figures never go back, unless it has started again. */
static bool goes_on_from(const Summary *now, const Summary *before, const NumberedEnds *ends) {
    if (ends->resets > before->resets && ends->first_number <= before->count)
        return false;
    return now->count >= before->count && now->misses >= before->misses &&
           now->max_ns >= before->max_ns - before->max_ns / ROUNDING_DIVISOR;
}

static void keep_summary(void *data, const Machine *machine, const Event *event) {
    WholeRuns *all = data;
    Summary now = {.count = figure(event, "count"),
                   .misses = figure(event, "misses"),
                   .min_ns = figure(event, "min_ns"),
                   .max_ns = figure(event, "max_ns"),
                   .buckets = buckets_of(event),
                   .time = event->time,
                   .gap_edges = machine->gap_edges,
                   .resets = all->resets,
                   .never_pauses = figure(event, "never_pauses"),
                   .unbroken_since = all->gap_end,
                   .job = event->id};
    uint64_t key = id_map_mix(catalog_program_of(machine->catalog, event->lane), event->id);
    uint32_t index = id_map_get(&all->latest, key);
    if (index && goes_on_from(&now, per_id(all->runs, Summary, index),
                              per_id(all->last_ends, NumberedEnds, event->id))) {
        g_array_unref(per_id(all->runs, Summary, index)->buckets);
    } else {
        index = MAX(all->runs->len, 1);
        id_map_set(&all->latest, key, index);
    }
    *per_id(all->runs, Summary, index) = now;
}

static void note_end(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    const WholeRuns *all = data;
    if (!event->value)
        return;
    NumberedEnds *ends = per_id(all->last_ends, NumberedEnds, event->id);
    int64_t number = MIN(event->value, TIME_LIMIT);
    *ends = (NumberedEnds){event->time, number, all->resets,
                           ends->resets == all->resets ? ends->first_number : number};
}

static void note_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    WholeRuns *all = data;
    all->gap_end = gap->end;
    all->resets += gap->cause == LOSS_RESET;
}

static void clear_summary(void *summary) {
    g_clear_pointer(&((Summary *)summary)->buckets, g_array_unref);
}

static GArray *summaries_new(void) {
    GArray *summaries = per_id_new(Summary);
    g_array_set_clear_func(summaries, clear_summary);
    return summaries;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    WholeRuns *all = g_new(WholeRuns, 1);
    *all = (WholeRuns){.runs = summaries_new(), .last_ends = per_id_new(NumberedEnds)};
    machine_observe(machine, (Observer){all, KIND_BIT(EVENT_JOB_SUMMARY), .on_event = keep_summary,
                                        .on_gap = note_gap});
    machine_observe(machine, (Observer){all, KIND_BIT(EVENT_JOB_END), .ignores_args = true,
                                        .on_event = note_end});
    return all;
}

static void add_run(Summary *sum, const Summary *run) {
    if (!sum->buckets) {
        *sum = *run;
        sum->buckets = g_array_copy(run->buckets);
        return;
    }
    sum->min_ns =
        !sum->count || (run->count && run->min_ns < sum->min_ns) ? run->min_ns : sum->min_ns;
    sum->count = sum_ns(sum->count, run->count);
    sum->misses = sum_ns(sum->misses, run->misses);
    sum->max_ns = MAX(sum->max_ns, run->max_ns);
    sum->time = MAX(sum->time, run->time);
    sum->gap_edges = MIN(sum->gap_edges, run->gap_edges);
    sum->never_pauses = false; /* nothing ran between them */
    g_array_append_vals(sum->buckets, run->buckets->data, run->buckets->len);
}

static gint shorter_first(gconstpointer left, gconstpointer right) {
    int64_t a = ((const Bucket *)left)->up_to_ns, b = ((const Bucket *)right)->up_to_ns;
    return (a > b) - (a < b);
}

/* A target counts the misses of a job that has stopped only if it polls. Where a gap hides the
 * stop, it shows as too few instances since the last that was seen, or as none since the gap. */
static bool stops_short(const Summary *summary, NumberedEnds last, Contract contract) {
    if (!contract.period || !summary->gap_edges || !summary->never_pauses ||
        (last.number && last.time >= summary->unbroken_since))
        return false;
    double period = (double)contract.period, grace = 2 * period + (double)contract.deadline;
    double counted = (double)summary->count + (double)summary->misses - (double)last.number;
    double passed = (double)(summary->time - last.time);
    return (!summary->misses && (double)(summary->time - summary->unbroken_since) > grace) ||
           (last.number && passed - passed / SLOWNESS_DIVISOR > counted * period + grace);
}

/* The upper end of the bucket that holds the percentile. */
static Cell bound_of(const Summary *summary, double share) {
    double left = share * (double)summary->count;
    Bucket bucket = {0};
    for (guint i = 0; left > 0 && i < summary->buckets->len; i++) {
        bucket = g_array_index(summary->buckets, Bucket, i);
        left -= (double)bucket.count;
    }
    return cell_if(bucket.count, cell_int(bucket.up_to_ns));
}

static void add_buckets(Table *table, const char *name, const GArray *buckets) {
    int64_t count = 0;
    for (guint i = 0; i < buckets->len; i++) {
        const Bucket *bucket = &g_array_index(buckets, Bucket, i);
        count = sum_ns(count, bucket->count);
        if (i + 1 == buckets->len || bucket[1].up_to_ns != bucket->up_to_ns) {
            TABLE_ROW(table, cell_text(name), cell_int(bucket->up_to_ns), cell_int(count));
            count = 0;
        }
    }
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
    const WholeRuns *all = data;
    g_autoptr(GArray) sums = summaries_new();
    for (guint i = 1; i < all->runs->len; i++) {
        const Summary *run = per_id(all->runs, Summary, i);
        add_run(per_id(sums, Summary, run->job), run);
    }
    bool lacks_programs = catalog_fact(machine->catalog, FACT_OVERWRITTEN);
    Table *table =
        document_table(document, "whole_run", "The whole run, as the target counted it", columns);
    Table *buckets = document_table(document, "whole_run_histograms", NULL, bucket_columns);
    for (Id id = 1; id < sums->len; id++) {
        const Summary *summary = per_id(sums, Summary, id);
        if (!summary->buckets)
            continue;
        g_array_sort(summary->buckets, shorter_first);
        const char *name = catalog_name(machine->catalog, LIST_JOBS, id);
        bool is_short = stops_short(summary, *per_id(all->last_ends, NumberedEnds, id),
                                    job_contract(machine->catalog, NULL, id));
        TABLE_ROW(table, cell_text(name), cell_int(summary->count),
                  cell_toned(summary->misses ? TONE_BAD : TONE_PLAIN, cell_int(summary->misses)),
                  cell_if(summary->count, cell_int(summary->min_ns)), bound_of(summary, 0.5),
                  bound_of(summary, 0.99), cell_if(summary->count, cell_int(summary->max_ns)),
                  cell_int(summary->time),
                  cell_int(lacks_programs || summary->gap_edges != machine->gap_edges),
                  cell_int(is_short));
        if (is_short)
            document_paragraph(
                document, NULL, TONE_WARNING,
                "%s ran less often than its period asks, and seems to have stopped where the trace "
                "was not kept. 'tickscope explain --end' shows what ran instead.",
                name);
        add_buckets(buckets, name, summary->buckets);
    }
}

static void free_whole_runs(void *data) {
    WholeRuns *all = data;
    g_array_unref(all->runs);
    g_array_unref(all->last_ends);
    id_map_clear(&all->latest);
    g_free(all);
}

const Analysis whole_run_analysis = {start, tabulate, free_whole_runs};
