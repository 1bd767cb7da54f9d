/* Instructions per FreeRTOS hook, on the stand-in kernel's structures. Each count includes fetching
 * the hook's argument, and its share of block changes. */
#include "../../firmware/target/measure.h"
#include "inner.h"

static uint32_t buffer[2048];
static Task tasks[2] = {{.uxTaskNumber = 1}, {.uxTaskNumber = 2}};
Task *volatile first_task = &tasks[0], *volatile second_task = &tasks[1];
Queue queue = {.uxQueueType = buffer, .uxMessagesWaiting = 1, .uxLength = 4};
Queue mutex = {.uxLength = 1};
bool xSchedulerRunning;

/* As if the scheduler had chosen the other task each time. */
#define pxCurrentTCB first_task
TKS_INLINE_ void switch_to_first(void) {
    traceTASK_SWITCHED_IN();
}
#undef pxCurrentTCB
#define pxCurrentTCB second_task

PAIR(task_switch, switch_to_first(), traceTASK_SWITCHED_IN())
PAIR(no_switch, switch_to_first(), switch_to_first())
PAIR(ready, traceMOVED_TASK_TO_READY_STATE(&tasks[0]), traceMOVED_TASK_TO_READY_STATE(&tasks[1]))
#define TWICE(name, hook) PAIR(name, hook, hook)
TWICE(send, traceQUEUE_SEND(&queue))
TWICE(receive, traceQUEUE_RECEIVE(&queue))
TWICE(send_from_isr, traceQUEUE_SEND_FROM_ISR(&queue))
TWICE(receive_from_isr, traceQUEUE_RECEIVE_FROM_ISR(&queue))
TWICE(block, traceBLOCKING_ON_QUEUE_RECEIVE(&queue))
TWICE(fail, traceQUEUE_RECEIVE_FAILED(&queue))
TWICE(lock, traceQUEUE_RECEIVE(&mutex))
TWICE(unlock, traceQUEUE_SEND(&mutex))
TWICE(tick, tks_freertos_tick_(value, false, true, 1000))

/* The tick looks at stacks, so every slot gets one that is barely used. */
static void make_tasks(void) {
    static uint32_t stack[256];
    for (int i = 0; i < 200; i++)
        stack[i] = 0xA5A5A5A5;
    for (int i = 0; i < 32; i++)
        tks_freertos_create_(stack, "", 1, "IDLE", stack, stack + 254);
}

int main(void) {
    make_tasks();
    if (!tks_start(&(tks_config){
            .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_RING}))
        return 1;
    __asm__ volatile("msr basepri, %0" ::"r"(KERNEL_INTERRUPT_PRIORITY));
    print_instructions("switch", task_switch);
    print_instructions("same task chosen again", no_switch);
    print_instructions("ready", ready);
    print_instructions("queue send", send);
    print_instructions("queue receive", receive);
    print_instructions("queue send from an interrupt", send_from_isr);
    print_instructions("queue receive from an interrupt", receive_from_isr);
    print_instructions("blocking on a queue", block);
    print_instructions("queue failure", fail);
    print_instructions("mutex take", lock);
    print_instructions("mutex give", unlock);
    print_instructions("tick, with its stack scan", tick);
    return 0;
}
