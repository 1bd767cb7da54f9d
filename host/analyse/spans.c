/* How long the spans of each name took. */
#include "analyse/analyses.h"
#include "analyse/compensate.h"
#include "analyse/figures.h"
#include "base/per_id.h"
#include "base/units.h"

typedef struct {
    Durations durations;
    int64_t self_ns, cpu_ns;
    int64_t lost, unfinished;
    int64_t never_ended, longest_never_ended; /* among those */
} SpanTimes;

typedef struct {
    GArray *spans, *async_spans; /* for each group of labels */
    Compensator *compensator;
} Spans;

static inline SpanTimes *times_of(GArray *all, const Machine *machine, Id label) {
    return per_id(all, SpanTimes, machine->catalog->labels[label].group);
}

static inline void add(SpanTimes *times, Outcome outcome, int64_t begin, int64_t end) {
    if (G_LIKELY(outcome == OUTCOME_COMPLETE)) {
        durations_add(&times->durations, begin, end - begin);
    } else {
        ++*(outcome == OUTCOME_LOST ? &times->lost : &times->unfinished);
        times->never_ended += outcome != OUTCOME_NO_BEGIN;
    }
}

static void add_spans(void *data, const Machine *machine, const Span *spans, size_t count) {
    GArray *all = ((Spans *)data)->spans;
    for (const Span *span = spans; span < spans + count; span++) {
        SpanTimes *times = times_of(all, machine, span->label);
        if (G_LIKELY(span->outcome == OUTCOME_COMPLETE)) {
            times->self_ns = sum_ns(times->self_ns, span->self_ns);
            times->cpu_ns = sum_ns(times->cpu_ns, span->cpu_ns);
        } else if (span->outcome == OUTCOME_UNFINISHED) {
            /* Not for asynchronous ones, which are often abandoned. */
            times->longest_never_ended = MAX(times->longest_never_ended, span->end - span->begin);
        }
        add(times, span->outcome, span->begin, span->end);
    }
}

static void add_async_span(void *data, const Machine *machine, const AsyncSpan *span) {
    add(times_of(((Spans *)data)->async_spans, machine, span->label), span->outcome, span->begin,
        span->end);
}

static void *start(Machine *machine, const ReportOptions *options) {
    Spans *spans = g_new(Spans, 1);
    *spans =
        (Spans){durations_per_id(sizeof(SpanTimes)), durations_per_id(sizeof(SpanTimes)), NULL};
    spans->compensator = observe_compensated(machine,
                                             (Observer){.data = spans,
                                                        .ignores_args = true,
                                                        .on_spans = add_spans,
                                                        .on_async_span = add_async_span},
                                             options->compensate);
    return spans;
}

static bool tells_processor_time(const Machine *machine) {
    for (Id id = 1; id < machine->lane_count; id++)
        if (machine->lanes[id].is_scheduled)
            return true;
    return false;
}

/* Returns how many of them are too short to trust. */
static int add_rows(Document *document, Table *table, const Spans *spans, const Machine *machine,
                    SpanTimes *left_out) {
    bool is_async = !strcmp(table->key, "async_spans");
    GArray *all = is_async ? spans->async_spans : spans->spans;
    bool is_compensated = !is_async && spans->compensator;
    int short_rows = 0;
    bool has_cpu = !is_async && tells_processor_time(machine);
    for (Id id = 0; id < all->len; id++) {
        const SpanTimes *times = per_id(all, SpanTimes, id);
        const Histogram *histogram = &times->durations.histogram;
        const Label *label = &machine->catalog->labels[id];
        left_out->lost += times->lost;
        left_out->unfinished += times->unfinished;
        if (!histogram->count && times->never_ended)
            NEVER_ENDED_ROW(document, "span", label->name, times->never_ended,
                            times->longest_never_ended);
        if (!histogram->count)
            continue;
        Spread spread = histogram_spread(histogram);
        bool is_short = is_too_short_to_trust(machine->catalog, spread.p50, is_compensated);
        short_rows += is_short;
        TABLE_ROW(
            table, cell_text(label->name), cell_toned(TONE_WARNING, cell_text(is_short ? "~" : "")),
            cell_int(is_short), cell_int(histogram->count), cell_int(histogram->sum),
            cell_if(!is_async, cell_int(times->self_ns)), cell_if(has_cpu, cell_int(times->cpu_ns)),
            SPREAD_CELLS(spread), cell_int(times->durations.longest_at), cell_int(times->lost),
            cell_int(times->unfinished), cell_int(MAX(spread.max, times->longest_never_ended)),
            SOURCE_CELLS(label));
    }
    table_sort(table, "total_ns");
    return short_rows;
}

static void tell_of_probes(const Spans *spans, const Catalog *catalog, bool has_short_rows,
                           Document *document) {
    static const Column columns[] = {
        {"probe_cost_ps", NULL, CELL_COUNT}, {"compensated", NULL, CELL_BOOL}, {0}};
    int64_t span_ps = 2 * catalog->probe_cost_ps;
    TABLE_ROW(document_record(document, "", NULL, columns), cell_if(span_ps, cell_int(span_ps)),
              cell_int(span_ps && spans->compensator));
    if (span_ps && spans->spans->len)
        document_paragraph(document, NULL, TONE_PLAIN, "A span's probes cost %s, which %s.%s",
                           units_time((span_ps + 500) / 1000).text,
                           spans->compensator ? "is taken out" : "--compensate takes out",
                           has_short_rows ? " A span marked ~ does less work than that, and is too "
                                            "short to trust."
                                          : "");
    else if (!span_ps && spans->compensator)
        document_paragraph(
            document, NULL, TONE_WARNING,
            "Nothing is compensated: this trace does not have the cost of its probes. "
            "Firmware stores it with tks_calibrate(), and it holds for one file at a time.");
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "span", CELL_TEXT},
                                     {NULL, "", CELL_TEXT},
                                     {"too_short", NULL, CELL_BOOL},
                                     {"count", "count", CELL_COUNT},
                                     {"total_ns", "total", CELL_TIME},
                                     {"self_ns", "self", CELL_TIME},
                                     {"cpu_ns", "on cpu", CELL_TIME},
                                     SPREAD_COLUMNS,
                                     {"max_at_ns", NULL, CELL_MOMENT},
                                     {"cut_by_gaps", NULL, CELL_COUNT},
                                     {"unfinished", NULL, CELL_COUNT},
                                     {"longest_seen_ns", NULL, CELL_TIME},
                                     SOURCE_COLUMNS,
                                     {0}};
    static const Column left_out_columns[] = {
        {"spans_cut_by_gaps", NULL, CELL_COUNT}, {"spans_unfinished", NULL, CELL_COUNT}, {0}};
    const Spans *spans = data;
    SpanTimes left_out = {0};
    int short_rows = add_rows(document, document_table(document, "spans", "Spans", columns), spans,
                              machine, &left_out);
    short_rows +=
        add_rows(document, document_table(document, "async_spans", "Asynchronous spans", columns),
                 spans, machine, &left_out);
    never_ended_table(document);
    tell_of_probes(spans, machine->catalog, short_rows > 0, document);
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
    compensator_free(((Spans *)data)->compensator);
    g_free(data);
}

const Analysis span_analysis = {start, tabulate, free_spans};
