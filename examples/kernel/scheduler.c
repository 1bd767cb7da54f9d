/* Who runs, who waits, and the passing of ticks. */
#include "inner.h"

Task *volatile pxCurrentTCB;
Task *kernel_tasks;
volatile uint32_t uxSchedulerSuspended;
bool xSchedulerRunning;
volatile uint32_t kernel_deleted_tasks;

static volatile uint32_t ticks;
static uint32_t pending_ticks;
static bool is_switch_pending;

#define EACH_TASK(task) for (Task * (task) = kernel_tasks; task; (task) = (task)->next)

uint32_t kernel_ticks(void) {
    return ticks;
}

void kernel_preempt_for(const Task *task) {
    if (xSchedulerRunning && task->uxPriority > pxCurrentTCB->uxPriority)
        kernel_yield();
}

void kernel_make_ready(Task *task) {
    traceMOVED_TASK_TO_READY_STATE(task);
    task->state = TASK_READY;
}

void kernel_wake(Task *task) {
    if (!task)
        return;
    if (uxSchedulerSuspended)
        task->state = TASK_WOKEN;
    else
        kernel_make_ready(task);
    kernel_preempt_for(task);
}

Task *kernel_first_waiter(const void *object) {
    Task *first = NULL;
    EACH_TASK(task) {
        if (task->state == TASK_WAITING && task->awaited == object &&
            (!first || task->uxPriority > first->uxPriority))
            first = task;
    }
    return first;
}

void kernel_wait(const void *object, uint32_t *timeout) {
    Task *task = pxCurrentTCB;
    task->state = TASK_WAITING;
    task->awaited = object;
    task->has_timeout = *timeout != KERNEL_FOREVER;
    task->wake_tick = ticks + *timeout;
    kernel_yield();
    kernel_unmask(0);
    kernel_mask();
    int32_t left = (int32_t)(task->wake_tick - ticks);
    if (task->has_timeout)
        *timeout = left > 0 ? (uint32_t)left : 0;
}

void xTaskIncrementTick(void) {
    traceTASK_INCREMENT_TICK(ticks);
    if (uxSchedulerSuspended) {
        pending_ticks++;
        return;
    }
    ticks++;
    EACH_TASK(task) {
        if (task->state == TASK_WAITING && task->has_timeout && task->wake_tick == ticks) {
            traceMOVED_TASK_TO_READY_STATE(task);
            task->state = TASK_READY;
            kernel_preempt_for(task);
        }
    }
}

/* The search starts after the running task, so that equals take turns. */
void kernel_choose(void) {
    if (uxSchedulerSuspended) {
        is_switch_pending = true;
        return;
    }
    Task *best = NULL;
    Task *task = pxCurrentTCB;
    do {
        task = task->next ? task->next : kernel_tasks;
        if (task->state == TASK_READY && (!best || task->uxPriority > best->uxPriority))
            best = task;
    } while (task != pxCurrentTCB);
    pxCurrentTCB = best;
    traceTASK_SWITCHED_IN(); /* NOLINT(clang-analyzer-core.NullDereference): idle is always ready */
}

void kernel_lock(void) {
    uxSchedulerSuspended++;
}

void kernel_unlock(void) {
    MASKED();
    if (--uxSchedulerSuspended)
        return;
    EACH_TASK(task) {
        if (task->state == TASK_WOKEN)
            kernel_make_ready(task);
    }
    for (; pending_ticks; pending_ticks--)
        xTaskIncrementTick();
    if (is_switch_pending)
        kernel_yield();
    is_switch_pending = false;
}

#ifdef KERNEL_TICKLESS
static void sleep_until_needed(void) {
    kernel_lock();
    uint32_t idle_ticks = KERNEL_FOREVER;
    EACH_TASK(task) {
        if (task->state == TASK_WAITING && task->has_timeout &&
            task->wake_tick - ticks < idle_ticks)
            idle_ticks = task->wake_tick - ticks;
    }
    if (idle_ticks >= 2 && !pending_ticks && !is_switch_pending) {
        traceLOW_POWER_IDLE_BEGIN();
        uint32_t skipped = kernel_sleep(idle_ticks);
        ticks += skipped;
        traceINCREASE_TICK_COUNT(skipped);
        traceLOW_POWER_IDLE_END();
    }
    kernel_unlock();
}
#endif

static void free_deleted_task(void) {
    MASKED();
    Task **link = &kernel_tasks;
    while (*link && (*link)->state != TASK_DELETED)
        link = &(*link)->next;
    Task *task = *link;
    if (task) {
        *link = task->next;
        heap_free(task->pxStack);
        heap_free(task);
    }
}

static void idle(void) {
    for (;;) {
        for (; kernel_deleted_tasks; __atomic_fetch_sub(&kernel_deleted_tasks, 1, __ATOMIC_RELAXED))
            free_deleted_task();
#ifdef KERNEL_TICKLESS
        sleep_until_needed();
#endif
    }
}

void kernel_start(void) {
    kernel_mask();
    pxCurrentTCB = task_create(configIDLE_TASK_NAME, 0, 512, idle);
    kernel_choose();
    xSchedulerRunning = true;
    kernel_run_first_task();
}
