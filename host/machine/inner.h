/* Shared by the files of the state machine alone. */
#ifndef MACHINE_INNER_H
#define MACHINE_INNER_H

#include "base/id_map.h"
#include "machine/machine.h"

/* The loop over events takes in all that it calls, but for what is this or G_NO_INLINE. */
#define RARE __attribute__((cold, noinline))

/* The observers that want one thing, in the order in which they came. */
typedef struct Audience {
    struct Audience *next;
    uint32_t leaves; /* for on_state, the STATUS_BITs of what ends */
    Observer observer;
} Audience;

#define STATUS_BIT(state, has_object) (1U << ((state) + RUN_STATES * (has_object)))

typedef struct {
    AsyncSpan span;
    uint64_t gaps_before;
    uint32_t outer; /* the open span with the same key that it lies in, or the next free entry */
    bool is_open;
} OpenAsyncSpan;

typedef struct {
    Audience *on_event[EVENT_KINDS], *on_state[RUN_STATES]; /* that is entered */
    Audience *on_put[OBJECT_KINDS], *on_get[OBJECT_KINDS], *on_fail[OBJECT_KINDS];
    Audience *on_peak[OBJECT_KINDS], *on_block[OBJECT_KINDS];
    Audience *on_slice, *on_span, *on_async_span, *on_interrupt, *on_gap;
    Audience *on_spans, *on_interrupts, *on_wakes, *on_latencies;
    bool wants_trays;
    uint64_t args_read; /* KIND_BITs */
} Audiences;

/* What has ended and is yet to be told. Each item is made in place, at `next`. */
#define TRAY_SIZE 64
#define TRAY(Item)             \
    struct {                   \
        Item *next;            \
        Item items[TRAY_SIZE]; \
    }
typedef struct {
    TRAY(Span) spans;
    TRAY(Interrupt) interrupts;
    TRAY(Wake) wakes;
    TRAY(Latency) latencies;
} Trays;

/* Every Machine is the start of one of these. */
typedef struct {
    Machine machine;
    Audiences to;
    GPtrArray *audiences; /* owns them all */
    Trays *trays;         /* a copy goes without until it is fed */

    int64_t uncounted; /* events of this batch */
    Id *known; /* the tasks with a state or open spans, which a gap must forget; has room for all */
    Id *last_openers; /* for each label, the context that began it last */
    uint32_t known_count, label_count;
    GArray *async_spans;   /* OpenAsyncSpan; entry 0 is not used */
    IdMap innermost_async; /* key -> entry */
    uint32_t free_async;
} Inner;

static inline Inner *inner_of(const Machine *machine) {
    return (Inner *)machine;
}

#define TELL_THOSE(audience, machine, callback, ...)                               \
    for (const Audience *told = (audience); G_UNLIKELY(told); told = told->next) { \
        told->observer.callback(told->observer.data, machine, __VA_ARGS__);        \
    }
#define TELL(machine, callback, ...) \
    TELL_THOSE(inner_of(machine)->to.callback, machine, callback, __VA_ARGS__)

/* observers.c */
G_NO_INLINE Trays *trays_new(void);
G_NO_INLINE void tell_trays(Machine *machine);

/* Whether it is wanted takes no branch. */
#define KEEP_ON_TRAY(machine, tray, is_wanted)                             \
    do {                                                                   \
        Trays *trays = inner_of(machine)->trays;                           \
        trays->tray.next += (is_wanted);                                   \
        if (G_UNLIKELY(trays->tray.next == trays->tray.items + TRAY_SIZE)) \
            tell_trays(machine);                                           \
    } while (0)

static inline void set_actor(const Machine *machine, LaneState *lane, Id actor) {
    lane->actor = actor;
    lane->acting = actor ? &machine->contexts[actor] : &lane->stray;
}

/* The processor time of the lane's actor. */
static inline int64_t actor_cpu_ns(const Machine *machine, const LaneState *lane,
                                   const ContextState *actor) {
    return actor->cpu_ns + ((machine->now - lane->slice.begin) & lane->actor_runs);
}

static inline void note_unmatched(Machine *machine, Unmatched *unmatched, Id lane) {
    if (!unmatched->count++)
        *unmatched = (Unmatched){1, machine->now, lane, machine->lanes[lane].actor};
}

/* schedule.c */
void lane_open(Machine *machine, Id lane);
void lane_close(Machine *machine, Id lane);
void enter_interrupt(Machine *machine, LaneState *lane, const Event *event, bool is_timed);
void exit_interrupt(Machine *machine, LaneState *lane, const Event *event);
void switch_task(Machine *machine, LaneState *lane, const Event *event, bool is_timed);
void make_ready(Machine *machine, const LaneState *lane, const Event *event, bool is_timed);
void block_task(Machine *machine, LaneState *lane, const Event *event, bool is_timed);
G_NO_INLINE void end_task(Machine *machine, LaneState *lane, const Event *event, bool is_timed);
G_NO_INLINE void begin_gap(Machine *machine, LaneState *lane, const Event *event);
void forget_waiting_tasks(Machine *machine, Outcome outcome);

/* spans.c */
RARE void spans_make_room(Machine *machine, Id lane, ContextState *actor);
G_NO_INLINE void spans_end_elsewhere(Machine *machine, const Event *event);
RARE void spans_abandon(Machine *machine, Id lane, Id context, Outcome outcome);
RARE void spans_end_with_context(Machine *machine, Id id);

/* async.c */
G_NO_INLINE void async_begin(Machine *machine, const Event *event);
G_NO_INLINE void async_end(Machine *machine, const Event *event);
void async_abandon(Machine *machine);

/* Where a span at this depth is added up: in the one around it, if any. */
static inline SpanSums *sums_around(ContextState *stack, uint32_t depth) {
    OpenSpan *open = &stack->spans[depth];
    return depth ? &open[-1].children : &stack->outermost;
}

/* Ends the innermost span of a stack. `how` gives its context, lane, outcome and end_args. */
static inline void span_close(Machine *machine, ContextState *stack, Span how, int64_t cpu_now) {
    uint32_t depth = --stack->depth;
    OpenSpan open = stack->spans[depth];
    SpanSums took = {machine->now - open.begin, (uint64_t)(cpu_now - open.cpu_at_begin)};
    SpanSums *around = sums_around(stack, depth);
    around->ns += took.ns;
    around->cpu_ns += took.cpu_ns;
    stack->outermost_count += !depth;
    Span *span = inner_of(machine)->trays->spans.next;
    *span = (Span){.label = open.label,
                   .context = how.context,
                   .lane = how.lane,
                   .outcome = how.outcome == OUTCOME_COMPLETE ? open.outcome : how.outcome,
                   .depth = depth,
                   .begin = open.begin,
                   .end = machine->now,
                   .self_ns = took.ns - open.children.ns,
                   .cpu_ns = (int64_t)took.cpu_ns,
                   .self_cpu_ns = (int64_t)(took.cpu_ns - open.children.cpu_ns),
                   .end_args = how.end_args};
    TELL(machine, on_span, span);
    KEEP_ON_TRAY(machine, spans, true);
}

#endif
