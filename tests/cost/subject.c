/* Linux programs to profile:  cost-subject SCENARIO */
#include "calls.h"
#include "split.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <tickscope.h>
#include <time.h>
#include <unistd.h>

static void sampled(void) {
    elsewhere(30000000);
    TKS_WATCH(watch, .name = "the split", .options = TKS_WATCH_SAMPLED | TKS_WATCH_SILENT);
    split(3000, 10000);
}

static void touch_pages(size_t count) {
    size_t page = (size_t)getpagesize();
    volatile char *pages =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        pages[i * page] = 1;
    munmap((void *)pages, count * page);
}

static uint64_t items;

static bool read_items(const tks_counter_source *source, tks_reading *reading) {
    (void)source;
    reading->value = items;
    return true;
}

static void faults(void) {
    tks_baseline baseline;
    tks_counter_use("page-faults");
    tks_counter_use("no such counter");
    tks_counter_add(&(tks_counter_source){.name = "items", .read = read_items});
    tks_ratio_add("faults-per-item", "page-faults", "items");
    touch_pages(1);
    tks_take_baseline(&baseline);
    for (size_t turn = 1; turn <= 4; turn++) {
        TKS_SCOPE_COUNTED("touch");
        touch_pages(100 * turn);
        items += 25 * turn;
    }
    tks_record_counters(&baseline);
}

/* A loop of six turns. In the second a rival takes its processor, and in the fifth a logger has its
 * mutex. Each lasts until the other thread has done its work, however busy the machine is. */
TKS_JOB(control, .deadline = TKS_MS(100));

static pthread_mutex_t state = PTHREAD_MUTEX_INITIALIZER;
static sem_t rival_may_go, logger_may_go, logger_has_it;
static atomic_bool rival_is_done;

static __attribute__((noinline)) void compute_for(long ms) {
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        elsewhere(100000);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < ms);
}

static void *rival(void *unused) {
    pthread_setname_np(pthread_self(), "rival");
    sem_wait(&rival_may_go);
    compute_for(150);
    rival_is_done = true;
    return unused;
}

static void *logger(void *unused) {
    pthread_setname_np(pthread_self(), "logger");
    sem_wait(&logger_may_go);
    pthread_mutex_lock(&state);
    sem_post(&logger_has_it);
    usleep(600000);
    pthread_mutex_unlock(&state);
    return unused;
}

static void control_loop(void) {
    cpu_set_t one;
    pthread_t threads[2];
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sem_init(&rival_may_go, 0, 0);
    sem_init(&logger_may_go, 0, 0);
    sem_init(&logger_has_it, 0, 0);
    pthread_create(&threads[0], NULL, rival, NULL);
    pthread_create(&threads[1], NULL, logger, NULL);
    for (int turn = 0; turn < 6; turn++) {
        usleep(5000);
        if (turn == 4 && sem_post(&logger_may_go) == 0)
            sem_wait(&logger_has_it);
        TKS_JOB_RELEASE(control);
        TKS_JOB_BEGIN(control);
        if (turn == 1 && sem_post(&rival_may_go) == 0)
            while (!rival_is_done)
                sched_yield();
        pthread_mutex_lock(&state);
        compute_for(2);
        pthread_mutex_unlock(&state);
        TKS_JOB_END(control);
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void calls(void) {
    make_calls();
}

/* Prints whether the second came to lie where the first had. */
static void twins(void) {
    const char *const paths[] = {PATH_OF_castor, PATH_OF_pollux, PATH_OF_castor};
    void *works[3];
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        works[i] = dlsym(library, "twin_work");
        __extension__((void (*)(void))works[i])();
        dlclose(library);
    }
    printf("%d\n", works[0] == works[1]);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"sampled", sampled},
                     {"faults", faults},
                     {"control", control_loop},
                     {"calls", calls},
                     {"twins", twins}};
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(words[1], scenarios[i].name) == 0)
            return scenarios[i].run(), 0;
    return 2;
}
