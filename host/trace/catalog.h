/* Everything in a trace that has a name, and what is known of the trace as a whole.
 *
 * Only readers add to it, and always in the same order, so reading again gives the same ids.
 * An entry exists before any event refers to it; a reader may fill it in or rename it later by
 * writing to it. Entry 0 of each list is a blank that stands for "none". Lists move as they
 * grow, so keep ids and not pointers. Every string comes from catalog_text(), so it is UTF-8,
 * lives as long as the catalog, and equals another exactly when the pointers do. */
#ifndef TRACE_CATALOG_H
#define TRACE_CATALOG_H

#include "trace/event.h"

#include <glib.h>

/* A list holds at most this many entries. Past it, adding records an error and returns an entry
 * that exists, and the trace ends there. */
#define CATALOG_LIMIT (1U << 22)

/* Names a span, instant, counter, log, flow or function. */
typedef struct {
    const char *name;
    const char *file;     /* "" when not known */
    const char *category; /* "" when none */
    uint32_t line;
    uint32_t colour; /* 0xRRGGBB, or 0 for none */
    Id group;        /* the first label with this name; statistics are kept per group */
} Label;

/* The numbers of these enums are stored in .tks files: append, never renumber. */
typedef enum {
    CONTEXT_TASK,
    CONTEXT_ISR,
    CONTEXT_IDLE,
    CONTEXT_THREAD,
    CONTEXT_GPU,
    CONTEXT_KINDS
} ContextKind;

#define PRIORITY_UNKNOWN INT32_MIN

/* Something that runs and owns a span stack. A handle that is used again is a new context. */
typedef struct {
    const char *name;
    ContextKind kind;
    int32_t priority; /* the first one known; EVENT_PRIORITY gives changes */
    uint64_t handle;  /* address, interrupt number or thread id */
    uint64_t process;
    const char *process_name;
} Context;

/* Where events are recorded. One context runs on a lane at a time. */
typedef struct {
    const char *name;
    Id context; /* 0 for a core; else the thread or GPU queue that has the lane to itself */
} Lane;
#define LANE_FILE_SEPARATOR ": " /* among several files, a lane's name begins with its file's */

typedef enum {
    OBJECT_OTHER,
    OBJECT_QUEUE,
    OBJECT_MUTEX,
    OBJECT_SEMAPHORE,
    OBJECT_EVENT_GROUP,
    OBJECT_STREAM_BUFFER,
    OBJECT_NOTIFICATION,
    OBJECT_CONDITION,
    OBJECT_TIMER,
    OBJECT_HEAP,
    OBJECT_SIGNAL,
    OBJECT_KINDS
} ObjectKind;

typedef struct {
    const char *name;
    ObjectKind kind;
    uint64_t handle;
    uint64_t capacity; /* items or bytes; 0 when not known */
} Object;

/* A read-write lock is a mutex of this capacity. Only a writer is ever its holder. */
#define READ_WRITE_LOCK_CAPACITY INT32_MAX
/* The name of each notification for which a thread's joiner waits. */
#define THREAD_EXIT_NAME "a thread's exit"

static inline bool object_is_read_write_lock(const Object *object) {
    return object->kind == OBJECT_MUTEX && object->capacity == READ_WRITE_LOCK_CAPACITY;
}

/* A timing contract. Times are nanoseconds, 0 when not stated. */
typedef struct {
    Id label;
    bool is_frame;
    int64_t period, deadline, budget;
} Job;

/* A node in the tree of sampled call stacks. */
typedef struct {
    Id label;
    Id caller; /* always an earlier call, or 0 */
} Call;

typedef struct {
    const char *key, *value;
} Fact;

typedef struct {
    Label *labels;
    Context *contexts;
    Lane *lanes;
    Object *objects;
    Job *jobs;
    Call *calls;
    uint32_t counts[LISTS]; /* the blank entry included */

    GArray *facts;       /* Fact: device, system, clock rate and the like, for people to read */
    GPtrArray *problems; /* messages, each with its position */
    uint64_t problem_count;
    bool is_damaged;         /* part of the input could not be read */
    bool is_full;            /* a list reached CATALOG_LIMIT */
    bool low_priority_first; /* a smaller number is the more urgent priority */
    bool has_late_events;    /* see read/late.h */
    int64_t probe_cost_ps;   /* of one span edge; 0 when not calibrated */

    struct CatalogIndex *index;
} Catalog;

