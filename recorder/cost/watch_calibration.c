/* Finds what a probe costs, in time and in each counter, by watching probes that enclose nothing.
 */
#include "watch.h"

#define TKS_PROBES_IN_ROUND (TKS_RUN_OF_PROBES * TKS_WATCH_RUNS)
#define TKS_CHANNELS (1 + TKS_COUNTERS) /* time, then the counters */

typedef struct {
    uint32_t inner[TKS_WATCH_ROUNDS], outer[TKS_WATCH_ROUNDS];
} tks_rounds;

/* What TKS_SCOPE does, with records that the reader of a trace passes over. */
TKS_INLINE_ void tks_empty_scope(void) {
    tks_port_put0(TKS_KIND_CALIBRATION);
    if (tks_watch_enter_("inner", TKS_UNWEIGHTED_))
        tks_watch_leave_();
    tks_port_end();
}

static __attribute__((noinline)) TKS_UNTRACED_ void tks_run_round(bool nests) {
    if (!nests) {
        tks_watch_enter_("outer", TKS_UNWEIGHTED_);
        tks_watch_leave_();
        return;
    }
    tks_watch_enter_("outer", TKS_UNWEIGHTED_);
    for (unsigned run = 0; run < TKS_WATCH_RUNS; run++) {
        TKS_RUN_OF_(tks_empty_scope());
    }
    tks_watch_leave_();
}

TKS_INLINE_ uint64_t tks_channel(const tks_watch_node *node, unsigned channel) {
    return channel ? node->counts[channel - 1] : (uint64_t)node->total;
}

TKS_INLINE_ uint32_t tks_clamp_cost(uint64_t cost) {
    return (int64_t)cost < 0 ? 0 : cost > INT32_MAX ? INT32_MAX : (uint32_t)cost;
}

static TKS_UNTRACED_ void tks_note_round(tks_rounds *rounds, unsigned round, unsigned channel,
                                         const tks_watch_node *parent, bool nests) {
    uint64_t all = tks_channel(parent, channel);
    uint64_t inner = nests ? tks_channel(parent->child, channel) / TKS_PROBES_IN_ROUND : all;
    rounds->inner[round] = tks_clamp_cost(inner);
    rounds->outer[round] = tks_clamp_cost((all - inner) / TKS_PROBES_IN_ROUND - inner);
}

void tks_calibrate_watch(tks_watch *root) {
    tks_watch_node *nodes = root->config.nodes, scratch[2];
    size_t node_count = root->config.node_count;
    tks_rounds rounds[TKS_CHANNELS];
    bool nests = node_count > 0;
    tks_plant_tree(root, scratch, 2);
    tks_run_round(nests); /* these two make the nodes, and warm the caches */
    tks_run_round(nests);
    for (unsigned round = 0; round < TKS_WATCH_ROUNDS; round++) {
        tks_clear_node(&scratch[0]);
        tks_clear_node(&scratch[1]);
        tks_run_round(nests);
        for (unsigned channel = 0; channel <= root->counters; channel++)
            tks_note_round(&rounds[channel], round, channel, scratch, nests && scratch->child);
    }
    for (unsigned channel = 0; channel <= root->counters; channel++) {
        tks_probe_cost_ *cost = channel ? &root->count_costs[channel - 1] : &root->time_cost;
        cost->inner = tks_median(rounds[channel].inner, TKS_WATCH_ROUNDS);
        cost->outer = tks_median(rounds[channel].outer, TKS_WATCH_ROUNDS);
    }
    tks_plant_tree(root, nodes, node_count);
}
