/* Finds the instances of jobs and frames. A job is either marked in the trace, or is a task whose
 * instances run from being made ready to blocking on anything but a lock. Tasks count as jobs
 * until the first mark is seen, threads also until the first span, and either throughout if it is
 * named. */
#ifndef ANALYSE_JOBS_TRACKER_H
#define ANALYSE_JOBS_TRACKER_H

#include "analyse/check/budgets.h"
#include "machine/machine.h"

typedef enum {
    FATE_DONE,       /* the only fate that statistics may use */
    FATE_CROSSED,    /* its release and end are known, with a gap between them */
    FATE_LOST,       /* a gap hid the rest; `end` is where that began */
    FATE_UNFINISHED, /* `end` is when the trace ended, or the job began again */
    FATE_SKIPPED,    /* released while another waited, and never run; `end` is when that showed */
    FATE_NO_RELEASE, /* released before the trace or in a gap; `release` is its begin */
} Fate;

#define NOT_BEGUN INT64_MAX

/* Of the context, between an instance's begin and its end. */
typedef struct {
    int64_t net_ns; /* on a processor, spinning included and interrupts left out */
    int64_t ready_ns, waiting_ns, polling_ns;
    int64_t preemptions; /* by a task or an interrupt */
} Usage;

typedef struct {
    Id job;          /* 0 for a task's cycle */
    uint32_t series; /* a small number that the instances of one job share */
    Id context;      /* who did it, or would have; 0 when not known */
    Id lane;
    Fate fate;
    bool is_implied; /* the release was worked out from the period */
    bool is_stuck;   /* unfinished, and waiting for a mutex when the trace ended */
    bool follows_pause;
    bool is_passed_on; /* a flow or an asynchronous span, whose `context` is the one that ends it */
    int64_t number;    /* as marked, or else counted from 0 */
    int64_t count;     /* above 1 when the releases that followed shared its fate */
    int64_t release, begin, end;
    int64_t free_at; /* when its context finished the job before it */
    union {
        uint64_t gap_edges; /* the machine's, at its end */
        int64_t key;        /* of one that is passed on */
    };
    Contract contract;
    Usage usage;
} Instance;

static inline int64_t instance_response(const Instance *instance) {
    return instance->end - instance->release;
}

/* A response equal to the deadline meets it. */
static inline bool instance_is_miss(const Instance *instance) {
    return instance->contract.deadline &&
           (instance->fate == FATE_SKIPPED ||
            instance_response(instance) > instance->contract.deadline);
}

const char *instance_name(const Catalog *catalog, const Instance *instance);

typedef struct JobTracker JobTracker;
typedef void InstanceListener(void *data, const Machine *machine, const Instance *instance);

/* Observes the machine and tells of each instance once its fate is known. The budgets may be
 * null; their contracts override the trace's, and they must outlive the tracker. */
JobTracker *job_tracker_start(Machine *machine, const Budgets *budgets, InstanceListener *listener,
                              void *data);
/* Adds a listener to a tracker, which may have been started with none. Each user frees it. */
JobTracker *job_tracker_share(JobTracker *tracker, InstanceListener *listener, void *data);
/* Makes jobs of the tasks that match, whatever else the trace has. The pattern must outlive it. */
void job_tracker_follow(JobTracker *tracker, const char *task);
/* Call after machine_finish(), for the instances that are still open. */
void job_tracker_finish(JobTracker *tracker, const Machine *machine);
/* Adds restated marks for the instances released and not ended, so that in a part of the trace
 * later marks pair as they do in the whole. */
void job_tracker_restate(const JobTracker *tracker, const Machine *machine, int64_t time,
                         Batch *batch);
/* Likewise, a restated end for each job whose period implies its releases, to keep their phase. */
void job_tracker_restate_periods(const JobTracker *tracker, const Machine *machine, int64_t time,
                                 Batch *batch);
void job_tracker_free(JobTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobTracker, job_tracker_free)

/* False for a task's cycle that was told before marks or spans turned up, and is no job after all.
 */
bool job_tracker_counts(const JobTracker *tracker, const Instance *instance);
/* The contract of a marked job. The deadline is the period unless it is stated. */
Contract job_contract(const Catalog *catalog, const Budgets *budgets, Id job);

#endif
