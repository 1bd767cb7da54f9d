/* What the compilers and linkers make of the drop-in. Nothing is run. */
#include "support/test.h"

#include <stdio.h>

#define DROP_IN BUILD_DIR "/dist/tickscope.c"
#define GCC_M3 "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3"
#define GCC_M0 "arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus"
#define GCC_RV32 "riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 -ffreestanding"
#define CLANG_M3 "clang --target=arm-none-eabi -mcpu=cortex-m3 -ffreestanding"
#define CLANG_RV32 "clang --target=riscv32-unknown-elf -march=rv32imc -ffreestanding"
#define STRICT " -Wall -Wextra -Wshadow -Wundef -Wconversion -Wcast-align -pedantic -Werror"

/* Runs a compiler in the scratch folder. */
static Run compile(const char *format, ...) G_GNUC_PRINTF(1, 2);
static Run compile(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *command = g_strconcat(line, " -I'" BUILD_DIR "/dist'", NULL);
    return RUN("env", "-C", scratch_path("."), "sh", "-c", command);
}

static void assert_built(Run run) {
    if (run.status != 0)
        fail_msg("%s", run.err);
    run_clear(&run);
}

static char *symbols(const char *option, const char *file) {
    g_auto(Run) run = RUN("nm", option, scratch_path(file));
    assert_int_equal(run.status, 0);
    return g_steal_pointer(&run.out);
}

TEST(the_drop_in_is_clean_and_needs_nothing) {
    static const char *const compilers[] = {GCC_M3 " -O2", GCC_M0 " -Os", GCC_M0 " -O0",
                                            GCC_RV32 " -Os", CLANG_M3 " -Oz"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        assert_built(compile("%s -std=c11" STRICT " -c '" DROP_IN "' -o drop_in.o", compilers[i]));
        g_autofree char *undefined = symbols("--undefined-only", "drop_in.o");
        if (*undefined)
            fail_msg("%s needs %s", compilers[i], undefined);
    }
}

#define PROGRAM(body)                          \
    "#include <tickscope.h>\n"                 \
    "int work(int value, const char *text);\n" \
    "int work(int value, const char *text) {\n" body "return value + *text;\n}\n"

#define MACROS                                                                         \
    "TKS_SCOPE(\"a\"); TKS_BEGIN(\"b\"); TKS_END(); TKS_INSTANT_WITH(\"c\", value);\n" \
    "TKS_COUNTER(\"d\", value++); TKS_LOG(\"%d %s\", value, text); TKS_FRAME();\n"     \
    "TKS_ZONE(\"e\", 1); TKS_ZONE_BEGIN(\"f\", 2); TKS_ZONE_END();\n"

#define FUNCTIONS                                                                                 \
    "static uint32_t buffer[2048];\n"                                                             \
    "tks_config config = {buffer, sizeof buffer, 1, TKS_RING};\n"                                 \
    "tks_start(&config); tks_task_create(1, \"task\", 1); tks_task_switch(1); TKS_ISR_ENTER();\n" \
    "tks_object_give(2, 3); tks_wake(1); tks_drain(buffer, 4); tks_stop();\n"

static GBytes *image_of(const char *options, const char *source) {
    scratch_file("work.c", source, -1);
    assert_built(compile(
        GCC_M3 " %s -DTKS_ENABLED=0 -nostdlib -e work work.c '" DROP_IN "' -o work.elf", options));
    g_auto(Run) run = RUN("arm-none-eabi-size", scratch_path("work.elf"));
    return g_bytes_new(run.out, strlen(run.out));
}

TEST(disabled_leaves_nothing) {
    g_autoptr(GBytes) plain = image_of("-O2", PROGRAM(""));
    g_autoptr(GBytes) traced = image_of("-O2", PROGRAM(MACROS FUNCTIONS));
    assert_true(g_bytes_equal(plain, traced));
    g_autoptr(GBytes) plain_unoptimised = image_of("-O0", PROGRAM(""));
    g_autoptr(GBytes) traced_unoptimised = image_of("-O0", PROGRAM(MACROS));
    assert_true(g_bytes_equal(plain_unoptimised, traced_unoptimised));
    g_autofree char *names = symbols("--defined-only", "work.elf");
    assert_null(strstr(names, "tks_"));
}

TEST(the_header_is_clean_in_c_and_cpp) {
    scratch_file("work.c", PROGRAM(MACROS FUNCTIONS), -1);
    static const char *const compilers[] = {GCC_M3 " -std=c11", GCC_M3 " -xc++ -std=c++11",
                                            CLANG_M3 " -std=c11", CLANG_M3 " -xc++ -std=c++20"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++)
        for (int enabled = 0; enabled <= 1; enabled++)
            assert_built(compile("%s -O1" STRICT " -DTKS_ENABLED=%d -DTKS_CATEGORY=mine -c work.c",
                                 compilers[i], enabled));
}

TEST(logs_are_checked_like_printf) {
    scratch_file("work.c", PROGRAM("TKS_LOG(\"%s\", value);"), -1);
    g_auto(Run) run = compile(GCC_M3 " -Wall -Werror -c work.c");
    assert_int_not_equal(run.status, 0);
    assert_contains(run.err, "format");
}

static bool links_with_sites(const char *compiler, unsigned count) {
    g_autoptr(GString) source = g_string_new("#include <tickscope.h>\nvoid work(void) {\n");
    for (unsigned i = 0; i < count; i++)
        g_string_append(source, "TKS_INSTANT(\"one more\");\n");
    scratch_file("many.c", g_string_append(source, "}\n")->str, -1);
    g_auto(Run) run =
        compile("%s -nostdlib -Wl,-e,work many.c '" DROP_IN "' -o many.elf", compiler);
    if (run.status != 0)
        assert_contains(run.err, "tks_site");
    return run.status == 0;
}

