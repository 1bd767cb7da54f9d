#include "analyse/jobs/limits.h"

#include "analyse/histogram.h"
#include "base/per_id.h"

typedef enum {
    LIMIT_CPU,
    LIMIT_GPU,
    LIMIT_NEITHER,
    LIMITS
} Bottleneck;

/* An engine that is busy for this share of a frame is the limit, even if the processor spins. */
#define SATURATED 0.9
/* A thread that goes on this soon after an engine has finished was waiting for it. */
#define PROMPT_NS 100000
#define PROMPT_DIVISOR 8 /* of the wait */

/* A context's time since its last edge of a span or frame. */
typedef struct {
    int64_t cpu_at_begin, finished_at_begin;
    int64_t polled_ns; /* in all those before */
} Stretch;

typedef struct {
    GArray *busy_at_begin; /* int64_t, for each engine */
    uint64_t gap_edges;
    int64_t polled_at_begin;
    int64_t counts[LIMITS], cpu_ns, gpu_ns;
    int64_t worst_ns;
    Bottleneck worst;
} SetLimits;

struct FrameLimits {
    Machine *machine;
    GArray *engines; /* their lanes */
    Id lanes_seen;
    GArray *sets;        /* SetLimits, by job */
    GArray *stretches;   /* by context */
    int64_t finished_ns; /* in the ended outermost spans of all engines */
    int64_t last_finish;
    Id last_engine; /* the context of that one */
};

static int64_t busy_ns(const Machine *machine, Id lane) {
    const ContextState *engine = &machine->contexts[machine->catalog->lanes[lane].context];
    return engine->outermost.ns + (engine->depth ? machine->now - engine->spans[0].begin : 0);
}

/* Drivers often spin while they wait, which looks like work. Returns the context's total of that.
 */
static int64_t end_stretch(FrameLimits *limits, const Machine *machine, Id context) {
    Stretch *stretch = per_id(limits->stretches, Stretch, context);
    int64_t cpu_ns =
        sum_ns(machine_cpu_ns(machine, context), machine->contexts[context].state_ns[STATE_READY]);
    int64_t polled_ns =
        MIN(cpu_ns - stretch->cpu_at_begin, limits->finished_ns - stretch->finished_at_begin);
    if (polled_ns > 0 && !machine->contexts[limits->last_engine].depth &&
        machine->now - limits->last_finish <= MIN(PROMPT_NS, polled_ns / PROMPT_DIVISOR))
        stretch->polled_ns += polled_ns;
    stretch->cpu_at_begin = cpu_ns;
    stretch->finished_at_begin = limits->finished_ns;
    return stretch->polled_ns;
}

static void take_edge(void *data, const Machine *machine, const Event *event) {
    FrameLimits *limits = data;
    Id context = machine_actor(machine, event);
    const ContextState *state = &machine->contexts[context];
    if (machine->catalog->contexts[context].kind != CONTEXT_GPU) {
        end_stretch(limits, machine, context);
    } else if (event->kind == EVENT_SPAN_END && state->depth == 1) {
        limits->finished_ns = sum_ns(limits->finished_ns, machine->now - state->spans[0].begin);
        limits->last_finish = machine->now;
        limits->last_engine = context;
    }
}

static void find_engines(FrameLimits *limits, const Machine *machine) {
    const Catalog *catalog = machine->catalog;
    for (; limits->lanes_seen < machine->lane_count; limits->lanes_seen++) {
        Id context = catalog->lanes[limits->lanes_seen].context;
        if (!context || catalog->contexts[context].kind != CONTEXT_GPU)
            continue;
        if (!limits->engines->len) /* so that other traces do not pay for it */
            machine_observe(limits->machine, (Observer){.data = limits,
                                                        .kinds = KIND_BIT(EVENT_SPAN_BEGIN) |
                                                                 KIND_BIT(EVENT_SPAN_END),
                                                        .ignores_args = true,
                                                        .on_event = take_edge});
        g_array_append_val(limits->engines, limits->lanes_seen);
    }
}

static void begin_frame(void *data, const Machine *machine, const Event *event) {
    FrameLimits *limits = data;
    if (!machine->catalog->jobs[event->id].is_frame)
        return;
    find_engines(limits, machine);
    SetLimits *set = per_id(limits->sets, SetLimits, event->id);
    if (!set->busy_at_begin)
        set->busy_at_begin = per_id_new(int64_t);
    set->gap_edges = machine->gap_edges;
    set->polled_at_begin = end_stretch(limits, machine, machine_actor(machine, event));
    for (guint i = 0; i < limits->engines->len; i++)
        *per_id(set->busy_at_begin, int64_t, i) =
            busy_ns(machine, g_array_index(limits->engines, Id, i));
}

static void clear_set(void *set) {
    g_clear_pointer(&((SetLimits *)set)->busy_at_begin, g_array_unref);
}

