/* Some fields of many rows, packed. Past a few megabytes they go to a temporary file of SQLite's,
 * beside those in which it sorts. */
#ifndef WRITE_SQL_ROW_STORE_H
#define WRITE_SQL_ROW_STORE_H

#include "write/rows.h"

typedef struct RowStore RowStore;

/* The fields are bits. Of the `lasting` ones it keeps only the address of the text. */
RowStore *row_store_new(unsigned fields, unsigned lasting);
/* Takes null. */
void row_store_free(RowStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowStore, row_store_free)

/* The row has a cell for each Field. Returns the bytes that all rows now take. */
size_t row_store_add(RowStore *store, const Cell *row);
/* SQLite's code for the first failure to write or read it, or a store that it is a copy of. */
int row_store_status(const RowStore *store);

typedef struct {
    RowStore *store;
    const uint8_t *row, *end; /* `row` is null past the last one, and after a failure */
    size_t next_chunk;
    uint8_t *buffer;
} RowCursor;

/* At the first row. Nothing may be added from then on. */
RowCursor row_cursor_first(RowStore *store);
void row_cursor_next(RowCursor *cursor);
/* Text that was copied holds until the cursor moves. */
Cell row_cursor_cell(const RowCursor *cursor, Field field);
void row_cursor_clear(RowCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowCursor, row_cursor_clear)

/* A copy with the rows of bin 0 first, and so on, and in their old order within each bin. */
RowStore *row_store_by_bin(RowStore *store, uint8_t (*bin_of)(const RowCursor *, const void *data),
                           const void *data);

#endif
