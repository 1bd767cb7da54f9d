/* What the files of the BTF reader share.
 *
 * BTF says separately that a process leaves a core and that another gets it, and an interrupt
 * displaces a task just as a task does. So what a core does after a departure is settled only
 * when time moves on: by then an interrupt may have come on top of the task, another task may
 * have the core, or it is idle. */
#ifndef READ_BTF_MODEL_H
#define READ_BTF_MODEL_H

#include "base/id_map.h"
#include "read/btf/lines.h"
#include "read/name_map.h"
#include "trace/batch.h"

typedef enum {
    TYPE_OTHER = 1,
    TYPE_TASK,
    TYPE_ISR,
    TYPE_RUNNABLE,
    TYPE_STIMULUS,
    TYPE_SEMAPHORE,
    TYPE_SIGNAL,
    TYPE_EVENT,
    TYPE_CORE
} TargetType;

typedef enum {
    ACTION_OTHER,
    ACTION_ACTIVATE,
    ACTION_START,
    ACTION_PREEMPT,
    ACTION_RESUME,
    ACTION_TERMINATE,
    ACTION_WAIT,
    ACTION_RELEASE,
    ACTION_POLL,
    ACTION_PARK,
    ACTION_POLL_PARKING,
    ACTION_REFUSE,
    ACTION_NOTICE, /* about a process, but no change of its state */
    ACTION_SUSPEND,
    ACTION_GET,
    ACTION_PUT,
    ACTION_REQUEST,
    ACTION_SHARE, /* shows that a semaphore admits more than one holder */
    ACTION_SET_FREQUENCY
} Action;

typedef struct Core Core;
typedef struct Entity Entity;

/* A name in the file. Each member is filled in when the entity is first used in that way. */
struct Entity {
    const char *name;
    Id label, context, job, object;
    Core *as_core;
    Core *core;       /* where it runs or last ran */
    uint32_t pending; /* instances activated and not yet terminated */
    Entity *waits_for;
    Id triggered_by; /* of a stimulus or an object: the context that last gave it, if any */
    bool is_isr, is_idle;
    uint64_t instances; /* of a runnable, so far */
    uint32_t suspended_runnables;
    uint64_t losses_before; /* Model.losses when that was last counted */

    /* The FreeRTOS dialect. */
    Entity *task; /* what a name such as [0/0004]Main stands for */
    Core *named_core;
    Entity *holder, *holds, *next_waiter;
    Entity *delayed_by; /* the mutex whose list of waiters it is on */
    EventKind parting;  /* what it does when it next leaves its core, if not EVENT_META */
    bool is_running;
};

enum {
    NESTING_LIMIT = 64
};

typedef struct {
    Entity *isr;
    bool is_displaced;
} Nested;

struct Core {
    Id lane, idle;
    Entity *task;
    bool is_task_displaced, is_idle, is_unsettled;
    Nested *interrupts; /* null until the first */
    uint32_t depth;
};

/* RTFParallella starts a runnable just before its task. */
typedef struct {
    const Entity *process;
    const Core *core;
    Id label;
} EarlyRunnable;

typedef struct {
    Catalog *catalog;
    GArray *early_runnables;
    Batch batch;
    GByteArray *args;
    GPtrArray *entities, *cores, *unsettled;
    NameMap names;
    IdMap isr_contexts; /* lane and entity's label -> context */
    Core *spare;        /* took the events that came before any core was named */
    Core *latest;       /* that model_core_near() could tell from a source */
    int64_t now;
    uint64_t losses;
    bool is_own, is_freertos;
    Entity *first_core;
} Model;

/* One line. */
typedef struct {
    Entity *source, *target;
    TargetType type;
    Action action;
    Id action_label;
    Text instance, note;
} Record;

void model_init(Model *model, Catalog *catalog);
void model_clear(Model *model);

Id model_add_entity(Model *model, Text name);
static inline Entity *model_entity(Model *model, Text name) {
    Id id = name_map_get(&model->names, name);
    if (G_UNLIKELY(!id))
        id = model_add_entity(model, name);
    return model->entities->pdata[id];
}

Id model_label(Model *model, Entity *entity);
Core *model_core(Model *model, Entity *entity);
/* The core that an event which names none is put on. */
Core *model_core_near(Model *model, const Record *record);

static inline Event *model_add(Model *model, const Core *core, EventKind kind, Id id) {
    return batch_add(&model->batch, kind, model->now, core->lane, id);
}

static inline Event *model_derive(Model *model, const Core *core, EventKind kind, Id id) {
    Event *event = model_add(model, core, kind, id);
    event->flags = EVENT_DERIVED;
    return event;
}

/* For a line that changes nothing by itself. */
static inline void model_add_meta(Model *model, const Core *core, const Record *record) {
    model_add(model, core, EVENT_META, record->action_label);
}

/* Each of these adds exactly one counted event. */
void model_take(Model *model, const Record *record);
void take_process(Model *model, const Record *record);
void take_runnable(Model *model, const Record *record);
/* False if the line is not particular to the dialect. */
bool take_freertos(Model *model, const Record *record);

/* Call before time moves on. */
void model_settle(Model *model);
void model_lose(Model *model, Core *core, LossCause cause, int64_t events);

#endif
