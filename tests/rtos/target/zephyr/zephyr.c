#include "../mock.h"

#include <zephyr/kernel.h>

extern int (*const mock_init)(void);

static struct k_thread high, low, idle, victim, hasty;
static struct k_thread *current = &low;
static struct k_thread *sleeper = &high; /* whom the interrupt wakes */
static int semaphore, bus;

static enum {
    BEFORE_THE_HOOK,
    BEFORE_ITS_LOCK,
    UNDER_ITS_LOCK,
    NEVER
} interrupt_comes = NEVER;

static void interrupt_if(bool is_due) {
    if (is_due) {
        interrupt_comes = NEVER;
        mock_interrupt();
    }
}

unsigned irq_lock(void) {
    interrupt_if(interrupt_comes == BEFORE_ITS_LOCK);
    __asm__ volatile("cpsid i" ::: "memory");
    interrupt_if(interrupt_comes == UNDER_ITS_LOCK);
    return 0;
}

void irq_unlock(unsigned key) {
    (void)key;
    __asm__ volatile("cpsie i; isb" ::: "memory");
}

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
    thread->base.pended_on = NULL;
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
    interrupt_if(interrupt_comes == BEFORE_THE_HOOK);
    sys_trace_thread_switched_out_user();
    current = next;
    sys_trace_thread_switched_in_user();
}

void IRQ_Handler(void) {
    sys_trace_isr_enter_user();
    make_ready(sleeper);
    sys_trace_isr_exit_user();
}

/* The kernel unmasks interrupts before it switches, so a wait may end before its switch. */
static void wake_before_the_switch(void) {
    create(&hasty, "hasty", 2);
    leave(0, NULL, &hasty);
    sleeper = &hasty;
    for (unsigned moment = BEFORE_THE_HOOK; moment < NEVER; moment++) {
        interrupt_comes = moment;
        leave(_THREAD_PENDING, &semaphore, &hasty);
    }
    leave(_THREAD_SUSPENDED, NULL, &low);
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
    wake_before_the_switch();
    tks_isr_enter(15);
    tks_isr_exit(15);
    leave(_THREAD_SLEEPING, NULL, &idle);
    drained_save();
    return 0;
}
