#include "serve/index.h"

enum {
    NODE_STEP_BITS = 8, /* a summary has up to 2^8 steps */
    /* but fewer if the leaves together would hold more pieces than this, */
    LEAF_PIECES = 11 << 20,
    /* or one would hold more than one for every few events. */
    LEAST_EVENTS_PER_PIECE = 2,
    MOST_EVENTS_PER_PIECE = 9,
    FEWEST_STEP_BITS = 2,
    CACHED_PIECES = 3 << 20,
    EVENTS_NEVER_REPLAYED = CACHED_PIECES / 2, /* all the detail of so short a trace fits */
};

#define FIRST_KEPT_KEY track_key(TRACK_HEAP, 0, 0)
#define LAST_KEY track_key(TRACK_KINDS, 0, 0)

typedef struct {
    size_t leaf;
    bool is_kept;
    Block *block;
} Cached;

static void clear_node(void *data) {
    Node *node = data;
    block_release(node->summary);
    block_release(node->unspilled);
    machine_free(node->checkpoint);
    g_clear_pointer(&node->values, g_array_unref);
}

static void free_cached(void *data) {
    block_release(((Cached *)data)->block);
    g_free(data);
}

/* Makes it the most recent. */
static Block *find_cached(Index *index, size_t leaf, bool is_kept) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&index->cache_lock);
    for (GList *link = index->cache.head; locker && link; link = link->next) {
        const Cached *cached = link->data;
        if (cached->leaf == leaf && cached->is_kept == is_kept) {
            g_queue_unlink(&index->cache, link);
            g_queue_push_head_link(&index->cache, link);
            return g_atomic_rc_box_acquire(cached->block);
        }
    }
    return NULL;
}

static void add_cached(Index *index, Cached cached) {
    g_mutex_lock(&index->cache_lock);
    g_queue_push_head(&index->cache, g_memdup2(&cached, sizeof cached));
    size_t pieces = 0;
    guint fitting = 0;
    for (GList *link = index->cache.head; link && pieces < CACHED_PIECES; link = link->next) {
        pieces += MAX(((Cached *)link->data)->block->pieces.room, LEAF_EVENTS / 8);
        fitting++;
    }
    while (index->cache.length > fitting)
        free_cached(g_queue_pop_tail(&index->cache));
    g_mutex_unlock(&index->cache_lock);
}

Index *index_new(const Catalog *catalog, const Budgets *budgets, size_t leaf_events,
                 GError **error) {
    g_autoptr(Index) index = g_new0(Index, 1);
    index->machine = machine_new(catalog);
    index->plotter = plotter_new(index->machine, NULL, (Sieve){0});
    index->kept = kept_tracks_new(index->machine, index->plotter, budgets);
    index->leaf_events = leaf_events;
    index->step_bits = NODE_STEP_BITS;
    for (int level = 0; level < INDEX_LEVELS; level++) {
        index->levels[level] = g_array_new(false, false, sizeof(Node));
        g_array_set_clear_func(index->levels[level], clear_node);
    }
    g_mutex_init(&index->cache_lock);
    return spill_open(&index->spill, error) ? g_steal_pointer(&index) : NULL;
}

void index_free(Index *index) {
    if (!index)
        return;
    g_queue_clear_full(&index->cache, free_cached);
    g_mutex_clear(&index->cache_lock);
    for (int level = 0; level < INDEX_LEVELS; level++)
        g_array_unref(index->levels[level]);
    clear_node(&index->open);
    spill_close(&index->spill);
    kept_tracks_free(index->kept);
    plotter_free(index->plotter);
    machine_free(index->machine);
    g_free(index);
}

/* A piece that began in an earlier node stays whole: that is where a query finds it. */
static Folding folding_of(const Node *node) {
    Folding folding = folding_all(node->shift);
    folding.whole_before = node->begin;
    return folding;
}

static int length_bits(const Node *node) {
    return (int)g_bit_storage((gulong)(node->end - node->begin));
}

static void fit_summary(Node *node, size_t piece_limit) {
    while (node->summary->pieces.count > piece_limit &&
           node->shift + FEWEST_STEP_BITS < length_bits(node)) {
        g_autoptr(Block) finer = node->summary;
        node->shift++;
        node->summary = block_join(&finer, 1, folding_of(node));
    }
    block_trim(node->summary);
}

