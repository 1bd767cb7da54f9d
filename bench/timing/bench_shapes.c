/* The commands that analyse a trace, on traces that are extreme in one way each. The larger trace
 * has ten times the events, and ten times as much of what makes it extreme. */
#include "sim/shapes.h"
#include "support/bench.h"

#include <glib/gstdio.h>

enum {
    EVENTS = 1000000,
    WIDTH = 200,
    SCALE = 10
};

/* Ten times the names no longer fit the caches, which may cost this much for each event. */
#define MOST_SLOWING 2.5

enum {
    REPORT,
    TREE,
    EXPLAIN,
    CHECK
};

static const char *const commands[][4] = {[REPORT] = {"report"},
                                          [TREE] = {"report", "--tree", "--json"},
                                          [EXPLAIN] = {"explain"},
                                          [CHECK] = {"check"},
                                          {"doctor"}};

static void measure(const char *shape, int scale, Cost *costs) {
    g_autoptr(GError) error = NULL;
    const char *path = bench_path("shape.tks");
    shape_save(shape, (int64_t)EVENTS * scale, WIDTH * (uint32_t)scale, path, &error);
    bench_check(error);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        costs[i] = bench_program(
            2, 3, WORDS(TOOL_PATH, commands[i][0], path, commands[i][1], commands[i][2]));
    g_remove(path);
}

int main(void) {
    for (size_t index = 0; shape_name(index); index++) {
        Cost small[G_N_ELEMENTS(commands)];
        Cost large[G_N_ELEMENTS(commands)];
        measure(shape_name(index), 1, small);
        measure(shape_name(index), SCALE, large);
        double slowing = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
            slowing = MAX(slowing, large[i].cpu_seconds / small[i].cpu_seconds / SCALE);
        g_autofree char *heading = g_strdup_printf("10M events: %s", shape_name(index));
        bench_heading(heading);
        bench_figure("report", EVENTS * SCALE / 1e6 / large[REPORT].seconds, "M events/s", AT_LEAST,
                     70);
        bench_figure("  peak memory", large[REPORT].peak_mb, "MB", AT_MOST, 64);
        bench_figure("check", EVENTS * SCALE / 1e6 / large[CHECK].seconds, "M events/s", AT_LEAST,
                     70);
        bench_figure("explain against report", large[EXPLAIN].seconds / large[REPORT].seconds, "x",
                     AT_MOST, 1.5);
        bench_figure("each event's cost against 1M, worst command", slowing, "x", AT_MOST,
                     MOST_SLOWING);
    }
    return 0;
}
