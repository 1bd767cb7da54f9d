#include "analyse/flow_tracker.h"

#include "analyse/program_ends.h"
#include "base/id_map.h"
#include "base/per_id.h"

/* A flow that is still open after this many others have begun counts as unfinished. */
enum {
    OPEN_LIMIT = 1 << 16
};

struct FlowTracker {
    FlowListener *listener;
    void *data;
    GArray *open; /* OpenFlow, used in turn; entry 0 is not, and a free one has no name */
    uint32_t newest;
    IdMap by_key;      /* the newest with each key */
    IdMap by_name;     /* those whose key a flow of another name has taken */
    GArray *has_begun; /* bool for each name */
    int64_t orphans;
};

static uint64_t named_key(Id name, int64_t key) {
    return id_map_mix(id_map_mix(0, name), (uint64_t)key);
}

static void forget(FlowTracker *flows, uint32_t index) {
    OpenFlow *flow = per_id(flows->open, OpenFlow, index);
    if (flow->name && id_map_get(&flows->by_key, (uint64_t)flow->key) == index)
        id_map_set(&flows->by_key, (uint64_t)flow->key, 0);
    else if (flow->name && id_map_get(&flows->by_name, named_key(flow->name, flow->key)) == index)
        id_map_set(&flows->by_name, named_key(flow->name, flow->key), 0);
    flow->name = 0;
}

static void begin_flow(FlowTracker *flows, const Machine *machine, const Event *event,
                       FlowStop stop) {
    if (per_id(flows->open, OpenFlow, flows->newest)->name || !flows->newest)
        flows->newest = flows->newest % OPEN_LIMIT + 1;
    forget(flows, flows->newest);
    *per_id(flows->open, OpenFlow, flows->newest) =
        (OpenFlow){stop.label,  stop,        event->value,
                   event->time, event->time, machine->open_gaps ? UINT64_MAX : machine->gap_edges};
    uint32_t former = id_map_set(&flows->by_key, (uint64_t)event->value, flows->newest);
    if (former)
        id_map_set(&flows->by_name,
                   named_key(per_id(flows->open, OpenFlow, former)->name, event->value), former);
    if (flows->by_name.count)
        id_map_set(&flows->by_name, named_key(stop.label, event->value), 0);
    *per_id(flows->has_begun, bool, stop.label) = true;
}

/* A step may carry its flow's name, or one of its own. */
static uint32_t find_flow(FlowTracker *flows, Id name, int64_t key) {
    uint32_t newest = id_map_get(&flows->by_key, (uint64_t)key);
    bool is_it = per_id(flows->open, OpenFlow, newest)->name == name ||
                 !*per_id(flows->has_begun, bool, name);
    return is_it ? newest : id_map_get(&flows->by_name, named_key(name, key));
}

__attribute__((flatten)) static void take_event(void *data, const Machine *machine,
                                                const Event *event) {
    FlowTracker *flows = data;
    FlowStop stop = {machine->catalog->labels[event->id].group, machine_actor(machine, event)};
    bool is_begin = event->detail == FLOW_BEGIN;
    if (is_begin)
        begin_flow(flows, machine, event, stop);
    uint32_t index = is_begin ? flows->newest : find_flow(flows, stop.label, event->value);
    if (!index) {
        flows->orphans += event->detail == FLOW_END;
        return;
    }
    OpenFlow *flow = per_id(flows->open, OpenFlow, index);
    flows->listener(flows->data, machine, flow, event->detail, stop);
    flow->last = stop;
    flow->last_at = event->time;
    if (event->detail == FLOW_END || (!is_begin && !flow_is_whole(flow, machine)))
        forget(flows, index);
}

FlowTracker *flow_tracker_start(Machine *machine, FlowListener *listener, void *data) {
    FlowTracker *flows = g_new(FlowTracker, 1);
    *flows = (FlowTracker){listener, data, per_id_new(OpenFlow), .has_begun = per_id_new(bool)};
    machine_observe(
        machine, (Observer){.data = flows, .kinds = KIND_BIT(EVENT_FLOW), .on_event = take_event});
    return flows;
}

void flow_tracker_visit_open(FlowTracker *tracker, const Machine *machine, OpenFlowVisitor *visit,
                             void *data) {
    if (!tracker->newest || catalog_fact(machine->catalog, FACT_CONTEXTS))
        return;
    g_autofree int64_t *program_ends = program_ends_by_lane(machine);
    for (uint32_t index = 1; index < tracker->open->len; index++) {
        const OpenFlow *flow = per_id(tracker->open, OpenFlow, index);
        if (flow->name && flow_is_whole(flow, machine) &&
            find_flow(tracker, flow->name, flow->key) == index)
            visit(data, flow,
                  MAX(program_ends[machine->contexts[flow->last.context].lane], flow->last_at));
    }
}

int64_t flow_tracker_orphans(const FlowTracker *tracker) {
    return tracker->orphans;
}

void flow_tracker_free(FlowTracker *tracker) {
    if (!tracker)
        return;
    g_array_unref(tracker->open);
    g_array_unref(tracker->has_begun);
    id_map_clear(&tracker->by_name);
    id_map_clear(&tracker->by_key);
    g_free(tracker);
}
