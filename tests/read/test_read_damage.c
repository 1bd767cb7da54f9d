/* Cut and corrupted copies of real files: each is refused or read, in order, with sound ids. */
#include "reading.h"

enum {
    SAMPLE_SIZE = 5000,
    ROUNDS = 150
};

static void read_soundly(const char *path, const ReadOptions *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_open((const char *const[]){path, NULL}, options, &error);
    if (!trace) {
        assert_non_null(error);
        return;
    }
    const Event *events = NULL;
    const uint32_t *counts = trace->catalog->counts;
    int64_t time = -TIME_LIMIT;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (const Event *event = events; event < events + count; time = event++->time) {
            const EventShape *shape = &event_shapes[event->kind];
            assert_true(event->time >= time && event->time <= TIME_LIMIT);
            assert_in_range(event->lane, 1, counts[LIST_LANES] - 1);
            assert_true(!event->id || event->id < counts[shape->id]);
            assert_true(!shape->other || event->other < counts[shape->other]);
            assert_true(!event->args || args_valid(event->args, args_size(event->args)));
        }
    }
    assert_true(trace_seek(trace, TRACE_START, NULL));
    yajl_tree_free(json_of_report(trace));
}

static void mangle(const char *name, const char *format) {
    g_autoptr(Input) input = input_open(corpus_path(name), NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
    ReadOptions options = {.format = (char *)format,
                           .clock_hz = strcmp(format, "rusefi") ? 0 : 1000};
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t bytes[SAMPLE_SIZE];
        gint32 size =
            g_rand_int_range(random, 1, (gint32)input_read(input, 0, bytes, sizeof bytes) + 1);
        for (int flips = round % 16; flips--;)
            bytes[g_rand_int_range(random, 0, size)] =
                flips % 2 ? (uint8_t)g_rand_int(random) : bytes[g_rand_int_range(random, 0, size)];
        for (gint32 i = 1; options.clock_hz && i < size; i += 8)
            bytes[i] %= 4; /* a phase, so that reading goes on */
        read_soundly(scratch_file("mangled", bytes, size), &options);
    }
}

TEST(systemview) {
    mangle("systemview/esp32-2024-interleaved.svdat", "systemview");
    mangle("systemview/f446-postmortem-c.svdat", "systemview");
    mangle("systemview/nrf52-zephyr-blinky.svdat", "systemview");
}

TEST(btf) {
    mangle("btf/ta-simulator-2core.btf", "btf");
    mangle("btf/rtfparallella-trace_a.btf", "btf");
    mangle("btf/freertos-1core.btf.gz", "btf");
}

TEST(chrome) {
    mangle("chrome-json/chrome-x_event.json", "chrome");
    mangle("chrome-json/edge-counters.json", "chrome");
    mangle("chrome-json/edge-trailing-comma.json", "chrome");
}

TEST(rusefi) {
    mangle("btf/app4mc-task-only.btf", "rusefi");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(systemview),
        cmocka_unit_test(btf),
        cmocka_unit_test(chrome),
        cmocka_unit_test(rusefi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
