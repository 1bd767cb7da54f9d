/* A text file as people save it: with or without a byte-order mark, in UTF-8 or UTF-16. */
#ifndef READ_TEXT_INPUT_H
#define READ_TEXT_INPUT_H

#include "base/input.h"

/* The bytes as UTF-8 with no mark and no terminator. They may refer to the bytes given. */
GBytes *text_of_bytes(const uint8_t *bytes, size_t size, GError **error);
/* Likewise for an input, which must outlive the result. */
GBytes *text_of_input(Input *input, GError **error);
/* The text of a small file, with a terminator. The caller frees it. */
char *text_of_file(const char *path, GError **error);

#endif
