/* How long each task waited for a processor after it was woken. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

static void add_latencies(void *all, G_GNUC_UNUSED const Machine *machine, const Latency *latencies,
                          size_t count) {
    for (const Latency *wait = latencies; wait < latencies + count; wait++)
        durations_add(per_id(all, Durations, wait->context), wait->begin, wait->end - wait->begin);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = durations_per_id(sizeof(Durations));
    machine_observe(machine, (Observer){.data = all, .on_latencies = add_latencies});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {
        {"name", "task", CELL_TEXT},          {"count", "wake-ups", CELL_COUNT},
        {"total_ns", NULL, CELL_TIME},        SPREAD_COLUMNS,
        {"max_at_ns", "max at", CELL_MOMENT}, {0}};
    GArray *all = data;
    Table *table = document_table(document, "ready_latency", "Latency, ready to running", columns);
    for (Id id = 1; id < all->len; id++) {
        const Durations *waits = per_id(all, Durations, id);
        const Context *context = &machine->catalog->contexts[id];
        Spread spread = histogram_spread(&waits->histogram);
        if (waits->histogram.count && context->kind != CONTEXT_IDLE)
            TABLE_ROW(table, cell_text(context->name), cell_int(waits->histogram.count),
                      cell_int(waits->histogram.sum), SPREAD_CELLS(spread),
                      cell_int(waits->longest_at));
    }
    table_sort(table, "max_ns");
}

const Analysis latency_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
