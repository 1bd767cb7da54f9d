/* The one state machine that decides who runs where and who waits for what. Reports,
 * explanations, exports and the viewer all watch it, so they cannot disagree.
 *
 * It takes any events without complaint. An interval is told to observers when it ends. A gap on
 * a core makes it forget every context that is not running elsewhere, so nothing that is timed
 * spans a gap. */
#ifndef MACHINE_MACHINE_H
#define MACHINE_MACHINE_H

#include "trace/batch.h"
#include "trace/trace.h"

/* A stack that would grow deeper is given up as unfinished. */
#define SPAN_DEPTH_LIMIT 65536
#define ISR_DEPTH_LIMIT 64
/* The threads of a process that is ended all exit within this time. */
#define DYING_NS 50000000

/* Of a task, idle task or thread. A task under an interrupt is still running. */
typedef enum {
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_SPINNING,
    STATE_READY,
    STATE_BLOCKED,
    STATE_GONE,
    RUN_STATES
} RunState;

/* Two words, so that it is made and passed in registers. */
typedef struct {
    int64_t since;
    union {
        struct {
            RunState state : 8;
            Id object : 24; /* what it waits for, when blocked or spinning */
            WaitCause cause : 6;
            bool is_timed : 1; /* `since` is when the state began, not only when it was learnt */
            bool is_woken : 1; /* ready after a wait, as against preempted */
            Id waker : 24;
        };
        uint64_t word;
    };
} Status;
G_STATIC_ASSERT(CATALOG_LIMIT < 1 << 24);

typedef enum {
    OUTCOME_COMPLETE,   /* the only outcome whose length is known */
    OUTCOME_NO_BEGIN,   /* it was restated */
    OUTCOME_UNFINISHED, /* still open when its context or the trace ended */
    OUTCOME_LOST,       /* a gap cut it */
} Outcome;

typedef struct {
    int64_t ns;
    uint64_t cpu_ns; /* it may wrap where a damaged trace runs a context in two places */
} SpanSums;

typedef struct {
    Id label;
    Outcome outcome; /* at best */
    int64_t begin, cpu_at_begin;
    SpanSums children;
} OpenSpan;

/* Here and in a lane, what spans need comes first and lies together. */
typedef struct {
    OpenSpan *spans; /* outermost first */
    uint32_t depth, span_room;
    int64_t cpu_ns;     /* up to the start of the lane's open slice; see machine_cpu_ns() */
    SpanSums outermost; /* of its ended spans that lay in no other */
    int64_t outermost_count;
    Status status;
    Id lane;        /* where it runs or last ran */
    bool is_listed; /* among those that a gap must make the machine forget */
    bool is_interrupting, has_priority;
    bool has_pending;             /* a status decided on another core, for when it leaves its own */
    int64_t runs;                 /* times it was given a lane, or returned as an interrupt */
    int64_t state_ns[RUN_STATES]; /* up to `status.since` */
    int64_t preemptions;        /* by a task or an interrupt; one that leads to the other is one */
    int64_t cpu_when_preempted; /* plus 1 */
    int64_t idle_ends;          /* times it interrupted an idle task, or took over from one */
    int64_t idle_ends_caused;   /* times a task that it woke took over from one */
    int64_t spin_ns, unscheduled_ns; /* the parts of `cpu_ns` that are in no running slice */
    uint64_t pending;                /* the word of that status */
    int32_t priority;                /* as last changed; see machine_priority() */
    uint32_t last_depth;             /* of its spans when it or the trace ended */
} ContextState;

typedef enum {
    ACTIVITY_UNKNOWN,
    ACTIVITY_SCHEDULER, /* between tasks; on a thread's lane, off the processor */
    ACTIVITY_RUNNING,
    ACTIVITY_SPINNING,
} Activity;

/* What a lane did for a while. A core's slices cover the whole trace. A thread's lane has slices
 * only for its time on a processor, and only if the trace tells that. */
typedef struct {
    Id lane;
    Activity activity;
    Id context; /* 0 unless running or spinning */
    int64_t begin, end;
} Slice;

