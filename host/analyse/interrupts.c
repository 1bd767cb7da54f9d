/* How long each interrupt took, from entry to exit. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

typedef struct {
    Durations durations;
    int64_t self_ns, nested;
    int64_t never_ended, longest_never_ended;
} InterruptTimes;

static void add_interrupts(void *all, G_GNUC_UNUSED const Machine *machine,
                           const Interrupt *interrupts, size_t count) {
    for (const Interrupt *interrupt = interrupts; interrupt < interrupts + count; interrupt++) {
        InterruptTimes *times = per_id(all, InterruptTimes, interrupt->context);
        if (G_UNLIKELY(interrupt->outcome != OUTCOME_COMPLETE)) {
            times->never_ended += interrupt->outcome != OUTCOME_NO_BEGIN;
            if (interrupt->outcome == OUTCOME_UNFINISHED)
                times->longest_never_ended =
                    MAX(times->longest_never_ended, interrupt->end - interrupt->begin);
            continue;
        }
        times->self_ns += interrupt->cpu_ns;
        times->nested += interrupt->depth > 0;
        durations_add(&times->durations, interrupt->begin, interrupt->end - interrupt->begin);
    }
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = durations_per_id(sizeof(InterruptTimes));
    machine_observe(machine, (Observer){.data = all, .on_interrupts = add_interrupts});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "interrupt", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"nested", "nested", CELL_COUNT},
                                     {"total_ns", "total", CELL_TIME},
                                     {"self_ns", NULL, CELL_TIME},
                                     SPREAD_COLUMNS,
                                     {"max_at_ns", "max at", CELL_MOMENT},
                                     {"longest_seen_ns", NULL, CELL_TIME},
                                     {0}};
    GArray *all = data;
    g_autofree Id *rows = context_rows(machine->catalog);
    g_autoptr(GArray) merged = durations_per_id(sizeof(InterruptTimes));
    for (Id id = 1; id < all->len; id++) {
        const InterruptTimes *times = per_id(all, InterruptTimes, id);
        InterruptTimes *row = per_id(merged, InterruptTimes, rows[id]);
        durations_merge(&row->durations, &times->durations);
        row->self_ns = sum_ns(row->self_ns, times->self_ns);
        row->nested += times->nested;
        row->never_ended += times->never_ended;
        row->longest_never_ended = MAX(row->longest_never_ended, times->longest_never_ended);
    }
    Table *table = document_table(document, "interrupts", "Interrupts, entry to exit", columns);
    for (Id id = 1; id < merged->len; id++) {
        const InterruptTimes *row = per_id(merged, InterruptTimes, id);
        const Histogram *histogram = &row->durations.histogram;
        Spread spread = histogram_spread(histogram);
        if (histogram->count)
            TABLE_ROW(table, cell_text(machine->catalog->contexts[id].name),
                      cell_int(histogram->count), cell_int(row->nested), cell_int(histogram->sum),
                      cell_int(row->self_ns), SPREAD_CELLS(spread),
                      cell_int(row->durations.longest_at),
                      cell_int(MAX(spread.max, row->longest_never_ended)));
        else if (row->never_ended)
            NEVER_ENDED_ROW(document, "interrupt", machine->catalog->contexts[id].name,
                            row->never_ended, row->longest_never_ended);
    }
    table_sort(table, "total_ns");
}

const Analysis interrupt_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
