/* ThreadX's execution hooks. A thread's handle is its address. */
#if defined(TX_INCLUDE_USER_DEFINE_FILE) && __has_include("tx_api.h")
#include "tx_api.h"
#endif

#ifdef TICKSCOPE_THREADX_H
#include "../name_once.h"

extern TX_THREAD *_tx_thread_current_ptr, *_tx_thread_execute_ptr;

void _tx_execution_initialize(void);
void _tx_execution_thread_enter(void);
void _tx_execution_thread_exit(void);
void _tx_execution_isr_enter(void);
void _tx_execution_isr_exit(void);

TKS_PRIVATE_ void tks_threadx_wait(const void *object, tks_type type, const char *name,
                                   const TX_THREAD *holder) {
    if (tks_swap_name(object, name) != name)
        tks_port_identify(TKS_KIND_NAME, type, (uintptr_t)object, TKS_NO_DETAIL, name);
    tks_object_wait((uintptr_t)object, holder ? (uintptr_t)holder : TKS_NO_TASK);
}

TKS_PRIVATE_ void tks_threadx_block(const TX_THREAD *thread, unsigned state) {
    const void *object = thread->tx_thread_suspend_control_block;
    const TX_MUTEX *mutex = object;
    if (state == TX_MUTEX_SUSP)
        tks_threadx_wait(mutex, TKS_TYPE_MUTEX, mutex->tx_mutex_name, mutex->tx_mutex_owner);
    else if (state == TX_QUEUE_SUSP)
        tks_threadx_wait(object, TKS_TYPE_QUEUE, ((const TX_QUEUE *)object)->tx_queue_name, NULL);
    else if (state == TX_SEMAPHORE_SUSP)
        tks_threadx_wait(object, TKS_TYPE_SEMAPHORE,
                         ((const TX_SEMAPHORE *)object)->tx_semaphore_name, NULL);
    else if (state == TX_EVENT_FLAG)
        tks_threadx_wait(object, TKS_TYPE_EVENT_GROUP,
                         ((const TX_EVENT_FLAGS_GROUP *)object)->tx_event_flags_group_name, NULL);
    else
        tks_task_block((uintptr_t)thread, state == TX_SLEEP       ? TKS_BLOCK_DELAY
                                          : state == TX_SUSPENDED ? TKS_BLOCK_SUSPENDED
                                                                  : TKS_BLOCK_OTHER);
}

/* Most handlers record no entry, and only a Cortex-M can tell that one is running. */
TKS_INLINE_ void tks_threadx_ready(const TX_THREAD *thread) {
#ifdef __ARM_ARCH_PROFILE
    if (TKS_THIS_ISR()) {
        tks_task_ready_by_isr((uintptr_t)thread, TKS_THIS_ISR());
        return;
    }
#endif
    tks_task_ready((uintptr_t)thread);
}

TKS_INLINE_ void tks_threadx_priority(const TX_THREAD *thread) {
    if (thread->tx_thread_priority == thread->tx_thread_user_priority)
        tks_task_priority((uintptr_t)thread, (int32_t)thread->tx_thread_priority);
    else
        tks_task_inherit((uintptr_t)thread, (int32_t)thread->tx_thread_priority);
}

/* Called masked. Nothing reports a creation, so a thread is met when it becomes ready. The kernel
 * changes a priority by suspending the thread and resuming it, with the new priority in place by
 * then. */
void tks_threadx_state_(const TX_THREAD *thread, unsigned state) {
    static const TX_THREAD *reprioritised;
    if (state == TX_READY) {
        tks_meet_thread(thread, TKS_TYPE_TASK, thread->tx_thread_name,
                        (int32_t)thread->tx_thread_priority);
        if (thread == reprioritised) {
            tks_threadx_priority(thread);
            reprioritised = NULL;
        } else if (tks_this_core()->task != TKS_NO_TASK) { /* scheduling has begun */
            tks_threadx_ready(thread);
        }
    } else if (state == TX_PRIORITY_CHANGE) {
        reprioritised = thread;
    } else if (state == TX_COMPLETED || state == TX_TERMINATED) {
        tks_end_thread(thread);
    } else {
        tks_threadx_block(thread, state);
    }
}

void _tx_execution_initialize(void) {
    tks_low_priority_first();
#ifdef __ARM_ARCH_PROFILE
    tks_isr_name(15, "SysTick");
#endif
}

/* There is no idle thread: the scheduler waits between this and the next entry. */
void _tx_execution_thread_exit(void) {
    if (!_tx_thread_execute_ptr)
        tks_idle();
}

void _tx_execution_thread_enter(void) {
    tks_task_switch((uintptr_t)_tx_thread_current_ptr);
}

void _tx_execution_isr_enter(void) {
    TKS_ISR_ENTER();
}

void _tx_execution_isr_exit(void) {
    TKS_ISR_EXIT();
}

#endif
