#include "support/qemu.h"

TEST(the_inversion_is_explained_from_8_kb_of_ram) {
    g_autoptr(GStrvBuilder) command = qemu_command("mps2-an385", "demo");
    g_strv_builder_add_many(command, "-icount", "shift=5,sleep=off", NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(Run) qemu = run_program((const char *const *)words);
    assert_int_equal(qemu.status, 0);
    const char *ram = scratch_path("demo.bin");
    g_autoptr(GMappedFile) bytes = g_mapped_file_new(ram, false, NULL);
    assert_int_equal(g_mapped_file_get_length(bytes), 8192);

    g_autoptr(Json) report = TOOL_JSON("report", ram, "--elf", firmware_path("demo"));
    Json *whole_run = json_named(report, "whole_run", "control");
    assert_in_range(json_int(whole_run, "count"), 29990, 30000);
    assert_in_range(json_int(whole_run, "misses"), 1, 60);

    g_autoptr(Json) account = TOOL_JSON("explain", ram, "--elf", firmware_path("demo"));
    /* The host sees the tick that woke the task, where the target only has its begin marks. */
    assert_in_range(json_int(account, "response_ns") - json_int(whole_run, "response_max_ns"), 0,
                    20000);
    const char *summary = json_text(account, "summary");
    assert_contains(summary, "Priority inversion");
    assert_contains(summary, "mutex bus, held by logger");
    assert_contains(summary, "telemetry");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_inversion_is_explained_from_8_kb_of_ram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
