/* The rare cases of span stacks: growth, ends out of order, and spans that never end. */
#include "machine/inner.h"

#include <string.h>

/* How far below the innermost span an end looks for its name. */
enum {
    SEARCH_DEPTH = 256
};

static ContextState *stack_of(Machine *machine, Id lane, Id context) {
    return context ? &machine->contexts[context] : &machine->lanes[lane].stray;
}

static int64_t cpu_of(Machine *machine, Id lane_id, Id context) {
    LaneState *lane = &machine->lanes[lane_id];
    if (context)
        return machine_cpu_ns(machine, context);
    return lane->actor ? lane->stray.cpu_ns : actor_cpu_ns(machine, lane, &lane->stray);
}

/* Ends the span at `depth`. Those inside it stay open and count as its children until now. */
static void close_at(Machine *machine, uint32_t depth, Span span) {
    ContextState *stack = stack_of(machine, span.lane, span.context);
    int64_t cpu_now = cpu_of(machine, span.lane, span.context);
    uint32_t inside = stack->depth - depth - 1;
    OpenSpan *ended = &stack->spans[depth];
    int64_t overlap_ns = inside ? machine->now - ended[1].begin : 0;
    uint64_t overlap_cpu_ns = inside ? (uint64_t)(cpu_now - ended[1].cpu_at_begin) : 0;
    ended->children.ns += overlap_ns;
    ended->children.cpu_ns += overlap_cpu_ns;
    stack->depth = depth + 1;
    span_close(machine, stack, span, cpu_now);
    /* The parent will be given the overlap again when the inner span ends. */
    sums_around(stack, depth)->ns -= overlap_ns;
    sums_around(stack, depth)->cpu_ns -= overlap_cpu_ns;
    memmove(ended, ended + 1, inside * sizeof *ended);
    stack->depth += inside;
}

void spans_make_room(Machine *machine, Id lane, ContextState *actor) {
    machine->has_spans = true;
    if (actor->depth >= SPAN_DEPTH_LIMIT) {
        spans_abandon(machine, lane, machine->lanes[lane].actor, OUTCOME_UNFINISHED);
        return;
    }
    actor->span_room = CLAMP(actor->span_room * 2, 4, SPAN_DEPTH_LIMIT);
    actor->spans = g_renew(OpenSpan, actor->spans, actor->span_room);
}

static bool end_by_name(Machine *machine, const Event *event, Id context) {
    const ContextState *stack = stack_of(machine, event->lane, context);
    const Label *labels = machine->catalog->labels;
    for (uint32_t depth = stack->depth; depth-- && stack->depth - depth <= SEARCH_DEPTH;) {
        if (labels[stack->spans[depth].label].group == labels[event->id].group) {
            close_at(machine, depth,
                     (Span){.context = context, .lane = event->lane, .end_args = event->args});
            return true;
        }
    }
    return false;
}

void spans_end_elsewhere(Machine *machine, const Event *event) {
    if (!event->id || !(end_by_name(machine, event, machine_actor(machine, event)) ||
                        end_by_name(machine, event, inner_of(machine)->last_openers[event->id])))
        note_unmatched(machine, &machine->unmatched_ends, event->lane);
}

void spans_abandon(Machine *machine, Id lane, Id context, Outcome outcome) {
    ContextState *stack = stack_of(machine, lane, context);
    if (outcome == OUTCOME_UNFINISHED && stack->depth)
        stack->last_depth = stack->depth;
    while (stack->depth)
        close_at(machine, stack->depth - 1,
                 (Span){.context = context, .lane = lane, .outcome = outcome});
}

void spans_end_with_context(Machine *machine, Id id) {
    ContextState *context = &machine->contexts[id];
    spans_abandon(machine, context->lane, id, OUTCOME_UNFINISHED);
    g_clear_pointer(&context->spans, g_free);
    context->span_room = 0;
}
