/* The machine's life cycle and its loop over events. */
#include "machine/inner.h"

#include <string.h>

Machine *machine_new(const Catalog *catalog) {
    Machine *machine = g_malloc0(sizeof(Inner));
    machine->catalog = catalog;
    inner_of(machine)->audiences = g_ptr_array_new_with_free_func(g_free);
    inner_of(machine)->async_spans = g_array_new(false, true, sizeof(OpenAsyncSpan));
    g_array_set_size(inner_of(machine)->async_spans, 1);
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
    Machine *copy = g_memdup2(machine, sizeof(Inner));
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
    const Inner *inner = inner_of(machine);
    inner_of(copy)->to = (Audiences){0};
    inner_of(copy)->trays = NULL;
    inner_of(copy)->audiences = g_ptr_array_new_with_free_func(g_free);
    inner_of(copy)->known = g_memdup2(inner->known, machine->context_count * sizeof(Id));
    inner_of(copy)->last_openers = g_memdup2(inner->last_openers, inner->label_count * sizeof(Id));
    inner_of(copy)->async_spans = g_array_copy(inner->async_spans);
    inner_of(copy)->innermost_async = id_map_copy(&inner->innermost_async);
    return copy;
}

size_t machine_copy_size(const Machine *machine) {
    const Inner *inner = inner_of(machine);
    size_t size = sizeof *inner + machine->object_count * sizeof(ObjectState) +
                  inner->label_count * sizeof(Id) +
                  inner->async_spans->len * sizeof(OpenAsyncSpan) +
                  inner->innermost_async.size * sizeof(IdMapSlot);
    for (Id id = 0; id < machine->context_count; id++)
        size += sizeof(ContextState) + sizeof(Id) + machine->contexts[id].depth * sizeof(OpenSpan);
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
    g_free(inner_of(machine)->trays);
    g_ptr_array_unref(inner_of(machine)->audiences);
    g_free(inner_of(machine)->known);
    g_array_unref(inner_of(machine)->async_spans);
    g_free(inner_of(machine)->last_openers);
    id_map_clear(&inner_of(machine)->innermost_async);
    g_free(machine);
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
    Inner *inner = inner_of(machine);
    uintptr_t lanes = (uintptr_t)machine->lanes;
    uintptr_t contexts = (uintptr_t)machine->contexts;
    Id first_new = machine->lane_count;
    machine->lanes =
        lengthened(machine->lanes, &machine->lane_count, counts[LIST_LANES], sizeof(LaneState));
    inner->known = lengthened(inner->known, &(uint32_t){machine->context_count},
                              counts[LIST_CONTEXTS], sizeof(Id));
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
        inner_of(machine)->label_count != counts[LIST_LABELS])
        grow(machine);
    if (!inner_of(machine)->trays)
        inner_of(machine)->trays = trays_new();
}

static inline void begin_span(Machine *machine, LaneState *lane, const Event *event,
                              bool is_timed) {
    ContextState *actor = lane->acting;
    if (G_UNLIKELY(actor->depth == actor->span_room))
        spans_make_room(machine, event->lane, actor);
    Outcome outcome = is_timed ? OUTCOME_COMPLETE : OUTCOME_NO_BEGIN;
    if (G_UNLIKELY(lane_lacks_switches(lane)))
        outcome = OUTCOME_LOST;
    actor->spans[actor->depth++] =
        (OpenSpan){event->id, outcome, machine->now, actor_cpu_ns(machine, lane, actor), {0, 0}};
    inner_of(machine)->last_openers[event->id] = lane->actor;
}

/* Neither 0 nor the label, with one branch and not two. */
static inline bool names_another(Id id, Id label) {
    return (uint64_t)id * (id ^ label) != 0;
}

static inline void end_span(Machine *machine, LaneState *lane, const Event *event) {
    ContextState *actor = lane->acting;
    if (G_UNLIKELY(!actor->depth) ||
        G_UNLIKELY(names_another(event->id, actor->spans[actor->depth - 1].label))) {
        spans_end_elsewhere(machine, event);
        return;
    }
    span_close(machine, actor,
               (Span){.context = lane->actor, .lane = event->lane, .end_args = event->args},
               actor_cpu_ns(machine, lane, actor));
}

