/* explain and check on 100M events of a simulated RTOS, and how well diff tells change from noise.
 */
#include "sim/sim.h"
#include "sim/trials.h"
#include "support/bench.h"
#include "write/tks.h"

#include <glib/gstdio.h>

enum {
    MILLIONS = 100,
    COMPARISONS = 200
};

static const char *saved_schedule(SimOptions options) {
    g_autoptr(GError) error = NULL;
    const char *path = bench_path("timing.tks");
    options.events = MILLIONS * INT64_C(1000000);
    sim_save(options, path, &error);
    bench_check(error);
    return path;
}

/* One thread's spans and nothing else: the kind of trace on which the peers were measured. */
static const char *saved_spans(void) {
    g_autoptr(GError) error = NULL;
    const char *path = bench_path("timing.tks");
    g_autoptr(Output) output = output_open(path, &error);
    bench_check(error);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Id thread = catalog_add_context(catalog, CONTEXT_THREAD, "main", 1);
    Event begin = {.id = catalog_label(catalog, "work0", -1),
                   .lane = catalog_add_lane(catalog, "main", thread),
                   .kind = EVENT_SPAN_BEGIN};
    for (int i = 0; i < MILLIONS * 1000000 / 2; i++, begin.time += 1000) {
        Event end = {.time = begin.time + g_rand_int_range(random, 100, 900),
                     .lane = begin.lane,
                     .kind = EVENT_SPAN_END};
        tks_writer_write(writer, (Event[]){begin, end}, 2);
    }
    tks_writer_finish(writer);
    output_commit(output, &error);
    bench_check(error);
    return path;
}

static void measure_commands(const char *heading, const char *path, const char *limits) {
    g_autoptr(GError) error = NULL;
    const char *budgets = bench_path("timing.ini");
    g_file_set_contents(budgets, limits, -1, &error);
    bench_check(error);
    bench_heading(heading);
    Cost report = BENCH_TOOL(2, "report", path);
    Cost explain = BENCH_TOOL(2, "explain", path);
    Cost check = bench_program(
        2, 1, (const char *const[]){TOOL_PATH, "check", path, "--budgets", budgets, NULL});
    bench_figure("report", MILLIONS / report.seconds, "M events/s", AT_LEAST, 70);
    bench_figure("explain, over the time of report", explain.seconds / report.seconds, "x", AT_MOST,
                 1.5);
    bench_figure("  peak memory", explain.peak_mb, "MB", AT_MOST, 128);
    bench_figure("check", MILLIONS / check.seconds, "M events/s", AT_LEAST, 70);
    bench_figure("  peak memory", check.peak_mb, "MB", AT_MOST, 64);
    g_remove(path);
}

static void measure_diff(int runs) {
    Trials trials = trials_of_diff(COMPARISONS, runs);
    g_autofree char *found = g_strdup_printf("a 10%% slowdown found, %d a side", runs);
    g_autofree char *alarms = g_strdup_printf("false alarms, %d a side", runs);
    bench_figure(found, 100.0 * trials.found / COMPARISONS, "%", AT_LEAST, 95);
    bench_figure(alarms, 100.0 * trials.false_alarms / COMPARISONS, "%", AT_MOST, 5);
}

int main(void) {
    static const char deadlines[] = "[job task*]\ndeadline = 900us\n";
    measure_commands("100M events of spans", saved_spans(), "[span work0]\np99 = 1ms\n");
    measure_commands("100M events of a simulated two-core RTOS, with job marks",
                     saved_schedule((SimOptions){.seed = 3, .cores = 2, .load = 60}), deadlines);
    measure_commands(
        "100M events of a simulated four-core RTOS, with none",
        saved_schedule((SimOptions){.seed = 8, .cores = 4, .migrates = true, .is_unmarked = true}),
        deadlines);
    bench_heading("diff, on 200 simulated systems");
    measure_diff(1);
    measure_diff(3);
    return 0;
}
