/* The stopwatch: what a piece of code costs, measured and printed inside the program. Files that
 * are built with TKS_STOPWATCH=1 also feed it their scopes. See docs/stopwatch.md.
 *
 * A watch belongs to the thread or task that started it, and must be stopped before that ends. */
#ifndef TICKSCOPE_STOPWATCH_H
#define TICKSCOPE_STOPWATCH_H

#include "counters.h"

#include <stddef.h>

enum {
    TKS_WATCH_SILENT = 1,         /* print nothing when it stops */
    TKS_WATCH_RAW = 2,            /* leave the cost of the probes in */
    TKS_WATCH_NO_TIME = 4,        /* read only the counters */
    TKS_WATCH_COLD_CACHE = 8,     /* empty the caches at each start and mark */
    TKS_WATCH_HIGH_PRIORITY = 16, /* until it stops */
    TKS_WATCH_SAMPLED = 32,       /* be a span in the trace, for which samples are taken */
    TKS_WATCH_FENCED = 64 /* keep the processor from overlapping the probes with other work */
};

/* Room for one scope under one parent, however often it runs. The fields are private. */
typedef struct tks_watch_node {
    const char *name;
    struct tks_watch_node *parent, *child, *sibling;
    struct tks_watch_node *first, *follower; /* what was last entered within it, and after it */
    uint64_t calls, began;
    int64_t total, least, most;
    uint64_t counts[TKS_COUNTERS];
    uint8_t states[TKS_COUNTERS];
#ifdef TKS_LINUX_
    int32_t correction;   /* to the inner cost of its probes */
    uint64_t next_fenced; /* among its calls */
    int64_t last_time;
    tks_overlap overlap;
#endif
} tks_watch_node;

typedef struct {
    const char *name;
    unsigned options;
    /* With nodes it is a root, which gathers the scopes and watches beneath it. */
    tks_watch_node *nodes;
    size_t node_count;
    unsigned min_weight;
    /* Gets the report, a piece at a time; each piece ends in a zero that `size` does not count.
     * On Linux the default is standard error. */
    void (*write)(void *context, const char *text, size_t size);
    void *context;
    uint32_t clock_hz; /* firmware; the default is that of tks_start */
} tks_watch_config;

/* What a probe adds: `inner` to its own scope, and that and `outer` to each scope around it. */
typedef struct {
    uint32_t inner, outer;
} tks_probe_cost_;

#ifdef TKS_LINUX_
/* A few calls of each scope are fenced: see overlap.h. */
typedef struct {
    tks_watch_node *node;          /* whose open call is */
    int64_t began, work;           /* of the last one */
    uint32_t idle_time, idle_wait; /* of an empty one, and of its first fence */
    bool are_used;
} tks_fences_;
#endif

/* The fields are private. Times and counts are in 256ths, on clocks that leave out the probes. */
typedef struct tks_watch {
    tks_watch_node *open, **guess;
    uint64_t left_out, ticks;
    tks_probe_cost_ time_cost;
    uint32_t unlisted; /* open scopes that found no node */
    bool is_busy, is_careful, counts_cycles;
#ifdef TKS_LINUX_
    tks_fences_ fences;
#endif
    tks_watch_config config;

    tks_watch_node top;
    size_t nodes_used;
    uint64_t overflows, frozen;
    uint32_t suspensions; /* its own and its children's */
    uint32_t ns_times, ns_per;
    unsigned counters, refused;
    uint64_t counts[TKS_COUNTERS];
    tks_probe_cost_ count_costs[TKS_COUNTERS];
    tks_reading readings[TKS_COUNTERS];

    struct tks_watch *root; /* itself, unless it is a child */
    tks_watch_node *node;   /* a child's place in the root's tree */
    struct tks_watch *next; /* among a core's roots */
    uint32_t task, old_priority[2], first_hz;
    bool is_running, is_suspended;
} tks_watch;

/* Calibrates, and starts. Beneath a running root it is a child, and only its name matters. */
TKS_API_(void tks_watch_start(tks_watch *watch, const tks_watch_config *config), (void)watch;
         (void)config)
/* Prints, unless it is silent or a child. Stopping again does nothing. */
TKS_API_(void tks_watch_stop(tks_watch *watch), (void)watch)
/* Forgets what has been measured so far. A restart also calibrates again, and may follow a stop. */
TKS_API_(void tks_watch_mark(tks_watch *watch), (void)watch)
TKS_API_(void tks_watch_restart(tks_watch *watch), (void)watch)
/* Time and counters stand still meanwhile, for every watch and scope of the same root. */
TKS_API_(void tks_watch_suspend(tks_watch *watch), (void)watch)
TKS_API_(void tks_watch_resume(tks_watch *watch), (void)watch)

/* Nanoseconds, as the report has them. The total is -1 until it stops; both are without a clock. */
TKS_API_(int64_t tks_watch_elapsed(tks_watch *watch), (void)watch; return -1)
TKS_API_(int64_t tks_watch_total(const tks_watch *watch), (void)watch; return -1)
/* Missing until it stops. */
TKS_API_(void tks_watch_count(const tks_watch *watch, unsigned counter, tks_count *count),
         (void)watch;
         (void)counter; count->value = 0; count->state = TKS_MISSING)
/* Prints a watch that has stopped, even a silent one. */
TKS_API_(void tks_watch_print(const tks_watch *watch), (void)watch)

/* A watch that stops with the enclosing block: TKS_WATCH(watch, .name = "parse"). */
/* clang-format off */
#define TKS_WATCH(watch, ...)                                               \
    _Pragma("GCC diagnostic push")                                          \
    _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")      \
    const tks_watch_config tks_config_of_##watch = {__VA_ARGS__};           \
    _Pragma("GCC diagnostic pop")                                           \
    tks_watch watch __attribute__((cleanup(tks_watch_stop)));               \
    tks_watch_start(&watch, &tks_config_of_##watch)
/* clang-format on */

/* How much work a scope does, beside its probe. A scope with no weight is never left out. */
enum {
    TKS_WEIGHT_NONE = 100,
    TKS_WEIGHT_LITTLE = 200,
    TKS_WEIGHT_EQUAL = 300,
    TKS_WEIGHT_MUCH = 400
};
#define TKS_UNWEIGHTED_ 0xFFFFFFFFU

TKS_API_(bool tks_watch_enter_(const char *name, uint32_t weight), (void)name; (void)weight;
         return false)
TKS_API_(void tks_watch_leave_(void), )

TKS_INLINE_ void tks_watch_end_scope_(const bool *is_entered) {
    if (*is_entered)
        tks_watch_leave_();
}

/* For the macros of events.h. The stopwatch's probes lie inside those of the trace. */
#if TKS_STOPWATCH && TKS_ENABLED
#define TKS_WATCH_BEGIN_(name) \
    (void)(TKS_CATEGORY_BUILT_ && tks_watch_enter_(name, TKS_UNWEIGHTED_))
#define TKS_WATCH_END_() (TKS_CATEGORY_BUILT_ ? tks_watch_leave_() : (void)0)
#define TKS_AND_WATCH_SCOPE_(is_built, name, weight)             \
    ;                                                            \
    const bool TKS_JOIN_(tks_watched_, __COUNTER__)              \
        __attribute__((cleanup(tks_watch_end_scope_), unused)) = \
            TKS_CATEGORY_BUILT_ && (is_built) && tks_watch_enter_(name, weight)
#else
#define TKS_WATCH_BEGIN_(name) (void)0
#define TKS_WATCH_END_() (void)0
#define TKS_AND_WATCH_SCOPE_(is_built, name, weight)
#endif

#endif
