#include "analyse/explain/attribute.h"

#include "base/per_id.h"

enum {
    CHAIN_LIMIT = 16
};

/* One context in a chain of waits; the instance's own is the first. */
typedef struct Link {
    Attribution *at;
    const struct Link *waiter;
    Id context;
    uint32_t parent; /* the waiter's blocking part */
    bool is_firm;    /* the waiter needs a lock that this one is known to hold */
} Link;

static void follow(const Link *link);

static const Instance *instance_of(const Link *link) {
    return &link->at->ledger.account->instance;
}

static Id innermost_span(const Machine *machine, Id lane, Id context) {
    const ContextState *stack = machine_stack(machine, lane, context);
    return stack->depth ? stack->spans[stack->depth - 1].label : 0;
}

static Id lane_of(const Link *link) {
    Id lane = link->at->machine->contexts[link->context].lane;
    return lane || link->waiter ? lane : instance_of(link)->lane;
}

/* `stamp` tells one occasion from the next. */
static uint32_t enter(const Link *link, PartKey *key, Id other, int64_t stamp) {
    const Machine *machine = link->at->machine;
    key->parent = link->parent;
    uint32_t index = ledger_add(&link->at->ledger, key, link->context);
    Part *part = account_part(link->at->ledger.account, index);
    part->count += stamp != part->last_stamp;
    part->last_stamp = stamp;
    part->site = innermost_span(machine, lane_of(link), link->context);
    part->priority = link->context ? machine_priority(machine, link->context) : PRIORITY_UNKNOWN;
    part->other_priority = other ? machine_priority(machine, other) : PRIORITY_UNKNOWN;
    return index;
}

static uint32_t enter_plain(const Link *link, PartKind kind, Nuance nuance, Shade shade) {
    ledger_shade(&link->at->ledger, link->context, shade);
    return enter(link, &(PartKey){.kind = kind, .nuance = nuance}, 0,
                 link->at->machine->contexts[link->context].status.since);
}

static void enter_unknown(const Link *link) {
    bool may_be_lost = link->at->machine->gap_edges && (link->context || lane_of(link));
    enter_plain(link, PART_UNKNOWN, may_be_lost ? NUANCE_NONE : NUANCE_UNTOLD, SHADE_UNKNOWN);
}

static void enter_work(const Link *link, Id lane, Nuance nuance) {
    const Machine *machine = link->at->machine;
    const ContextState *stack = machine_stack(machine, lane, link->context);
    Id span = nuance == NUANCE_EARLIER_JOB ? 0 : innermost_span(machine, lane, link->context);
    enter(link,
          &(PartKey){.kind = PART_OWN,
                     .nuance = nuance,
                     .by = machine->catalog->labels[span].group,
                     .holder = nuance == NUANCE_MEANWHILE ? link->context : 0},
          0, span ? stack->spans[stack->depth - 1].begin : 0);
    ledger_shade(&link->at->ledger, link->context, SHADE_RUNNING);
}

static void enter_own(const Link *link, Id lane) {
    const Instance *instance = instance_of(link);
    int64_t time = link->at->ledger.begin;
    Nuance nuance = NUANCE_NONE;
    if (link->waiter)
        ledger_blame(&link->at->ledger, PART_BLOCKING, link->context, lane);
    else if (time < instance->begin &&
             (instance->begin != NOT_BEGUN || instance->fate != FATE_DONE))
        nuance = time < instance->free_at ? NUANCE_EARLIER_JOB : NUANCE_BEFORE_BEGIN;
    enter_work(link, lane, nuance);
}

static void enter_rival(const Link *link, PartKind kind, Id rival, Id lane, int64_t stamp) {
    Link inner = {.at = link->at, .waiter = link, .context = rival};
    inner.parent = enter(link, &(PartKey){.kind = kind, .by = rival}, rival, stamp);
    ledger_shade(&link->at->ledger, link->context, SHADE_READY);
    if (!rival)
        return;
    enter_work(&inner, lane, NUANCE_NONE);
    ledger_blame(&link->at->ledger, kind, rival, lane);
}

/* The instance is due and its task has not been woken. Whoever has the core may be the reason. */
static void enter_meanwhile(const Link *link, uint32_t wait) {
    const Machine *machine = link->at->machine;
    const LaneState *lane = &machine->lanes[lane_of(link)];
    Id runner = lane->slice.context;
    int64_t time = link->at->ledger.begin;
    if (link->waiter || time < instance_of(link)->free_at || time >= instance_of(link)->begin ||
        !lane->is_core || !runner || machine->catalog->contexts[runner].kind == CONTEXT_IDLE)
        return;
    enter_work(&(Link){.at = link->at, .waiter = link, .context = runner, .parent = wait},
               lane_of(link), NUANCE_MEANWHILE);
}

