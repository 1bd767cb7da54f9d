/* One of everything that the FreeRTOS adapter records, with counts that test_freertos.c knows. */
#include "drained.h"
#include "kernel.h"

#include <tickscope_freertos.h>

enum {
    UNTRACED = 16,
    TRACED = 17,
    LOW = 1,
    DIRECTOR = 3,
    HIGH = 4,
    STACK = 1024,
    YIELDS = 20
};

static Queue *mail, *backlog, *tokens, *bus;
static Flags *flags;
static Pipe *serial;
static Task *notified;
static void (*volatile handler)(void);

void IRQ_Handler(void) {
    bool is_traced = TKS_THIS_ISR() == TRACED;
    if (is_traced)
        TKS_ISR_ENTER();
    handler();
    kernel_yield_from_isr();
    if (is_traced)
        TKS_ISR_EXIT();
}

static void interrupt(unsigned number, void (*work)(void)) {
    handler = work;
    board_pend(number);
}

static void post_mail(void) {
    queue_send_from_isr(mail, 1);
}

static void post_notification(void) {
    task_notify_from_isr(notified);
}

static void post_bytes(void) {
    pipe_write_from_isr(serial, 24);
}

static void read_mail(void) {
    for (uint32_t item;;)
        queue_receive(mail, &item, KERNEL_FOREVER);
}

static void await_notifications(void) {
    for (;;)
        task_take_notification(KERNEL_FOREVER);
}

static void read_serial(void) {
    for (;;)
        pipe_read(serial, 16, KERNEL_FOREVER);
}

static void await_flags(void) {
    for (;;)
        flags_wait(flags, 4, KERNEL_FOREVER);
}

static void hold_bus(void) {
    semaphore_take(bus, KERNEL_FOREVER);
    for (uint32_t taken_at = kernel_ticks(); kernel_ticks() - taken_at < 3;) {
    }
    semaphore_give(bus);
}

static void leak(void) {
    heap_free(heap_alloc(1000));
    heap_alloc(200);
    heap_alloc(1000000);
}

static void use_stack(void) {
    volatile char frame[600];
    frame[0] = 1;
    (void)frame[0];
}

static void blink(void) {
}

static void try_queues(void) {
    uint32_t item;
    queue_send(mail, 1, 0);
    interrupt(UNTRACED, post_mail);
    interrupt(TRACED, post_mail);
    kernel_lock();
    interrupt(TRACED, post_mail);
    kernel_unlock();

    for (int i = 0; i < 5; i++)
        queue_send(backlog, 1, 0);
    queue_receive(backlog, &item, 0);
    semaphore_give(tokens);
    semaphore_give(tokens);
    semaphore_take(tokens, 0);
    semaphore_take(tokens, 0);
    semaphore_take(tokens, 2);
}

static void try_signals(void) {
    task_notify(notified);
    interrupt(UNTRACED, post_notification);
    interrupt(UNTRACED, post_bytes);
    flags_set(flags, 4);
    task_suspend(notified);
    task_set_priority(notified, HIGH + 1);
    task_resume(notified);
}

/* Each task is freed before the next is made, so they share an address. */
static void try_short_lives(void) {
    task_create("leaky", HIGH, STACK, leak);
    task_delay(1);
    task_create("deep", HIGH, STACK, use_stack);
    task_delay(1);
}

static void direct(void) {
    try_queues();
    try_signals();
    try_short_lives();

    task_create("holder", LOW, STACK, hold_bus);
    task_delay(1);
    semaphore_take(bus, KERNEL_FOREVER);
    semaphore_give(bus);

    TKS_BEGIN("yields");
    for (int i = 0; i < YIELDS; i++)
        kernel_yield();
    TKS_END();

    TKS_BEGIN("long delay");
    task_delay(45 - kernel_ticks());
    TKS_END();
    for (int i = 0; DRAINED_MODE == TKS_RING && i < DRAINED_WORDS; i++)
        TKS_INSTANT("overwrite");
    tks_freertos_marks();
    drained_save();
    board_exit(0);
}

int main(void) {
    drained_start();
    for (unsigned number = UNTRACED; number <= TRACED; number++) {
        board_set_priority(number, KERNEL_INTERRUPT_PRIORITY);
        board_enable_interrupt(number);
    }
    tks_isr_name(TRACED, "uart");

    mail = queue_create("mail", 2);
    backlog = queue_create("backlog", 4);
    tokens = semaphore_create("tokens", 3);
    bus = mutex_create("bus", true);
    flags = flags_create();
    tks_object_name((uintptr_t)flags, "flags");
    serial = pipe_create(64);
    tks_object_name((uintptr_t)serial, "serial");
    timer_create("blink", 20, blink);

    task_create("director", DIRECTOR, STACK, direct);
    task_create("mail reader", HIGH, STACK, read_mail);
    task_create("serial reader", HIGH, STACK, read_serial);
    task_create("flag waiter", HIGH, STACK, await_flags);
    notified = task_create("notified", HIGH, STACK, await_notifications);
    kernel_start();
}
