#include "base/unpack.h"

#include "base/error.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    PIECE_SIZE = 1 << 17,
    GZIP_WINDOW = 15 + 16,
    /* Real traces shrink 5 to 100 times. Any data may grow to FREE_BYTES. */
    GROWTH_LIMIT = 500,
    FREE_BYTES = 256 << 20,
};

typedef struct {
    Packing packing;
    z_stream gzip;
    ZSTD_DStream *zstd;
    const char *fault;
    bool is_whole; /* the data so far ends where a compressed stream does */
    uint64_t taken, given;
    uint8_t from[PIECE_SIZE], to[PIECE_SIZE];
} Unpacker;

Packing unpack_recognise(const uint8_t head[UNPACK_HEAD_SIZE]) {
    if (memcmp(head, "\x1f\x8b\x08", 3) == 0)
        return PACKING_GZIP;
    return memcmp(head, "\x28\xb5\x2f\xfd", 4) == 0 ? PACKING_ZSTD : PACKING_NONE;
}

static void step_gzip(Unpacker *unpacker, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
    z_stream *gzip = &unpacker->gzip;
    gzip->next_in = unpacker->from + from->pos;
    gzip->avail_in = (uInt)(from->size - from->pos);
    gzip->next_out = to->dst;
    gzip->avail_out = (uInt)to->size;
    int status = inflate(gzip, Z_NO_FLUSH);
    from->pos = from->size - gzip->avail_in;
    to->pos = to->size - gzip->avail_out;
    if (status == Z_BUF_ERROR)
        return;
    unpacker->is_whole = status == Z_STREAM_END;
    if (unpacker->is_whole)
        inflateReset(gzip);
    else if (status != Z_OK)
        unpacker->fault = gzip->msg ? gzip->msg : zError(status);
}

static void step_zstd(Unpacker *unpacker, ZSTD_inBuffer *from, ZSTD_outBuffer *to) {
    size_t before = from->pos;
    size_t wanted = ZSTD_decompressStream(unpacker->zstd, to, from);
    if (ZSTD_isError(wanted))
        unpacker->fault = ZSTD_getErrorName(wanted);
    else if (from->pos > before || to->pos)
        unpacker->is_whole = wanted == 0;
}

static bool write_all(int descriptor, const uint8_t *bytes, size_t size, GError **error) {
    for (ssize_t written = 0; size; bytes += written, size -= (size_t)written) {
        written = write(descriptor, bytes, size);
        if (written < 0)
            return error_from_errno(error, "unpack it into", g_get_tmp_dir());
    }
    return true;
}

static bool unpack_piece(Unpacker *unpacker, size_t size, int descriptor, GError **error) {
    if (unpacker->packing == PACKING_NONE)
        return write_all(descriptor, unpacker->from, size, error);
    ZSTD_inBuffer from = {unpacker->from, size, 0};
    ZSTD_outBuffer to = {unpacker->to, PIECE_SIZE, 0};
    do {
        to.pos = 0;
        (unpacker->packing == PACKING_GZIP ? step_gzip : step_zstd)(unpacker, &from, &to);
        unpacker->given += to.pos;
        if (unpacker->given > FREE_BYTES &&
            unpacker->given / GROWTH_LIMIT > unpacker->taken + from.pos)
            return error_set(error,
                             "byte %" G_GUINT64_FORMAT ": it unpacks to over %d times its size, "
                             "which no trace does; unpack it yourself if you trust it",
                             unpacker->taken + from.pos, GROWTH_LIMIT);
        if (!write_all(descriptor, unpacker->to, to.pos, error))
            return false;
    } while (!unpacker->fault && (from.pos < from.size || to.pos == to.size));
    unpacker->taken += from.pos;
    return true;
}

bool unpack(Packing packing, int from, int to, char **damage, GError **error) {
    g_autofree Unpacker *unpacker = g_new0(Unpacker, 1);
    unpacker->packing = packing;
    unpacker->is_whole = packing == PACKING_NONE;
    unpacker->zstd = ZSTD_createDStream();
    inflateInit2(&unpacker->gzip, GZIP_WINDOW);
    bool is_well = true;
    ssize_t size = 0;
    while (is_well && !unpacker->fault && (size = read(from, unpacker->from, PIECE_SIZE)) != 0)
        is_well = size > 0 ? unpack_piece(unpacker, (size_t)size, to, error)
                           : error_from_errno(error, "read", "it");
    if (is_well && (unpacker->fault || !unpacker->is_whole))
        *damage =
            g_strdup_printf("byte %" G_GUINT64_FORMAT " of the compressed file: %s",
                            unpacker->taken, unpacker->fault ? unpacker->fault : "it is cut short");
    inflateEnd(&unpacker->gzip);
    ZSTD_freeDStream(unpacker->zstd);
    return is_well;
}
