/* Loss is counted exactly and spoils nothing else, and a copy of the buffer always decodes. */
#include "firmware/mock/mock.h"
#include "handover.h"
#include "read/native/elf_sites.h"
#include "support/script.h"

#include <signal.h>

#define SPAN_NS 50000

static int64_t produced;

/* A span of known length in one of three tasks, with records of every size inside. */
static void work(uint32_t round) {
    tks_task_switch(round % 3);
    TKS_BEGIN("work");
    mock.ticks += SPAN_NS / 1000;
    TKS_COUNTER("round", round);
    produced += 4;
    if (round % 4 == 0) {
        TKS_LOG("%s", "a text that is long enough to be stored in several pieces");
        produced++;
    }
    TKS_END();
    mock.ticks += round % 16 ? 7 : 1000000;
}

static void assert_spans_are_right(Json *report) {
    Json *span = json_named(report, "spans", "work");
    assert_true(json_int(span, "count") > 0);
    assert_int_equal(json_int(span, "min_ns"), SPAN_NS);
    assert_int_equal(json_int(span, "max_ns"), SPAN_NS);
}

static Json *report_of_buffer(void) {
    return TOOL_JSON("report", scratch_file("loss.bin", mock_buffer, (gssize)mock_size), "--elf",
                     mock_elf());
}

TEST(one_shot_keeps_the_first_and_counts_the_rest) {
    produced = 0;
    mock_start(4096, TKS_ONE_SHOT, 1000000);
    for (uint32_t round = 0; round < 1000; round++)
        work(round);
    g_autoptr(Json) report = report_of_buffer();
    assert_true(json_int(report, "lost_events") > produced / 2);
    assert_int_equal(json_int(report, "events") + json_int(report, "lost_events"), produced);
    assert_spans_are_right(report);
}

TEST(a_ring_keeps_the_newest) {
    mock_start(4096, TKS_RING, 1000000);
    for (uint32_t round = 0; round < 1000; round++)
        work(round);
    g_autoptr(Decoded) decoded = mock_decode();
    int64_t expected = 999;
    for (size_t i = decoded->recorded.count; i--;)
        if (decoded->recorded.events[i].kind == EVENT_COUNTER)
            assert_int_equal(decoded->recorded.events[i].value, expected--);
    assert_true(expected < 950);
    assert_int_equal(decoded->lost, 0);
    g_autoptr(Json) report = report_of_buffer();
    assert_spans_are_right(report);
}

TEST(a_ring_that_begins_inside_interrupts_restates_them) {
    size_t restated = 0;
    for (int rounds = 100; rounds < 120; rounds++) {
        mock_start(1024, TKS_RING, 1000000);
        mock.ticks_per_read = 1;
        for (int i = 0; i < rounds; i++) {
            tks_isr_enter(20);
            tks_isr_enter(21);
            TKS_INSTANT("in both");
            TKS_INSTANT("in both");
            tks_isr_exit(21);
            tks_isr_exit(20);
            tks_isr_exit(22); /* as some kernels do: never an entry */
        }
        g_autoptr(Decoded) decoded = mock_decode();
        int depth = 0;
        for (size_t i = 0; i < decoded->all.count; i++) {
            const Event *event = &decoded->all.events[i];
            depth += event->kind == EVENT_ISR_ENTER;
            depth -= event->kind == EVENT_ISR_EXIT && depth > 0;
            restated += event->kind == EVENT_ISR_ENTER && event->flags == EVENT_RESTATED;
            assert_true(event->kind != EVENT_INSTANT || depth == 2);
        }
    }
    assert_true(restated > 10);
}

/* Reads the oldest block as a drain does. False if there is none that is finished. */
static bool read_block(tks_reader *reader, Stream *stream, uint32_t *lost, Batch *all) {
    tks_block_view view;
    if (!tks_peek_block(reader, 0, &view) || !view.finished)
        return false;
    if (view.trailer->lost != *lost)
        stream_lose(stream, view.trailer->lost - *lost, LOSS_DROPPED, all);
    *lost = view.trailer->lost;
    stream_begin_block(
        stream, &(BlockStart){(uint64_t)view.trailer->time_high << 32 | view.trailer->time_low,
                              view.trailer->hz, view.trailer->task, 0});
    stream_feed(stream, view.first, (size_t)(view.end - view.first));
    Batch batch = {0};
    stream_run(stream, INT64_MAX, &batch);
    assert_true(stream_is_empty(stream));
    for (size_t i = 0; i < batch.count; i++)
        batch_add_copy(all, &batch.events[i]);
    batch_clear(&batch);
    tks_release_block(reader, 0);
    return true;
}

