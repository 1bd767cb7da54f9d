/* Who has each lane, and the state of each task. */
#include "machine/inner.h"

/* With all that it calls inlined, each kind of event skips the cases that it cannot meet. */
#define HOT_PATH __attribute__((flatten))

static bool has_a_lane(const ContextState *context) {
    return context->status.state == STATE_RUNNING || context->status.state == STATE_SPINNING;
}

/* Inline, so that a status is built in place and not copied through the stack. */
__attribute__((always_inline)) static inline void set_status(Machine *machine, Id id,
                                                             Status after) {
    ContextState *context = &machine->contexts[id];
    /* Word by word, as it was stored: one wide load would wait for both stores. */
    Status before = {.since = context->status.since, .word = context->status.word};
    after.since = machine->now;
    context->state_ns[before.state] += after.since - before.since;
    context->status = after;
    context->pending.state = STATE_UNKNOWN;
    if (G_UNLIKELY(!context->is_listed) && after.state != STATE_UNKNOWN) {
        context->is_listed = true;
        g_array_append_val(machine->inner->known, id);
    }
    TELL_THOSE(machine->inner->on_state[before.state][after.state], machine, on_state, id, &before,
               &context->status);
}

static inline void close_slice(Machine *machine, LaneState *lane) {
    Slice *slice = &lane->slice;
    int64_t ns = machine->now - slice->begin;
    lane->acting->cpu_ns += ns & -(int64_t)lane->is_actor_running;
    if (G_LIKELY(lane->is_core) || (lane->is_scheduled && slice->context)) {
        if (G_UNLIKELY(slice->activity == ACTIVITY_SPINNING))
            lane->acting->spin_ns += ns;
        lane->use_ns[slice_use(machine->catalog, slice)] += ns;
        if (G_UNLIKELY(machine->inner->on_slice)) {
            lane->is_actor_running = false;
            slice->end = machine->now;
            TELL(machine, on_slice, slice);
        }
    } else if (slice->context) {
        lane->acting->unscheduled_ns += ns;
    }
    slice->begin = machine->now;
}

/* `running` is the actor, or 0. */
static inline void open_slice(Machine *machine, LaneState *lane, Activity activity, Id running,
                              Id actor) {
    if (G_LIKELY((running ^ lane->slice.context) | (activity ^ lane->slice.activity) |
                 (actor ^ lane->actor)))
        close_slice(machine, lane);
    lane->slice.context = running;
    lane->slice.activity = activity;
    set_actor(machine, lane, actor);
    lane->is_actor_running = running || !actor;
}

/* Call after any change to a lane. It opens a new slice if the lane now does something else. */
static inline void settle(Machine *machine, LaneState *lane) {
    Id task = lane->task;
    if (lane->interrupt_depth) {
        Id innermost = lane->interrupts[lane->interrupt_depth - 1].context;
        open_slice(machine, lane, ACTIVITY_RUNNING, innermost, innermost);
    } else if (lane->is_in_scheduler) {
        open_slice(machine, lane, ACTIVITY_SCHEDULER, 0, lane->last_task);
    } else if (!task) {
        open_slice(machine, lane, lane->idle_activity, 0, lane->last_task);
    } else {
        bool is_spinning = machine->contexts[task].status.state == STATE_SPINNING;
        open_slice(machine, lane, ACTIVITY_RUNNING + is_spinning, task, task);
    }
}

static inline void count_preemption(ContextState *task, int64_t cpu_ns) {
    task->preemptions += cpu_ns + 1 != task->cpu_when_preempted;
    task->cpu_when_preempted = cpu_ns + 1;
}

static inline int is_idle(const Machine *machine, Id context) {
    return machine->catalog->contexts[context].kind == CONTEXT_IDLE;
}

