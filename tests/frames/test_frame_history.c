/* Frames as jobs, and the program's own history of them. */
#define TKS_HISTORY_SPANS 1
#include "frames/play.h"

TKS_FRAME_SET(video, TKS_MS(10));
TKS_FRAME_SET(panel, TKS_MS(5));

static uint64_t length_of(const tks_frame *frame) {
    return tks_frame_ns(frame->end - frame->begin);
}

static void play_frame(uint64_t ticks) {
    TKS_ZONE_BEGIN("work", 0x123456);
    mock.ticks += ticks;
    TKS_ZONE_END();
    TKS_FRAME();
}

TEST(a_small_ring_keeps_the_worst_frame_and_explains_it) {
    tks_keep_worst(1);
    mock_start(8192, TKS_RING, HZ);
    mock.ticks_per_read = 0;
    TKS_FRAME_OF(video);
    for (int i = 0; i < 3000; i++) {
        TKS_ZONE_BEGIN("draw", 0);
        mock.ticks += MS(4);
        if (i == 700) {
            TKS_SCOPE("load");
            mock.ticks += MS(30);
        }
        TKS_ZONE_END();
        TKS_FRAME_OF(video);
    }
    tks_stop();
    tks_job_stats stats;
    TKS_JOB_STATS(video, &stats);
    assert_int_equal(stats.count, 3000);
    assert_int_equal(stats.misses, 1);
    g_autoptr(Json) report = play_json("report");
    Json *frames = json_member(report, "frames");
    assert_in_range(json_int(frames, "count"), 10, 1000);
    assert_int_equal(json_int(frames, "max_ns"), 34000000);
    assert_int_equal(json_int(frames, "budget_ns"), 10000000);
    assert_int_equal(json_int(frames, "misses"), 1);
    assert_int_equal(json_int(json_named(report, "whole_run", "video"), "count"), 3000);
    g_auto(Run) run = RUN_TOOL("explain", scratch_path("play.bin"), "--elf", mock_elf());
    assert_contains(run.out, "instance 700");
    assert_contains(run.out, "own work: load");
}

TEST(sets_are_apart_and_a_rest_is_in_no_frame) {
    play_start(65536, TKS_RING, (tks_history_config){8, 4, 0, 1, TKS_FRAMES_OF(panel)});
    for (int i = 0; i < 5; i++) {
        TKS_FRAME_BEGIN(panel);
        play_frame(MS(2));
        TKS_FRAME_END(panel);
        play_frame(MS(20));
    }
    assert_null(tks_history_frame(5));
    assert_int_equal(length_of(tks_history_frame(4)), 2000000);
    assert_int_equal(tks_history_frame(0)->span_count, 1);
    g_autoptr(Json) report = play_json("report");
    assert_int_equal(json_int(json_named(report, "frame_sets", "panel"), "total_ns"), 10000000);
    assert_int_equal(json_int(json_named(report, "frame_sets", "frame"), "count"), 9);
    assert_int_equal(json_length(report, "jobs"), 0);
}

TEST(the_last_frames_and_the_worst_are_kept) {
    play_start(4096, TKS_RING, (tks_history_config){5, 4, 0, 1, NULL});
    TKS_FRAME();
    tks_history_forget_worst();
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    uint64_t lengths[300];
    uint64_t longest = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(lengths); i++) {
        if (i % 100 == 99) {
            tks_history_forget_worst();
            longest = 0;
        }
        play_frame(lengths[i] = US(g_rand_int_range(random, 1, 100000)));
        longest = MAX(longest, lengths[i]);
        assert_int_equal(length_of(tks_history_worst()), longest * NS_PER_TICK);
        assert_int_equal(tks_history_worst()->spans[0].end, tks_history_worst()->end);
        for (unsigned age = 0; age < 5 && age <= i; age++)
            assert_int_equal(length_of(tks_history_frame(age)), lengths[i - age] * NS_PER_TICK);
    }
    uint32_t number = tks_history_frame(0)->number;
    tks_history_pause(true);
    play_frame(MS(500));
    assert_int_equal(tks_history_frame(0)->number, number);
    tks_history_pause(false);
    play_frame(1);
    assert_int_equal(tks_history_frame(0)->number, number + 2);
    assert_int_equal(tks_history_frame(0)->span_count, 1);
}

TEST(each_task_has_a_row_and_shortages_are_counted) {
    play_start(4096, TKS_RING, (tks_history_config){2, 3, 0, 2, NULL});
    TKS_FRAME();
    for (unsigned task = 1; task <= 3; task++) {
        tks_task_switch(task);
        TKS_ZONE_BEGIN("outer", task);
        tks_history_name_row(task == 1 ? "a name that is too long" : "other");
    }
    for (unsigned task = 1; task <= 3; task++) {
        tks_task_switch(task);
        if (task < 3) {
            TKS_SCOPE("inner");
        }
        TKS_ZONE_END();
    }
    TKS_FRAME();
    const tks_frame *frame = tks_history_frame(0);
    assert_int_equal(frame->span_count, 3);
    assert_int_equal(frame->spans_dropped, 2); /* one had no row, and one no room */
    assert_string_equal(frame->spans[0].name, "inner");
    assert_int_equal(frame->spans[0].depth, 1);
    assert_int_equal(frame->spans[1].colour, 1);
    assert_string_equal(tks_history_row(frame->spans[1].row)->name, "a name that is ");
    assert_string_equal(tks_history_row(frame->spans[2].row)->name, "other");

    for (int i = 0; i < 3; i++)
        TKS_FRAME();
    play_frame(1); /* the third task gets a row that is out of use */
    assert_int_equal(tks_history_frame(0)->span_count, 1);
}

TEST(samples_cover_the_frame_and_are_shared_among_spans) {
    static uint64_t bytes;
    play_start(65536, TKS_RING, (tks_history_config){2, 4, 6, 1, NULL});
    static tks_counter_source source = {"bytes", play_read, 0, 0};
    source.context = (uintptr_t)&bytes;
    unsigned counter = (unsigned)tks_counter_add(&source);
    tks_sample_counters();
    TKS_FRAME();
    /* 1,000 bytes in each millisecond up to the third, and none after. "copy" is 0.5 to 2.5. */
    for (int half = 0; half < 19; half++) {
        if (half == 1)
            TKS_BEGIN("copy");
        if (half == 5)
            TKS_END();
        mock.ticks += US(500);
        bytes += half < 6 ? 500 : 0;
        if (half % 2)
            tks_sample_counters();
    }
    TKS_FRAME();
    const tks_frame *frame = tks_history_frame(0);
    assert_int_equal(frame->sample_count, 6);
    assert_int_equal(frame->samples_merged, 4);
    for (unsigned i = 0; i < frame->sample_count; i++)
        assert_int_equal(frame->samples[i].begin, i ? frame->samples[i - 1].end : frame->begin);
    assert_int_equal(frame->samples[5].end, frame->end);
    assert_int_equal(tks_frame_span_count(frame, &frame->spans[0], counter), 2000);
    g_autoptr(Json) report = play_json("report");
    assert_int_equal(json_int(json_named(report, "sampled_counts", "copy"), "count"), 2000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_apart_and_a_rest_is_in_no_frame),
        cmocka_unit_test(a_small_ring_keeps_the_worst_frame_and_explains_it),
        cmocka_unit_test(the_last_frames_and_the_worst_are_kept),
        cmocka_unit_test(each_task_has_a_row_and_shortages_are_counted),
        cmocka_unit_test(samples_cover_the_frame_and_are_shared_among_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
