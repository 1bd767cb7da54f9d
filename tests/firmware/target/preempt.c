/* A timer, or with USE_NMI the watchdog, interrupts each instruction of each record path in turn.
 * Every record carries a count and the clock's reading just before it. */
#define BUFFER_BYTES (1 << 21)
#include "program.h"

#define CLOCK BOARD_REGISTER(TKS_CLOCK_ADDRESS)
#define WATCHDOG_LOAD BOARD_REGISTER(0x40008000U)
#define WATCHDOG_CONTROL BOARD_REGISTER(0x40008008U)
#define WATCHDOG_CLEAR BOARD_REGISTER(0x4000800CU)

/* An instruction takes 3.2 ticks, so each is hit at least once. */
#define LONGEST_PATH_TICKS 1800
#define STEP_TICKS 3

static volatile uint32_t interrupts;

static void record_in_handler(void) {
    TKS_LOG("handler %lu %lu", (unsigned long)++interrupts, (unsigned long)CLOCK);
}

#ifdef USE_NMI
void NMI_Handler(void) {
    WATCHDOG_LOAD = UINT32_MAX;
    WATCHDOG_CLEAR = 1;
    record_in_handler();
}

static void interrupt_after(uint32_t ticks) {
    WATCHDOG_CONTROL = 1;
    WATCHDOG_LOAD = ticks;
}
#else
void Timer0_Handler(void) {
    board_stop_timer(0);
    board_acknowledge_timer(0);
    record_in_handler();
}

static void interrupt_after(uint32_t ticks) {
    board_start_timer(0, ticks, 0);
}
#endif

enum {
    SHORT,
    BLOCK_CHANGE,
    SILENCE,
    PIECES,
    PATHS
};

static void prepare(int path) {
    TKS_INSTANT("filler");
    while (path == BLOCK_CHANGE && tks_cores[0].path[TKS_CPU_FAST_PATH]->last < -12)
        TKS_INSTANT("filler");
    if (path == SILENCE)
        CLOCK += 1000000;
}

int main(void) {
    start(TKS_ONE_SHOT);
    unsigned long count = 0;
    for (int path = 0; path < PATHS; path++) {
        for (uint32_t ticks = 2; ticks < LONGEST_PATH_TICKS; ticks += STEP_TICKS) {
            prepare(path);
            count++;
            interrupt_after(ticks);
            if (path == PIECES)
                TKS_LOG("thread %lu %lu %s", count, (unsigned long)CLOCK, "a text in two pieces");
            else
                TKS_LOG("thread %lu %lu", count, (unsigned long)CLOCK);
            while (interrupts < count) {
            }
        }
    }
    board_print("rounds ");
    board_print_number(count);
    return finish();
}