/* The lane's task leaves it, in the state given unless another core has decided one. */
static void vacate(Machine *machine, LaneState *lane, Status status) {
    Id id = lane->task;
    lane->task = 0;
    lane->idle_activity = ACTIVITY_SCHEDULER;
    if (!id)
        return;
    ContextState *context = &machine->contexts[id];
    if (status.state == STATE_READY && context->pending.state != STATE_UNKNOWN)
        status = context->pending;
    else if (status.state == STATE_READY)
        count_preemption(context, machine_cpu_ns(machine, id));
    set_status(machine, id, status);
    if (status.state == STATE_GONE)
        spans_end_with_context(machine, id);
}

static G_NO_INLINE void take_from(Machine *machine, LaneState *lane, Status status) {
    vacate(machine, lane, status);
    lane->last_task = 0;
    settle(machine, lane);
}

static void switch_to(Machine *machine, Id lane_id, Id id, bool is_timed) {
    LaneState *lane = &machine->lanes[lane_id];
    ContextState *context = &machine->contexts[id];
    Status displaced = {.state = STATE_READY, .is_timed = is_timed};
    if (G_UNLIKELY(context->is_interrupting)) /* nothing runs in two places at once */
        return;
    lane->is_in_scheduler = false;
    if (!id || id != lane->task)
        vacate(machine, lane, displaced);
    if (id && id != lane->task) {
        LaneState *former = &machine->lanes[context->lane];
        if (G_UNLIKELY(context->lane != lane_id && former->last_task == id))
            take_from(machine, former, displaced);
        if (G_UNLIKELY(machine->open_gaps) && lane->is_core) /* it may have run in the gap */
            spans_abandon(machine, lane_id, id, OUTCOME_LOST);
        /* With no branch, since what a core does next cannot be predicted. */
        bool ends_idle = is_timed & is_idle(machine, lane->last_task) & !is_idle(machine, id);
        context->idle_ends += ends_idle;
        machine->contexts[context->status.waker].idle_ends_caused +=
            ends_idle & context->status.is_woken;
        context->lane = lane_id;
        lane->task = lane->last_task = id;
    }
    if (id && context->status.state != STATE_RUNNING) {
        bool is_new_run = context->status.state != STATE_SPINNING;
        context->runs += is_new_run;
        lane->switches += is_new_run & is_timed;
        set_status(machine, id, (Status){.state = STATE_RUNNING, .is_timed = is_timed});
    }
    settle(machine, lane);
}

HOT_PATH void switch_task(Machine *machine, const Event *event) {
    machine->lanes[event->lane].is_scheduled = true;
    switch_to(machine, event->lane, event->id, !(event->flags & EVENT_RESTATED));
}

static void leave_interrupt(Machine *machine, Id lane_id, Outcome outcome) {
    LaneState *lane = &machine->lanes[lane_id];
    const OpenInterrupt *open = &lane->interrupts[--lane->interrupt_depth];
    Interrupt interrupt = {
        .context = open->context,
        .lane = lane_id,
        .outcome = outcome == OUTCOME_COMPLETE && !open->is_timed ? OUTCOME_NO_BEGIN : outcome,
        .depth = lane->interrupt_depth,
        .begin = open->begin,
        .end = machine->now,
        .cpu_ns = machine_cpu_ns(machine, open->context) - open->cpu_at_begin};
    machine->contexts[open->context].is_interrupting = false;
    if (outcome != OUTCOME_COMPLETE)
        spans_abandon(machine, lane_id, open->context, outcome);
    machine->contexts[open->context].runs++;
    if (!lane->interrupt_depth && lane->task)
        count_preemption(&machine->contexts[lane->task], machine->contexts[lane->task].cpu_ns);
    TELL(machine, on_interrupt, &interrupt);
}

static G_NO_INLINE void leave_interrupts(Machine *machine, Id lane_id, uint32_t depth,
                                         Outcome outcome) {
    while (machine->lanes[lane_id].interrupt_depth > depth)
        leave_interrupt(machine, lane_id, outcome);
}

