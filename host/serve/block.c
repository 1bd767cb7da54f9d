#include "serve/block.h"

#include <stdlib.h>
#include <string.h>

void pieces_reserve(Pieces *pieces, size_t more) {
    if (pieces->count + more <= pieces->room)
        return;
    pieces->room = MAX(pieces->count + more, pieces->room * 2);
    pieces->items = g_renew(Piece, pieces->items, pieces->room);
}

Block *block_new(void) {
    Block *block = g_atomic_rc_box_new0(Block);
    block->tracks = g_array_new(false, false, sizeof(BlockTrack));
    block->earliest = INT64_MAX;
    return block;
}

static void clear(void *data) {
    Block *block = data;
    g_array_unref(block->tracks);
    g_free(block->pieces.items);
}

void block_release(Block *block) {
    if (block)
        g_atomic_rc_box_release_full(block, clear);
}

static inline void fold_intervals(Piece *fold, const Piece *piece) {
    const uint32_t flag_bits = PIECE_ONE - 1;
    bool is_longer = piece->longest > fold->longest;
    uint64_t members = (uint64_t)(fold->tally & ~flag_bits) + (piece->tally & ~flag_bits);
    fold->tally = (uint32_t)MIN(members, ~flag_bits) |
                  ((is_longer ? piece->tally : fold->tally) & flag_bits) |
                  ((fold->tally | piece->tally) & PIECE_HAS_MISS);
    fold->id = is_longer ? piece->id : fold->id;
    fold->longest = is_longer ? piece->longest : fold->longest;
    fold->busy += piece->busy;
}

static inline void fold_values(Piece *fold, const Piece *piece) {
    fold->low = MIN(fold->low, piece->low);
    fold->high = MAX(fold->high, piece->high);
    fold->last = piece->last;
}

/* Short pieces fold when they begin in the same step of a fixed grid, so the picture does not
 * depend on where a query starts, and a fold of folds is the same as a fold of the originals. */
static inline bool is_foldable(const Piece *piece, Folding folding) {
    return folding.shift != SHIFT_EXACT && piece->begin >= folding.whole_before &&
           piece->end >> folding.shift <= (piece->begin >> folding.shift) + 1;
}

static BlockTrack *open_track(Block *block, TrackKey key) {
    GArray *tracks = block->tracks;
    if (!tracks->len || block_track(block, tracks->len - 1)->key != key)
        g_array_append_vals(tracks, &(BlockTrack){key, (uint32_t)block->pieces.count, 0}, 1);
    return &g_array_index(tracks, BlockTrack, tracks->len - 1);
}

void block_add(Block *block, TrackKey key, const Piece *pieces, size_t count, Folding folding) {
    BlockTrack *track = open_track(block, key);
    if (!count)
        return;
    pieces_reserve(&block->pieces, count);
    Piece *next = block->pieces.items + block->pieces.count;
    Piece *fold = track->count && is_foldable(next - 1, folding) ? next - 1 : NULL;
    bool has_values = track_has_values(key);
    int64_t earliest = block->earliest;
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->end < folding.from || piece->begin > folding.to)
            continue;
        earliest = MIN(earliest, piece->begin);
        bool is_short = is_foldable(piece, folding);
        if (fold && is_short && piece->begin >> folding.shift == fold->begin >> folding.shift) {
            fold->begin = MIN(fold->begin, piece->begin);
            fold->end = MAX(fold->end, piece->end);
            if (has_values)
                fold_values(fold, piece);
            else
                fold_intervals(fold, piece);
        } else {
            fold = is_short ? next : NULL;
            *next++ = *piece;
        }
    }
    block->earliest = earliest;
    block->pieces.count = (size_t)(next - block->pieces.items);
    track->count = (uint32_t)block->pieces.count - track->first;
}

int track_key_compare(const void *left, const void *right) {
    TrackKey a = *(const TrackKey *)left;
    TrackKey b = *(const TrackKey *)right;
    return (a > b) - (a < b);
}

const Piece *block_find(const Block *block, TrackKey key, size_t *count) {
    guint index = 0;
    bool is_found = g_array_binary_search(block->tracks, &key, track_key_compare, &index);
    *count = is_found ? block_track(block, index)->count : 0;
    return *count ? block->pieces.items + block_track(block, index)->first : NULL;
}

Block *block_join(Block *const *blocks, size_t count, Folding folding) {
    Block *joined = block_new();
    g_autofree size_t *done = g_new0(size_t, count);
    for (;;) {
        size_t least = count;
        for (size_t i = 0; i < count; i++)
            if (done[i] < blocks[i]->tracks->len &&
                (least == count || block_track(blocks[i], done[i])->key <
                                       block_track(blocks[least], done[least])->key))
                least = i;
        if (least == count)
            return joined;
        const BlockTrack *track = block_track(blocks[least], done[least]++);
        block_add(joined, track->key, blocks[least]->pieces.items + track->first, track->count,
                  folding);
    }
}

void block_trim(Block *block) {
    Piece *roomy = block->pieces.items;
    block->pieces.items = g_memdup2(roomy, block->pieces.count * sizeof *roomy);
    block->pieces.room = block->pieces.count;
    g_free(roomy);
}
