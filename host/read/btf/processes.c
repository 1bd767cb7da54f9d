/* Tasks, interrupts and their runnables. Each instance of a task or interrupt is a job. */
#include "read/btf/btf.h"
#include "read/btf/model.h"

static const char *name_of(const Model *model, const Entity *process) {
    const char *prefix = process->is_isr    ? BTF_ISR_PREFIX
                         : process->is_idle ? BTF_IDLE_PREFIX
                                            : BTF_TASK_PREFIX;
    bool is_prefixed = model->is_own && g_str_has_prefix(process->name, prefix);
    return process->name + (is_prefixed ? strlen(prefix) : 0);
}

static void introduce(Model *model, Entity *process, bool is_isr) {
    Catalog *catalog = model->catalog;
    process->is_isr = is_isr;
    process->is_idle = !is_isr && model->is_own && g_str_has_prefix(process->name, BTF_IDLE_PREFIX);
    process->label = catalog_label(catalog, name_of(model, process), -1);
    process->job = catalog_job(catalog, process->label);
    if (!is_isr)
        process->context = catalog_add_context(
            catalog, process->is_idle ? CONTEXT_IDLE : CONTEXT_TASK, name_of(model, process), 0);
}

/* The model gives an interrupt a context for each core. */
static Id isr_context(Model *model, const Core *core, const Entity *isr) {
    uint64_t key = (uint64_t)core->lane << 32 | isr->label;
    Id context = id_map_get(&model->isr_contexts, key);
    if (G_UNLIKELY(!context)) {
        context = catalog_add_context(model->catalog, CONTEXT_ISR, name_of(model, isr), 0);
        id_map_set(&model->isr_contexts, key, context);
    }
    return context;
}

static Event *mark_job(Model *model, const Core *core, const Record *record, EventKind kind) {
    Text text = record->instance;
    uint64_t instance = 0;
    Event *event = model_add(model, core, kind, record->target->job);
    if (text_take_digits(&text, &instance) && instance < INT64_MAX)
        event->value = (int64_t)instance + 1;
    if (kind == EVENT_JOB_BEGIN)
        event->other = record->target->context;
    return event;
}

static void unsettle(Model *model, Core *core) {
    if (!core->is_unsettled)
        g_ptr_array_add(model->unsettled, core);
    core->is_unsettled = true;
}

static void leave_interrupts(Model *model, Core *core, uint32_t depth) {
    for (; core->depth > depth; core->depth--)
        model_derive(model, core, EVENT_ISR_EXIT, 0);
}

static void go_idle(Model *model, Core *core) {
    if (!core->idle && !model->is_own)
        core->idle = catalog_add_context(model->catalog, CONTEXT_IDLE, "idle", 0);
    if (!core->is_idle)
        model_derive(model, core, EVENT_SWITCH, core->idle);
    core->task = NULL;
    core->is_idle = true;
}

static void begin_early_runnables(Model *model, const Entity *process) {
    GArray *early = model->early_runnables;
    for (guint i = 0; i < early->len; i++) {
        EarlyRunnable *runnable = &g_array_index(early, EarlyRunnable, i);
        if (runnable->label && (!process || runnable->process == process)) {
            model_derive(model, process ? process->core : runnable->core, EVENT_SPAN_BEGIN,
                         runnable->label);
            runnable->label = 0;
        }
    }
    if (!process)
        g_array_set_size(early, 0);
}

void model_settle(Model *model) {
    if (model->early_runnables->len)
        begin_early_runnables(model, NULL);
    for (guint i = 0; i < model->unsettled->len; i++) {
        Core *core = model->unsettled->pdata[i];
        if (!core->is_unsettled)
            continue;
        core->is_unsettled = false;
        while (core->depth && core->interrupts[core->depth - 1].is_displaced)
            leave_interrupts(model, core, core->depth - 1);
        if (!core->depth && (!core->task || core->is_task_displaced))
            go_idle(model, core);
    }
    g_ptr_array_set_size(model->unsettled, 0);
}

void model_lose(Model *model, Core *core, LossCause cause, int64_t events) {
    Event *event = model_add(model, core, EVENT_LOST, 0);
    event->detail = cause;
    event->value = events;
    model->losses++;
    *core = (Core){.lane = core->lane, .idle = core->idle, .interrupts = core->interrupts};
}

