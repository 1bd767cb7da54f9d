/* An engine's spans, from the recorder to the report, against a simulation. */
#include "frames/simulated.h"

#define FRAMES 500

static Simulated gpu;
static uint64_t origin;
static GArray *truth; /* the ticks at which each "shadows" began */

static void start(size_t bytes, tks_mode mode, double ppm, uint64_t lag) {
    play_start(bytes, mode, (tks_history_config){8, 16, 0, 2, NULL});
    simulated_start(&gpu, ppm, lag);
    g_array_set_size(truth, 0);
    origin = mock.ticks;
    TKS_INSTANT("origin");
}

static void play_frame(uint64_t cpu_ticks, uint64_t gpu_ticks) {
    TKS_FRAME();
    tks_engine_collect(&gpu.engine);
    mock.ticks += cpu_ticks;
    TKS_LINKED_BEGIN(&gpu.engine, NULL, "scene", 0x112233);
    simulated_work(&gpu, gpu_ticks / 2);
    g_array_append_val(truth, gpu.free_at);
    TKS_ENGINE_BEGIN(&gpu.engine, NULL, "shadows", 0x445566);
    simulated_work(&gpu, gpu_ticks / 2);
    TKS_ENGINE_END(&gpu.engine, NULL);
    TKS_LINKED_END(&gpu.engine, NULL);
}

static void finish(void) {
    mock.ticks = MAX(mock.ticks, gpu.free_at) + gpu.lag;
    assert_int_equal(tks_engine_collect(&gpu.engine), 0);
    tks_stop();
}

/* Every span is where it truly was, to within so many nanoseconds. */
static void assert_true_times(const Decoded *decoded, int64_t error) {
    int64_t zero = 0;
    guint seen = 0;
    for (const Event *at = decoded->all.events; at < decoded->all.events + decoded->all.count;
         at++) {
        zero = at->kind == EVENT_INSTANT ? at->time : zero;
        if (at->kind != EVENT_SPAN_BEGIN ||
            !g_str_equal(decoded_name(decoded, at), "shadows (gpu)"))
            continue;
        int64_t expected = (int64_t)(g_array_index(truth, uint64_t, seen++) - origin) * NS_PER_TICK;
        assert_in_range(llabs(at->time - zero - expected), 0, error);
        assert_int_equal(decoded->catalog->labels[at->id].colour, 0x445566);
    }
    assert_int_equal(seen, truth->len);
}

TEST(late_results_of_a_drifting_clock_land_in_their_place) {
    for (int ppm = -100; ppm <= 100; ppm += 100) {
        start(1 << 20, TKS_RING, ppm, MS(40));
        for (int i = 0; i < FRAMES; i++)
            play_frame(MS(16), MS(6));
        const tks_frame *frame = tks_history_frame(5);
        assert_int_equal(tks_history_frame(0)->results_awaited, 2);
        assert_int_equal(frame->results_awaited, 0);
        assert_int_equal(frame->statistics[TKS_VERTICES], 3);
        assert_string_equal(frame->spans[frame->spans[2].link].name, "scene");
        assert_in_range(frame->spans[2].end - frame->end, MS(6) - US(10), MS(6) + US(10));
        finish();
        g_autoptr(Decoded) decoded = mock_decode();
        assert_true_times(decoded, 10000); /* where 8 s of drift come to 800,000 */
    }
    g_autoptr(Json) report = play_json("report");
    assert_int_equal(json_int(json_named(report, "spans", "scene (gpu)"), "count"), FRAMES);
    assert_in_range(json_int(json_named(report, "spans", "scene (gpu)"), "max_ns"), 6000000,
                    6001000);
    assert_int_equal(json_int(json_named(report, "flows", "scene"), "count"), FRAMES);
    assert_string_equal(json_text(json_named(report, "contexts", "gpu"), "kind"), "gpu");
    assert_string_equal(json_text(json_named(report, "frame_limits", "frame"), "limit"), "CPU");
}

TEST(a_clock_that_cannot_be_read_is_followed_too) {
    for (int ppm = -100; ppm <= 100; ppm += 200) {
        start(1 << 20, TKS_RING, ppm, MS(40));
        gpu.engine.now = NULL;
        for (int i = 0; i < FRAMES; i++)
            play_frame(MS(16), i % 5 ? MS(6) : MS(20));
        finish();
        g_autoptr(Decoded) decoded = mock_decode();
        assert_true_times(decoded, 10000);
    }
}

TEST(a_clock_that_is_slow_to_read_is_seldom_read) {
    for (int ppm = -100; ppm <= 100; ppm += 200) {
        start(1 << 20, TKS_RING, ppm, MS(40));
        gpu.engine.bits = 64;
        gpu.round_trip = US(100);
        for (int i = 0; i < FRAMES; i++)
            play_frame(MS(16), MS(6));
        finish();
        assert_in_range(gpu.readings * gpu.round_trip, 1, (mock.ticks - origin) / 1000);
        g_autoptr(Decoded) decoded = mock_decode();
        assert_true_times(decoded, 50000);
    }
}