/* What a slice's time went on: an Activity that has no context, or a kind of context. */
#define USE_BY(kind) (ACTIVITY_RUNNING + (kind))
#define USES USE_BY(CONTEXT_KINDS)

/* With no branch, since what a core does next cannot be predicted. */
static inline unsigned slice_use(const Catalog *catalog, const Slice *slice) {
    return MIN(slice->activity, ACTIVITY_RUNNING) + catalog->contexts[slice->context].kind;
}

typedef struct {
    Id context;
    bool is_timed;
    int64_t begin, cpu_at_begin;
} OpenInterrupt;

/* From a loss to the lane's next event. */
typedef struct {
    Id lane;
    LossCause cause;
    int64_t begin, end;
    int64_t events; /* 0 when not known */
} Gap;

typedef struct {
    bool is_open; /* it has had an event since the start or its last gap */
    bool is_seen;
    bool is_core;
    bool is_scheduled;    /* a core, or a thread whose switches are in the trace */
    Id actor;             /* whom its events belong to: the innermost interrupt, else `last_task` */
    ContextState *acting; /* that of the actor, or `stray` */
    int64_t actor_runs;   /* all ones if the open slice is time of the actor's, else 0 */
    int64_t last_time;
    Slice slice;  /* the open one; its end is not set */
    Id task;      /* who has the lane beneath any interrupts; 0 when nobody or not known */
    Id last_task; /* `task`, or the one that has just left; 0 when not known */
    Activity idle_activity; /* what it does while `task` is 0 */
    bool is_in_scheduler;   /* an interrupt returned to the scheduler, which has not chosen yet */
    uint32_t interrupt_depth;
    OpenInterrupt *interrupts; /* outermost first */
    int64_t switches;
    int64_t use_ns[USES]; /* in its ended slices */
    int64_t first_time;
    Id awaited; /* the object that its thread said it would wait for, until it says that it runs */
    WaitCause awaited_cause; /* likewise */
    Gap gap;                 /* the open one, while seen and not open */
    ContextState stray;      /* holds the spans of events whose actor is 0 */
} LaneState;

typedef struct {
    Id holder; /* of a mutex; see machine_holder() */
    int64_t held_since;
    uint64_t gaps_before; /* Machine.gap_edges when it was taken */
    Id signaller;         /* the interrupt that last put or got, until a waiter has woken */
    int64_t signalled_at;
} ObjectState;

typedef struct {
    Id label, context, lane;
    Outcome outcome;
    uint32_t depth; /* its parents are the context's first `depth` open spans */
    int64_t begin, end;
    int64_t self_ns;             /* less the spans inside it */
    int64_t cpu_ns, self_cpu_ns; /* while its context was on a processor and not interrupted */
    const uint8_t *end_args;
} Span;

typedef struct {
    Id label, context, lane; /* where it began */
    Outcome outcome;
    int64_t key, begin, end;
} AsyncSpan;

typedef struct {
    Id context, lane;
    Outcome outcome;
    uint32_t depth;
    int64_t begin, end;
    int64_t cpu_ns; /* less the interrupts inside it */
} Interrupt;

/* A blocked task was made ready. */
typedef struct {
    Id context, waker;
    Id object; /* with `cause`, what it had waited for */
    WaitCause cause;
} Wake;

/* From when a task was woken until it ran. */
typedef struct {
    Id context;
    int64_t begin, end;
} Latency;

/* Events that fit nothing open, and where the first one was. */
typedef struct {
    int64_t count, first_time;
    Id first_lane, first_context;
} Unmatched;

typedef struct Machine Machine;

