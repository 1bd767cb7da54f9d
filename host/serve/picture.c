#include "serve/picture.h"

#include "serve/load.h"
#include "serve/plan.h"

static int by_begin(const void *left, const void *right) {
    int64_t a = ((const Piece *)left)->begin;
    int64_t b = ((const Piece *)right)->begin;
    return (a > b) - (a < b);
}

/* Keeps the earliest of each step, which `steps` finds again. */
static void note_miss(GArray *misses, IdMap *steps, int64_t time, int shift) {
    uint64_t step = (uint64_t)(time >> MAX(shift, 0));
    uint32_t place = id_map_get(steps, step);
    if (!place) {
        g_array_append_vals(misses, &(Piece){time, time, .tally = PIECE_ONE}, 1);
        id_map_set(steps, step, place = misses->len);
    }
    Piece *miss = &g_array_index(misses, Piece, place - 1);
    miss->begin = miss->end = MIN(miss->begin, time);
}

/* Block by block and not track by track, since there may be thousands of jobs. */
static void add_misses(const Plan *plan, int shift, Block *picture) {
    g_autoptr(GArray) misses = g_array_new(false, false, sizeof(Piece));
    IdMap steps = {0};
    const Block *block = NULL;
    for (guint i = 0; (block = plan_block(plan, i, true)); i++) {
        for (guint at = 0; at < block->tracks->len; at++) {
            const BlockTrack *track = block_track(block, at);
            const JobTrack *job = kept_job_with_key(plan->index->kept, track->key);
            const Piece *piece = block->pieces.items + track->first;
            for (uint32_t left = job && job->misses ? track->count : 0; left; left--, piece++)
                if (piece->tally & PIECE_HAS_MISS && piece->end >= plan->from &&
                    piece->begin <= plan->to)
                    note_miss(misses, &steps, piece->begin, shift);
        }
    }
    id_map_clear(&steps);
    g_array_sort(misses, by_begin);
    block_add(picture, track_key(TRACK_MISSES, 0, 0), (const void *)misses->data, misses->len,
              folding_all(SHIFT_EXACT));
}

Block *picture_take(Index *index, Cursor *cursor, PictureQuery query, int *shift) {
    g_auto(Plan) plan = plan_new(index, cursor, query);
    Block *picture = block_new();
    for (size_t i = 0; i < query.key_count; i++) {
        TrackKey key = query.keys[i];
        if (key == track_key(TRACK_LOAD, track_owner(key), 0))
            load_add(index, cursor, query, track_owner(key), picture);
        else if (key == track_key(TRACK_MISSES, 0, 0))
            add_misses(&plan, query.shift, picture);
        else
            plan_add_track(&plan, key, query.shift, picture);
    }
    *shift = plan.shift;
    return picture;
}
