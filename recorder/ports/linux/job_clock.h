/* Linux's clock and atomics for jobs: see timing/backend.h. */
#ifndef TICKSCOPE_LINUX_JOB_CLOCK_H
#define TICKSCOPE_LINUX_JOB_CLOCK_H

#include <tickscope/arena.h>

#define TKS_WINDOWS_MAY_COME false
#define TKS_SUMMARY_INTERVAL 64U

/* The clock that a periodic loop sleeps by, and one that needs no reader to have measured it. */
#define tks_job_now tks_monotonic_ns

#define TKS_GET TKS_LOAD
#define TKS_SET TKS_STORE
#define tks_put_mark tks_port_put1
#define tks_put_end_mark(state, site, number) tks_port_put1(site, number)
#define tks_lacks_standing(state) false
#define tks_job_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define tks_swap(word, from, to) __sync_bool_compare_and_swap(word, from, to)

#endif
