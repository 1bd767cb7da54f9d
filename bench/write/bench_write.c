/* The speed and memory of each writer, from a .tks file to a file, reading included. */
#include "sim/shapes.h"
#include "sim/sim.h"
#include "support/bench.h"

#include <stdio.h>

enum {
    TARGET_SPEED = 5,
    TARGET_MB = 64,
    SHAPE_WIDTH = 1000,
    GREAT_WIDTH = 100000,
    WIDE_MILLIONS = 5
};

static void show(const char *name, int millions, Cost cost, Bound bound) {
    g_autofree char *speed = g_strdup_printf("%s, %dM events", name, millions);
    g_autofree char *memory = g_strdup_printf("%s, peak memory", speed);
    bench_figure(speed, millions / cost.seconds, "M events/s", bound, TARGET_SPEED);
    bench_figure(memory, cost.peak_mb, "MB", AT_MOST, TARGET_MB);
}

static const char *const formats[] = {"perfetto", "chrome", "btf",   "systemview",
                                      "csv",      "folded", "sqlite"};

static Cost export_cost(int runs, const char *input, const char *format) {
    const char *output = bench_path("write-output");
    Cost best = {0};
    for (int run = 0; run < runs; run++) { /* afresh, or freeing the last run's file would count */
        Cost cost = BENCH_TOOL(1, "export", input, "--format", format, "-o", output);
        best = !run || cost.seconds < best.seconds ? cost : best;
        remove(output);
    }
    return best;
}

static void measure_shape(const char *shape) {
    const char *input = bench_path("write-input.tks");
    g_autoptr(GError) error = NULL;
    shape_save(shape, 1000000, SHAPE_WIDTH, input, &error);
    bench_check(error);
    g_autofree char *heading = g_strdup_printf("Writing 1M events: %s", shape);
    bench_heading(heading);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        bench_figure(formats[i], 1 / export_cost(2, input, formats[i]).seconds, "M events/s",
                     AT_LEAST, TARGET_SPEED);
    remove(input);
}

static void measure_wide_shape(const char *shape) {
    const char *input = bench_path("write-input.tks");
    g_autoptr(GError) error = NULL;
    shape_save(shape, WIDE_MILLIONS * INT64_C(1000000), GREAT_WIDTH, input, &error);
    bench_check(error);
    g_autofree char *heading = g_strdup_printf("Writing 100,000 %s", shape);
    bench_heading(heading);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (!g_str_equal(shape, "threads") || !g_str_equal(formats[i], "systemview")) /* too many */
            show(formats[i], WIDE_MILLIONS, export_cost(1, input, formats[i]), AT_LEAST);
    remove(input);
}

static void measure(int millions) {
    const char *input = bench_path("write-input.tks");
    const char *output = bench_path("write-output");
    g_autoptr(GError) error = NULL;
    sim_save(
        (SimOptions){
            .seed = 7, .cores = 2, .events = millions * INT64_C(1000000), .migrates = true},
        input, &error);
    bench_check(error);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        show(formats[i], millions, export_cost(3, input, formats[i]), AT_LEAST);
    show("cut", millions, BENCH_TOOL(3, "cut", input, "--since", "1ms", "-o", output), AT_LEAST);
    show("sql, totals of spans", millions,
         BENCH_TOOL(3, "sql", input, "select name, sum(duration_ns) from spans group by name"),
         NO_TARGET);
    remove(output);
    remove(input);
}

int main(void) {
    bench_heading("Writing a simulated two-core schedule");
    measure(1);
    measure(10);
    for (const char *const *shape =
             WORDS("names", "nesting", "threads", "cores", "tasks", "logs", "arguments");
         *shape; shape++)
        measure_shape(*shape);
    for (const char *const *shape = WORDS("names", "tasks", "threads"); *shape; shape++)
        measure_wide_shape(*shape);
    return 0;
}
