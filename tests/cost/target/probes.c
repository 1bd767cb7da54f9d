/* The same work with and without 1,000 probes: on a stopwatch, and as spans in the trace. It prints
 * lines of "WHAT UNIT=VALUE". */
#define BUFFER_BYTES 65536
#include "firmware/target/program.h"

#define CALLS 1000
#define SPINS (TKS_STOPWATCH ? 150 : 50) /* so that the probes add about half again */

static __attribute__((noinline)) void bare(void) {
    for (int i = 0; i < CALLS; i++)
        board_spin(SPINS);
}

static __attribute__((noinline)) void probed(void) {
    for (int i = 0; i < CALLS; i++) {
        TKS_SCOPE("step");
        board_spin(SPINS);
    }
}

static void print_figure(const char *what, const char *unit, uint64_t value) {
    board_print(what);
    board_print(unit);
    board_print_number((uint32_t)value);
    board_print("\n");
}

static void write_text(void *context, const char *text, size_t size) {
    (void)context;
    (void)size;
    board_print(text);
}

static void watch(const char *name, void (*work)(void), unsigned options) {
    static tks_watch_node nodes[2];
    tks_watch root;
    tks_count count;
    tks_watch_start(&root, &(tks_watch_config){.name = name,
                                               .options = options,
                                               .nodes = nodes,
                                               .node_count = 2,
                                               .write = write_text,
                                               .clock_hz = BOARD_CLOCK_HZ});
    work();
    tks_watch_stop(&root);
    print_figure(name, " ns=", (uint64_t)tks_watch_total(&root));
    tks_watch_count(&root, 1, &count);
    if (count.state == TKS_COUNTED)
        print_figure(name, " instructions=", count.value);
}

static int run_stopwatches(void) {
    watch("bare", bare, TKS_WATCH_SILENT);
    watch("raw", probed, TKS_WATCH_SILENT | TKS_WATCH_RAW);
    watch("probed", probed, 0);
    start(TKS_RING);
    watch("traced", probed, TKS_WATCH_SILENT);
    tks_counter_use_defaults();
    watch("counted-bare", bare, TKS_WATCH_SILENT);
    watch("counted", probed, 0);
    return finish();
}

static int run_spans(void) {
    start(TKS_RING);
    tks_calibrate();
    tks_counter_use_defaults();
    TKS_BEGIN("bare");
    bare();
    TKS_END();
    TKS_BEGIN("probed");
    probed();
    TKS_END();
    {
        TKS_SCOPE_COUNTED("counted");
        board_spin(500000);
    }
    { TKS_SCOPE("empty"); }
    return finish();
}

int main(void) {
    return TKS_STOPWATCH ? run_stopwatches() : run_spans();
}
