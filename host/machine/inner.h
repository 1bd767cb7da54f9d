/* Shared by the files of the state machine alone. */
#ifndef MACHINE_INNER_H
#define MACHINE_INNER_H

#include "base/id_map.h"
#include "machine/machine.h"

/* The observers that want one thing, in the order in which they came. */
typedef struct Audience {
    struct Audience *next;
    Observer observer;
} Audience;

typedef struct {
    AsyncSpan span;
    uint64_t gaps_before;
    uint32_t outer; /* the open span with the same key that it lies in, or the next free entry */
    bool is_open;
} OpenAsyncSpan;

struct MachineInner {
    Audience *on_event[EVENT_KINDS], *on_state[RUN_STATES][RUN_STATES];
    Audience *on_put[OBJECT_KINDS], *on_get[OBJECT_KINDS], *on_fail[OBJECT_KINDS];
    Audience *on_peak[OBJECT_KINDS];
    Audience *on_slice, *on_span, *on_async_span, *on_interrupt, *on_gap;
    GPtrArray *audiences; /* owns them all */

    GArray *known;    /* Id: the tasks with a state or open spans, which a gap must forget */
    Id *last_openers; /* for each label, the context that began it last */
    uint32_t label_count;
    GArray *async_spans;   /* OpenAsyncSpan; entry 0 is not used */
    IdMap innermost_async; /* key -> entry */
    uint32_t free_async;
};

#define TELL_THOSE(audience, machine, callback, ...)                        \
    for (const Audience *told = (audience); told; told = told->next) {      \
        told->observer.callback(told->observer.data, machine, __VA_ARGS__); \
    }
#define TELL(machine, callback, ...) \
    TELL_THOSE((machine)->inner->callback, machine, callback, __VA_ARGS__)

static inline void set_actor(const Machine *machine, LaneState *lane, Id actor) {
    lane->actor = actor;
    lane->acting = actor ? &machine->contexts[actor] : &lane->stray;
}

/* The processor time of the lane's actor. */
static inline int64_t actor_cpu_ns(const Machine *machine, const LaneState *lane,
                                   const ContextState *actor) {
    return actor->cpu_ns + (lane->is_actor_running ? machine->now - lane->slice.begin : 0);
}

static inline void note_unmatched(Machine *machine, Unmatched *unmatched, Id lane) {
    if (!unmatched->count++)
        *unmatched = (Unmatched){1, machine->now, lane, machine->lanes[lane].actor};
}

/* schedule.c */
void lane_open(Machine *machine, Id lane);
void lane_close(Machine *machine, Id lane);
void enter_interrupt(Machine *machine, const Event *event);
void exit_interrupt(Machine *machine, const Event *event);
void switch_task(Machine *machine, const Event *event);
void make_ready(Machine *machine, const Event *event);
void stop_task(Machine *machine, const Event *event, RunState state);
void begin_gap(Machine *machine, const Event *event);
void forget_waiting_tasks(Machine *machine, Outcome outcome);

/* spans.c */
void spans_make_room(Machine *machine, Id lane, ContextState *actor);
void spans_end_elsewhere(Machine *machine, const Event *event);
__attribute__((cold, noinline)) void spans_abandon(Machine *machine, Id lane, Id context,
                                                   Outcome outcome);
__attribute__((cold, noinline)) void spans_end_with_context(Machine *machine, Id id);

/* async.c */
void async_begin(Machine *machine, const Event *event);
void async_end(Machine *machine, const Event *event);
void async_abandon(Machine *machine);

/* Ends the innermost span of a stack. The caller fills in where and how. */
static inline void span_close(Machine *machine, ContextState *stack, Span *span, int64_t cpu_now) {
    const OpenSpan *open = &stack->spans[--stack->depth];
    span->label = open->label;
    span->depth = stack->depth;
    span->begin = open->begin;
    span->end = machine->now;
    span->cpu_ns = cpu_now - open->cpu_at_begin;
    span->self_ns = span->end - span->begin - open->child_ns;
    span->self_cpu_ns = span->cpu_ns - open->child_cpu_ns;
    if (!open->is_timed && span->outcome == OUTCOME_COMPLETE)
        span->outcome = OUTCOME_NO_BEGIN;
    if (stack->depth) {
        stack->spans[stack->depth - 1].child_ns += span->end - span->begin;
        stack->spans[stack->depth - 1].child_cpu_ns += span->cpu_ns;
    } else {
        stack->outermost_count++;
        stack->outermost_ns += span->end - span->begin;
    }
    TELL(machine, on_span, span);
}

#endif
