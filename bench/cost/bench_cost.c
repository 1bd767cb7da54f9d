/* The stopwatch, compensation and function tracing on Linux. tests/cost has firmware's figures. */
#include "read/open.h"
#include "support/bench.h"
#include "support/whole_report.h"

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

typedef struct {
    double raw, compensated; /* against the same work with no probes */
} Parent;

static Parent watch_parent(const char *work, const char *size) {
    return (Parent){scopes("raw", work, size), scopes("compensated", work, size)};
}

static Parent trace_parent(const char *work, const char *size) {
    const char *path = bench_path("scopes.tks");
    bench_least_printed(
        1, WORDS(TOOL_PATH, "record", "-o", path, PROGRAM("scopes-traced"), "spans", work, size));
    return (Parent){probed_against_bare(path, false), probed_against_bare(path, true)};
}

static void show_error(const char *what, Parent parent, Bound bound) {
    g_autofree char *title =
        g_strdup_printf("%s: adding %.0f%%, too %s", what, 100 * (parent.raw - 1),
                        parent.compensated < 1 ? "short" : "long");
    bench_figure(title, 100 * fabs(parent.compensated - 1), "%", bound, 10);
}

static int by_error(const void *a, const void *b) {
    double left = fabs(((const Parent *)a)->compensated - 1);
    double right = fabs(((const Parent *)b)->compensated - 1);
    return (left > right) - (left < right);
}

/* At several sizes, since a loop's speed jumps where the processor can no longer foresee its end.
 */
static void measure_errors(const char *heading, Parent (*measure)(const char *, const char *)) {
    static const char *const sizes[] = {"1.5", "1.75", "2", "2.25", "2.5"};
    bench_heading(heading);
    for (const char *const *work = WORDS("multiply", "load", "format", "chain", "search", "letters",
                                         "rotate", "checksum", "sift");
         *work; work++) {
        Parent parents[G_N_ELEMENTS(sizes)];
        for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
            parents[i] = measure(*work, sizes[i]);
        qsort(parents, G_N_ELEMENTS(sizes), sizeof *parents, by_error);
        g_autofree char *what = g_strdup_printf("%s, as long as about two scopes", *work);
        show_error(what, parents[G_N_ELEMENTS(sizes) / 2], AT_MOST);
        show_error("  at its worst size", parents[G_N_ELEMENTS(sizes) - 1], NO_TARGET);
        show_error("  cut until they add half", measure(*work, "half"), AT_MOST);
    }
}

static void measure_scopes(void) {
    bench_heading("Stopwatch on Linux");
    bench_figure("two clock reads", scopes("clock", "", "1"), "ns", NO_TARGET, 0);
    bench_figure("a scope, against those", scopes("scope", "", "1"), "x", AT_MOST, 1.3);
    bench_figure("a fenced scope, against those", scopes("scope", "", "1", "fenced"), "x",
                 NO_TARGET, 0);
    measure_errors("The stopwatch's error in a parent of 1,000 scopes", watch_parent);
    measure_errors("The error of report --compensate in the same parent", trace_parent);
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