static void overloaded_stream(Catalog *catalog, Batch *all, G_GNUC_UNUSED void *data) {
    produced = 0;
    mock_start(1024, TKS_STREAM, 1000000);
    const tks_image *image = (const tks_image *)(void *)mock_buffer;
    g_autoptr(Decoder) decoder = decoder_new(catalog, TKS_ID_BITS);
    assert_true(elf_add_sites(decoder, mock_elf(), image->build, NULL));
    Stream *stream = decoder_add_stream(decoder, catalog_add_lane(catalog, "core", 0));
    tks_reader reader = {0};
    uint32_t lost = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (uint32_t round = 0; round < 20000; round++) {
        work(round);
        if (g_rand_int_range(random, 0, 25) == 0)
            read_block(&reader, stream, &lost, all);
    }
    tks_stop();
    while (read_block(&reader, stream, &lost, all)) {
    }
    stream_lose(stream, image->lost - lost, LOSS_DROPPED, all);
}

TEST(at_ten_times_overload_produced_is_decoded_plus_lost) {
    g_autoptr(Trace) trace = script_trace(overloaded_stream, NULL);
    g_autoptr(Json) report = json_of_report(trace);
    assert_in_range(json_int(report, "events"), produced / 20, produced / 7);
    assert_int_equal(json_int(report, "events") + json_int(report, "lost_events"), produced);
    assert_spans_are_right(report);
}

TEST(a_stream_that_nobody_reads_recovers_when_somebody_does) {
    mock_start(1024, TKS_STREAM, 1000000);
    for (uint32_t round = 0; round < 10000; round++)
        work(round);
    tks_reader reader = {0};
    for (tks_block_view view; tks_peek_block(&reader, 0, &view) && view.finished;)
        tks_release_block(&reader, 0);
    TKS_INSTANT("back");
    g_autoptr(Decoded) decoded = mock_decode();
    g_autofree char *listing = decoded_listing(decoded);
    assert_true(g_str_has_suffix(listing, "restated switch task 0\ninstant back\n"));
}

TEST(events_from_where_the_lock_does_not_hold_are_counted) {
    mock_start(1024, TKS_RING, 1000000);
    TKS_INSTANT("kept");
    mock.is_masked = mock.is_unsafe = true;
    TKS_INSTANT("dropped");
    TKS_LOG("%s", "a text that is long enough to be stored in several pieces");
    tks_task_create(1, "dropped", 1);
    mock.is_unsafe = false;
    TKS_INSTANT("kept");
    assert_true(mock.is_masked);
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->recorded.count, 2);
    assert_int_equal(decoded->lost, 3);
}

/* The processor traps after every instruction, and each new state of the buffer is kept. */
#define SMALL_BUFFER 1040 /* the least with room for a name */
static uint8_t snapshots[4000][SMALL_BUFFER];
static size_t snapshot_count;

static void take_snapshot(G_GNUC_UNUSED int signal) {
    if (snapshot_count < G_N_ELEMENTS(snapshots) &&
        (snapshot_count == 0 ||
         memcmp(snapshots[snapshot_count - 1], mock_buffer, SMALL_BUFFER) != 0))
        memcpy(snapshots[snapshot_count++], mock_buffer, SMALL_BUFFER);
}

__attribute__((noinline)) static void single_step(bool on) {
    const uint64_t trap_flag = 0x100;
    uint64_t flags = __builtin_ia32_readeflags_u64();
    __builtin_ia32_writeeflags_u64(on ? flags | trap_flag : flags & ~trap_flag);
}

TEST(the_buffer_is_valid_after_every_store) {
    mock_start(SMALL_BUFFER, TKS_RING, 1000000);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = take_snapshot}, NULL);
    const uint64_t start = mock.ticks;
    single_step(true);
    for (uint32_t count = 1; count <= 100; count++) {
        mock.ticks = start + count * 100 + count / 10 * 1000000;
        TKS_COUNTER("count", count);
        if (count % 20 == 5)
            tks_task_create(1, "a task", 1);
    }
    single_step(false);
    assert_in_range(snapshot_count, 200, G_N_ELEMENTS(snapshots) - 1);
    int64_t newest = 0;
    for (size_t i = 0; i < snapshot_count; i++) {
        g_autoptr(Decoded) decoded = decode_bytes(snapshots[i], SMALL_BUFFER, mock_elf());
        assert_int_equal(decoded->catalog->problem_count, 0);
        const Event *previous = NULL;
        for (const Event *event = decoded->recorded.events;
             event < decoded->recorded.events + decoded->recorded.count; event++) {
            if (event->kind != EVENT_COUNTER)
                continue;
            if (previous) {
                assert_int_equal(event->value, previous->value + 1);
                assert_int_equal(event->time - previous->time,
                                 event->value % 10 ? 100000 : 1000100000);
            }
            previous = event;
        }
        assert_in_range(previous ? previous->value : 0, newest, newest + 1);
        newest = previous ? previous->value : 0;
    }
    assert_int_equal(newest, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_shot_keeps_the_first_and_counts_the_rest),
        cmocka_unit_test(a_ring_keeps_the_newest),
        cmocka_unit_test(a_ring_that_begins_inside_interrupts_restates_them),
        cmocka_unit_test(at_ten_times_overload_produced_is_decoded_plus_lost),
        cmocka_unit_test(a_stream_that_nobody_reads_recovers_when_somebody_does),
        cmocka_unit_test(the_buffer_is_valid_after_every_store),
        cmocka_unit_test(events_from_where_the_lock_does_not_hold_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
