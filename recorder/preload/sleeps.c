/* Sleeps, and how long after each was due to end its thread ran again. */
#include "real.h"
#include "waits.h"

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

static int64_t ns_of(struct timespec time) {
    const int64_t century = INT64_C(100) * 366 * 24 * 3600;
    return (time.tv_sec < century ? time.tv_sec : century) * 1000000000 + time.tv_nsec;
}

static int64_t now_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return ns_of(now);
}

/* How far the kernel may let this thread's sleeps run over. Older kernels report a slack for a
 * real-time thread, but do not apply it. */
static int64_t timer_slack_ns(void) {
    int error = errno;
    int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
    bool is_real_time = policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE;
    int slack = is_real_time ? 0 : prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0);
    errno = error;
    return slack > 0 ? slack : 0;
}

/* Returns the time by which it is due to end. */
static int64_t begin_sleep(clockid_t clock, bool is_absolute, const struct timespec *time) {
    TKS_PUT_(TKS_KIND_DELAY);
    if (!TKS_IS_RECORDING_() || !is_valid_time(time) || time->tv_sec < 0)
        return INT64_MAX;
    int64_t slack = timer_slack_ns();
    return ns_of(*time) + slack + (is_absolute ? 0 : now_on(clock));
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
