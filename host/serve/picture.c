#include "serve/picture.h"

/* Load is a mean, which needs several pieces to each of its steps and fewer steps than pixels. */
enum {
    LOAD_STEP_BITS = 2,
    LOAD_STEP_LIMIT = 1 << 14,
};

typedef struct {
    const Node *node;
    size_t leaf;
    bool needs_detail;
    Block *details[2]; /* of the replayed tracks and of the kept ones, once asked for */
} Stretch;

/* The nodes that make up the picture, in time order. */
typedef struct {
    Index *index;
    Cursor *cursor;
    int64_t from, to;
    int shift;
    size_t replayed_leaves, replayed_events;
    GArray *stretches;
} Plan;

static void clear_stretch(void *data) {
    block_release(((Stretch *)data)->details[0]);
    block_release(((Stretch *)data)->details[1]);
}

static void plan_node(Plan *plan, int level, size_t at) {
    const Node *node = index_node(plan->index, level, at);
    bool is_open = node == &plan->index->open;
    bool is_later = node->begin > plan->to;
    if (node->end <= plan->from || (is_later && !is_open && node->summary->earliest > plan->to))
        return;
    /* Of a later node, only what began earlier is wanted, and a leaf's summary has that whole. */
    bool is_enough = is_later ? level == 0 && !is_open : node->shift <= plan->shift;
    /* No zoom could part the pieces of leaf after leaf at one time. */
    is_enough |= at && !is_open && node->end == node->begin + 1;
    if (is_enough || level == 0) {
        g_array_append_vals(plan->stretches, &(Stretch){node, at, !is_enough, {0}}, 1);
        if (!is_enough && !is_open && !index_is_cached(plan->index, at)) {
            plan->replayed_leaves++;
            plan->replayed_events += node->events;
        }
        return;
    }
    for (size_t child = 0; child < NODE_CHILDREN; child++)
        plan_node(plan, level - 1, at * NODE_CHILDREN + child);
}

static void plan_all(Plan *plan) {
    g_array_set_size(plan->stretches, 0);
    plan->replayed_leaves = plan->replayed_events = 0;
    size_t at = 0;
    for (int level = INDEX_LEVELS - 1; level >= 0; level--) {
        size_t count = level ? plan->index->levels[level]->len : index_leaf_count(plan->index);
        for (at *= NODE_CHILDREN; at < count; at++)
            plan_node(plan, level, at);
    }
}

static Plan plan_new(Index *index, Cursor *cursor, PictureQuery query) {
    Plan plan = {index, cursor, query.from, query.to, query.shift, 0, 0, NULL};
    plan.stretches = g_array_new(false, false, sizeof(Stretch));
    g_array_set_clear_func(plan.stretches, clear_stretch);
    /* A view within two leaves is always exact, since their summaries would show it as a blur. */
    for (plan_all(&plan); plan.replayed_leaves > 2 && plan.replayed_events > query.replay_limit;
         plan_all(&plan))
        plan.shift++;
    return plan;
}

static void add_track(const Plan *plan, TrackKey key, int shift, Block *picture) {
    Folding folding = {shift, plan->from, plan->to, INT64_MIN};
    bool is_kept = track_is_kept(key);
    block_add(picture, key, NULL, 0, folding);
    for (guint i = 0; i < plan->stretches->len; i++) {
        Stretch *stretch = &g_array_index(plan->stretches, Stretch, i);
        if (stretch->needs_detail && !stretch->details[is_kept]) {
            if (cursor_is_abandoned(plan->cursor))
                return;
            stretch->details[is_kept] =
                index_detail(plan->index, plan->cursor, stretch->leaf, is_kept);
        }
        size_t count = 0;
        const Piece *pieces =
            block_find(stretch->needs_detail ? stretch->details[is_kept] : stretch->node->summary,
                       key, &count);
        block_add(picture, key, pieces, count, folding);
    }
}

/* What load is made of: the cores, or else the threads' time on a processor, or else their
 * outermost spans. */
static Block *busy_tracks(const Plan *plan) {
    const GArray *tracks = plan->index->plotter->tracks;
    Block *busy = block_new();
    static const TrackKind kinds[] = {TRACK_CORE, TRACK_STATE, TRACK_SPAN};
    for (size_t pass = 0; pass < G_N_ELEMENTS(kinds) && !busy->tracks->len; pass++) {
        for (guint i = 0; i < tracks->len; i++) {
            TrackKey key = g_array_index(tracks, Track, i).key;
            if (track_kind(key) == kinds[pass] && !track_row(key))
                add_track(plan, key, plan->shift, busy);
        }
    }
    return busy;
}

static void add_load(Index *index, Cursor *cursor, PictureQuery query, Block *picture) {
    query.shift = MAX(query.shift + 1, 0);
    while ((query.to - query.from) >> query.shift > LOAD_STEP_LIMIT)
        query.shift++;
    int step_bits = MIN(query.shift + LOAD_STEP_BITS, SHIFT_LIMIT - 2);
    int64_t step = INT64_C(1) << step_bits;
    query.from &= -step;
    query.to |= step - 1;
    size_t count = (size_t)((query.to - query.from) >> step_bits) + 1;
    Plan plan = plan_new(index, cursor, query);
    g_autoptr(Block) busy = busy_tracks(&plan);
    g_array_unref(plan.stretches);

    g_autofree Piece *steps = g_new0(Piece, count);
    for (size_t i = 0; i < busy->pieces.count; i++) {
        const Piece *piece = &busy->pieces.items[i];
        double share = (double)piece->busy / (double)MAX(piece->end - piece->begin, 1);
        int64_t end = MIN(piece->end, query.to + 1);
        for (int64_t at = MAX(piece->begin, query.from), next; at < end; at = next) {
            next = MIN((at | (step - 1)) + 1, end);
            steps[(at - query.from) >> step_bits].last += share * (double)(next - at);
        }
    }
    for (size_t i = 0; i < count; i++) {
        Piece *piece = &steps[i];
        piece->begin = MAX(query.from + (int64_t)i * step, index->machine->start);
        piece->end = MIN(query.from + (int64_t)(i + 1) * step, index->machine->now);
        piece->last /= (double)MAX(piece->end - piece->begin, 1);
        piece->low = piece->high = (float)piece->last;
        block_add(picture, 0, piece, piece->begin < piece->end, folding_all(SHIFT_EXACT));
    }
}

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
            add_track(plan, track->key, shift, jobs);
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
    Plan plan = plan_new(index, cursor, query);
    Block *picture = block_new();
    for (size_t i = 0; i < query.key_count; i++) {
        if (query.keys[i] == track_key(TRACK_LOAD, 0, 0))
            add_load(index, cursor, query, picture);
        else if (query.keys[i] == track_key(TRACK_MISSES, 0, 0))
            add_misses(&plan, query.shift, picture);
        else
            add_track(&plan, query.keys[i], query.shift, picture);
    }
    g_array_unref(plan.stretches);
    *shift = plan.shift;
    return picture;
}
