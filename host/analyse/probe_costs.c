#include "analyse/probe_costs.h"

#include "base/per_id.h"

#include <tickscope/overlap.h>

enum {
    PLAIN_KEPT = 8,
    FENCES_AVERAGED = 32
};

/* The work that follows the begins of one label, or its ends. */
typedef struct {
    tks_overlap overlap;
    float plain_ns[PLAIN_KEPT]; /* the last few times, each to be compared with one fenced time */
    uint8_t newest, kept;
} Work;

typedef struct {
    int64_t time;
    uint32_t work; /* 0 if it was no edge of a span */
    bool is_fenced, follows_fence;
} Probe;

struct ProbeCosts {
    GArray *works;       /* Work, two for each label */
    GArray *last_probes; /* Probe, by context */
    float fence_ns;      /* what a fenced probe takes */
    unsigned fences;
};

ProbeCosts *probe_costs_new(void) {
    return g_memdup2(&(ProbeCosts){.works = per_id_new(Work), .last_probes = per_id_new(Probe)},
                     sizeof(ProbeCosts));
}

void probe_costs_free(ProbeCosts *costs) {
    g_array_unref(costs->works);
    g_array_unref(costs->last_probes);
    g_free(costs);
}

static Probe describe(const Machine *machine, const Event *event) {
    Probe probe = {.time = event->time};
    const ContextState *stack = machine_stack(machine, event->lane, machine_actor(machine, event));
    if (event->kind == EVENT_SPAN_BEGIN)
        probe.work = 2 * event->id;
    else if (event->kind == EVENT_SPAN_END && stack->depth)
        probe.work = 2 * stack->spans[stack->depth - 1].label + 1;
    else
        return probe;
    probe.is_fenced = event->value > 0;
    return probe;
}

static void learn_fence(ProbeCosts *costs, float ns, float read_ns) {
    costs->fences += costs->fences < FENCES_AVERAGED;
    costs->fence_ns += (MIN(ns, 10 * read_ns) - costs->fence_ns) / (float)costs->fences;
}

static void keep_plain(Work *work, float ns) {
    work->newest = (work->newest + 1) % PLAIN_KEPT;
    work->plain_ns[work->newest] = ns;
    work->kept += work->kept < PLAIN_KEPT;
}

static void compare_fenced(Work *work, float work_ns, float read_ns) {
    if (!work->kept)
        return;
    work_ns -= tks_clamp_(work_ns / 4, 0, read_ns / 4); /* to fill and empty the pipeline */
    tks_steady_add(&work->overlap.excess, work->plain_ns[work->newest] - work_ns, read_ns);
    work->newest = (work->newest + PLAIN_KEPT - 1) % PLAIN_KEPT;
    work->kept--;
}

/* After a fence the processor has caught up, so the next plain time is short by the backlog. */
static void compare_drained(Work *work, float ns, float read_ns) {
    float backlog_ns = work->plain_ns[work->newest] - ns;
    if (work->overlap.excess.samples)
        tks_steady_add(&work->overlap.backlog, backlog_ns - read_ns / 2, read_ns);
}

double probe_costs_before(ProbeCosts *costs, const Machine *machine, const Event *event) {
    const float read_ns = (float)machine->catalog->probe_cost_ps / 1000;
    Probe probe = describe(machine, event);
    Probe *kept = per_id(costs->last_probes, Probe, machine_actor(machine, event));
    const Probe last = *kept;
    probe.follows_fence = last.is_fenced;
    *kept = probe;
    Work *work = per_id(costs->works, Work, last.work);
    if (probe.is_fenced)
        learn_fence(costs, (float)event->value / 1000, read_ns);
    if (last.is_fenced && probe.is_fenced)
        compare_fenced(work, (float)(probe.time - last.time) - costs->fence_ns, read_ns);
    else if (last.follows_fence && !last.is_fenced && !probe.is_fenced)
        compare_drained(work, (float)(probe.time - last.time), read_ns);
    else if (!last.is_fenced && !probe.is_fenced)
        keep_plain(work, (float)(probe.time - last.time));

    float plain_ns = tks_overlap_cost(&work->overlap, read_ns);
    return ((last.is_fenced ? costs->fence_ns : plain_ns) +
            (probe.is_fenced ? costs->fence_ns : plain_ns)) /
           2;
}
