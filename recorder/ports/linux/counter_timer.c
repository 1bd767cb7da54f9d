/* A count on Linux is a thread's own, so the thread itself must take the samples: by a signal. */
#include "../../frames/history.h"
#include "session.h"

#include <sys/syscall.h>

#define SAMPLE_SIGNAL (SIGRTMAX - 3)
/* Any more often, and the thread would do nothing else. */
#define LEAST_INTERVAL_NS 50000

static void on_signal(int number) {
    (void)number;
    int error = errno;
    tks_sample_counters();
    errno = error;
}

bool tks_sample_counters_every(uint64_t ns) {
    static timer_t timer;
    static pid_t timed_process;
    if (timed_process == getpid())
        timer_delete(timer);
    timed_process = 0;
    if (!ns) {
        TKS_STORE(tks_after_frame.sample, NULL);
        return true;
    }
    struct sigaction old;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (ns < LEAST_INTERVAL_NS || sigaction(SAMPLE_SIGNAL, NULL, &old) != 0 ||
        (old.sa_handler != SIG_DFL && old.sa_handler != on_signal))
        return false;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    if (sigaction(SAMPLE_SIGNAL, &action, NULL) != 0 ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        return false;
    timed_process = getpid();
    tks_sample_counters(); /* a counter's first reading may do what a handler must not */
    struct timespec interval = {(time_t)(ns / TKS_NS_PER_SECOND), (long)(ns % TKS_NS_PER_SECOND)};
    return timer_settime(timer, 0, &(struct itimerspec){interval, interval}, NULL) == 0;
}
