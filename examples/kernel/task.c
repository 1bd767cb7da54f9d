/* Tasks and their notifications. */
#include "inner.h"

static void delete_this_task(void) {
    MASKED();
    traceTASK_DELETE(pxCurrentTCB);
    pxCurrentTCB->state = TASK_DELETED;
    kernel_deleted_tasks++;
    kernel_yield();
}

static void prvAddNewTaskToReadyList(Task *task) {
    kernel_tasks = task;
    traceTASK_CREATE(task);
    traceMOVED_TASK_TO_READY_STATE(task);
    kernel_preempt_for(task);
}

Task *task_create(const char *name, uint32_t priority, size_t stack_bytes, void (*entry)(void)) {
    uint32_t *stack = heap_alloc(stack_bytes);
    Task *task = heap_alloc(sizeof *task);
    uint32_t *top = stack + stack_bytes / 4;
    for (uint32_t *word = stack; word < top; word++)
        *word = 0xA5A5A5A5;
    MASKED();
    *task = (Task){.saved_stack = kernel_first_frame(top, entry, delete_this_task),
                   .next = kernel_tasks,
                   .pcTaskName = name,
                   .uxPriority = priority,
                   .uxBasePriority = priority,
                   .pxStack = stack,
                   .pxEndOfStack = top - 2};
    prvAddNewTaskToReadyList(task);
    return task;
}

void task_set_priority(Task *task, uint32_t priority) {
    MASKED();
    traceTASK_PRIORITY_SET(task, priority);
    if (task->uxPriority == task->uxBasePriority || priority > task->uxPriority)
        task->uxPriority = priority;
    task->uxBasePriority = priority;
    if (task->state == TASK_READY)
        kernel_make_ready(task);
    kernel_yield();
}

void task_suspend(Task *task) {
    MASKED();
    traceTASK_SUSPEND(task);
    task->state = TASK_SUSPENDED;
    kernel_yield();
}

void task_resume(Task *task) {
    MASKED();
    if (task->state == TASK_SUSPENDED)
        kernel_wake(task);
}

void task_delay(uint32_t ticks) {
    MASKED();
    traceTASK_DELAY();
    kernel_wait(NULL, &ticks);
}

void task_delay_until(uint32_t *wake, uint32_t period) {
    MASKED();
    *wake += period;
    uint32_t ticks = *wake - kernel_ticks();
    if ((int32_t)ticks > 0) {
        traceTASK_DELAY_UNTIL(*wake);
        kernel_wait(NULL, &ticks);
    }
}

static void notify(Task *task) {
    task->notifications++;
    kernel_wake(kernel_first_waiter(task));
}

void task_notify(Task *task) {
    const Task *pxTCB = task;
    MASKED();
    traceTASK_NOTIFY(0);
    notify(task);
}

void task_notify_from_isr(Task *task) {
    const Task *pxTCB = task;
    MASKED();
    traceTASK_NOTIFY_GIVE_FROM_ISR(0);
    notify(task);
}

bool task_take_notification(uint32_t timeout) {
    MASKED();
    Task *task = pxCurrentTCB;
    if (!task->notifications && timeout) {
        traceTASK_NOTIFY_WAIT_BLOCK(0);
        kernel_wait(task, &timeout);
    }
    traceTASK_NOTIFY_WAIT(0);
    bool is_notified = task->notifications;
    task->notifications -= is_notified;
    return is_notified;
}
