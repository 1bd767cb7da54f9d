/* Makes up a system from a seed. */
#include "sim/system.h"

enum {
    MILLISECOND = 1000000,
    SECTIONS = 3
};

typedef struct {
    System *system;
    Catalog *catalog;
    GRand *random;
} Builder;

static void add_step(Task *task, Action action, int64_t operand) {
    task->steps[task->step_count++] = (Step){action, operand};
}

static void add_span(const Builder *builder, Task *task, const char *name, int64_t work) {
    Label site = {.name = catalog_printf(builder->catalog, "%s%d", name, task->index),
                  .file = "tasks.c",
                  .line = (uint32_t)(100 * task->index + task->step_count)};
    add_step(task, DO_OPEN_SPAN, catalog_site(builder->catalog, site));
    add_step(task, DO_WORK, work);
}

/* Mutexes are taken in rising order, so chains form and deadlocks do not. */
static void add_locked_section(const Builder *builder, Task *task, int64_t work) {
    int outer = task->home * MUTEXES_PER_CORE + (int)pick(builder->random, 0, MUTEXES_PER_CORE);
    bool is_nested = outer + 1 < builder->system->mutex_count && pick(builder->random, 0, 2);
    add_step(task, DO_LOCK, outer);
    add_span(builder, task, "locked", is_nested ? work / 2 : work);
    if (is_nested) {
        add_step(task, DO_LOCK, outer + 1);
        add_span(builder, task, "inner", work / 2);
        add_step(task, DO_CLOSE_SPAN, 0);
        add_step(task, DO_UNLOCK, outer + 1);
    }
    add_step(task, DO_CLOSE_SPAN, 0);
    add_step(task, DO_UNLOCK, outer);
}

static void add_section(const Builder *builder, Task *task, int64_t work) {
    int64_t choice = pick(builder->random, 0, 8);
    if (choice < 4) {
        add_locked_section(builder, task, work);
    } else if (choice < 5) {
        add_step(task, DO_SLEEP, work / 2);
        add_step(task, DO_WORK, work);
    } else {
        add_span(builder, task, "outer", work / 2);
        add_span(builder, task, "filter", work / 2);
        add_step(task, DO_CLOSE_SPAN, 0);
        add_step(task, choice < 6 ? DO_LOG : DO_COUNT, 0);
        add_step(task, DO_CLOSE_SPAN, 0);
    }
}

static void write_program(const Builder *builder, Task *task, int64_t work) {
    int64_t share = work / (SECTIONS + 1);
    int slowdown = task->index == 0 ? builder->system->options.slowdown : 0;
    add_step(task, DO_AWAIT_RELEASE, 0);
    add_span(builder, task, "work", share * (100 + slowdown) / 100);
    add_step(task, DO_CLOSE_SPAN, 0);
    if (task->index < 2)
        add_step(task, task->index ? DO_RECEIVE : DO_SEND, 0);
    for (int section = 0; section < SECTIONS; section++)
        add_section(builder, task, share);
    add_step(task, DO_END_JOB, 0);
}

static void build_task(const Builder *builder, int index) {
    static const int periods_ms[] = {1, 2, 3, 5, 10};
    System *system = builder->system;
    Catalog *catalog = builder->catalog;
    const char *name = catalog_printf(catalog, "task%d", index);
    int rank = index < 2 ? 0 : (int)pick(builder->random, 0, G_N_ELEMENTS(periods_ms));
    Task *task = &system->tasks[index];
    *task = (Task){.context = catalog_add_context(catalog, CONTEXT_TASK, name, (uint64_t)index + 1),
                   .index = index,
                   .home = index % system->core_count,
                   .core = -1,
                   .state = SIM_AWAITING_RELEASE,
                   .period = (int64_t)periods_ms[rank] * MILLISECOND};
    task->priority = task->base_priority = 20 - 3 * rank - (int)pick(builder->random, 0, 4);
    task->roams = pick(builder->random, 0, 2) && system->options.migrates;
    task->due = pick(builder->random, 1, task->period);
    catalog->contexts[task->context].priority = task->priority;
    int load = system->options.load ? system->options.load : 50;
    int64_t work = task->period * load / 100 * system->core_count / system->task_count;
    if (!system->options.is_unmarked) {
        task->job = catalog_job(catalog, catalog_label(catalog, name, -1));
        catalog->jobs[task->job].period = task->period;
        catalog->jobs[task->job].deadline = task->period * 9 / 10;
    }
    write_program(builder, task, work);
}

static void build_core(const Builder *builder, int index) {
    static const char *const irq_names[LEVELS] = {"uart", "timer", "adc"};
    Catalog *catalog = builder->catalog;
    Core *core = &builder->system->cores[index];
    core->lane = catalog_add_lane(catalog, catalog_printf(catalog, "core %d", index), 0);
    core->idle =
        catalog_add_context(catalog, CONTEXT_IDLE, catalog_printf(catalog, "idle%d", index), 0);
    for (int level = 0; level < LEVELS; level++) {
        const char *name = catalog_printf(catalog, "%s%d", irq_names[level], index);
        core->irqs[level] =
            (Irq){.context = catalog_add_context(catalog, CONTEXT_ISR, name, (uint64_t)level + 16),
                  .cost = pick(builder->random, 2000, 20000) / (level + 1),
                  .due = pick(builder->random, 1, MILLISECOND)};
    }
}

void system_build(System *system, Catalog *catalog) {
    Builder builder = {system, catalog, g_rand_new_with_seed(system->options.seed)};
    int cores = (int)pick(builder.random, 1, 5);
    system->core_count = system->options.cores ? MIN(system->options.cores, SIM_CORE_LIMIT) : cores;
    system->task_count = system->core_count * 3 + (int)pick(builder.random, 0, 3);
    system->mutex_count = system->core_count * MUTEXES_PER_CORE;
    system->cores = g_new0(Core, system->core_count);
    system->tasks = g_new0(Task, system->task_count);
    system->mutexes = g_new0(Mutex, system->mutex_count);
    for (int i = 0; i < system->core_count; i++)
        build_core(&builder, i);
    for (int i = 0; i < system->mutex_count; i++)
        system->mutexes[i].object = catalog_add_object(
            catalog, OBJECT_MUTEX, catalog_printf(catalog, "mutex%d", i), (uint64_t)i + 0x100);
    for (int i = 0; i < system->task_count; i++)
        build_task(&builder, i);
    system->queue = catalog_add_object(catalog, OBJECT_QUEUE, "samples", 0x80);
    catalog->objects[system->queue].capacity = QUEUE_LENGTH;
    system->signal = catalog_add_object(catalog, OBJECT_SIGNAL, "speed", 0x90);
    system->flow = catalog_label(catalog, "sample", -1);
    system->log = catalog_label(catalog, "instance %ld", -1);
    system->counter = catalog_label(catalog, "level", -1);
    g_rand_free(builder.random);
}
