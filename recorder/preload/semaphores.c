/* POSIX semaphores. The real function is always called, and never sem_trywait in its place: it
 * checks its arguments and acts on a cancellation even if it need not wait. */
#include "origins.h"
#include "real.h"
#include "waits.h"

#include <limits.h>
#include <semaphore.h>

static int level_of(sem_t *sem) {
    int level = 0;
    sem_getvalue(sem, &level);
    return level;
}

int sem_init(sem_t *sem, int pshared, unsigned value) {
    note_end_of_life(sem);
    NOTE_USE(sem, SORT_SEMAPHORE);
    return REAL(sem_init)(sem, pshared, value);
}

/* It does not note the use: finding a name takes more stack than a signal handler may have. */
int sem_post(sem_t *sem) {
    int level = level_of(sem);
    if (level < SEM_VALUE_MAX)
        tks_object_give((uintptr_t)sem, (uint32_t)level + 1);
    return REAL(sem_post)(sem);
}

/* By the level before, since the semaphore may be gone as soon as it has been taken. */
static int note_take(const sem_t *sem, int level, int result) {
    if (result == 0)
        tks_object_take((uintptr_t)sem, level ? (uint32_t)level - 1 : 0);
    return result;
}

int sem_trywait(sem_t *sem) {
    NOTE_USE(sem, SORT_SEMAPHORE);
    int level = level_of(sem);
    return note_take(sem, level, REAL(sem_trywait)(sem));
}

/* Returns the level. */
static int begin_take(sem_t *sem, const void *caller) {
    note_use(sem, SORT_SEMAPHORE, caller);
    int level = level_of(sem);
    if (!level)
        tks_object_wait((uintptr_t)sem, TKS_NO_TASK);
    return level;
}

static int end_take(const sem_t *sem, int level, int result) {
    if (!level)
        end_wait((uintptr_t)sem, result == 0);
    return note_take(sem, level, result);
}

int sem_wait(sem_t *sem) {
    int level = begin_take(sem, CALLER);
    return end_take(sem, level, REAL(sem_wait)(sem));
}

int sem_timedwait(sem_t *sem, const struct timespec *abstime) {
    int level = begin_take(sem, CALLER);
    return end_take(sem, level, REAL(sem_timedwait)(sem, abstime));
}

int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime) {
    int level = begin_take(sem, CALLER);
    return end_take(sem, level, REAL(sem_clockwait)(sem, clock, abstime));
}
