/* The traffic of every test image: counter "n" takes each value once, in a task and a span. */
#ifndef TRAFFIC_H
#define TRAFFIC_H

#include "../rounds.h"

#include <board.h>
#include <tickscope.h>

static uint32_t buffer[2048 * TKS_CORES * TKS_CORES] __attribute__((section(".noinit")));

static inline void start(tks_mode mode) {
    tks_start(&(tks_config){buffer, sizeof buffer, BOARD_CLOCK_HZ, mode});
}

static inline void record_round(uint32_t task, uint32_t n) {
    tks_task_switch(task);
    TKS_BEGIN("work");
    TKS_COUNTER("n", n);
    board_spin(50);
    TKS_END();
    tks_idle();
}

static inline void drain_to_uart(void) {
    uint8_t bytes[64];
    for (size_t size; (size = tks_drain(bytes, sizeof bytes));)
        board_uart_write(bytes, size);
}

#endif
