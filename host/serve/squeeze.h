/* Data as a line in a page: base64 of a zlib stream, which every browser can unpack. */
#ifndef SERVE_SQUEEZE_H
#define SERVE_SQUEEZE_H

#include <glib.h>
#include <stdbool.h>

bool squeeze_text(GString *lines, const GString *text, GError **error);
/* Rows of numbers, the last filled up with zeros. The stream has the first byte of every row, then
 * the second and so on: that leaves long runs, which pack smaller and three times as fast. */
bool squeeze_rows(GString *lines, const GString *rows, size_t row_size, GError **error);

#endif
