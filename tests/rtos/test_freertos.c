/* The FreeRTOS adapter. target/scenario.c runs on the stand-in kernel, and a recording of it on the
 * real one must give the same figures: see fixtures/README.md. */
#include "rows.h"
#include "support/qemu.h"

#define MS INT64_C(1000000)

static Json *report_of(const char *image) {
    g_free(qemu_run("mps2-an385", image));
    return TOOL_JSON("report", scratch_path("trace.bin"));
}

static void check_queue(Json *report, const char *name, const char *kind, const int64_t *figures) {
    static const char *const keys[] = {"puts", "gets", "failures", "level_max", "capacity"};
    assert_string_equal(WORDS(report, "queues", name, "kind"), kind);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_int_equal(FIGURE(report, "queues", name, keys[i]), figures[i]);
}

static void check_objects(Json *report) {
    check_queue(report, "mail", "queue", (int64_t[]){4, 4, 0, 1, 2});
    check_queue(report, "backlog", "queue", (int64_t[]){4, 1, 1, 4, 4});
    check_queue(report, "tokens", "semaphore", (int64_t[]){2, 2, 1, 2, 3});
    check_queue(report, "serial", "stream buffer", (int64_t[]){1, 2, 0, 24, 64});
    assert_string_equal(WORDS(report, "queues", "flags", "kind"), "event group");
    assert_int_equal(FIGURE(report, "instants", "blink", "count"), 2);

    assert_int_equal(FIGURE(report, "mutexes", "bus", "locks"), 2);
    assert_int_equal(FIGURE(report, "mutexes", "bus", "waits"), 1);
    assert_string_equal(WORDS(report, "mutexes", "bus", "hold_max_by"), "holder");
    assert_string_equal(WORDS(report, "mutexes", "bus", "wait_max_by"), "director");
    assert_in_range(FIGURE(report, "mutexes", "bus", "hold_max_ns"), 2 * MS, 3 * MS);
    assert_in_range(FIGURE(report, "mutexes", "bus", "wait_max_ns"), 1.9 * MS, 2.1 * MS);
}