/* Any function may be null. */
typedef struct {
    void *data;
    uint64_t kinds; /* the events that on_event wants, as KIND_BITs */
    /* These narrow what is told, likewise as KIND_BITs. 0 stands for all. */
    uint32_t objects; /* the ObjectKinds whose puts, gets, failures, peaks and blocks it wants. With
                         any, it wants only changes of state that end a wait for an object */
    uint32_t leaves, enters; /* the RunStates between which on_state wants changes */
    /* It reads no arguments but those of the first log of each format and level. This must hold
     * for any that is added midway. */
    bool ignores_args;
    /* Before the event takes effect, but after the end of a gap that it closes. */
    void (*on_event)(void *data, const Machine *machine, const Event *event);
    /* Before the lane's next slice opens. Slices may have no length. */
    void (*on_slice)(void *data, const Machine *machine, const Slice *slice);
    /* `before` lasted until `after->since`. It is whole if both are timed. */
    void (*on_state)(void *data, const Machine *machine, Id context, const Status *before,
                     const Status *after);
    void (*on_span)(void *data, const Machine *machine, const Span *span);
    void (*on_async_span)(void *data, const Machine *machine, const AsyncSpan *span);
    void (*on_interrupt)(void *data, const Machine *machine, const Interrupt *interrupt);
    void (*on_gap)(void *data, const Machine *machine, const Gap *gap);
    /* For adding up, these are quicker. They tell of many at once, in order but after the machine
     * has moved on, and at the latest when machine_feed() returns. Add them before any event. */
    void (*on_spans)(void *data, const Machine *machine, const Span *spans, size_t count);
    void (*on_interrupts)(void *data, const Machine *machine, const Interrupt *interrupts,
                          size_t count);
    void (*on_wakes)(void *data, const Machine *machine, const Wake *wakes, size_t count);
    void (*on_latencies)(void *data, const Machine *machine, const Latency *latencies,
                         size_t count);
} Observer;

/* Observers may read all of it. The arrays are indexed by the catalog's ids. */
struct Machine {
    const Catalog *catalog;
    bool is_started;
    bool has_spans;
    bool is_finishing;  /* intervals now end only because the trace does */
    int64_t start, now; /* of the first event and the present one */
    int64_t events;     /* not derived, restated or lost; counted batch by batch */
    uint64_t gap_edges; /* goes up when a gap begins or ends on any lane */
    uint32_t open_gaps; /* on cores */
    Unmatched unmatched_ends, unmatched_exits;
    LaneState *lanes;
    ContextState *contexts;
    ObjectState *objects;
    uint32_t lane_count, context_count, object_count;
};

Machine *machine_new(const Catalog *catalog);
/* The state without the observers: a place to resume from after trace_seek(). */
Machine *machine_copy(const Machine *machine);
/* Roughly the bytes that a copy takes. */
size_t machine_copy_size(const Machine *machine);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Observers are called in the order in which they were added. */
void machine_observe(Machine *machine, Observer observer);

void machine_feed(Machine *machine, const Event *events, size_t count);
/* Ends all that is open, at `now`. */
void machine_finish(Machine *machine);
/* The kinds of event whose arguments no observer reads, for trace_omit_args(). */
uint64_t machine_unread_args(const Machine *machine);
/* Feeds the rest of the trace and finishes. */
void machine_run(Machine *machine, Trace *trace);

/* Adds the restated events, all at `time`, that bring a new machine to this one's state. */
void machine_restate(const Machine *machine, int64_t time, Batch *batch);

static inline Id machine_actor(const Machine *machine, const Event *event) {
    return machine->lanes[event->lane].actor;
}

/* A thread that records, while it cannot be known whether it is on a processor. */
static inline bool lane_lacks_switches(const LaneState *lane) {
    return lane->slice.activity == ACTIVITY_UNKNOWN && !lane->is_core && lane->is_open;
}

/* The open spans of a context; for context 0, those of the lane that have no known owner. */
static inline const ContextState *machine_stack(const Machine *machine, Id lane, Id context) {
    return context ? &machine->contexts[context] : &machine->lanes[lane].stray;
}

/* The context's whole time on a processor up to `now`, interrupts left out. */
int64_t machine_cpu_ns(const Machine *machine, Id context);
/* PRIORITY_UNKNOWN when the trace has not told. */
int32_t machine_priority(const Machine *machine, Id context);
/* Who holds a mutex; 0 when it is free or a gap has hidden that. */
Id machine_holder(const Machine *machine, Id object);

#endif
