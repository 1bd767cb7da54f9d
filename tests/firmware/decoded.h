/* A small trace, wholly in memory, for tests that look at single events. */
#ifndef FIRMWARE_DECODED_H
#define FIRMWARE_DECODED_H

#include "read/open.h"
#include "support/test.h"
#include "trace/batch.h"

typedef struct {
    ReadOptions options;
    Trace *trace;
    const Catalog *catalog;
    Batch all;      /* every event */
    Batch recorded; /* without gaps and what a reader made up or restated */
    int64_t lost;
    size_t gaps[LOSS_CAUSES];
} Decoded;

/* Null, and the error if that is wanted, when the file is refused. `elf` may be null. */
Decoded *decode_file(const char *path, const char *elf, GError **error);
/* Fails the test when the bytes are refused. */
Decoded *decode_bytes(const void *bytes, size_t size, const char *elf);
void decoded_free(Decoded *decoded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoded, decoded_free)

/* The name of what the event's id refers to. */
const char *decoded_name(const Decoded *decoded, const Event *event);
size_t decoded_count(const Decoded *decoded, EventKind kind, const char *name);

/* A line for each event, without its time: kind, name, then whatever else it has. */
char *decoded_listing(const Decoded *decoded);

#endif