/* Its place among the core's interrupts, or their number. */
static uint32_t depth_of(const Core *core, const Entity *isr) {
    uint32_t depth = 0;
    while (depth < core->depth && core->interrupts[depth].isr != isr)
        depth++;
    return depth;
}

static void run_interrupt(Model *model, Core *core, const Record *record) {
    Entity *isr = record->target;
    uint32_t depth = depth_of(core, isr);
    if (!core->interrupts)
        core->interrupts = g_new(Nested, NESTING_LIMIT);
    if (depth == NESTING_LIMIT) {
        catalog_damage(model->catalog,
                       "at %" G_GINT64_FORMAT " ns: interrupts nest more than %d deep", model->now,
                       NESTING_LIMIT);
        model_lose(model, core, LOSS_DAMAGED, 0);
        depth = 0;
    }
    bool is_resumed = depth < core->depth && record->action != ACTION_START;
    leave_interrupts(model, core, depth + is_resumed);
    isr->context = isr_context(model, core, isr);
    if (is_resumed)
        model_add_meta(model, core, record);
    else
        model_add(model, core, EVENT_ISR_ENTER, isr->context)->flags =
            model->is_own && record->action == ACTION_RESUME ? EVENT_RESTATED : 0;
    core->interrupts[depth].isr = isr;
    core->interrupts[depth].is_displaced = false;
    core->depth = depth + 1;
}

static void run_task(Model *model, Core *core, Entity *task) {
    leave_interrupts(model, core, 0);
    if (task->core && task->core != core && task->core->task == task) {
        task->core->task = NULL;
        unsettle(model, task->core);
    }
    core->task = task;
    core->is_task_displaced = core->is_idle = false;
    model_add(model, core, EVENT_SWITCH, task->context);
}

static void block(Model *model, Core *core, const Entity *task, WaitCause cause, uint8_t flags) {
    Event *event = model_add(model, core, EVENT_BLOCK, task->context);
    event->detail = cause == WAIT_OBJECT && !task->waits_for ? WAIT_OTHER : cause;
    event->other = cause == WAIT_DONE || !task->waits_for ? 0 : task->waits_for->object;
    event->flags = flags;
    if (core->task == task && cause != WAIT_SPIN) {
        core->task = NULL;
        unsettle(model, core);
    }
}

static void run(Model *model, Core *core, const Record *record) {
    Entity *process = record->target;
    if (process->is_isr)
        run_interrupt(model, core, record);
    else
        run_task(model, core, process);
    process->core = core;
    process->is_running = true;
    if (record->action == ACTION_START)
        mark_job(model, core, record, EVENT_JOB_BEGIN)->flags = EVENT_DERIVED;
    else if (record->action == ACTION_POLL_PARKING && !process->is_isr)
        block(model, core, process, WAIT_SPIN, EVENT_DERIVED);
    begin_early_runnables(model, process);
}

static void displace(Model *model, Core *core, const Record *record) {
    uint32_t depth = depth_of(core, record->target);
    if (depth < core->depth)
        core->interrupts[depth].is_displaced = true;
    else if (core->task == record->target)
        core->is_task_displaced = true;
    unsettle(model, core);
    model_add_meta(model, core, record);
}

static void terminate(Model *model, Core *core, const Record *record) {
    Entity *process = record->target;
    process->pending -= process->pending > 0;
    process->waits_for = NULL;
    process->is_running = false;
    mark_job(model, core, record, EVENT_JOB_END);
    if (process->is_isr) {
        leave_interrupts(model, core, depth_of(core, process));
        unsettle(model, core);
        return;
    }
    block(model, core, process, WAIT_DONE, EVENT_DERIVED);
    if (process->pending)
        model_derive(model, core, EVENT_READY, process->context)->other = process->context;
}

static void activate(Model *model, const Record *record) {
    Entity *process = record->target;
    Core *core = model_core_near(model, record);
    Id waker = record->source->context ? record->source->context : record->source->triggered_by;
    mark_job(model, core, record, EVENT_JOB_RELEASE);
    if (!process->pending++ && !process->is_isr && !process->is_running)
        model_derive(model, core, EVENT_READY, process->context)->other =
            waker ? waker : process->context;
}

