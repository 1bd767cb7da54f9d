/* The machine's life cycle and its loop over events. */
#include "machine/inner.h"

#include <string.h>

Machine *machine_new(const Catalog *catalog) {
    Machine *machine = g_new0(Machine, 1);
    machine->catalog = catalog;
    machine->inner = g_new0(struct MachineInner, 1);
    machine->inner->audiences = g_ptr_array_new_with_free_func(g_free);
    machine->inner->known = g_array_new(false, false, sizeof(Id));
    machine->inner->async_spans = g_array_new(false, true, sizeof(OpenAsyncSpan));
    g_array_set_size(machine->inner->async_spans, 1);
    return machine;
}

static void copy_spans(ContextState *context) {
    context->spans = g_memdup2(context->spans, context->depth * sizeof *context->spans);
    context->span_room = context->depth;
}

/* A copy goes without until it needs them. */
static size_t size_of_interrupts(const LaneState *lane) {
    return lane->interrupt_depth ? ISR_DEPTH_LIMIT * sizeof(OpenInterrupt) : 0;
}

Machine *machine_copy(const Machine *machine) {
    Machine *copy = g_memdup2(machine, sizeof *machine);
    copy->lanes = g_memdup2(machine->lanes, machine->lane_count * sizeof *machine->lanes);
    copy->contexts =
        g_memdup2(machine->contexts, machine->context_count * sizeof *machine->contexts);
    copy->objects = g_memdup2(machine->objects, machine->object_count * sizeof *machine->objects);
    for (LaneState *lane = copy->lanes; lane && lane < copy->lanes + copy->lane_count; lane++) {
        set_actor(copy, lane, lane->actor);
        copy_spans(&lane->stray);
        lane->interrupts = g_memdup2(lane->interrupts, size_of_interrupts(lane));
    }
    for (Id id = 0; id < copy->context_count; id++)
        copy_spans(&copy->contexts[id]);
    const struct MachineInner *inner = machine->inner;
    copy->inner = g_new0(struct MachineInner, 1);
    copy->inner->audiences = g_ptr_array_new_with_free_func(g_free);
    copy->inner->known = g_array_copy(inner->known);
    copy->inner->last_openers = g_memdup2(inner->last_openers, inner->label_count * sizeof(Id));
    copy->inner->label_count = inner->label_count;
    copy->inner->async_spans = g_array_copy(inner->async_spans);
    copy->inner->innermost_async = id_map_copy(&inner->innermost_async);
    copy->inner->free_async = inner->free_async;
    return copy;
}

size_t machine_copy_size(const Machine *machine) {
    const struct MachineInner *inner = machine->inner;
    size_t size = sizeof *inner + machine->object_count * sizeof(ObjectState) +
                  inner->label_count * sizeof(Id) + inner->async_spans->len * sizeof(OpenAsyncSpan);
    for (Id id = 0; id < machine->context_count; id++)
        size += sizeof(ContextState) + machine->contexts[id].depth * sizeof(OpenSpan);
    for (Id id = 0; id < machine->lane_count; id++)
        size += sizeof(LaneState) + machine->lanes[id].stray.depth * sizeof(OpenSpan) +
                size_of_interrupts(&machine->lanes[id]);
    return size;
}

void machine_free(Machine *machine) {
    if (!machine)
        return;
    for (Id id = 0; id < machine->lane_count; id++) {
        g_free(machine->lanes[id].interrupts);
        g_free(machine->lanes[id].stray.spans);
    }
    for (Id id = 0; id < machine->context_count; id++)
        g_free(machine->contexts[id].spans);
    g_free(machine->lanes);
    g_free(machine->contexts);
    g_free(machine->objects);
    g_ptr_array_unref(machine->inner->audiences);
    g_array_unref(machine->inner->known);
    g_array_unref(machine->inner->async_spans);
    g_free(machine->inner->last_openers);
    id_map_clear(&machine->inner->innermost_async);
    g_free(machine->inner);
    g_free(machine);
}

static bool is_among(uint32_t wanted, int kind) {
    return !wanted || wanted & KIND_BIT(kind);
}

static void join_if(bool is_wanted, Machine *machine, Audience **audience,
                    const Observer *observer) {
    if (!is_wanted)
        return;
    while (*audience)
        audience = &(*audience)->next;
    *audience = g_memdup2(&(Audience){.observer = *observer}, sizeof **audience);
    g_ptr_array_add(machine->inner->audiences, *audience);
}

