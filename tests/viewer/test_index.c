/* The index against the simulator's truth, and against itself at other resolutions. Leaves are made
 * tiny, so that a short trace has several levels and many pieces cross from leaf to leaf. */
#include "read/open.h"
#include "serve/family.h"
#include "serve/picture.h"
#include "sim/shapes.h"
#include "sim/sim.h"
#include "support/script.h"

enum {
    SEEDS = 12,
    EVENTS = 20000,
    TINY_LEAF = 100,
    WINDOWS = 25
};

typedef struct {
    Trace *trace;
    Index *index;
    Cursor cursor;
    GArray *keys;
} Indexed;

static void indexed_clear(Indexed *indexed) {
    g_array_unref(indexed->keys);
    index_free(indexed->index);
    trace_free(indexed->trace);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Indexed, indexed_clear)

static SimOptions options_of(uint32_t seed) {
    return (SimOptions){.seed = seed,
                        .events = EVENTS,
                        .load = 70,
                        .migrates = seed & 1,
                        .loses = seed % 3 == 0,
                        .is_unmarked = seed % 4 == 0};
}

static Indexed index_trace(Trace *trace, size_t leaf_events) {
    Index *index = index_new(trace->catalog, NULL, leaf_events, NULL);
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));)
        index_feed(index, events, count);
    index_finish(index);
    return (Indexed){trace, index, {.trace = trace}, index_shown_keys(index)};
}

static Indexed index_of(SimOptions options, size_t leaf_events) {
    g_autofree char *name = g_strdup_printf("%u-%zu.tks", options.seed, leaf_events);
    const char *path = scratch_path(name);
    assert_true(sim_save(options, path, NULL));
    return index_trace(trace_open((const char *[]){path, NULL}, NULL, NULL), leaf_events);
}

static Block *picture_of(Indexed *indexed, int64_t from, int64_t to, int shift, size_t replays) {
    PictureQuery query = {from,   to, shift, (void *)indexed->keys->data, indexed->keys->len,
                          replays};
    return picture_take(indexed->index, &indexed->cursor, query, &shift);
}

TEST(any_window_is_that_part_of_the_whole) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_auto(Indexed) tiny = index_of(options_of(seed), TINY_LEAF);
        g_auto(Indexed) whole = index_of(options_of(seed), (size_t)EVENTS * 10);
        assert_true(tiny.index->levels[2]->len > 0);
        assert_int_equal(index_leaf_count(whole.index), 1);
        const Machine *machine = whole.index->machine;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (int i = 0; i < WINDOWS; i++) {
            int64_t length = machine->now - machine->start;
            int64_t from = machine->start + (int64_t)(g_rand_double(random) * (double)length);
            int64_t to = from + (length >> g_rand_int_range(random, 0, 20));
            g_autoptr(Block) got = picture_of(&tiny, from, to, SHIFT_EXACT, SIZE_MAX);
            g_autoptr(Block) wanted = picture_of(&whole, from, to, SHIFT_EXACT, SIZE_MAX);
            assert_true(wanted->pieces.count > 0);
            assert_int_equal(got->pieces.count, wanted->pieces.count);
            assert_memory_equal(got->pieces.items, wanted->pieces.items,
                                wanted->pieces.count * sizeof(Piece));
        }
    }
}

/* Each exact piece must lie in a folded one that is at least as long, and tells of its miss. */
static int64_t assert_nothing_hidden(const Block *exact, const Block *folded, guint track) {
    const BlockTrack *fine = block_track(exact, track);
    const Piece *fold = folded->pieces.items + block_track(folded, track)->first;
    const Piece *limit = fold + block_track(folded, track)->count;
    int64_t misses = 0;
    for (uint32_t i = 0, members = 0; i < fine->count; i++) {
        const Piece *piece = &exact->pieces.items[fine->first + i];
        assert_true(fold < limit && fold->begin <= piece->begin && fold->end >= piece->end);
        assert_true(fold->longest >= piece->longest);
        assert_true(!(piece->tally & PIECE_HAS_MISS) || (fold->tally & PIECE_HAS_MISS));
        misses += (piece->tally & PIECE_HAS_MISS) != 0;
        if (++members == fold->tally / PIECE_ONE) {
            members = 0;
            fold++;
        }
    }
    assert_ptr_equal(fold, limit);
    return misses;
}

