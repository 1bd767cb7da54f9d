#include "analyse/check/row_index.h"

#include "base/per_id.h"

#include <string.h>

RowIndex *row_index_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
}

/* From each name to its rows. */
static GHashTable *rows_by_name(RowIndex *index, const Table *table) {
    GHashTable *names = g_hash_table_lookup(index, table);
    if (names)
        return names;
    names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_hash_table_insert(index, (Table *)table, names);
    for (size_t row = 0; row < table->row_count; row++) {
        char *name = (char *)table_cell(table, row, "name")->text;
        if (!g_hash_table_contains(names, name))
            g_hash_table_insert(names, name, per_id_new(size_t));
        g_array_append_val((GArray *)g_hash_table_lookup(names, name), row);
    }
    return names;
}

GArray *row_index_find(RowIndex *index, const Table *table, const Budget *budget) {
    const GArray *exact = g_hash_table_lookup(rows_by_name(index, table), budget->name);
    size_t count = exact ? exact->len : strpbrk(budget->name, "*?") ? table->row_count : 0;
    GArray *rows = per_id_new(size_t);
    for (size_t i = 0; i < count; i++) {
        size_t row = exact ? g_array_index(exact, size_t, i) : i;
        if (budget_covers(budget, table_cell(table, row, "name")->text) &&
            subject_owns_row(budget->subject, table, row))
            g_array_append_val(rows, row);
    }
    return rows;
}
