/* A row is its size, a slot for each field, each field's number in as few bytes as it needs, and
 * then its texts. The number of a text is its distance from the end, or its address if it lasts. */
#include "write/sql/row_store.h"

#include <sqlite3.h>

enum {
    CHUNK_SIZE = 1 << 15,
    MEMORY_SIZE = 1 << 22,
    BINS = UINT8_MAX + 1,
    CONTENT_MASK = 3,
    SHIFT_MASK = 56
};

typedef struct {
    uint8_t offset;
    uint8_t form; /* its CellContent, plus the bits by which it falls short of 64 */
} Slot;

#define SIZE_BESIDE_TEXTS (sizeof(uint32_t) + FIELDS * (sizeof(Slot) + sizeof(int64_t)))
G_STATIC_ASSERT(SIZE_BESIDE_TEXTS <= UINT8_MAX);

/* Whole rows. */
typedef struct {
    uint8_t *bytes; /* null if they are in the file */
    int64_t offset;
    uint32_t size, room;
    int bin;
} Chunk;

struct RowStore {
    unsigned fields, lasting, copied;
    int field_count;
    uint8_t field_at[FIELDS], place_of[FIELDS];
    Chunk open;
    GArray *chunks;
    size_t size; /* of `chunks` */
    sqlite3_file *file;
    int64_t file_size;
    int status;
};

RowStore *row_store_new(unsigned fields, unsigned lasting) {
    RowStore store = {fields, lasting, .copied = fields & TEXT_FIELDS & ~lasting,
                      .chunks = g_array_new(false, false, sizeof(Chunk))};
    for (int field = 0; field < FIELDS; field++) {
        store.place_of[field] = (uint8_t)store.field_count;
        if (fields & FIELD_BIT(field))
            store.field_at[store.field_count++] = (uint8_t)field;
    }
    return g_memdup2(&store, sizeof store);
}

void row_store_free(RowStore *store) {
    if (!store)
        return;
    for (guint i = 0; i < store->chunks->len; i++)
        g_free(g_array_index(store->chunks, Chunk, i).bytes);
    g_array_unref(store->chunks);
    if (store->file && store->file->pMethods)
        store->file->pMethods->xClose(store->file);
    g_free(store->file);
    g_free(store->open.bytes);
    g_free(store);
}

static void append_to_file(RowStore *store, const uint8_t *bytes, uint32_t size) {
    if (!store->file) {
        sqlite3_vfs *system = sqlite3_vfs_find(NULL);
        store->file = g_malloc0((size_t)system->szOsFile);
        store->status =
            system->xOpen(system, NULL, store->file,
                          SQLITE_OPEN_TEMP_JOURNAL | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
                              SQLITE_OPEN_EXCLUSIVE | SQLITE_OPEN_DELETEONCLOSE,
                          NULL);
    }
    /* It takes no more at once than SQLite's largest page. */
    for (uint32_t done = 0; done < size && store->status == SQLITE_OK; done += CHUNK_SIZE)
        store->status = store->file->pMethods->xWrite(
            store->file, bytes + done, (int)MIN(size - done, CHUNK_SIZE), store->file_size + done);
    store->file_size += size;
}

/* Moves the rows of an open chunk into the store. */
static void close_chunk(RowStore *store, Chunk *open) {
    Chunk closed = {.offset = store->file_size, .size = open->size, .bin = open->bin};
    if (!closed.size)
        return;
    store->size += closed.size;
    if (store->size <= MEMORY_SIZE)
        closed.bytes = g_steal_pointer(&open->bytes);
    else
        append_to_file(store, open->bytes, closed.size);
    g_array_append_val(store->chunks, closed);
    open->size = open->room = 0;
}

/* Numbers are loaded and stored eight bytes at a time, whatever their length. */
static uint8_t *resized(uint8_t *bytes, size_t size) {
    return g_realloc(bytes, size + sizeof(int64_t));
}

static inline uint8_t *room_in(RowStore *store, Chunk *open, size_t size) {
    if (G_UNLIKELY(size > open->room - open->size)) {
        close_chunk(store, open);
        open->room = (uint32_t)MAX(size, CHUNK_SIZE);
        open->bytes = resized(open->bytes, open->room);
    }
    return open->bytes + open->size;
}

