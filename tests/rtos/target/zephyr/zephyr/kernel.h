/* The little of Zephyr that the adapter uses. */
#ifndef ZEPHYR_KERNEL_H
#define ZEPHYR_KERNEL_H

#include "board.h"

#define _THREAD_DUMMY 1U
#define _THREAD_PENDING 2U
#define _THREAD_SLEEPING 4U
#define _THREAD_DEAD 8U
#define _THREAD_SUSPENDED 16U
#define K_IDLE_PRIO 15
#define K_SECONDS(seconds) (seconds)
#define IS_ENABLED(option) (option)
#define k_cycle_get_32() BOARD_REGISTER(0x40028018)
#define sys_clock_hw_cycles_per_sec() BOARD_CLOCK_HZ
#define k_is_in_isr() (TKS_THIS_ISR() != 0)
#define k_thread_name_get(thread) ((thread)->name)

struct k_thread {
    struct {
        int8_t prio;
        uint8_t thread_state;
        void *pended_on;
    } base;
    const char *name;
};

typedef uint32_t k_timeout_t;
struct k_timer {
    void (*expire)(struct k_timer *timer);
};

unsigned irq_lock(void);
void irq_unlock(unsigned key);
struct k_thread *k_sched_current_thread_query(void);
void k_timer_init(struct k_timer *timer, void (*expire)(struct k_timer *), void *stop);
void k_timer_start(struct k_timer *timer, k_timeout_t first, k_timeout_t period);

void thread_abort_hook(struct k_thread *thread);
void sys_trace_thread_create_user(struct k_thread *thread);
void sys_trace_thread_name_set_user(struct k_thread *thread);
void sys_trace_thread_priority_set_user(struct k_thread *thread, int priority);
void sys_trace_thread_sched_ready_user(struct k_thread *thread);
void sys_trace_thread_switched_in_user(void);
void sys_trace_thread_switched_out_user(void);
void sys_trace_isr_enter_user(void);
void sys_trace_isr_exit_user(void);

#endif
