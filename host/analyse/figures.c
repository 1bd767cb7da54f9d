#include "analyse/figures.h"

#include "base/id_map.h"

G_NO_INLINE void durations_add_slowly(Durations *durations, int64_t begin, int64_t ns) {
    if (ns > durations->histogram.max || !durations->histogram.count)
        durations->longest_at = begin;
    histogram_add(&durations->histogram, ns);
}

void durations_merge(Durations *into, const Durations *from) {
    if (from->histogram.max > into->histogram.max || !into->histogram.count)
        into->longest_at = from->longest_at;
    histogram_merge(&into->histogram, &from->histogram);
}

static void clear_entry(void *entry) {
    histogram_clear(&((Durations *)entry)->histogram);
}

GArray *durations_per_id(size_t entry_size) {
    GArray *array = g_array_new(false, true, (guint)entry_size);
    g_array_set_clear_func(array, clear_entry);
    return array;
}

Id *context_rows(const Catalog *catalog) {
    Id *rows = g_new0(Id, catalog->counts[LIST_CONTEXTS]);
    IdMap firsts = {0};
    for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++) {
        const Context *context = &catalog->contexts[id];
        bool is_per_core = context->kind == CONTEXT_ISR || context->kind == CONTEXT_IDLE;
        uint64_t key = (uint64_t)(uintptr_t)context->name * CONTEXT_KINDS + context->kind;
        if (is_per_core && !id_map_get(&firsts, key))
            id_map_set(&firsts, key, id);
        rows[id] = is_per_core ? id_map_get(&firsts, key) : id;
    }
    id_map_clear(&firsts);
    return rows;
}

Table *never_ended_table(Document *document) {
    static const Column columns[] = {{"kind", NULL, CELL_TEXT},
                                     {"name", NULL, CELL_TEXT},
                                     {"count", NULL, CELL_COUNT},
                                     {"longest_seen_ns", NULL, CELL_TIME},
                                     {0}};
    Table *table = document_find(document, "never_ended");
    return table ? table : document_table(document, "never_ended", NULL, columns);
}