TEST(zooming_out_hides_no_long_piece_and_no_miss) {
    int64_t misses = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_auto(Indexed) tiny = index_of(options_of(seed), TINY_LEAF);
        int64_t from = tiny.index->machine->start;
        int64_t to = tiny.index->machine->now;
        g_autoptr(Block) exact = picture_of(&tiny, from, to, SHIFT_EXACT, SIZE_MAX);
        for (int shift = 8; shift < 32; shift += 3) {
            g_autoptr(Block) folded = picture_of(&tiny, from, to, shift, 0);
            assert_true(shift < 20 || folded->pieces.count < exact->pieces.count / 2);
            for (guint track = 0; track < exact->tracks->len; track++)
                if (!track_has_values(block_track(exact, track)->key))
                    misses += assert_nothing_hidden(exact, folded, track);
        }
    }
    assert_true(misses > 0);
}

static void assert_steps_through(Indexed *indexed, const char *kind, const char *name,
                                 const GArray *intervals, const Catalog *names) {
    g_autoptr(Family) family = family_new(indexed->trace->catalog, kind, name);
    Item item = {.piece.end = INT64_MIN};
    int count = 0;
    for (guint i = 0; i < intervals->len; i++) {
        const SimInterval *real = &g_array_index(intervals, SimInterval, i);
        if (real->label ? !g_str_equal(names->labels[real->label].name, name) : real->task != 0)
            continue;
        Item before = item;
        assert_true(family_step(family, indexed->index, &indexed->cursor, before, true, &item));
        assert_int_equal(item.piece.begin, real->release);
        assert_int_equal(item.piece.end, real->end);
        Item found;
        assert_int_equal(family_step(family, indexed->index, &indexed->cursor, item, false, &found),
                         count++ > 0);
        assert_true(count == 1 || found.piece.end == before.piece.end);
        assert_true(family_locate(family, indexed->index, &indexed->cursor, real->release, &found));
        assert_int_equal(found.piece.end, real->end);
    }
    assert_true(count > 5);
}

TEST(steps_visit_each_real_job_and_span) {
    for (uint32_t seed = 1; seed <= 2; seed++) {
        g_auto(SimTruth) truth = {0};
        g_autoptr(Trace) real = sim_trace(options_of(seed), &truth);
        for (const Event *events = NULL; trace_next(real, &events);)
            continue;
        g_auto(Indexed) tiny = index_of(options_of(seed), TINY_LEAF);
        assert_steps_through(&tiny, "span", "work0", truth.spans, real->catalog);
        assert_steps_through(&tiny, "job", "task0", truth.jobs, real->catalog);
    }
}

static Indexed index_of_shape(const char *shape, uint32_t width, size_t leaf_events) {
    g_autofree char *name = g_strdup_printf("%s-%u-%zu.tks", shape, width, leaf_events);
    const char *path = scratch_path(name);
    assert_true(shape_save(shape, EVENTS, width, path, NULL));
    return index_trace(trace_open((const char *[]){path, NULL}, NULL, NULL), leaf_events);
}

