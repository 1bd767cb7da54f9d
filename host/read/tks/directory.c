/* Finds the chunks of a file: through its index or, if that is cut or damaged, by walking it. */
#include "base/error.h"
#include "read/tks/file.h"

#include <inttypes.h>
#include <string.h>

enum {
    SEARCH_WINDOW = 4096,
    COUNT_LIMIT = (1 << 30) - 1,
    /* Against compression bombs. The writer's chunks hold at most 65,536 events in 80 bytes or
     * more, and real names shrink 5 to 20 times. */
    EVENTS_PER_BYTE = 1000,
    NAMES_GROWTH = 500,
    FREE_NAMES_SIZE = 16 << 20
};

/* Where a stream has got to. */
typedef struct {
    uint32_t events;
    int64_t time;
} StreamEnd;

typedef struct {
    TksFile *file;
    GByteArray *bytes;
    IdMap streams; /* to a position in `ends`, + 1 */
    GArray *ends;
    uint64_t events, names_size;
} Directory;

static StreamEnd *stream_end(Directory *directory, const ChunkHeader *header) {
    uint32_t position = id_map_get(&directory->streams, header->stream);
    if (!position) {
        position = g_array_append_vals(directory->ends, &(StreamEnd){0, header->first}, 1)->len;
        id_map_set(&directory->streams, header->stream, position);
    }
    return &g_array_index(directory->ends, StreamEnd, position - 1);
}

static bool add_events(Directory *directory, uint64_t offset, const ChunkHeader *header) {
    if (header->first < -TIME_LIMIT || header->last > TIME_LIMIT || header->first > header->last ||
        !header->count || header->count > CHUNK_SIZE_LIMIT)
        return false;
    StreamEnd *end = stream_end(directory, header);
    uint32_t missing = header->before - end->events;
    if (header->first < end->time || missing > COUNT_LIMIT)
        return false;
    Place gap = {offset, end->time, end->time, header->stream, missing, true, false};
    if (missing)
        g_array_append_val(directory->file->places, gap);
    Place place = {offset, header->first, header->last, header->stream, header->count, 0, 0};
    g_array_append_val(directory->file->places, place);
    directory->events += header->count;
    *end = (StreamEnd){header->before + header->count, header->last};
    return true;
}

static bool has_too_many_names(const Directory *directory) {
    return directory->names_size >
           MIN(FREE_NAMES_SIZE + NAMES_GROWTH * directory->file->input->size, UNPACKED_LIMIT);
}

static bool add_names(Directory *directory, uint64_t offset, const ChunkHeader *header) {
    TksFile *file = directory->file;
    GByteArray *bytes = directory->bytes;
    directory->names_size += MIN(header->unpacked_size, CHUNK_SIZE_LIMIT);
    return !has_too_many_names(directory) &&
           chunk_unpack(file, offset, header, UNPACK_ALL, bytes) &&
           names_read(file, (Bytes){.at = bytes->data, .end = bytes->data + bytes->len});
}

static void add_chunk(Directory *directory, uint64_t offset, const ChunkHeader *header) {
    Catalog *catalog = directory->file->catalog;
    if (header->type == CHUNK_EVENTS && !add_events(directory, offset, header))
        catalog_damage(catalog, "byte %" PRIu64 ": a chunk of events is out of order", offset);
    if (header->type == CHUNK_NAMES && !add_names(directory, offset, header))
        catalog_damage(catalog, "byte %" PRIu64 ": a chunk of names is damaged", offset);
}

static bool read_index(TksFile *file, uint64_t offset, ChunkHeader *header, GByteArray *bytes) {
    return chunk_read_header(file, offset, header) && header->type == CHUNK_INDEX &&
           header->previous_index < offset &&
           chunk_unpack(file, offset, header, UNPACK_ALL, bytes) &&
           bytes->len % sizeof(IndexEntry) == 0;
}

