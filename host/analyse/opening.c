#include "analyse/opening.h"

#include "analyse/analyses.h"
#include "analyse/jobs/tracker.h"
#include "base/per_id.h"

/* The last event that gave a counter or a queue its level. */
typedef struct {
    Event event;
    uint64_t gap_edges;
} Level;

struct Opening {
    const Machine *machine;
    unsigned extras;
    GArray *counters, *queues; /* Level, by label group and by object */
    JobTracker *jobs;
    void *heaps;
};

static void remember_counter(void *counters, const Machine *machine, const Event *event) {
    per_id(counters, Level, machine->catalog->labels[event->id].group)->event = *event;
}

static void remember_queue(void *queues, const Machine *machine, const Event *event) {
    *per_id(queues, Level, event->id) = (Level){*event, machine->gap_edges};
}

Opening *opening_start(Machine *machine, unsigned extras) {
    Opening *opening = g_new(Opening, 1);
    *opening = (Opening){machine,
                         extras,
                         per_id_new(Level),
                         per_id_new(Level),
                         job_tracker_start(machine, NULL, NULL, NULL),
                         extras & OPENING_HEAPS ? heap_analysis.start(machine, NULL) : NULL};
    machine_observe(machine, (Observer){.data = opening->counters,
                                        .kinds = KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_GAUGE),
                                        .on_event = remember_counter});
    if (extras & OPENING_QUEUES)
        machine_observe(
            machine, (Observer){.data = opening->queues,
                                .kinds = KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET),
                                .objects = KIND_BIT(OBJECT_QUEUE) | KIND_BIT(OBJECT_STREAM_BUFFER),
                                .on_event = remember_queue});
    return opening;
}

static void restate_levels(const Machine *machine, const GArray *levels, bool outlasts_gaps,
                           int64_t time, Batch *batch) {
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        if (can_restate_on(machine, level->event.lane) &&
            (outlasts_gaps || level->gap_edges == machine->gap_edges)) {
            Event *event =
                batch_add(batch, level->event.kind, time, level->event.lane, level->event.id);
            event->value = level->event.value;
            event->flags = EVENT_RESTATED;
        }
    }
}

static Id any_lane(const Machine *machine) {
    Id lane = machine->lane_count ? machine->lane_count - 1 : 0;
    while (lane && !can_restate_on(machine, lane))
        lane--;
    return lane;
}

bool opening_restate(const Opening *opening, int64_t time, Batch *batch) {
    const Machine *machine = opening->machine;
    machine_restate(machine, time, batch);
    job_tracker_restate(opening->jobs, machine, time, batch);
    if (opening->extras & OPENING_PERIODS)
        job_tracker_restate_periods(opening->jobs, machine, time, batch);
    bool is_sure = !opening->heaps || heap_restate(opening->heaps, any_lane(machine), time, batch);
    restate_levels(machine, opening->counters, true, time, batch);
    restate_levels(machine, opening->queues, false, time, batch);
    return is_sure;
}

void opening_free(Opening *opening) {
    g_clear_pointer(&opening->heaps, heap_analysis.free);
    job_tracker_free(opening->jobs);
    g_array_unref(opening->counters);
    g_array_unref(opening->queues);
    g_free(opening);
}
