/* Mutexes, read-write locks and conditions. A lock's wait is recorded only if a try has failed. */
#include "origins.h"
#include "real.h"
#include "waits.h"

#include <errno.h>
#include <pthread.h>

typedef enum {
    AS_MUTEX,
    AS_WRITER,
    AS_READER /* there may be several, so none is recorded as the holder */
} lock_access;

/* Only the outermost hold of a recursive mutex counts. */
static void note(tks_kind kind, const pthread_mutex_t *mutex) {
    if (mutex->__data.__count <= 1)
        TKS_PUT_((uint32_t)kind, (uintptr_t)mutex);
}

static bool is_acquired(int result) {
    return result == 0 || result == EOWNERDEAD;
}

static int note_lock(const void *lock, lock_access access, int result) {
    if (is_acquired(result) && access == AS_MUTEX)
        note(TKS_KIND_LOCK, lock);
    else if (is_acquired(result) && access == AS_WRITER)
        tks_mutex_lock((uintptr_t)lock);
    return result;
}

static int try_lock(void *lock, lock_access access, const void *caller) {
    note_use(lock, access == AS_MUTEX ? SORT_MUTEX : SORT_READ_WRITE_LOCK, caller);
    return note_lock(lock, access,
                     access == AS_MUTEX    ? REAL(pthread_mutex_trylock)(lock)
                     : access == AS_WRITER ? REAL(pthread_rwlock_trywrlock)(lock)
                                           : REAL(pthread_rwlock_tryrdlock)(lock));
}

static void begin_contention(const void *lock, lock_access access) {
    if (access == AS_READER)
        tks_object_wait((uintptr_t)lock, TKS_NO_TASK);
    else
        TKS_PUT_(TKS_KIND_CONTEND, (uintptr_t)lock);
}

static int end_contention(const void *lock, lock_access access, int result) {
    end_wait((uintptr_t)lock, is_acquired(result));
    return note_lock(lock, access, result);
}

/* Makes the waiting call only if the lock is busy. */
#define ACQUIRE(lock, access, waiting_call)                      \
    __extension__({                                              \
        int result = try_lock(lock, access, CALLER);             \
        if (result == EBUSY) {                                   \
            begin_contention(lock, access);                      \
            result = end_contention(lock, access, waiting_call); \
        }                                                        \
        result;                                                  \
    })

/* The C library refuses a bad clock, and a read-write lock's bad time, even if the lock is free. */
#define ACQUIRE_IF(is_valid, lock, access, waiting_call) \
    ((is_valid) ? ACQUIRE(lock, access, waiting_call) : note_lock(lock, access, waiting_call))

static bool is_valid_clock(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return try_lock(mutex, AS_MUTEX, CALLER);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return ACQUIRE(mutex, AS_MUTEX, REAL(pthread_mutex_lock)(mutex));
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime) {
    return ACQUIRE(mutex, AS_MUTEX, REAL(pthread_mutex_timedlock)(mutex, abstime));
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
                            const struct timespec *abstime) {
    return ACQUIRE_IF(is_valid_clock(clockid), mutex, AS_MUTEX,
                      REAL(pthread_mutex_clocklock)(mutex, clockid, abstime));
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    note(TKS_KIND_UNLOCK, mutex);
    return REAL(pthread_mutex_unlock)(mutex);
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    note_end_of_life(mutex);
    return REAL(pthread_mutex_destroy)(mutex);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t *rwlock) {
    return try_lock(rwlock, AS_READER, CALLER);
}

int pthread_rwlock_rdlock(pthread_rwlock_t *rwlock) {
    return ACQUIRE(rwlock, AS_READER, REAL(pthread_rwlock_rdlock)(rwlock));
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t *rwlock, const struct timespec *abstime) {
    return ACQUIRE_IF(is_valid_time(abstime), rwlock, AS_READER,
                      REAL(pthread_rwlock_timedrdlock)(rwlock, abstime));
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t *rwlock, clockid_t clockid,
                               const struct timespec *abstime) {
    return ACQUIRE_IF(is_valid_clock(clockid) && is_valid_time(abstime), rwlock, AS_READER,
                      REAL(pthread_rwlock_clockrdlock)(rwlock, clockid, abstime));
}

int pthread_rwlock_trywrlock(pthread_rwlock_t *rwlock) {
    return try_lock(rwlock, AS_WRITER, CALLER);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *rwlock) {
    return ACQUIRE(rwlock, AS_WRITER, REAL(pthread_rwlock_wrlock)(rwlock));
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *rwlock, const struct timespec *abstime) {
    return ACQUIRE_IF(is_valid_time(abstime), rwlock, AS_WRITER,
                      REAL(pthread_rwlock_timedwrlock)(rwlock, abstime));
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t *rwlock, clockid_t clockid,
                               const struct timespec *abstime) {
    return ACQUIRE_IF(is_valid_clock(clockid) && is_valid_time(abstime), rwlock, AS_WRITER,
                      REAL(pthread_rwlock_clockwrlock)(rwlock, clockid, abstime));
}

int pthread_rwlock_unlock(pthread_rwlock_t *rwlock) {
    tks_mutex_unlock((uintptr_t)rwlock);
    return REAL(pthread_rwlock_unlock)(rwlock);
}

int pthread_rwlock_destroy(pthread_rwlock_t *rwlock) {
    note_end_of_life(rwlock);
    return REAL(pthread_rwlock_destroy)(rwlock);
}

int pthread_cond_destroy(pthread_cond_t *cond) {
    note_end_of_life(cond);
    return REAL(pthread_cond_destroy)(cond);
}

static void await(const pthread_cond_t *cond, const pthread_mutex_t *mutex) {
    note(TKS_KIND_UNLOCK, mutex);
    TKS_PUT_(TKS_KIND_AWAIT, (uintptr_t)cond);
}

static int end_await(const pthread_mutex_t *mutex, int result) {
    resume();
    note(TKS_KIND_LOCK, mutex);
    return result;
}

int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    NOTE_USE(cond, SORT_CONDITION);
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_wait)(cond, mutex));
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *abstime) {
    NOTE_USE(cond, SORT_CONDITION);
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_timedwait)(cond, mutex, abstime));
}

int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                           const struct timespec *abstime) {
    NOTE_USE(cond, SORT_CONDITION);
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

int pthread_cond_signal(pthread_cond_t *cond) {
    NOTE_USE(cond, SORT_CONDITION);
    tks_object_give((uintptr_t)cond, 0);
    return REAL(pthread_cond_signal)(cond);
}

int pthread_cond_broadcast(pthread_cond_t *cond) {
    NOTE_USE(cond, SORT_CONDITION);
    tks_object_give((uintptr_t)cond, 0);
    return REAL(pthread_cond_broadcast)(cond);
}
