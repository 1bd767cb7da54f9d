/* A seeded scheduler simulator. It shares no logic with the tool, and notes what really happened
 * from its own state, so tests can hold the tool's figures against it.
 *
 * Each task is a periodic job of the same name ("task0", ...), released in its core's timer
 * interrupt. It works inside spans, takes nested mutexes, sleeps, logs and counts. task0 feeds
 * task1 through a queue, along a flow, and writes a signal that task1 reads. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "trace/trace.h"

#define SIM_CORE_LIMIT 128

typedef struct {
    uint32_t seed;    /* chooses the tasks and their programs */
    uint32_t run;     /* chooses the noise: another run of the same system */
    int cores;        /* 0: the seed chooses 1 to 4 */
    int64_t events;   /* at least this many, lost ones included; 0 gives 10,000 */
    bool inherits;    /* a mutex's holder takes on the priority of its waiters */
    bool migrates;    /* some tasks may run on any core */
    bool loses;       /* now and then a core drops its events for a while */
    bool is_unmarked; /* no job marks */
    int slowdown;     /* percent added to the work in the span "work0" */
    int load;         /* about this percent of each core; 0 gives 50 */
} SimOptions;

typedef enum {
    SIM_READY,
    SIM_RUNNING,
    SIM_SLEEPING,
    SIM_AWAITING_RELEASE,
    SIM_AWAITING_QUEUE,
    SIM_AWAITING_MUTEX,
} SimState;

typedef struct {
    SimState state;
    int core;       /* where it runs or last ran; -1 before it has */
    int runs;       /* how often it has been given a core */
    int holder;     /* the task that holds the mutex it waits for, or -1 */
    Id waker;       /* who last woke it */
    Id context;     /* in the catalog */
    Id object;      /* what it waits for */
    Id span;        /* the label of the innermost, or 0 */
    bool is_hidden; /* a loss has left the trace with no word of this state */
} SimTaskView;

typedef struct {
    Id context; /* what runs: a task, an interrupt or idle; 0 in the scheduler */
    bool is_losing;
} SimCoreView;

/* A stretch in which nothing changed. */
typedef struct {
    int64_t begin, end;
    SimTaskView *tasks;
    SimCoreView *cores;
} SimScene;

/* A finished job instance, or a finished span (whose release is its begin). */
typedef struct {
    int task;
    Id label;
    int64_t number, release, begin, end, cpu_ns;
} SimInterval;

/* Grows with the trace, so ask for it only on short ones. */
typedef struct {
    int core_count, task_count;
    int64_t events, lost_events; /* events that were kept, and that were not */
    GArray *scenes;              /* SimScene */
    GArray *jobs, *spans;        /* SimInterval, in order of their ends */
} SimTruth;

/* Streams in constant memory if `truth` is null. Otherwise the first reading fills it. */
Trace *sim_trace(SimOptions options, SimTruth *truth);

/* Writes the trace as a .tks file. */
bool sim_save(SimOptions options, const char *path, GError **error);

/* The first scene that ends after `time`; the later ones follow it in memory. */
const SimScene *sim_scene_at(const SimTruth *truth, int64_t time);

void sim_truth_clear(SimTruth *truth);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimTruth, sim_truth_clear)

#endif
