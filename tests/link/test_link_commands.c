/* `doctor`, `top` and `capture` on streams with known faults and figures. */
#include "link/drained.h"
#include "link/rig.h"

#include <sys/socket.h>
#include <unistd.h>

#define HZ 1000000

/* A 1 kHz tick wakes a task, which takes a fifth of the processor. Zeroed, nothing is wrong. */
typedef struct {
    uint32_t stated_hz;
    bool is_stuck, lacks_exits, lacks_switches, has_a_pause, flips_a_bit;
    size_t bytes_per_tick; /* that the link carries; 0 for any number */
} Flaws;

static void run_tick(Flaws flaws, uint32_t tick) {
    const uint64_t step = flaws.is_stuck ? 0 : 50;
    tks_isr_enter(15);
    tks_scheduler_tick(tick);
    mock.ticks += step;
    tks_task_ready(1);
    if (!flaws.lacks_exits)
        tks_isr_exit_to_scheduler(15);
    if (!flaws.lacks_switches)
        tks_task_switch(1);
    mock.ticks += 2 * step;
    TKS_COUNTER("n", tick);
    if (tick % 100 == 0)
        TKS_LOG("tick %u\033[2J", tick);
    mock.ticks += 2 * step;
    tks_block_self(TKS_BLOCK_DELAY);
    if (!flaws.lacks_switches)
        tks_idle();
    mock.ticks += 15 * step;
}

static const char *stream_with(Flaws flaws) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    mock_start(8192, TKS_STREAM, flaws.stated_hz ? flaws.stated_hz : HZ);
    tks_task_create(1, "control", 3);
    tks_isr_name(15, "SysTick");
    for (uint32_t tick = 1; tick <= 5000; tick++) {
        run_tick(flaws, tick);
        if (flaws.bytes_per_tick)
            drain_some(bytes, flaws.bytes_per_tick);
        else if (!flaws.has_a_pause || tick < 1000 || tick > 1300)
            drain_all(bytes, 64);
    }
    tks_stop();
    drain_all(bytes, 64);
    bytes->data[bytes->len / 2] ^= flaws.flips_a_bit;
    return scratch_file("stream.bin", bytes->data, bytes->len);
}

TEST(a_sound_set_up_has_no_finding) {
    g_autoptr(Json) result = TOOL_JSON("doctor", stream_with((Flaws){0}), "--tick", "1kHz");
    assert_int_equal(json_length(result, "findings"), 0);
}

TEST(each_planted_fault_is_named_with_its_remedy) {
    const struct {
        Flaws flaws;
        const char *name, *remedy;
    } cases[] = {
        {{.is_stuck = true}, "Clock stuck", "TKS_CLOCK_ADDRESS"},
        {{.stated_hz = 168000000}, "Clock rate wrong", "seems to run at 1.0"},
        {{.lacks_exits = true}, "Hooks missing", "TKS_ISR_EXIT"},
        {{.lacks_switches = true}, "Hooks missing", "adapter"},
        {{.bytes_per_tick = 3}, "Link too slow", "baud"},
        {{.has_a_pause = true}, "Buffer too small", "enlarge"},
        {{.flips_a_bit = true}, "Link loses bytes", "baud rate"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run =
            RUN_TOOL("doctor", stream_with(cases[i].flaws), "--tick", "1000", "--json");
        assert_int_equal(run.status, 1);
        g_autoptr(Json) result = json_parse(run.out);
        Json *first = json_item(result, "findings", 0);
        assert_string_equal(json_text(first, "name"), cases[i].name);
        assert_string_equal(json_text(first, "severity"), "fault");
        assert_contains(json_text(first, "remedy"), cases[i].remedy);
        assert_null(strstr(run.out, "is stuck"));
    }
}

TEST(an_odd_tick_rate_is_a_doubt_and_a_wrong_elf_a_fault) {
    const char *path = stream_with((Flaws){.stated_hz = 1680000});
    g_autoptr(Json) result = TOOL_JSON("doctor", path);
    assert_string_equal(json_text(json_named(result, "findings", "Clock rate wrong"), "severity"),
                        "doubt");
    g_auto(Run) run = RUN_TOOL("doctor", path, "--elf", TOOL_PATH);
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "Wrong ELF");
}

TEST(top_shows_loads_jobs_values_and_logs) {
    const char *path = stream_with((Flaws){0});
    g_autoptr(Json) top = TOOL_JSON("top", path);
    Json *core = json_item(top, "cores", 0), *control = json_named(top, "contexts", "control");
    assert_string_equal(json_text(core, "running"), "idle");
    assert_int_equal(json_int(core, "tick"), 5000);
    assert_float_equal(json_number(core, "load"), 0.25, 0.001);
    assert_float_equal(json_number(control, "load"), 0.2, 0.001);
    assert_int_equal(json_int(control, "jobs"), 5000);
    assert_int_equal(json_int(json_named(top, "counters", "n"), "last"), 5000);
    assert_contains(json_text(json_item(top, "logs", 4), "text"), "tick 5000");
    g_auto(Run) text = RUN_TOOL("top", path);
    assert_contains(text.out, "tick 4600");
    assert_null(strchr(text.out, '\033'));
}

