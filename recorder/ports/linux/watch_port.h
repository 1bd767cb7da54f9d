/* Linux's part of the stopwatch's probes: see cost/watch.h. */
#ifndef TICKSCOPE_LINUX_WATCH_PORT_H
#define TICKSCOPE_LINUX_WATCH_PORT_H

#include "session.h"

#define TKS_WATCH_ROUNDS 21
#define TKS_WATCH_RUNS 4
#define TKS_WATCH_FILLER(run) ((run) % 2 ? tks_do_filler_work() : (void)0)

extern __attribute__((visibility("hidden"))) TKS_THREAD_LOCAL tks_watch *tks_thread_root;

#if defined(__x86_64__)
#define tks_watch_fence() __builtin_ia32_lfence()
#elif defined(__aarch64__)
#define tks_watch_fence() __asm__ volatile("isb" ::: "memory")
#else
#define tks_watch_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#endif

#define tks_running_root() tks_thread_root
#define tks_watch_ticks(watch) tks_ticks(__builtin_expect((watch)->counts_cycles, TKS_HAS_CYCLES))

#endif
