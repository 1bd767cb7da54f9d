/* The CMSDK timers and UART of the MPS2 boards. */
#include "board.h"

typedef struct {
    uint32_t control, value, reload, interrupt;
} cmsdk_timer;

typedef struct {
    uint32_t data, state, control, interrupt, divider;
} cmsdk_uart;

enum {
    TIMER_ENABLE = 1,
    TIMER_INTERRUPT_ENABLE = 8
};
enum {
    UART_TRANSMIT_FULL = 1,
    UART_RECEIVE_FULL = 2,
    UART_ENABLE_BOTH = 3
};

static volatile cmsdk_timer *timer_at(unsigned timer) {
    return (cmsdk_timer *)(uintptr_t)(0x40000000U + 0x1000U * timer);
}

void board_start_timer(unsigned timer, uint32_t period, uint8_t priority) {
    board_set_priority(BOARD_TIMER_INTERRUPT(timer), priority);
    board_enable_interrupt(BOARD_TIMER_INTERRUPT(timer));
    timer_at(timer)->reload = period - 1;
    timer_at(timer)->control = TIMER_ENABLE | TIMER_INTERRUPT_ENABLE;
}

void board_stop_timer(unsigned timer) {
    timer_at(timer)->control = 0;
}

void board_acknowledge_timer(unsigned timer) {
    timer_at(timer)->interrupt = 1;
}

static volatile cmsdk_uart *started_uart(void) {
    volatile cmsdk_uart *uart = (cmsdk_uart *)0x40004000U;
    if (!uart->control) {
        uart->divider = 16;
        uart->control = UART_ENABLE_BOTH;
    }
    return uart;
}

void board_uart_write(const void *data, size_t size) {
    volatile cmsdk_uart *uart = started_uart();
    for (size_t i = 0; i < size; i++) {
        while (uart->state & UART_TRANSMIT_FULL) {
        }
        uart->data = ((const uint8_t *)data)[i];
    }
}

bool board_uart_read(uint8_t *byte) {
    volatile cmsdk_uart *uart = started_uart();
    if (!(uart->state & UART_RECEIVE_FULL))
        return false;
    *byte = (uint8_t)uart->data;
    return true;
}
