/* A fixed-priority preemptive kernel, with nested interrupts and a scheduler that takes time. */
#include "sim/system.h"

enum {
    SCHEDULER_NS = 1500,
    IRQ_SPACING_NS = 1200000
};

/* Within a tenth, and once in a hundred times up to three times as long. */
static int64_t vary(System *system, int64_t ns) {
    int64_t percent = pick(system->noise, 0, 100) ? 110 : 300;
    return pick(system->noise, ns * 9 / 10, ns * percent / 100) + 1;
}

Irq *core_active_irq(Core *core) {
    for (int level = LEVELS; level--;)
        if (core->irqs[level].left)
            return &core->irqs[level];
    return NULL;
}

static void wake(System *system, Core *core, Task *task, Id waker) {
    task->waker = waker;
    task->state = SIM_READY;
    task->awaited = NULL;
    system_tell(system, core, EVENT_READY, task);
}

static void block(System *system, Core *core, SimState state, WaitCause cause, Id object) {
    Task *task = core->task;
    task->state = state;
    core->task = NULL;
    core->scheduler_left = vary(system, SCHEDULER_NS);
    Event *event = system_tell(system, core, EVENT_BLOCK, task);
    event->detail = (uint8_t)cause;
    event->other = object;
}

static Task *first_waiter(System *system, const Mutex *mutex, const Task *holder) {
    Task *first = NULL;
    for (Task *task = system->tasks; task < system->tasks + system->task_count; task++)
        if (task->awaited &&
            (task->awaited == mutex || (holder && task->awaited->holder == holder)) &&
            (!first || task->priority > first->priority))
            first = task;
    return first;
}

static void inherit(System *system, Core *core, Task *task) {
    for (; task && system->options.inherits; task = task->awaited ? task->awaited->holder : NULL) {
        const Task *waiter = first_waiter(system, NULL, task);
        int priority = MAX(task->base_priority, waiter ? waiter->priority : 0);
        if (priority == task->priority)
            return;
        task->priority = priority;
        Event *event = system_emit(system, core, EVENT_PRIORITY, task->context);
        event->value = priority;
        event->detail = priority != task->base_priority;
    }
}

static bool lock(System *system, Core *core, Mutex *mutex) {
    Task *task = core->task;
    if (mutex->holder) {
        task->awaited = mutex;
        inherit(system, core, mutex->holder);
        block(system, core, SIM_AWAITING_MUTEX, WAIT_OBJECT, mutex->object);
        return false;
    }
    mutex->holder = task;
    system_emit(system, core, EVENT_GET, mutex->object)->value = LEVEL_UNKNOWN;
    inherit(system, core, task);
    return true;
}

/* The waiter that is woken tries again when it runs, and may find the mutex taken. */
static void unlock(System *system, Core *core, Mutex *mutex) {
    mutex->holder = NULL;
    system_emit(system, core, EVENT_PUT, mutex->object)->value = LEVEL_UNKNOWN;
    Task *waiter = first_waiter(system, mutex, NULL);
    if (waiter)
        wake(system, core, waiter, core->task->context);
    inherit(system, core, core->task);
}

static void emit_flow(System *system, Core *core, FlowPhase phase, int64_t key) {
    Event *event = system_emit(system, core, EVENT_FLOW, system->flow);
    event->detail = (uint8_t)phase;
    event->value = key;
}

static void send(System *system, Core *core) {
    system_emit(system, core, EVENT_PUT, system->signal)->value = system->sent;
    if (system->sent - system->received == QUEUE_LENGTH) {
        system_emit(system, core, EVENT_FAIL, system->queue);
        return;
    }
    emit_flow(system, core, FLOW_BEGIN, ++system->sent);
    system_emit(system, core, EVENT_PUT, system->queue)->value = system->sent - system->received;
    if (system->tasks[1].state == SIM_AWAITING_QUEUE)
        wake(system, core, &system->tasks[1], core->task->context);
}

static bool receive(System *system, Core *core) {
    if (system->sent == system->received) {
        block(system, core, SIM_AWAITING_QUEUE, WAIT_OBJECT, system->queue);
        return false;
    }
    emit_flow(system, core, FLOW_END, ++system->received);
    system_emit(system, core, EVENT_GET, system->queue)->value = system->sent - system->received;
    system_emit(system, core, EVENT_GET, system->signal)->value = LEVEL_UNKNOWN;
    return true;
}

