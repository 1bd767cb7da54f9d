/* Linux's part of the stopwatch's probes: see cost/watch.h. */
#ifndef TICKSCOPE_LINUX_WATCH_PORT_H
#define TICKSCOPE_LINUX_WATCH_PORT_H

#include "session.h"

#define TKS_WATCH_ROUNDS 21
#define TKS_WATCH_RUNS 4

extern __attribute__((visibility("hidden"))) TKS_THREAD_LOCAL tks_watch *tks_thread_root;

#define tks_watch_fence tks_fence
#define tks_running_root() tks_thread_root
#define tks_watch_ticks(watch) tks_ticks(__builtin_expect((watch)->counts_cycles, TKS_HAS_CYCLES))

/* watch_overlap.c */
#pragma GCC visibility push(hidden)
void tks_calibrate_fences(tks_watch *root, tks_watch_node *scratch);
void tks_begin_fenced_call(tks_watch *root, tks_watch_node *node);
uint64_t tks_end_fenced_call(tks_watch *root, tks_watch_node *node);
#pragma GCC visibility pop

TKS_INLINE_ void tks_overlap_forget(tks_watch_node *node) {
    node->correction = 0;
    node->overlap = (tks_overlap){{0, 0}, {0, 0}};
}

TKS_INLINE_ void tks_overlap_restart(tks_watch_node *node) {
    node->next_fenced = 3; /* the first calls find the caches cold */
}

TKS_INLINE_ void tks_overlap_begin(tks_watch *root, tks_watch_node *node) {
    if (__builtin_expect(node->calls >= node->next_fenced, 0))
        tks_begin_fenced_call(root, node);
}

#define tks_overlap_is_fenced(root, node) __builtin_expect((root)->fences.node == (node), 0)
#define tks_overlap_correction(node) (node)->correction
#define tks_overlap_note(node, now) ((node)->last_time = (int64_t)((now) - (node)->began))

#endif