FrameLimits *frame_limits_start(Machine *machine) {
    FrameLimits *limits = g_new(FrameLimits, 1);
    *limits = (FrameLimits){.machine = machine,
                            .engines = per_id_new(Id),
                            .sets = per_id_new(SetLimits),
                            .stretches = per_id_new(Stretch)};
    g_array_set_clear_func(limits->sets, clear_set);
    machine_observe(
        machine,
        (Observer){.data = limits, .kinds = KIND_BIT(EVENT_JOB_BEGIN), .on_event = begin_frame});
    return limits;
}

void frame_limits_free(FrameLimits *limits) {
    g_array_unref(limits->engines);
    g_array_unref(limits->sets);
    g_array_unref(limits->stretches);
    g_free(limits);
}

/* Of the busiest engine; negative if that cannot be known. */
static int64_t engine_ns(FrameLimits *limits, const Machine *machine, SetLimits *set) {
    int64_t most = -1;
    find_engines(limits, machine);
    for (guint i = 0; i < limits->engines->len; i++) {
        Id lane = g_array_index(limits->engines, Id, i);
        if (machine->lanes[lane].is_seen && !machine->lanes[lane].is_open)
            return -1;
        if (machine->lanes[lane].is_seen)
            most = MAX(most, busy_ns(machine, lane) - *per_id(set->busy_at_begin, int64_t, i));
    }
    return set->gap_edges == machine->gap_edges ? most : -1;
}

static Bottleneck limit_of(int64_t frame_ns, int64_t cpu_ns, int64_t gpu_ns) {
    if ((double)gpu_ns >= SATURATED * (double)frame_ns)
        return LIMIT_GPU;
    if (MAX(cpu_ns, gpu_ns) < frame_ns / 2)
        return LIMIT_NEITHER;
    return gpu_ns > cpu_ns ? LIMIT_GPU : LIMIT_CPU;
}

void frame_limits_add(FrameLimits *limits, const Machine *machine, const Instance *frame) {
    if (frame->fate != FATE_DONE || !machine->catalog->jobs[frame->job].is_frame)
        return;
    SetLimits *set = per_id(limits->sets, SetLimits, frame->job);
    int64_t gpu_ns = set->busy_at_begin ? engine_ns(limits, machine, set) : -1;
    if (gpu_ns < 0)
        return;
    int64_t frame_ns = instance_response(frame);
    /* The set's last begin may have been another context's. */
    int64_t polled_at_end = end_stretch(limits, machine, frame->context);
    int64_t polled_ns = MAX(polled_at_end - set->polled_at_begin, 0);
    /* Where the trace has no waits, the rest of the frame stands in. */
    const LaneState *lane = &machine->lanes[frame->lane];
    int64_t cpu_ns = lane->is_scheduled
                         ? MAX(frame->usage.net_ns + frame->usage.ready_ns - polled_ns, 0)
                         : MAX(frame_ns - gpu_ns, 0);
    Bottleneck limit = limit_of(frame_ns, cpu_ns, gpu_ns);
    set->counts[limit]++;
    set->cpu_ns = sum_ns(set->cpu_ns, cpu_ns);
    set->gpu_ns = sum_ns(set->gpu_ns, gpu_ns);
    if (frame_ns > set->worst_ns) {
        set->worst_ns = frame_ns;
        set->worst = limit;
    }
}

void frame_limits_tabulate(FrameLimits *limits, const Catalog *catalog, Document *document) {
    static const char *const names[LIMITS] = {"CPU", "GPU", "neither"};
    static const Column columns[] = {{"name", "frames", CELL_TEXT},
                                     {"limit", "mostly", CELL_TEXT},
                                     {"cpu_bound", "CPU", CELL_COUNT},
                                     {"gpu_bound", "GPU", CELL_COUNT},
                                     {"waiting", "neither", CELL_COUNT},
                                     {"cpu_mean_ns", "mean CPU time", CELL_TIME},
                                     {"gpu_mean_ns", "mean GPU time", CELL_TIME},
                                     {"worst_limit", "in the worst", CELL_TEXT},
                                     {0}};
    Table *table = document_table(document, "frame_limits", "What limited the frames", columns);
    for (Id id = 0; id < limits->sets->len; id++) {
        const SetLimits *set = per_id(limits->sets, SetLimits, id);
        Bottleneck commonest = LIMIT_CPU;
        int64_t count = 0;
        for (Bottleneck limit = 0; limit < LIMITS; limit++) {
            commonest = set->counts[limit] > set->counts[commonest] ? limit : commonest;
            count += set->counts[limit];
        }
        if (count)
            TABLE_ROW(table, cell_text(catalog_name(catalog, LIST_JOBS, id)),
                      cell_text(names[commonest]), cell_int(set->counts[LIMIT_CPU]),
                      cell_int(set->counts[LIMIT_GPU]), cell_int(set->counts[LIMIT_NEITHER]),
                      cell_int(set->cpu_ns / count), cell_int(set->gpu_ns / count),
                      cell_text(names[set->worst]));
    }
}
