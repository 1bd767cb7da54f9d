/* The latency of flows, from end to end and hop by hop. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/id_map.h"
#include "base/per_id.h"

/* A flow that is still open after this many others have begun counts as unfinished. */
enum {
    OPEN_LIMIT = 1 << 16
};

typedef struct {
    Id label, context;
} Stop;

typedef struct {
    Id name; /* 0 in a free entry */
    Stop last;
    int64_t key, begun_at, last_at;
    uint64_t gaps_before;
} OpenFlow;

typedef struct {
    Durations durations;
    int64_t begun, cut_by_gaps;
} FlowTimes;

typedef struct {
    Durations durations;
    Id name;
    Stop from, to;
} Hop;

typedef struct {
    GArray *open; /* OpenFlow, used in turn; entry 0 is not */
    uint32_t newest;
    IdMap by_key;  /* the newest with each key */
    IdMap by_name; /* those whose key a flow of another name has taken */
    GArray *flows, *hops;
    IdMap hop_index;
} Flows;

static uint64_t named_key(Id name, int64_t key) {
    return id_map_mix(id_map_mix(0, name), (uint64_t)key);
}

static void forget(Flows *flows, uint32_t index) {
    OpenFlow *flow = per_id(flows->open, OpenFlow, index);
    if (flow->name && id_map_get(&flows->by_key, (uint64_t)flow->key) == index)
        id_map_set(&flows->by_key, (uint64_t)flow->key, 0);
    else if (flow->name && id_map_get(&flows->by_name, named_key(flow->name, flow->key)) == index)
        id_map_set(&flows->by_name, named_key(flow->name, flow->key), 0);
    flow->name = 0;
}

static void begin_flow(Flows *flows, const Machine *machine, const Event *event, Stop stop) {
    if (per_id(flows->open, OpenFlow, flows->newest)->name || !flows->newest)
        flows->newest = flows->newest % OPEN_LIMIT + 1;
    forget(flows, flows->newest);
    *per_id(flows->open, OpenFlow, flows->newest) =
        (OpenFlow){stop.label,  stop,        event->value,
                   event->time, event->time, machine->open_gaps ? UINT64_MAX : machine->gap_edges};
    uint32_t former = id_map_get(&flows->by_key, (uint64_t)event->value);
    if (former)
        id_map_set(&flows->by_name,
                   named_key(per_id(flows->open, OpenFlow, former)->name, event->value), former);
    if (flows->by_name.count)
        id_map_set(&flows->by_name, named_key(stop.label, event->value), 0);
    id_map_set(&flows->by_key, (uint64_t)event->value, flows->newest);
    per_id(flows->flows, FlowTimes, stop.label)->begun++;
}

/* A step may carry its flow's name, or one of its own. */
static uint32_t find_flow(Flows *flows, Id name, int64_t key) {
    uint32_t newest = id_map_get(&flows->by_key, (uint64_t)key);
    bool is_it = per_id(flows->open, OpenFlow, newest)->name == name ||
                 !per_id(flows->flows, FlowTimes, name)->begun;
    return is_it ? newest : id_map_get(&flows->by_name, named_key(name, key));
}

static void add_hop(Flows *flows, const OpenFlow *flow, Stop to, int64_t now) {
    uint64_t key = id_map_mix(id_map_mix(id_map_mix(0, flow->name),
                                         (uint64_t)flow->last.label << 32 | flow->last.context),
                              (uint64_t)to.label << 32 | to.context);
    uint32_t index = id_map_get(&flows->hop_index, key);
    if (!index) {
        index = MAX(flows->hops->len, 1);
        id_map_set(&flows->hop_index, key, index);
        *per_id(flows->hops, Hop, index) = (Hop){.name = flow->name, .from = flow->last, .to = to};
    }
    durations_add(&per_id(flows->hops, Hop, index)->durations, flow->last_at, now - flow->last_at);
}

