#include "write/spool.h"

#include "base/error.h"
#include "base/input.h"
#include "base/per_id.h"

#include <stdio.h>

typedef struct {
    uint64_t offset;
    uint32_t size;
} Piece;

typedef struct {
    GArray *pieces;
    uint64_t size;
} Stream;

struct Spool {
    FILE *file;
    uint64_t size;
    GArray *streams;
};

static void clear_stream(void *stream) {
    g_clear_pointer(&((Stream *)stream)->pieces, g_array_unref);
}

Spool *spool_new(GError **error) {
    int descriptor = input_temporary_file(error);
    if (descriptor < 0)
        return NULL;
    Spool spool = {.file = fdopen(descriptor, "w+"), .streams = per_id_new(Stream)};
    g_array_set_clear_func(spool.streams, clear_stream);
    return g_memdup2(&spool, sizeof spool);
}

void spool_free(Spool *spool) {
    fclose(spool->file);
    g_array_unref(spool->streams);
    g_free(spool);
}

void spool_add(Spool *spool, uint32_t stream, const void *bytes, size_t size) {
    Stream *kept = per_id(spool->streams, Stream, stream);
    if (!kept->pieces)
        kept->pieces = g_array_new(false, false, sizeof(Piece));
    Piece piece = {spool->size, (uint32_t)size};
    g_array_append_val(kept->pieces, piece);
    fwrite(bytes, 1, size, spool->file);
    kept->size += size;
    spool->size += size;
}

uint64_t spool_size(const Spool *spool, uint32_t stream) {
    return per_id(spool->streams, Stream, stream)->size;
}

bool spool_copy(Spool *spool, uint32_t stream, Output *output, GError **error) {
    const GArray *pieces = per_id(spool->streams, Stream, stream)->pieces;
    for (guint i = 0; pieces && i < pieces->len; i++) {
        Piece piece = g_array_index(pieces, Piece, i);
        char *room = output_reserve(output, piece.size);
        if (ferror(spool->file) || fseeko(spool->file, (off_t)piece.offset, SEEK_SET) != 0 ||
            fread(room, 1, piece.size, spool->file) != piece.size)
            return error_from_errno(error, "use a temporary file in", g_get_tmp_dir());
        output->at = room + piece.size;
    }
    return true;
}
