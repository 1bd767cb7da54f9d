/* Shared by the files of the job tracker alone. */
#ifndef ANALYSE_JOBS_INNER_H
#define ANALYSE_JOBS_INNER_H

#include "analyse/jobs/tracker.h"
#include "base/per_id.h"

#define NEVER INT64_MIN

/* Where the releases of a job with a period and no release marks fall. */
typedef struct {
    bool is_set;
    bool has_lapsed; /* instances may have gone by unseen */
    int64_t last_release;
    int64_t least_lateness; /* among the last `seen` instances */
    int seen;
} Grid;

/* A marked job. */
typedef struct {
    uint32_t series;
    GQueue open; /* OpenInstance, oldest first */
    void *spare; /* an OpenInstance, to save allocating each */
    Job stated;  /* from which `contract` was made */
    Contract contract;
    bool has_release_marks, has_many_contexts, is_paused;
    bool is_holding; /* until it is known whether `first` should have had a release mark */
    Instance first;
    Id context, lane, release_lane;
    int64_t next_number, last_end, last_release, release_spacing;
    Grid grid;
    bool is_alert;         /* listed in the tracker's `alert` */
    uint64_t clock_losses; /* the tracker's, when the grid last allowed for them */
} MarkedJob;

typedef struct {
    int64_t woken_at, free_at;
    const char *name; /* for which `is_named` was looked up */
    bool is_named;    /* as a job, by the user */
    bool is_in_cycle, is_stuck;
    bool awaits_lock; /* blocked on a semaphore that serves as one */
    int64_t cycles;
    Contract contract; /* from the budgets */
    Instance *cycle;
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
    const Catalog *catalog;
    const Budgets *budgets;
    const char *followed;
    GArray *listeners; /* Listening */
    GArray *jobs;      /* MarkedJob */
    GArray *alert;     /* Id: the jobs that a gap can change, being open or marked since the last */
    uint64_t clock_losses; /* on cores; each one voids every grid */
    GArray *workers;       /* Worker, for each context */
    GArray *semaphores;    /* SemaphoreUse, for each object */
    uint32_t series_count;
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

/* tracker.c. Between the two calls, the instance's usage holds the context's totals. */
void instance_begin(const Worker *worker, const Machine *machine, Instance *instance);
void instance_end(const Machine *machine, Instance *instance);

/* marks.c */
void marks_take_event(void *data, const Machine *machine, const Event *event);
void marks_end_gap(void *data, const Machine *machine, const Gap *gap);
void marks_finish(JobTracker *tracker, const Machine *machine);
void marks_free(JobTracker *tracker);

/* grid.c. The release of an instance that begins now, and how many before it were skipped. */
int64_t grid_release(Grid *grid, int64_t period, int64_t last_end, int64_t woken_at, int64_t now,
                     int64_t *skipped);

/* A job that stood still for this share of its period had no release waiting. */
enum {
    REST_DIVISOR = 8
};

#endif
