/* Copies one file to another, undoing gzip or zstd. */
#ifndef BASE_UNPACK_H
#define BASE_UNPACK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define UNPACK_HEAD_SIZE 4

typedef enum {
    PACKING_NONE,
    PACKING_GZIP,
    PACKING_ZSTD
} Packing;

Packing unpack_recognise(const uint8_t head[UNPACK_HEAD_SIZE]);

/* Cut or corrupt data is no error: what came before it is copied, and `*damage` says where it
 * stopped. Data that grows beyond belief is refused. */
bool unpack(Packing packing, int from, int to, char **damage, GError **error);

#endif