static void mark(System *system, Core *core, EventKind kind, const Task *task, int64_t count) {
    if (task->job)
        system_emit(system, core, kind, task->job)->value = count;
}

static SimInterval open_interval(const System *system, const Task *task, Id label) {
    return (SimInterval){task->index, label, 0, system->now, system->now, 0, -task->cpu_ns};
}

static void close_interval(const System *system, const Task *task, SimInterval interval) {
    interval.end = system->now;
    interval.cpu_ns += task->cpu_ns;
    if (system->truth)
        g_array_append_val(interval.label ? system->truth->spans : system->truth->jobs, interval);
}

static bool begin_job(System *system, Core *core) {
    Task *task = core->task;
    if (task->begun == task->signalled) {
        block(system, core, SIM_AWAITING_RELEASE, WAIT_DONE, 0);
        return false;
    }
    task->instance = open_interval(system, task, 0);
    task->instance.number = task->begun++;
    task->instance.release = (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&task->release_times));
    mark(system, core, EVENT_JOB_BEGIN, task, task->begun);
    return true;
}

static void write_log(System *system, Core *core) {
    args_reset(system->args);
    args_add_integer(system->args, "", ARG_INT, core->task->instance.number);
    system_emit(system, core, EVENT_LOG, system->log)->args =
        batch_keep_args(&system->batch, system->args->data);
}

/* False if the task must try the step again after a wait. */
static bool take_step(System *system, Core *core, Step step) {
    Task *task = core->task;
    switch (step.action) {
    case DO_WORK:
        task->work_left = vary(system, step.operand);
        break;
    case DO_OPEN_SPAN:
        task->spans[task->depth++] = open_interval(system, task, (Id)step.operand);
        system_emit(system, core, EVENT_SPAN_BEGIN, (Id)step.operand);
        break;
    case DO_CLOSE_SPAN:
        close_interval(system, task, task->spans[--task->depth]);
        system_emit(system, core, EVENT_SPAN_END, 0);
        break;
    case DO_LOCK:
        return lock(system, core, &system->mutexes[step.operand]);
    case DO_UNLOCK:
        unlock(system, core, &system->mutexes[step.operand]);
        break;
    case DO_SLEEP:
        task->wake_at = system->now + vary(system, step.operand);
        block(system, core, SIM_SLEEPING, WAIT_SLEEP, 0);
        break;
    case DO_SEND:
        send(system, core);
        break;
    case DO_RECEIVE:
        return receive(system, core);
    case DO_LOG:
        write_log(system, core);
        break;
    case DO_COUNT:
        system_emit(system, core, EVENT_COUNTER, system->counter)->value = task->begun % 100;
        break;
    case DO_AWAIT_RELEASE:
        return begin_job(system, core);
    case DO_END_JOB:
        close_interval(system, task, task->instance);
        mark(system, core, EVENT_JOB_END, task, task->begun);
    }
    return true;
}

/* The ready task that should have the core in place of its own, if any. */
static Task *challenger(System *system, const Core *core) {
    Task *best = core->task;
    for (Task *task = system->tasks; task < system->tasks + system->task_count; task++)
        if (task->state == SIM_READY && (task->roams || task->home == core - system->cores) &&
            (!best || task->priority > best->priority))
            best = task;
    return best == core->task ? NULL : best;
}

static void displace(Core *core) {
    if (core->task) {
        core->task->state = SIM_READY;
        core->task->is_hidden |= core->losing_until != 0;
    }
    core->task = NULL;
}

static void dispatch(System *system, Core *core) {
    Task *next = challenger(system, core);
    if (next) {
        displace(core);
        core->task = next;
        next->state = SIM_RUNNING;
        next->runs++;
        next->core = (int)(core - system->cores);
    }
    if (core->task)
        system_tell(system, core, EVENT_SWITCH, core->task);
    else
        system_emit(system, core, EVENT_SWITCH, core->idle);
}

