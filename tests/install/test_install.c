/* Each way of getting tickscope, used by a project outside the checkout. */
#include "support/test.h"

#define RECORD(tool, folder) \
    tool " record --locks -o run.tks -- " folder "/program >&2 && " tool " report run.tks --json"
#define RUN_FIRMWARE(tool, folder)                                                            \
    "timeout 60 qemu-system-arm -M mps2-an385 -display none -monitor none -serial null "      \
    "-semihosting -kernel " folder "/program && " tool " report ram.bin --json --elf " folder \
    "/program"
#define BUILT_TOOL "\"$BUILD/tickscope\""

/* With a pkg-config that always fails, as on a machine that has none of the host's libraries. */
#define BUILD_PROJECT(folder, options)                                    \
    "PKG_CONFIG=false cmake -S project -B " folder " " options " >&2 && " \
    "cmake --build " folder " >&2 && "
#define FOR_CORTEX_M                                                    \
    " -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc" \
    " -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"                   \
    " '-DCMAKE_C_FLAGS=-mthumb -mcpu=cortex-m3 -ffreestanding -O1'"

/* Runs in the scratch folder, and returns what it printed. */
static char *shell(const char *script) {
    g_auto(Run) run = RUN("env", "-C", scratch_path("."), "bash", "-ec", script);
    if (run.status != 0)
        fail_msg("%s\nended with %d: %s%s", script, run.status, run.out, run.err);
    return g_steal_pointer(&run.out);
}

static void assert_prints(const char *script, const char *part) {
    g_autofree char *text = shell(script);
    assert_contains(text, part);
}

static void assert_reports_the_steps(const char *script) {
    g_autofree char *text = shell(script);
    g_autoptr(Json) report = json_parse(text);
    assert_int_equal(json_int(json_named(report, "spans", "step"), "count"), 5);
}

/* The prefix is moved after the install, and the repository is made from the source archive. */
static int prepare(G_GNUC_UNUSED void **state) {
    g_setenv("SOURCE", SOURCE_DIR, true);
    g_setenv("BUILD", BUILD_DIR, true);
    g_setenv("CC", USER_COMPILER, true);
    g_setenv("CFLAGS", USER_FLAGS, true);
    g_free(shell("cp -r \"$SOURCE/tests/install/project\" . && "
                 "cp -r \"$SOURCE/examples/boards\" project && "
                 "cmake --install \"$BUILD\" --prefix first && mv first prefix && "
                 "cpack --config \"$BUILD/CPackSourceConfig.cmake\" -B \"$PWD/out\" && "
                 "tar xf out/tickscope-*.tar.gz && mv tickscope-* source && cd source && "
                 "git init -qb main && git add -A && git -c user.name=test -c user.email= "
                 "-c commit.gpgsign=false commit -qnm source"));
    return 0;
}

TEST(a_prefix_serves_cmake_and_pkg_config) {
    assert_reports_the_steps(BUILD_PROJECT("found", "-DCMAKE_PREFIX_PATH=\"$PWD/prefix\"")
                                 RECORD("prefix/bin/tickscope", "found"));
    assert_reports_the_steps(
        "export PKG_CONFIG_PATH=$(dirname $(find prefix -name tickscope.pc)) && mkdir plain && "
        "$CC $CFLAGS project/program.c $(pkg-config --cflags --libs tickscope) -o plain/program "
        "&& " RECORD("prefix/bin/tickscope", "plain"));
    assert_prints("prefix/bin/tickscope dump run.tks", "sleep"); /* which --locks added */
    assert_prints("prefix/bin/tickscope demo", "control");
}

TEST(a_prefix_serves_firmware) {
    need_program("arm-none-eabi-gcc");
    need_program("qemu-system-arm");
    assert_reports_the_steps(
        BUILD_PROJECT("dropped", "-Dtickscope_DIR=\"$PWD/$(dirname $(find prefix -name "
                                 "tickscope-config.cmake))\"" FOR_CORTEX_M)
            RUN_FIRMWARE("prefix/bin/tickscope", "dropped"));
}

