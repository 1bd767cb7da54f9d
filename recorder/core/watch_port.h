/* Firmware's part of the stopwatch's probes: see cost/watch.h. */
#ifndef TICKSCOPE_WATCH_PORT_H
#define TICKSCOPE_WATCH_PORT_H

#include "core.h"

#define TKS_WATCH_ROUNDS 5
#define TKS_WATCH_RUNS 1
#define tks_watch_fence tks_cpu_fence

/* These processors hide no part of a probe. */
#define tks_calibrate_fences(root, scratch) ((void)0)
#define tks_overlap_forget(node) ((void)0)
#define tks_overlap_restart(node) ((void)0)
#define tks_overlap_begin(root, node) ((void)0)
#define tks_overlap_correction(node) 0
#define tks_overlap_note(node, now) ((void)0)
#define tks_overlap_is_fenced(root, node) false
#define tks_end_fenced_call(root, node) 0

extern tks_watch *tks_roots[TKS_CORES];

/* Under the lock, since another task may stop its root meanwhile. */
TKS_INLINE_ tks_watch *tks_running_root(void) {
    uint32_t key = tks_cpu_lock();
    tks_watch *root = tks_roots[tks_core_number()];
    while (root && root->task != tks_this_core()->task)
        root = root->next;
    tks_cpu_unlock(key);
    return root;
}

TKS_INLINE_ uint32_t tks_now_from_anywhere(void) {
    if (!TKS_CLOCK_IS_EXTENDED_)
        return tks_now();
    uint32_t key = tks_cpu_lock();
    uint32_t now = tks_now();
    tks_cpu_unlock(key);
    return now;
}

TKS_INLINE_ uint64_t tks_watch_ticks(tks_watch *watch) {
    return watch->ticks += tks_now_from_anywhere() - (uint32_t)watch->ticks;
}

#endif
