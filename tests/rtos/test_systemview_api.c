/* SystemView's API on our recorder: target/systemview.c, read from RAM and as a stream. */
#include "rows.h"
#include "support/qemu.h"

static void check_report(const char *path, const char *elf) {
    g_autoptr(Json) report = TOOL_JSON("report", path, "--elf", elf);
    assert_int_equal(FIGURE(report, "contexts", "worker", "priority"), 3);
    assert_int_equal(FIGURE(report, "contexts", "late", "priority"), 6);
    assert_int_equal(FIGURE(report, "contexts", "uart", "runs"), 1);
    assert_int_equal(wakes(report, "worker", "uart", "sleep"), 1);
    assert_int_equal(FIGURE(report, "stacks", "late", "headroom_bytes"), 412);
    assert_int_equal(FIGURE(report, "spans", "filter", "count"), 1);
    assert_int_equal(FIGURE(report, "spans", "blink", "count"), 1);
    assert_int_equal(FIGURE(report, "spans", "Send", "count"), 2);
    assert_int_equal(FIGURE(report, "instants", "Send", "count"), 1);
    assert_int_equal(FIGURE(report, "instants", "native", "count"), 1);
    assert_int_equal(FIGURE(report, "queues", "mail", "puts"), 1);
    assert_float_equal(json_number(json_named(report, "counters", "volts"), "max"), 3.5, 0);
    assert_int_equal(json_int(json_item(report, "heaps", 0), "unfreed_bytes"), 30);
}

static void check_dump(const char *path, const char *elf) {
    static const char *const parts[] = {"len=300",   "arg9=1000", "attic",    "-5% of 00ab",
                                        "50% is 7!", "100% sure", "plain %d", "heard"};
    g_auto(Run) dump = RUN_TOOL("dump", path, "--elf", elf);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_contains(dump.out, parts[i]);
    g_auto(GStrv) pieces = g_regex_split_simple("name=\"?hall\"? channel=-11", dump.out, 0, 0);
    assert_int_equal(g_strv_length(pieces) - 1, 8);
    assert_null(strstr(dump.out, "muted"));
    assert_string_equal(dump.err, "");
}

TEST(every_call_shows_by_name_after_the_ring_has_wrapped) {
    g_free(qemu_run("mps2-an385", "systemview-api"));
    for (const char *const *name = (const char *const[]){"ring.bin", "trace.bin", NULL}; *name;
         name++) {
        check_report(scratch_path(*name), firmware_path("systemview-api"));
        check_dump(scratch_path(*name), firmware_path("systemview-api"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_shows_by_name_after_the_ring_has_wrapped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
