/* `record --locks` on semaphores, read-write locks, joins and sleeps. */
#include "support/test.h"

#define WAITER (BUILD_DIR "/tests/linux/linux-waiter")
#define TRACE scratch_path("run.tks")

static void record(const char *scenario, const char *option) {
    g_auto(Run) run = RUN_TOOL("record", "--locks", "-o", TRACE, option, WAITER, scenario);
    if (run.status != 0)
        fail_msg("status %d: %s", run.status, run.err);
}

static void assert_waits(const char *scenario, const char *row, const char *work) {
    const char *const options[] = {"--no-switches", "--"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        record(scenario, options[i]);
        g_auto(Run) run = RUN_TOOL("explain", TRACE, "--span", "wait");
        assert_contains(run.out, row);
        assert_contains(run.out, work);
        assert_null(strstr(run.out, "Deadlock"));
    }
}

TEST(a_wait_for_a_semaphore_names_its_poster) {
    assert_waits("semaphore", "blocked on semaphore done, woken by poster", "poster ran work");
    assert_waits("named_semaphore", "semaphore results, woken by poster", "poster ran work");
    g_autoptr(Json) report = TOOL_JSON("report", TRACE);
    Json *row = json_named(report, "queues", "results");
    assert_int_equal(json_int(row, "puts"), 1);
    assert_int_equal(json_int(row, "gets"), 1);
    assert_int_equal(json_int(row, "waits"), 1);
    assert_int_equal(json_int(row, "level_max"), 1);
}

TEST(a_join_names_the_thread) {
    assert_waits("join", "joining loader", "loader ran work");
}

TEST(a_reader_waits_for_the_writer) {
    assert_waits("behind_a_writer", "read-write lock table, released by writer", "writer ran work");
}

TEST(a_writer_waits_for_the_last_reader_and_only_its_own_hold_is_timed) {
    assert_waits("behind_readers", "read-write lock table, released by last", "last ran work");
    g_autoptr(Json) report = TOOL_JSON("report", TRACE);
    Json *row = json_named(report, "mutexes", "table");
    assert_int_equal(json_int(row, "locks"), 1);
    assert_string_equal(json_text(row, "hold_max_by"), "linux-waiter");
    assert_int_equal(json_int(row, "hold_total_ns"), json_int(row, "hold_max_ns"));
}

TEST(nobody_ends_a_wait_that_times_out) {
    record("gives_up", "--");
    g_autoptr(Json) report = TOOL_JSON("report", TRACE);
    assert_int_equal(json_int(json_named(report, "mutexes", "table"), "failures"), 1);
    g_auto(Run) run = RUN_TOOL("explain", TRACE, "--span", "wait");
    assert_contains(run.out, "read-write lock table, with no known holder");
    assert_null(strstr(run.out, "released by"));
}

TEST(memory_that_passes_to_another_sort_of_object_is_a_new_object) {
    record("reuses_memory", "--");
    g_autoptr(Json) report = TOOL_JSON("report", TRACE);
    assert_int_equal(json_length(report, "mutexes"), 2);
    assert_int_equal(json_length(report, "queues"), 1);
    assert_string_equal(json_text(json_item(report, "queues", 0), "kind"), "semaphore");
}

TEST(timer_slack_is_sleep) {
    record("slack", "--no-switches");
    g_autoptr(Json) json = TOOL_JSON("explain", TRACE, "--span", "wait");
    assert_string_equal(json_text(json_item(json, "causes", 0), "kind"), "sleep");
    g_auto(Run) report = RUN_TOOL("report", TRACE);
    assert_contains(report.out, "with --locks");
}

TEST(the_program_behaves_as_it_does_alone) {
    g_auto(Run) alone = RUN(WAITER, "behaves");
    assert_string_equal(alone.err, "");
    assert_int_equal(alone.status, 0);
    record("behaves", "--");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_for_a_semaphore_names_its_poster),
        cmocka_unit_test(a_join_names_the_thread),
        cmocka_unit_test(a_reader_waits_for_the_writer),
        cmocka_unit_test(a_writer_waits_for_the_last_reader_and_only_its_own_hold_is_timed),
        cmocka_unit_test(nobody_ends_a_wait_that_times_out),
        cmocka_unit_test(memory_that_passes_to_another_sort_of_object_is_a_new_object),
        cmocka_unit_test(timer_slack_is_sleep),
        cmocka_unit_test(the_program_behaves_as_it_does_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