/* The timer marks releases as it is entered, and wakes tasks as it is left. */
static void serve_timer(System *system, Core *core, bool is_entering) {
    int64_t due = INT64_MAX;
    for (int i = (int)(core - system->cores); i < system->task_count; i += system->core_count) {
        Task *task = &system->tasks[i];
        if (is_entering && task->due <= system->now) {
            task->due += task->period;
            g_queue_push_tail(&task->release_times, GSIZE_TO_POINTER(system->now));
            mark(system, core, EVENT_JOB_RELEASE, task, ++task->released);
        } else if (!is_entering) {
            task->signalled = task->released;
            if ((task->state == SIM_AWAITING_RELEASE && task->begun < task->signalled) ||
                (task->state == SIM_SLEEPING && task->wake_at <= system->now))
                wake(system, core, task, core->irqs[TIMER_LEVEL].context);
        }
        due = MIN(due, task->state == SIM_SLEEPING ? MIN(task->due, task->wake_at) : task->due);
    }
    core->irqs[TIMER_LEVEL].due = due;
}

static void leave_irq(System *system, Core *core, Irq *irq) {
    irq->left = 0;
    if (irq == &core->irqs[TIMER_LEVEL])
        serve_timer(system, core, false);
    bool reschedules = !core_active_irq(core) && challenger(system, core);
    system_emit(system, core, EVENT_ISR_EXIT, 0)->detail =
        reschedules ? ISR_TO_SCHEDULER : ISR_TO_INTERRUPTED;
    if (reschedules)
        core->scheduler_left = vary(system, SCHEDULER_NS);
}

static void take_irqs(System *system, Core *core) {
    for (int level = LEVELS; level-- && !core->irqs[level].left;) {
        Irq *irq = &core->irqs[level];
        if (irq->due > system->now)
            continue;
        irq->left = vary(system, irq->cost) + 1;
        irq->due = system->now + pick(system->noise, 1, IRQ_SPACING_NS);
        system_emit(system, core, EVENT_ISR_ENTER, irq->context);
        if (level == TIMER_LEVEL)
            serve_timer(system, core, true);
        return;
    }
}

static void run_task(System *system, Core *core) {
    for (Task *task = core->task; task && core->task == task && !task->work_left;) {
        if (take_step(system, core, task->steps[task->at]))
            task->at = (task->at + 1) % task->step_count;
        Irq *timer = &system->cores[task->home].irqs[TIMER_LEVEL];
        if (task->state == SIM_SLEEPING)
            timer->due = MIN(timer->due, task->wake_at);
    }
}

/* An interrupt or the scheduler is done when 1 is left, since 0 means that it is not active. */
void system_act(System *system) {
    Core *end = system->cores + system->core_count;
    for (Core *core = system->cores; core < end; core++) {
        Irq *irq = core_active_irq(core);
        if (irq && irq->left == 1) {
            leave_irq(system, core, irq);
        } else if (core->scheduler_left == 1) {
            core->scheduler_left = 0;
            dispatch(system, core);
        }
        if (!core->scheduler_left)
            take_irqs(system, core);
        if (!core->scheduler_left && !core_active_irq(core))
            run_task(system, core);
    }
    for (Core *core = system->cores; core < end; core++) {
        if (!core->scheduler_left && !core_active_irq(core) && challenger(system, core)) {
            displace(core);
            system_emit(system, core, EVENT_SWITCH, 0);
            core->scheduler_left = vary(system, SCHEDULER_NS);
        }
    }
}

int64_t system_next_change(const System *system) {
    int64_t wait = INT64_MAX;
    for (const Core *core = system->cores; core < system->cores + system->core_count; core++) {
        int64_t left = core->scheduler_left;
        for (int level = LEVELS; level-- && !left;) {
            left = core->irqs[level].left;
            if (!left)
                wait = MIN(wait, MAX(core->irqs[level].due - system->now, 0));
        }
        if (left || core->task)
            wait = MIN(wait, left ? left - 1 : core->task->work_left);
    }
    return wait;
}

void system_pass_time(System *system, int64_t ns) {
    system->now += ns;
    for (Core *core = system->cores; core < system->cores + system->core_count; core++) {
        Irq *irq = core_active_irq(core);
        if (irq) {
            irq->left -= ns;
        } else if (core->scheduler_left) {
            core->scheduler_left -= ns;
        } else if (core->task) {
            core->task->work_left -= ns;
            core->task->cpu_ns += ns;
        }
    }
}

void system_start(System *system) {
    for (Core *core = system->cores; core < system->cores + system->core_count; core++) {
        system_emit(system, core, EVENT_SWITCH, core->idle);
        serve_timer(system, core, false);
    }
    for (Task *task = system->tasks; task < system->tasks + system->task_count; task++)
        system_tell(system, &system->cores[task->home], EVENT_BLOCK, task)->detail = WAIT_DONE;
}
