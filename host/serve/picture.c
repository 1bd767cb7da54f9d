#include "serve/picture.h"

#include "serve/load.h"
#include "serve/plan.h"

static int by_begin(const void *left, const void *right) {
    int64_t a = ((const Piece *)left)->begin;
    int64_t b = ((const Piece *)right)->begin;
    return (a > b) - (a < b);
}

static void add_misses(const Plan *plan, int shift, Block *picture) {
    const KeptTracks *kept = plan->index->kept;
    g_autoptr(Block) jobs = block_new();
    for (guint series = 0; series < kept->jobs->len; series++) {
        const JobTrack *track = kept_job(kept, series);
        if (track && track->misses)
            plan_add_track(plan, track->key, shift, jobs);
    }
    g_autoptr(GArray) misses = g_array_new(false, false, sizeof(Piece));
    for (size_t i = 0; i < jobs->pieces.count; i++) {
        const Piece *job = &jobs->pieces.items[i];
        if (job->tally & PIECE_HAS_MISS)
            g_array_append_vals(misses, &(Piece){job->begin, job->begin, .tally = PIECE_ONE}, 1);
    }
    g_array_sort(misses, by_begin);
    block_add(picture, track_key(TRACK_MISSES, 0, 0), (const void *)misses->data, misses->len,
              folding_all(shift));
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
