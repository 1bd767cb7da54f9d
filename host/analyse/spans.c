/* How long the spans of each name took. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"
#include "base/units.h"

typedef struct {
    Durations durations;
    int64_t self_ns, cpu_ns;
    int64_t lost, unfinished;
} SpanTimes;

typedef struct {
    GArray *spans, *async_spans; /* for each group of labels */
} Spans;

static inline SpanTimes *add(GArray *all, const Machine *machine, Id label, Outcome outcome,
                             int64_t begin, int64_t end) {
    SpanTimes *times = per_id(all, SpanTimes, machine->catalog->labels[label].group);
    if (outcome == OUTCOME_COMPLETE) {
        durations_add(&times->durations, begin, end - begin);
        return times;
    }
    ++*(outcome == OUTCOME_LOST ? &times->lost : &times->unfinished);
    return NULL;
}

static void add_span(void *data, const Machine *machine, const Span *span) {
    SpanTimes *times =
        add(((Spans *)data)->spans, machine, span->label, span->outcome, span->begin, span->end);
    if (times) {
        times->self_ns = sum_ns(times->self_ns, span->self_ns);
        times->cpu_ns = sum_ns(times->cpu_ns, span->cpu_ns);
    }
}

static void add_async_span(void *data, const Machine *machine, const AsyncSpan *span) {
    add(((Spans *)data)->async_spans, machine, span->label, span->outcome, span->begin, span->end);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Spans *spans = g_new(Spans, 1);
    *spans = (Spans){durations_per_id(sizeof(SpanTimes)), durations_per_id(sizeof(SpanTimes))};
    machine_observe(
        machine, (Observer){.data = spans, .on_span = add_span, .on_async_span = add_async_span});
    return spans;
}

static bool tells_processor_time(const Machine *machine) {
    for (Id id = 1; id < machine->lane_count; id++)
        if (machine->lanes[id].is_scheduled)
            return true;
    return false;
}

static void add_rows(Table *table, GArray *all, const Machine *machine, bool is_async,
                     SpanTimes *left_out) {
    bool has_cpu = !is_async && tells_processor_time(machine);
    for (Id id = 0; id < all->len; id++) {
        const SpanTimes *times = per_id(all, SpanTimes, id);
        const Histogram *histogram = &times->durations.histogram;
        const Label *label = &machine->catalog->labels[id];
        left_out->lost += times->lost;
        left_out->unfinished += times->unfinished;
        if (histogram->count)
            TABLE_ROW(table, cell_text(label->name), cell_int(histogram->count),
                      cell_int(histogram->sum), cell_if(!is_async, cell_int(times->self_ns)),
                      cell_if(has_cpu, cell_int(times->cpu_ns)), SPREAD_CELLS(histogram),
                      cell_int(times->durations.longest_at), cell_int(times->lost),
                      cell_int(times->unfinished), SOURCE_CELLS(label));
    }
    table_sort(table, "total_ns");
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "span", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"total_ns", "total", CELL_TIME},
                                     {"self_ns", "self", CELL_TIME},
                                     {"cpu_ns", "on cpu", CELL_TIME},
                                     SPREAD_COLUMNS,
                                     {"max_at_ns", NULL, CELL_MOMENT},
                                     {"cut_by_gaps", NULL, CELL_COUNT},
                                     {"unfinished", NULL, CELL_COUNT},
                                     SOURCE_COLUMNS,
                                     {0}};
    static const Column left_out_columns[] = {
        {"spans_cut_by_gaps", NULL, CELL_COUNT}, {"spans_unfinished", NULL, CELL_COUNT}, {0}};
    const Spans *spans = data;
    SpanTimes left_out = {0};
    add_rows(document_table(document, "spans", "Spans", columns), spans->spans, machine, false,
             &left_out);
    add_rows(document_table(document, "async_spans", "Asynchronous spans", columns),
             spans->async_spans, machine, true, &left_out);
    TABLE_ROW(document_record(document, "", NULL, left_out_columns), cell_int(left_out.lost),
              cell_int(left_out.unfinished));
    if (left_out.lost || left_out.unfinished)
        document_paragraph(
            document, NULL, left_out.lost ? TONE_WARNING : TONE_PLAIN,
            "Spans left out: %s cut by a gap, %s that began before the trace or never ended.",
            units_count(left_out.lost).text, units_count(left_out.unfinished).text);
}

static void free_spans(void *data) {
    g_array_unref(((Spans *)data)->spans);
    g_array_unref(((Spans *)data)->async_spans);
    g_free(data);
}

const Analysis span_analysis = {start, tabulate, free_spans};