static Id group_within(const Link *link) {
    const Machine *machine = link->at->machine;
    return machine->catalog->labels[innermost_span(machine, lane_of(link), link->context)].group;
}

static void enter_sleep(const Link *link, const Status *status) {
    ledger_shade(&link->at->ledger, link->context, SHADE_WAITING);
    enter_meanwhile(link, enter(link, &(PartKey){.kind = PART_SLEEP, .within = group_within(link)},
                                0, status->since));
}

/* The context has the lane, or wants it. */
static void contend(const Link *link, Id lane_id) {
    const Machine *machine = link->at->machine;
    const LaneState *lane = &machine->lanes[lane_id];
    Id runner = lane->slice.context;
    bool is_unowned = lane->slice.activity == ACTIVITY_UNKNOWN;
    if (!lane->is_open || (is_unowned && link->context))
        enter_unknown(link);
    else if (lane->slice.activity == ACTIVITY_SCHEDULER)
        enter_plain(link, PART_SCHEDULER, NUANCE_NONE, SHADE_READY);
    else if (runner == link->context && *per_id(link->at->sleeps, bool, lane_id))
        enter_plain(link, PART_SLEEP, NUANCE_NONE, SHADE_WAITING);
    else if (runner == link->context || (!link->context && !lane->interrupt_depth))
        enter_own(link, lane_id);
    else if (lane->interrupt_depth)
        enter_rival(link, PART_INTERRUPT, runner, lane_id,
                    lane->interrupts[lane->interrupt_depth - 1].begin);
    else if (machine->catalog->contexts[runner].kind == CONTEXT_IDLE)
        enter_plain(link, PART_SCHEDULER,
                    machine->contexts[link->context].status.is_woken ? NUANCE_IDLE
                                                                     : NUANCE_LEFT_IDLE,
                    SHADE_READY);
    else
        enter_rival(link, PART_PREEMPTION, runner, lane_id, machine->contexts[runner].status.since);
}

/* Another of the program's threads is named if it has taken this one's processor. */
static void follow_ready_thread(const Link *link, const Status *status) {
    Attribution *at = link->at;
    Id rival = id_map_get(&at->occupants, *per_id(at->processors, uint32_t, link->context));
    const ContextState *state = &at->machine->contexts[rival];
    bool is_there = state->status.state == STATE_RUNNING &&
                    *per_id(at->processors, uint32_t, rival) ==
                        *per_id(at->processors, uint32_t, link->context);
    if (status->is_woken && !is_there)
        enter_plain(link, PART_SCHEDULER, NUANCE_NONE, SHADE_READY);
    else
        enter_rival(link, PART_PREEMPTION, is_there ? rival : 0, state->lane, status->since);
}

static void follow_ready(const Link *link, const Status *status, NextState next) {
    Id lane = next.state == STATE_RUNNING ? next.lane : lane_of(link);
    const Machine *machine = link->at->machine;
    if (!lane && machine->lane_count == 2)
        lane = 1;
    if (machine->catalog->lanes[lane].context)
        follow_ready_thread(link, status);
    else
        contend(link, lane);
}

static bool is_in_handler(const Machine *machine, Id context) {
    const LaneState *lane = &machine->lanes[machine->contexts[context].lane];
    for (uint32_t depth = 0; depth < lane->interrupt_depth; depth++)
        if (lane->interrupts[depth].context == context)
            return true;
    return false;
}

/* Between a release marked in an interrupt and that interrupt's waking of the task. */
static bool is_being_released(const Link *link, NextState next) {
    const Instance *instance = instance_of(link);
    int64_t time = link->at->ledger.begin;
    /* A gap may hide the end of the job before, whose sleep this could be. */
    if (instance->fate == FATE_CROSSED &&
        link->at->machine->contexts[link->context].status.cause == WAIT_SLEEP)
        return false;
    return !link->waiter && time >= instance->free_at && time < instance->begin &&
           next.state == STATE_READY && is_in_handler(link->at->machine, next.waker);
}

