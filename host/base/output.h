/* Buffered output to a file or standard output. The first write error is kept and reported by
 * output_commit(), so writers need not check each call. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/text.h"

#include <stdbool.h>
#include <string.h>

#define OUTPUT_BUFFER_SIZE 65536

typedef struct {
    char *at, *end; /* the free part of the buffer */
    int error;      /* errno of the first failed write; a long writer may stop early on it */
    struct OutputTarget *target;
} Output;

/* A path of "-" or null is standard output. A file is written under a temporary name, so one
 * that exists stays as it was until the commit. */
Output *output_open(const char *path, GError **error);
/* Appends to the string, which stays the caller's. */
Output *output_to_string(GString *string);

/* The name under which the file is being written, for a library that must open it itself.
 * Null for standard output, a device or a pipe. */
const char *output_temporary_path(const Output *output);
bool output_is_terminal(const Output *output);

/* From now until the commit a thread does the writing, which for a large file takes about as long
 * as making the bytes. A flush then only hands them over. */
void output_write_behind(Output *output);

/* Puts the file in place now, and goes on writing to it: for a recording, which must stay
 * readable however it ends. Readers see it as input_is_growing() until output_free(). */
bool output_publish(Output *output, GError **error);
void output_flush(Output *output);
/* Flushes, and puts the file in place unless a write failed. */
bool output_commit(Output *output, GError **error);
/* Removes a file that was neither committed nor published. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

void output_bytes_slowly(Output *output, const void *bytes, size_t size);
void output_printf(Output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Room for `size` bytes, at most OUTPUT_BUFFER_SIZE. Set `output->at` to the end of those used. */
static inline char *output_reserve(Output *output, size_t size) {
    if ((size_t)(output->end - output->at) < size)
        output_flush(output);
    return output->at;
}

static inline void output_bytes(Output *output, const void *bytes, size_t size) {
    if ((size_t)(output->end - output->at) < size) {
        output_bytes_slowly(output, bytes, size);
        return;
    }
    memcpy(output->at, bytes, size);
    output->at += size;
}

static inline void output_text(Output *output, const char *text) {
    output_bytes(output, text, strlen(text));
}

static inline void output_char(Output *output, char character) {
    output_bytes(output, &character, 1);
}

static inline void output_int(Output *output, int64_t value) {
    output->at = text_put_int(output_reserve(output, TEXT_NUMBER_SIZE), value);
}

static inline void output_uint(Output *output, uint64_t value) {
    output->at = text_put_uint(output_reserve(output, TEXT_NUMBER_SIZE), value);
}

static inline void output_fixed(Output *output, int64_t value, int decimals) {
    output->at = text_put_fixed(output_reserve(output, TEXT_NUMBER_SIZE), value, decimals);
}

static inline void output_real(Output *output, double value) {
    output->at = text_put_real(output_reserve(output, TEXT_NUMBER_SIZE), value);
}

#endif
