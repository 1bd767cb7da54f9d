/* A temporary file for blocks that are seldom needed, so that they take no memory. */
#ifndef SERVE_SPILL_H
#define SERVE_SPILL_H

#include "serve/block.h"

typedef struct {
    int file;
    int64_t size;
} Spill;

typedef struct {
    int64_t offset, earliest;
    size_t track_count, piece_count;
} Spilled;

bool spill_open(Spill *spill, GError **error);
void spill_close(Spill *spill);

/* False when the disk is full. */
bool spill_put(Spill *spill, const Block *block, Spilled *place);
/* Any thread may call it. */
Block *spill_get(const Spill *spill, Spilled place);

#endif