TEST(one_site_too_many_fails_the_link) {
    static const char *const compilers[] = {GCC_M3, GCC_RV32, CLANG_M3 " -fuse-ld=lld",
                                            CLANG_RV32 " -fuse-ld=lld -mno-relax",
                                            GCC_M3 " -DTKS_NAMES_IN_FLASH=0"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        assert_true(links_with_sites(compilers[i], 2048));
        if (links_with_sites(compilers[i], 2049))
            fail_msg("%s let it through", compilers[i]);
    }
    assert_true(links_with_sites(GCC_M3 " -DTKS_ID_BITS=13", 2049));
}

TEST(a_clock_that_would_give_wrong_times_stops_the_build) {
    static const char *const cases[][3] = {
        {"tickscope.h", "-DTKS_CORES=2 '-DTKS_CORE_ID()=0'", "TKS_SYNC_POINTS"},
        {"tickscope_threadx.h", "-DTX_ENABLE_WFI", "TKS_CLOCK_SLEEPS=0"},
        {"tickscope_chibios.h", "-DCORTEX_ENABLE_WFI_IDLE=1", "TKS_CLOCK_SLEEPS=0"}};
    scratch_file("empty.c", "", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command =
            g_strdup_printf(GCC_M3 " -E empty.c -include %s %s", cases[i][0], cases[i][1]);
        g_auto(Run) refused = compile("%s", command);
        assert_int_not_equal(refused.status, 0);
        assert_contains(refused.err, cases[i][2]);
        assert_built(compile("%s -D%s", command, cases[i][2]));
        assert_built(compile("%s -DTKS_CLOCK_ADDRESS=0x40000000", command));
    }
}

/* Many vendors' scripts put .data straight after .text, where a new section would collide. */
TEST(a_linker_script_needs_no_change) {
    scratch_file("work.c", PROGRAM(MACROS FUNCTIONS), -1);
    scratch_file("vendor.ld",
                 "MEMORY { FLASH (rx) : ORIGIN = 0, LENGTH = 256K\n"
                 "         RAM (rw) : ORIGIN = 0x20000000, LENGTH = 64K }\n"
                 "SECTIONS { .text : { *(.text*) *(.rodata*) . = ALIGN(4); _etext = .; } > FLASH\n"
                 "           .data : AT(_etext) { *(.data*) } > RAM\n"
                 "           .bss : { *(.bss*) } > RAM\n"
                 "           /DISCARD/ : { *(.ARM.exidx*) } }\n",
                 -1);
    static const char *const compilers[] = {GCC_M3, CLANG_M3 " -fuse-ld=lld"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++)
        assert_built(
            compile("%s -DTKS_CATEGORY=mine -nostdlib -Wl,-e,work,-T,vendor.ld work.c '" DROP_IN
                    "' -o work.elf",
                    compilers[i]));
}

/* Zephyr compiles as C99 unless told otherwise, and warns of sections that it does not know. */
TEST(the_zephyr_module_places_every_section) {
    scratch_file("work.c", PROGRAM(MACROS FUNCTIONS), -1);
    scratch_file("zephyr.ld",
                 "SECTIONS { .text 0x1000 : { *(.text*) } .rodata : { *(.rodata*) }\n"
                 "           .data : { *(.data*) } .bss : { *(.bss*) }\n"
                 "           INCLUDE \"" SOURCE_DIR "/zephyr/sections.ld\" }\n",
                 -1);
    for (int in_flash = 0; in_flash <= 1; in_flash++) {
        g_auto(Run) run =
            compile(GCC_M3 " -std=c99 -Os -Wall -Werror -DTKS_NAMES_IN_FLASH=%d "
                           "-nostdlib -Wl,-e,work,-T,zephyr.ld,--orphan-handling=warn "
                           "work.c '" DROP_IN "' -o work.elf",
                    in_flash);
        assert_int_equal(run.status, 0);
        assert_false(g_regex_match_simple("orphan section .\\.?tks_", run.err, 0, 0));
    }
}

TEST(the_zephyr_module_compiles_calls_away_when_it_is_off) {
    scratch_file("work.c", PROGRAM(MACROS FUNCTIONS), -1);
    assert_built(compile(GCC_M3 " -std=c99 -Os -Wall -Werror -I'" SOURCE_DIR
                                "/zephyr/include' -c work.c -o work.o"));
    g_autofree char *undefined = symbols("--undefined-only", "work.o");
    assert_null(strstr(undefined, "tks_"));
}

int main(void) {
    static const char *const tools[] = {"arm-none-eabi-gcc", "riscv64-unknown-elf-gcc", "clang",
                                        "ld.lld"};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *found = g_find_program_in_path(tools[i]);
        if (!found) {
            printf("skipped: %s is missing\n", tools[i]);
            return 77;
        }
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_drop_in_is_clean_and_needs_nothing),
        cmocka_unit_test(disabled_leaves_nothing),
        cmocka_unit_test(the_header_is_clean_in_c_and_cpp),
        cmocka_unit_test(a_linker_script_needs_no_change),
        cmocka_unit_test(the_zephyr_module_places_every_section),
        cmocka_unit_test(the_zephyr_module_compiles_calls_away_when_it_is_off),
        cmocka_unit_test(logs_are_checked_like_printf),
        cmocka_unit_test(a_clock_that_would_give_wrong_times_stops_the_build),
        cmocka_unit_test(one_site_too_many_fails_the_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
