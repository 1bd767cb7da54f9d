/* Makes spans with one of the recorders, and prints the CPU nanoseconds that each took on the
 * slowest thread:  spans empty|jittered|clock SPANS THREADS */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickscope/arena.h>

#if defined(WITH_LTTNG)
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_spans.h"
#define BEGIN(name) lttng_ust_tracepoint(spans, begin)
#define END() lttng_ust_tracepoint(spans, end)
#elif defined(WITH_UFTRACE)
static __attribute__((noinline)) void traced(void) {
    __asm__ volatile("");
}
#define BEGIN(name) traced()
#define END() (void)0
#else
#include <tickscope.h>
#define BEGIN TKS_BEGIN
#define END TKS_END
#endif

#define SPAN(name, work) \
    do {                 \
        BEGIN(name);     \
        work;            \
        END();           \
    } while (0)

#define UNTRACED __attribute__((no_instrument_function))
#define MOST_THREADS 256

static const char *mode;
static long count;

/* Up to about a microsecond. */
static UNTRACED void jitter(uint32_t *random) {
    *random = *random * 1664525 + 1013904223;
    for (uint32_t i = *random >> 21; i; i--)
        __asm__ volatile("");
}

static UNTRACED void make_empty_spans(void) {
    for (long i = count; i; i--) {
        SPAN("empty", (void)0);
        __asm__ volatile("" ::: "memory");
    }
}

static UNTRACED void make_jittered_spans(void) {
    uint32_t random = 1;
    for (long i = count; i; i--) {
        jitter(&random);
        /* NOLINTBEGIN(bugprone-branch-clone): only tickscope takes the names */
        if (random >> 16 & 1)
            SPAN("read", jitter(&random));
        else if (random >> 17 & 1)
            SPAN("filter", jitter(&random));
        else
            SPAN("write", jitter(&random));
        /* NOLINTEND(bugprone-branch-clone) */
    }
}

static UNTRACED void read_the_clock(void) {
    bool counts_cycles = tks_cycles_are_trusted();
    for (long i = count; i; i--) {
        uint64_t begin = tks_ticks(counts_cycles);
        uint64_t end = tks_ticks(counts_cycles);
        __asm__ volatile("" ::"r"(begin), "r"(end));
    }
}

static UNTRACED double thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static UNTRACED void *run(void *result) {
    double start = thread_ns();
    if (strcmp(mode, "clock") == 0)
        read_the_clock();
    else if (strcmp(mode, "jittered") == 0)
        make_jittered_spans();
    else
        make_empty_spans();
    *(double *)result = (thread_ns() - start) / (double)count;
    return NULL;
}

UNTRACED int main(int argc, char **argv) {
    long threads = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (threads < 1 || threads > MOST_THREADS)
        return 2;
    mode = argv[1];
    count = strtol(argv[2], NULL, 10) / threads;
    pthread_t ids[MOST_THREADS];
    double costs[MOST_THREADS];
    for (int i = 0; i < threads; i++)
        pthread_create(&ids[i], NULL, run, &costs[i]);
    double worst = 0;
    for (int i = 0; i < threads; i++) {
        pthread_join(ids[i], NULL);
        worst = costs[i] > worst ? costs[i] : worst;
    }
    printf("%.3f\n", worst);
    return 0;
}
