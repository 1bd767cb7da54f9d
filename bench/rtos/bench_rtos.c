/* What the RTOS adapters cost on QEMU. It fails if a target is missed, and so serves as a test. */
#include "firmware/printed.h"
#include "support/bench.h"
#include "support/qemu.h"

#define MOST_PER_HOOK 35

/* The limit is a target for all but the last `unbounded` names. */
static bool measure(const char *image, const char *const *names, size_t count, size_t unbounded) {
    g_autofree char *output = qemu_run("mps2-an385", image);
    bool all_met = true;
    for (size_t i = 0; i < count; i++) {
        double measured = printed(output, names[i], "instructions");
        if (i < count - unbounded)
            all_met &= bench_figure(names[i], measured, "instructions", AT_MOST, MOST_PER_HOOK);
        else
            bench_figure(names[i], measured, "instructions", NO_TARGET, 0);
    }
    return all_met;
}

int main(void) {
    static const char *const hooks[] = {"switch",
                                        "same task chosen again",
                                        "ready",
                                        "queue send",
                                        "queue receive",
                                        "queue send from an interrupt",
                                        "queue receive from an interrupt",
                                        "blocking on a queue",
                                        "queue failure",
                                        "mutex take",
                                        "mutex give",
                                        "tick, with its stack scan"};
    static const char *const calls[] = {"interrupt edge", "task switch", "marker edge",
                                        "log, two integers"};
    bench_heading("FreeRTOS hooks, Cortex-M3");
    bool all_met = measure("hooks-freertos", hooks, G_N_ELEMENTS(hooks), 1);
    bench_heading("SystemView's API on our recorder, Cortex-M3");
    measure("hooks-systemview", calls, G_N_ELEMENTS(calls), G_N_ELEMENTS(calls));
    return !all_met;
}
