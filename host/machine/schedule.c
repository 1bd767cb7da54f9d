/* Who has each lane, and the state of each task. */
#include "machine/inner.h"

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
    context->has_pending = false;
    if (G_UNLIKELY(!context->is_listed) && after.state != STATE_UNKNOWN) {
        context->is_listed = true;
        inner_of(machine)->known[inner_of(machine)->known_count++] = id;
    }
    uint32_t left = STATUS_BIT(before.state, before.object != 0);
    /* A branch, where a table would make each observer wait for the context to be fetched. */
    for (const Audience *told = inner_of(machine)->to.on_state[after.state]; told;
         told = told->next)
        if (told->leaves & left)
            told->observer.on_state(told->observer.data, machine, id, &before, &context->status);
}

/* Of a thread, of spinning, or that an observer wants. */
static G_NO_INLINE void add_unusual_slice(Machine *machine, LaneState *lane, int64_t ns) {
    Slice *slice = &lane->slice;
    if (!lane->is_core && !(lane->is_scheduled && slice->context)) {
        lane->acting->unscheduled_ns += slice->context ? ns : 0;
        return;
    }
    lane->acting->spin_ns += slice->activity == ACTIVITY_SPINNING ? ns : 0;
    lane->use_ns[slice_use(machine->catalog, slice)] += ns;
    lane->actor_runs = 0;
    slice->end = machine->now;
    TELL(machine, on_slice, slice);
}

static inline void close_slice(Machine *machine, LaneState *lane) {
    int64_t ns = machine->now - lane->slice.begin;
    lane->acting->cpu_ns += ns & lane->actor_runs;
    if (G_LIKELY(lane->is_core) && G_LIKELY(lane->slice.activity < ACTIVITY_SPINNING) &&
        G_LIKELY(!inner_of(machine)->to.on_slice))
        lane->use_ns[slice_use(machine->catalog, &lane->slice)] += ns;
    else
        add_unusual_slice(machine, lane, ns);
    lane->slice.begin = machine->now;
}

/* Each of these two opens a new slice if the lane now does something else. */
static inline void run_context(Machine *machine, LaneState *lane, Id context, Activity activity) {
    if (G_UNLIKELY(context == lane->slice.context && activity == lane->slice.activity))
        return;
    close_slice(machine, lane);
    lane->slice.context = lane->actor = context;
    lane->slice.activity = activity;
    lane->acting = &machine->contexts[context];
    lane->actor_runs = -1;
}

static inline void run_nobody(Machine *machine, LaneState *lane, Activity activity) {
    if (G_UNLIKELY(activity == lane->slice.activity && lane->last_task == lane->actor))
        return;
    close_slice(machine, lane);
    lane->slice.context = 0;
    lane->slice.activity = activity;
    set_actor(machine, lane, lane->last_task);
    lane->actor_runs = -(int64_t)!lane->actor;
}

/* Call after any change to a lane. */
static inline void settle(Machine *machine, LaneState *lane) {
    if (lane->interrupt_depth)
        run_context(machine, lane, lane->interrupts[lane->interrupt_depth - 1].context,
                    ACTIVITY_RUNNING);
    else if (lane->is_in_scheduler || !lane->task)
        run_nobody(machine, lane, lane->is_in_scheduler ? ACTIVITY_SCHEDULER : lane->idle_activity);
    else
        run_context(machine, lane, lane->task,
                    ACTIVITY_RUNNING +
                        (machine->contexts[lane->task].status.state == STATE_SPINNING));
}

/* As machine_cpu_ns(), of a context that is on this lane or on none. */
static inline int64_t cpu_ns_on(const Machine *machine, const LaneState *lane, Id id) {
    return machine->contexts[id].cpu_ns +
           ((machine->now - lane->slice.begin) & -(int64_t)(lane->slice.context == id));
}

static inline void count_preemption(ContextState *task, int64_t cpu_ns) {
    task->preemptions += cpu_ns + 1 != task->cpu_when_preempted;
    task->cpu_when_preempted = cpu_ns + 1;
}

static inline int is_idle(const Machine *machine, Id context) {
    return machine->catalog->contexts[context].kind == CONTEXT_IDLE;
}

static inline void vacate(Machine *machine, LaneState *lane, Status status) {
    Id id = lane->task;
    lane->task = 0;
    set_status(machine, id, status);
    if (status.state == STATE_GONE)
        spans_end_with_context(machine, id);
}

static G_NO_INLINE void vacate_as_decided(Machine *machine, LaneState *lane) {
    vacate(machine, lane, (Status){.word = machine->contexts[lane->task].pending});
}

