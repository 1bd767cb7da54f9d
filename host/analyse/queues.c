/* How full each queue, semaphore and stream buffer was, and how often it made someone wait. */
#include "analyse/analyses.h"
#include "analyse/peak_mark.h"
#include "base/per_id.h"

#include <math.h>

typedef struct {
    int64_t puts, gets, failures, waits;
    bool has_level;
    int64_t level, level_since;
    uint64_t gaps_before;
    int64_t peak, peak_at;
    PeakMark mark;
    double level_ns; /* the level, summed over `known_ns` */
    int64_t known_ns;
} Traffic;

#define WITH_TRAFFIC                                                                        \
    (KIND_BIT(OBJECT_QUEUE) | KIND_BIT(OBJECT_SEMAPHORE) | KIND_BIT(OBJECT_STREAM_BUFFER) | \
     KIND_BIT(OBJECT_EVENT_GROUP) | KIND_BIT(OBJECT_OTHER))

/* A level that a gap may have changed is left out of the mean. */
static void hold_level(Traffic *traffic, const Machine *machine) {
    if (traffic->has_level && traffic->level != LEVEL_UNKNOWN &&
        traffic->gaps_before == machine->gap_edges && !machine->open_gaps) {
        int64_t ns = machine->now - traffic->level_since;
        traffic->level_ns += (double)traffic->level * (double)ns;
        traffic->known_ns += ns;
    }
    traffic->level_since = machine->now;
    traffic->gaps_before = machine->gap_edges;
}

static void change_level(Traffic *traffic, const Machine *machine, int64_t level) {
    hold_level(traffic, machine);
    traffic->level = level < 0 ? LEVEL_UNKNOWN : level;
    if (level >= 0 && (!traffic->has_level || level > traffic->peak)) {
        traffic->has_level = true;
        traffic->peak = level;
        traffic->peak_at = machine->now;
    }
}

static void add_use(void *all, const Machine *machine, const Event *event) {
    Id id = event->kind == EVENT_BLOCK ? event->other : event->id;
    ObjectKind kind = machine->catalog->objects[id].kind;
    if (!id)
        return;
    Traffic *traffic = per_id(all, Traffic, id);
    if (event->kind == EVENT_PEAK)
        peak_mark_take(&traffic->mark, machine, event);
    if (!(event->flags & EVENT_RESTATED)) {
        traffic->puts += event->kind == EVENT_PUT;
        traffic->gets += event->kind == EVENT_GET;
        traffic->failures += event->kind == EVENT_FAIL;
        traffic->waits += event->kind == EVENT_BLOCK;
    }
    if ((event->kind == EVENT_PUT || event->kind == EVENT_GET) && kind != OBJECT_EVENT_GROUP)
        change_level(traffic, machine, event->value);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = per_id_new(Traffic);
    machine_observe(machine, (Observer){.data = all,
                                        .kinds = KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET) |
                                                 KIND_BIT(EVENT_FAIL) | KIND_BIT(EVENT_BLOCK) |
                                                 KIND_BIT(EVENT_PEAK),
                                        .objects = WITH_TRAFFIC,
                                        .on_event = add_use});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "object", CELL_TEXT},
                                     {"kind", "kind", CELL_TEXT},
                                     {"puts", "puts", CELL_COUNT},
                                     {"gets", "gets", CELL_COUNT},
                                     {"waits", "waits", CELL_COUNT},
                                     {"failures", "failed", CELL_COUNT},
                                     {"level_mean", NULL, CELL_REAL},
                                     {NULL, "mean", CELL_REAL},
                                     {"level_max", "peak", CELL_COUNT},
                                     {"capacity", "of", CELL_COUNT},
                                     {"fill_max", "peak fill", CELL_BAR},
                                     {"level_max_at_ns", NULL, CELL_MOMENT},
                                     {0}};
    GArray *all = data;
    Table *table = document_table(document, "queues", "Queues and semaphores", columns);
    bool is_partial = catalog_fact(machine->catalog, FACT_CONTEXTS);
    for (Id id = 1; id < all->len; id++) {
        Traffic traffic = *per_id(all, Traffic, id);
        const Object *object = &machine->catalog->objects[id];
        if (!(WITH_TRAFFIC & KIND_BIT(object->kind)) ||
            !(traffic.puts || traffic.gets || traffic.waits || traffic.failures || traffic.peak ||
              traffic.mark.level))
            continue;
        hold_level(&traffic, machine);
        if (is_partial)
            traffic =
                (Traffic){traffic.puts, traffic.gets, traffic.failures, .waits = traffic.waits};
        bool is_followed = traffic.puts || traffic.gets; /* some kernels report only waits */
        double mean = traffic.level_ns / (double)MAX(traffic.known_ns, 1);
        int64_t peak = MAX(traffic.peak, traffic.mark.level);
        int64_t capacity = (int64_t)MIN(object->capacity, INT64_MAX);
        TABLE_ROW(table, cell_text(object->name), cell_text(object_kind_names[object->kind]),
                  cell_if(is_followed, cell_int(traffic.puts)),
                  cell_if(is_followed, cell_int(traffic.gets)), cell_int(traffic.waits),
                  cell_int(traffic.failures), cell_if(traffic.known_ns, cell_real(mean)),
                  cell_if(traffic.known_ns, cell_real(round(mean * 100) / 100)),
                  cell_if(traffic.has_level || peak, cell_int(peak)),
                  cell_if(capacity, cell_int(capacity)),
                  cell_if(traffic.has_level || peak, cell_share(MIN(peak, capacity), capacity)),
                  cell_if(traffic.has_level && peak == traffic.peak, cell_int(traffic.peak_at)));
    }
    table_sort(table, "puts");
}

const Analysis queue_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
