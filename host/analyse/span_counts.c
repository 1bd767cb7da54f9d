/* What the counters counted in the spans of each name. */
#include "analyse/analyses.h"
#include "base/id_map.h"
#include "trace/counts.h"

typedef struct {
    Id span, counter; /* groups of labels; no span for counts that stand alone */
    int64_t counted, doubted;
    double sum, divisor, least, most;
    bool is_ratio;
    const char *doubt;
} Tally;

typedef struct {
    GArray *tallies;
    IdMap rows; /* by span and counter: the index + 1 */
} Counts;

static Tally *tally_of(Counts *counts, Id span, Id counter) {
    uint64_t key = (uint64_t)span << 32 | counter;
    if (!id_map_get(&counts->rows, key)) {
        g_array_append_val(counts->tallies, ((Tally){.span = span, .counter = counter}));
        id_map_set(&counts->rows, key, counts->tallies->len);
    }
    return &g_array_index(counts->tallies, Tally, id_map_get(&counts->rows, key) - 1);
}

static bool find_number(const Event *event, const char *key, double *number) {
    Arg arg;
    bool is_found = args_find(event->args, key, &arg) && arg.type <= ARG_UINT;
    *number = is_found ? (double)(uint64_t)arg.value : 0;
    return is_found;
}

static const char *doubt_of(const Event *event) {
    static const char *const doubts[] = {"multiplexed", "wrapped"};
    Arg arg;
    for (size_t i = 0; i < G_N_ELEMENTS(doubts); i++)
        if (args_find(event->args, COUNT_DOUBT, &arg) && arg.type == ARG_TEXT &&
            strcmp(arg.text, doubts[i]) == 0)
            return doubts[i];
    return "missing";
}

static void add_count(void *data, const Machine *machine, const Event *event) {
    if (!event_is_count(machine->catalog, event))
        return;
    const Label *labels = machine->catalog->labels;
    const ContextState *stack = machine_stack(machine, event->lane, machine_actor(machine, event));
    bool is_alone = args_find(event->args, COUNT_ALONE, &(Arg){0});
    if (!is_alone && !stack->depth) /* its span began before the trace, or a gap */
        return;
    Id span = is_alone ? 0 : labels[stack->spans[stack->depth - 1].label].group;
    Tally *tally = tally_of(data, span, labels[event->id].group);
    double value;
    double divisor;
    if (!find_number(event, COUNT_VALUE, &value)) {
        tally->doubted++;
        tally->doubt = doubt_of(event);
        return;
    }
    tally->is_ratio = find_number(event, COUNT_DIVISOR, &divisor);
    tally->sum += value;
    tally->divisor += tally->is_ratio ? divisor : 1;
    tally->least = tally->counted++ ? MIN(tally->least, value) : value;
    tally->most = MAX(tally->most, value);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Counts *counts = g_new0(Counts, 1);
    counts->tallies = g_array_new(false, false, sizeof(Tally));
    machine_observe(
        machine, (Observer){.data = counts, .kinds = KIND_BIT(EVENT_META), .on_event = add_count});
    return counts;
}

static Cell cell_of_count(const Tally *tally, double count) {
    return cell_if(tally->counted && !tally->is_ratio, cell_int((int64_t)MIN(count, 0x1p62)));
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"span", "span", CELL_TEXT},
                                     {"name", "counter", CELL_TEXT},
                                     {"count", "spans", CELL_COUNT},
                                     {"total", "total", CELL_COUNT},
                                     {"mean", "mean", CELL_REAL},
                                     {"min", "min", CELL_COUNT},
                                     {"max", "max", CELL_COUNT},
                                     {"ratio", "ratio", CELL_REAL},
                                     {"left_out", "left out", CELL_COUNT},
                                     {"doubt", "because", CELL_TEXT},
                                     {0}};
    const GArray *tallies = ((Counts *)data)->tallies;
    const Label *labels = machine->catalog->labels;
    Table *table = document_table(document, "span_counters", "Counted in spans", columns);
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        Cell mean = cell_if(tally->divisor > 0, cell_real(tally->sum / MAX(tally->divisor, 1)));
        TABLE_ROW(table, cell_if(tally->span, cell_text(labels[tally->span].name)),
                  cell_text(labels[tally->counter].name), cell_int(tally->counted),
                  cell_of_count(tally, tally->sum), cell_if(!tally->is_ratio, mean),
                  cell_of_count(tally, tally->least), cell_of_count(tally, tally->most),
                  cell_if(tally->is_ratio, mean), cell_if(tally->doubted, cell_int(tally->doubted)),
                  cell_toned(TONE_WARNING, cell_text(tally->doubt)));
    }
}

static void free_counts(void *data) {
    g_array_unref(((Counts *)data)->tallies);
    id_map_clear(&((Counts *)data)->rows);
    g_free(data);
}

const Analysis span_count_analysis = {start, tabulate, free_counts};