extern const char *const context_kind_names[CONTEXT_KINDS];
extern const char *const object_kind_names[OBJECT_KINDS];

Catalog *catalog_new(void);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* The text may hold any bytes. A negative length means that it ends in a zero byte. */
const char *catalog_text(Catalog *catalog, const char *text, gssize length);
const char *catalog_printf(Catalog *catalog, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These find an equal entry, or else add one. They take any strings; null means "". */
Id catalog_label(Catalog *catalog, const char *name, gssize length);
Id catalog_site(Catalog *catalog, Label site);
Id catalog_job(Catalog *catalog, Id label); /* one job for each name */
Id catalog_call(Catalog *catalog, Id label, Id caller);

/* These always add. */
Id catalog_add_label(Catalog *catalog, const char *name); /* its own group: may be renamed */
Id catalog_add_context(Catalog *catalog, ContextKind kind, const char *name, uint64_t handle);
Id catalog_add_lane(Catalog *catalog, const char *name, Id context);
Id catalog_add_object(Catalog *catalog, ObjectKind kind, const char *name, uint64_t handle);

/* False for a label from catalog_add_label(). */
bool catalog_is_site(const Catalog *catalog, Id label);

/* The name of any entry; "" for entry 0 and LIST_NONE. */
const char *catalog_name(const Catalog *catalog, List list, Id id);

/* Whether the text is like "worker[1234]": the name and handle, which tell namesakes apart. */
bool catalog_is_full_name(const Catalog *catalog, Id context, const char *text);
/* By its name, where * and ? match, or by that full name. */
bool catalog_context_matches(const Catalog *catalog, Id context, const char *pattern);
uint32_t catalog_count_cores(const Catalog *catalog);

/* Seconds in the trace for each on the host that captured it, and then the margin of error. */
#define FACT_PACE "pace by the host's clock"
/* Of a program under `record`, at most one of these is set: to its status, or to the signal. */
#define FACT_EXITED "exit status"
#define FACT_KILLED "ended by signal"
#define FACT_CRASHED "crashed"
/* It failed after a process that it started had recorded, which is all that a script tells of a
 * crash. */
#define FACT_FAILED "failed"
/* Set if `record --locks` was at work. */
#define FACT_LOCKS "recorded"
/* tks_recover sent what a stream still held at a reset. */
#define FACT_RECOVERED "recovered"
/* What came before this time was left out on request, yet the target's own figures include it. */
#define FACT_SINCE "since"
/* The part left out had a gap, so the heap blocks in use at this time are not all known. */
#define FACT_GAP_BEFORE "gap before"
/* What came after this time was left out on request, the program's end included. */
#define FACT_UNTIL "until"
/* Nothing but that end followed the frame that was then under way. */
#define FACT_IN_LAST_FRAME "ends in"
/* Only some contexts were kept, so what they share with the others cannot be followed. */
#define FACT_CONTEXTS "contexts"
/* A flight recorder has nothing left of some of its processes, nor of their own figures. */
#define FACT_OVERWRITTEN "processes overwritten"

/* Sets a fact, replacing its old value. */
void catalog_set_fact(Catalog *catalog, const char *key, const char *value);
const char *catalog_fact(const Catalog *catalog, const char *key); /* null when not set */
/* Equal for the lanes of one program: a process, or a target among the files of a trace. */
uint64_t catalog_program_of(const Catalog *catalog, Id lane);
const char *catalog_fact_of_end(const Catalog *catalog, const char *key); /* null if cut off */
bool catalog_was_killed(const Catalog *catalog); /* by a signal or a crash */
/* Such as "crashed (Aborted)", or null. The caller frees it. */
char *catalog_failure(const Catalog *catalog);

/* Something odd that cost no data. Begin with the position: "byte 120: ..." or "line 7: ...".
 * Only the first few messages are kept, and all are counted. */
void catalog_warn(Catalog *catalog, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Likewise, for input that was cut or could not be read. */
void catalog_damage(Catalog *catalog, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
