/* A motor controller on the stand-in kernel, traced by the FreeRTOS adapter into 8 KB of RAM.
 *
 * An ADC interrupt queues samples, and an encoder interrupt nests inside it. A 1 kHz control loop
 * filters the samples, and shares a bus with a logger. The fault is that the bus's mutex does not
 * pass priority on: once in a long while the telemetry task wakes just as the logger holds it. */
#include "board.h"
#include "kernel.h"

#include <tickscope.h>

#ifndef RUN_SECONDS
#define RUN_SECONDS 30
#endif
#define INSTRUCTIONS_PER_US 31.25 /* under QEMU's -icount shift=5 */
#define TICKS_OF_US(us) ((us) * (BOARD_CLOCK_HZ / 1000000))
#define WORK_US(us) board_spin((uint32_t)((us)*INSTRUCTIONS_PER_US / 2))

enum {
    ADC_TIMER,
    ENCODER_TIMER
};

TKS_JOB(control, .period = TKS_MS(1), .deadline = TKS_US(800), .budget = TKS_US(300));

static uint32_t trace_buffer[2048];
static Queue *samples, *records, *bus;
static Task *telemetry_task;
static volatile uint32_t position;

static uint32_t noise(uint32_t *state, uint32_t range) {
    *state = *state * 1664525 + 1013904223;
    return (*state >> 16) % range;
}

void Timer0_Handler(void) {
    static uint32_t seed = 1;
    TKS_ISR_ENTER();
    board_acknowledge_timer(ADC_TIMER);
    WORK_US(12);
    queue_send_from_isr(samples, 2000 + noise(&seed, 96));
    kernel_yield_from_isr();
    TKS_ISR_EXIT();
}

/* More urgent than the kernel's lock, so it must not call the kernel. It may still be traced. */
void Timer1_Handler(void) {
    TKS_ISR_ENTER();
    board_acknowledge_timer(ENCODER_TIMER);
    position++;
    WORK_US(3);
    TKS_ISR_EXIT();
}

static uint32_t filter(uint32_t current) {
    TKS_SCOPE("filter");
    for (uint32_t sample; queue_receive(samples, &sample, 0);) {
        current = (3 * current + sample) / 4;
        WORK_US(20);
    }
    return current;
}

static void drive_motor(void) {
    TKS_SCOPE("drive motor");
    semaphore_take(bus, KERNEL_FOREVER);
    WORK_US(30);
    semaphore_give(bus);
}

static void control(void) {
    uint32_t current = 2000;
    for (uint32_t wake = kernel_ticks();;) {
        task_delay_until(&wake, 1);
        TKS_JOB_BEGIN(control);
        current = filter(current);
        WORK_US(90);
        drive_motor();
        if (wake % 10 == 0) {
            TKS_COUNTER("current", current);
            queue_send(records, current, 0);
        }
        TKS_JOB_END(control);
    }
}

static void telemetry(void) {
    for (uint32_t seed = 2; task_take_notification(KERNEL_FOREVER);) {
        TKS_SCOPE("send packet");
        void *packet = heap_alloc(64 + 64 * noise(&seed, 4));
        WORK_US(1200);
        heap_free(packet);
    }
}

static void logger(void) {
    for (uint32_t record, seed = 3; queue_receive(records, &record, KERNEL_FOREVER);) {
        TKS_SCOPE("write record");
        board_spin(1 + noise(&seed, 12000));
        semaphore_take(bus, KERNEL_FOREVER);
        WORK_US(150);
        semaphore_give(bus);
    }
}

static void request_telemetry(void) {
    task_notify(telemetry_task);
}

static void finish(void) {
    TKS_LOG("stopping at position %u", (unsigned)position);
    tks_stop();
    board_write_file("demo.bin", trace_buffer, sizeof trace_buffer);
    board_exit(0);
}

int main(void) {
    tks_keep_worst(2);
    tks_start(&(tks_config){.buffer = trace_buffer,
                            .size = sizeof trace_buffer,
                            .clock_hz = BOARD_CLOCK_HZ,
                            .mode = TKS_RING});
    tks_isr_name(BOARD_TIMER_INTERRUPT(ADC_TIMER), "adc");
    tks_isr_name(BOARD_TIMER_INTERRUPT(ENCODER_TIMER), "encoder");

    samples = queue_create("samples", 8);
    records = queue_create("records", 4);
    bus = mutex_create("bus", false);
    task_create("control", 5, 768, control);
    telemetry_task = task_create("telemetry", 3, 1024, telemetry);
    task_create("logger", 1, 512, logger);
    timer_create("request telemetry", 101, request_telemetry);
    timer_create("finish", RUN_SECONDS * KERNEL_TICK_HZ, finish);

    board_start_timer(ADC_TIMER, TICKS_OF_US(310), KERNEL_INTERRUPT_PRIORITY);
    board_start_timer(ENCODER_TIMER, TICKS_OF_US(730), 0);
    kernel_start();
}
