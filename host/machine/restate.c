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

static void add_status(const Restating *restating, Id lane, Id id) {
    const Status *status = &restating->machine->contexts[id].status;
    if (status->state == STATE_READY) {
        add(restating, EVENT_READY, lane, id)->other = status->waker;
    } else if (status->state == STATE_BLOCKED || status->state == STATE_SPINNING) {
        Event *event = add(restating, EVENT_BLOCK, lane, id);
        event->other = status->object;
        event->detail = (uint8_t)status->cause;
    }
}

/* Spans can only begin in the context that runs, so a waiting task is given the lane briefly. */
static void add_waiting_task(const Restating *restating, Id lane, Id id) {
    const ContextState *context = &restating->machine->contexts[id];
    if (context->depth || !restating->machine->lanes[lane].is_core) {
        add(restating, EVENT_SWITCH, lane, id);
        add_spans(restating, lane, context);
        add(restating, EVENT_SWITCH, lane, 0);
    }
    add_status(restating, lane, id);
}

static void add_lane(const Restating *restating, Id id) {
    const LaneState *lane = &restating->machine->lanes[id];
    if (lane->task) {
        add(restating, lane->is_scheduled ? EVENT_SWITCH : EVENT_META, id,
            lane->is_scheduled ? lane->task : 0);
        add_spans(restating, id, &restating->machine->contexts[lane->task]);
        add_status(restating, id, lane->task);
    } else if (lane->is_core) {
        add(restating, lane->idle_activity == ACTIVITY_SCHEDULER ? EVENT_SWITCH : EVENT_META, id,
            0);
    }
    if (lane->is_in_scheduler)
        add(restating, EVENT_ISR_EXIT, id, 0)->detail = ISR_TO_SCHEDULER;
    for (uint32_t depth = 0; depth < lane->interrupt_depth; depth++) {
        Id interrupt = lane->interrupts[depth].context;
        add(restating, EVENT_ISR_ENTER, id, interrupt);
        add_spans(restating, id, &restating->machine->contexts[interrupt]);
    }
    if (!lane->is_open)
        add(restating, EVENT_LOST, id, 0)->detail = (uint8_t)lane->gap.cause;
}

/* A lane to carry what belongs to none: a core, or else a thread that still lives. */
static Id carrier(const Machine *machine) {
    Id thread = 0;
    for (Id id = 1; id < machine->lane_count; id++) {
        const LaneState *lane = &machine->lanes[id];
        if (lane->is_seen && lane->is_core)
            return id;
        if (lane->is_seen && machine->contexts[lane->last_task].status.state != STATE_GONE)
            thread = id;
    }
    return thread;
}

static void add_shared_state(const Restating *restating, Id lane) {
    const Machine *machine = restating->machine;
    for (Id id = 1; id < machine->object_count; id++) {
        if (machine_holder(machine, id)) {
            Event *event = add(restating, EVENT_GET, lane, id);
            event->other = machine_holder(machine, id);
            event->value = LEVEL_UNKNOWN;
        }
    }
    const GArray *spans = machine->inner->async_spans;
    for (guint i = 1; i < spans->len; i++) {
        const OpenAsyncSpan *open = &g_array_index(spans, OpenAsyncSpan, i);
        if (open->is_open)
            add(restating, EVENT_ASYNC_BEGIN, lane, open->span.label)->value = open->span.key;
    }
}

void machine_restate(const Machine *machine, int64_t time, Batch *batch) {
    Restating restating = {machine, batch, time};
    Id any_lane = carrier(machine);
    if (!any_lane)
        return;
    for (Id id = 1; id < machine->lane_count; id++)
        add_spans(&restating, id, &machine->lanes[id].stray);
    for (Id id = 1; id < machine->context_count; id++) {
        const ContextState *context = &machine->contexts[id];
        if (context->has_priority && context->status.state != STATE_GONE)
            add(&restating, EVENT_PRIORITY, any_lane, id)->value = context->priority;
        if (context->status.state == STATE_READY || context->status.state == STATE_BLOCKED)
            add_waiting_task(&restating, context->lane ? context->lane : any_lane, id);
    }
    add_shared_state(&restating, any_lane);
    for (Id id = 1; id < machine->lane_count; id++)
        if (machine->lanes[id].is_seen)
            add_lane(&restating, id);
}
