/* Prints the CPU nanoseconds that one of the recorder's calls takes, over all threads:
 *   calls KIND COUNT THREADS
 * With no arguments, lists each kind and how many records it makes. */
#include <stdio.h>
#include <stdlib.h>
#include <tickscope.h>
#include <tickscope/arena.h>

#define MOST_THREADS 1000
#define SITES 4096

static const char *volatile word = "left wheel";
static const char *volatile line =
    "GET /api/v2/vehicles/1842/sensors?since=2027-01-01T00:00:00Z&fields=speed,heading&limit=500";

TKS_JOB(control, .deadline = TKS_MS(10000));

/* clang-format off */
#define KINDS(KIND)                                                                  \
    KIND(clock, 1, __asm__ volatile("" ::"r"(tks_ticks(true))))                      \
    KIND(span, 2, TKS_SCOPE("span"))                                                 \
    KIND(span_with_values, 2, TKS_SCOPE_WITH("span", i, 0.5 * i))                    \
    KIND(span_named, 2, TKS_SCOPE_NAMED(word))                                       \
    KIND(zone, 2, TKS_ZONE("zone", 0xFF8000))                                        \
    KIND(instant, 1, TKS_INSTANT("instant"))                                         \
    KIND(instant_with_values, 1, TKS_INSTANT_WITH("instant", i, 0.5F * (float)i, word)) \
    KIND(counter, 1, TKS_COUNTER("counter", i))                                      \
    KIND(counter_real, 1, TKS_COUNTER("counter", 0.5 * i))                           \
    KIND(counter_named, 1, TKS_COUNTER_NAMED(word, i))                               \
    KIND(log_integers, 1, TKS_LOG("adc %u = %d", i % 8U, i))                         \
    KIND(log_reals, 1, TKS_LOG("at %f, %f, %f, %f", 0.1 * i, 0.2 * i, 0.3 * i, 0.4 * i)) \
    KIND(log_word, 1, TKS_LOG("%s slips", word))                                     \
    KIND(log_line, 1, TKS_LOG("%s took %d", line, i))                                \
    KIND(async_span, 2, TKS_ASYNC_BEGIN("async", i); TKS_ASYNC_END("async", i))      \
    KIND(flow, 3, TKS_FLOW_BEGIN("flow", i); TKS_FLOW_STEP("flow", i); TKS_FLOW_END("flow", i)) \
    KIND(mutex, 2, tks_mutex_lock(1); tks_mutex_unlock(1))                           \
    KIND(job, 3, TKS_JOB_RELEASE(control); TKS_JOB_BEGIN(control); TKS_JOB_END(control)) \
    KIND(frame, 1, TKS_FRAME())

#define DEFINE(name, records, calls)                \
    static void make_##name(int count) {            \
        for (int i = 0; i < count; i++) {           \
            calls;                                  \
        }                                           \
    }
KINDS(DEFINE)

#define SITES_4(name) { TKS_SCOPE(name "a"); } { TKS_SCOPE(name "b"); } { TKS_SCOPE(name "c"); } { TKS_SCOPE(name "d"); }
#define SITES_16(name) SITES_4(name "a") SITES_4(name "b") SITES_4(name "c") SITES_4(name "d")
#define FUNCTION(name) static __attribute__((noinline)) void name(void) { SITES_16(#name) }
#define CALL(name) name();
#define BY_4(DO, name) DO(name##a) DO(name##b) DO(name##c) DO(name##d)
#define BY_16(DO, name) BY_4(DO, name##a) BY_4(DO, name##b) BY_4(DO, name##c) BY_4(DO, name##d)
#define BY_64(DO, name) BY_16(DO, name##a) BY_16(DO, name##b) BY_16(DO, name##c) BY_16(DO, name##d)
#define BY_256(DO, name) BY_64(DO, name##a) BY_64(DO, name##b) BY_64(DO, name##c) BY_64(DO, name##d)
BY_256(FUNCTION, site_)

static void make_many_sites(int count) {
    for (int i = 0; i < count; i += SITES) {
        BY_256(CALL, site_)
    }
}

#define LIST(name, records, calls) {#name, records, make_##name},
static const struct {
    const char *name;
    int records;
    void (*make)(int count);
} kinds[] = {KINDS(LIST) LIST(many_sites, 2, )};
/* clang-format on */

static void (*make)(int count);
static int count_each;
static pthread_barrier_t all_there;

static uint64_t thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *run(void *unused) {
    (void)unused;
    pthread_barrier_wait(&all_there);
    uint64_t start = thread_ns();
    make(count_each);
    uint64_t ns = thread_ns() - start;
    pthread_barrier_wait(&all_there);
    return (void *)(uintptr_t)ns;
}

int main(int count, char **words) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (count == 1)
            printf("%s %d\n", kinds[i].name, kinds[i].records);
        else if (strcmp(words[1], kinds[i].name) == 0)
            make = kinds[i].make;
    long threads = count == 4 ? strtol(words[3], NULL, 10) : 0;
    if (!make || threads < 1 || threads > MOST_THREADS)
        return count == 1 ? 0 : 2;
    count_each = (int)(strtol(words[2], NULL, 10) / threads);
    pthread_barrier_init(&all_there, NULL, (unsigned)threads);
    pthread_t ids[MOST_THREADS];
    for (int i = 0; i < threads; i++)
        pthread_create(&ids[i], NULL, run, NULL);
    double ns = 0;
    for (int i = 0; i < threads; i++) {
        void *own_ns;
        pthread_join(ids[i], &own_ns);
        ns += (double)(uintptr_t)own_ns;
    }
    return printf("%.3f\n", ns / count_each / (double)threads) < 0;
}
