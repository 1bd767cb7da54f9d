/* How old the value of each signal was when it was read. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

typedef struct {
    Durations ages;
    int64_t writes, unread_writes, written_at;
    uint64_t gaps_before;
    bool is_read;
} Signal;

static void take_event(void *signals, const Machine *machine, const Event *event) {
    Signal *signal = per_id(signals, Signal, event->id);
    bool is_known = signal->writes && signal->gaps_before == machine->gap_edges;
    if (event->kind == EVENT_PUT) {
        signal->unread_writes += is_known && !signal->is_read;
        signal->writes++;
        signal->written_at = event->time;
        signal->gaps_before = machine->open_gaps ? UINT64_MAX : machine->gap_edges;
    } else if (is_known) {
        durations_add(&signal->ages, event->time, event->time - signal->written_at);
    }
    signal->is_read = event->kind == EVENT_GET;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *signals = durations_per_id(sizeof(Signal));
    machine_observe(machine, (Observer){.data = signals,
                                        .kinds = KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET),
                                        .objects = KIND_BIT(OBJECT_SIGNAL),
                                        .on_event = take_event});
    return signals;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "signal", CELL_TEXT},
                                     {"writes", "writes", CELL_COUNT},
                                     {"unread_writes", "never read", CELL_COUNT},
                                     {"count", "reads", CELL_COUNT},
                                     SPREAD_COLUMNS,
                                     {"max_at_ns", "max at", CELL_MOMENT},
                                     {0}};
    GArray *signals = data;
    Table *table = document_table(document, "data_age", "Data age, from write to read", columns);
    for (Id id = 1; id < signals->len; id++) {
        const Signal *signal = per_id(signals, Signal, id);
        Spread ages = histogram_spread(&signal->ages.histogram);
        if (ages.count)
            TABLE_ROW(table, cell_text(machine->catalog->objects[id].name),
                      cell_int(signal->writes), cell_int(signal->unread_writes),
                      cell_int(ages.count), SPREAD_CELLS(ages), cell_int(signal->ages.longest_at));
    }
    table_sort(table, "max_ns");
}

const Analysis data_age_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
