/* Linux's part of the stopwatch. */
#include "../../cost/watch.h"

#include <sched.h>
#include <stdio.h>

#define CLOCK_MEASURE_NS 1000000
#define CACHE_BYTES_IF_UNKNOWN (32L << 20)
#define CACHE_LINE_BYTES 64

TKS_THREAD_LOCAL tks_watch *tks_thread_root;

static bool counts_cycles;
static uint64_t measured_ns = 1, measured_ticks = 1;

static void measure_clock(void) {
    counts_cycles = tks_cycles_are_trusted();
    if (!counts_cycles)
        return;
    tks_clock_pair start = tks_clock_pair_now(true, 32), end;
    do
        end = tks_clock_pair_now(true, 32);
    while (end.ns - start.ns < CLOCK_MEASURE_NS);
    measured_ns = end.ns - start.ns;
    for (measured_ticks = end.ticks - start.ticks; (measured_ticks | measured_ns) >> 32;
         measured_ticks /= 2)
        measured_ns /= 2;
}

static void write_to_standard_error(void *context, const char *text, size_t size) {
    (void)context;
    fwrite(text, 1, size, stderr);
}

void tks_port_prepare_watch(tks_watch *watch) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_clock);
    watch->counts_cycles = counts_cycles;
    watch->ns_times = (uint32_t)measured_ns;
    watch->ns_per = (uint32_t)measured_ticks;
    if (!watch->config.write)
        watch->config.write = write_to_standard_error;
}

bool tks_port_rate_has_changed(const tks_watch *watch) {
    (void)watch;
    return false;
}

/* There is a root already only where a signal handler has interrupted that one's own code. */
void tks_port_add_root(tks_watch *watch) {
    watch->next = tks_thread_root;
    tks_thread_root = watch;
}

void tks_port_remove_root(tks_watch *watch) {
    if (tks_thread_root == watch)
        tks_thread_root = watch->next;
}

/* The lowest real-time priority is above every ordinary thread. One that has more keeps it. */
bool tks_port_raise_priority(tks_watch *watch) {
    int policy;
    struct sched_param old;
    if (pthread_getschedparam(pthread_self(), &policy, &old) != 0)
        return false;
    watch->old_priority[0] = (uint32_t)policy;
    watch->old_priority[1] = (uint32_t)old.sched_priority;
    struct sched_param high = {.sched_priority = sched_get_priority_min(SCHED_FIFO)};
    return old.sched_priority > 0 || pthread_setschedparam(pthread_self(), SCHED_FIFO, &high) == 0;
}

void tks_port_restore_priority(const tks_watch *watch) {
    struct sched_param old = {.sched_priority = (int)watch->old_priority[1]};
    pthread_setschedparam(pthread_self(), (int)watch->old_priority[0], &old);
}

static __attribute__((noinline)) void run_other_code(void) {
    __asm__ volatile(".rept 65536\n nop\n .endr");
}

/* A program cannot ask for that, so it pushes everything out with other data and other code. */
bool tks_port_empty_caches(void) {
    long cache = -1;
#ifdef _SC_LEVEL3_CACHE_SIZE
    cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
#endif
    size_t size = 2 * (size_t)(cache > 0 ? cache : CACHE_BYTES_IF_UNKNOWN);
    void *other = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (other == MAP_FAILED)
        return false;
    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        ((volatile char *)other)[at] = 1;
    munmap(other, size);
    run_other_code();
    return true;
}

/* `record --sample` takes them all, and `--within` chooses among them. */
void tks_port_sample_watch(bool is_running) {
    (void)is_running;
}
