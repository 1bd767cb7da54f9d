/* What every kind of wait has in common. */
#ifndef TICKSCOPE_PRELOAD_WAITS_H
#define TICKSCOPE_PRELOAD_WAITS_H

#include <stdbool.h>
#include <tickscope.h>
#include <time.h>

static inline void resume(void) {
    TKS_PUT_(TKS_KIND_RESUME, INT64_C(0));
}

/* A failure comes first, so that the reader credits nobody with ending the wait. */
static inline void end_wait(uintptr_t object, bool has_succeeded) {
    if (!has_succeeded)
        tks_object_fail(object);
    resume();
}

static inline bool is_valid_time(const struct timespec *time) {
    return time && (unsigned long)time->tv_nsec < 1000000000;
}

#endif
