/* What the kernel's files share. Names in FreeRTOS's style are those that its hooks refer to.
 *
 *   -DKERNEL_V10       fires none of the interrupt hooks that V11 added
 *   -DKERNEL_TICKLESS  the idle task sleeps through ticks */
#ifndef KERNEL_INNER_H
#define KERNEL_INNER_H

#include "kernel.h"

#define configUSE_MUTEXES 1
#define configTICK_RATE_HZ KERNEL_TICK_HZ
#define configIDLE_TASK_NAME "IDLE"
#include <tickscope_freertos.h>

#ifdef KERNEL_V10
#undef traceISR_ENTER
#undef traceISR_EXIT
#undef traceISR_EXIT_TO_SCHEDULER
#endif
#ifndef traceISR_ENTER
#define traceISR_ENTER() ((void)0)
#define traceISR_EXIT() ((void)0)
#define traceISR_EXIT_TO_SCHEDULER() ((void)0)
#endif

typedef enum {
    TASK_READY,
    TASK_WAITING,
    TASK_WOKEN, /* while the scheduler was locked */
    TASK_SUSPENDED,
    TASK_DELETED
} TaskState;

struct Task {
    uint32_t *saved_stack; /* first, for the switch */
    Task *next;
    TaskState state;
    const void *awaited;
    bool has_timeout;
    uint32_t wake_tick;
    uint32_t notifications;
    const char *pcTaskName;
    uint32_t uxPriority, uxBasePriority, uxTaskNumber;
    uint32_t *pxStack, *pxEndOfStack;
};

struct Queue {
    uint32_t *uxQueueType; /* the items, or null for a mutex */
    volatile uint32_t uxMessagesWaiting;
    uint32_t uxLength, uxQueueNumber;
    uint8_t ucQueueType;
    bool inherits;
    uint32_t first;
    Task *holder;
};
#define queueQUEUE_IS_MUTEX NULL

extern Task *volatile pxCurrentTCB;
extern Task *kernel_tasks;
extern volatile uint32_t uxSchedulerSuspended;
extern bool xSchedulerRunning;
extern volatile uint32_t kernel_deleted_tasks; /* that the idle task has yet to free */

/* scheduler.c. All are called masked. */
void kernel_preempt_for(const Task *task);
void kernel_make_ready(Task *task);
void kernel_wake(Task *task); /* and asks for a switch if it is more urgent */
Task *kernel_first_waiter(const void *object);
/* Unmasks while it waits. Takes the time that passed off `timeout`. */
void kernel_wait(const void *object, uint32_t *timeout);
void xTaskIncrementTick(void);
void kernel_choose(void);

/* port.c */
uint32_t kernel_mask(void);
void kernel_unmask(uint32_t key);
uint32_t *kernel_first_frame(uint32_t *top, void (*entry)(void), void (*on_return)(void));
__attribute__((noreturn)) void kernel_run_first_task(void);
/* Sleeps until an interrupt, or for `ticks`. Returns the ticks that no interrupt has counted. */
uint32_t kernel_sleep(uint32_t ticks);

TKS_INLINE_ void kernel_end_masked_(const uint32_t *key) {
    kernel_unmask(*key);
}

/* Masks the kernel's interrupts to the end of the block. */
#define MASKED() \
    const uint32_t mask_key __attribute__((cleanup(kernel_end_masked_), unused)) = kernel_mask()

#endif
