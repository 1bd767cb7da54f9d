#include "read/tks/file.h"

bool chunk_header_is_valid(const ChunkHeader *header) {
    return header->marker == CHUNK_MARKER && header->check == chunk_check(*header);
}

bool chunk_read_header(const TksFile *file, uint64_t offset, ChunkHeader *header) {
    return offset < file->input->size &&
           input_read(file->input, offset, header, sizeof *header) == sizeof *header &&
           chunk_header_is_valid(header);
}

bool chunk_unpack(TksFile *file, uint64_t offset, const ChunkHeader *header, GByteArray *bytes) {
    if (header->unpacked_size > CHUNK_SIZE_LIMIT || header->size > 2 * CHUNK_SIZE_LIMIT ||
        offset > file->input->size)
        return false;
    g_byte_array_set_size(file->packed, header->size);
    if (input_read(file->input, offset + sizeof *header, file->packed->data, header->size) <
        header->size)
        return false;
    g_byte_array_set_size(bytes, header->unpacked_size);
    return bytes->len && ZSTD_decompressDCtx(file->zstd, bytes->data, bytes->len,
                                             file->packed->data, header->size) == bytes->len;
}
