/* The display example, on QEMU's Cortex-M3. */
#include "frames/picture.h"
#include "support/qemu.h"

#define HITCH_PIXEL "\xFF\x5D\x5D"

TEST(the_hitch_is_on_the_display_and_in_the_trace) {
    g_autoptr(GStrvBuilder) command = qemu_command("mps2-an385", "display");
    g_strv_builder_add_many(command, "-serial", "null", "-icount", "shift=3,sleep=off", NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(Run) run = run_program((const char *const *)words);
    assert_int_equal(run.status, 0);
    assert_in_range(picture_longest_run(scratch_path("display.ppm"), HITCH_PIXEL), 100, 200);

    const char *trace = scratch_path("display.bin");
    g_autoptr(Json) report = TOOL_JSON("report", trace, "--elf", firmware_path("display"));
    Json *send = json_named(report, "spans", "send (DMA)");
    assert_in_range(json_int(send, "min_ns"), 10000000, 10100000);
    assert_in_range(json_int(send, "max_ns"), 10000000, 10100000);
    g_auto(Run) explained = RUN_TOOL("explain", trace, "--elf", firmware_path("display"));
    assert_contains(explained.out, "instance 44");
    assert_contains(explained.out, "own work: unpack icon");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hitch_is_on_the_display_and_in_the_trace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
