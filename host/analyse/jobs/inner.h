/* Shared by the files of the job tracker alone. */
#ifndef ANALYSE_JOBS_INNER_H
#define ANALYSE_JOBS_INNER_H

#include "analyse/jobs/tracker.h"
#include "base/per_id.h"

#define NEVER INT64_MIN

/* Where the releases of a job with a period and no release marks fall. */
typedef struct {
    bool is_set;
    bool lacks_wake;  /* one begin has placed it, whose wake was before the trace or in a gap */
    bool has_lapsed;  /* instances may have gone by unseen */
    bool may_restart; /* at `restart`, a period after an overrun ended */
    int64_t last_release, restart;
    int64_t least_lateness; /* among the last `seen` instances */
    int seen;
} Grid;

typedef struct MarkedJob MarkedJob;

/* As much of an instance as is known before its end. */
typedef struct {
    int64_t release, begin, free_at;
    Usage usage; /* the context's totals at its begin */
} Cycle;

typedef struct {
    int64_t woken_at, free_at;
    const char *name; /* for which `is_named` was looked up */
    bool is_named;    /* as a job, by the user */
    bool is_in_cycle, is_stuck;
    bool awaits_lock; /* blocked on a semaphore that serves as one */
    uint32_t series;
    int64_t cycles;
    Cycle cycle;
    Contract contract; /* from the budgets */
} Worker;

/* A semaphore serves as a lock if whoever takes it has always been the one to give it back. */
typedef struct {
    Id taker;
    bool is_given_back, is_given_by_others;
} SemaphoreUse;

typedef struct {
    InstanceListener *listener;
    void *data;
} Listening;

struct JobTracker {
    const Machine *machine;
    const Catalog *catalog;
    const Budgets *budgets;
    const char *followed;
    GArray *listeners;     /* Listening */
    GArray *jobs;          /* MarkedJob *, null until its first mark */
    MarkedJob *alert;      /* the jobs that a gap can change, being open or marked since the last */
    uint64_t clock_losses; /* on cores; each one voids every grid */
    GArray *workers;       /* Worker, for each context */
    GArray *semaphores;    /* SemaphoreUse, for each object */
    uint32_t series_count, open_cycles;
    bool has_marks, has_silent_blocks, is_finished;
};

static inline Worker *worker_of(const JobTracker *tracker, Id context) {
    return per_id(tracker->workers, Worker, context);
}

static inline void instance_tell(const JobTracker *tracker, const Machine *machine,
                                 const Instance *instance) {
    for (guint i = 0; i < tracker->listeners->len; i++) {
        const Listening *told = &g_array_index(tracker->listeners, Listening, i);
        told->listener(told->data, machine, instance);
    }
}

static inline Usage usage_so_far(const Machine *machine, Id id) {
    const ContextState *context = &machine->contexts[id];
    Usage usage = {id ? machine_cpu_ns(machine, id) : machine->now, context->state_ns[STATE_READY],
                   context->state_ns[STATE_BLOCKED], context->state_ns[STATE_SPINNING],
                   context->preemptions};
    int64_t ns = machine->now - context->status.since;
    if (G_LIKELY(!ns || context->status.state == STATE_RUNNING))
        return usage;
    usage.ready_ns += context->status.state == STATE_READY ? ns : 0;
    usage.waiting_ns += context->status.state == STATE_BLOCKED ? ns : 0;
    usage.polling_ns += context->status.state == STATE_SPINNING ? ns : 0;
    return usage;
}

/* Of the context, since `then` was taken at the instance's begin. */
static inline Usage usage_since(const Machine *machine, Id context, int64_t begin,
                                const Usage *then) {
    if (G_UNLIKELY(begin == NOT_BEGUN))
        return (Usage){0};
    Usage now = usage_so_far(machine, context);
    return (Usage){now.net_ns - then->net_ns, now.ready_ns - then->ready_ns,
                   now.waiting_ns - then->waiting_ns, now.polling_ns - then->polling_ns,
                   now.preemptions - then->preemptions};
}

static inline int64_t worker_free_at(const Worker *worker) {
    return worker->free_at ? worker->free_at : NEVER;
}

/* marks.c */
void marks_observe(JobTracker *tracker, Machine *machine);
void marks_finish(JobTracker *tracker, const Machine *machine);
void marks_free(JobTracker *tracker);

/* grid.c. The release of an instance that begins now, and how many before it were skipped. */
int64_t grid_release(Grid *grid, Contract contract, int64_t last_end, int64_t woken_at,
                     int64_t running_since, int64_t now, int64_t *skipped);

/* A job that stood still for this share of its period had no release waiting. */
enum {
    REST_DIVISOR = 8
};

#endif