void machine_observe(Machine *machine, Observer observer) {
    struct MachineInner *inner = machine->inner;
    Audience **by_object[EVENT_KINDS] = {[EVENT_PUT] = inner->on_put,
                                         [EVENT_GET] = inner->on_get,
                                         [EVENT_FAIL] = inner->on_fail,
                                         [EVENT_PEAK] = inner->on_peak};
    for (int kind = 0; observer.on_event && kind < EVENT_KINDS; kind++) {
        bool is_wanted = observer.kinds & KIND_BIT(kind);
        join_if(is_wanted && !by_object[kind], machine, &inner->on_event[kind], &observer);
        for (int object = 0; is_wanted && by_object[kind] && object < OBJECT_KINDS; object++)
            join_if(is_among(observer.objects, object), machine, &by_object[kind][object],
                    &observer);
    }
    for (int before = 0; observer.on_state && before < RUN_STATES; before++)
        for (int after = 0; after < RUN_STATES; after++)
            join_if(is_among(observer.leaves, before) && is_among(observer.enters, after), machine,
                    &inner->on_state[before][after], &observer);
    join_if(observer.on_slice, machine, &inner->on_slice, &observer);
    join_if(observer.on_span, machine, &inner->on_span, &observer);
    join_if(observer.on_async_span, machine, &inner->on_async_span, &observer);
    join_if(observer.on_interrupt, machine, &inner->on_interrupt, &observer);
    join_if(observer.on_gap, machine, &inner->on_gap, &observer);
}

/* Asks for a power of two, so that most calls find the room there already. */
static void *lengthened(void *items, uint32_t *count, uint32_t wanted, size_t size) {
    if (wanted == *count)
        return items;
    items = g_realloc_n(items, (size_t)1 << g_bit_storage(wanted), size);
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}

static G_NO_INLINE void grow(Machine *machine) {
    const uint32_t *counts = machine->catalog->counts;
    struct MachineInner *inner = machine->inner;
    uintptr_t lanes = (uintptr_t)machine->lanes;
    uintptr_t contexts = (uintptr_t)machine->contexts;
    Id first_new = machine->lane_count;
    machine->lanes =
        lengthened(machine->lanes, &machine->lane_count, counts[LIST_LANES], sizeof(LaneState));
    machine->contexts = lengthened(machine->contexts, &machine->context_count,
                                   counts[LIST_CONTEXTS], sizeof(ContextState));
    machine->objects = lengthened(machine->objects, &machine->object_count, counts[LIST_OBJECTS],
                                  sizeof(ObjectState));
    inner->last_openers =
        lengthened(inner->last_openers, &inner->label_count, counts[LIST_LABELS], sizeof(Id));
    bool has_moved = lanes != (uintptr_t)machine->lanes || contexts != (uintptr_t)machine->contexts;
    for (Id id = has_moved ? 0 : first_new; id < machine->lane_count; id++)
        set_actor(machine, &machine->lanes[id], machine->lanes[id].actor);
}

static inline void follow_catalog(Machine *machine) {
    const uint32_t *counts = machine->catalog->counts;
    if (machine->lane_count != counts[LIST_LANES] ||
        machine->context_count != counts[LIST_CONTEXTS] ||
        machine->object_count != counts[LIST_OBJECTS] ||
        machine->inner->label_count != counts[LIST_LABELS])
        grow(machine);
}

static inline void begin_span(Machine *machine, LaneState *lane, const Event *event) {
    ContextState *actor = lane->acting;
    if (G_UNLIKELY(actor->depth == actor->span_room))
        spans_make_room(machine, event->lane, actor);
    actor->spans[actor->depth++] = (OpenSpan){.label = event->id,
                                              .is_timed = !(event->flags & EVENT_RESTATED),
                                              .begin = event->time,
                                              .cpu_at_begin = actor_cpu_ns(machine, lane, actor)};
    machine->inner->last_openers[event->id] = lane->actor;
}

static inline void end_span(Machine *machine, LaneState *lane, const Event *event) {
    ContextState *actor = lane->acting;
    if (G_UNLIKELY(!actor->depth ||
                   (event->id && event->id != actor->spans[actor->depth - 1].label))) {
        spans_end_elsewhere(machine, event);
        return;
    }
    span_close(machine, actor,
               &(Span){.context = lane->actor, .lane = event->lane, .end_args = event->args},
               actor_cpu_ns(machine, lane, actor));
}

static inline void use_object(Machine *machine, const Event *event, bool is_get) {
    ObjectKind kind = machine->catalog->objects[event->id].kind;
    Id user = event->other ? event->other : machine_actor(machine, event);
    if (kind == OBJECT_MUTEX)
        machine->objects[event->id] = (ObjectState){.holder = is_get ? user : 0,
                                                    .held_since = event->time,
                                                    .gaps_before = machine->gap_edges};
    else if (machine->catalog->contexts[user].kind == CONTEXT_ISR)
        machine->objects[event->id] = (ObjectState){.signaller = user, .signalled_at = event->time};
}

