/* The viewer in Chromium with no graphics card, on simulated traces. measure.js drives it. */
#include "sim/shapes.h"
#include "sim/sim.h"
#include "support/bench.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *title, *file;
    SimOptions options;
    double first_picture_s;
    const char *shape; /* or null for a schedule */
} Case;

enum {
    SHAPE_WIDTH = 2000
};

static const Case cases[] = {
    {"10M events, 4 cores", "viewer-10M.tks", {.seed = 6, .cores = 4, .events = 10000000}, 1, NULL},
    {"100M events, 4 cores",
     "viewer-100M.tks",
     {.seed = 6, .cores = 4, .events = 100000000},
     3,
     NULL},
    {"10M events, 128 cores",
     "viewer-wide.tks",
     {.seed = 6, .cores = 128, .events = 10000000},
     1,
     NULL},
    {"100M events, 2,000 threads", "viewer-threads.tks", {.events = 100000000}, 3, "threads"},
    {"100M events, 2,000 tasks", "viewer-tasks.tks", {.events = 100000000}, 3, "tasks"},
};

/* In the order in which measure.js prints them. */
enum {
    FIRST_PICTURE,
    WHOLE_PICTURE,
    MEDIAN_ZOOM,
    WORST_ZOOM,
    WORST_SHARPENING,
    PEAK_MEMORY,
    FIGURES
};

static void measure(const char *path, char *part, double *figures, int count) {
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    int status = 0;
    char script[] = SOURCE_DIR "/bench/viewer/measure.js";
    g_setenv("TICKSCOPE_BUILD", BUILD_DIR, true);
    if (g_spawn_sync(NULL, (char *[]){"node", script, (char *)path, part, NULL}, NULL,
                     G_SPAWN_SEARCH_PATH, NULL, NULL, &text, NULL, &status, &error))
        g_spawn_check_wait_status(status, &error);
    bench_check(error);
    char *at = text;
    for (int i = 0; i < count; i++)
        figures[i] = g_ascii_strtod(at, &at);
}

static bool run(const Case *one) {
    g_autoptr(GError) error = NULL;
    const char *path = bench_path(one->file);
    bool is_missing = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (is_missing && one->shape)
        shape_save(one->shape, one->options.events, SHAPE_WIDTH, path, &error);
    else if (is_missing)
        sim_save(one->options, path, &error);
    bench_check(error);
    double figures[FIGURES];
    double unlimited_rate = 0;
    double limited_rate = 0;
    measure(path, "zoom", figures, FIGURES);
    measure(path, "race", &unlimited_rate, 1);
    measure(path, "pan", &limited_rate, 1);
    g_autofree char *heading = g_strdup_printf("Viewer: %s", one->title);
    bench_heading(heading);
    bool is_met = bench_figure("first picture, while it still reads", figures[FIRST_PICTURE], "s",
                               AT_MOST, one->first_picture_s);
    bench_figure("picture of the whole trace", figures[WHOLE_PICTURE], "s", NO_TARGET, 0);
    bench_figure("jump to any zoom and place, median", figures[MEDIAN_ZOOM], "ms", NO_TARGET, 0);
    is_met &=
        bench_figure("jump to any zoom and place, worst", figures[WORST_ZOOM], "ms", AT_MOST, 50);
    bench_figure("until a rough picture is sharp, worst", figures[WORST_SHARPENING], "ms",
                 NO_TARGET, 0);
    is_met &= bench_figure("panning at the slowest zoom, unlimited", unlimited_rate, "frames/s",
                           AT_LEAST, 60);
    bench_figure("the same, held to a 60 Hz display", limited_rate, "frames/s", NO_TARGET, 0);
    return bench_figure("peak memory of the tool", figures[PEAK_MEMORY], "MB", AT_MOST, 1000) &&
           is_met;
}

int main(void) {
    bool is_met = true;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        is_met &= run(&cases[i]);
    return is_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