/* The lane's task, if any, leaves it and stays ready, unless another core has decided otherwise. */
static inline void displace(Machine *machine, LaneState *lane, bool is_timed) {
    lane->idle_activity = ACTIVITY_SCHEDULER;
    if (!lane->task)
        return;
    ContextState *context = &machine->contexts[lane->task];
    if (G_UNLIKELY(context->has_pending)) {
        vacate_as_decided(machine, lane);
        return;
    }
    count_preemption(context, cpu_ns_on(machine, lane, lane->task));
    vacate(machine, lane, (Status){.state = STATE_READY, .is_timed = is_timed});
}

static G_NO_INLINE void take_from(Machine *machine, LaneState *lane, bool is_timed) {
    displace(machine, lane, is_timed);
    lane->last_task = 0;
    settle(machine, lane);
}

static inline void hand_over(Machine *machine, LaneState *lane, Id id, bool is_timed) {
    ContextState *context = &machine->contexts[id];
    Id lane_id = lane->slice.lane;
    displace(machine, lane, is_timed);
    if (G_UNLIKELY(context->lane != lane_id && machine->lanes[context->lane].last_task == id))
        take_from(machine, &machine->lanes[context->lane], is_timed);
    if (G_UNLIKELY(machine->open_gaps) && lane->is_core) /* it may have run in the gap */
        spans_abandon(machine, lane_id, id, OUTCOME_LOST);
    /* With no branch, since what a core does next cannot be predicted. */
    bool ends_idle = is_timed & is_idle(machine, lane->last_task) & !is_idle(machine, id);
    context->idle_ends += ends_idle;
    machine->contexts[context->status.waker * ends_idle].idle_ends_caused +=
        context->status.is_woken;
    context->lane = lane_id;
    lane->task = lane->last_task = id;
}

static inline void switch_to(Machine *machine, LaneState *lane, Id id, bool is_timed) {
    ContextState *context = &machine->contexts[id];
    if (G_UNLIKELY(context->is_interrupting)) /* nothing runs in two places at once */
        return;
    if (G_LIKELY(id != lane->task))
        hand_over(machine, lane, id, is_timed);
    if (G_LIKELY(context->status.state != STATE_RUNNING)) {
        bool is_new_run = context->status.state != STATE_SPINNING;
        context->runs += is_new_run;
        lane->switches += is_new_run & is_timed;
        *inner_of(machine)->trays->latencies.next =
            (Latency){id, context->status.since, machine->now};
        KEEP_ON_TRAY(machine, latencies, context->status.is_woken & is_timed);
        set_status(machine, id, (Status){.state = STATE_RUNNING, .is_timed = is_timed});
    }
    lane->is_in_scheduler = false;
    if (G_LIKELY(!lane->interrupt_depth))
        run_context(machine, lane, id, ACTIVITY_RUNNING);
}

static inline void end_awaiting(LaneState *lane) {
    lane->awaited = 0;
    lane->awaited_cause = WAIT_OTHER;
}

void switch_task(Machine *machine, LaneState *lane, const Event *event, bool is_timed) {
    Id id = event->id;
    lane->is_scheduled = true;
    if (!event->value) /* the kernel's switches name a processor */
        end_awaiting(lane);
    if (id) {
        switch_to(machine, lane, id, is_timed);
        return;
    }
    lane->is_in_scheduler = false;
    displace(machine, lane, is_timed);
    if (G_LIKELY(!lane->interrupt_depth))
        run_nobody(machine, lane, ACTIVITY_SCHEDULER);
}

static inline void leave_interrupt(Machine *machine, LaneState *lane, Outcome outcome) {
    const OpenInterrupt *open = &lane->interrupts[--lane->interrupt_depth];
    ContextState *context = &machine->contexts[open->context];
    if (outcome != OUTCOME_COMPLETE)
        spans_abandon(machine, lane->slice.lane, open->context, outcome);
    Interrupt *interrupt = inner_of(machine)->trays->interrupts.next;
    *interrupt = (Interrupt){
        .context = open->context,
        .lane = lane->slice.lane,
        .outcome = outcome == OUTCOME_COMPLETE && !open->is_timed ? OUTCOME_NO_BEGIN : outcome,
        .depth = lane->interrupt_depth,
        .begin = open->begin,
        .end = machine->now,
        .cpu_ns = cpu_ns_on(machine, lane, open->context) - open->cpu_at_begin};
    context->is_interrupting = false;
    context->runs++;
    if (!lane->interrupt_depth && lane->task)
        count_preemption(&machine->contexts[lane->task], machine->contexts[lane->task].cpu_ns);
    TELL(machine, on_interrupt, interrupt);
    KEEP_ON_TRAY(machine, interrupts, true);
}