static void set_priority(Machine *machine, const Event *event) {
    machine->contexts[event->id].priority = (int32_t)event->value;
    machine->contexts[event->id].has_priority = true;
}

/* Each case tells the observers itself: the kind of the next event cannot be predicted, and this
 * way only one jump depends on it. */
#define ON_THOSE(kind, audience, effect)                \
    case kind:                                          \
        TELL_THOSE(audience, machine, on_event, event); \
        effect;                                         \
        break
#define ON(kind, effect) ON_THOSE(kind, machine->inner->on_event[kind], effect)
#define ON_OBJECT(event_kind, audiences, effect)                                               \
    ON_THOSE(event_kind, machine->inner->audiences[machine->catalog->objects[event->id].kind], \
             effect)

static inline void apply(Machine *machine, LaneState *lane, const Event *event) {
    switch (event->kind) {
        ON(EVENT_SPAN_BEGIN, begin_span(machine, lane, event));
        ON(EVENT_SPAN_END, end_span(machine, lane, event));
        ON(EVENT_ISR_ENTER, enter_interrupt(machine, event));
        ON(EVENT_ISR_EXIT, exit_interrupt(machine, event));
        ON(EVENT_SWITCH, switch_task(machine, event));
        ON(EVENT_READY, make_ready(machine, event));
        ON(EVENT_BLOCK, stop_task(machine, event, STATE_BLOCKED));
        ON(EVENT_EXIT, stop_task(machine, event, STATE_GONE));
        ON(EVENT_LOST, begin_gap(machine, event));
        ON(EVENT_PRIORITY, set_priority(machine, event));
        ON(EVENT_ASYNC_BEGIN, async_begin(machine, event));
        ON(EVENT_ASYNC_END, async_end(machine, event));
        ON_OBJECT(EVENT_PUT, on_put, use_object(machine, event, false));
        ON_OBJECT(EVENT_GET, on_get, use_object(machine, event, true));
        ON_OBJECT(EVENT_FAIL, on_fail, );
        ON_OBJECT(EVENT_PEAK, on_peak, );
    default:
        TELL_THOSE(machine->inner->on_event[event->kind], machine, on_event, event);
    }
}

/* The kernel goes on telling of a thread's switches while the thread drops its own events. */
static bool falls_in_gap(const LaneState *lane, const Event *event) {
    return !lane->is_core && lane->gap.cause == LOSS_DROPPED && lane->gap.events &&
           (event->kind == EVENT_SWITCH || event->kind == EVENT_BLOCK);
}

void machine_feed(Machine *machine, const Event *events, size_t count) {
    follow_catalog(machine);
    if (!count)
        return;
    if (!machine->is_started)
        machine->start = events->time;
    machine->is_started = true;
    LaneState *lanes = machine->lanes;
    int64_t uncounted = 0;
    for (const Event *event = events; event < events + count; event++) {
        LaneState *lane = &lanes[event->lane];
        machine->now = event->time;
        if (G_UNLIKELY(!lane->is_open)) {
            if (falls_in_gap(lane, event)) {
                uncounted++;
                continue;
            }
            lane_open(machine, event->lane);
        }
        lane->last_time = event->time;
        uncounted += event->flags != 0;
        apply(machine, lane, event);
    }
    machine->events += (int64_t)count - uncounted;
}

void machine_finish(Machine *machine) {
    follow_catalog(machine);
    machine->is_finishing = true;
    for (Id lane = 1; lane < machine->lane_count; lane++)
        if (machine->lanes[lane].is_seen)
            lane_close(machine, lane);
    forget_waiting_tasks(machine, OUTCOME_UNFINISHED);
    /* An interrupt may have returned with spans open. */
    for (Id id = 1; id < machine->context_count; id++)
        spans_abandon(machine, machine->contexts[id].lane, id, OUTCOME_UNFINISHED);
    async_abandon(machine);
}

void machine_run(Machine *machine, Trace *trace) {
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));)
        machine_feed(machine, events, count);
    machine_finish(machine);
}

int64_t machine_cpu_ns(const Machine *machine, Id context) {
    const ContextState *state = &machine->contexts[context];
    const LaneState *lane = &machine->lanes[state->lane];
    return lane->actor == context ? actor_cpu_ns(machine, lane, state) : state->cpu_ns;
}

int32_t machine_priority(const Machine *machine, Id context) {
    const ContextState *state = &machine->contexts[context];
    return state->has_priority ? state->priority : machine->catalog->contexts[context].priority;
}

Id machine_holder(const Machine *machine, Id object) {
    const ObjectState *state = &machine->objects[object];
    return state->gaps_before == machine->gap_edges && !machine->open_gaps ? state->holder : 0;
}
