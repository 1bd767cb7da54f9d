/* Where each context's processor time went, by the nest of spans that was open. */
#ifndef ANALYSE_CALL_TREE_H
#define ANALYSE_CALL_TREE_H

#include "base/id_map.h"
#include "machine/machine.h"

/* The count is of complete spans. The times include what was seen of those with one end. */
typedef struct {
    uint32_t parent;  /* always an earlier node; 0 for a root, which stands for a context */
    Id label;         /* the group; 0 for a root */
    Id context, lane; /* of the root; the lane is set only when the context is not known */
    int64_t count, total_ns, self_ns, self_cpu_ns;
    int64_t samples; /* with this as the innermost call. Calls have nodes of their own */
} CallNode;

typedef struct {
    GArray *nodes; /* CallNode; entry 0 is not used */
    IdMap children, sampled;
    GArray *context_paths, *lane_paths;
    struct Compensator *compensator;
} CallTree;

typedef struct {
    bool has_only_samples;
    bool compensates; /* for the cost of the probes */
} CallTreeOptions;

/* Observes the machine, which the caller feeds. */
CallTree *call_tree_start_with(Machine *machine, CallTreeOptions options);
#define call_tree_start(machine) call_tree_start_with(machine, (CallTreeOptions){0})
void call_tree_free(CallTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallTree, call_tree_free)

static inline CallNode *call_tree_node(const CallTree *tree, uint32_t index) {
    return &g_array_index(tree->nodes, CallNode, index);
}

#endif
