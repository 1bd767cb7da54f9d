/* A join is a wait for an object that the thread gives as it ends. Its handle is the pthread_t. */
#include "origins.h"
#include "real.h"
#include "waits.h"

#include <tickscope/arena.h>

#define MOST_STARTING 1024

typedef void *thread_function(void *);

/* What a new thread is to run. Not on the heap, since an allocator may itself start threads. */
typedef struct {
    thread_function *function; /* null while the entry is free */
    void *argument;
} thread_start;

static thread_start starts[MOST_STARTING];
static pthread_key_t exit_key;
static bool has_exit_key;
/* While there is none, a thread's end is not recorded, which would take a block of the buffer. */
static uint32_t joiners;
static const char first_round, second_round;

/* It waits a round, so as to come after the program's own destructors. */
static void note_exit(void *round) {
    if (round == &first_round) {
        pthread_setspecific(exit_key, &second_round);
    } else if (TKS_LOAD(joiners)) {
        NOTE_USE((const void *)pthread_self(), SORT_THREAD);
        tks_object_give(pthread_self(), 0);
    }
}

static void *run_thread(void *entry) {
    thread_start start = *(thread_start *)entry;
    TKS_STORE(((thread_start *)entry)->function, NULL);
    pthread_setspecific(exit_key, &first_round);
    return start.function(start.argument);
}

/* Null if there is no room, and then the thread's end goes unrecorded. */
static thread_start *claim_start(thread_function *function, void *argument) {
    for (thread_start *start = starts; start < starts + MOST_STARTING; start++) {
        thread_function *none = NULL;
        if (!TKS_LOAD(start->function) && TKS_SWAP_IF(start->function, &none, function)) {
            start->argument = argument;
            return start;
        }
    }
    return NULL;
}

int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, thread_function *start_routine,
                   void *arg) {
    thread_start *start = TKS_LOAD(has_exit_key) ? claim_start(start_routine, arg) : NULL;
    if (!start)
        return REAL(pthread_create)(newthread, attr, start_routine, arg);
    int result = REAL(pthread_create)(newthread, attr, run_thread, start);
    if (result != 0)
        TKS_STORE(start->function, NULL);
    return result;
}

static void begin_join(pthread_t thread) {
    __atomic_add_fetch(&joiners, 1, __ATOMIC_SEQ_CST);
    NOTE_USE((const void *)thread, SORT_THREAD);
    tks_object_wait(thread, TKS_NO_TASK);
}

static int end_join(pthread_t thread, int result) {
    end_wait(thread, result == 0);
    __atomic_sub_fetch(&joiners, 1, __ATOMIC_RELAXED);
    return result;
}

int pthread_join(pthread_t th, void **thread_return) {
    begin_join(th);
    return end_join(th, REAL(pthread_join)(th, thread_return));
}

int pthread_timedjoin_np(pthread_t th, void **thread_return, const struct timespec *abstime) {
    begin_join(th);
    return end_join(th, REAL(pthread_timedjoin_np)(th, thread_return, abstime));
}

int pthread_clockjoin_np(pthread_t th, void **thread_return, clockid_t clockid,
                         const struct timespec *abstime) {
    begin_join(th);
    return end_join(th, REAL(pthread_clockjoin_np)(th, thread_return, clockid, abstime));
}

__attribute__((constructor)) static void watch_exits(void) {
    if (!TKS_IS_RECORDING_() || pthread_key_create(&exit_key, note_exit) != 0)
        return;
    pthread_setspecific(exit_key, &first_round);
    TKS_STORE(has_exit_key, true);
}
