/* explain and check on 100M events of a simulated RTOS, and how well diff tells change from noise.
 */
#include "sim/sim.h"
#include "sim/trials.h"
#include "support/bench.h"

#include <glib/gstdio.h>

enum {
    MILLIONS = 100,
    COMPARISONS = 200
};

static void measure_commands(const char *heading, SimOptions options) {
    g_autoptr(GError) error = NULL;
    const char *path = bench_path("schedule.tks");
    const char *budgets = bench_path("schedule.ini");
    options.events = MILLIONS * INT64_C(1000000);
    sim_save(options, path, &error);
    bench_check(error);
    g_file_set_contents(budgets, "[job task*]\ndeadline = 900us\n[span work0]\np99 = 1ms\n", -1,
                        &error);
    bench_check(error);
    bench_heading(heading);
    Cost report = BENCH_TOOL(2, "report", path);
    Cost explain = BENCH_TOOL(2, "explain", path);
    Cost check = bench_program(
        2, 1, (const char *const[]){TOOL_PATH, "check", path, "--budgets", budgets, NULL});
    bench_figure("report", MILLIONS / report.seconds, "M events/s", NO_TARGET, 0);
    bench_figure("explain, over the time of report", explain.seconds / report.seconds, "x", AT_MOST,
                 1.5);
    bench_figure("  peak memory", explain.peak_mb, "MB", AT_MOST, 128);
    bench_figure("check, with its worst miss explained", MILLIONS / check.seconds, "M events/s",
                 AT_LEAST, 70);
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
    measure_commands("100M events of a simulated two-core RTOS, with job marks",
                     (SimOptions){.seed = 3, .cores = 2, .load = 60});
    measure_commands("100M events of a simulated four-core RTOS, with none",
                     (SimOptions){.seed = 8, .cores = 4, .migrates = true, .is_unmarked = true});
    bench_heading("diff, on 200 simulated systems");
    measure_diff(1);
    measure_diff(3);
    return 0;
}
