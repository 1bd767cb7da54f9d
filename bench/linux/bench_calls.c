/* Each of the Linux recorder's calls, and spans from many threads and many sites. */
#include "support/bench.h"

#define CALLS (BUILD_DIR "/bench/linux/calls")
#define COUNT "1024000" /* a multiple of the sites, and of the threads */

/* It waits for room, so that no event is dropped and none is cheap for that. */
static double recorded_ns(const char *kind, const char *count, const char *threads) {
    return bench_least_printed(3, WORDS(TOOL_PATH, "record", "--wait", "-o",
                                        bench_path("calls.tks"), CALLS, kind, count, threads));
}

static void show(const char *what, double ns, int records, double clock_ns) {
    g_autofree char *title =
        g_strdup_printf("%s, %.2f x the clock for each record", what, ns / records / clock_ns);
    bench_figure(title, ns, "ns", NO_TARGET, 0);
}

int main(void) {
    g_autoptr(GError) error = NULL;
    g_autofree char *list = NULL;
    g_spawn_sync(NULL, (char **)WORDS(CALLS), NULL, 0, NULL, NULL, &list, NULL, NULL, &error);
    bench_check(error);
    g_auto(GStrv) words = g_strsplit_set(g_strchomp(list), " \n", -1);
    double clock_ns = recorded_ns("clock", COUNT, "1");
    bench_heading("Linux recorder: CPU time of each call, under record");
    for (char **kind = words; *kind; kind += 2)
        show(*kind, recorded_ns(*kind, COUNT, "1"), (int)g_ascii_strtoll(kind[1], NULL, 10),
             clock_ns);
    show("span, 500 threads", recorded_ns("span", "10000000", "500"), 2, clock_ns);
    show("log_word, 500 threads", recorded_ns("log_word", "5000000", "500"), 1, clock_ns);
    bench_figure("a thread's first span, of 500", recorded_ns("span", "500", "500") / 1000, "us",
                 NO_TARGET, 0);
    bench_figure("a site's first span, of 4,096", recorded_ns("many_sites", "4096", "1") / 1000,
                 "us", NO_TARGET, 0);
    return 0;
}
