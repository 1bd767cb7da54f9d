/* The manual against the product: its C compiles, its commands and options exist, its links lead
 * somewhere. The queries of sql.md are run by the test of `sql`. */
#include "support/test.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static int faults;
#define FAULT(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), faults++)

typedef void MatchCheck(const char *page, const char *match);

static void check_matches(const char *pattern, MatchCheck *check) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    glob_t pages;
    size_t count = 0;
    faults = 0;
    assert_int_equal(glob(SOURCE_DIR "/{,docs/}*.md", GLOB_BRACE, NULL, &pages), 0);
    for (char **page = pages.gl_pathv; *page; page++) {
        g_autofree char *text = NULL;
        g_autoptr(GMatchInfo) matches = NULL;
        assert_true(g_file_get_contents(*page, &text, NULL, NULL));
        for (g_regex_match(regex, text, 0, &matches); g_match_info_matches(matches);
             g_match_info_next(matches, NULL), count++) {
            g_autofree char *match = g_match_info_fetch(matches, 1);
            check(*page, match);
        }
    }
    globfree(&pages);
    assert_true(count > 10);
    assert_int_equal(faults, 0);
}

/* An example may be a file or a few statements, and for firmware or for Linux. */
static void check_example(const char *page, const char *code) {
    g_autofree char *statements = g_strconcat("int example(void) {\n", code, "\n}\n", NULL);
    const char *forms[] = {code, statements};
    const char *compilers[] = {"arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -ffreestanding", "gcc"};
    g_autoptr(GString) messages = g_string_new(NULL);
    for (size_t i = 0; i < 4; i++) {
        g_autofree char *script =
            g_strconcat(compilers[i / 2],
                        " -fsyntax-only -Werror=implicit -Werror=format -Werror=int-conversion "
                        "-Werror=incompatible-pointer-types "
                        "-DconfigUSE_TRACE_FACILITY=1 -I \"$1/dist\" -I \"$2/recorder/ports\" "
                        "-include \"$2/tests/docs/reader.h\" \"$0\"",
                        NULL);
        g_auto(Run) run = RUN("sh", "-c", script, scratch_file("example.c", forms[i % 2], -1),
                              BUILD_DIR, SOURCE_DIR);
        if (run.status == 0)
            return;
        g_string_append(messages, run.err);
    }
    FAULT("an example in %s does not compile:\n%s\n%s", page, code, messages->str);
}

TEST(the_c_examples_compile) {
    check_matches("^ *```c\n(.*?)^ *```", check_example);
}

static void check_command(const char *page, const char *line) {
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    static GHashTable *helps;
    helps = helps ? helps : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(helps, words[0])) {
        g_auto(Run) run = RUN_TOOL(words[0], "--help");
        if (run.status != 0)
            FAULT("%s: there is no command '%s'", page, words[0]);
        g_hash_table_insert(helps, g_strdup(words[0]), g_steal_pointer(&run.out));
    }
    for (char **word = words + 1; *word && strcmp(*word, "--") != 0; word++) {
        g_autofree char *option = g_strdup_printf(" %.*s ", (int)strcspn(*word, "="), *word);
        if (g_str_has_prefix(*word, "--") && !strstr(g_hash_table_lookup(helps, words[0]), option))
            FAULT("%s: '%s' has no option%s", page, words[0], option);
    }
}

TEST(the_commands_and_their_options_exist) {
    check_matches(
        "(?:^\\$ |^|`|build/|run: )tickscope ([a-z]+(?:(?: -| [^ \n]*[./:])[^`\n|#&>]*|(?=`)))",
        check_command);
}

static void check_link(const char *page, const char *link) {
    g_auto(GStrv) parts = g_strsplit(link, "#", 2);
    g_autofree char *folder = g_path_get_dirname(page);
    g_autofree char *path = *parts[0] ? g_build_filename(folder, parts[0], NULL) : g_strdup(page);
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        FAULT("%s links to %s, which does not exist", page, link);
    if (!parts[1] || !g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_auto(GStrv) words = g_strsplit(parts[1], "-", -1);
    g_autofree char *joined = g_strjoinv("\\W+", words);
    g_autofree char *heading = g_strconcat("^#+ \\W*", joined, "\\W*$", NULL);
    if (!g_regex_match_simple(heading, text, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0))
        FAULT("%s links to %s, which is no heading", page, link);
}

TEST(the_links_lead_somewhere) {
    check_matches("\\]\\((?!https:)([^) ]+)\\)", check_link);
}

TEST(the_first_trace_on_qemu_runs_as_written) {
    need_program("qemu-system-arm");
    need_program("gdb-multiarch");
    g_autofree char *page = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GRegex) regex =
        g_regex_new("```c\n(.*?)```.*```sh\n(arm-none.*?)```", G_REGEX_DOTALL, 0, NULL);
    assert_true(g_file_get_contents(SOURCE_DIR "/docs/bare-metal.md", &page, NULL, NULL));
    assert_true(g_regex_match(regex, page, 0, &match));
    g_autofree char *program = g_match_info_fetch(match, 1);
    g_autofree char *commands = g_match_info_fetch(match, 2);
    g_auto(Run) run =
        RUN("bash", "-ec", "cd \"${0%/*}\"; ln -s \"$1\" build; ln -s \"$2/examples\"; eval \"$3\"",
            scratch_file("main.c", program, -1), BUILD_DIR, SOURCE_DIR, commands);
    assert_int_equal(run.status, 0);
    assert_true(g_regex_match_simple("\n  filter +100 +[1-9]", run.out, 0, 0));
    assert_contains(run.out, "done after 100 samples");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_c_examples_compile),
        cmocka_unit_test(the_commands_and_their_options_exist),
        cmocka_unit_test(the_links_lead_somewhere),
        cmocka_unit_test(the_first_trace_on_qemu_runs_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