static void check_wakes(Json *report) {
    static const struct {
        const char *task, *by, *from;
        int count;
    } known[] = {
        {"mail reader", "director", "mail", 1},
        {"mail reader", "interrupt 16", "mail", 1},
        {"mail reader", "uart", "mail", 2}, /* once while locked */
        {"notified", "director", "notified notification", 1},
        {"notified", "interrupt 16", "notified notification", 1},
        {"notified", "director", "suspended", 1},
        {"serial reader", "interrupt 16", "serial", 1},
        {"flag waiter", "director", "flags", 1},
        {"director", "holder", "bus", 1},
        {"director", "SysTick", "tokens", 1},
        {"director", "SysTick", "sleep", 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        assert_int_equal(wakes(report, known[i].task, known[i].by, known[i].from), known[i].count);
}

static void check_tasks(Json *report) {
    assert_int_equal(json_int(report, "lost_events"), 0);
    assert_string_equal(WORDS(report, "contexts", "IDLE", "kind"), "idle");
    assert_int_equal(FIGURE(report, "contexts", "director", "priority"), 3);
    assert_int_equal(FIGURE(report, "contexts", "uart", "runs"), 2);
    assert_int_equal(FIGURE(report, "contexts", "mail reader", "runs"), 5);
    assert_int_equal(FIGURE(report, "contexts", "leaky", "runs"), 1);
    assert_int_equal(FIGURE(report, "contexts", "deep", "runs"), 1);

    assert_int_equal(FIGURE(report, "heap_owners", "leaky", "unfreed_bytes"), 208);
    assert_int_equal(FIGURE(report, "heap_owners", "leaky", "peak_bytes"), 1008);
    assert_int_equal(FIGURE(report, "heap_owners", "leaky", "failures"), 1);
}

static void check_stacks(Json *report) {
    assert_in_range(FIGURE(report, "stacks", "deep", "used_bytes"), 600, 700);
    assert_int_equal(FIGURE(report, "stacks", "deep", "size_bytes"), 1024);
    assert_in_range(FIGURE(report, "stacks", "flag waiter", "headroom_bytes"), 700, 960);
}

static void check_all(Json *report) {
    check_objects(report);
    check_wakes(report);
    check_tasks(report);
    check_stacks(report);
}

static void check_sleeps(Json *report) {
    assert_in_range(FIGURE(report, "processor_wakes", "SysTick", "sleeps"), 3, 6);
    assert_true(FIGURE(report, "processor_wakes", "SysTick", "asleep_ns") > 25 * MS);
}

TEST(the_real_kernel_gave_the_known_figures) {
    g_autoptr(Json) report = TOOL_JSON("report", (SOURCE_DIR "/tests/rtos/fixtures/freertos.tks"));
    check_all(report);
    check_sleeps(report);
}

TEST(v11_gives_them) {
    g_autoptr(Json) report = report_of("freertos-v11");
    check_all(report);
    assert_in_range(FIGURE(report, "contexts", "SysTick", "runs"), 45, 46);
}

TEST(v10_gives_them_with_no_interrupt_hooks) {
    g_autoptr(Json) report = report_of("freertos-v10");
    check_all(report);
}

TEST(tickless_idle_gives_them) {
    g_autoptr(Json) report = report_of("freertos-tickless");
    check_all(report);
    check_sleeps(report);
}

static int64_t highest_level(Json *report, int64_t capacity) {
    for (size_t i = 0; i < json_length(report, "queues"); i++) {
        Json *queue = json_item(report, "queues", i);
        if (json_int(queue, "capacity") == capacity)
            return json_int(queue, "level_max");
    }
    return -1;
}

TEST(peaks_outlast_the_events_that_a_ring_overwrites) {
    g_autoptr(Json) whole = report_of("freertos-v11");
    g_autoptr(Json) ring = report_of("freertos-ring");
    assert_int_equal(FIGURE(ring, "heaps", "heap", "allocations"), 0);
    assert_int_equal(FIGURE(ring, "heaps", "heap", "peak_bytes"),
                     FIGURE(whole, "heaps", "heap", "peak_bytes"));
    assert_int_equal(FIGURE(ring, "stacks", "fullest deleted task", "used_bytes"),
                     FIGURE(whole, "stacks", "deep", "used_bytes"));
    assert_int_equal(highest_level(ring, 4), 4);
    assert_int_equal(highest_level(ring, 64), 24);
}

TEST(a_debug_build_takes_little_stack) {
    g_autoptr(Json) report = report_of("freertos-debug");
    assert_in_range(FIGURE(report, "stacks", "mail reader", "used_bytes"), 64, 400);
    assert_int_equal(wakes(report, "serial reader", "interrupt 16", "serial"), 1);
}

TEST(the_tick_count_restores_a_sleep_only_if_the_clock_stopped) {
    g_autoptr(Json) report = report_of("freertos-stopped-clock");
    assert_in_range(FIGURE(report, "spans", "stopped", "max_ns"), 10 * MS, 10.1 * MS);
    assert_in_range(FIGURE(report, "spans", "running", "max_ns"), 9.2 * MS, 9.3 * MS);
}

TEST(the_tick_restores_time_that_an_idle_hook_slept_away) {
    g_autoptr(Json) report = report_of("freertos-idle-sleep");
    assert_in_range(FIGURE(report, "spans", "awake", "max_ns"), 99.9 * MS, 100.1 * MS);
    assert_in_range(FIGURE(report, "spans", "asleep", "max_ns"), 99.9 * MS, 100.1 * MS);
    g_auto(Run) run = RUN_TOOL("report", scratch_path("trace.bin"));
    assert_contains(run.err, "the clock stops while the processor sleeps");
}

TEST(tasks_past_the_table_are_traced_and_the_user_is_told) {
    g_autoptr(Json) report = report_of("freertos-many-tasks");
    check_objects(report);
    check_tasks(report);
    g_auto(Run) run = RUN_TOOL("report", scratch_path("trace.bin"));
    assert_contains(run.out, "raise TKS_FREERTOS_TASKS");
}

TEST(inheritance_and_stack_marks_show_but_not_empty_yields_or_stray_exits) {
    g_free(qemu_run("mps2-an385", "freertos-v11"));
    g_auto(Run) dump = RUN_TOOL("dump", scratch_path("trace.bin"));
    assert_contains(dump.out, "holder  inherited priority=3");
    assert_contains(dump.out, "holder  inherited priority=1");
    assert_false(
        g_regex_match_simple("begin +yields(?s:.*)switch(?s:.*)end +yields", dump.out, 0, 0));
    assert_false(g_regex_match_simple("isr_exit +interrupt 16", dump.out, 0, 0));
    assert_true(g_regex_match_simple("SysTick +stack +director", dump.out, 0, 0));
}

TEST(a_task_moves_between_two_cores) {
    g_free(qemu_run("mps2-an521", "freertos-smp"));
    g_autoptr(Json) report = TOOL_JSON("report", scratch_path("smp.bin"));
    assert_int_equal(json_length(report, "cores"), 2);
    assert_int_equal(FIGURE(report, "contexts", "rover", "runs"), 2);
    assert_string_equal(WORDS(report, "contexts", "IDLE1", "kind"), "idle");
    assert_string_equal(WORDS(report, "mutexes", "bus", "hold_max_by"), "holder");
    assert_int_equal(wakes(report, "rover", "holder", "bus"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_kernel_gave_the_known_figures),
        cmocka_unit_test(v11_gives_them),
        cmocka_unit_test(v10_gives_them_with_no_interrupt_hooks),
        cmocka_unit_test(tickless_idle_gives_them),
        cmocka_unit_test(peaks_outlast_the_events_that_a_ring_overwrites),
        cmocka_unit_test(a_debug_build_takes_little_stack),
        cmocka_unit_test(the_tick_count_restores_a_sleep_only_if_the_clock_stopped),
        cmocka_unit_test(the_tick_restores_time_that_an_idle_hook_slept_away),
        cmocka_unit_test(tasks_past_the_table_are_traced_and_the_user_is_told),
        cmocka_unit_test(inheritance_and_stack_marks_show_but_not_empty_yields_or_stray_exits),
        cmocka_unit_test(a_task_moves_between_two_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