/* A release names only the core. Our own files have it where the waker was running. */
static Id releaser_of(const Model *model, const Entity *process) {
    if (process->waits_for && process->waits_for->triggered_by)
        return process->waits_for->triggered_by;
    return model->is_own ? 0 : process->context;
}

static void take_change_on_core(Model *model, const Record *record) {
    Entity *process = record->target;
    Core *core = model_core(model, record->source);
    Action action = record->action;
    if (action == ACTION_START || action == ACTION_RESUME || action == ACTION_POLL_PARKING)
        run(model, core, record);
    else if (action == ACTION_TERMINATE)
        terminate(model, core, record);
    else if (action == ACTION_PREEMPT || (process->is_isr && action == ACTION_PARK))
        displace(model, core, record);
    else if (process->is_isr)
        model_add_meta(model, core, record);
    else if (action == ACTION_RELEASE)
        model_add(model, core, EVENT_READY, process->context)->other = releaser_of(model, process);
    else
        block(model, core, process, action == ACTION_POLL ? WAIT_SPIN : WAIT_OBJECT, 0);
    if (action == ACTION_RELEASE)
        process->waits_for = NULL;
}

void take_process(Model *model, const Record *record) {
    Entity *process = record->target;
    if (G_UNLIKELY(!process->job))
        introduce(model, process, record->type == TYPE_ISR);
    if (record->action == ACTION_ACTIVATE) {
        activate(model, record);
    } else if (record->action >= ACTION_START && record->action <= ACTION_POLL_PARKING) {
        take_change_on_core(model, record);
    } else if (record->action == ACTION_REFUSE) {
        const char *name =
            catalog_printf(model->catalog, "%s: activation refused", name_of(model, process));
        model_add(model, model_core_near(model, record), EVENT_INSTANT,
                  catalog_label(model->catalog, name, -1))
            ->detail = INSTANT_GLOBAL;
    } else {
        model_add_meta(model, model_core_near(model, record), record);
    }
}

/* Whether the model takes an event on its core to be the process's own. */
static bool is_acting(const Entity *process) {
    const Core *core = process->core;
    return core && (core->depth ? core->interrupts[core->depth - 1].isr : core->task) == process;
}

/* Our own files number a runnable's instances in order, which holds across gaps too. Returns
 * whether this one is new. */
static bool note_instance(const Record *record) {
    Text text = record->instance;
    uint64_t instance = 0;
    if (!text_take_digits(&text, &instance) || instance < record->target->instances)
        return false;
    record->target->instances = instance + 1;
    return true;
}

/* A span pauses with its context by itself. But one that resumes and was not suspended began
 * before the trace did, or in a gap. */
static void pause_or_resume(Model *model, const Core *core, const Record *record, Id label) {
    Entity *process = record->source;
    if (process->losses_before != model->losses)
        process->suspended_runnables = 0;
    process->losses_before = model->losses;
    model_add_meta(model, core, record);
    bool is_new = model->is_own ? note_instance(record) : !process->suspended_runnables;
    if (record->action == ACTION_SUSPEND)
        process->suspended_runnables++;
    else if (record->action == ACTION_RESUME && !is_new)
        process->suspended_runnables -= process->suspended_runnables > 0;
    else if (record->action == ACTION_RESUME && is_acting(process))
        model_add(model, core, EVENT_SPAN_BEGIN, label)->flags = EVENT_RESTATED;
}

void take_runnable(Model *model, const Record *record) {
    Entity *process = record->source;
    Core *core = model_core_near(model, record);
    Id label = model_label(model, record->target);
    if (model->is_own && record->action == ACTION_START)
        note_instance(record);
    if (record->action == ACTION_TERMINATE) {
        model_add(model, core, EVENT_SPAN_END, label);
    } else if (record->action != ACTION_START) {
        pause_or_resume(model, core, record, label);
    } else if (is_acting(process) || model->early_runnables->len == NESTING_LIMIT) {
        model_add(model, core, EVENT_SPAN_BEGIN, label);
    } else {
        EarlyRunnable runnable = {process, core, label};
        g_array_append_val(model->early_runnables, runnable);
        model_add_meta(model, core, record);
    }
}