HOT_PATH void enter_interrupt(Machine *machine, const Event *event) {
    LaneState *lane = &machine->lanes[event->lane];
    bool is_timed = !(event->flags & EVENT_RESTATED);
    uint32_t depth = 0;
    while (depth < lane->interrupt_depth && lane->interrupts[depth].context != event->id)
        depth++;
    if (!event->id || (depth < lane->interrupt_depth && !is_timed))
        return;
    ContextState *context = &machine->contexts[event->id];
    if (has_a_lane(context) || (context->is_interrupting && context->lane != event->lane))
        return;
    /* An interrupt cannot nest in itself, so its last exit went unrecorded. */
    if (G_UNLIKELY(lane->interrupt_depth > depth % ISR_DEPTH_LIMIT))
        leave_interrupts(machine, event->lane, depth % ISR_DEPTH_LIMIT, OUTCOME_UNFINISHED);
    if (!lane->interrupts)
        lane->interrupts = g_new0(OpenInterrupt, ISR_DEPTH_LIMIT);
    context->lane = event->lane;
    context->is_interrupting = true;
    context->idle_ends += is_timed & is_idle(machine, lane->slice.context);
    lane->interrupts[lane->interrupt_depth++] =
        (OpenInterrupt){event->id, is_timed, machine->now, machine_cpu_ns(machine, event->id)};
    settle(machine, lane);
}

HOT_PATH void exit_interrupt(Machine *machine, const Event *event) {
    LaneState *lane = &machine->lanes[event->lane];
    /* Kernels report the exits of handlers whose entries they do not, so these are no fault. */
    if (event->id && (!lane->interrupt_depth || event->id != lane->actor))
        return;
    if (lane->interrupt_depth)
        leave_interrupt(machine, event->lane, OUTCOME_COMPLETE);
    else if (event->detail == ISR_TO_INTERRUPTED)
        note_unmatched(machine, &machine->unmatched_exits, event->lane);
    lane->is_in_scheduler |= event->detail == ISR_TO_SCHEDULER;
    settle(machine, lane);
}

/* A task that an interrupt signals is not always made ready by it as the actor: the interrupt may
 * be untraced, or a locked scheduler may leave the job to whichever task unlocks it. */
static Id claim_waker(Machine *machine, const Event *event, const Status *waiting) {
    const LaneState *lane = &machine->lanes[event->lane];
    ObjectState *object = &machine->objects[waiting->object];
    Id signaller = waiting->object ? object->signaller : 0;
    int64_t earliest = waiting->since;
    if (lane->interrupt_depth) /* after an older signal, this is a timeout */
        earliest = MAX(earliest, lane->interrupts[lane->interrupt_depth - 1].begin);
    object->signaller = 0;
    if (event->other)
        return event->other == event->id ? 0 : event->other;
    return signaller && object->signalled_at >= earliest ? signaller : lane->actor;
}

void make_ready(Machine *machine, const Event *event) {
    ContextState *context = &machine->contexts[event->id];
    bool is_timed = !(event->flags & EVENT_RESTATED);
    context->pending.state = STATE_UNKNOWN;
    if (event->id && !has_a_lane(context) && context->status.state != STATE_READY)
        set_status(machine, event->id,
                   (Status){.state = STATE_READY,
                            .is_timed = is_timed,
                            .is_woken = is_timed,
                            .waker = claim_waker(machine, event, &context->status)});
}

HOT_PATH void stop_task(Machine *machine, const Event *event, RunState state) {
    LaneState *lane = &machine->lanes[event->lane];
    Id id = event->id ? event->id : lane->last_task;
    ContextState *context = &machine->contexts[id];
    Status status = {.state = state, .is_timed = !(event->flags & EVENT_RESTATED)};
    if (state == STATE_BLOCKED) {
        lane->is_scheduled = true;
        status.cause = event->detail < WAIT_CAUSES ? event->detail : WAIT_OTHER;
        status.object = event->other;
    }
    if (!id)
        return;
    if (id == lane->task && status.cause == WAIT_SPIN) {
        status.state = STATE_SPINNING;
        set_status(machine, id, status);
    } else if (id == lane->task) {
        vacate(machine, lane, status);
    } else if (has_a_lane(context)) {
        context->pending = status;
    } else if (state == STATE_GONE) {
        set_status(machine, id, status);
        spans_end_with_context(machine, id);
    } else if (context->status.state != STATE_BLOCKED || status.cause == WAIT_SUSPENDED ||
               (status.object && !context->status.object)) {
        set_status(machine, id, status); /* one wait can be reported twice: keep the fuller one */
    }
    settle(machine, lane);
}

