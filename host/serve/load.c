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

/* Returns their number. */
static size_t add_cores(const Plan *plan, Id only, Block *busy, Block *gaps) {
    const Catalog *catalog = plan->index->machine->catalog;
    size_t count = 0;
    for (Id lane = 1; lane < catalog->counts[LIST_LANES]; lane++) {
        if (catalog->lanes[lane].context || (only && lane != only))
            continue;
        plan_add_track(plan, track_key(TRACK_CORE, lane, 0), plan->shift, busy);
        plan_add_track(plan, track_key(TRACK_GAP, lane, 0), plan->shift, gaps);
        count++;
    }
    return count;
}

/* Their time on a processor, or else their outermost spans. */
static void add_threads(const Plan *plan, Block *busy) {
    const GArray *tracks = plan->index->plotter->tracks;
    static const TrackKind kinds[] = {TRACK_STATE, TRACK_SPAN};
    for (size_t pass = 0; pass < G_N_ELEMENTS(kinds) && !busy->tracks->len; pass++) {
        for (guint i = 0; i < tracks->len; i++) {
            TrackKey key = g_array_index(tracks, Track, i).key;
            if (track_kind(key) == kinds[pass] && !track_row(key))
                plan_add_track(plan, key, plan->shift, busy);
        }
    }
}

static void sum(const Plan *plan, const Steps *steps, Id lane, double *busy_ns, double *unseen_ns) {
    g_autoptr(Block) busy = block_new();
    g_autoptr(Block) gaps = block_new();
    size_t cores = add_cores(plan, lane, busy, gaps);
    if (!cores && !lane)
        add_threads(plan, busy);
    for (size_t i = 0; i < busy->pieces.count; i++) {
        const Piece *piece = &busy->pieces.items[i];
        spread(steps, piece, piece->busy / (double)MAX(piece->end - piece->begin, 1), busy_ns);
    }
    /* A fold does not tell how much of it was a gap. */
    for (size_t i = 0; i < gaps->pieces.count; i++)
        if (gaps->pieces.items[i].tally < 2 * PIECE_ONE)
            spread(steps, &gaps->pieces.items[i], 1 / (double)cores, unseen_ns);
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
    sum(&plan, &steps, lane, busy_ns, unseen_ns);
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
