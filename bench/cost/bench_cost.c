/* The stopwatch, compensation and function tracing on Linux. tests/cost has firmware's figures. */
#include "analyse/report.h"
#include "read/open.h"
#include "support/bench.h"

#include <math.h>

#define PROGRAM(name) (BUILD_DIR "/bench/cost/" name)

static Document *report_of(const char *path, bool compensate) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_open(WORDS(path), NULL, &error);
    bench_check(error);
    return report_trace(trace, &(ReportOptions){.compensate = compensate});
}

/* Summed over the spans whose names match. */
static double span_figure(const Document *report, const char *names, const char *key) {
    const Table *spans = document_find(report, "spans");
    double sum = 0;
    for (size_t row = 0; row < spans->row_count; row++)
        if (g_pattern_match_simple(names, table_cell(spans, row, "name")->text))
            sum += (double)table_cell(spans, row, key)->value;
    return sum;
}

static double probed_against_bare(const char *path, bool compensate) {
    g_autoptr(Document) report = report_of(path, compensate);
    return span_figure(report, "probed", "p50_ns") / span_figure(report, "bare", "p50_ns");
}

#define scopes(...) bench_least_printed(1, WORDS(PROGRAM("scopes"), __VA_ARGS__))

static void show_error(const char *work, const char *probes, double raw, double compensated) {
    g_autofree char *what = g_strdup_printf("%s, %s adding %.0f%%, too %s", work, probes,
                                            100 * (raw - 1), compensated < 1 ? "short" : "long");
    bench_figure(what, 100 * fabs(compensated - 1), "%", AT_MOST, 10);
}

static void measure_scopes(void) {
    bench_heading("Stopwatch on Linux");
    bench_figure("two clock reads", scopes("clock", ""), "ns", NO_TARGET, 0);
    bench_figure("a scope, against those", scopes("scope", ""), "x", AT_MOST, 1.3);
    bench_figure("a fenced scope, against those", scopes("scope", "", "fenced"), "x", NO_TARGET, 0);
    bench_heading("Compensation on Linux: the error in a parent of 1,000 scopes");
    const char *path = bench_path("scopes.tks");
    for (const char *const *work = WORDS("multiply", "load", "format", "chain"); *work; work++) {
        show_error(*work, "a stopwatch", scopes("raw", *work), scopes("compensated", *work));
        show_error(*work, "a fenced one", scopes("raw", *work, "fenced"),
                   scopes("compensated", *work, "fenced"));
        bench_least_printed(
            1, WORDS(TOOL_PATH, "record", "-o", path, PROGRAM("scopes-traced"), "spans", *work));
        show_error(*work, "a trace", probed_against_bare(path, false),
                   probed_against_bare(path, true));
    }
}

static void measure_functions(void) {
    bench_heading(
        "-finstrument-functions: CPU time that tracing adds to each call of stb's PNG code");
    const char *path = bench_path("png.tks");
    const char *folder = bench_path("png.uftrace");
    double bare = bench_least_printed(5, WORDS(PROGRAM("png")));
    double ours = bench_least_printed(
        5, WORDS(TOOL_PATH, "record", "--wait", "-o", path, PROGRAM("png-traced")));
    double theirs = bench_least_printed(
        3, WORDS("uftrace", "record", "--no-libcall", "--no-event", "-d", folder, PROGRAM("png")));
    g_autofree char *older = g_strconcat(folder, ".old", NULL);
    bench_least_printed(1, WORDS("rm", "-rf", folder, older));
    g_autoptr(Document) report = report_of(path, false);
    double calls = span_figure(report, "stb*", "count");
    bench_figure("calls", calls / 1e6, "M", NO_TARGET, 0);
    bench_figure("tickscope", (ours - bare) / calls, "ns", NO_TARGET, 0);
    bench_figure("uftrace", (theirs - bare) / calls, "ns", NO_TARGET, 0);
    bench_figure("  against tickscope", (theirs - bare) / (ours - bare), "x", AT_LEAST, 3);
}

int main(void) {
    measure_scopes();
    measure_functions();
    return 0;
}
