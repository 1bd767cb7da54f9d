/* The range of each counter. */
#include "analyse/analyses.h"
#include "base/per_id.h"

#include <math.h>

/* Cells keep 64-bit integers exact, which doubles would not. */
typedef struct {
    int64_t count, finite_count;
    Cell min, max, last;
    double sum;
} Values;

static double as_real(Cell cell) {
    return cell.content == HOLDS_REAL ? cell.real : (double)cell.value;
}

static bool is_less(Cell a, Cell b) {
    return a.content == HOLDS_INTEGER && b.content == HOLDS_INTEGER ? a.value < b.value
                                                                    : as_real(a) < as_real(b);
}

static void add_value(void *all, const Machine *machine, const Event *event) {
    Values *values = per_id(all, Values, machine->catalog->labels[event->id].group);
    Cell value = event->kind == EVENT_GAUGE ? cell_real(event->real) : cell_int(event->value);
    values->count += !(event->flags & EVENT_RESTATED);
    values->last = value;
    if (!isfinite(as_real(value)) || event->flags & EVENT_RESTATED)
        return;
    if (!values->finite_count || is_less(value, values->min))
        values->min = value;
    if (!values->finite_count || is_less(values->max, value))
        values->max = value;
    values->finite_count++;
    values->sum += as_real(value);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = per_id_new(Values);
    machine_observe(machine, (Observer){.data = all,
                                        .kinds = KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_GAUGE),
                                        .on_event = add_value});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "counter", CELL_TEXT},
                                     {"count", "samples", CELL_COUNT},
                                     {"min", "min", CELL_REAL},
                                     {"mean", "mean", CELL_REAL},
                                     {"max", "max", CELL_REAL},
                                     {"last", "last", CELL_REAL},
                                     {0}};
    GArray *all = data;
    Table *table = document_table(document, "counters", "Counters", columns);
    for (Id id = 0; id < all->len; id++) {
        const Values *values = per_id(all, Values, id);
        if (values->count)
            TABLE_ROW(table, cell_text(machine->catalog->labels[id].name), cell_int(values->count),
                      values->min,
                      cell_if(values->finite_count,
                              cell_real(values->sum / (double)MAX(values->finite_count, 1))),
                      values->max, values->last);
    }
}

const Analysis counter_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
