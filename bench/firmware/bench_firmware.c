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

/* The calls that have targets, which are set for Cortex-M3. */
static const struct {
    const char *name;
    double instructions, inline_instructions, bytes;
} targets[] = {
    {"span edge", 19, 16, 4},
    {"interrupt edge", 21, 0, 4},
    {"task switch", 23, 0, 4},
    {"log, two integers", 26, 0, 12},
};

static double instructions(const char *output, const char *call) {
    return printed(output, call, "instructions");
}

static void measure_calls(const char *output, bool has_targets) {
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *end = strstr(*line, " instructions=");
        if (!end)
            continue;
        *end = 0;
        size_t i = 0;
        while (i < G_N_ELEMENTS(targets) && !g_str_equal(*line, targets[i].name))
            i++;
        bool has_target = has_targets && i < G_N_ELEMENTS(targets);
        figure(*line, instructions(output, *line), "instructions",
               has_target ? targets[i].instructions : 0);
        if (has_target)
            figure(*line, printed(output, *line, "bytes"), "bytes", targets[i].bytes);
    }
}

typedef struct {
    const char *title, *name, *board;
    bool is_m3;
} Port;

static void measure_port(Port port) {
    g_autofree char *cost = g_strconcat("cost-", port.name, NULL);
    g_autofree char *paths = g_strconcat("paths-", port.name, NULL);
    g_autofree char *sized = g_strconcat("size-", port.name, NULL);
    g_autofree char *output = qemu_run(port.board, cost);
    bench_heading(port.title);
    measure_calls(output, port.is_m3);
    double added =
        instructions(output, "span edge in a category") - instructions(output, "span edge");
    figure("a category's switch adds", round(added * 10) / 10, "instructions", port.is_m3 * 3);
    Stretches masked = masked_stretches(port.board, paths);
    figure("masked, span edge", masked.most_common, "instructions", port.is_m3 * 14);
    figure("masked, longest on any path", masked.longest, "instructions", 60);
    Size size = recorder_size(sized);
    figure("flash, -Os", size.flash, "bytes", port.is_m3 * 1024);
    figure("RAM outside the buffer", size.ram, "bytes", 96);
}

/* The first `count` of the calls that have targets. */
static void measure_variant(const char *title, const char *image, size_t count) {
    g_autofree char *output = qemu_run(MPS2, image);
    bench_heading(title);
    for (size_t i = 0; i < count; i++)
        figure(targets[i].name, instructions(output, targets[i].name), "instructions",
               strstr(image, "inline") ? targets[i].inline_instructions : 0);
}

int main(void) {
    const size_t all = G_N_ELEMENTS(targets);
    measure_port((Port){"Cortex-M3, a memory-mapped clock", "m3", MPS2, true});
    measure_variant("Cortex-M3, TKS_INLINE=1", "cost-m3-inline", all);
    measure_variant("Cortex-M3, TKS_GUARDED=0", "cost-m3-unguarded", all);
    measure_variant("Cortex-M3, TKS_INLINE=1 and TKS_GUARDED=0", "cost-m3-inline-unguarded", all);
    if (g_file_test(BUILD_DIR "/firmware/cost-barectf.elf", G_FILE_TEST_EXISTS))
        measure_variant("Cortex-M3, barectf", "cost-barectf", all - 1);
    measure_port((Port){"Cortex-M3, the cycle counter", "m3-cycles", MPS2, true});
    measure_port((Port){"Cortex-M0, a memory-mapped clock", "m0", MPS2, false});
    measure_port((Port){"Cortex-M0, SysTick", "m0-systick", MPS2, false});
    if (g_file_test(BUILD_DIR "/firmware/cost-rv32.elf", G_FILE_TEST_EXISTS))
        measure_port((Port){"RV32IMAC, mcycle", "rv32", "riscv-virt", false});
    return all_met ? 0 : 1;
}