static void follow_wait(const Link *link, const Status *status, NextState next) {
    const Machine *machine = link->at->machine;
    Id holder = machine_holder(machine, status->object);
    Link inner = {.at = link->at, .waiter = link, .is_firm = holder != 0};
    inner.context = holder ? holder : next.waker;
    PartKey key = {.kind = PART_BLOCKING,
                   .nuance = wait_nuance(status),
                   .by = status->object,
                   .holder = inner.context};
    if (!key.by && !key.holder)
        key.within = group_within(link);
    bool awaits_interrupt = machine->catalog->contexts[inner.context].kind == CONTEXT_ISR;
    bool goes_on = inner.context && !awaits_interrupt;
    bool is_firm = inner.is_firm;
    int length = 0;
    for (const Link *earlier = link; earlier && goes_on; earlier = earlier->waiter) {
        goes_on = earlier->context != inner.context && ++length < CHAIN_LIMIT;
        if (earlier->context == inner.context && is_firm)
            key.nuance = NUANCE_DEADLOCK;
        is_firm &= earlier->is_firm;
    }
    inner.parent = enter(link, &key, inner.context, status->since);
    ledger_shade(&link->at->ledger, link->context, SHADE_WAITING);
    if (goes_on)
        follow(&inner);
    else if (awaits_interrupt)
        enter_meanwhile(link, inner.parent);
}

static void follow_handler(const Link *link) {
    Id lane_id = lane_of(link);
    const LaneState *lane = &link->at->machine->lanes[lane_id];
    if (lane->interrupt_depth || !lane->is_open) {
        contend(link, lane_id);
        return;
    }
    enter(link, &(PartKey){.kind = PART_BLOCKING, .nuance = NUANCE_PENDING, .holder = lane->task},
          lane->task, 0);
    ledger_shade(&link->at->ledger, link->context, SHADE_READY);
}

static void follow_task(const Link *link) {
    const Machine *machine = link->at->machine;
    const ContextState *context = &machine->contexts[link->context];
    const Status *status = &context->status;
    NextState next = foresight_of(link->at->foresight, link->context, 0);
    bool is_on_core = !machine->catalog->lanes[lane_of(link)].context;
    bool is_hidden = is_on_core && machine->open_gaps;
    if (next.gap_edges != machine->gap_edges && is_on_core)
        next = (NextState){0};
    /* A task that runs without being woken has been ready all along. */
    bool is_ready = status->state == STATE_READY ||
                    (status->state == STATE_UNKNOWN && next.state == STATE_RUNNING &&
                     next.is_timed && is_on_core);
    if (status->state == STATE_RUNNING ||
        (status->state == STATE_SPINNING && machine->lanes[context->lane].interrupt_depth))
        contend(link, context->lane);
    else if (status->state == STATE_GONE)
        enter_plain(link, PART_UNKNOWN, NUANCE_GONE, SHADE_UNKNOWN);
    else if (!is_hidden && is_ready && next.state == STATE_BLOCKED && !next.is_timed)
        /* It seemed preempted, but its block went unrecorded. */
        follow_wait(link, status, foresight_of(link->at->foresight, link->context, 1));
    else if (!is_hidden && is_ready)
        follow_ready(link, status, next);
    else if (!is_hidden && is_being_released(link, next))
        contend(link, machine->contexts[next.waker].lane);
    else if (is_hidden || status->state == STATE_UNKNOWN)
        enter_unknown(link);
    else if (status->cause == WAIT_SLEEP)
        enter_sleep(link, status);
    else
        follow_wait(link, status, next);
}

static void follow(const Link *link) {
    if (!link->context)
        contend(link, lane_of(link));
    else if (link->at->machine->catalog->contexts[link->context].kind == CONTEXT_ISR)
        follow_handler(link);
    else
        follow_task(link);
}

/* What is passed on has no context of its own, and waits for whoever takes its next step. */
static void follow_receiver(Attribution *at) {
    const Receipt *receipts = (const Receipt *)at->receipts->data;
    while (at->receipts_passed < at->receipts->len &&
           receipts[at->receipts_passed].time <= at->ledger.begin)
        at->receipts_passed++;
    Link item = {.at = at};
    Link inner = {.at = at, .waiter = &item};
    inner.context = at->receipts_passed < at->receipts->len ? receipts[at->receipts_passed].context
                                                            : instance_of(&item)->context;
    inner.parent = enter(
        &item, &(PartKey){.kind = PART_BLOCKING, .nuance = NUANCE_HOP, .holder = inner.context},
        inner.context, 0);
    if (inner.context)
        follow(&inner);
}

void attribute_stretch(Attribution *attribution) {
    const Instance *instance = &attribution->ledger.account->instance;
    if (instance->is_passed_on)
        follow_receiver(attribution);
    else
        follow(&(Link){.at = attribution, .context = instance->context});
}