size_t row_store_add(RowStore *store, const Cell *row) {
    size_t sizes[FIELDS], texts_size = 0;
    unsigned texts = 0;
    for (unsigned left = store->copied; left; left &= left - 1) {
        Field field = __builtin_ctz(left);
        if (row[field].content == HOLDS_TEXT) {
            texts |= FIELD_BIT(field);
            texts_size += sizes[field] = strlen(row[field].text) + 1;
        }
    }
    uint8_t *start = room_in(store, &store->open, SIZE_BESIDE_TEXTS + texts_size);
    Slot *slots = (Slot *)(start + sizeof(uint32_t));
    int count = store->field_count;
    uint8_t *at = (uint8_t *)(slots + count);
    for (int i = 0; i < count; i++) {
        Field field = store->field_at[i];
        CellContent content = row[field].content;
        int64_t number = row[field].value;
        if (texts & FIELD_BIT(field)) {
            number = (int64_t)texts_size;
            texts_size -= sizes[field];
        }
        int shift = __builtin_clrsbll(number) & SHIFT_MASK;
        slots[i] = (Slot){(uint8_t)(at - start), (uint8_t)(content | shift)};
        number = GINT64_TO_LE(number);
        memcpy(at, &number, sizeof number);
        at += (64 - shift) / 8;
    }
    for (; texts; texts &= texts - 1)
        at = mempcpy(at, row[__builtin_ctz(texts)].text, sizes[__builtin_ctz(texts)]);
    uint32_t size = (uint32_t)(at - start);
    memcpy(start, &size, sizeof size);
    store->open.size += size;
    return store->size + store->open.size;
}

int row_store_status(const RowStore *store) {
    return store->status;
}

static uint32_t row_size(const uint8_t *row) {
    uint32_t size = 0;
    memcpy(&size, row, sizeof size);
    return size;
}

Cell row_cursor_cell(const RowCursor *cursor, Field field) {
    const uint8_t *row = cursor->row;
    Slot slot = ((const Slot *)(row + sizeof(uint32_t)))[cursor->store->place_of[field]];
    uint64_t bytes = 0;
    memcpy(&bytes, row + slot.offset, sizeof bytes);
    int shift = slot.form & SHIFT_MASK;
    Cell cell = {.content = slot.form & CONTENT_MASK,
                 .value = (int64_t)(GUINT64_FROM_LE(bytes) << shift) >> shift};
    if (cell.content == HOLDS_TEXT && cursor->store->copied & FIELD_BIT(field))
        cell.text = (const char *)row + row_size(row) - cell.value;
    return cell;
}

static G_NO_INLINE void enter_next_chunk(RowCursor *cursor) {
    RowStore *store = cursor->store;
    cursor->row = NULL;
    if (store->status != SQLITE_OK || cursor->next_chunk == store->chunks->len)
        return;
    Chunk chunk = g_array_index(store->chunks, Chunk, cursor->next_chunk++);
    if (!chunk.bytes) {
        chunk.bytes = cursor->buffer = resized(cursor->buffer, MAX(chunk.size, CHUNK_SIZE));
        store->status =
            store->file->pMethods->xRead(store->file, chunk.bytes, (int)chunk.size, chunk.offset);
    }
    cursor->row = store->status == SQLITE_OK ? chunk.bytes : NULL;
    cursor->end = chunk.bytes + chunk.size;
}

RowCursor row_cursor_first(RowStore *store) {
    close_chunk(store, &store->open);
    RowCursor cursor = {.store = store};
    enter_next_chunk(&cursor);
    return cursor;
}

void row_cursor_next(RowCursor *cursor) {
    cursor->row += row_size(cursor->row);
    if (cursor->row == cursor->end)
        enter_next_chunk(cursor);
}

void row_cursor_clear(RowCursor *cursor) {
    g_clear_pointer(&cursor->buffer, g_free);
}

static int compare_bins(const void *first, const void *second) {
    return ((const Chunk *)first)->bin - ((const Chunk *)second)->bin;
}

RowStore *row_store_by_bin(RowStore *store, uint8_t (*bin_of)(const RowCursor *, const void *data),
                           const void *data) {
    RowStore *copy = row_store_new(store->fields, store->lasting);
    Chunk bins[BINS];
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = (Chunk){.bin = bin};
    g_auto(RowCursor) cursor = row_cursor_first(store);
    for (; cursor.row; row_cursor_next(&cursor)) {
        Chunk *bin = &bins[bin_of(&cursor, data)];
        uint32_t size = row_size(cursor.row);
        memcpy(room_in(copy, bin, size), cursor.row, size);
        bin->size += size;
    }
    for (int bin = 0; bin < BINS; bin++) {
        close_chunk(copy, &bins[bin]);
        g_free(bins[bin].bytes);
    }
    g_array_sort(copy->chunks, compare_bins); /* which keeps the order of equals */
    if (store->status != SQLITE_OK)
        copy->status = store->status;
    return copy;
}
