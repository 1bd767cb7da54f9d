/* The event model. Every reader yields these, and nothing after a reader knows a file format. */
#ifndef TRACE_EVENT_H
#define TRACE_EVENT_H

#include <stdbool.h>
#include <stdint.h>

/* An index into one of the catalog's lists. 0 means none. */
typedef uint32_t Id;

/* The numbers of these enums are stored in .tks files: append, never renumber.
 * "The actor" is the context that runs on the event's lane. Fields not named are 0. */
typedef enum {
    EVENT_META,        /* id: label. A record of the source format that changes no state */
    EVENT_SPAN_BEGIN,  /* id: label; value, here and at an end: if the probe was fenced, the
                          picoseconds that such a probe takes (see tickscope/overlap.h) */
    EVENT_SPAN_END,    /* id: label of the span to end, or 0 for the actor's innermost */
    EVENT_INSTANT,     /* id: label; detail: InstantScope */
    EVENT_COUNTER,     /* id: label; value */
    EVENT_GAUGE,       /* id: label; real. A counter with fractions */
    EVENT_LOG,         /* id: label whose name is a printf format of args; detail: LogLevel */
    EVENT_ASYNC_BEGIN, /* id: label; value: key. Spans with one key nest */
    EVENT_ASYNC_END,   /* id: label or 0; value: key */
    EVENT_FLOW,        /* id: label; value: key; detail: FlowPhase */
    EVENT_ISR_ENTER,   /* id: context, which belongs to this lane alone */
    EVENT_ISR_EXIT,    /* id: 0, or ignored unless it is the innermost; detail: IsrReturn */
    EVENT_SWITCH,      /* id: the task or idle context that now runs, or 0 when the present one
                          stops but stays ready; value: on a thread's lane, its processor + 1 */
    EVENT_READY,       /* id: context; other: who woke it, 0 for the actor, or itself for nobody */
    EVENT_BLOCK,       /* id: context, or 0 for the lane's task; other: object; detail: WaitCause;
                          value: the source's own cause code. It leaves this lane at once */
    EVENT_CREATE,      /* id: context */
    EVENT_EXIT,        /* id: context, or 0 for the lane's task */
    EVENT_PRIORITY,    /* id: context; value; detail: 1 when inherited */
    EVENT_PUT,         /* id: object given, sent to, unlocked or written; value: level afterwards
                          (a signal's value), or LEVEL_UNKNOWN; other: who, or 0 for the actor */
    EVENT_GET,         /* as EVENT_PUT: taken, received from, locked or read */
    EVENT_FAIL,        /* id: object that was full, empty or timed out */
    EVENT_ALLOC,       /* id: heap object; value: address, 0 if it failed; other: bytes */
    EVENT_FREE,        /* id: heap object; value: address */
    EVENT_STACK,       /* id: context; value: most bytes used; other: bytes in all */
    EVENT_JOB_RELEASE, /* id: job; value: instance number + 1, or 0 to pair marks in order */
    EVENT_JOB_BEGIN,   /* as EVENT_JOB_RELEASE; other: context that does it, or 0 for the actor */
    EVENT_JOB_END,     /* as EVENT_JOB_RELEASE. A restated one with the args period_ns,
                          released_ns_ago and ended_ns_ago ends nothing: it gives a phase */
    EVENT_JOB_SUMMARY, /* id: job; args: the target's count, misses, min_ns and max_ns of the
                          run so far, for each bucket of responses up_to_ns and bucket, and
                          never_pauses, 1 if it has no pause mark */
    EVENT_SAMPLE,      /* id: innermost call site */
    EVENT_SLEEP,       /* the processor stops */
    EVENT_WAKE,        /* it runs again */
    EVENT_CLOCK_RATE,  /* value: Hz. Times are already corrected */
    EVENT_LOST,        /* value: events lost, 0 if not known; detail: LossCause. Its time is the
                          START of the gap, which lasts until the lane's next event. On a thread's
                          lane, a counted drop outlasts switches and blocks */
    EVENT_JOB_PAUSE,   /* id: job. No instance is due until its next mark */
    EVENT_PEAK,        /* id: object; value: its highest level, or most bytes in use, so far */
    EVENT_KINDS
} EventKind;

#define KIND_BIT(kind) (UINT64_C(1) << (kind))
#define ALL_KINDS UINT64_MAX

typedef enum {
    INSTANT_CONTEXT,
    INSTANT_GLOBAL,
    INSTANT_OS_CALL
} InstantScope;
typedef enum {
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR,
    LOG_LEVELS
} LogLevel;
typedef enum {
    FLOW_BEGIN,
    FLOW_STEP,
    FLOW_END
} FlowPhase;
typedef enum {
    ISR_TO_INTERRUPTED,
    ISR_TO_SCHEDULER
} IsrReturn;

typedef enum {
    WAIT_OTHER,
    WAIT_SLEEP,
    WAIT_OBJECT,
    WAIT_SUSPENDED,
    WAIT_SPIN, /* keeps the core until the next EVENT_SWITCH */
    WAIT_DONE, /* finished its job; waits for the next activation */
    WAIT_CAUSES
} WaitCause;

typedef enum {
    LOSS_DROPPED,  /* a buffer was full */
    LOSS_DAMAGED,  /* bytes did not decode */
    LOSS_NOT_KEPT, /* left out on purpose: overwritten, stopped, or between kept windows */
    LOSS_CLOCK,    /* the length of the gap cannot be known */
    LOSS_RESET,    /* the target started again */
    LOSS_SWITCHES, /* a thread's were dropped. Its own events do not show that it ran undisturbed
                      until its next switch or gap */
    LOSS_CAUSES
} LossCause;

enum {
    /* Not a record of the source: a reader made it up, so it is left out of the event count. */
    EVENT_DERIVED = 1,
    /* States what began earlier, at a time not known. Not counted, and never timed. */
    EVENT_RESTATED = 2,
};

/* The argument of an EVENT_COUNTER whose value was counted over so many nanoseconds before it. */
#define SAMPLED_OVER "over_ns"

#define LEVEL_UNKNOWN (-1)
/* Times stay within this of zero (73 years), so that differences and sums cannot overflow. */
#define TIME_LIMIT (INT64_C(1) << 61)

typedef struct {
    int64_t time; /* nanoseconds */
    union {
        int64_t value;
        double real;
    };
    const uint8_t *args; /* see args.h; null when there are none */
    Id id;
    Id other;
    Id lane; /* never 0 */
    uint8_t kind;
    uint8_t detail;
    uint8_t flags;
} Event;

/* The catalog list that a field indexes. */
typedef enum {
    LIST_NONE,
    LIST_LABELS,
    LIST_CONTEXTS,
    LIST_LANES,
    LIST_OBJECTS,
    LIST_JOBS,
    LIST_CALLS,
    LISTS
} List;

/* What the fields of one kind mean, for code that treats all kinds alike. */
typedef struct {
    const char *name;
    List id;
    List other;
    const char *value_name; /* null when the value is unused */
    const char *other_name;
    const char *const *details; /* names of the details; null when there are none */
    uint8_t detail_count;
} EventShape;

extern const EventShape event_shapes[EVENT_KINDS];

/* The name of the event's detail, or "". */
const char *event_detail_name(const Event *event);

#endif
