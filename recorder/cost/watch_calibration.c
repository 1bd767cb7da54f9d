/* Finds what a probe costs, in time and in each counter, by watching scopes with probes and
 * without.
 */
#include "watch.h"

#define TKS_PROBES_IN_ROUND (TKS_RUN_OF_PROBES * TKS_WATCH_RUNS)
#define TKS_CHANNELS (1 + TKS_COUNTERS) /* time, then the counters */

typedef struct {
    uint32_t inner[TKS_WATCH_ROUNDS], whole[TKS_WATCH_ROUNDS];
} tks_rounds;

enum {
    TKS_WITHOUT_PROBES,
    TKS_WITH_PROBES,
    TKS_THE_PROBES,
    TKS_SCRATCH_NODES
};

static const char tks_scratch_names[TKS_SCRATCH_NODES][2] = {"0", "1", "2"};

/* What TKS_SCOPE does, with records that the reader of a trace passes over. */
TKS_INLINE_ void tks_probe_nothing(void) {
    tks_port_put0(TKS_KIND_CALIBRATION);
    bool is_entered = tks_watch_enter_(tks_scratch_names[TKS_THE_PROBES], TKS_UNWEIGHTED_);
    if (is_entered)
        tks_watch_leave_();
    tks_port_end();
}

static __attribute__((noinline)) TKS_UNTRACED_ void tks_run_round(bool nests) {
    tks_watch_enter_(tks_scratch_names[TKS_WITHOUT_PROBES], TKS_UNWEIGHTED_);
    tks_watch_leave_();
    if (!nests)
        return;
    tks_port_put0(TKS_KIND_CALIBRATION); /* the first record after a silence takes longer */
    tks_port_end();
    tks_watch_enter_(tks_scratch_names[TKS_WITH_PROBES], TKS_UNWEIGHTED_);
    for (unsigned run = 0; run < TKS_WATCH_RUNS; run++) {
        TKS_RUN_OF_(tks_probe_nothing());
    }
    tks_watch_leave_();
}

TKS_INLINE_ uint64_t tks_channel(const tks_watch_node *node, unsigned channel) {
    return channel ? node->counts[channel - 1] : (uint64_t)node->total;
}

static TKS_UNTRACED_ uint32_t tks_cost_of_each(uint64_t sum, uint32_t count) {
    uint64_t each = (int64_t)sum < 0 ? 0 : tks_divide(&sum, count);
    return each > INT32_MAX ? INT32_MAX : (uint32_t)each;
}

/* The scope without probes has one inner cost of its own. */
static TKS_UNTRACED_ void tks_note_round(tks_rounds *rounds, unsigned round, unsigned channel,
                                         const tks_watch_node *scratch, bool nests) {
    uint64_t without = tks_channel(&scratch[TKS_WITHOUT_PROBES], channel);
    uint64_t with = tks_channel(&scratch[TKS_WITH_PROBES], channel);
    uint64_t probes = tks_channel(&scratch[TKS_THE_PROBES], channel);
    rounds->inner[round] = nests ? tks_cost_of_each(probes - without, TKS_PROBES_IN_ROUND - 1)
                                 : tks_cost_of_each(without, 1);
    rounds->whole[round] = tks_cost_of_each(with - without, TKS_PROBES_IN_ROUND);
}

/* In full, or the scopes of an interrupt might take a node first. */
TKS_INLINE_ void tks_plant_scratch_tree(tks_watch *root, tks_watch_node *scratch) {
    tks_set_busy(root, true);
    tks_plant_tree(root, scratch, TKS_SCRATCH_NODES);
    tks_watch_node *without = root->top.child =
        tks_add_node(root, &root->top, tks_scratch_names[TKS_WITHOUT_PROBES]);
    tks_watch_node *with = without->sibling =
        tks_add_node(root, &root->top, tks_scratch_names[TKS_WITH_PROBES]);
    with->child = tks_add_node(root, with, tks_scratch_names[TKS_THE_PROBES]);
    tks_set_busy(root, false);
}

void tks_calibrate_watch(tks_watch *root) {
    tks_watch_node *nodes = root->config.nodes, scratch[TKS_SCRATCH_NODES];
    size_t node_count = root->config.node_count;
    tks_rounds rounds[TKS_CHANNELS];
    bool nests = node_count > 0;
    tks_plant_scratch_tree(root, scratch);
    tks_run_round(nests); /* these two teach it the order of the scopes, and warm the caches */
    tks_run_round(nests);
    for (unsigned round = 0; round < TKS_WATCH_ROUNDS; round++) {
        for (unsigned node = 0; node < TKS_SCRATCH_NODES; node++)
            tks_clear_node(&scratch[node]);
        tks_run_round(nests);
        for (unsigned channel = 0; channel <= root->counters; channel++)
            tks_note_round(&rounds[channel], round, channel, scratch, nests);
    }
    for (unsigned channel = 0; channel <= root->counters; channel++) {
        tks_probe_cost_ *cost = channel ? &root->count_costs[channel - 1] : &root->time_cost;
        cost->inner = tks_median(rounds[channel].inner, TKS_WATCH_ROUNDS);
        uint32_t whole = tks_median(rounds[channel].whole, TKS_WATCH_ROUNDS);
        cost->outer = whole > cost->inner ? whole - cost->inner : 0;
    }
    if (nests)
        tks_calibrate_fences(root, &scratch[TKS_WITHOUT_PROBES]);
    tks_set_busy(root, true);
    tks_plant_tree(root, nodes, node_count);
}
