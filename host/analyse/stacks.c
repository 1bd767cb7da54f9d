/* How much of its stack each task has never used. */
#include "analyse/analyses.h"
#include "base/per_id.h"

#define NEARLY_FULL 0.9

typedef struct {
    int64_t used, size; /* 0 when not known */
    uint64_t gap_edges; /* the machine's, at the last mark */
} StackMark;

static void add_mark(void *all, const Machine *machine, const Event *event) {
    StackMark *mark = per_id(all, StackMark, event->id);
    mark->used = MAX(mark->used, event->value);
    mark->gap_edges = machine->gap_edges;
    if (event->other)
        mark->size = event->other;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = per_id_new(StackMark);
    machine_observe(machine,
                    (Observer){.data = all, .kinds = KIND_BIT(EVENT_STACK), .on_event = add_mark});
    return all;
}

static Tone tone_of(const StackMark *mark) {
    if (mark->used >= mark->size)
        return TONE_BAD;
    return (double)mark->used > NEARLY_FULL * (double)mark->size ? TONE_WARNING : TONE_PLAIN;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "task", CELL_TEXT},
                                     {"used_bytes", "most used", CELL_BYTES},
                                     {"size_bytes", "size", CELL_BYTES},
                                     {"headroom_bytes", "headroom", CELL_BYTES},
                                     {"fill", "fill", CELL_BAR},
                                     {"gap_follows", NULL, CELL_BOOL},
                                     {0}};
    GArray *all = data;
    Table *table = document_table(document, "stacks", "Stacks", columns);
    for (Id id = 1; id < all->len; id++) {
        const StackMark *mark = per_id(all, StackMark, id);
        int64_t used = MIN(mark->used, mark->size);
        if (mark->used)
            TABLE_ROW(table, cell_text(machine->catalog->contexts[id].name), cell_int(mark->used),
                      cell_if(mark->size, cell_int(mark->size)),
                      cell_if(mark->size, cell_toned(tone_of(mark), cell_int(mark->size - used))),
                      cell_share(used, mark->size),
                      cell_int(mark->gap_edges != machine->gap_edges));
    }
}

const Analysis stack_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
