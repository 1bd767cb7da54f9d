#include "serve/squeeze.h"

#include "base/error.h"

#include <stdint.h>
#include <zlib.h>

enum {
    MEMORY_LEVEL = 8,
    ROWS_AT_ONCE = 256 /* they stay in the nearest cache */
};

static bool add_line(GString *lines, void *bytes, size_t size, int strategy, GError **error) {
    g_autofree Bytef *packed = g_malloc(compressBound(size));
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)size,
                       .next_out = packed,
                       .avail_out = (uInt)compressBound(size)};
    bool is_packed = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, MEMORY_LEVEL,
                                  strategy) == Z_OK &&
                     deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == size;
    deflateEnd(&stream);
    if (!is_packed)
        return error_set(error, "cannot compress the report");
    g_autofree char *base64 = g_base64_encode(packed, stream.total_out);
    g_string_append_c(g_string_append(lines, base64), '\n');
    return true;
}

bool squeeze_text(GString *lines, const GString *text, GError **error) {
    return add_line(lines, text->str, text->len, Z_DEFAULT_STRATEGY, error);
}

bool squeeze_rows(GString *lines, const GString *rows, size_t row_size, GError **error) {
    size_t count = (rows->len + row_size - 1) / row_size;
    g_autofree char *columns = g_malloc0(count * row_size);
    const char *bytes = rows->str;
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        size_t end = MIN((first + ROWS_AT_ONCE) * row_size, rows->len);
        for (size_t column = 0; column < row_size; column++)
            for (size_t from = first * row_size + column, to = column * count + first; from < end;
                 from += row_size)
                columns[to++] = bytes[from];
    }
    return add_line(lines, columns, count * row_size, Z_RLE, error);
}
