/* Prints figures about scopes:  scopes clock|scope|raw|compensated|spans WORK SIZE [fenced]
 * Each is the median of many short rounds, so that it holds on a busy machine too.
 *
 * The work takes as long as SIZE empty scopes. The processor may hide most of a scope behind it,
 * so the SIZE "half" starts from 2 and shortens the work until the scopes do add half again. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickscope.h>
#include <tickscope/arena.h>

#define ROUNDS 501
#define SIZING_ROUNDS 15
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

/* Or an edit elsewhere would move its loop across a cache line, and change its speed. */
#define WORK static __attribute__((aligned(64))) void

static uint64_t state = 1;

WORK multiply(void) {
    uint64_t a = 1, b = 2, c = 3, d = 4;
    for (uint64_t i = spins; i; i--) {
        a *= i, b *= i, c *= i, d *= i;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    }
}

WORK load(void) {
    static volatile uint64_t table[256];
    uint64_t sum = 0;
    for (uint64_t i = spins; i; i--)
        sum += table[i % 256];
    state += sum;
}

WORK format(void) {
    char text[24];
    for (uint64_t i = spins; i; i--) {
        snprintf(text, sizeof text, "%u", (unsigned)(state++ % 1000));
        __asm__ volatile("" ::"r"(text) : "memory");
    }
}

/* Each step waits for the one before, so the processor has time to spare for a probe. */
WORK chain(void) {
    for (uint64_t i = spins; i; i--)
        state = state * 6364136223846793005U + 1;
}

WORK search(void) {
    static volatile uint32_t keys[1024];
    for (uint64_t i = spins; i; i--) {
        uint32_t at = 0, wanted = (uint32_t)(state++ * 2654435761U) >> 22;
        for (uint32_t step = 512; step; step /= 2)
            at += keys[at + step] + at + step <= wanted ? step : 0;
        __asm__ volatile("" ::"r"(at));
    }
}

WORK count_letters(void) {
    static const char text[] =
        "A histogram of the letters in a line, one at a time, as a parser has";
    static volatile uint32_t counts[128];
    for (uint64_t i = spins; i; i--)
        counts[(int)text[i % 64]]++;
}

WORK rotate(void) {
    static volatile float points[64][2];
    for (uint64_t i = spins; i; i--) {
        float x = points[i % 64][0], y = points[i % 64][1];
        points[i % 64][0] = 0.6F * x - 0.8F * y;
        points[i % 64][1] = 0.8F * x + 0.6F * y;
    }
}

/* The rule in overlap.h was not fitted to these two. */
WORK checksum(void) {
    static volatile uint8_t bytes[256];
    uint32_t low = 1, high = 0;
    for (uint64_t i = spins; i; i--) {
        low += bytes[i % 256];
        high += low;
    }
    state += high % 65521 << 16 | low % 65521;
}

WORK sift(void) {
    static uint32_t heap[64];
    for (uint64_t i = spins; i; i--) {
        uint32_t at = 1, key = heap[1] + (uint32_t)(state++ % 7);
        for (uint32_t child;
             at < 32 && heap[child = 2 * at + (heap[2 * at + 1] < heap[2 * at])] < key; at = child)
            heap[at] = heap[child];
        heap[at] = key;
    }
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

static double watched(void (*run)(void)) {
    TKS_WATCH(root, .options = fences | TKS_WATCH_SILENT, .nodes = nodes, .node_count = 4);
    run();
    tks_watch_stop(&root);
    return (double)tks_watch_total(&root) / CALLS;
}

/* By another clock, so that it has all that a default watch spends. */
static double timed(void (*run)(void)) {
    TKS_WATCH(root, .options = fences | TKS_WATCH_SILENT, .nodes = nodes, .node_count = 4);
    uint64_t start = tks_monotonic_ns();
    run();
    return (double)(tks_monotonic_ns() - start) / CALLS;
}

static double clock_ns(void) {
    return timed(read_clock);
}

static double against_clock(void) {
    return timed(empty_scopes) / clock_ns();
}

static double raw_against_bare(void) {
    return timed(probed) / timed(bare);
}

static double compensated_against_bare(void) {
    return watched(probed) / watched(bare);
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

static double median_of(double (*measure)(void), int rounds) {
    static double figures[ROUNDS];
    for (int i = 0; i < rounds; i++)
        figures[i] = measure();
    qsort(figures, (size_t)rounds, sizeof *figures, by_size);
    return figures[rounds / 2];
}

static double work_against_scope(void) {
    return timed(bare) / timed(empty_scopes);
}

static void size_work(const char *size) {
    const double scopes = strcmp(size, "half") == 0 ? 2 : strtod(size, NULL);
    spins = 20;
    for (int i = 0; i < 3; i++)
        spins = (uint64_t)fmax(
            1, round((double)spins * scopes / median_of(work_against_scope, SIZING_ROUNDS)));
    uint64_t best = spins;
    for (double least = INFINITY; strcmp(size, "half") == 0 && spins; spins -= spins / 16 + 1) {
        double miss = fabs(median_of(raw_against_bare, SIZING_ROUNDS) - 1.5);
        best = miss < least ? spins : best;
        least = fmin(least, miss);
    }
    spins = best;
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
    } works[] = {{"load", load},
                 {"format", format},
                 {"chain", chain},
                 {"search", search},
                 {"letters", count_letters},
                 {"rotate", rotate},
                 {"checksum", checksum},
                 {"sift", sift}};
    if (count < 4)
        return 2;
    for (size_t i = 0; i < sizeof works / sizeof *works; i++)
        work = strcmp(words[2], works[i].name) == 0 ? works[i].run : work;
    fences = count > 4 ? TKS_WATCH_FENCED : 0;
    size_work(words[3]);
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(words[1], modes[i].name) == 0)
            return printf("%f\n", median_of(modes[i].measure, ROUNDS)) < 0;
    return 2;
}