static G_NO_INLINE void leave_interrupts(Machine *machine, LaneState *lane, uint32_t depth,
                                         Outcome outcome) {
    while (lane->interrupt_depth > depth)
        leave_interrupt(machine, lane, outcome);
}

/* For an interrupt that is under way already, or for which the lane has no room. */
static G_NO_INLINE bool make_way_for_interrupt(Machine *machine, LaneState *lane, Id id,
                                               bool is_timed) {
    const ContextState *context = &machine->contexts[id];
    if (context->is_interrupting && (!is_timed || context->lane != lane->slice.lane))
        return false;
    uint32_t depth = 0;
    while (depth < lane->interrupt_depth && lane->interrupts[depth].context != id)
        depth++;
    /* An interrupt cannot nest in itself, so its last exit went unrecorded. */
    leave_interrupts(machine, lane, depth % ISR_DEPTH_LIMIT, OUTCOME_UNFINISHED);
    if (!lane->interrupts)
        lane->interrupts = g_new0(OpenInterrupt, ISR_DEPTH_LIMIT);
    return true;
}

void enter_interrupt(Machine *machine, LaneState *lane, const Event *event, bool is_timed) {
    Id id = event->id;
    ContextState *context = &machine->contexts[id];
    if (G_UNLIKELY(!id || has_a_lane(context)))
        return;
    if (G_UNLIKELY(context->is_interrupting || lane->interrupt_depth == ISR_DEPTH_LIMIT ||
                   !lane->interrupts) &&
        !make_way_for_interrupt(machine, lane, id, is_timed))
        return;
    context->lane = event->lane;
    context->is_interrupting = true;
    context->idle_ends += is_timed & is_idle(machine, lane->slice.context);
    lane->interrupts[lane->interrupt_depth++] =
        (OpenInterrupt){id, is_timed, machine->now, cpu_ns_on(machine, lane, id)};
    run_context(machine, lane, id, ACTIVITY_RUNNING);
}

void exit_interrupt(Machine *machine, LaneState *lane, const Event *event) {
    /* Kernels report the exits of handlers whose entries they do not, so these are no fault. */
    if (event->id && (!lane->interrupt_depth || event->id != lane->actor))
        return;
    if (G_LIKELY(lane->interrupt_depth))
        leave_interrupt(machine, lane, OUTCOME_COMPLETE);
    else if (event->detail == ISR_TO_INTERRUPTED)
        note_unmatched(machine, &machine->unmatched_exits, event->lane);
    lane->is_in_scheduler |= event->detail == ISR_TO_SCHEDULER;
    settle(machine, lane);
}

/* A task that an interrupt signals is not always made ready by it as the actor: the interrupt may
 * be untraced, or a locked scheduler may leave the job to whichever task unlocks it. */
static Id claim_waker(Machine *machine, const LaneState *lane, const Event *event,
                      const Status *waiting) {
    ObjectState *object = &machine->objects[waiting->object];
    Id signaller = object->signaller;
    object->signaller = 0;
    if (event->other)
        return event->other == event->id ? 0 : event->other;
    if (!signaller || !waiting->object)
        return lane->actor;
    int64_t earliest = waiting->since;
    if (lane->interrupt_depth) /* after an older signal, this is a timeout */
        earliest = MAX(earliest, lane->interrupts[lane->interrupt_depth - 1].begin);
    return object->signalled_at >= earliest ? signaller : lane->actor;
}

void make_ready(Machine *machine, const LaneState *lane, const Event *event, bool is_timed) {
    ContextState *context = &machine->contexts[event->id];
    context->has_pending = false;
    if (G_UNLIKELY(!event->id || has_a_lane(context) || context->status.state == STATE_READY))
        return;
    __builtin_prefetch(context->spans);
    Status before = context->status;
    Id waker = claim_waker(machine, lane, event, &before);
    *inner_of(machine)->trays->wakes.next = (Wake){event->id, waker, before.object, before.cause};
    KEEP_ON_TRAY(machine, wakes, is_timed & (waker != 0) & (before.state == STATE_BLOCKED));
    set_status(
        machine, event->id,
        (Status){.state = STATE_READY, .is_timed = is_timed, .is_woken = is_timed, .waker = waker});
}