static void add_parents(Index *index) {
    for (int level = 1; level < INDEX_LEVELS; level++) {
        size_t count = index->levels[level - 1]->len;
        if (count % NODE_CHILDREN)
            return;
        const Node *children = index_node(index, level - 1, count - NODE_CHILDREN);
        Node node = {.begin = children[0].begin, .end = children[NODE_CHILDREN - 1].end};
        node.shift = MAX(length_bits(&node) - NODE_STEP_BITS, 0);
        Block *summaries[NODE_CHILDREN];
        size_t piece_count = 0;
        for (size_t i = 0; i < NODE_CHILDREN; i++) {
            summaries[i] = children[i].summary;
            piece_count += summaries[i]->pieces.count;
            node.shift = MAX(node.shift, children[i].shift);
        }
        node.summary = block_join(summaries, NODE_CHILDREN, folding_of(&node));
        fit_summary(&node, MAX(piece_count / 3, LEAF_EVENTS / MOST_EVENTS_PER_PIECE));
        g_array_append_val(index->levels[level], node);
    }
}

/* A short trace can afford more memory for each event. */
static size_t events_per_piece(const Index *index) {
    return index->expected_events ? CLAMP(index->expected_events / LEAF_PIECES + 1,
                                          LEAST_EVENTS_PER_PIECE, MOST_EVENTS_PER_PIECE)
                                  : MOST_EVENTS_PER_PIECE;
}

static void close_leaf(Index *index, int64_t end) {
    Node leaf = index->open;
    leaf.end = end;
    leaf.shift = MAX(length_bits(&leaf) - index->step_bits, 0);
    leaf.summary =
        plotter_pack(index->plotter, 0, track_key(TRACK_JOB_START, 0, 0), folding_of(&leaf));
    size_t piece_limit = MAX(leaf.events, LEAF_EVENTS) / events_per_piece(index);
    fit_summary(&leaf, piece_limit);
    /* The next leaf is probably like this one, so it is folded just once. */
    bool has_room = leaf.summary->pieces.count * 5 < piece_limit * 3;
    index->step_bits = MIN(length_bits(&leaf) - leaf.shift + has_room, NODE_STEP_BITS);
    leaf.unspilled =
        plotter_pack(index->plotter, FIRST_KEPT_KEY, LAST_KEY, folding_all(SHIFT_EXACT));
    if (spill_put(&index->spill, leaf.unspilled, &leaf.spilled))
        g_clear_pointer(&leaf.unspilled, block_release);
    if (index->expected_events && index->expected_events < EVENTS_NEVER_REPLAYED)
        add_cached(index, (Cached){index->levels[0]->len, false,
                                   plotter_pack(index->plotter, 0, FIRST_KEPT_KEY,
                                                folding_all(SHIFT_EXACT))});
    plotter_empty(index->plotter);
    g_array_append_val(index->levels[0], leaf);
    index->open = (Node){0};
    add_parents(index);
}

/* With many names or open spans a leaf is longer, so that its summary has room for every track, and
 * its checkpoint takes no more memory than that. */
static size_t events_wanted(const Index *index) {
    const Plotter *plotter = index->plotter;
    size_t bytes = machine_copy_size(index->machine) + plotter->valued->len * sizeof(Track);
    size_t pieces = MAX(bytes / sizeof(Piece), (size_t)plotter->tracks->len << FEWEST_STEP_BITS);
    size_t events = pieces * events_per_piece(index);
    return MAX(events, LEAF_EVENTS) * index->leaf_events / LEAF_EVENTS;
}

static void open_leaf(Index *index, int64_t time) {
    size_t passed = time == index->fed.time ? index->fed.passed : 0;
    if (index->open.checkpoint)
        close_leaf(index, time + (passed > 0));
    index->events_wanted = events_wanted(index);
    index->open = (Node){.begin = time,
                         .passed = passed,
                         .shift = SHIFT_LIMIT + 1,
                         .checkpoint = machine_copy(index->machine),
                         .values = plotter_values(index->plotter)};
}

void index_feed(Index *index, const Event *events, size_t count) {
    while (count) {
        if (index->open.events == index->events_wanted)
            open_leaf(index, events->time);
        size_t taken = MIN(count, index->events_wanted - index->open.events);
        machine_feed(index->machine, events, taken);
        index->fed = position_after(index->fed, events, taken);
        index->open.end = index->fed.time + 1;
        index->open.events += taken;
        events += taken;
        count -= taken;
    }
}

void index_finish(Index *index) {
    machine_finish(index->machine);
    kept_tracks_finish(index->kept, index->machine);
    plotter_finish(index->plotter, index->machine->now);
    if (index->open.checkpoint)
        close_leaf(index, index->open.end);
    index->is_finished = true;
}

