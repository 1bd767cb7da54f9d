#include "analyse/compensate.h"

#include "analyse/span_stacks.h"

/* Probes inside an open span: those that its self time has, and all. */
typedef struct {
    int64_t own, all;
} Probes;

struct Compensator {
    Observer observer;
    SpanStacks stacks;
};

#define PROBE_KINDS                                                                   \
    (KIND_BIT(EVENT_SPAN_BEGIN) | KIND_BIT(EVENT_INSTANT) | KIND_BIT(EVENT_COUNTER) | \
     KIND_BIT(EVENT_GAUGE) | KIND_BIT(EVENT_LOG) | KIND_BIT(EVENT_ASYNC_BEGIN) |      \
     KIND_BIT(EVENT_ASYNC_END) | KIND_BIT(EVENT_FLOW))

static void count_probe(void *data, const Machine *machine, const Event *event) {
    GArray *stack = span_stack_of_event(&((Compensator *)data)->stacks, machine, event);
    if (stack->len) {
        Probes *around = span_stack_top(stack, Probes);
        around->own++;
        around->all++;
    }
    if (event->kind == EVENT_SPAN_BEGIN)
        g_array_append_val(stack, ((Probes){0}));
}

static int64_t less(const Machine *machine, int64_t ns, int64_t probes) {
    double cost = (double)probes * (double)machine->catalog->probe_cost_ps / 1000;
    return cost < (double)ns ? ns - (int64_t)(cost + 0.5) : 0;
}

static void shorten(void *data, const Machine *machine, const Span *measured) {
    Compensator *compensator = data;
    GArray *stack = span_stack_of(&compensator->stacks, measured->lane, measured->context);
    Probes inside = g_array_index(stack, Probes, measured->depth);
    if (measured->depth)
        g_array_index(stack, Probes, measured->depth - 1).all += inside.all + 1;
    g_array_remove_index(stack, measured->depth);
    Span span = *measured;
    span.end = span.begin + less(machine, span.end - span.begin, inside.all + 1);
    span.cpu_ns = less(machine, span.cpu_ns, inside.all + 1);
    span.self_ns = MIN(less(machine, span.self_ns, inside.own + 1), span.end - span.begin);
    span.self_cpu_ns = MIN(less(machine, span.self_cpu_ns, inside.own + 1), span.cpu_ns);
    compensator->observer.on_span(compensator->observer.data, machine, &span);
}

Compensator *observe_compensated(Machine *machine, Observer observer, bool compensates) {
    Compensator *compensator = NULL;
    if (compensates) {
        compensator = g_new(Compensator, 1);
        *compensator = (Compensator){observer, span_stacks_new(sizeof(Probes))};
        observer.on_span = NULL;
        machine_observe(machine, (Observer){.data = compensator,
                                            .kinds = PROBE_KINDS,
                                            .on_event = count_probe,
                                            .on_span = shorten});
    }
    machine_observe(machine, observer);
    return compensator;
}

void compensator_free(Compensator *compensator) {
    if (compensator)
        span_stacks_clear(&compensator->stacks);
    g_free(compensator);
}
