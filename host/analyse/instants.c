/* How often each instant occurred, and how evenly. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

typedef struct {
    Durations intervals;
    int64_t count, last_time;
    uint64_t gaps_before;
} Occurrences;

static void add_instant(void *all, const Machine *machine, const Event *event) {
    Occurrences *seen = per_id(all, Occurrences, machine->catalog->labels[event->id].group);
    if (seen->count++ && seen->gaps_before == machine->gap_edges && !machine->open_gaps)
        durations_add(&seen->intervals, seen->last_time, event->time - seen->last_time);
    seen->last_time = event->time;
    seen->gaps_before = machine->gap_edges;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = durations_per_id(sizeof(Occurrences));
    machine_observe(machine, (Observer){.data = all,
                                        .kinds = KIND_BIT(EVENT_INSTANT),
                                        .ignores_args = true,
                                        .on_event = add_instant});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "instant", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"interval_min_ns", "least apart", CELL_TIME},
                                     {"interval_p50_ns", "median", CELL_TIME},
                                     {"interval_max_ns", "most apart", CELL_TIME},
                                     SOURCE_COLUMNS,
                                     {0}};
    GArray *all = data;
    Table *table = document_table(document, "instants", "Instants", columns);
    for (Id id = 0; id < all->len; id++) {
        const Occurrences *seen = per_id(all, Occurrences, id);
        const Histogram *intervals = &seen->intervals.histogram;
        const Label *label = &machine->catalog->labels[id];
        if (seen->count)
            TABLE_ROW(table, cell_text(label->name), cell_int(seen->count),
                      cell_if(intervals->count, cell_int(intervals->min)),
                      cell_if(intervals->count, cell_int(histogram_percentile(intervals, 0.5))),
                      cell_if(intervals->count, cell_int(intervals->max)), SOURCE_CELLS(label));
    }
    table_sort(table, "count");
}

const Analysis instant_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
