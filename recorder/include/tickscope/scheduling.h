/* What a kernel, or its adapter, records: tasks, interrupts and software timers.
 *
 * A task's handle is any number or address that is unique while the task lives. One below
 * TKS_SMALL_TASKS makes its switch and ready records a single word. A larger priority is more
 * urgent. Names are copied, and may be given before tks_start. */
#ifndef TICKSCOPE_SCHEDULING_H
#define TICKSCOPE_SCHEDULING_H

#include "record.h"

/* For a kernel in which a smaller number is the more urgent. Call once. */
TKS_INLINE_ void tks_low_priority_first(void) {
    tks_port_identify(TKS_KIND_CREATE, (tks_type)(TKS_TYPE_NOTE + (int)TKS_NOTE_LOW_PRIORITY_FIRST),
                      TKS_NOTE_HANDLE(TKS_NOTE_LOW_PRIORITY_FIRST, 0U), TKS_NO_DETAIL, "");
}

/* Begins a new identity, even if the handle has been used before. */
TKS_INLINE_ void tks_task_create(tks_handle task, const char *name, int32_t priority) {
    tks_port_identify(TKS_KIND_CREATE, TKS_TYPE_TASK, task, priority, name);
}

/* The same for a task whose running means that the processor is idle. */
TKS_INLINE_ void tks_idle_task_create(tks_handle task, const char *name, int32_t priority) {
    tks_port_identify(TKS_KIND_CREATE, TKS_TYPE_IDLE_TASK, task, priority, name);
}

/* Names or renames a task that exists. */
TKS_INLINE_ void tks_task_name(tks_handle task, const char *name) {
    tks_port_identify(TKS_KIND_NAME, TKS_TYPE_TASK, task, TKS_NO_DETAIL, name);
}

TKS_INLINE_ void tks_task_exit(tks_handle task) {
    tks_port_identify(TKS_KIND_DELETE, TKS_TYPE_TASK, task, TKS_NO_DETAIL, "");
}

TKS_INLINE_ void tks_task_priority(tks_handle task, int32_t base_priority) {
    TKS_PUT_(TKS_KIND_PRIORITY, task, base_priority);
}

/* The priority at which the task now runs, on inheriting one or giving it up. */
TKS_INLINE_ void tks_task_inherit(tks_handle task, int32_t priority) {
    TKS_PUT_(TKS_KIND_INHERIT, task, priority);
}

TKS_INLINE_ void tks_put_task_(uint32_t first_small_id, tks_kind kind, tks_handle task) {
    if (__builtin_expect(task < TKS_SMALL_TASKS, 1))
        tks_port_put0(first_small_id + (uint32_t)task);
    else
        TKS_PUT_((uint32_t)kind, task);
}

TKS_INLINE_ void tks_task_ready(tks_handle task) {
    tks_put_task_(TKS_ID_READY, TKS_KIND_READY, task);
}

/* The task now runs on this core. The one before stays ready unless it has blocked or exited. */
TKS_INLINE_ void tks_task_switch(tks_handle task) {
    tks_port_running(task);
    tks_put_task_(TKS_ID_SWITCH, TKS_KIND_SWITCH, task);
}

/* The task will wait until it is made ready. For a wait on an object, see tks_object_wait. */
TKS_INLINE_ void tks_task_block(tks_handle task, tks_block_cause cause) {
    TKS_PUT_(TKS_KIND_BLOCK, task, (uint32_t)cause);
}

/* The same for the task of this core's last tks_task_switch, in a third of the room. */
TKS_INLINE_ void tks_block_self(tks_block_cause cause) {
    tks_port_put0(TKS_KIND_BLOCK_SELF + ((uint32_t)cause & 3U));
}

/* The running context signals the task, and so is the one that wakes it. */
TKS_INLINE_ void tks_task_notify(tks_handle task) {
    TKS_PUT_(TKS_KIND_NOTIFY, task);
}

/* Ready and notify, credited to an interrupt even if its entry is not recorded. */
TKS_INLINE_ void tks_task_ready_by_isr(tks_handle task, uint32_t interrupt) {
    TKS_PUT_(TKS_KIND_READY_BY_ISR, task, interrupt);
}

TKS_INLINE_ void tks_task_notify_by_isr(tks_handle task, uint32_t interrupt) {
    TKS_PUT_(TKS_KIND_NOTIFY_BY_ISR, task, interrupt);
}

/* This core has nothing to run until the next tks_task_switch. */
TKS_INLINE_ void tks_idle(void) {
    tks_port_running(TKS_IDLE);
    TKS_PUT_(TKS_KIND_IDLE);
}

TKS_INLINE_ void tks_scheduler_tick(uint32_t count) {
    TKS_PUT_(TKS_KIND_TICK, count);
}

TKS_INLINE_ void tks_scheduler_lock(void) {
    TKS_PUT_(TKS_KIND_SCHEDULER_LOCK);
}

TKS_INLINE_ void tks_scheduler_unlock(void) {
    TKS_PUT_(TKS_KIND_SCHEDULER_UNLOCK);
}

/* Interrupts nest. Numbers are taken modulo TKS_INTERRUPTS. */
TKS_INLINE_ void tks_isr_name(uint32_t number, const char *name) {
    tks_port_identify(TKS_KIND_NAME, TKS_TYPE_ISR, number % TKS_INTERRUPTS, TKS_NO_DETAIL, name);
}

TKS_INLINE_ void tks_isr_enter(uint32_t number) {
    tks_port_put0(TKS_ID_ISR_ENTER + number % TKS_INTERRUPTS);
}

TKS_INLINE_ void tks_isr_exit(uint32_t number) {
    tks_port_put0(TKS_ID_ISR_EXIT + number % TKS_INTERRUPTS);
}

/* An exit after which the scheduler runs, and not the interrupted task. */
TKS_INLINE_ void tks_isr_exit_to_scheduler(uint32_t number) {
    tks_port_put0(TKS_ID_ISR_EXIT_TO_SCHEDULER + number % TKS_INTERRUPTS);
}

/* The same for the handler that is running, whose number the processor knows. Firmware only. */
#ifdef TKS_FIRMWARE_
#define TKS_THIS_ISR() tks_cpu_interrupt()
#else
#define TKS_THIS_ISR() 0U
#endif
#define TKS_ISR_ENTER() tks_isr_enter(TKS_THIS_ISR())
#define TKS_ISR_EXIT() tks_isr_exit(TKS_THIS_ISR())

/* A software timer's callback, as a span with the name given to tks_object_create. */
TKS_INLINE_ void tks_timer_begin(tks_handle timer) {
    TKS_PUT_(TKS_KIND_TIMER_BEGIN, timer);
}

TKS_INLINE_ void tks_timer_end(void) {
    TKS_PUT_(TKS_KIND_END);
}

/* For a kernel that does not say when the callback ends. */
TKS_INLINE_ void tks_timer_fire(tks_handle timer) {
    TKS_PUT_(TKS_KIND_TIMER_FIRE, timer);
}

#endif