TEST(the_debian_package_holds_it_all_and_names_its_libraries) {
    need_program("dpkg-shlibdeps");
    assert_prints("cpack --config \"$BUILD/CPackConfig.cmake\" -B \"$PWD/out\" >&2 && "
                  "dpkg-deb -x out/*.deb root && dpkg-deb -f out/*.deb Depends",
                  "libzstd1");
    assert_reports_the_steps(BUILD_PROJECT("packaged", "-DCMAKE_PREFIX_PATH=\"$PWD/root/usr\"")
                                 RECORD("root/usr/bin/tickscope", "packaged"));
}

TEST(the_source_archive_is_whole_and_can_be_a_subdirectory) {
    g_free(shell("test ! -e source/build && test -x source/cmake/install-packages && "
                 "for folder in bench cmake docs examples host recorder tests viewer; do "
                 "diff -r \"$SOURCE/$folder\" source/$folder; done"));
    assert_reports_the_steps(
        "git clone -q \"file://$PWD/source\" project/tickscope && " BUILD_PROJECT(
            "within", "-DFOLDER=tickscope") RECORD(BUILT_TOOL, "within"));
}

TEST(fetch_content_takes_a_git_url) {
    assert_reports_the_steps(BUILD_PROJECT("fetched", "-DGIT_URL=\"file://$PWD/source\"")
                                 RECORD(BUILT_TOOL, "fetched"));
}

TEST(firmware_needs_no_library_of_the_host) {
    need_program("arm-none-eabi-gcc");
    need_program("qemu-system-arm");
    assert_reports_the_steps(BUILD_PROJECT("cross", "-DGIT_URL=\"file://$PWD/source\"" FOR_CORTEX_M)
                                 RUN_FIRMWARE(BUILT_TOOL, "cross"));
}

TEST(the_man_page_is_clean_and_has_the_options) {
    need_program("man");
    assert_prints("MANWIDTH=100 man --warnings -l prefix/share/man/man1/tickscope.1 2>warnings && "
                  "! grep troff warnings",
                  "--write-budgets FILE");
}

#define BASH_COMPLETES(words, before, word)                                                   \
    ". prefix/share/bash-completion/completions/tickscope; COMP_WORDS=(tickscope " words      \
    "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); set +e; _tickscope tickscope " word " " before \
    "; echo \"[${COMPREPLY[*]}]\""

TEST(bash_completes_commands_options_and_formats) {
    assert_prints(BASH_COMPLETES("exp", "tickscope", "exp"), "[explain export]");
    assert_prints(BASH_COMPLETES("check a.tks --bud", "a.tks", "--bud"), "[--budgets]");
    assert_prints(BASH_COMPLETES("export --format p", "--format", "p"), "[perfetto]");
    assert_prints(BASH_COMPLETES("report ru", "report", "ru"), "[]");
}

/* zsh completes only on a terminal, so one zsh types into another. */
TEST(zsh_completes_commands_options_and_formats) {
    need_program("zsh");
    scratch_file("type.zsh",
                 "zmodload zsh/zpty; zpty inner TERM=dumb zsh -f\n"
                 "zpty -w inner 'fpath+=($PWD/prefix/share/zsh/site-functions); "
                 "autoload compinit; compinit -uD; tickscope() { echo \"[$*]\"; exit }'\n"
                 "zpty -w inner $'tickscope expo\\t--form\\tperf\\t--fro\\tsys\\t'\n"
                 "zpty -r inner\n",
                 -1);
    assert_prints("timeout 120 zsh -f type.zsh", "[export --format=perfetto --from=systemview]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_serves_cmake_and_pkg_config),
        cmocka_unit_test(a_prefix_serves_firmware),
        cmocka_unit_test(the_debian_package_holds_it_all_and_names_its_libraries),
        cmocka_unit_test(the_source_archive_is_whole_and_can_be_a_subdirectory),
        cmocka_unit_test(fetch_content_takes_a_git_url),
        cmocka_unit_test(firmware_needs_no_library_of_the_host),
        cmocka_unit_test(the_man_page_is_clean_and_has_the_options),
        cmocka_unit_test(bash_completes_commands_options_and_formats),
        cmocka_unit_test(zsh_completes_commands_options_and_formats),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