GArray *index_shown_keys(const Index *index) {
    GArray *keys = g_array_new(false, false, sizeof(TrackKey));
    const GArray *tracks = index->plotter->tracks;
    for (guint i = 0; i < tracks->len; i++)
        if (track_kind(g_array_index(tracks, Track, i).key) < TRACK_JOB)
            g_array_append_val(keys, g_array_index(tracks, Track, i).key);
    for (guint series = 0; series < index->kept->jobs->len; series++)
        if (kept_job(index->kept, series))
            g_array_append_vals(keys, &kept_job(index->kept, series)->key, 1);
    return keys;
}

size_t index_leaf_at(const Index *index, int64_t time) {
    size_t low = 0;
    size_t high = index_leaf_count(index) - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (index_node(index, 0, middle)->end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Machine *index_resume(const Index *index, const Cursor *cursor, size_t leaf) {
    Machine *machine = machine_copy(index_node(index, 0, leaf)->checkpoint);
    machine->catalog = cursor->trace->catalog;
    return machine;
}

static Position start_of(const Index *index, size_t leaf) {
    if (leaf == index_leaf_count(index))
        return index->fed;
    return (Position){index_node(index, 0, leaf)->begin, index_node(index, 0, leaf)->passed};
}

Machine *index_resume_at(const Index *index, Cursor *cursor, int64_t time) {
    size_t leaf = index_leaf_at(index, time);
    Machine *machine = index_resume(index, cursor, leaf);
    if (time > start_of(index, leaf).time)
        cursor_feed(cursor, machine, start_of(index, leaf), (Position){time, 0});
    return machine;
}

void index_replay(const Index *index, Cursor *cursor, size_t leaf, Machine *machine) {
    cursor_feed(cursor, machine, start_of(index, leaf), start_of(index, leaf + 1));
    if (index->is_finished && leaf + 1 == index_leaf_count(index))
        machine_finish(machine);
}

/* With what is still open, as if the trace ended here: a recording that hangs shows where. */
static Block *detail_so_far(const Index *index, TrackKey from, TrackKey to) {
    Folding exact = folding_all(SHIFT_EXACT);
    g_autoptr(Machine) machine = machine_copy(index->machine);
    g_autoptr(GArray) values = plotter_values(index->plotter);
    g_autoptr(Plotter) plotter = plotter_new(machine, values, (Sieve){0});
    machine_finish(machine);
    plotter_finish(plotter, machine->now);
    g_autoptr(Block) ended = plotter_pack(index->plotter, from, to, exact);
    g_autoptr(Block) open = plotter_pack(plotter, from, to, exact);
    return block_join((Block *[]){ended, open}, 2, exact);
}

static Block *make_detail(const Index *index, Cursor *cursor, size_t leaf, bool is_kept,
                          Sieve sieve) {
    const Node *node = index_node(index, 0, leaf);
    if (node == &index->open)
        return is_kept ? detail_so_far(index, FIRST_KEPT_KEY, LAST_KEY)
                       : detail_so_far(index, 0, FIRST_KEPT_KEY);
    if (is_kept)
        return node->unspilled ? g_atomic_rc_box_acquire(node->unspilled)
                               : spill_get(&index->spill, node->spilled);
    g_autoptr(Machine) machine = index_resume(index, cursor, leaf);
    g_autoptr(Plotter) plotter = plotter_new(machine, node->values, sieve);
    index_replay(index, cursor, leaf, machine);
    if (machine->is_finishing)
        plotter_finish(plotter, machine->now);
    return plotter_pack(plotter, 0, FIRST_KEPT_KEY, folding_all(SHIFT_EXACT));
}

Block *index_sift(Index *index, Cursor *cursor, size_t leaf, Sieve sieve) {
    bool is_kept = track_is_kept(track_key(sieve.kind, 0, 0));
    Block *block = find_cached(index, leaf, is_kept);
    return block ? block : make_detail(index, cursor, leaf, is_kept, sieve);
}

Block *index_detail(Index *index, Cursor *cursor, size_t leaf, bool is_kept) {
    Block *block = find_cached(index, leaf, is_kept);
    if (block)
        return block;
    block = make_detail(index, cursor, leaf, is_kept, (Sieve){0});
    if (index_node(index, 0, leaf) != &index->open)
        add_cached(index, (Cached){leaf, is_kept, g_atomic_rc_box_acquire(block)});
    return block;
}

bool index_is_cached(Index *index, size_t leaf) {
    g_autoptr(Block) block = find_cached(index, leaf, false);
    return block != NULL;
}
