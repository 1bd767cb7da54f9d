/* The Linux recorder with threads coming and going: under ThreadSanitizer, and on AArch64. */
#include "crowd.h"
#include "support/test.h"

#define WAVES 100
#define CROWD G_STRINGIFY(WAVES)
#define PROGRAM scratch_path("crowd")
#define FLIGHT scratch_path("flight")

static void build_crowd(const char *compiler, const char *options) {
    const char *script = "$0 -O1 -g1 -D_GNU_SOURCE -Irecorder/include tests/threads/crowd.c $1 "
                         "-pthread -o \"$2\"";
    need_program(compiler);
    g_auto(Run) run = RUN("env", "-C", SOURCE_DIR, "sh", "-c", script, compiler, options, PROGRAM);
    assert_string_equal(run.err, "");
}

static void assert_whole(Run run, const char *trace) {
    g_auto(Run) ended = run;
    if (ended.status != 0)
        fail_msg("status %d: %s", ended.status, ended.err);
    assert_string_equal(ended.out, CROWD "\n");
    g_autoptr(Json) report = TOOL_JSON("report", trace);
    assert_int_equal(json_int(report, "lost_events"), 0);
    assert_int_equal(json_int(json_named(report, "spans", "visit"), "count"),
                     WAVES * CROWD_THREADS * CROWD_SPANS);
    assert_int_equal(json_int(json_named(report, "jobs", "handed_over"), "count"), WAVES);
}

/* `runner` and its option start the program. */
static void assert_recorded(const char *runner, const char *option) {
    const char *trace = scratch_path("run.tks");
    assert_whole(RUN_TOOL("record", "-o", trace, "--", runner, option, PROGRAM, CROWD), trace);
}

static Run fly(const char *runner, const char *option, const char *size) {
    g_autofree char *setting = g_strconcat("TICKSCOPE_FLIGHT=", FLIGHT, ",", size, NULL);
    return RUN("env", setting, runner, option, PROGRAM, CROWD);
}

/* Addresses are not randomised, which an older sanitizer needs on a newer kernel. The recorder's
 * own code is watched in a flight recorder, where no other process passes memory between threads.
 * In the small one, blocks are used again. */
TEST(thread_sanitizer_finds_no_race_in_the_recorder) {
    build_crowd("gcc", "-fsanitize=thread " RECORDER_SOURCES);
    assert_whole(fly("setarch", "-R", "64M"), FLIGHT);
    g_auto(Run) small = fly("setarch", "-R", "512K");
    assert_string_equal(small.err, "");
    assert_int_equal(small.status, 0);
}

TEST(nor_in_a_program_that_links_the_library) {
    g_auto(Run) library = RUN("sh", "-c", "gcc -O1 -D_GNU_SOURCE -I$0/recorder/include -r -o $1 $2",
                              SOURCE_DIR, scratch_path("recorder.o"), RECORDER_SOURCES);
    assert_string_equal(library.err, "");
    g_autofree char *options = g_strconcat("-fsanitize=thread ", scratch_path("recorder.o"), NULL);
    build_crowd("gcc", options);
    assert_recorded("setarch", "-R");
}

TEST(it_records_on_aarch64) {
    build_crowd("aarch64-linux-gnu-gcc", "-static " RECORDER_SOURCES);
    assert_recorded("qemu-aarch64", "--");
    assert_whole(fly("qemu-aarch64", "--", "64M"), FLIGHT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thread_sanitizer_finds_no_race_in_the_recorder),
        cmocka_unit_test(nor_in_a_program_that_links_the_library),
        cmocka_unit_test(it_records_on_aarch64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
