/* The stopwatch, compensation, sampling and function tracing, under QEMU's exact counts. */
#include "profiles.h"
#include "support/qemu.h"

#include <math.h>

typedef struct {
    const char *port, *board;
} Target;

typedef struct {
    char *printed;
    const char *trace, *elf;
} Ran;

static Ran run(const Target *target, const char *program) {
    g_autofree char *image = g_strdup_printf("cost-%s-%s", program, target->port);
    return (Ran){qemu_run(target->board, image), scratch_path("trace.bin"), firmware_path(image)};
}

static void ran_clear(Ran *ran) {
    g_free(ran->printed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ran, ran_clear)

#define REPORT(ran, ...) TOOL_JSON("report", (ran).trace, "--elf", (ran).elf, __VA_ARGS__)

static double printed(const Ran *ran, const char *key) {
    assert_contains(ran->printed, key);
    return g_ascii_strtod(strstr(ran->printed, key) + strlen(key), NULL);
}

static void assert_within_a_percent(const char *what, double measured, double truth) {
    print_message("%s: %+.3f%%\n", what, 100 * (measured / truth - 1));
    assert_true(fabs(measured / truth - 1) <= 0.01);
}

static void the_stopwatch_takes_its_probes_out(void **state) {
    g_auto(Ran) ran = run(*state, "watch");
    double bare = printed(&ran, "bare ns=");
    print_message("%s", ran.printed);
    assert_true(printed(&ran, "raw ns=") > 1.25 * bare);
    assert_within_a_percent("alone", printed(&ran, "probed ns="), bare);
    assert_within_a_percent("beside the trace", printed(&ran, "traced ns="), bare);
    assert_within_a_percent("with counters", printed(&ran, "counted ns="), bare);
    if (g_str_equal(((const Target *)*state)->board, "riscv-virt"))
        assert_within_a_percent("instructions", printed(&ran, "counted instructions="),
                                printed(&ran, "counted-bare instructions="));
    else
        assert_contains(ran.printed, "missing"); /* QEMU has no DWT */
}

static void the_report_takes_the_probes_out(void **state) {
    g_auto(Ran) ran = run(*state, "spans");
    g_autoptr(Json) raw = REPORT(ran, "--tree");
    g_autoptr(Json) report = REPORT(ran, "--tree", "--compensate");
    double bare = (double)figure(report, "spans", "bare", "total_ns");
    assert_true((double)figure(raw, "spans", "probed", "total_ns") > 1.25 * bare);
    assert_within_a_percent("spans", (double)figure(report, "spans", "probed", "total_ns"), bare);
    assert_int_equal(figure(report, "call_tree", "step", "total_ns"),
                     figure(report, "spans", "step", "total_ns"));
    assert_in_range(figure(report, "spans", "empty", "total_ns"), 0, 1000);
    assert_true(YAJL_IS_TRUE(json_member(json_named(raw, "spans", "empty"), "too_short")));
    assert_true(YAJL_IS_FALSE(json_member(json_named(raw, "spans", "bare"), "too_short")));
    if (g_str_equal(((const Target *)*state)->board, "riscv-virt"))
        assert_float_equal(
            json_number(json_named(raw, "span_counters", "instructions-per-cycle"), "ratio"), 1,
            0.01);
    else
        assert_string_equal(json_text(json_named(raw, "span_counters", "cycles"), "doubt"),
                            "missing");
}

static void samples_recover_a_split(void **state) {
    g_auto(Ran) ran = run(*state, "sampled");
    const char *copy = scratch_path("named.tks");
    g_auto(Run) cut = RUN_TOOL("cut", ran.trace, "--elf", ran.elf, "-o", copy);
    assert_int_equal(cut.status, 0);
    g_autoptr(Json) report = TOOL_JSON("report", copy);
    assert_split(report);
}

static void functions_are_traced_and_filtered(void **state) {
    g_auto(Ran) ran = run(*state, "functions");
    g_autoptr(Json) all = REPORT(ran, "--tree");
    assert_calls(all);
    g_autoptr(Json) shallow = REPORT(ran, "--max-depth", "3");
    assert_int_equal(figure(shallow, "spans", "fibonacci", "count"), 3);
    g_autoptr(Json) within = REPORT(ran, "--within", "fib*", "--max-depth", "3");
    assert_int_equal(json_length(within, "spans"), 1);
    assert_int_equal(figure(within, "spans", "fibonacci", "count"), 7);
    g_autoptr(Json) skipped = REPORT(ran, "--skip", "make_calls", "--tree");
    assert_int_equal(figure(skipped, "call_tree", "slow_part", "depth"), 1);
    g_autoptr(Json) slow = REPORT(ran, "--min-duration", "100ms");
    assert_int_equal(json_length(slow, "spans"), 2);
    assert_int_equal(json_length(slow, "unmatched"), 0);
    assert_int_equal(figure(slow, "spans", "make_calls", "self_ns"),
                     figure(all, "spans", "make_calls", "total_ns") -
                         figure(all, "spans", "slow_part", "total_ns"));
}

int main(void) {
    static Target m3 = {"m3", "mps2-an385"};
    static Target rv32 = {"rv32", "riscv-virt"};
#define ON_BOTH(test) cmocka_unit_test_prestate(test, &m3), cmocka_unit_test_prestate(test, &rv32)
    const struct CMUnitTest tests[] = {
        ON_BOTH(the_stopwatch_takes_its_probes_out),
        ON_BOTH(the_report_takes_the_probes_out),
        ON_BOTH(samples_recover_a_split),
        ON_BOTH(functions_are_traced_and_filtered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
