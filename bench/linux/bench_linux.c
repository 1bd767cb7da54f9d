/* Recording on Linux and reading .tks files, beside uftrace, LTTng and babeltrace2. */
#include "read/open.h"
#include "support/bench.h"

#include <stdio.h>
#include <stdlib.h>

#define SPANS (BUILD_DIR "/bench/linux/spans")
#define SPANS_UFTRACE (BUILD_DIR "/bench/linux/spans-uftrace")
#define SPANS_LTTNG (BUILD_DIR "/bench/linux/spans-lttng")
#define WITH_LTTNG (SOURCE_DIR "/bench/linux/with-lttng")
#define RECORD(path, ...) WORDS(TOOL_PATH, "record", "-o", path, __VA_ARGS__)

#define TEN_MILLION "10000000"
#define PEER_SPANS 2000000

typedef struct {
    double events, lost;
} Reading;

static Reading read_trace(const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_open(WORDS(path), NULL, &error);
    bench_check(error);
    Reading reading = {0};
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));) {
        reading.events += (double)count;
        for (size_t i = 0; i < count; i++)
            reading.lost += events[i].kind == EVENT_LOST ? (double)events[i].value : 0;
    }
    return reading;
}

static void measure_probes(void) {
    bench_heading("Linux recorder: CPU time for each of 10M empty spans");
    const char *path = bench_path("spans.tks");
    for (const char *const *threads = WORDS("1", "2"); *threads; threads++) {
        double clock = bench_least_printed(5, WORDS(SPANS, "clock", TEN_MILLION, *threads));
        double span = bench_least_printed(5, RECORD(path, SPANS, "empty", TEN_MILLION, *threads));
        g_autofree char *what = g_strdup_printf("tickscope, threads: %s", *threads);
        bench_figure("two clock reads", clock, "ns", NO_TARGET, 0);
        bench_figure(what, span, "ns", NO_TARGET, 0);
        bench_figure("  against the clock", span / clock, "x", AT_MOST, 1.15);
        bench_figure("  events lost", read_trace(path).lost, "", AT_MOST, 0);
    }
    g_autofree char *flight = g_strconcat("TICKSCOPE_FLIGHT=", bench_path("flight"), NULL);
    bench_figure("tickscope, flight recorder",
                 bench_least_printed(3, WORDS("env", flight, SPANS, "empty", TEN_MILLION, "1")),
                 "ns", NO_TARGET, 0);
    bench_figure("tickscope, no reader",
                 bench_least_printed(3, WORDS(SPANS, "empty", "500000000", "1")), "ns", AT_MOST,
                 1.5);
    double growth = bench_program(1, 0, WORDS(SPANS, "empty", "500000000", "1")).peak_mb -
                    bench_program(1, 0, WORDS(SPANS, "empty", "1000", "1")).peak_mb;
    bench_figure("  growth over 500M spans", MAX(growth, 0), "MB", AT_MOST, 0.5);
    bench_figure("tickscope, empty span on disk", bench_file_size(path) / 1e7, "bytes", NO_TARGET,
                 0);
    bench_least_printed(1, RECORD(bench_path("jittered.tks"), SPANS, "jittered", TEN_MILLION, "1"));
    bench_figure("tickscope, jittered span on disk",
                 bench_file_size(bench_path("jittered.tks")) / 1e7, "bytes", AT_MOST, 4);
}

static double folder_size(const char *path) {
    return bench_least_printed(1, WORDS("du", "--summarize", "--bytes", path));
}

static const char *const thread_counts[] = {"8", "256"};

/* Millions of events a second. */
typedef struct {
    double report, report_of_threads[G_N_ELEMENTS(thread_counts)], dump;
} Speeds;

