/* The hooks of Zephyr's CONFIG_TRACING_USER. A thread's handle is its address. */
#ifdef CONFIG_TICKSCOPE
#include "core.h"

#include <zephyr/init.h>
#include <zephyr/kernel.h>

uint32_t tks_zephyr_buffer[CONFIG_TICKSCOPE_BUFFER_BYTES / 4];

/* The current thread, once its wait or its end is recorded. */
static const struct k_thread *tks_zephyr_stopped;

void sys_trace_thread_create_user(struct k_thread *thread) {
    tks_type type = thread->base.prio == K_IDLE_PRIO ? TKS_TYPE_IDLE_TASK : TKS_TYPE_TASK;
    tks_port_identify(TKS_KIND_CREATE, type, (uintptr_t)thread, thread->base.prio,
                      k_thread_name_get(thread));
}

void sys_trace_thread_name_set_user(struct k_thread *thread) {
    if (!thread)
        thread = k_sched_current_thread_query();
    tks_task_name((uintptr_t)thread, k_thread_name_get(thread));
}

/* The kernel never calls its tracing hook for an abort. This one is weak, since its CMSIS layer has
 * one too. A thread that ends itself does so when it is switched out. */
__attribute__((weak)) void thread_abort_hook(struct k_thread *thread) {
    if (thread != k_sched_current_thread_query() || k_is_in_isr())
        tks_task_exit((uintptr_t)thread);
}

void sys_trace_thread_suspend_user(struct k_thread *thread) {
    if (thread != k_sched_current_thread_query())
        tks_task_block((uintptr_t)thread, TKS_BLOCK_SUSPENDED);
}

void sys_trace_thread_priority_set_user(struct k_thread *thread, int priority) {
    tks_task_priority((uintptr_t)thread, priority);
}

void sys_trace_thread_sched_ready_user(struct k_thread *thread) {
    if (thread == tks_zephyr_stopped)
        tks_zephyr_stopped = NULL;
    tks_task_ready((uintptr_t)thread);
}

/* Earlier releases have no state for sleep: a sleeping thread is suspended with a timeout. */
TKS_INLINE_ bool tks_zephyr_sleeps(const struct k_thread *thread) {
#if defined(_THREAD_SLEEPING)
    return thread->base.thread_state & _THREAD_SLEEPING;
#else
    return thread->base.thread_state & _THREAD_SUSPENDED &&
           sys_dnode_is_linked(&thread->base.timeout.node);
#endif
}

/* The object waited on is known by its wait queue, which begins a semaphore or a mutex. */
TKS_PRIVATE_ void tks_zephyr_record_stop(const struct k_thread *thread) {
    uint32_t state = thread->base.thread_state;
    if (state & _THREAD_DEAD)
        tks_task_exit((uintptr_t)thread);
    else if (state & _THREAD_PENDING && thread->base.pended_on)
        tks_object_wait((uintptr_t)thread->base.pended_on, TKS_NO_TASK);
    else if (tks_zephyr_sleeps(thread))
        tks_task_block((uintptr_t)thread, TKS_BLOCK_DELAY);
    else
        tks_task_block((uintptr_t)thread,
                       state & _THREAD_PENDING ? TKS_BLOCK_OTHER : TKS_BLOCK_SUSPENDED);
}

TKS_INLINE_ bool tks_zephyr_stops(const struct k_thread *thread) {
    uint32_t state = thread ? thread->base.thread_state : _THREAD_DUMMY;
    return !(state & _THREAD_DUMMY) && thread != tks_zephyr_stopped &&
           (state & (_THREAD_DEAD | _THREAD_PENDING | _THREAD_SUSPENDED) ||
            tks_zephyr_sleeps(thread));
}

/* On Cortex-M this hook runs unmasked, and an interrupt may wake the thread at any point in it. */
void sys_trace_thread_switched_out_user(void) {
    const struct k_thread *thread = k_sched_current_thread_query();
    if (!tks_zephyr_stops(thread))
        return;
    unsigned key = irq_lock();
    if (tks_zephyr_stops(thread)) {
        tks_zephyr_stopped = thread;
        tks_zephyr_record_stop(thread);
    }
    irq_unlock(key);
}

void sys_trace_thread_switched_in_user(void) {
    tks_zephyr_stopped = NULL;
    tks_task_switch((uintptr_t)k_sched_current_thread_query());
}

/* An interrupt that comes between a wait and its switch may end that wait, and leave no sign. */
void sys_trace_isr_enter_user(void) {
    if (IS_ENABLED(CONFIG_SWAP_NONATOMIC))
        sys_trace_thread_switched_out_user();
    TKS_ISR_ENTER();
}

void sys_trace_isr_exit_user(void) {
    TKS_ISR_EXIT();
}

TKS_PRIVATE_ void tks_zephyr_keep_time(struct k_timer *timer) {
    (void)timer;
    tks_keep_time();
}

/* A tickless kernel may be silent for longer than the clock takes to wrap. */
TKS_PRIVATE_ int tks_zephyr_start(void) {
    static struct k_timer timer;
    uint32_t hz = CONFIG_TICKSCOPE_CLOCK_ADDRESS ? CONFIG_TICKSCOPE_CLOCK_HZ
                                                 : (uint32_t)sys_clock_hw_cycles_per_sec();
    uint32_t quarter_turn_s = (1U << 30) / hz;
    tks_low_priority_first();
#ifdef CONFIG_CORTEX_M_SYSTICK
    tks_isr_name(15, "SysTick");
#endif
    tks_port_running((uintptr_t)k_sched_current_thread_query());
    tks_start(&(tks_config){.buffer = tks_zephyr_buffer,
                            .size = sizeof tks_zephyr_buffer,
                            .clock_hz = hz,
                            .mode = IS_ENABLED(CONFIG_TICKSCOPE_STREAM) ? TKS_STREAM : TKS_RING});
    tks_keep_time();
    k_timeout_t period = K_SECONDS(quarter_turn_s ? quarter_turn_s : 1);
    k_timer_init(&timer, tks_zephyr_keep_time, NULL);
    k_timer_start(&timer, period, period);
    return 0;
}

SYS_INIT(tks_zephyr_start, POST_KERNEL, 0);

#endif
