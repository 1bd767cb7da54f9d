/* The bytes of an input file, at any offset and as often as wanted. Standard input and gzip or
 * zstd data are first unpacked into a temporary file that has no name. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *name;
    uint64_t size;
    char *damage; /* why unpacking stopped early, with the position; else null */
    int descriptor;
    void *mapping;
} Input;

/* A path of "-" is standard input. */
Input *input_open(const char *path, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* Returns the number of bytes read, which is short only at the end or on an error. */
size_t input_read(const Input *input, uint64_t offset, void *bytes, size_t size);

/* Whether a writer still has the file: see output_publish(). */
bool input_is_growing(const Input *input);

/* All `size` bytes, with no terminator; null and an error if they cannot be mapped. */
const uint8_t *input_map(Input *input, GError **error);
/* Lets go of the pages read through the map so far; they come back when touched. The trace calls
 * it between batches, so only a long scan within one call needs to. */
void input_trim(const Input *input);

/* An open temporary file with no name, or -1. */
int input_temporary_file(GError **error);

#endif
