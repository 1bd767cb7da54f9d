/* The simulated system, shared by the files of the simulator alone. */
#ifndef SIM_SYSTEM_H
#define SIM_SYSTEM_H

#include "sim/sim.h"
#include "trace/batch.h"

enum {
    STEP_LIMIT = 64,
    NESTING_LIMIT = 8,
    MUTEXES_PER_CORE = 2,
    TIMER_LEVEL = 1,
    LEVELS = 3, /* of interrupts; a higher one nests in a lower */
    QUEUE_LENGTH = 1000
};

typedef enum {
    DO_WORK,
    DO_OPEN_SPAN,
    DO_CLOSE_SPAN,
    DO_LOCK,
    DO_UNLOCK,
    DO_SLEEP,
    DO_SEND,
    DO_RECEIVE,
    DO_LOG,
    DO_COUNT,
    DO_AWAIT_RELEASE,
    DO_END_JOB,
} Action;

typedef struct {
    Action action;
    int64_t operand; /* nanoseconds, a label or the index of a mutex */
} Step;

typedef struct Mutex Mutex;

typedef struct {
    Id context, job, waker;
    int index, home, core, runs, base_priority, priority;
    bool roams, is_hidden;
    SimState state;
    Step steps[STEP_LIMIT];
    int step_count, at;
    int64_t work_left, wake_at, cpu_ns;
    int64_t period, due; /* of its timer */
    int64_t released, signalled, begun;
    GQueue release_times;
    Mutex *awaited;
    SimInterval instance, spans[NESTING_LIMIT];
    int depth;
} Task;

struct Mutex {
    Id object;
    Task *holder;
};

typedef struct {
    Id context;
    int64_t due, cost, left; /* it is active while some is left */
} Irq;

typedef struct {
    Id lane, idle;
    Task *task; /* null when idle, or when the task has left for the scheduler */
    int64_t scheduler_left;
    Irq irqs[LEVELS];
    int64_t losing_until; /* 0 when it is not losing */
    size_t loss_event;    /* in the batch */
} Core;

typedef struct {
    Source source;
    SimOptions options;
    SimTruth *truth;
    GRand *noise;
    Batch batch;
    GByteArray *args;
    Core *cores;
    Task *tasks;
    Mutex *mutexes;
    int core_count, task_count, mutex_count, losing_cores;
    Id queue, signal, flow, log, counter;
    int64_t now, events, sent, received;
    Event dropped;
} System;

/* build.c */
void system_build(System *system, Catalog *catalog);

/* kernel.c */
void system_start(System *system);
int64_t system_next_change(const System *system);
void system_pass_time(System *system, int64_t ns);
void system_act(System *system);
Irq *core_active_irq(Core *core);

/* sim.c. The event may be filled in further. */
Event *system_emit(System *system, Core *core, EventKind kind, Id id);
/* As above, for an event that tells a task's state. */
Event *system_tell(System *system, Core *core, EventKind kind, Task *task);

/* From `least` up to but not including `limit`. */
static inline int64_t pick(GRand *random, int64_t least, int64_t limit) {
    return least + (int64_t)(((uint64_t)g_rand_int(random) * (uint64_t)(limit - least)) >> 32);
}

#endif
