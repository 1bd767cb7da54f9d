#include "read/tks/file.h"

#include <zstd.h>

static void free_context(void *context) {
    ZSTD_freeDCtx(context);
}

static ZSTD_DCtx *own_context(void) {
    static GPrivate context = G_PRIVATE_INIT(free_context);
    if (!g_private_get(&context))
        g_private_set(&context, ZSTD_createDCtx());
    return g_private_get(&context);
}

bool chunk_header_is_valid(const ChunkHeader *header) {
    return header->marker == CHUNK_MARKER && header->check == chunk_check(*header);
}

bool chunk_read_header(const TksFile *file, uint64_t offset, ChunkHeader *header) {
    return offset < file->input->size &&
           input_read(file->input, offset, header, sizeof *header) == sizeof *header &&
           chunk_header_is_valid(header);
}

static bool is_sealed(const uint8_t *packed, size_t size) {
    size -= sizeof(ChunkSeal);
    ChunkSeal seal = chunk_seal(packed, size);
    return memcmp(packed + size, &seal, sizeof seal) == 0;
}

bool chunk_unpack(const TksFile *file, uint64_t offset, const ChunkHeader *header,
                  UnpackExtent extent, GByteArray *bytes) {
    if (header->unpacked_size > CHUNK_SIZE_LIMIT || header->size > 2 * CHUNK_SIZE_LIMIT ||
        offset > file->input->size)
        return false;
    g_autofree void *packed = g_malloc(header->size);
    if (input_read(file->input, offset + sizeof *header, packed, header->size) < header->size)
        return false;
    g_byte_array_set_size(bytes, header->unpacked_size + CHUNK_SLACK);
    size_t first = ZSTD_findFrameCompressedSize(packed, header->size);
    bool is_part = extent == UNPACK_BUT_ARGS && !ZSTD_isError(first) &&
                   first + sizeof(ChunkSeal) < header->size && is_sealed(packed, header->size);
    size_t size = ZSTD_decompressDCtx(own_context(), bytes->data, header->unpacked_size, packed,
                                      is_part ? first : header->size);
    g_byte_array_set_size(bytes, ZSTD_isError(size) ? 0 : (guint)size);
    return bytes->len && (is_part || size == header->unpacked_size);
}
