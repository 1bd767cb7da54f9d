#include "serve/load.h"

#include "serve/plan.h"

/* Load is a mean, which needs several pieces to each of its steps. */
enum {
    STEP_BITS = 2,
    STEP_LIMIT = 1 << 14,
};

typedef struct {
    int64_t from, to;
    int bits;
    size_t count;
} Steps;

/* Adds `share` of the piece's length to the sums of the steps that it lies in. */
static void spread(const Steps *steps, const Piece *piece, double share, double *sums) {
    int64_t end = MIN(piece->end, steps->to + 1);
    for (int64_t at = MAX(piece->begin, steps->from), next; at < end; at = next) {
        next = MIN((at | ((INT64_C(1) << steps->bits) - 1)) + 1, end);
        sums[(at - steps->from) >> steps->bits] += share * (double)(next - at);
    }
}

/* Of threads: their time on a processor, or else their outermost spans. */
static TrackKind kind_for_threads(const Plotter *plotter) {
    for (guint i = 0; i < plotter->tracks->len; i++)
        if (track_kind(g_array_index(plotter->tracks, Track, i).key) == TRACK_STATE)
            return TRACK_STATE;
    return TRACK_SPAN;
}

static void add_busy(const Steps *steps, const Piece *pieces, size_t count, double *busy_ns) {
    for (size_t i = 0; i < count; i++) {
        const Piece *piece = &pieces[i];
        if (piece->end > steps->from && piece->begin <= steps->to && piece->busy != 0)
            spread(steps, piece, piece->busy / (double)MAX(piece->end - piece->begin, 1), busy_ns);
    }
}

/* A fold does not tell how much of it was a gap. */
static void add_gaps(const Steps *steps, const Piece *pieces, size_t count, double share,
                     double *unseen_ns) {
    for (size_t i = 0; i < count; i++)
        if (pieces[i].tally < 2 * PIECE_ONE)
            spread(steps, &pieces[i], share, unseen_ns);
}

static void sum_core(const Plan *plan, const Steps *steps, Id lane, double *busy_ns,
                     double *unseen_ns) {
    const Block *block = NULL;
    for (guint i = 0; (block = plan_block(plan, i, false)); i++) {
        size_t count = 0;
        const Piece *pieces = block_find(block, track_key(TRACK_CORE, lane, 0), &count);
        add_busy(steps, pieces, count, busy_ns);
        pieces = block_find(block, track_key(TRACK_GAP, lane, 0), &count);
        add_gaps(steps, pieces, count, 1, unseen_ns);
    }
}

/* Block by block and not track by track, since there may be thousands of tracks. */
static void sum_all(const Plan *plan, const Steps *steps, double *busy_ns, double *unseen_ns) {
    const Catalog *catalog = plan->index->machine->catalog;
    uint32_t cores = catalog_count_cores(catalog);
    TrackKind busy_kind = cores ? TRACK_CORE : kind_for_threads(plan->index->plotter);
    const Block *block = NULL;
    for (guint i = 0; (block = plan_block(plan, i, false)); i++) {
        for (guint at = 0; at < block->tracks->len; at++) {
            const BlockTrack *track = block_track(block, at);
            const Piece *pieces = block->pieces.items + track->first;
            TrackKind kind = track_kind(track->key);
            if (kind == busy_kind && !track_row(track->key))
                add_busy(steps, pieces, track->count, busy_ns);
            else if (kind == TRACK_GAP && !catalog->lanes[track_owner(track->key)].context)
                add_gaps(steps, pieces, track->count, 1 / (double)cores, unseen_ns);
        }
    }
}

void load_add(Index *index, Cursor *cursor, PictureQuery query, Id lane, Block *picture) {
    query.shift = MAX(query.shift, 0);
    while ((query.to - query.from) >> query.shift > STEP_LIMIT)
        query.shift++;
    int bits = MIN(query.shift + STEP_BITS, SHIFT_LIMIT - 2);
    int64_t step = INT64_C(1) << bits;
    query.from &= -step;
    query.to |= step - 1;
    Steps steps = {query.from, query.to, bits, (size_t)((query.to - query.from) >> bits) + 1};
    g_autofree double *busy_ns = g_new0(double, steps.count);
    g_autofree double *unseen_ns = g_new0(double, steps.count);
    g_auto(Plan) plan = plan_new(index, cursor, query);
    if (lane)
        sum_core(&plan, &steps, lane, busy_ns, unseen_ns);
    else
        sum_all(&plan, &steps, busy_ns, unseen_ns);
    for (size_t i = 0; i < steps.count; i++) {
        Piece piece = {.begin = MAX(query.from + (int64_t)i * step, index->machine->start),
                       .end = MIN(query.from + (int64_t)(i + 1) * step, index->machine->now)};
        double seen_ns = (double)(piece.end - piece.begin) - unseen_ns[i];
        piece.last = busy_ns[i] / MAX(seen_ns, 1);
        piece.low = piece.high = (float)piece.last;
        block_add(picture, track_key(TRACK_LOAD, lane, 0), &piece, seen_ns >= 1,
                  folding_all(SHIFT_EXACT));
    }
}
