#include "analyse/compensate.h"

#include "analyse/probe_costs.h"
#include "analyse/span_stacks.h"

#include <math.h>

/* The probes' nanoseconds in an open span: those that its self time has, and all. */
typedef struct {
    double own, all;
} Probes;

struct Compensator {
    Observer observer;
    SpanStacks stacks;
    ProbeCosts *costs;
};

#define PROBE_KINDS                                                                    \
    (KIND_BIT(EVENT_SPAN_BEGIN) | KIND_BIT(EVENT_SPAN_END) | KIND_BIT(EVENT_INSTANT) | \
     KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_GAUGE) | KIND_BIT(EVENT_LOG) |           \
     KIND_BIT(EVENT_ASYNC_BEGIN) | KIND_BIT(EVENT_ASYNC_END) | KIND_BIT(EVENT_FLOW))

static void count_probe(void *data, const Machine *machine, const Event *event) {
    Compensator *compensator = data;
    GArray *stack = span_stack_of_event(&compensator->stacks, machine, event);
    double ns = probe_costs_before(compensator->costs, machine, event);
    if (stack->len) {
        Probes *around = span_stack_top(stack, Probes);
        around->own += ns;
        around->all += ns;
    }
    if (event->kind == EVENT_SPAN_BEGIN)
        g_array_append_val(stack, ((Probes){0}));
}

static int64_t less(int64_t ns, double cost) {
    return cost < (double)ns ? ns - llround(cost) : 0;
}

static void shorten(void *data, const Machine *machine, const Span *measured) {
    Compensator *compensator = data;
    GArray *stack = span_stack_of(&compensator->stacks, measured->lane, measured->context);
    Probes inside = g_array_index(stack, Probes, measured->depth);
    if (measured->depth)
        g_array_index(stack, Probes, measured->depth - 1).all += inside.all;
    g_array_remove_index(stack, measured->depth);
    Span span = *measured;
    span.end = span.begin + less(span.end - span.begin, inside.all);
    span.cpu_ns = less(span.cpu_ns, inside.all);
    span.self_ns = MIN(less(span.self_ns, inside.own), span.end - span.begin);
    span.self_cpu_ns = MIN(less(span.self_cpu_ns, inside.own), span.cpu_ns);
    const Observer *observer = &compensator->observer;
    if (observer->on_span)
        observer->on_span(observer->data, machine, &span);
    if (observer->on_spans)
        observer->on_spans(observer->data, machine, &span, 1);
}

Compensator *observe_compensated(Machine *machine, Observer observer, bool compensates) {
    Compensator *compensator = NULL;
    if (compensates) {
        compensator = g_new(Compensator, 1);
        *compensator = (Compensator){observer, span_stacks_new(sizeof(Probes)), probe_costs_new()};
        observer.on_span = NULL;
        observer.on_spans = NULL;
        machine_observe(machine, (Observer){.data = compensator,
                                            .kinds = PROBE_KINDS,
                                            .on_event = count_probe,
                                            .on_span = shorten});
    }
    machine_observe(machine, observer);
    return compensator;
}

void compensator_free(Compensator *compensator) {
    if (!compensator)
        return;
    span_stacks_clear(&compensator->stacks);
    probe_costs_free(compensator->costs);
    g_free(compensator);
}
