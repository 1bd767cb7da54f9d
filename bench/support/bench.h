/* What every benchmark uses: timing a program, and printing a figure beside its target. */
#ifndef SUPPORT_BENCH_H
#define SUPPORT_BENCH_H

#include <glib.h>
#include <stdbool.h>

#define TOOL_PATH (BUILD_DIR "/tickscope")

typedef enum {
    NO_TARGET,
    AT_MOST,
    AT_LEAST
} Bound;

void bench_heading(const char *title);
/* Returns whether the target is met. */
bool bench_figure(const char *what, double measured, const char *unit, Bound bound, double target);

typedef struct {
    double seconds, cpu_seconds, peak_mb;
} Cost;

/* The best time and worst memory of several runs, with its output thrown away. Ends the
 * benchmark if the program ends with a status above `worst_status`. */
Cost bench_program(int runs, int worst_status, const char *const *words);
#define BENCH_TOOL(runs, ...) \
    bench_program(runs, 0, (const char *const[]){TOOL_PATH, __VA_ARGS__, NULL})

/* The least of the numbers that several runs print; 0 for a program that prints none. */
double bench_least_printed(int runs, const char *const *words);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A path in the build folder's store of inputs, which benchmarks share and reuse. */
const char *bench_path(const char *name);
double bench_file_size(const char *path);
/* Ends the benchmark if there is an error. */
void bench_check(const GError *error);

#endif