static void take_event(void *data, const Machine *machine, const Event *event) {
    Flows *flows = data;
    Stop stop = {machine->catalog->labels[event->id].group, machine_actor(machine, event)};
    if (event->detail == FLOW_BEGIN) {
        begin_flow(flows, machine, event, stop);
        return;
    }
    uint32_t index = find_flow(flows, stop.label, event->value);
    if (!index)
        return;
    OpenFlow *flow = per_id(flows->open, OpenFlow, index);
    FlowTimes *times = per_id(flows->flows, FlowTimes, flow->name);
    bool is_whole = flow->gaps_before == machine->gap_edges;
    if (is_whole)
        add_hop(flows, flow, stop, event->time);
    if (is_whole && event->detail == FLOW_END)
        durations_add(&times->durations, flow->begun_at, event->time - flow->begun_at);
    times->cut_by_gaps += !is_whole;
    flow->last = stop;
    flow->last_at = event->time;
    if (!is_whole || event->detail == FLOW_END)
        forget(flows, index);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Flows *flows = g_new(Flows, 1);
    *flows = (Flows){.open = per_id_new(OpenFlow),
                     .flows = durations_per_id(sizeof(FlowTimes)),
                     .hops = durations_per_id(sizeof(Hop))};
    machine_observe(
        machine, (Observer){.data = flows, .kinds = KIND_BIT(EVENT_FLOW), .on_event = take_event});
    return flows;
}

static char *stop_name(const Catalog *catalog, Id flow, Stop stop) {
    const char *context = catalog->contexts[stop.context].name;
    if (stop.label == flow || !stop.context)
        return g_strdup(stop.context ? context : catalog->labels[stop.label].name);
    return g_strdup_printf("%s in %s", catalog->labels[stop.label].name, context);
}

static void add_hops(const Flows *flows, const Catalog *catalog, Document *document) {
    static const Column columns[] = {{"name", "flow", CELL_TEXT},
                                     {"from", "from", CELL_TEXT},
                                     {"to", "to", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     SPREAD_COLUMNS,
                                     {"flow_count", NULL, CELL_COUNT},
                                     {0}};
    Table *table = document_table(document, "flow_hops", "Flows, hop by hop", columns);
    for (guint i = 1; i < flows->hops->len; i++) {
        const Hop *hop = per_id(flows->hops, Hop, i);
        g_autofree char *from = stop_name(catalog, hop->name, hop->from);
        g_autofree char *to = stop_name(catalog, hop->name, hop->to);
        TABLE_ROW(table, cell_text(catalog->labels[hop->name].name), cell_text(from), cell_text(to),
                  cell_int(hop->durations.histogram.count), SPREAD_CELLS(&hop->durations.histogram),
                  cell_int(per_id(flows->flows, FlowTimes, hop->name)->begun));
    }
    table_sort(table, "flow_count");
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "flow", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"unfinished", "unfinished", CELL_COUNT},
                                     {"cut_by_gaps", NULL, CELL_COUNT},
                                     SPREAD_COLUMNS,
                                     {"max_at_ns", "max at", CELL_MOMENT},
                                     {0}};
    const Flows *flows = data;
    Table *table = document_table(document, "flows", "Flows, end to end", columns);
    for (Id id = 1; id < flows->flows->len; id++) {
        const FlowTimes *times = per_id(flows->flows, FlowTimes, id);
        const Histogram *histogram = &times->durations.histogram;
        if (histogram->count)
            TABLE_ROW(table, cell_text(machine->catalog->labels[id].name),
                      cell_int(histogram->count),
                      cell_int(times->begun - histogram->count - times->cut_by_gaps),
                      cell_int(times->cut_by_gaps), SPREAD_CELLS(histogram),
                      cell_int(times->durations.longest_at));
    }
    table_sort(table, "max_ns");
    add_hops(flows, machine->catalog, document);
}

static void free_flows(void *data) {
    Flows *flows = data;
    g_array_unref(flows->open);
    g_array_unref(flows->flows);
    g_array_unref(flows->hops);
    id_map_clear(&flows->by_name);
    id_map_clear(&flows->by_key);
    id_map_clear(&flows->hop_index);
    g_free(flows);
}

const Analysis flow_analysis = {start, tabulate, free_flows};
