/* Prints one figure about scopes:  scopes clock|scope|raw|compensated|spans WORK [fenced]
 * Each is the median of many short rounds, so that it holds on a busy machine too. */
#include <stdio.h>
#include <stdlib.h>
#include <tickscope.h>
#include <tickscope/arena.h>

#define ROUNDS 501
#define CALLS 1000

static tks_watch_node nodes[4];
static uint64_t spins;
static unsigned fences;

static __attribute__((noinline)) void read_clock(void) {
    for (int i = 0; i < 2 * CALLS; i++)
        __asm__ volatile("" ::"r"(tks_ticks(true)));
}

static __attribute__((noinline)) void empty_scopes(void) {
    for (int i = 0; i < CALLS; i++) {
        TKS_SCOPE("empty");
    }
}

static uint64_t state = 1;

static void multiply(void) {
    uint64_t a = 1, b = 2, c = 3, d = 4;
    for (uint64_t i = spins; i; i--) {
        a *= i, b *= i, c *= i, d *= i;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    }
}

static void load(void) {
    static volatile uint64_t table[256];
    uint64_t sum = 0;
    for (uint64_t i = spins; i; i--)
        sum += table[i % 256];
    state += sum;
}

static void format(void) {
    char text[24];
    for (unsigned i = fences ? 3 : 1; i; i--) {
        snprintf(text, sizeof text, "%u", (unsigned)(state++ % 1000));
        __asm__ volatile("" ::"r"(text) : "memory");
    }
}

/* Each step waits for the one before, so the processor has time to spare for a probe. */
static void chain(void) {
    for (uint64_t i = spins; i; i--)
        state = state * 6364136223846793005U + 1;
}

static void (*volatile work)(void) = multiply;

static __attribute__((noinline)) void bare(void) {
    for (int i = 0; i < CALLS; i++)
        work();
}

static __attribute__((noinline)) void probed(void) {
    for (int i = 0; i < CALLS; i++) {
        TKS_SCOPE("step");
        work();
    }
}

static double watched(void (*run)(void), unsigned options) {
    TKS_WATCH(root, .options = options | fences | TKS_WATCH_SILENT, .nodes = nodes,
              .node_count = 4);
    run();
    tks_watch_stop(&root);
    return (double)tks_watch_total(&root) / CALLS;
}

static double clock_ns(void) {
    return watched(read_clock, TKS_WATCH_RAW);
}

static double against_clock(void) {
    return watched(empty_scopes, TKS_WATCH_RAW) / clock_ns();
}

static double raw_against_bare(void) {
    return watched(probed, TKS_WATCH_RAW) / watched(bare, 0);
}

static double compensated_against_bare(void) {
    return watched(probed, 0) / watched(bare, 0);
}

static double make_spans(void) {
    TKS_BEGIN("bare");
    bare();
    TKS_END();
    TKS_BEGIN("probed");
    probed();
    TKS_END();
    return 0;
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(double (*measure)(void)) {
    static double figures[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        figures[i] = measure();
    qsort(figures, ROUNDS, sizeof *figures, by_size);
    return figures[ROUNDS / 2];
}

static double work_against_probe(void) {
    return watched(bare, TKS_WATCH_RAW) /
           (fences ? watched(empty_scopes, TKS_WATCH_RAW) : clock_ns());
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        double (*measure)(void);
    } modes[] = {{"clock", clock_ns},
                 {"scope", against_clock},
                 {"raw", raw_against_bare},
                 {"compensated", compensated_against_bare},
                 {"spans", make_spans}};
    static const struct {
        const char *name;
        void (*run)(void);
    } works[] = {{"load", load}, {"format", format}, {"chain", chain}};
    for (size_t i = 0; count > 2 && i < sizeof works / sizeof *works; i++)
        work = strcmp(words[2], works[i].name) == 0 ? works[i].run : work;
    fences = count > 3 ? TKS_WATCH_FENCED : 0;
    spins = 50; /* then so many that probes add half again */
    spins = (uint64_t)((double)spins * 1.8 / median_of(work_against_probe));
    for (size_t i = 0; count > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(words[1], modes[i].name) == 0)
            return printf("%f\n", median_of(modes[i].measure)) < 0;
    return 2;
}
