/* A small preemptive kernel for Cortex-M3 and up, which stands in for FreeRTOS in the demo, the
 * tests and the benchmark. It fires FreeRTOS's trace hooks in FreeRTOS's order, on structures with
 * the fields that those hooks read. It is not meant for products.
 *
 * Times are ticks. A larger task priority is more urgent. Interrupts that call a function ending
 * in _from_isr must have KERNEL_INTERRUPT_PRIORITY or a larger number, and end with
 * kernel_yield_from_isr. Every object can be named with tks_object_name. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KERNEL_TICK_HZ 1000
#define KERNEL_INTERRUPT_PRIORITY 0x40
#define KERNEL_FOREVER UINT32_MAX

typedef struct Task Task;
typedef struct Queue Queue;
typedef struct Flags Flags;
typedef struct Pipe Pipe;
typedef struct Timer Timer;

__attribute__((noreturn)) void kernel_start(void);
uint32_t kernel_ticks(void);
void kernel_yield(void);
void kernel_yield_from_isr(void);
/* No other task runs between these. Interrupts do. */
void kernel_lock(void);
void kernel_unlock(void);

/* The task is deleted when `entry` returns. */
Task *task_create(const char *name, uint32_t priority, size_t stack_bytes, void (*entry)(void));
void task_set_priority(Task *task, uint32_t priority);
void task_suspend(Task *task);
void task_resume(Task *task);
void task_delay(uint32_t ticks);
/* Moves `wake` on by `period`, and sleeps until then unless that has passed. */
void task_delay_until(uint32_t *wake, uint32_t period);
void task_notify(Task *task);
void task_notify_from_isr(Task *task);
bool task_take_notification(uint32_t timeout);

/* Items are words. */
Queue *queue_create(const char *name, uint32_t length);
bool queue_send(Queue *queue, uint32_t item, uint32_t timeout);
bool queue_send_from_isr(Queue *queue, uint32_t item);
bool queue_receive(Queue *queue, uint32_t *item, uint32_t timeout);

/* A semaphore starts empty. A task may hold one inheriting mutex at a time. */
Queue *semaphore_create(const char *name, uint32_t most);
Queue *mutex_create(const char *name, bool inherits);
bool semaphore_take(Queue *semaphore_or_mutex, uint32_t timeout);
void semaphore_give(Queue *semaphore_or_mutex);

/* An event group. A wait ends on any of the bits, and clears them. */
Flags *flags_create(void);
void flags_set(Flags *flags, uint32_t bits);
bool flags_wait(Flags *flags, uint32_t bits, uint32_t timeout);

/* A stream buffer with one reader. It counts bytes and carries none. */
Pipe *pipe_create(size_t bytes);
void pipe_write_from_isr(Pipe *pipe, size_t bytes);
size_t pipe_read(Pipe *pipe, size_t most, uint32_t timeout);

/* Repeats for ever, in the task "timers". Create timers before kernel_start. */
Timer *timer_create(const char *name, uint32_t period, void (*callback)(void));

/* Null when no block is free. */
void *heap_alloc(size_t bytes);
void heap_free(void *block);

#endif