/* For a task that does not have this lane. */
static G_NO_INLINE void stop_elsewhere(Machine *machine, Id id, Status status) {
    ContextState *context = &machine->contexts[id];
    if (has_a_lane(context)) {
        context->has_pending = true;
        context->pending = status.word;
    } else if (status.state == STATE_GONE) {
        set_status(machine, id, status);
        spans_end_with_context(machine, id);
    } else if (context->status.state != STATE_BLOCKED || status.cause == WAIT_SUSPENDED ||
               (status.object && !context->status.object)) {
        set_status(machine, id, status); /* one wait can be reported twice: keep the fuller one */
    }
}

static G_NO_INLINE void begin_spinning(Machine *machine, LaneState *lane, Status status) {
    status.state = STATE_SPINNING;
    set_status(machine, lane->task, status);
    settle(machine, lane);
}

static inline void stop_task(Machine *machine, LaneState *lane, Id named, Status status) {
    Id id = named ? named : lane->last_task;
    if (G_UNLIKELY(!id))
        return;
    if (G_UNLIKELY(id != lane->task)) {
        stop_elsewhere(machine, id, status);
    } else if (G_UNLIKELY(status.cause == WAIT_SPIN)) {
        begin_spinning(machine, lane, status);
    } else {
        lane->idle_activity = ACTIVITY_SCHEDULER;
        vacate(machine, lane, status);
        if (G_LIKELY(!lane->interrupt_depth))
            run_nobody(machine, lane, ACTIVITY_SCHEDULER);
    }
}

void block_task(Machine *machine, LaneState *lane, const Event *event, bool is_timed) {
    Id object = event->other;
    WaitCause cause = event->detail < WAIT_CAUSES ? event->detail : WAIT_OTHER;
    lane->is_scheduled = true;
    /* The kernel may run a thread in the middle of its wait, and then tells only that it blocks. */
    if (G_UNLIKELY(!lane->is_core)) {
        if (object || cause) {
            lane->awaited = object;
            lane->awaited_cause = cause ? cause : WAIT_OBJECT;
        }
        object = lane->awaited;
        cause = lane->awaited_cause;
    }
    stop_task(
        machine, lane, event->id,
        (Status){.state = STATE_BLOCKED, .object = object, .cause = cause, .is_timed = is_timed});
}

void end_task(Machine *machine, LaneState *lane, const Event *event, bool is_timed) {
    stop_task(machine, lane, event->id, (Status){.state = STATE_GONE, .is_timed = is_timed});
}

static void forget_task(Machine *machine, Id id, Outcome outcome) {
    const ContextState *context = &machine->contexts[id];
    if (context->depth)
        spans_abandon(machine, context->lane, id, outcome);
    if (context->status.state != STATE_UNKNOWN && context->status.state != STATE_GONE)
        set_status(machine, id, (Status){.state = STATE_UNKNOWN});
}

void forget_waiting_tasks(Machine *machine, Outcome outcome) {
    Inner *inner = inner_of(machine);
    for (uint32_t i = inner->known_count; i--;) {
        Id id = inner->known[i];
        ContextState *context = &machine->contexts[id];
        bool is_thread = context->lane && !machine->lanes[context->lane].is_core;
        if (!machine->is_finishing && (has_a_lane(context) || is_thread))
            continue;
        forget_task(machine, id, outcome);
        context->is_listed = false;
        inner->known[i] = inner->known[--inner->known_count];
    }
}

static void forget_lane(Machine *machine, Id lane_id, Outcome outcome) {
    LaneState *lane = &machine->lanes[lane_id];
    leave_interrupts(machine, lane, 0, outcome);
    spans_abandon(machine, lane_id, 0, outcome);
    if (lane->last_task)
        forget_task(machine, lane->last_task, outcome);
    lane->task = lane->last_task = 0;
    end_awaiting(lane);
    lane->is_in_scheduler = false;
    lane->idle_activity = ACTIVITY_UNKNOWN;
    settle(machine, lane);
}

void begin_gap(Machine *machine, LaneState *lane, const Event *event) {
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
        lane->is_seen = true;
        lane->actor_runs = -1;
        lane->is_core = lane->is_scheduled = !thread;
        lane->first_time = machine->now;
        lane->slice = (Slice){.lane = lane_id, .begin = thread ? machine->now : machine->start};
    }
    lane->is_open = true;
    if (thread && lane->gap.cause == LOSS_SWITCHES) {
        machine->contexts[thread].lane = lane_id;
        lane->last_task = thread;
        lane->is_scheduled = true;
        settle(machine, lane);
    } else if (thread) {
        switch_to(machine, lane, thread, false);
    }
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
        lane->actor_runs = 0;
    }
    machine->now = end;
}