/* Entries must lie in order between the previous index and this one, so that a small file cannot
 * claim to be a huge one. */
static bool is_in_order(const ChunkHeader *index, uint64_t offset, const GByteArray *bytes) {
    const IndexEntry *entries = (const void *)bytes->data;
    uint64_t from = index->previous_index;
    for (size_t i = 0; i < bytes->len / sizeof *entries; i++) {
        if (entries[i].offset < from || entries[i].offset >= offset)
            return false;
        from = entries[i].offset + sizeof(ChunkHeader) + entries[i].header.size;
    }
    return true;
}

/* False, with nothing added, unless the whole index is sound. */
static bool follow_index(Directory *directory) {
    TksFile *file = directory->file;
    ChunkHeader header;
    uint64_t offset = file->input->size - sizeof header;
    if (!chunk_read_header(file, offset, &header) || header.type != CHUNK_END ||
        header.own_offset != offset)
        return false;
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof offset);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    while ((offset = header.previous_index)) {
        if (!read_index(file, offset, &header, bytes) || !is_in_order(&header, offset, bytes))
            return false;
        g_array_append_val(offsets, offset);
    }
    for (guint i = offsets->len; i--;) {
        if (!read_index(file, g_array_index(offsets, uint64_t, i), &header, bytes))
            break;
        const IndexEntry *entries = (const void *)bytes->data;
        for (size_t j = 0; j < bytes->len / sizeof *entries; j++)
            add_chunk(directory, entries[j].offset, &entries[j].header);
    }
    return true;
}

/* The offset of the next sound header, or the file's size. */
static uint64_t find_header(const Input *input, uint64_t offset) {
    uint8_t window[SEARCH_WINDOW + sizeof(ChunkHeader) - 1];
    for (; offset < input->size; offset += SEARCH_WINDOW) {
        size_t size = input_read(input, offset, window, sizeof window);
        for (size_t at = 0; at + sizeof(ChunkHeader) <= size; at++) {
            ChunkHeader header;
            memcpy(&header, window + at, sizeof header);
            if (chunk_header_is_valid(&header))
                return offset + at;
        }
    }
    return input->size;
}

static void walk(Directory *directory) {
    TksFile *file = directory->file;
    uint64_t size = file->input->size;
    uint64_t offset = sizeof(FileHeader);
    for (ChunkHeader header; offset + sizeof header <= size;) {
        if (!chunk_read_header(file, offset, &header)) {
            catalog_damage(file->catalog, "byte %" PRIu64 ": expected the header of a chunk",
                           offset);
            offset = find_header(file->input, offset + 1);
            continue;
        }
        uint64_t next = offset + sizeof header + header.size;
        if (next > size)
            break;
        if (header.type == CHUNK_END) {
            if (next < size)
                catalog_damage(file->catalog, "byte %" PRIu64 ": bytes follow the trace's end",
                               next);
            else
                catalog_warn(file->catalog, "byte %" PRIu64 ": the index is damaged", offset);
            return;
        }
        add_chunk(directory, offset, &header);
        offset = next;
    }
    if (input_is_growing(file->input))
        catalog_warn(file->catalog, "byte %" PRIu64 ": the rest is still being written", offset);
    else
        catalog_damage(file->catalog, "byte %" PRIu64 ": the file was cut short", offset);
}

bool directory_read(TksFile *file, GError **error) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(StreamEnd));
    Directory directory = {.file = file, .bytes = bytes, .ends = ends};
    if (!follow_index(&directory))
        walk(&directory);
    id_map_clear(&directory.streams);
    file->catalog->problem_count += file->hidden_problems;
    if (has_too_many_names(&directory))
        return error_set(error, "its names unpack to over 1 GiB, or to over %d times its size",
                         NAMES_GROWTH);
    return directory.events / EVENTS_PER_BYTE <= file->input->size ||
           error_set(error, "it claims over %d events for each of its bytes, which no trace has",
                     EVENTS_PER_BYTE);
}
