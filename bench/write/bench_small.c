/* Every command on a trace of 1 MB, in each format. */
#include "sim/shapes.h"
#include "sim/sim.h"
#include "support/bench.h"

#include <glib/gstdio.h>

enum {
    TARGET_MS = 50,
    TRIAL_EVENTS = 100000
};

/* With no format, the trace stays a .tks file. */
static double make(const char *format, bool is_schedule, int64_t events, const char *path) {
    g_autoptr(GError) error = NULL;
    const char *own = format ? bench_path("small-source.tks") : path;
    if (is_schedule)
        sim_save((SimOptions){.seed = 7, .cores = 2, .events = events}, own, &error);
    else
        shape_save("names", events, 20, own, &error);
    bench_check(error);
    if (format)
        BENCH_TOOL(1, "export", own, "--format", format, "-o", path);
    return bench_file_size(path);
}

static void measure(const char *title, const char *format, bool is_schedule) {
    const char *path = bench_path("small-input"), *output = bench_path("small-output");
    const char *const commands[][4] = {
        {"report"},
        {"report", "--html"},
        {"explain"},
        {"check"},
        {"doctor"},
        {"diff", path},
        {"dump"},
        {"dump", "--json"},
        {"sql", "select name, sum(duration_ns) from spans group by name"},
        {"cut"},
        {"export", "-f", "perfetto"},
        {"export", "-f", "chrome"},
        {"export", "-f", "btf"},
        {"export", "-f", "systemview"},
        {"export", "-f", "csv"},
        {"export", "-f", "folded"},
        {"export", "-f", "sqlite"}};
    int64_t events = TRIAL_EVENTS;
    for (int trial = 0; trial < 2; trial++)
        events = (int64_t)((double)events * 1e6 / make(format, is_schedule, events, path));
    make(format, is_schedule, events, path);
    g_autofree char *heading =
        g_strdup_printf("1 MB of %s, from %dK events", title, (int)(events / 1000));
    bench_heading(heading);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *const *words = commands[i];
        bool is_export = g_str_equal(words[0], "export"), is_cut = g_str_equal(words[0], "cut");
        double best = G_MAXDOUBLE;
        for (int run = 0; run < 3; run++) {
            Cost cost =
                bench_program(1, 3,
                              is_export || is_cut ? WORDS(TOOL_PATH, words[0], path, "-o", output,
                                                          words[1], words[2])
                                                  : WORDS(TOOL_PATH, words[0], path, words[1]));
            best = MIN(best, cost.seconds);
            g_remove(output);
        }
        const char *detail = is_export ? words[2] : words[1] && *words[1] == '-' ? words[1] : NULL;
        g_autofree char *what = g_strjoin(" ", words[0], detail, NULL);
        bench_figure(what, best * 1000, "ms", AT_MOST, TARGET_MS);
    }
}

int main(void) {
    measure("a schedule as .tks", NULL, true);
    measure("short spans as .tks", NULL, false);
    measure("SystemView", "systemview", true);
    measure("BTF", "btf", true);
    measure("Chrome JSON", "chrome", true);
    return 0;
}