static inline void use_object(Machine *machine, const LaneState *lane, const Event *event,
                              ObjectKind kind, bool is_get) {
    Id user = event->other ? event->other : lane->actor;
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
#define ON(kind, effect)                                          \
    case kind:                                                    \
        TELL_THOSE(to->on_event[kind], machine, on_event, event); \
        effect;                                                   \
        break
#define ON_OBJECT(event_kind, audiences, effect)                     \
    case event_kind: {                                               \
        ObjectKind kind = machine->catalog->objects[event->id].kind; \
        TELL_THOSE(to->audiences[kind], machine, on_event, event);   \
        effect;                                                      \
    } break

static inline void apply(Machine *machine, LaneState *lane, const Event *event, unsigned event_kind,
                         bool is_timed) {
    const Audiences *to = &inner_of(machine)->to;
    lane->last_time = machine->now;
    if (event_kind >= EVENT_KINDS)
        __builtin_unreachable();
    switch (event_kind) {
        ON(EVENT_SPAN_BEGIN, begin_span(machine, lane, event, is_timed));
        ON(EVENT_SPAN_END, end_span(machine, lane, event));
        ON(EVENT_ISR_ENTER, enter_interrupt(machine, lane, event, is_timed));
        ON(EVENT_ISR_EXIT, exit_interrupt(machine, lane, event));
        ON(EVENT_SWITCH, switch_task(machine, lane, event, is_timed));
        ON(EVENT_READY, make_ready(machine, lane, event, is_timed));
        ON(EVENT_EXIT, end_task(machine, lane, event, is_timed));
        ON(EVENT_LOST, begin_gap(machine, lane, event));
        ON(EVENT_PRIORITY, set_priority(machine, event));
        ON(EVENT_ASYNC_BEGIN, async_begin(machine, event));
        ON(EVENT_ASYNC_END, async_end(machine, event));
        ON_OBJECT(EVENT_PUT, on_put, use_object(machine, lane, event, kind, false));
        ON_OBJECT(EVENT_GET, on_get, use_object(machine, lane, event, kind, true));
        ON_OBJECT(EVENT_FAIL, on_fail, );
        ON_OBJECT(EVENT_PEAK, on_peak, );
    case EVENT_BLOCK:
        TELL_THOSE(event->other ? to->on_block[machine->catalog->objects[event->other].kind]
                                : to->on_event[EVENT_BLOCK],
                   machine, on_event, event);
        block_task(machine, lane, event, is_timed);
        break;
    default:
        TELL_THOSE(to->on_event[event_kind], machine, on_event, event);
    }
}

/* The kernel goes on telling of a thread's switches while the thread drops its own events. */
static bool falls_in_gap(const LaneState *lane, const Event *event) {
    return !lane->is_core && lane->gap.cause == LOSS_DROPPED && lane->gap.events &&
           (event->kind == EVENT_SWITCH || event->kind == EVENT_BLOCK);
}

/* For any event, even one that is restated or on a lane that is not open. Returns whether it
 * counts. */
static G_NO_INLINE bool apply_any(Machine *machine, LaneState *lane, const Event *event) {
    if (!lane->is_open && falls_in_gap(lane, event))
        return false;
    if (!lane->is_open)
        lane_open(machine, event->lane);
    apply(machine, lane, event, event->kind, !(event->flags & EVENT_RESTATED));
    return !event->flags;
}

/* With all that it calls inlined, each kind of event skips the cases that it cannot meet. */
__attribute__((flatten)) void machine_feed(Machine *machine, const Event *events, size_t count) {
    follow_catalog(machine);
    if (!count)
        return;
    if (!machine->is_started)
        machine->start = events->time;
    machine->is_started = true;
    LaneState *lanes = machine->lanes;
    inner_of(machine)->uncounted = 0;
    const Event *last = events + count - 1;
    /* Read one event early, so that a jump that was predicted wrongly is put right sooner. */
    unsigned next_kind = events->kind;
    for (const Event *event = events; event < last; event++) {
        unsigned kind = next_kind;
        next_kind = event[1].kind;
        LaneState *lane = &lanes[event->lane];

        machine->now = event->time;
        if (G_UNLIKELY(event->flags > EVENT_DERIVED) || G_UNLIKELY(!lane->is_open)) {
            inner_of(machine)->uncounted += !apply_any(machine, lane, event);
            continue;
        }
        inner_of(machine)->uncounted += event->flags;
        apply(machine, lane, event, kind, true);
    }
    machine->now = last->time;
    inner_of(machine)->uncounted += !apply_any(machine, &lanes[last->lane], last);
    machine->events += (int64_t)count - inner_of(machine)->uncounted;
    if (inner_of(machine)->to.wants_trays)
        tell_trays(machine);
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
    tell_trays(machine);
}

void machine_run(Machine *machine, Trace *trace) {
    trace_omit_args(trace, machine_unread_args(machine));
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
