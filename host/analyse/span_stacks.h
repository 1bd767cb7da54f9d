/* For an observer that keeps something beside each open span, from the first event on. It appends
 * an entry at EVENT_SPAN_BEGIN, and in on_span removes the one at the span's depth. */
#ifndef ANALYSE_SPAN_STACKS_H
#define ANALYSE_SPAN_STACKS_H

#include "base/per_id.h"
#include "machine/machine.h"

typedef struct {
    GArray *stacks; /* GArray *, for each context and for each lane's stray spans, in turn */
    guint entry_size;
} SpanStacks;

static inline SpanStacks span_stacks_new(size_t entry_size) {
    return (SpanStacks){per_id_new(GArray *), (guint)entry_size};
}

static inline void span_stacks_clear(SpanStacks *stacks) {
    for (guint i = 0; i < stacks->stacks->len; i++)
        g_clear_pointer(per_id(stacks->stacks, GArray *, i), g_array_unref);
    g_array_unref(stacks->stacks);
}

static inline GArray *span_stack_of(SpanStacks *stacks, Id lane, Id context) {
    GArray **stack = per_id(stacks->stacks, GArray *, context ? 2 * context : 2 * lane + 1);
    if (!*stack)
        *stack = g_array_new(false, false, stacks->entry_size);
    return *stack;
}

static inline GArray *span_stack_of_event(SpanStacks *stacks, const Machine *machine,
                                          const Event *event) {
    return span_stack_of(stacks, event->lane, machine_actor(machine, event));
}

#define span_stack_top(stack, Type) (&g_array_index(stack, Type, (stack)->len - 1))

#endif
