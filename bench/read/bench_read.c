/* Speed and memory of the readers of other tracers' formats. "Reading" is a process that opens the
 * file and takes every event; "report" is the whole command. Rates are for processor time. */
#include "base/output.h"
#include "read/open.h"
#include "sim/sim.h"
#include "support/bench.h"

#include <glib/gstdio.h>
#include <stdio.h>

enum {
    TRIAL_EVENTS = 100000,
    MEMORY_MB = 64,
    UNSORTED_BYTES_PER_EVENT = 64
};

static int64_t count_events(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_open((const char *const[]){path, NULL}, NULL, &error);
    bench_check(error);
    const Event *events = NULL;
    int64_t total = 0;
    for (size_t count; (count = trace_next(trace, &events));)
        for (size_t i = 0; i < count; i++)
            total += !events[i].flags;
    return total;
}

static void export_schedule(const char *format, int cores, int64_t events, const char *path) {
    g_autoptr(GError) error = NULL;
    const char *schedule = bench_path("read-input.tks");
    sim_save((SimOptions){.seed = 11, .cores = cores, .events = events, .migrates = true}, schedule,
             &error);
    bench_check(error);
    g_spawn_sync(NULL,
                 (char *[]){(TOOL_PATH), "export", (char *)schedule, "--format", (char *)format,
                            "-o", (char *)path, NULL},
                 NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL, NULL, &error);
    bench_check(error);
    g_remove(schedule);
}

/* A format takes more or fewer records than the schedule has events, so a trial finds how many. */
static void make_schedule(const char *format, int cores, int64_t events, const char *path) {
    export_schedule(format, cores, TRIAL_EVENTS, path);
    int64_t trial = count_events(path);
    export_schedule(format, cores, events * TRIAL_EVENTS / MAX(trial, 1), path);
}

/* As compilers write it: nested X events, each when it ends, so not in time order. */
static void make_chrome(int64_t events, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Output) output = output_open(path, &error);
    bench_check(error);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t now = 1000000000, outer = now;
    output_text(output, "{\"traceEvents\":[{}");
    for (int64_t i = 1; i <= events; i++) {
        int64_t begin = i % 8 ? now + 100 : outer;
        now += g_rand_int_range(random, 200, 90000);
        outer = i % 8 ? outer : now;
        output_printf(output,
                      ",\n{\"ph\":\"X\",\"pid\":4242,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,\"cat\":"
                      "\"build\",\"name\":\"Pass%d\"%s}",
                      (int)(4242 + (i - 1) / 8 % 4), (double)begin / 1000,
                      (double)(now - begin) / 1000, g_rand_int_range(random, 0, 200),
                      i % 4 ? "" : ",\"args\":{\"detail\":\"main.c\"}");
    }
    output_text(output, "]}\n");
    output_commit(output, &error);
    bench_check(error);
}

static void measure(const char *self, const char *title, const char *path, double target,
                    bool is_sorted) {
    double events = (double)count_events(path);
    int runs = events < 2e6 ? 5 : 2;
    Cost reading = bench_program(runs, 0, (const char *const[]){self, path, NULL});
    Cost report = BENCH_TOOL(runs, "report", path);
    g_autofree char *size = g_strdup_printf("%s, %.0fM events", title, events / 1e6);
    const char *const aspects[] = {"reading", "report", "report's memory"};
    const double figures[] = {events / reading.cpu_seconds / 1e6, events / report.cpu_seconds / 1e6,
                              report.peak_mb};
    const Bound bounds[] = {target ? AT_LEAST : NO_TARGET, NO_TARGET, AT_MOST};
    const double targets[] = {target, 0,
                              is_sorted ? MEMORY_MB : events * UNSORTED_BYTES_PER_EVENT / 1e6};
    for (int i = 0; i < 3; i++) {
        g_autofree char *what = g_strdup_printf("%s: %s", size, aspects[i]);
        bench_figure(what, figures[i], i < 2 ? "M events/s" : "MB", bounds[i], targets[i]);
    }
}

static void put_out_of_order(const char *path) {
    FILE *file = fopen(path, "a");
    if (!file || fputs("0,SIM,0,STI,late,0,trigger\n", file) < 0 || fclose(file) != 0)
        g_error("cannot append to %s", path);
}

int main(int count, char **arguments) {
    if (count > 1)
        return count_events(arguments[1]) == 0;
    const char *path = bench_path("read-input");
    bench_heading("Reading other formats");
    for (int64_t events = 1000000; events <= 10000000; events *= 10) {
        make_schedule("systemview", 1, events, path);
        measure(arguments[0], "SystemView", path, 40, true);
        make_schedule("systemview", 2, events, path);
        measure(arguments[0], "SystemView, 2 cores", path, 40, true);
        make_schedule("btf", 2, events, path);
        measure(arguments[0], "BTF", path, 8, true);
        put_out_of_order(path);
        measure(arguments[0], "BTF, a late line", path, 8, false);
        make_chrome(events, path);
        measure(arguments[0], "Chrome JSON, unsorted", path, 1.5, true);
    }
    return g_remove(path);
}