static Speeds measure_peers(void) {
    bench_heading("Linux peers: 2M empty spans");
    const char *count = G_STRINGIFY(PEER_SPANS);
    const char *uftrace = bench_path("uftrace.data");
    const char *lttng = bench_path("lttng");
    bench_least_printed(1, WORDS("rm", "-rf", uftrace, lttng));
    bench_figure("uftrace",
                 bench_least_printed(1, WORDS("uftrace", "record", "--no-libcall", "--no-event",
                                              "-d", uftrace, SPANS_UFTRACE, "empty", count, "1")),
                 "ns", NO_TARGET, 0);
    bench_figure("  on disk", folder_size(uftrace) / PEER_SPANS, "bytes", NO_TARGET, 0);
    bench_figure("LTTng",
                 bench_least_printed(1, WORDS(WITH_LTTNG, lttng, SPANS_LTTNG, "empty", count, "1")),
                 "ns", NO_TARGET, 0);
    bench_figure("  on disk", folder_size(lttng) / PEER_SPANS, "bytes", NO_TARGET, 0);
    bench_figure(
        "  no reader",
        bench_least_printed(1, WORDS(WITH_LTTNG, "-", SPANS_LTTNG, "empty", "500000000", "1")),
        "ns", NO_TARGET, 0);
    double millions = 2e-6 * PEER_SPANS;
    const char *const *report = WORDS("uftrace", "report", "-d", uftrace);
    Speeds speeds = {.report = millions / bench_program(3, 0, report).seconds,
                     .dump = millions / bench_program(1, 0, WORDS("babeltrace2", lttng)).seconds};
    bench_figure("uftrace report", speeds.report, "M events/s", NO_TARGET, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(thread_counts); i++) {
        bench_least_printed(1, WORDS("rm", "-rf", uftrace));
        bench_least_printed(1, WORDS("uftrace", "record", "--no-libcall", "--no-event", "-d",
                                     uftrace, SPANS_UFTRACE, "jittered", count, thread_counts[i]));
        speeds.report_of_threads[i] = millions / bench_program(3, 0, report).seconds;
        g_autofree char *what = g_strdup_printf("  on %s threads", thread_counts[i]);
        bench_figure(what, speeds.report_of_threads[i], "M events/s", NO_TARGET, 0);
    }
    bench_figure("babeltrace2, text", speeds.dump, "M events/s", NO_TARGET, 0);
    bench_least_printed(1, WORDS("rm", "-rf", uftrace, lttng));
    return speeds;
}

static void measure_command(const char *command, const char *what, const char *path,
                            double target) {
    double millions = read_trace(path).events / 1e6;
    Cost cost = BENCH_TOOL(millions > 50 ? 2 : 3, command, path);
    g_autofree char *title = g_strdup_printf("%s, %.0fM events, %s", command, millions, what);
    bench_figure(title, millions / cost.seconds, "M events/s", AT_LEAST, target);
    bench_figure("  peak memory", cost.peak_mb, "MB", AT_MOST, 64);
}

static void measure_reading(Speeds peers) {
    bench_heading("Reading .tks files: the targets are 8 times the peers above");
    const char *path = bench_path("spans.tks");
    bench_least_printed(1, RECORD(path, SPANS, "empty", "50000000", "1"));
    bench_figure("lost of 100M events at one thread's full rate", read_trace(path).lost, "",
                 AT_MOST, 0);
    measure_command("report", "empty spans", path, 8 * peers.report);
    measure_command("report", "jittered", bench_path("jittered.tks"), 8 * peers.report);
    measure_command("dump", "jittered", bench_path("jittered.tks"), 8 * peers.dump);
    for (size_t i = 0; i < G_N_ELEMENTS(thread_counts); i++) {
        bench_least_printed(
            1, RECORD(path, "--wait", SPANS, "jittered", TEN_MILLION, thread_counts[i]));
        g_autofree char *what = g_strdup_printf("jittered, %s threads", thread_counts[i]);
        measure_command("report", what, path, 8 * peers.report_of_threads[i]);
    }
    bench_least_printed(1, RECORD(path, SPANS, "jittered", "400000", "2"));
    double megabytes = bench_file_size(path) / 1e6;
    bench_figure("report, for each MB of a small trace",
                 BENCH_TOOL(5, "report", path).seconds * 1e3 / megabytes, "ms", AT_MOST, 50);
    bench_figure("dump, for each MB of a small trace",
                 BENCH_TOOL(5, "dump", path).seconds * 1e3 / megabytes, "ms", AT_MOST, 50);
}

int main(void) {
    measure_probes();
    measure_reading(measure_peers());
    return 0;
}
