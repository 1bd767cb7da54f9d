/* Shares each sample of a counter among the spans that it overlaps, by the time that they cover.
 * Those are the spans of the lane that took the sample, and of every engine. */
#include "analyse/analyses.h"
#include "analyse/histogram.h"
#include "base/id_map.h"
#include "base/per_id.h"

#include <math.h>

/* If samples stop, so many ended spans wait for one before the older half is let go. */
#define MOST_WAITING (1U << 18)

typedef struct {
    Id span, counter;
    double count;
    int64_t covered_ns;
} Share;

typedef struct {
    Id label, lane;
    int64_t begin, end;
} Ended;

typedef struct {
    Machine *machine;
    bool is_watching_spans;
    GArray *ended, *shares;
    IdMap share_index;
} Samples;

static void keep_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    GArray *ended = ((Samples *)data)->ended;
    if (ended->len == MOST_WAITING)
        g_array_remove_range(ended, 0, MOST_WAITING / 2);
    if (span->outcome != OUTCOME_LOST)
        g_array_append_val(ended, ((Ended){span->label, span->lane, span->begin, span->end}));
}

static bool is_concerned(const Catalog *catalog, const Event *sample, Id lane) {
    return lane == sample->lane ||
           catalog->contexts[catalog->lanes[lane].context].kind == CONTEXT_GPU;
}

static void share_out(Samples *samples, const Event *sample, int64_t over_ns, Ended span) {
    const Catalog *catalog = samples->machine->catalog;
    int64_t covered = span.end - MAX(span.begin, sample->time - over_ns);
    if (covered <= 0 || !is_concerned(catalog, sample, span.lane))
        return;
    Share wanted = {.span = catalog->labels[span.label].group,
                    .counter = catalog->labels[sample->id].group};
    uint64_t key = (uint64_t)wanted.span << 32 | wanted.counter;
    if (!id_map_get(&samples->share_index, key))
        id_map_set(&samples->share_index, key, g_array_append_val(samples->shares, wanted)->len);
    Share *share = per_id(samples->shares, Share, id_map_get(&samples->share_index, key) - 1);
    share->count += (double)sample->value * (double)covered / (double)over_ns;
    share->covered_ns = sum_ns(share->covered_ns, covered);
}

static void take_sample(void *data, const Machine *machine, const Event *event) {
    Samples *samples = data;
    Arg over;
    if (!event->args || !args_find(event->args, SAMPLED_OVER, &over) || over.type != ARG_INT)
        return;
    if (!samples->is_watching_spans) /* only now, so that other traces pay nothing for each span */
        machine_observe(samples->machine,
                        (Observer){.data = samples, .ignores_args = true, .on_span = keep_span});
    samples->is_watching_spans = true;
    int64_t over_ns = CLAMP(over.value, 0, TIME_LIMIT);
    guint stale = 0;
    while (stale < samples->ended->len &&
           per_id(samples->ended, Ended, stale)->end <= event->time - over_ns)
        stale++;
    if (stale && over_ns)
        g_array_remove_range(samples->ended, 0, stale);
    for (guint i = 0; i < samples->ended->len; i++)
        share_out(samples, event, over_ns, *per_id(samples->ended, Ended, i));
    for (Id lane = 1; lane < machine->lane_count; lane++) {
        const ContextState *stack = machine_stack(machine, lane, machine->lanes[lane].last_task);
        for (uint32_t i = 0; i < stack->depth; i++)
            share_out(samples, event, over_ns,
                      (Ended){stack->spans[i].label, lane, stack->spans[i].begin, event->time});
    }
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Samples *samples = g_new(Samples, 1);
    *samples =
        (Samples){.machine = machine, .ended = per_id_new(Ended), .shares = per_id_new(Share)};
    machine_observe(
        machine,
        (Observer){.data = samples, .kinds = KIND_BIT(EVENT_COUNTER), .on_event = take_sample});
    return samples;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {
        {"name", "span", CELL_TEXT},        {"counter", "counter", CELL_TEXT},
        {"count", "its share", CELL_COUNT}, {"per_second", "per second", CELL_COUNT},
        {"covered_ns", NULL, CELL_TIME},    {0}};
    Samples *samples = data;
    Table *table =
        document_table(document, "sampled_counts",
                       "Sampled counters, shared among the spans that they overlap", columns);
    for (guint i = 0; i < samples->shares->len; i++) {
        const Share *share = per_id(samples->shares, Share, i);
        double rate = 1e9 * share->count / (double)share->covered_ns;
        if (share->count >= 0.5)
            TABLE_ROW(table, cell_text(machine->catalog->labels[share->span].name),
                      cell_text(machine->catalog->labels[share->counter].name),
                      cell_int(llround(fmin(share->count, TIME_LIMIT))),
                      cell_int(llround(fmin(rate, TIME_LIMIT))), cell_int(share->covered_ns));
    }
    table_sort(table, "count");
}

static void free_samples(void *data) {
    Samples *samples = data;
    g_array_unref(samples->ended);
    g_array_unref(samples->shares);
    id_map_clear(&samples->share_index);
    g_free(samples);
}

const Analysis sampled_count_analysis = {start, tabulate, free_samples};
