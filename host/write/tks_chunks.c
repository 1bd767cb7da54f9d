#include "write/tks_chunks.h"

#include <zstd.h>

enum {
    ENTRIES_PER_INDEX = 4096,
    LARGE_PART = 1024,
    LARGE_ARGS = 8192,
    BLOCK_OVERHEAD = 64
};

struct ChunkWriter {
    Output *output;
    ZSTD_CCtx *zstd;
    GByteArray *packed;
    GArray *index;
    uint64_t offset, previous_index;
};

ChunkWriter *chunk_writer_new(Output *output) {
    FileHeader header = {.version = FILE_VERSION};
    memcpy(header.magic, FILE_MAGIC, sizeof header.magic);
    output_bytes(output, &header, sizeof header);
    ChunkWriter writer = {.output = output,
                          .zstd = ZSTD_createCCtx(),
                          .packed = g_byte_array_new(),
                          .index = g_array_new(false, false, sizeof(IndexEntry)),
                          .offset = sizeof header};
    ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_checksumFlag, 1);
    /* Short matches in jittered times are chance, and cost both time and bytes. */
    ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_minMatch, 7);
    return g_memdup2(&writer, sizeof writer);
}

void chunk_writer_free(ChunkWriter *writer) {
    ZSTD_freeCCtx(writer->zstd);
    g_byte_array_unref(writer->packed);
    g_array_unref(writer->index);
    g_free(writer);
}

static size_t size_of(const ChunkPart *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    return size;
}

static void add_frame(ChunkWriter *writer, const ChunkPart *parts, size_t count) {
    size_t size = size_of(parts, count);
    size_t start = writer->packed->len;
    g_byte_array_set_size(writer->packed,
                          start + ZSTD_compressBound(size) + count * BLOCK_OVERHEAD);
    ZSTD_outBuffer out = {writer->packed->data, writer->packed->len, start};
    ZSTD_CCtx_setPledgedSrcSize(writer->zstd, size);
    for (size_t i = 0; i < count; i++) {
        ZSTD_inBuffer in = {parts[i].bytes, parts[i].size, 0};
        ZSTD_EndDirective then = parts[i].size >= LARGE_PART ? ZSTD_e_flush : ZSTD_e_continue;
        size_t result =
            ZSTD_compressStream2(writer->zstd, &out, &in, i + 1 == count ? ZSTD_e_end : then);
        if (ZSTD_isError(result))
            g_error("cannot compress: %s", ZSTD_getErrorName(result));
    }
    g_byte_array_set_size(writer->packed, out.pos);
}

static void put(ChunkWriter *writer, ChunkHeader *header, const ChunkPart *parts, size_t args,
                size_t count) {
    GByteArray *packed = g_byte_array_set_size(writer->packed, 0);
    bool is_split = size_of(parts + args, count - args) >= LARGE_ARGS;
    add_frame(writer, parts, is_split ? args : count);
    if (is_split) {
        add_frame(writer, parts + args, count - args);
        ChunkSeal seal = chunk_seal(packed->data, packed->len);
        g_byte_array_append(packed, (const uint8_t *)&seal, sizeof seal);
    }
    header->marker = CHUNK_MARKER;
    header->size = packed->len;
    header->unpacked_size = (uint32_t)size_of(parts, count);
    header->check = chunk_check(*header);
    output_bytes(writer->output, header, sizeof *header);
    output_bytes(writer->output, packed->data, packed->len);
    writer->offset += sizeof *header + header->size;
}

static ChunkHeader linked_header(const ChunkWriter *writer, ChunkType type) {
    return (ChunkHeader){
        .type = type, .previous_index = writer->previous_index, .own_offset = writer->offset};
}

static void put_index(ChunkWriter *writer) {
    ChunkHeader header = linked_header(writer, CHUNK_INDEX);
    put(writer, &header, &(ChunkPart){writer->index->data, writer->index->len * sizeof(IndexEntry)},
        1, 1);
    writer->previous_index = header.own_offset;
    g_array_set_size(writer->index, 0);
}

void chunk_writer_add(ChunkWriter *writer, ChunkHeader header, const ChunkPart *parts,
                      size_t count) {
    chunk_writer_add_events(writer, header, parts, count, count);
}

void chunk_writer_add_events(ChunkWriter *writer, ChunkHeader header, const ChunkPart *parts,
                             size_t args, size_t count) {
    IndexEntry entry = {writer->offset, header};
    put(writer, &entry.header, parts, args, count);
    g_array_append_val(writer->index, entry);
    if (writer->index->len == ENTRIES_PER_INDEX)
        put_index(writer);
}

void chunk_writer_finish(ChunkWriter *writer) {
    if (writer->index->len)
        put_index(writer);
    ChunkHeader end = linked_header(writer, CHUNK_END);
    put(writer, &end, &(ChunkPart){0}, 0, 0);
}