TEST(an_engine_that_never_rests_is_the_limit) {
    start(1 << 20, TKS_RING, -100, 0);
    for (int i = 0; i < FRAMES; i++) {
        uint64_t before = gpu.free_at;
        play_frame(MS(2), MS(20));
        mock.ticks = MAX(mock.ticks, before);
    }
    finish();
    g_autoptr(Json) report = play_json("report");
    Json *limits = json_named(report, "frame_limits", "frame");
    assert_in_range(json_int(limits, "gpu_bound"), FRAMES - 3, FRAMES);
    Json *scene = json_named(report, "spans", "scene (gpu)");
    assert_in_range(json_int(scene, "min_ns"), 19997000, 20000000);
    assert_in_range(json_int(scene, "max_ns"), 19997000, 20000000);
}

/* The processor never blocks here. `lag` is from the engine's finish to the end of the frame. */
static void assert_limit(int cpu_ms, int gpu_ms, uint64_t lag, const char *key, int64_t cpu_ns) {
    start(1 << 20, TKS_RING, 0, 0);
    for (int i = 0; i < FRAMES; i++) {
        play_frame(MS(cpu_ms), MS(gpu_ms));
        mock.ticks = gpu.free_at + lag;
    }
    finish();
    g_autoptr(Json) report = play_json("report");
    Json *limits = json_named(report, "frame_limits", "frame");
    assert_in_range(json_int(limits, key), FRAMES - 3, FRAMES);
    assert_in_range(json_int(limits, "cpu_mean_ns"), cpu_ns, cpu_ns + 50000);
}

TEST(spinning_until_the_engine_finishes_is_not_work) {
    assert_limit(2, 6, US(20), "gpu_bound", 2000000);
    assert_limit(6, 2, US(20), "cpu_bound", 6000000);
    assert_limit(2, 6, MS(1), "cpu_bound", 9000000); /* work of its own, beside the engine's */
}

TEST(explain_names_the_span_that_held_a_frame_up) {
    start(1 << 20, TKS_RING, 0, 0);
    for (int i = 0; i < 40; i++) {
        play_frame(MS(2), MS(6));
        TKS_ENGINE_BEGIN(&gpu.engine, NULL, "fog", 0);
        simulated_work(&gpu, i == 30 ? MS(50) : MS(1));
        TKS_ENGINE_END(&gpu.engine, NULL);
        mock.ticks = gpu.free_at;
    }
    finish();
    g_autoptr(Json) answer = play_json("explain");
    assert_string_equal(json_text(json_item(answer, "causes", 0), "kind"), "engine");
    assert_contains(json_text(answer, "summary"), "fog (gpu)");
    assert_contains(json_text(answer, "summary"), "ran for 50.0 ms (typically 1.00 ms)");
}

TEST(spans_that_find_no_query_are_counted) {
    start(1 << 20, TKS_RING, 0, MS(500));
    for (int i = 0; i < 30; i++)
        play_frame(MS(16), MS(6));
    assert_int_equal(tks_history_frame(0)->queries_dropped, 2);
    assert_int_equal(tks_history_frame(0)->span_count, 1);
    finish();
    assert_int_equal(gpu.engine.dropped, 60 - SIMULATED_QUERIES);
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->lost, 2 * gpu.engine.dropped);
    assert_int_equal(decoded_count(decoded, EVENT_SPAN_BEGIN, "scene (gpu)"),
                     SIMULATED_QUERIES / 2);
}

TEST(a_ring_that_has_turned_invents_nothing) {
    for (size_t bytes = 2048; bytes < 9000; bytes += 1108) {
        start(bytes, TKS_RING, 0, MS(40));
        for (int i = 0; i < FRAMES; i++)
            play_frame(MS(16), MS(6));
        finish();
        g_autoptr(Json) report = play_json("report");
        Json *shadows = json_named(report, "spans", "shadows (gpu)");
        assert_in_range(json_int(shadows, "min_ns"), 2999900, 3000100);
        assert_in_range(json_int(shadows, "max_ns"), 2999900, 3000100);
    }
}

TEST(a_drained_stream_and_its_capture_have_them_too) {
    start(1 << 16, TKS_STREAM, 100, MS(40));
    g_autoptr(GByteArray) stream = g_byte_array_new();
    for (int i = 0; i <= FRAMES; i++) {
        if (i < FRAMES)
            play_frame(MS(16), MS(6));
        else
            finish();
        uint8_t bytes[512];
        for (size_t size; (size = tks_drain(bytes, sizeof bytes));)
            g_byte_array_append(stream, bytes, (guint)size);
    }
    const char *paths[] = {scratch_file("stream.bin", stream->data, stream->len),
                           scratch_path("captured.tks")};
    g_auto(Run) run = RUN_TOOL("capture", paths[0], "-o", paths[1]);
    assert_int_equal(run.status, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Decoded) decoded = decode_file(paths[i], NULL, NULL);
        assert_true_times(decoded, 10000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_results_of_a_drifting_clock_land_in_their_place),
        cmocka_unit_test(a_clock_that_cannot_be_read_is_followed_too),
        cmocka_unit_test(a_clock_that_is_slow_to_read_is_seldom_read),
        cmocka_unit_test(an_engine_that_never_rests_is_the_limit),
        cmocka_unit_test(spinning_until_the_engine_finishes_is_not_work),
        cmocka_unit_test(explain_names_the_span_that_held_a_frame_up),
        cmocka_unit_test(spans_that_find_no_query_are_counted),
        cmocka_unit_test(a_ring_that_has_turned_invents_nothing),
        cmocka_unit_test(a_drained_stream_and_its_capture_have_them_too),
    };
    truth = g_array_new(false, false, sizeof(uint64_t));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
