/* Preloaded by `tickscope record --locks`: records a glibc program's pthread mutexes, condition
 * variables and sleeps. A wait is recorded only if the thread really has to wait. */
#include "../ports/linux/session.h"

#include <dlfcn.h>

/* The function that this library hides. */
#define REAL(name)                                                 \
    __extension__({                                                \
        static void *found;                                        \
        (__typeof__(&(name)))find_real(&found, #name);             \
    })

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

/* The recorder's own lifelines are mutexes too. */
static bool is_traced(const void *object) {
    const tks_arena *arena = tks_session_get()->arena;
    return arena && (uintptr_t)object - (uintptr_t)arena >= arena->size;
}

/* Only the outermost hold of a recursive mutex counts. */
static void note(tks_kind kind, const pthread_mutex_t *mutex) {
    if (mutex->__data.__count <= 1 && is_traced(mutex))
        TKS_PUT_((uint32_t)kind, (uintptr_t)mutex);
}

static int note_lock(const pthread_mutex_t *mutex, int result) {
    if (result == 0 || result == EOWNERDEAD)
        note(TKS_KIND_LOCK, mutex);
    return result;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return note_lock(mutex, REAL(pthread_mutex_trylock)(mutex));
}

/* True if the caller must now wait. */
static bool contend(pthread_mutex_t *mutex, int *result) {
    *result = pthread_mutex_trylock(mutex);
    if (*result == EBUSY)
        TKS_PUT_(TKS_KIND_CONTEND, (uintptr_t)mutex);
    return *result == EBUSY;
}

static int resume(int result) {
    TKS_PUT_(TKS_KIND_RESUME);
    return result;
}

static int end_contention(const pthread_mutex_t *mutex, int result) {
    if (resume(result) == ETIMEDOUT)
        tks_object_fail((uintptr_t)mutex);
    return note_lock(mutex, result);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    int result;
    return contend(mutex, &result) ? end_contention(mutex, REAL(pthread_mutex_lock)(mutex)) : result;
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *abstime) {
    int result;
    return contend(mutex, &result)
               ? end_contention(mutex, REAL(pthread_mutex_timedlock)(mutex, abstime))
               : result;
}

int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clockid,
                            const struct timespec *abstime) {
    int result;
    return contend(mutex, &result)
               ? end_contention(mutex, REAL(pthread_mutex_clocklock)(mutex, clockid, abstime))
               : result;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    note(TKS_KIND_UNLOCK, mutex);
    return REAL(pthread_mutex_unlock)(mutex);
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
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_wait)(cond, mutex));
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *abstime) {
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_timedwait)(cond, mutex, abstime));
}

int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock_id,
                           const struct timespec *abstime) {
    await(cond, mutex);
    return end_await(mutex, REAL(pthread_cond_clockwait)(cond, mutex, clock_id, abstime));
}

int pthread_cond_signal(pthread_cond_t *cond) {
    tks_object_give((uintptr_t)cond, 0);
    return REAL(pthread_cond_signal)(cond);
}

int pthread_cond_broadcast(pthread_cond_t *cond) {
    tks_object_give((uintptr_t)cond, 0);
    return REAL(pthread_cond_broadcast)(cond);
}

/* The recorder itself sleeps by a bare system call, so it never comes here. */
#define SLEEP(name, ...) (TKS_IF_RECORDING_(tks_put0_(TKS_KIND_DELAY)), resume(REAL(name)(__VA_ARGS__)))

int nanosleep(const struct timespec *requested_time, struct timespec *remaining) {
    return SLEEP(nanosleep, requested_time, remaining);
}

int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec *req,
                    struct timespec *rem) {
    return SLEEP(clock_nanosleep, clock_id, flags, req, rem);
}

int usleep(useconds_t useconds) {
    return SLEEP(usleep, useconds);
}

unsigned sleep(unsigned seconds) {
    return (unsigned)SLEEP(sleep, seconds);
}
