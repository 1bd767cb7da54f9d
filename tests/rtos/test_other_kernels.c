/* The ThreadX, ChibiOS and Zephyr adapters, on mocks that play the story in target/mock.h. */
#include "read/open.h"
#include "rows.h"
#include "support/qemu.h"
#include "support/script.h"

/* Returns the dump. */
static char *check_story(const char *image, const char *interrupt, int64_t high_priority) {
    g_free(qemu_run("mps2-an385", image));
    const char *paths[] = {scratch_path("trace.bin"), NULL};
    g_autoptr(Trace) trace = trace_open(paths, NULL, NULL);
    g_autoptr(Json) report = json_of_report(trace);
    assert_int_equal(trace->catalog->problem_count, 0);
    assert_int_equal(trace->catalog->low_priority_first,
                     high_priority < FIGURE(report, "contexts", "low", "priority"));
    assert_int_equal(FIGURE(report, "contexts", "high", "priority"), high_priority);
    assert_int_equal(FIGURE(report, "contexts", "high", "runs"), 3);
    assert_int_equal(FIGURE(report, "contexts", "second", "runs"), 1);
    assert_string_equal(WORDS(report, "contexts", "idle", "kind"), "idle");
    assert_int_equal(wakes(report, "high", interrupt, "semaphore"), 1);
    assert_int_equal(wakes(report, "high", "low", "bus"), 1);
    assert_string_equal(WORDS(report, "mutexes", "bus", "wait_max_by"), "high");
    g_auto(Run) dump = RUN_TOOL("dump", paths[0]);
    assert_contains(dump.out, "low  sleep");
    return g_steal_pointer(&dump.out);
}

TEST(threadx) {
    g_autofree char *dump = check_story("threadx", "interrupt 16", 1);
    assert_contains(dump, "low  inherited priority=1");
}

TEST(chibios) {
    g_autofree char *dump = check_story("chibios", "IRQ_Handler", 130);
    assert_contains(dump, "stack overflow");
    assert_null(strstr(dump, "after the halt"));
}

TEST(zephyr) {
    g_autofree char *dump = check_story("zephyr", "interrupt 16", 1);
    assert_contains(dump, "low  priority=1");
    assert_contains(dump, "SysTick");
    assert_true(g_regex_match_simple("aborting\\n.*exit +victim", dump, 0, 0));
    assert_true(g_regex_match_simple("switch +hasty\\n"
                                     "(.*block +hasty  object on=semaphore\\n.*isr_enter.*\\n"
                                     ".*ready +hasty\\n.*isr_exit.*\\n.*switch +hasty\\n){3}"
                                     ".*block +hasty  suspended",
                                     dump, 0, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threadx), cmocka_unit_test(chibios),
                                       cmocka_unit_test(zephyr)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
