/* What all commands share: usage, and input that is packed, piped or no trace at all. */
#include "support/test.h"

#include <string.h>

#define TRACE "[{\"ph\":\"X\",\"name\":\"work\",\"ts\":1,\"dur\":2,\"pid\":1,\"tid\":1}]"

/* In the script, $0 is the tool and $1 a small trace. */
static Run shell(const char *script) {
    return RUN("sh", "-c", script, TOOL_PATH, scratch_file("trace.json", TRACE, -1));
}

static void assert_refused(const char *script, const char *message) {
    g_auto(Run) run = shell(script);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, message);
}

TEST(bad_usage_and_bad_input_end_with_status_2) {
    assert_refused("$0", "Usage:");
    assert_refused("$0 reprot", "unknown command");
    assert_refused("$0 report", "needs TRACE");
    assert_refused("$0 report --jsn $1", "--jsn");
    assert_refused("$0 report --from ctf $1", "--from takes");
    assert_refused("$0 dump --since 5 $1", "no unit");
    assert_refused("$0 dump --kind spam $1", "'spam' is none of");
    assert_refused("$0 report $1.missing", "No such file");
    assert_refused("$0 report /", "is a folder");
    assert_refused("$0 report - </dev/null", "byte 0: the file is empty");
    assert_refused("echo words | $0 report -", "byte 0: not a trace");
    assert_refused("$0 report $1 >/dev/full", "No space left");
}

TEST(packed_and_piped_input_gives_the_same_report) {
    g_auto(Run) plain = shell("$0 report $1");
    assert_contains(plain.out, "work");
    for (const char *const *script =
             (const char *[]){"cat $1 | $0 report -", "gzip <$1 | $0 report -",
                              "zstd -q <$1 >$1.z && $0 report $1.z",
                              "(head -c 9 $1 | gzip; tail -c +10 $1 | gzip) | $0 report -", NULL};
         *script; script++) {
        g_auto(Run) run = shell(*script);
        assert_string_equal(run.out, plain.out);
        assert_string_equal(run.err, "");
    }
}

TEST(a_cut_archive_gives_what_it_holds_and_says_where) {
    g_auto(Run) run = shell("gzip <$1 | head -c -6 | $0 report -");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "work");
    assert_contains(run.err, "of the compressed file: it is cut short");
}

TEST(counters_are_dumped_whether_whole_or_not) {
    const char *path = scratch_file(
        "counters.json",
        "[{\"ph\":\"C\",\"name\":\"level\",\"ts\":1,\"pid\":1,\"args\":{\"value\":3}},"
        "{\"ph\":\"C\",\"name\":\"heat\",\"ts\":2,\"pid\":1,\"args\":{\"value\":2.5}}]",
        -1);
    g_auto(Run) run = RUN_TOOL("dump", path, "--kind", "counter");
    assert_contains(run.out, "level");
    assert_contains(run.out, "heat");
}

TEST(every_command_has_help_with_an_example) {
    g_auto(Run) overview = RUN_TOOL("--help");
    g_auto(GStrv) lines = g_strsplit(overview.out, "\n", -1);
    size_t count = 0;
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "  "))
            continue;
        g_autofree char *name = g_strndup(*line + 2, strcspn(*line + 2, " "));
        g_autofree char *example = g_strconcat("tickscope ", name, NULL);
        g_auto(Run) help = RUN_TOOL(name, "--help");
        assert_int_equal(help.status, 0);
        assert_contains(strstr(help.out, "\nExample: "), example);
        count++;
    }
    assert_true(count > 10);
}

TEST(an_elf_file_in_place_of_a_trace_is_named) {
    g_auto(Run) run = RUN_TOOL("report", (TOOL_PATH));
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "this is an ELF file; give it after --elf");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_usage_and_bad_input_end_with_status_2),
        cmocka_unit_test(packed_and_piped_input_gives_the_same_report),
        cmocka_unit_test(a_cut_archive_gives_what_it_holds_and_says_where),
        cmocka_unit_test(counters_are_dumped_whether_whole_or_not),
        cmocka_unit_test(every_command_has_help_with_an_example),
        cmocka_unit_test(an_elf_file_in_place_of_a_trace_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
