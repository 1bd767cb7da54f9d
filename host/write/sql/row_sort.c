/* Ranks the field's few values, and then deals the rows into bins by each byte of the rank. */
#include "write/sql/row_sort.h"

#include "base/id_map.h"

typedef struct {
    Field field;
    IdMap ranks; /* from 1, by a cell's value */
    int shift;
} Ranking;

static int compare_cells(const void *first, const void *second) {
    const Cell *a = first;
    const Cell *b = second;
    if (a->content != b->content)
        return (int)a->content - (int)b->content;
    if (a->content == HOLDS_TEXT)
        return strcmp(a->text, b->text);
    return (a->value > b->value) - (a->value < b->value);
}

/* Returns the highest rank. */
static uint32_t rank_values(Ranking *ranking, RowCursor *cursor, bool is_descending) {
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(Cell));
    for (; cursor->row; row_cursor_next(cursor)) {
        Cell cell = row_cursor_cell(cursor, ranking->field);
        if (!id_map_get(&ranking->ranks, (uint64_t)cell.value)) {
            id_map_set(&ranking->ranks, (uint64_t)cell.value, 1);
            g_array_append_vals(values, (Cell[]){cell}, 1);
        }
    }
    g_array_sort(values, compare_cells);
    uint32_t rank = 0;
    const Cell *last = NULL;
    for (guint i = 0; i < values->len; i++) {
        const Cell *value = &g_array_index(values, Cell, is_descending ? values->len - 1 - i : i);
        rank += !last || compare_cells(last, value) != 0;
        id_map_set(&ranking->ranks, (uint64_t)value->value, rank);
        last = value;
    }
    return rank;
}

static uint8_t byte_of_rank(const RowCursor *cursor, const void *data) {
    const Ranking *ranking = data;
    uint32_t rank =
        id_map_get(&ranking->ranks, (uint64_t)row_cursor_cell(cursor, ranking->field).value);
    return (uint8_t)((rank - 1) >> ranking->shift);
}

RowStore *row_store_sorted(RowStore *store, Field field, bool is_descending) {
    Ranking ranking = {.field = field};
    g_auto(RowCursor) cursor = row_cursor_first(store);
    uint64_t ranks = rank_values(&ranking, &cursor, is_descending);
    RowStore *sorted = NULL;
    for (; ranks > UINT64_C(1) << ranking.shift; ranking.shift += CHAR_BIT) {
        g_autoptr(RowStore) before = sorted;
        sorted = row_store_by_bin(before ? before : store, byte_of_rank, &ranking);
    }
    id_map_clear(&ranking.ranks);
    return sorted;
}
