/* What job marks cost on Cortex-M3. It fails if a target is missed, and so serves as a test too. */
#include "support/bench.h"
#include "support/qemu.h"

int main(void) {
    bench_heading("Job marks on Cortex-M3");
    g_autofree char *output = qemu_run("mps2-an385", "job-marks");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(output), "\n", -1);
    bool all_met = strstr(output, "release=") != NULL;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "=", 2);
        if (parts[1])
            all_met &= bench_figure(parts[0], g_ascii_strtod(parts[1], NULL) / 100, "instructions",
                                    strstr(parts[0], "poll") ? NO_TARGET : AT_MOST, 60);
    }
    return !all_met;
}
