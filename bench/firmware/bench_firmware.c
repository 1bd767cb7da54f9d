/* The firmware recorder's instructions, bytes, masking and size, on QEMU. It fails if a target is
 * missed, and so serves as a test too. */
#include "masked.h"
#include "printed.h"
#include "support/bench.h"
#include "support/qemu.h"

#include <math.h>
#include <stdlib.h>

#define MPS2 "mps2-an385"

static bool all_met = true;

/* A target of 0 is none. */
static void figure(const char *what, double measured, const char *unit, double target) {
    if (!bench_figure(what, measured, unit, target > 0 ? AT_MOST : NO_TARGET, target) && target > 0)
        all_met = false;
}

typedef struct {
    double flash, ram;
} Size;

/* All that the link kept of the recorder, which is every symbol with its prefix. */
static Size recorder_size(const char *image) {
    g_auto(Run) run = RUN("nm", "--print-size", "--radix=d", firmware_path(image));
    g_auto(GStrv) lines = g_strsplit(run.out, "\n", -1);
    Size size = {0};
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        if (g_strv_length(fields) != 4 || !g_str_has_prefix(fields[3], "tks_"))
            continue;
        char type = g_ascii_tolower(*fields[2]);
        size.flash += type != 'b' ? strtod(fields[1], NULL) : 0;
        size.ram += strchr("bdg", type) ? strtod(fields[1], NULL) : 0;
    }
    if (size.flash == 0)
        g_error("no recorder in %s: %s", image, run.err);
    return size;
}

typedef struct {
    const char *title, *name, *board;
    bool has_targets;
} Port;

static void measure_port(Port port) {
    static const struct {
        const char *title, *name;
        double instructions, bytes;
    } events[] = {
        {"span edge", "span", 19, 4},
        {"instant", "instant", 19, 4},
        {"interrupt edge", "interrupt", 21, 4},
        {"task switch", "switch", 23, 4},
        {"log, two integers", "log", 26, 12},
        {"counter", "counter", 0, 0},
        {"log, four integers", "log four", 0, 0},
        {"log, a 7-letter string", "log text", 0, 0},
    };
    const double wanted = port.has_targets;
    g_autofree char *cost = g_strconcat("cost-", port.name, NULL);
    g_autofree char *paths = g_strconcat("paths-", port.name, NULL);
    g_autofree char *sized = g_strconcat("size-", port.name, NULL);
    g_autofree char *output = qemu_run(port.board, cost);
    bench_heading(port.title);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        figure(events[i].title, printed(output, events[i].name, "instructions"), "instructions",
               wanted * events[i].instructions);
        if (port.has_targets)
            figure(events[i].title, printed(output, events[i].name, "bytes"), "bytes",
                   events[i].bytes);
    }
    double added =
        printed(output, "category", "instructions") - printed(output, "span", "instructions");
    figure("a category's switch adds", round(added * 10) / 10, "instructions", wanted * 3);
    Stretches masked = masked_stretches(port.board, paths);
    figure("masked, span edge", masked.most_common, "instructions", wanted * 14);
    figure("masked, longest on any path", masked.longest, "instructions", wanted * 60);
    Size size = recorder_size(sized);
    figure("flash, -Os", size.flash, "bytes", wanted * 1024);
    figure("RAM outside the buffer", size.ram, "bytes", wanted * 96);
}

static void measure_inline(void) {
    g_autofree char *output = qemu_run(MPS2, "cost-m3-inline");
    bench_heading("Cortex-M3, TKS_INLINE=1");
    figure("span edge", printed(output, "span", "instructions"), "instructions", 16);
    figure("instant", printed(output, "instant", "instructions"), "instructions", 16);
    figure("interrupt edge", printed(output, "interrupt", "instructions"), "instructions", 0);
    figure("task switch", printed(output, "switch", "instructions"), "instructions", 0);
    figure("log, two integers", printed(output, "log", "instructions"), "instructions", 0);
}

static void measure_barectf(void) {
    if (!g_file_test(BUILD_DIR "/firmware/cost-barectf.elf", G_FILE_TEST_EXISTS))
        return;
    g_autofree char *output = qemu_run(MPS2, "cost-barectf");
    bench_heading("Cortex-M3, barectf");
    figure("span edge", printed(output, "span", "instructions"), "instructions", 0);
    figure("interrupt edge", printed(output, "interrupt", "instructions"), "instructions", 0);
    figure("task switch", printed(output, "switch", "instructions"), "instructions", 0);
}

int main(void) {
    measure_port((Port){"Cortex-M3, a memory-mapped clock", "m3", MPS2, true});
    measure_inline();
    measure_barectf();
    measure_port((Port){"Cortex-M3, the cycle counter and the check for unprivileged code",
                        "m3-cycles", MPS2, false});
    measure_port((Port){"Cortex-M0, a memory-mapped clock", "m0", MPS2, false});
    measure_port((Port){"Cortex-M0, SysTick", "m0-systick", MPS2, false});
    if (g_file_test(BUILD_DIR "/firmware/cost-rv32.elf", G_FILE_TEST_EXISTS))
        measure_port((Port){"RV32IMAC, mcycle", "rv32", "riscv-virt", false});
    return all_met ? 0 : 1;
}
