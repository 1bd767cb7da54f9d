/* Runs the system as a source of events, loses some of them, and notes the truth. */
#include "sim/system.h"

enum {
    DEFAULT_EVENTS = 10000,
    CHANGES_PER_LOSS = 300,
    LONGEST_LOSS_NS = 300000
};

Event *system_emit(System *system, Core *core, EventKind kind, Id id) {
    system->events++;
    if (system->truth)
        ++*(core->losing_until ? &system->truth->lost_events : &system->truth->events);
    if (!core->losing_until)
        return batch_add(&system->batch, kind, system->now, core->lane, id);
    system->batch.events[core->loss_event].value++;
    return &system->dropped;
}

Event *system_tell(System *system, Core *core, EventKind kind, Task *task) {
    task->is_hidden = core->losing_until != 0;
    return system_emit(system, core, kind, task->context);
}

static Event *restate(System *system, const Core *core, EventKind kind, Id id) {
    Event *event = batch_add(&system->batch, kind, system->now, core->lane, id);
    event->flags = EVENT_RESTATED;
    return event;
}

/* Anything may have happened to a task that another core's events do not show running. */
static void hide_tasks(System *system) {
    for (Task *task = system->tasks; task < system->tasks + system->task_count; task++)
        task->is_hidden = task->state != SIM_RUNNING || system->cores[task->core].losing_until;
}

static void end_loss(System *system, Core *core) {
    core->losing_until = 0;
    system->losing_cores--;
    hide_tasks(system);
    Id nobody = core->scheduler_left ? 0 : core->idle;
    restate(system, core, EVENT_SWITCH, core->task ? core->task->context : nobody);
    if (core->task && core->scheduler_left)
        restate(system, core, EVENT_ISR_EXIT, 0)->detail = ISR_TO_SCHEDULER;
    for (int level = 0; level < LEVELS; level++)
        if (core->irqs[level].left)
            restate(system, core, EVENT_ISR_ENTER, core->irqs[level].context);
}

static void change_losses(System *system) {
    for (Core *core = system->cores; core < system->cores + system->core_count; core++)
        if (core->losing_until && core->losing_until <= system->now)
            end_loss(system, core);
    Core *core = &system->cores[pick(system->noise, 0, system->core_count)];
    if (pick(system->noise, 0, CHANGES_PER_LOSS) || core->losing_until ||
        system->batch.count >= BATCH_EVENTS)
        return;
    core->losing_until = system->now + pick(system->noise, 1, LONGEST_LOSS_NS);
    core->loss_event = system->batch.count;
    system->losing_cores++;
    batch_add(&system->batch, EVENT_LOST, system->now, core->lane, 0);
    hide_tasks(system);
}

static SimTaskView view_task(const System *system, const Task *task) {
    const Mutex *mutex = task->awaited;
    Id queue = task->state == SIM_AWAITING_QUEUE ? system->queue : 0;
    return (SimTaskView){.state = task->state,
                         .core = task->core,
                         .runs = task->runs,
                         .waker = task->waker,
                         .holder = mutex && mutex->holder ? mutex->holder->index : -1,
                         .context = task->context,
                         .object = mutex ? mutex->object : queue,
                         .span = task->depth ? task->spans[task->depth - 1].label : 0,
                         .is_hidden = task->is_hidden ||
                                      (system->losing_cores && task->state != SIM_RUNNING)};
}

static void note_scene(System *system, int64_t ns) {
    SimScene scene = {system->now, system->now + ns, g_new(SimTaskView, system->task_count),
                      g_new(SimCoreView, system->core_count)};
    for (int i = 0; i < system->task_count; i++)
        scene.tasks[i] = view_task(system, &system->tasks[i]);
    for (int i = 0; i < system->core_count; i++) {
        Core *core = &system->cores[i];
        const Irq *irq = core_active_irq(core);
        Id beneath = core->task ? core->task->context : core->idle;
        scene.cores[i].context = irq ? irq->context : core->scheduler_left ? 0 : beneath;
        scene.cores[i].is_losing = core->losing_until != 0;
    }
    g_array_append_val(system->truth->scenes, scene);
}

/* A batch stays open during a loss, whose event counts what is dropped. */
static size_t sim_next(Source *source, Event **events) {
    System *system = (System *)source;
    batch_empty(&system->batch);
    if (!system->events)
        system_start(system);
    while (system->losing_cores ||
           (system->batch.count < BATCH_EVENTS && system->events < system->options.events)) {
        int64_t ns = system_next_change(system);
        if (system->truth)
            note_scene(system, ns);
        system_pass_time(system, ns);
        if (system->options.loses)
            change_losses(system);
        system_act(system);
    }
    source->progress = (double)system->events / (double)system->options.events;
    *events = system->batch.events;
    return system->batch.count;
}

static void sim_close(Source *source) {
    System *system = (System *)source;
    for (int i = 0; i < system->task_count; i++)
        g_queue_clear(&system->tasks[i].release_times);
    batch_clear(&system->batch);
    g_byte_array_unref(system->args);
    g_rand_free(system->noise);
    g_free(system->cores);
    g_free(system->tasks);
    g_free(system->mutexes);
    g_free(system);
}

typedef struct {
    SimOptions options;
    SimTruth *truth; /* until the first reading takes it */
} Request;

static Source *sim_open(void *data, Catalog *catalog, G_GNUC_UNUSED GError **error) {
    Request *request = data;
    const guint32 seeds[] = {request->options.seed, request->options.run};
    System *system = g_new0(System, 1);
    system->source = (Source){.next = sim_next, .close = sim_close};
    system->options = request->options;
    system->truth = g_steal_pointer(&request->truth);
    system->noise = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    system->args = g_byte_array_new();
    system_build(system, catalog);
    if (system->truth)
        *system->truth = (SimTruth){.core_count = system->core_count,
                                    .task_count = system->task_count,
                                    .scenes = g_array_new(false, false, sizeof(SimScene)),
                                    .jobs = g_array_new(false, false, sizeof(SimInterval)),
                                    .spans = g_array_new(false, false, sizeof(SimInterval))};
    return &system->source;
}

Trace *sim_trace(SimOptions options, SimTruth *truth) {
    options.events = options.events ? options.events : DEFAULT_EVENTS;
    Request request = {options, truth};
    return trace_new((TraceOrigin){sim_open, g_free, g_memdup2(&request, sizeof request)}, NULL);
}

const SimScene *sim_scene_at(const SimTruth *truth, int64_t time) {
    const SimScene *scene = (const SimScene *)truth->scenes->data;
    for (guint count = truth->scenes->len; count; count /= 2) {
        if (scene[count / 2].end <= time)
            scene += count-- / 2 + 1;
    }
    return scene;
}

void sim_truth_clear(SimTruth *truth) {
    if (!truth->scenes)
        return;
    for (guint i = 0; i < truth->scenes->len; i++) {
        g_free(g_array_index(truth->scenes, SimScene, i).tasks);
        g_free(g_array_index(truth->scenes, SimScene, i).cores);
    }
    g_array_unref(truth->scenes);
    g_array_unref(truth->jobs);
    g_array_unref(truth->spans);
    *truth = (SimTruth){0};
}