TEST(capture_keeps_an_earlier_file_when_nothing_decodes) {
    const char *earlier = scratch_file("earlier.tks", "precious", -1);
    g_auto(Run) run =
        RUN_TOOL("capture", scratch_file("console.txt", "hello\n", -1), "-o", earlier);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "no frames");
    g_autofree char *text = NULL;
    g_file_get_contents(earlier, &text, NULL, NULL);
    assert_string_equal(text, "precious");
}

TEST(bad_addresses_and_commands_are_refused) {
    const char *const cases[][3] = {
        {"tcp:5000", "--once", "HOST:PORT"},         {"gdb:127.0.0.1:0", "--once", "--elf"},
        {"no-such-port", "--once", "cannot open"},   {"no-such-port", "--send=go", "--send takes"},
        {"no-such-port", "--baud=0", "cannot be 0"}, {TOOL_PATH, "--send=stop", "way back"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run =
            RUN_TOOL("capture", cases[i][0], cases[i][1], "-o", scratch_path("x.tks"));
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][2]);
    }
}

static void assert_same_contexts(const char *a, const char *b) {
    g_autoptr(Json) first = TOOL_JSON("report", a);
    g_autoptr(Json) second = TOOL_JSON("report", b);
    assert_int_equal(json_int(first, "events"), json_int(second, "events"));
    assert_int_equal(json_int(json_named(first, "contexts", "control"), "run_ns"), 1000000000);
    assert_int_equal(json_int(json_named(second, "contexts", "control"), "run_ns"), 1000000000);
}

TEST(a_systemview_target_is_greeted_started_and_captured) {
    const char *exported = scratch_path("run.svdat"), *path = scratch_path("systemview.tks");
    g_auto(Run) export =
        RUN_TOOL("export", stream_with((Flaws){0}), "--format", "systemview", "-o", exported);
    assert_int_equal(export.status, 0);
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(exported, &bytes, &size, NULL));

    Listener listener = rig_listen();
    GPid capture = START_TOOL("capture", rig_address("systemview", listener), "--once", "-o", path);
    int client = accept(listener.descriptor, NULL, NULL);
    char greeting[34];
    assert_int_equal(recv(client, greeting, sizeof greeting, MSG_WAITALL), sizeof greeting);
    assert_true(g_str_has_prefix(greeting, "SEGGER SystemView"));
    assert_memory_equal(greeting + 32, "\1\1", 2);
    assert_int_equal(write(client, greeting, 32), 32);
    assert_int_equal(write(client, bytes, size), size);
    close(client);
    assert_int_equal(rig_end(capture, 0), 0);
    assert_same_contexts(exported, path);

    g_auto(Run) unasked = RUN_TOOL("capture", exported, "-o", path);
    assert_int_equal(unasked.status, 0);
    assert_same_contexts(exported, path);
}

static void assert_remedy(const void *bytes, size_t size, const char *remedy) {
    g_auto(Run) run = RUN_TOOL("doctor", scratch_file("trace.bin", bytes, (gssize)size), "--json");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, remedy);
}

TEST(a_mode_that_does_not_suit_its_use_is_named) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (tks_mode mode = TKS_RING; mode <= TKS_STREAM; mode += TKS_STREAM) {
        mock_start(1024, mode, HZ);
        for (uint32_t tick = 1; tick <= 500; tick++) {
            run_tick((Flaws){0}, tick);
            if (mode == TKS_RING)
                drain_all(bytes, 64);
        }
    }
    assert_remedy(bytes->data, bytes->len, "A ring is sent only after tks_stop");
    assert_remedy(mock_buffer, mock_size, "A stream must be drained");
}

TEST(a_clock_that_counts_the_wrong_way_hangs_nothing) {
    mock_start(8192, TKS_STREAM, HZ);
    mock.ticks_per_read = UINT32_MAX;
    for (int i = 0; i < 5; i++)
        TKS_INSTANT("mark");
    assert_remedy(mock_buffer, mock_size, "TKS_CLOCK_DOWN");
}

TEST(sleep_with_no_kernel_is_idle_time) {
    mock_start(8192, TKS_ONE_SHOT, HZ);
    for (int i = 0; i < 10; i++) {
        TKS_INSTANT("awake");
        mock.ticks += 100;
        tks_sleep();
        mock.ticks += 900;
        tks_wake(900);
    }
    g_autoptr(Json) report = TOOL_JSON(
        "report", scratch_file("trace.bin", mock_buffer, (gssize)mock_size), "--elf", mock_elf());
    assert_int_equal(json_int(json_item(report, "cores", 0), "idle_ns"), 9000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_set_up_has_no_finding),
        cmocka_unit_test(each_planted_fault_is_named_with_its_remedy),
        cmocka_unit_test(an_odd_tick_rate_is_a_doubt_and_a_wrong_elf_a_fault),
        cmocka_unit_test(top_shows_loads_jobs_values_and_logs),
        cmocka_unit_test(capture_keeps_an_earlier_file_when_nothing_decodes),
        cmocka_unit_test(bad_addresses_and_commands_are_refused),
        RIG_TEST(a_systemview_target_is_greeted_started_and_captured),
        cmocka_unit_test(a_mode_that_does_not_suit_its_use_is_named),
        cmocka_unit_test(a_clock_that_counts_the_wrong_way_hangs_nothing),
        cmocka_unit_test(sleep_with_no_kernel_is_idle_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
