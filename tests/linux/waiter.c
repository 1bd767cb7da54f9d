/* The program that test_locks records: waiter SCENARIO. A thread ends a wait only once the main
 * thread is really in it, so that nothing depends on timing. */
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <tickscope.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))

static sem_t done;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int holders, releases;
static atomic_bool is_in_span;

/* Not by a call that --locks records. */
static void pause_briefly(void) {
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void until_main_waits(void) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
    for (char state = 0; state != 'S';) {
        pause_briefly();
        FILE *file = is_in_span ? fopen(path, "r") : NULL;
        EXPECT(!file || (fscanf(file, "%*s %*s %c", &state) == 1 && fclose(file) == 0));
    }
}

static void work(void) {
    TKS_SCOPE("work");
    for (struct timespec used = {0}; used.tv_nsec < 20000000 && !used.tv_sec;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
}

#define WAIT(call)         \
    do {                   \
        TKS_SCOPE("wait"); \
        is_in_span = true; \
        EXPECT(call);      \
    } while (0)

static pthread_t start(void *(*function)(void *), const char *name) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, function, (void *)name) == 0);
    return thread;
}

static struct timespec in_ms(clockid_t clock, long ms) {
    struct timespec time;
    clock_gettime(clock, &time);
    long ns = time.tv_nsec + ms * 1000000;
    return (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
}

static void *worker(void *name) {
    prctl(PR_SET_NAME, name);
    until_main_waits();
    work();
    return name;
}

static void *poster(void *name) {
    worker(name);
    sem_post(&done);
    return NULL;
}

static void semaphore(void) {
    sem_init(&done, 0, 0);
    pthread_t thread = start(poster, "poster");
    WAIT(sem_wait(&done) == 0);
    pthread_join(thread, NULL);
}

static void named_semaphore(void) {
    tks_object_name((uintptr_t)&done, "results");
    sem_init(&done, 0, 0);
    pthread_t thread = start(poster, "poster");
    struct timespec limit = in_ms(CLOCK_MONOTONIC, 100000);
    WAIT(sem_clockwait(&done, CLOCK_MONOTONIC, &limit) == 0);
    pthread_join(thread, NULL);
}

static void *exits(void *name) {
    pthread_exit(name);
}

static void join(void) {
    pthread_join(start(exits, NULL), NULL); /* the next thread has the same pthread_t */
    pthread_t thread = start(worker, "loader");
    void *result;
    WAIT(pthread_join(thread, &result) == 0 && !strcmp(result, "loader"));
}

static void *writer(void *name) {
    prctl(PR_SET_NAME, name);
    pthread_rwlock_wrlock(&table);
    holders++;
    worker(name);
    pthread_rwlock_unlock(&table);
    return NULL;
}

/* The first to take the lock is the last to leave. */
static void *reader(void *name) {
    prctl(PR_SET_NAME, name);
    pthread_rwlock_rdlock(&table);
    bool is_last = holders++ == 0;
    while (is_last && !releases)
        pause_briefly();
    worker(name);
    pthread_rwlock_unlock(&table);
    releases++;
    return NULL;
}

static pthread_t start_holder(void *(*function)(void *), const char *name) {
    int before = holders;
    pthread_t thread = start(function, name);
    while (holders == before)
        pause_briefly();
    return thread;
}

static void behind_a_writer(void) {
    pthread_t thread = start_holder(writer, "writer");
    WAIT(pthread_rwlock_rdlock(&table) == 0);
    pthread_rwlock_unlock(&table);
    pthread_join(thread, NULL);
}

static void behind_readers(void) {
    pthread_t last = start_holder(reader, "last");
    pthread_t first = start_holder(reader, "first");
    WAIT(pthread_rwlock_wrlock(&table) == 0);
    pthread_rwlock_unlock(&table);
    pthread_join(last, NULL);
    pthread_join(first, NULL);
}

/* A reader leaves during the wait, but the main thread's own read lock stays. */
static void gives_up(void) {
    pthread_rwlock_rdlock(&table);
    holders++;
    pthread_t thread = start_holder(reader, "reader");
    struct timespec limit = in_ms(CLOCK_REALTIME, 300);
    WAIT(pthread_rwlock_timedwrlock(&table, &limit) == ETIMEDOUT);
    pthread_rwlock_unlock(&table);
    pthread_join(thread, NULL);
}

static void reuses_memory(void) {
    static union {
        pthread_mutex_t mutex;
        pthread_rwlock_t rwlock;
        sem_t sem;
    } reused;
    pthread_mutex_lock(&reused.mutex);
    pthread_mutex_unlock(&reused.mutex);
    reused.rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_wrlock(&reused.rwlock);
    pthread_rwlock_unlock(&reused.rwlock);
    sem_init(&reused.sem, 0, 1);
    sem_wait(&reused.sem);
}

/* The kernel ends each sleep somewhere within this slack. */
static void slack(void) {
    prctl(PR_SET_TIMERSLACK, 500000000L);
    TKS_SCOPE("wait");
    usleep(1);
}

static void post_done(int signal) {
    (void)signal;
    sem_post(&done);
}

static void *cancelled(void *unused) {
    pthread_cancel(pthread_self());
    sem_wait(&done);
    return unused;
}

static void keeps_results(void) {
    const struct timespec bad = {.tv_nsec = -1}, past = {0};
    sem_init(&done, 0, 1);
    EXPECT(sem_timedwait(&done, &bad) == -1 && errno == EINVAL);
    EXPECT(sem_clockwait(&done, CLOCK_BOOTTIME, &past) == -1 && errno == EINVAL);
    errno = EDOM;
    EXPECT(sem_trywait(&done) == 0 && usleep(1) == 0 && errno == EDOM);
    EXPECT(sem_trywait(&done) == -1 && errno == EAGAIN);
    EXPECT(sem_timedwait(&done, &past) == -1 && errno == ETIMEDOUT);

    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    EXPECT(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &past) == EINVAL);
    EXPECT(pthread_rwlock_timedrdlock(&table, &bad) == EINVAL);
    EXPECT(pthread_rwlock_clockwrlock(&table, CLOCK_BOOTTIME, &past) == EINVAL);
    EXPECT(pthread_rwlock_timedwrlock(&table, &past) == 0);
    EXPECT(pthread_rwlock_rdlock(&table) == EDEADLK && pthread_rwlock_tryrdlock(&table) == EBUSY);
    EXPECT(pthread_rwlock_unlock(&table) == 0);
}

static void behaves(void) {
    keeps_results();
    signal(SIGUSR1, post_done);
    raise(SIGUSR1);
    void *result;
    EXPECT(pthread_join(start(cancelled, NULL), &result) == 0 && result == PTHREAD_CANCELED);
    EXPECT(sem_trywait(&done) == 0);
    EXPECT(pthread_join(start(exits, "gone"), &result) == 0 && !strcmp(result, "gone"));
    if (fork() == 0) {
        keeps_results();
        _exit(pthread_join(start(exits, NULL), NULL));
    }
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
}

static const Scenario scenarios[] = {
    SCENARIO(semaphore),       SCENARIO(named_semaphore), SCENARIO(join),
    SCENARIO(behind_a_writer), SCENARIO(behind_readers),  SCENARIO(gives_up),
    SCENARIO(reuses_memory),   SCENARIO(slack),           SCENARIO(behaves),
};

int main(int argc, char **argv) {
    return run_scenario(scenarios, sizeof scenarios / sizeof *scenarios, argc, argv);
}
