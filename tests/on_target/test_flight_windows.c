#include "support/test.h"

#define LOOP BUILD_DIR "/tests/flight-loop"

TEST(a_flight_recorder_keeps_the_worst_instance_and_its_contract) {
    const char *path = scratch_path("flight");
    g_autofree char *setting = g_strdup_printf("TICKSCOPE_FLIGHT=%s,512K", path);
    g_auto(Run) run = RUN("env", setting, LOOP);
    assert_contains(run.out, "step 3000 missed");
    g_autoptr(Json) report = TOOL_JSON("report", path);
    assert_int_equal(json_int(json_named(report, "spans", "stall"), "count"), 1);
    assert_int_equal(json_int(json_named(report, "instants", "beside the miss"), "count"), 1);
    assert_true(json_int(json_named(report, "jobs", "step"), "count") < 10000);
    assert_int_equal(json_int(json_named(report, "jobs", "step"), "deadline_ns"), 400000000);
    assert_int_equal(json_int(json_named(report, "whole_run", "step"), "count"), 50000 / 64 * 64);
    g_auto(Run) explained = RUN_TOOL("explain", path);
    assert_contains(explained.out, "instance 3000");
    assert_contains(explained.out, "stall");
}

TEST(jobs_are_timed_with_no_reader) {
    g_auto(Run) run = RUN(LOOP);
    assert_contains(run.out, "step 3000 missed");
    assert_contains(run.out, "50000 ran");
}

static void assert_inconclusive(const char *mode, const char *cause) {
    const char *path = scratch_path(mode);
    g_autofree char *setting = g_strdup_printf("TICKSCOPE_FLIGHT=%s,256K", path);
    g_auto(Run) run = RUN("env", setting, (LOOP), mode);
    assert_string_equal(run.err, "");
    g_auto(Run) report = RUN_TOOL("report", path);
    assert_contains(report.out, cause);
    g_auto(Run) check =
        RUN_TOOL("check", path, "--budgets",
                 scratch_file("b.ini", "[job step]\nmax = 1000s\nmisses = 1000", -1));
    assert_int_equal(check.status, 3);
}

TEST(what_a_flight_recorder_cannot_know_does_not_pass) {
    assert_inconclusive("child", "processes overwritten");
    assert_inconclusive("dies", "died in: step");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flight_recorder_keeps_the_worst_instance_and_its_contract),
        cmocka_unit_test(jobs_are_timed_with_no_reader),
        cmocka_unit_test(what_a_flight_recorder_cannot_know_does_not_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
