/* Preloaded by `tickscope record --locks`: records a glibc program's pthread mutexes, condition
 * variables and sleeps. A wait is recorded only if the thread really has to wait. */
#include "origins.h"

#include <dlfcn.h>
#include <errno.h>
#include <tickscope.h>
#include <tickscope/arena.h>

/* The function that this library hides. */
#define REAL(name)                                     \
    __extension__({                                    \
        static void *found;                            \
        (__typeof__(&(name)))find_real(&found, #name); \
    })

#define NOTE_MUTEX(mutex) note_use(mutex, true, __builtin_return_address(0))
#define NOTE_CONDITION(cond) note_use(cond, false, __builtin_return_address(0))

static void *find_real(void **found, const char *name) {
    void *function = TKS_LOAD(*found);
    if (function)
        return function;
    /* Plain dlsym may give the condition variables from before glibc 2.3.2. */
    function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    function = function ? function : dlsym(RTLD_NEXT, name);
    TKS_STORE(*found, function);
    return function;
}

/* Only the outermost hold of a recursive mutex counts. */
static void note(tks_kind kind, const pthread_mutex_t *mutex) {
    if (mutex->__data.__count <= 1)
        TKS_PUT_((uint32_t)kind, (uintptr_t)mutex);
}

static int note_lock(const pthread_mutex_t *mutex, int result) {
    if (result == 0 || result == EOWNERDEAD)
        note(TKS_KIND_LOCK, mutex);
    return result;
}

static int try_lock(pthread_mutex_t *mutex) {
    return note_lock(mutex, REAL(pthread_mutex_trylock)(mutex));
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    NOTE_MUTEX(mutex);
    return try_lock(mutex);
}

/* True if the caller must now wait. */
static bool contend(pthread_mutex_t *mutex, int *result) {
    *result = try_lock(mutex);
    if (*result == EBUSY)
        TKS_PUT_(TKS_KIND_CONTEND, (uintptr_t)mutex);
    return *result == EBUSY;
}

static int resume(int result) {
    TKS_PUT_(TKS_KIND_RESUME, INT64_C(0));
    return result;
}

static int end_contention(const pthread_mutex_t *mutex, int result) {
    if (resume(result) == ETIMEDOUT)
        tks_object_fail((uintptr_t)mutex);
    return note_lock(mutex, result);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    int result;
    NOTE_MUTEX(mutex);
    return contend(mutex, &result) ? end_contention(mutex, REAL(pthread_mutex_lock)(mutex))
                                   : result;
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime) {
    int result;
    NOTE_MUTEX(mutex);
    return contend(mutex, &result)
               ? end_contention(mutex, REAL(pthread_mutex_timedlock)(mutex, abstime))
               : result;
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
                            const struct timespec *abstime) {
    int result;
    NOTE_MUTEX(mutex);
    return contend(mutex, &result)
               ? end_contention(mutex, REAL(pthread_mutex_clocklock)(mutex, clockid, abstime))
               : result;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    note(TKS_KIND_UNLOCK, mutex);
    return REAL(pthread_mutex_unlock)(mutex);
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    note_end_of_life(mutex);
    return REAL(pthread_mutex_destroy)(mutex);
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
    resume(result);
    note(TKS_KIND_LOCK, mutex);
    return result;
}

int pthread_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex) {
    NOTE_CONDITION(cond);
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_wait)(cond, mutex));
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *abstime) {
    NOTE_CONDITION(cond);
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_timedwait)(cond, mutex, abstime));
}

int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                           const struct timespec *abstime) {
    NOTE_CONDITION(cond);
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

int pthread_cond_signal(pthread_cond_t *cond) {
    NOTE_CONDITION(cond);
    tks_object_give((uintptr_t)cond, 0);
    return REAL(pthread_cond_signal)(cond);
}

int pthread_cond_broadcast(pthread_cond_t *cond) {
    NOTE_CONDITION(cond);
    tks_object_give((uintptr_t)cond, 0);
    return REAL(pthread_cond_broadcast)(cond);
}

static int64_t ns_of(struct timespec time) {
    const int64_t century = INT64_C(100) * 366 * 24 * 3600;
    return (time.tv_sec < century ? time.tv_sec : century) * 1000000000 + time.tv_nsec;
}

static int64_t now_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return ns_of(now);
}

/* Returns the time at which it is due to end. */
static int64_t begin_sleep(clockid_t clock, bool is_absolute, const struct timespec *time) {
    TKS_PUT_(TKS_KIND_DELAY);
    bool is_valid = time && time->tv_sec >= 0 && (unsigned long)time->tv_nsec < 1000000000;
    return is_valid ? ns_of(*time) + (is_absolute ? 0 : now_on(clock)) : INT64_MAX;
}

/* From when it was due until now, the thread was waiting for a processor and not asleep. */
static int end_sleep(clockid_t clock, int64_t due, int result) {
    int64_t late = result == 0 ? now_on(clock) - due : 0;
    TKS_PUT_(TKS_KIND_RESUME, late > 0 ? late : 0);
    return result;
}

int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec *req,
                    struct timespec *rem) {
    int64_t due = begin_sleep(clock_id, flags & TIMER_ABSTIME, req);
    return end_sleep(clock_id, due, REAL(clock_nanosleep)(clock_id, flags, req, rem));
}

int nanosleep(const struct timespec *requested_time, struct timespec *remaining) {
    int64_t due = begin_sleep(CLOCK_MONOTONIC, false, requested_time);
    return end_sleep(CLOCK_MONOTONIC, due, REAL(nanosleep)(requested_time, remaining));
}

int usleep(useconds_t useconds) {
    return nanosleep(&(struct timespec){useconds / 1000000, useconds % 1000000 * 1000L}, NULL);
}

unsigned sleep(unsigned seconds) {
    int64_t due = begin_sleep(CLOCK_MONOTONIC, false, &(struct timespec){.tv_sec = seconds});
    return (unsigned)end_sleep(CLOCK_MONOTONIC, due, (int)REAL(sleep)(seconds));
}
