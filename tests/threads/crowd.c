/* crowd WAVES [PAUSE_MS]: threads come and go in waves, beside a job that one thread releases, a
 * second does and a third watches. Prints how many instances the recorder counted. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickscope.h>
#include <unistd.h>

#include "crowd.h"

TKS_JOB(handed_over, .deadline = TKS_US(50));

static long waves, pause_ms;
static sem_t released, done;
static atomic_bool is_over;

/* A thread's slot passes to another when the kernel says that it has ended, which ThreadSanitizer
 * cannot see. So each thread has its slot before any other ends, and a join comes between. */
static pthread_barrier_t all_visited, all_settled;

static void settle(void) {
    TKS_INSTANT("settled");
    pthread_barrier_wait(&all_settled);
}

static void *visitor(void *unused) {
    for (int i = 0; i < CROWD_SPANS; i++) {
        TKS_SCOPE("visit");
        TKS_COUNTER("step", i);
        TKS_LOG("step %d of %s", i, "a visit");
    }
    pthread_barrier_wait(&all_visited);
    return unused;
}

static void *doer(void *unused) {
    settle();
    for (long wave = 0; wave < waves; wave++) {
        sem_wait(&released);
        TKS_JOB_BEGIN(handed_over);
        TKS_JOB_END(handed_over);
        sem_post(&done);
    }
    sem_wait(&released);
    return unused;
}

static void *watcher(void *unused) {
    settle();
    for (tks_job_stats stats; !is_over; usleep(100 + 1000 * pause_ms)) {
        tks_poll_jobs();
        TKS_JOB_STATS(handed_over, &stats);
        tks_set_category("spare", stats.count % 2);
    }
    return unused;
}

static pthread_t start(void *(*work)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        abort();
    return thread;
}

int main(int count, char **words) {
    waves = count > 1 ? strtol(words[1], NULL, 10) : 1;
    pause_ms = count > 2 ? strtol(words[2], NULL, 10) : 0;
    sem_init(&released, 0, 0);
    sem_init(&done, 0, 0);
    pthread_barrier_init(&all_visited, NULL, CROWD_THREADS);
    pthread_barrier_init(&all_settled, NULL, 3);
    tks_keep_worst(2);
    pthread_t doing = start(doer), watching = start(watcher);
    settle();
    for (long wave = 0; wave < waves; wave++) {
        pthread_t visitors[CROWD_THREADS];
        for (int i = 0; i < CROWD_THREADS; i++)
            visitors[i] = start(visitor);
        TKS_JOB_RELEASE(handed_over);
        sem_post(&released);
        for (int i = 0; i < CROWD_THREADS; i++)
            pthread_join(visitors[i], NULL);
        sem_wait(&done);
        usleep(1000 * pause_ms);
    }
    is_over = true;
    sem_post(&released);
    pthread_join(doing, NULL);
    pthread_join(watching, NULL);
    tks_job_stats stats;
    TKS_JOB_STATS(handed_over, &stats);
    printf("%u\n", (unsigned)stats.count);
    return 0;
}
