/* Spans across sleeps of several turns of the clock, under an interrupt that records nothing. */
#include "program.h"

#ifdef __riscv
/* 50 us more than a turn, so that a sleep looks like no silence. */
#define TICK_PERIOD 42950173
#else
#define TICK_PERIOD (BOARD_CLOCK_HZ / 1000)
#endif

static volatile uint32_t ticks;

void SysTick_Handler(void) {
#ifdef KEEPS_TIME
    tks_keep_time();
#endif
    ticks++;
}

static void sleep(uint32_t count) {
    for (uint32_t until = ticks + count; ticks != until;)
        __asm__ volatile("wfi");
}

int main(void) {
    board_start_tick(TICK_PERIOD);
    start(TKS_RING);
    sleep(1);
    for (int i = 0; i < 3; i++) {
        TKS_BEGIN("short");
        TKS_END();
        TKS_BEGIN("three ticks");
        sleep(3);
        TKS_END();
    }
    return finish();
}