/* Each round of that shape is five events, with one span. */
TEST(a_stuck_clock_gives_short_leaves_and_small_pictures) {
    for (uint32_t rounds_per_tick = 7; rounds_per_tick < EVENTS; rounds_per_tick *= 10) {
        g_auto(Indexed) tiny = index_of_shape("stuck", rounds_per_tick, TINY_LEAF);
        g_autoptr(Family) spans = family_new(tiny.trace->catalog, "span", NULL);
        size_t replayed = 0;
        for (size_t leaf = index_leaf_count(tiny.index); leaf--;) {
            assert_true(index_node(tiny.index, 0, leaf)->events <= TINY_LEAF);
            g_autoptr(GArray) items = family_items(spans, tiny.index, &tiny.cursor, leaf);
            replayed += items->len;
        }
        assert_int_equal(replayed, EVENTS / 5);

        int64_t end = tiny.index->machine->now;
        g_autoptr(Block) picture = picture_of(&tiny, 0, end, SHIFT_EXACT, SIZE_MAX);
        size_t pictured = 0;
        for (guint i = 0; i < picture->tracks->len; i++) {
            const BlockTrack *track = block_track(picture, i);
            for (uint32_t at = 0; track_kind(track->key) == TRACK_SPAN && at < track->count; at++)
                pictured += picture->pieces.items[track->first + at].tally / PIECE_ONE;
        }
        assert_int_equal(pictured, EVENTS / 5);
        assert_true(end > 0 || picture->pieces.count < EVENTS / 20);

        g_autoptr(Machine) machine = index_resume_at(tiny.index, &tiny.cursor, end);
        assert_int_equal(machine->events,
                         MAX((int64_t)(EVENTS / 5 / rounds_per_tick * rounds_per_tick) - 1, 0) * 5);
        Item found;
        assert_int_equal(
            family_step(spans, tiny.index, &tiny.cursor, (Item){.piece.end = end}, false, &found),
            end > 0);
        assert_true(!end || found.piece.end == end - 1000000);
    }
}

/* At time 10 i: allocates i + 1 bytes and begins a load, and frees and ends those of two steps ago.
 */
static void overlap_blocks_and_loads(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id lane = catalog_add_lane(catalog, "core", 0);
    Id heap = catalog_add_object(catalog, OBJECT_HEAP, "heap", 0);
    Id load = catalog_label(catalog, "load", -1);
    for (int64_t i = 0; i < 1000; i++) {
        Event *allocation = batch_add(batch, EVENT_ALLOC, 10 * i, lane, heap);
        allocation->value = i + 1;
        allocation->other = (Id)i + 1;
        batch_add(batch, EVENT_ASYNC_BEGIN, 10 * i, lane, load)->value = i;
        if (i >= 2) {
            batch_add(batch, EVENT_FREE, 10 * i + 5, lane, heap)->value = i - 1;
            batch_add(batch, EVENT_ASYNC_END, 10 * i + 5, lane, load)->value = i - 2;
        }
    }
}

TEST(heaps_and_asynchronous_spans_outlast_their_leaves) {
    g_auto(Indexed) tiny = index_trace(script_trace(overlap_blocks_and_loads, NULL), TINY_LEAF);
    g_array_sort(tiny.keys, track_key_compare);
    for (int64_t i = 2; i < 990; i++) {
        g_autoptr(Block) picture = picture_of(&tiny, 10 * i + 1, 10 * i + 2, SHIFT_EXACT, 0);
        size_t count = 0;
        const Piece *in_use = block_find(picture, track_key(TRACK_HEAP, 1, 0), &count);
        assert_int_equal(count, 1);
        assert_int_equal(in_use->last, (i - 1) + i + (i + 1));
        for (uint32_t row = 0; row < 3; row++) {
            const Piece *load = block_find(picture, track_key(TRACK_ASYNC, 1, row), &count);
            assert_int_equal(count, 1);
            assert_int_equal(load->end - load->begin, 25);
        }
    }
}

enum {
    WINDOW_EVERY = 1 << 20,
    WINDOW_NS = 1000
};

static Block *track_of(Indexed *indexed, TrackKey key, int shift) {
    const Machine *machine = indexed->index->machine;
    PictureQuery query = {machine->start, machine->now, shift, &key, 1, SIZE_MAX};
    return picture_take(indexed->index, &indexed->cursor, query, &shift);
}

