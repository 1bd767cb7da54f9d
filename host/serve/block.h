/* The pieces of many tracks for one stretch of time, in full or folded to a resolution. */
#ifndef SERVE_BLOCK_H
#define SERVE_BLOCK_H

#include "serve/piece.h"

#include <glib.h>

/* A shift is a resolution of 2^shift nanoseconds. This one folds nothing. */
#define SHIFT_EXACT (-1)
#define SHIFT_LIMIT 62

typedef struct {
    TrackKey key;
    uint32_t first, count;
} BlockTrack;

typedef struct {
    GArray *tracks; /* BlockTrack; in the order of their keys, if block_find() is to work */
    Pieces pieces;
    int64_t earliest; /* the least begin */
} Block;

/* Blocks count their references. */
Block *block_new(void);
void block_release(Block *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Block, block_release)

typedef struct {
    int shift;
    int64_t from, to;     /* pieces wholly outside are left out */
    int64_t whole_before; /* pieces that begin earlier are never folded */
} Folding;

static inline Folding folding_all(int shift) {
    return (Folding){shift, INT64_MIN, INT64_MAX, INT64_MIN};
}

/* Adds to the last track if it has that key, and else starts another. */
void block_add(Block *block, TrackKey key, const Piece *pieces, size_t count, Folding folding);
/* Sets `*count` to 0 when the block has no such track. */
const Piece *block_find(const Block *block, TrackKey key, size_t *count);
/* Joins blocks that follow one another in time. */
Block *block_join(Block *const *blocks, size_t count, Folding folding);
/* Gives back the room that was not needed. */
void block_trim(Block *block);

static inline const BlockTrack *block_track(const Block *block, size_t index) {
    return &g_array_index(block->tracks, BlockTrack, index);
}

/* Orders structs that begin with a TrackKey. */
int track_key_compare(const void *left, const void *right);

#endif
