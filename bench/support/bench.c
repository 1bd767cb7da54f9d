#include "support/bench.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

void bench_heading(const char *title) {
    printf("\n%s\n", title);
}

bool bench_figure(const char *what, double measured, const char *unit, Bound bound, double target) {
    bool is_met =
        bound == NO_TARGET || (bound == AT_MOST ? measured <= target : measured >= target);
    printf("  %-52s %9.*f %-12s", what,
           measured >= 100  ? 0
           : measured >= 10 ? 1
                            : 2,
           measured, unit);
    if (bound != NO_TARGET)
        printf(" %s %-7.4g %s", bound == AT_MOST ? "<=" : ">=", target, is_met ? "met" : "MISSED");
    putchar('\n');
    fflush(stdout);
    return is_met;
}

void bench_check(const GError *error) {
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

Cost bench_program(int runs, int worst_status, const char *const *words) {
    Cost best = {INFINITY, INFINITY, 0};
    while (runs--) {
        g_autoptr(GError) error = NULL;
        GPid child = 0;
        int64_t start = g_get_monotonic_time();
        g_spawn_async(NULL, (char **)words, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                          G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &child, &error);
        bench_check(error);
        int status = 0;
        struct rusage usage = {0};
        wait4(child, &status, 0, &usage);
        if (!WIFEXITED(status) || WEXITSTATUS(status) > worst_status) {
            fprintf(stderr, "%s %s failed\n", words[0], words[1] ? words[1] : "");
            exit(EXIT_FAILURE);
        }
        best.seconds = fmin(best.seconds, (double)(g_get_monotonic_time() - start) / 1e6);
        best.cpu_seconds =
            fmin(best.cpu_seconds, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
        best.peak_mb = fmax(best.peak_mb, (double)usage.ru_maxrss * 1024 / 1e6);
    }
    return best;
}

const char *bench_path(const char *name) {
    const char *folder = BUILD_DIR "/bench/inputs";
    g_mkdir_with_parents(folder, 0755);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

double bench_file_size(const char *path) {
    GStatBuf status;
    return g_stat(path, &status) == 0 ? (double)status.st_size : 0;
}

double bench_least_printed(int runs, const char *const *words) {
    double least = G_MAXDOUBLE;
    while (runs--) {
        g_autofree char *out = NULL;
        g_autofree char *err = NULL;
        g_autoptr(GError) error = NULL;
        int status = 0;
        if (g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err,
                         &status, &error) &&
            !g_spawn_check_wait_status(status, &error))
            fputs(err, stderr);
        bench_check(error);
        least = MIN(least, g_ascii_strtod(out, NULL));
    }
    return least;
}
