/* Where the time of one instance went, to the nanosecond. */
#ifndef ANALYSE_EXPLAIN_ACCOUNT_H
#define ANALYSE_EXPLAIN_ACCOUNT_H

#include "analyse/jobs/tracker.h"

typedef enum {
    PART_OWN,        /* by: the label of the innermost span, or 0 */
    PART_INTERRUPT,  /* by: context */
    PART_PREEMPTION, /* by: context, or 0 for one that is not in the trace */
    PART_BLOCKING,   /* by: object, or 0 */
    PART_SLEEP,
    PART_SCHEDULER,
    PART_UNKNOWN,
    PART_KINDS
} PartKind;

extern const char *const part_kind_names[PART_KINDS];

typedef enum {
    NUANCE_NONE,
    NUANCE_BEFORE_BEGIN, /* own: its context ran, but had not reached the begin mark */
    NUANCE_EARLIER_JOB,  /* own: its context was still busy with the job before */
    NUANCE_MEANWHILE,    /* own: `holder` had the core while the wake-up was overdue */
    NUANCE_SPIN,         /* blocking: on the processor */
    NUANCE_SUSPENDED,    /* blocking */
    NUANCE_PENDING,      /* blocking: an interrupt that had not been taken yet */
    NUANCE_HOP,          /* blocking: `holder` takes the next step of what is passed on */
    NUANCE_DEADLOCK,     /* blocking: the holder is already in the chain */
    NUANCE_IDLE,         /* scheduler: the core stayed idle */
    NUANCE_LEFT_IDLE,    /* scheduler: likewise, after the task left it with no word of a block */
    NUANCE_GONE,         /* unknown: the task had exited */
    NUANCE_UNTOLD,       /* unknown: nothing was lost, but the trace does not say */
} Nuance;

static inline Nuance wait_nuance(const Status *status) {
    return status->state == STATE_SPINNING   ? NUANCE_SPIN
           : status->cause == WAIT_SUSPENDED ? NUANCE_SUSPENDED
                                             : NUANCE_NONE;
}

/* What tells one part from another. */
typedef struct {
    uint32_t parent; /* 0, or the part that this one breaks down */
    PartKind kind;
    Nuance nuance;
    Id by;
    Id holder; /* of blocking: who held the object, or else who ended the wait */
    Id within; /* of a sleep, or blocking with neither: the span, which is all that tells such waits
                  apart */
} PartKey;

/* Parts with no parent sum to the response time. Those of a blocking part are its holder's
 * account of the same time. Those of a preemption, an interrupt or an overdue wake-up are the spans
 * that ran. */
typedef struct {
    PartKey key;
    Id context; /* whose time it is */
    Id site;    /* the label of the span that the context was in, or 0 */
    int depth;
    int32_t priority, other_priority; /* of the context, and of `by` or the holder, at the end */
    int64_t ns, typical_ns;
    int64_t count, typical_count; /* of separate occasions */
    int64_t first_at, last_stamp;
} Part;

/* A stretch in which another context ran and so held the instance up. */
typedef struct {
    int64_t begin, end;
    Id context, lane;
    PartKind kind; /* interrupt, preemption, or blocking for a holder */
} Culprit;

#define TIMELINE_COLUMNS 64

typedef enum {
    SHADE_RUNNING,
    SHADE_READY,
    SHADE_WAITING,
    SHADE_UNKNOWN,
    SHADES
} Shade;

static inline int64_t timeline_column_ns(const Instance *instance) {
    return (MAX(instance_response(instance), 1) - 1) / TIMELINE_COLUMNS + 1;
}

/* One context's part in the story, as time in each shade and column. */
typedef struct {
    Id context;
    int64_t running_ns;
    int64_t ns[TIMELINE_COLUMNS][SHADES];
} TimelineRow;

/* A log, or another event that a reader would want to know of. */
typedef struct {
    int64_t time;
    Id context, label; /* the label is 0 unless it is a log */
    LogLevel level;
    char *text;
} Note;

typedef struct {
    Instance instance;
    GArray *parts;     /* Part; entry 0 is not used, and a parent comes before its children */
    GArray *culprits;  /* Culprit, in time order; the first CULPRIT_LIMIT */
    GArray *rows;      /* TimelineRow; the instance's own is first */
    GArray *notes;     /* Note, in time order */
    GArray *samples;   /* int64_t for each group of labels: the instance's own samples */
    GArray *engine_ns; /* int64_t for each label: the time that it was an engine's innermost span */
    Part engine_growth; /* the one of those, as its site, that grew most from the typical */
    bool has_typical;
    bool is_unscheduled; /* a thread whose switches the trace does not have */
    Instance typical;
} Account;

#define CULPRIT_LIMIT 100000

/* Logs are gathered from this time on, if `from` is early enough. */
static inline int64_t account_first_time(const Instance *instance) {
    return instance->release - instance_response(instance);
}

/* Reads the trace from where it stands, which must be just after the events that `from` has been
 * fed, and not after the release. `from` is not changed. For a span or an interrupt, make an
 * instance with just the context, lane, release, begin (the same) and end. */
Account *account_take(Trace *trace, const Machine *from, const Instance *instance);
void account_free(Account *account);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, account_free)

/* Sets each part beside the typical instance's, and adds those that only that one has. */
void account_compare(Account *account, const Account *typical);

static inline Part *account_part(const Account *account, uint32_t index) {
    return &g_array_index(account->parts, Part, index);
}

/* The context or object that a part is by, or the name of its span; "" if it has none. */
const char *part_by_name(const Catalog *catalog, const Part *part);

#endif