static void forget_task(Machine *machine, Id id, Outcome outcome) {
    const ContextState *context = &machine->contexts[id];
    spans_abandon(machine, context->lane, id, outcome);
    if (context->status.state != STATE_UNKNOWN && context->status.state != STATE_GONE)
        set_status(machine, id, (Status){.state = STATE_UNKNOWN});
}

void forget_waiting_tasks(Machine *machine, Outcome outcome) {
    GArray *known = machine->inner->known;
    for (guint i = known->len; i--;) {
        Id id = g_array_index(known, Id, i);
        ContextState *context = &machine->contexts[id];
        bool is_thread = context->lane && !machine->lanes[context->lane].is_core;
        if (!machine->is_finishing && (has_a_lane(context) || is_thread))
            continue;
        forget_task(machine, id, outcome);
        context->is_listed = false;
        g_array_remove_index_fast(known, i);
    }
}

static void forget_lane(Machine *machine, Id lane_id, Outcome outcome) {
    LaneState *lane = &machine->lanes[lane_id];
    leave_interrupts(machine, lane_id, 0, outcome);
    spans_abandon(machine, lane_id, 0, outcome);
    if (lane->last_task)
        forget_task(machine, lane->last_task, outcome);
    lane->task = lane->last_task = 0;
    lane->is_in_scheduler = false;
    lane->idle_activity = ACTIVITY_UNKNOWN;
    settle(machine, lane);
}

void begin_gap(Machine *machine, const Event *event) {
    LaneState *lane = &machine->lanes[event->lane];
    forget_lane(machine, event->lane, OUTCOME_LOST);
    lane->is_open = false;
    lane->gap = (Gap){.lane = event->lane,
                      .cause = event->detail < LOSS_CAUSES ? event->detail : LOSS_DAMAGED,
                      .begin = event->time,
                      .events = MAX(event->value, 0)};
    machine->events -= !event->flags; /* the loop counts every event that has no flag */
    machine->gap_edges++;
    machine->open_gaps += lane->is_core;
    if (lane->is_core)
        forget_waiting_tasks(machine, OUTCOME_LOST);
}

static void end_gap(Machine *machine, LaneState *lane) {
    lane->gap.end = machine->now;
    machine->gap_edges++;
    machine->open_gaps -= lane->is_core;
    if (lane->is_core && !machine->is_finishing)
        forget_waiting_tasks(machine, OUTCOME_LOST);
    TELL(machine, on_gap, &lane->gap);
}

void lane_open(Machine *machine, Id lane_id) {
    LaneState *lane = &machine->lanes[lane_id];
    Id thread = machine->catalog->lanes[lane_id].context;
    if (lane->is_seen) {
        end_gap(machine, lane);
    } else {
        lane->is_seen = lane->is_actor_running = true;
        lane->is_core = lane->is_scheduled = !thread;
        lane->first_time = machine->now;
        lane->slice = (Slice){.lane = lane_id, .begin = thread ? machine->now : machine->start};
    }
    lane->is_open = true;
    if (thread)
        switch_to(machine, lane_id, thread, false);
}

void lane_close(Machine *machine, Id lane_id) {
    LaneState *lane = &machine->lanes[lane_id];
    int64_t end = machine->now;
    if (!lane->is_open)
        end_gap(machine, lane);
    /* Nothing says that a thread outlived its last event. */
    if (!lane->is_core && lane->task)
        machine->now = MAX(lane->last_time, lane->slice.begin);
    bool has_no_owner =
        !lane->slice.context && !lane->actor && lane->slice.activity == ACTIVITY_UNKNOWN;
    forget_lane(machine, lane_id, OUTCOME_UNFINISHED);
    if (has_no_owner) {
        close_slice(machine, lane);
        lane->is_actor_running = false;
    }
    machine->now = end;
}