/* In each, a task sets a counter and runs for a quarter of the time. The last span never ends. */
static void keep_windows(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id lane = catalog_add_lane(catalog, "core", 0);
    Id task = catalog_add_context(catalog, CONTEXT_TASK, "task", 1);
    Id idle = catalog_add_context(catalog, CONTEXT_IDLE, "idle", 2);
    Id label = catalog_label(catalog, "level", -1);
    int64_t at = 0;
    for (int i = 0; i < 100; i++, at += WINDOW_EVERY) {
        batch_add(batch, EVENT_SWITCH, at, lane, task);
        batch_add(batch, EVENT_COUNTER, at, lane, label)->value = i;
        batch_add(batch, EVENT_SWITCH, at + WINDOW_NS / 4, lane, idle);
        batch_add(batch, EVENT_LOST, at + WINDOW_NS, lane, 0)->detail = LOSS_NOT_KEPT;
    }
    batch_add(batch, EVENT_SWITCH, at, lane, task);
    batch_add(batch, EVENT_SPAN_BEGIN, at, lane, label);
    batch_add(batch, EVENT_COUNTER, at, lane, label)->value = -1;
    batch_add(batch, EVENT_INSTANT, at + WINDOW_NS, lane, label);
}

TEST(no_graph_goes_on_through_a_gap) {
    g_auto(Indexed) tiny = index_trace(script_trace(keep_windows, NULL), 7);
    g_autoptr(Block) values = track_of(&tiny, track_key(TRACK_COUNTER, 1, 0), SHIFT_EXACT);
    g_autoptr(Block) load = track_of(&tiny, track_key(TRACK_LOAD, 1, 0), 14);
    assert_int_equal(values->pieces.count, 101);
    assert_int_equal(load->pieces.count, 101);
    for (size_t i = 0; i < 100; i++) {
        assert_int_equal(values->pieces.items[i].end, i * WINDOW_EVERY + WINDOW_NS);
        assert_float_equal(load->pieces.items[i].low, 0.25, 1e-6);
    }
}

TEST(a_recording_shows_what_is_still_open) {
    Trace *trace = script_trace(keep_windows, NULL);
    Index *index = index_new(trace->catalog, NULL, 7, NULL);
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));)
        index_feed(index, events, count);
    g_auto(Indexed) live = {trace, index, {.trace = trace}, index_shown_keys(index)};
    g_autoptr(Block) values = track_of(&live, track_key(TRACK_COUNTER, 1, 0), SHIFT_EXACT);
    assert_true(values->pieces.items[values->pieces.count - 1].last == -1);
    g_autoptr(Block) spans = track_of(&live, track_key(TRACK_SPAN, 1, 0), SHIFT_EXACT);
    assert_int_equal(spans->pieces.count, 1);
    assert_int_equal(spans->pieces.items->end, index->machine->now);
    assert_true(spans->pieces.items->tally & PIECE_IS_CUT);
}

TEST(the_strip_has_the_misses_of_every_job) {
    g_auto(Indexed) jobs = index_of_shape("jobs", 500, TINY_LEAF);
    g_autoptr(Block) misses = track_of(&jobs, track_key(TRACK_MISSES, 0, 0), SHIFT_EXACT);
    trace_seek(jobs.trace, TRACE_START, NULL);
    size_t count = 0;
    int64_t release = 0;
    const Event *event = NULL;
    for (size_t left; (left = trace_next(jobs.trace, &event));) {
        for (; left--; event++) {
            release = event->kind == EVENT_JOB_RELEASE ? event->time : release;
            if (event->kind != EVENT_JOB_END ||
                event->time - release <= jobs.trace->catalog->jobs[event->id].deadline)
                continue;
            assert_true(count < misses->pieces.count);
            assert_int_equal(misses->pieces.items[count++].begin, release);
        }
    }
    assert_true(count > 0);
    assert_int_equal(misses->pieces.count, count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_window_is_that_part_of_the_whole),
        cmocka_unit_test(zooming_out_hides_no_long_piece_and_no_miss),
        cmocka_unit_test(steps_visit_each_real_job_and_span),
        cmocka_unit_test(a_stuck_clock_gives_short_leaves_and_small_pictures),
        cmocka_unit_test(heaps_and_asynchronous_spans_outlast_their_leaves),
        cmocka_unit_test(no_graph_goes_on_through_a_gap),
        cmocka_unit_test(a_recording_shows_what_is_still_open),
        cmocka_unit_test(the_strip_has_the_misses_of_every_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
