/* Fences a few calls of each scope, to learn what its other probes cost: see overlap.h. */
#include "../../cost/watch.h"

#define ROUNDS 5
#define CALLS_IN_ROUND 16
#define LEAST_GAP 4 /* calls, in which the processor gets back into its stride */
#define MOST_EXTRA_GAP 64

TKS_INLINE_ int64_t fenced_now(const tks_watch *root) {
    return (int64_t)((tks_fenced_cycles() << TKS_WATCH_FRACTION_BITS) - root->left_out);
}

/* Often at first, and at uneven gaps, so as not to fall in step with the work. */
static uint64_t next_to_fence(uint64_t calls) {
    uint64_t range = calls / 8 < MOST_EXTRA_GAP ? calls / 8 + 2 : MOST_EXTRA_GAP;
    return calls + LEAST_GAP + ((uint32_t)(calls * 2654435761U) * range >> 32);
}

void tks_begin_fenced_call(tks_watch *root, tks_watch_node *node) {
    if (!root->fences.are_used) {
        node->next_fenced = UINT64_MAX;
        return;
    }
    node->next_fenced = next_to_fence(node->calls);
    root->fences.node = node;
    root->left_out += root->fences.idle_wait;
    root->fences.began = fenced_now(root);
    tks_watch_fence();
}

uint64_t tks_end_fenced_call(tks_watch *root, tks_watch_node *node) {
    tks_fences_ *fences = &root->fences;
    fences->work = fenced_now(root) - fences->began - fences->idle_time;
    fences->node = 0;
    const float read = (float)root->time_cost.inner;
    const float plain = (float)(node->last_time + node->correction) + read;
    tks_steady_add(&node->overlap.excess, plain - (float)fences->work, read);
    tks_steady_add(&node->overlap.backlog, (float)(fences->began - (int64_t)node->began), read);
    const float cost = tks_overlap_cost(&node->overlap, read);
    node->correction = (int32_t)(cost - read);
    /* This call counts as its neighbours do. */
    const int64_t end = fences->began + fences->work + (int64_t)(node->overlap.excess.value - cost);
    root->left_out += (uint64_t)(fenced_now(root) - end);
    return (uint64_t)end;
}

void tks_calibrate_fences(tks_watch *root, tks_watch_node *scratch) {
    tks_fences_ *fences = &root->fences;
    fences->are_used = root->counts_cycles && !root->is_careful;
    if (!fences->are_used)
        return;
    uint32_t times[ROUNDS] = {0}, waits[ROUNDS] = {0};
    for (unsigned call = 0; call < ROUNDS * CALLS_IN_ROUND; call++) {
        scratch->next_fenced = 0;
        tks_watch_enter_(scratch->name, TKS_UNWEIGHTED_);
        tks_watch_leave_();
        times[call / CALLS_IN_ROUND] += (uint32_t)fences->work;
        waits[call / CALLS_IN_ROUND] += (uint32_t)((uint64_t)fences->began - scratch->began);
    }
    fences->idle_time = tks_median(times, ROUNDS) / CALLS_IN_ROUND;
    fences->idle_wait = tks_median(waits, ROUNDS) / CALLS_IN_ROUND;
}
