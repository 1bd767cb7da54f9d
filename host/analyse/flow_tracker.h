/* Joins the steps of each flow by their keys. */
#ifndef ANALYSE_FLOW_TRACKER_H
#define ANALYSE_FLOW_TRACKER_H

#include "machine/machine.h"

typedef struct {
    Id label, context;
} FlowStop;

typedef struct {
    Id name; /* a group of labels */
    FlowStop last;
    int64_t key, begun_at, last_at;
    uint64_t gaps_before;
} OpenFlow;

static inline bool flow_is_whole(const OpenFlow *flow, const Machine *machine) {
    return flow->gaps_before == machine->gap_edges;
}

/* Hears of each begin, step and end, with `flow` as it was before a step. A flow that is not whole
 * is forgotten after it has been told once. */
typedef void FlowListener(void *data, const Machine *machine, const OpenFlow *flow, FlowPhase phase,
                          FlowStop stop);

typedef struct FlowTracker FlowTracker;

/* Observes the machine. */
FlowTracker *flow_tracker_start(Machine *machine, FlowListener *listener, void *data);
/* `until` is when the program that had it last was last known to live. */
typedef void OpenFlowVisitor(void *data, const OpenFlow *flow, int64_t until);
/* Tells of each whole flow that could still end.
 * Where contexts are left out, which may have ended them, it tells of none. */
void flow_tracker_visit_open(FlowTracker *tracker, const Machine *machine, OpenFlowVisitor *visit,
                             void *data);
/* The ends that fitted no open flow. */
int64_t flow_tracker_orphans(const FlowTracker *tracker);
void flow_tracker_free(FlowTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowTracker, flow_tracker_free)

#endif
