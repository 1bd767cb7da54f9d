/* Turns the machine's state back into events, so that a part of a trace can stand alone. */
#include "machine/inner.h"

typedef struct {
    const Machine *machine;
    Batch *batch;
    int64_t time;
} Restating;

static Event *add(const Restating *restating, EventKind kind, Id lane, Id id) {
    Event *event = batch_add(restating->batch, kind, restating->time, lane, id);
    event->flags = EVENT_RESTATED;
    return event;
}

static void add_spans(const Restating *restating, Id lane, const ContextState *context) {
    for (uint32_t depth = 0; depth < context->depth; depth++)
        add(restating, EVENT_SPAN_BEGIN, lane, context->spans[depth].label);
}

static void add_status(const Restating *restating, Id lane, Id id, const Status *status) {
    if (status->state == STATE_READY) {
        add(restating, EVENT_READY, lane, id)->other = status->waker;
    } else if (status->state == STATE_BLOCKED || status->state == STATE_SPINNING) {
        Event *event = add(restating, EVENT_BLOCK, lane, id);
        event->other = status->object;
        event->detail = (uint8_t)status->cause;
    }
}

static bool is_waiting(const ContextState *context) {
    return context->status.state == STATE_READY || context->status.state == STATE_BLOCKED;
}

/* Spans can only begin in the context that runs, so a waiting task is given the lane briefly. */
static void add_visit(const Restating *restating, Id lane, Id id) {
    add(restating, EVENT_SWITCH, lane, id);
    add_spans(restating, lane, &restating->machine->contexts[id]);
    add(restating, EVENT_SWITCH, lane, 0);
}

static bool is_in_handler(const LaneState *lane, Id context) {
    for (uint32_t depth = 0; depth < lane->interrupt_depth; depth++)
        if (lane->interrupts[depth].context == context)
            return true;
    return false;
}

/* Any context that add_lane() does not cover. */
static void add_absent_context(const Restating *restating, Id any_lane, Id id) {
    const ContextState *context = &restating->machine->contexts[id];
    const LaneState *lane = &restating->machine->lanes[context->lane];
    if (lane->last_task == id || is_in_handler(lane, id))
        return;
    if (is_waiting(context)) {
        if (context->depth && lane->is_open)
            add_visit(restating, context->lane, id);
        add_status(restating, any_lane, id, &context->status);
    } else if (context->depth && lane->is_open) { /* a span from one interrupt to a later one */
        add(restating, EVENT_ISR_ENTER, context->lane, id);
        add_spans(restating, context->lane, context);
        add(restating, EVENT_ISR_EXIT, context->lane, 0);
    }
}

static void add_lane(const Restating *restating, Id id) {
    const LaneState *lane = &restating->machine->lanes[id];
    const ContextState *task = &restating->machine->contexts[lane->last_task];
    if (lane->task) {
        add(restating, lane->is_scheduled ? EVENT_SWITCH : EVENT_META, id,
            lane->is_scheduled ? lane->task : 0);
        add_spans(restating, id, task);
    } else if (is_waiting(task)) {
        add_visit(restating, id, lane->last_task);
    } else if (lane_lacks_switches(lane)) {
        add_spans(restating, id, task);
    } else if (lane->is_core) {
        add(restating, lane->idle_activity == ACTIVITY_SCHEDULER ? EVENT_SWITCH : EVENT_META, id,
            0);
    }
    add_status(restating, id, lane->last_task, &task->status);
    if (lane->is_in_scheduler)
        add(restating, EVENT_ISR_EXIT, id, 0)->detail = ISR_TO_SCHEDULER;
    for (uint32_t depth = 0; depth < lane->interrupt_depth; depth++) {
        Id interrupt = lane->interrupts[depth].context;
        add(restating, EVENT_ISR_ENTER, id, interrupt);
        add_spans(restating, id, &restating->machine->contexts[interrupt]);
    }
}

/* A lane to carry what belongs to none: a core, or else a thread that still lives. */
static Id carrier(const Machine *machine, Id except) {
    Id thread = 0;
    for (Id id = 1; id < machine->lane_count; id++) {
        const LaneState *lane = &machine->lanes[id];
        if (!lane->is_open || id == except)
            continue;
        if (lane->is_core)
            return id;
        if (machine->contexts[lane->last_task].status.state != STATE_GONE)
            thread = id;
    }
    return thread;
}

static void add_holders(const Restating *restating, Id lane) {
    const Machine *machine = restating->machine;
    for (Id id = 1; id < machine->object_count; id++) {
        if (machine_holder(machine, id)) {
            Event *event = add(restating, EVENT_GET, lane, id);
            event->other = machine_holder(machine, id);
            event->value = LEVEL_UNKNOWN;
        }
    }
}

/* Those with one key go outermost first. */
static void add_async_spans(const Restating *restating, Id any_lane) {
    const Inner *inner = inner_of(restating->machine);
    const OpenAsyncSpan *entries = (const OpenAsyncSpan *)inner->async_spans->data;
    g_autoptr(GArray) nest = g_array_new(false, false, sizeof(AsyncSpan));
    for (uint32_t i = 1; i < inner->async_spans->len; i++)
        if (id_map_get(&inner->innermost_async, (uint64_t)entries[i].span.key) == i)
            for (uint32_t at = i; at; at = entries[at].outer)
                g_array_append_val(nest, entries[at].span);
    for (guint i = nest->len; i--;) {
        const AsyncSpan *span = &g_array_index(nest, AsyncSpan, i);
        add(restating, EVENT_ASYNC_BEGIN, any_lane, span->label)->value = span->key;
    }
}

void machine_restate(const Machine *machine, int64_t time, Batch *batch) {
    Restating restating = {machine, batch, time};
    for (Id id = 1; id < machine->lane_count; id++) {
        const LaneState *lane = &machine->lanes[id];
        if ((lane->is_seen && !lane->is_open) || lane_lacks_switches(lane))
            add(&restating, EVENT_LOST, id, 0)->detail = (uint8_t)lane->gap.cause;
        add_spans(&restating, id, &lane->stray);
    }
    Id any_lane = carrier(machine, 0);
    if (!any_lane)
        return;
    for (Id id = 1; id < machine->context_count; id++) {
        const ContextState *context = &machine->contexts[id];
        if (context->has_priority && context->status.state != STATE_GONE)
            add(&restating, EVENT_PRIORITY, any_lane, id)->value = context->priority;
        add_absent_context(&restating, any_lane, id);
    }
    for (Id id = 1; id < machine->lane_count; id++)
        if (machine->lanes[id].is_open)
            add_lane(&restating, id);
    for (Id id = 1; id < machine->context_count; id++) {
        const ContextState *context = &machine->contexts[id];
        Id elsewhere = context->has_pending ? carrier(machine, context->lane) : 0;
        if (elsewhere)
            add_status(&restating, elsewhere, id, &(Status){.word = context->pending});
    }
    add_holders(&restating, any_lane);
    add_async_spans(&restating, any_lane);
}
