#include "../mock.h"

#include <zephyr/kernel.h>

extern int (*const mock_init)(void);

static struct k_thread high, low, idle, victim;
static struct k_thread *current = &low;
static int semaphore, bus;

struct k_thread *k_sched_current_thread_query(void) {
    return current;
}

void k_timer_init(struct k_timer *timer, void (*expire)(struct k_timer *), void *stop) {
    (void)stop;
    timer->expire = expire;
}

void k_timer_start(struct k_timer *timer, k_timeout_t first, k_timeout_t period) {
    if (first != period || period >= UINT32_MAX / BOARD_CLOCK_HZ) /* the clock would wrap unseen */
        board_exit(1);
    timer->expire(timer);
}

static void make_ready(struct k_thread *thread) {
    thread->base.thread_state = 0;
    sys_trace_thread_sched_ready_user(thread);
}

static void create(struct k_thread *thread, const char *name, int8_t priority) {
    *thread = (struct k_thread){.base.prio = priority};
    sys_trace_thread_create_user(thread);
    thread->name = name;
    sys_trace_thread_name_set_user(thread);
    make_ready(thread);
}

static void leave(uint8_t state, void *object, struct k_thread *next) {
    current->base.thread_state = state;
    current->base.pended_on = object;
    sys_trace_thread_switched_out_user();
    current = next;
    sys_trace_thread_switched_in_user();
}

void IRQ_Handler(void) {
    sys_trace_isr_enter_user();
    make_ready(&high);
    sys_trace_isr_exit_user();
}

int main(void) {
    create(&low, "low", 5);
    create(&idle, "idle", K_IDLE_PRIO);
    mock_init();
    tks_object_name((uintptr_t)&semaphore, "semaphore");
    tks_object_create((uintptr_t)&bus, TKS_TYPE_MUTEX, "bus", TKS_NO_DETAIL);
    create(&high, "high", 1);
    leave(0, NULL, &high);
    leave(_THREAD_PENDING, &semaphore, &low);
    mock_interrupt();
    leave(0, NULL, &high);

    sys_trace_thread_priority_set_user(&low, 1);
    leave(_THREAD_PENDING, &bus, &low);
    sys_trace_thread_priority_set_user(&low, 5);
    make_ready(&high);
    leave(0, NULL, &high);

    thread_abort_hook(&high);
    leave(_THREAD_DEAD, NULL, &low);
    create(&high, "second", 1);
    leave(0, NULL, &high);
    leave(_THREAD_SLEEPING, NULL, &low);
    create(&victim, "victim", 9);
    TKS_INSTANT("aborting");
    thread_abort_hook(&victim);
    leave(_THREAD_SLEEPING, NULL, &idle);
    drained_save();
    return 0;
}
