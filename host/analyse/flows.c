/* The latency of flows, from end to end and hop by hop. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "analyse/flow_tracker.h"
#include "base/id_map.h"
#include "base/per_id.h"

enum {
    FEW_FLOWS = 8,
    /* More hops, as from a thread for each request, do not read as a path: the longest go first. */
    HOPS_IN_ORDER = 25
};

typedef struct {
    Durations durations;
    int64_t begun, cut_by_gaps;
} FlowTimes;

typedef struct {
    Durations durations;
    Id name;
    FlowStop from, to;
} Hop;

typedef struct {
    FlowTracker *tracker;
    GArray *flows, *hops;
    IdMap hop_index;
} Flows;

static uint64_t word_of(FlowStop stop) {
    return (uint64_t)stop.context << 32 | stop.label;
}

/* Two short chains of multiplications are quicker than one long one. */
static uint64_t key_of(Id name, FlowStop from, FlowStop to) {
    return id_map_mix(id_map_mix(0, word_of(to)), name) + id_map_mix(0, word_of(from));
}

static G_NO_INLINE uint32_t add_row(Flows *flows, Id name, FlowStop from, FlowStop to) {
    if (flows->hops->len > MOST_PAIR_ROWS)
        from.context = to.context = OTHER_CONTEXTS;
    uint32_t index = id_map_get(&flows->hop_index, key_of(name, from, to));
    if (index)
        return index;
    index = MAX(flows->hops->len, 1);
    id_map_set(&flows->hop_index, key_of(name, from, to), index);
    *per_id(flows->hops, Hop, index) = (Hop){.name = name, .from = from, .to = to};
    return index;
}

static void add_hop(Flows *flows, const OpenFlow *flow, FlowStop to, int64_t now) {
    uint32_t index = id_map_get(&flows->hop_index, key_of(flow->name, flow->last, to));
    index = index ? index : add_row(flows, flow->name, flow->last, to);
    durations_add(&per_id(flows->hops, Hop, index)->durations, flow->last_at, now - flow->last_at);
}

static void take_step(void *data, const Machine *machine, const OpenFlow *flow, FlowPhase phase,
                      FlowStop stop) {
    Flows *flows = data;
    FlowTimes *times = per_id(flows->flows, FlowTimes, flow->name);
    times->begun += phase == FLOW_BEGIN;
    if (!flow_is_whole(flow, machine)) /* one that begins in a gap may never be heard of again */
        times->cut_by_gaps += phase == FLOW_BEGIN || flow->gaps_before != UINT64_MAX;
    else if (phase != FLOW_BEGIN)
        add_hop(flows, flow, stop, machine->now);
    if (phase == FLOW_END && flow_is_whole(flow, machine))
        durations_add(&times->durations, flow->begun_at, machine->now - flow->begun_at);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Flows *flows = g_new(Flows, 1);
    *flows = (Flows){.tracker = flow_tracker_start(machine, take_step, flows),
                     .flows = durations_per_id(sizeof(FlowTimes)),
                     .hops = durations_per_id(sizeof(Hop))};
    return flows;
}

static char *stop_name(const Catalog *catalog, Id flow, FlowStop stop) {
    const char *context = name_in_pair(catalog, stop.context);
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
        Spread spread = histogram_spread(&hop->durations.histogram);
        g_autofree char *from = stop_name(catalog, hop->name, hop->from);
        g_autofree char *to = stop_name(catalog, hop->name, hop->to);
        TABLE_ROW(table, cell_text(catalog->labels[hop->name].name), cell_text(from), cell_text(to),
                  cell_int(hop->durations.histogram.count), SPREAD_CELLS(spread),
                  cell_int(per_id(flows->flows, FlowTimes, hop->name)->begun));
    }
    if (table->row_count > HOPS_IN_ORDER)
        table_sort(table, "max_ns");
    table_sort(table, "flow_count");
}

static void note_age(void *oldest, const OpenFlow *flow, int64_t until) {
    int64_t *ns = per_id(oldest, int64_t, flow->name);
    *ns = MAX(*ns, until - flow->begun_at);
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "flow", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"unfinished", "unfinished", CELL_COUNT},
                                     {"cut_by_gaps", NULL, CELL_COUNT},
                                     SPREAD_COLUMNS,
                                     {"max_at_ns", "max at", CELL_MOMENT},
                                     {"longest_seen_ns", NULL, CELL_TIME},
                                     {0}};
    const Flows *flows = data;
    Table *table = document_table(document, "flows", "Flows, end to end", columns);
    int64_t whole = 0, unfinished = 0;
    g_autoptr(GArray) oldest = per_id_new(int64_t);
    flow_tracker_visit_open(flows->tracker, machine, note_age, oldest);
    for (Id id = 1; id < flows->flows->len; id++) {
        const FlowTimes *times = per_id(flows->flows, FlowTimes, id);
        const Histogram *histogram = &times->durations.histogram;
        Spread spread = histogram_spread(histogram);
        whole += histogram->count;
        unfinished += times->begun - histogram->count - times->cut_by_gaps;
        if (histogram->count)
            TABLE_ROW(table, cell_text(machine->catalog->labels[id].name),
                      cell_int(histogram->count),
                      cell_int(times->begun - histogram->count - times->cut_by_gaps),
                      cell_int(times->cut_by_gaps), SPREAD_CELLS(spread),
                      cell_int(times->durations.longest_at),
                      cell_int(MAX(histogram->max, *per_id(oldest, int64_t, id))));
        else if (times->begun)
            NEVER_ENDED_ROW(document, "flow", machine->catalog->labels[id].name, times->begun,
                            *per_id(oldest, int64_t, id));
    }
    table_sort(table, "max_ns");
    if (MIN(unfinished, flow_tracker_orphans(flows->tracker)) > MAX(whole, FEW_FLOWS))
        document_paragraph(
            document, NULL, TONE_WARNING,
            "Most flows have a begin and an end that do not pair. Either their ids differ, or they "
            "end on a core whose clock is behind: see TKS_SYNC_POINTS.");
    add_hops(flows, machine->catalog, document);
}

static void free_flows(void *data) {
    Flows *flows = data;
    flow_tracker_free(flows->tracker);
    g_array_unref(flows->flows);
    g_array_unref(flows->hops);
    id_map_clear(&flows->hop_index);
    g_free(flows);
}

const Analysis flow_analysis = {start, tabulate, free_flows};
