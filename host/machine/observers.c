/* Who is told of what. */
#include "machine/inner.h"

static bool is_among(uint32_t wanted, int kind) {
    return !wanted || wanted & KIND_BIT(kind);
}

static uint32_t statuses_left(const Observer *observer) {
    uint32_t bits = 0;
    for (int state = 0; state < RUN_STATES; state++)
        if (is_among(observer->leaves, state))
            bits |= STATUS_BIT(state, true) | (observer->objects ? 0 : STATUS_BIT(state, false));
    return bits;
}

static void join_if(bool is_wanted, Machine *machine, Audience **audience,
                    const Observer *observer) {
    if (!is_wanted)
        return;
    while (*audience)
        audience = &(*audience)->next;
    *audience = g_memdup2(&(Audience){NULL, statuses_left(observer), *observer}, sizeof **audience);
    g_ptr_array_add(inner_of(machine)->audiences, *audience);
}

void machine_observe(Machine *machine, Observer observer) {
    Audiences *to = &inner_of(machine)->to;
    Audience **by_object[EVENT_KINDS] = {[EVENT_PUT] = to->on_put,
                                         [EVENT_GET] = to->on_get,
                                         [EVENT_FAIL] = to->on_fail,
                                         [EVENT_PEAK] = to->on_peak,
                                         [EVENT_BLOCK] = to->on_block};
    for (int kind = 0; observer.on_event && kind < EVENT_KINDS; kind++) {
        bool is_wanted = observer.kinds & KIND_BIT(kind);
        bool needs_object = by_object[kind] && (kind != EVENT_BLOCK || observer.objects);
        join_if(is_wanted && !needs_object, machine, &to->on_event[kind], &observer);
        for (int object = 0; is_wanted && by_object[kind] && object < OBJECT_KINDS; object++)
            join_if(is_among(observer.objects, object), machine, &by_object[kind][object],
                    &observer);
    }
    for (int state = 0; observer.on_state && state < RUN_STATES; state++)
        join_if(is_among(observer.enters, state), machine, &to->on_state[state], &observer);
    join_if(observer.on_slice, machine, &to->on_slice, &observer);
    join_if(observer.on_span, machine, &to->on_span, &observer);
    join_if(observer.on_async_span, machine, &to->on_async_span, &observer);
    join_if(observer.on_interrupt, machine, &to->on_interrupt, &observer);
    join_if(observer.on_gap, machine, &to->on_gap, &observer);
    join_if(observer.on_spans, machine, &to->on_spans, &observer);
    join_if(observer.on_interrupts, machine, &to->on_interrupts, &observer);
    join_if(observer.on_wakes, machine, &to->on_wakes, &observer);
    join_if(observer.on_latencies, machine, &to->on_latencies, &observer);
    to->wants_trays = to->on_spans || to->on_interrupts || to->on_wakes || to->on_latencies;
    if (!observer.ignores_args)
        to->args_read |=
            observer.kinds | (observer.on_span || observer.on_spans ? KIND_BIT(EVENT_SPAN_END) : 0);
}

uint64_t machine_unread_args(const Machine *machine) {
    return ~inner_of(machine)->to.args_read;
}

#define TELL_TRAY(tray)                                       \
    if (trays->tray.next > trays->tray.items)                 \
        TELL(machine, on_##tray, trays->tray.items,           \
             (size_t)(trays->tray.next - trays->tray.items)); \
    trays->tray.next = trays->tray.items

Trays *trays_new(void) {
    Trays *trays = g_new(Trays, 1);
    trays->spans.next = trays->spans.items;
    trays->interrupts.next = trays->interrupts.items;
    trays->wakes.next = trays->wakes.items;
    trays->latencies.next = trays->latencies.items;
    return trays;
}

void tell_trays(Machine *machine) {
    Trays *trays = inner_of(machine)->trays;
    TELL_TRAY(spans);
    TELL_TRAY(interrupts);
    TELL_TRAY(wakes);
    TELL_TRAY(latencies);
}
