/* Unpacks a track's next chunks on other threads, once reading has gone on for a while. */
#ifndef READ_TKS_UNPACKER_H
#define READ_TKS_UNPACKER_H

#include "read/tks/file.h"

#define CHUNKS_AHEAD 2

typedef struct {
    const Place *place; /* null unless it has been given to a thread */
    UnpackExtent extent;
    GByteArray *bytes;
    bool is_sound;
    GAsyncQueue *done;
} Unpacking;

/* Zeroed, it is ready. */
typedef struct {
    const Place *expected;
    unsigned in_a_row;
    Unpacking ahead[CHUNKS_AHEAD];
} Unpacker;

/* Fills `*bytes`, or exchanges it for an array that is full already. The track's places stop at
 * `end`. False for a chunk that is damaged or cut. */
bool unpacker_take(Unpacker *unpacker, TksFile *file, const Place *place, const Place *end,
                   UnpackExtent extent, GByteArray **bytes);
void unpacker_clear(Unpacker *unpacker);

#endif
