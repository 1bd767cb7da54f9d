/* For every port: the self-test, then spans of known length under a periodic interrupt. */
#include "program.h"

#include <self_test.h>

#ifdef __riscv
#define TICK_PERIOD 10000 /* 1 ms */
#else
#define TICK_PERIOD (BOARD_CLOCK_HZ / 1000)
#endif

void SysTick_Handler(void) {
    TKS_ISR_ENTER();
    TKS_INSTANT("tick");
    TKS_ISR_EXIT();
}

int main(void) {
    const char *fault = tks_self_test();
    if (fault) {
        board_print(fault);
        return 2;
    }
    board_start_tick(TICK_PERIOD);
    start(TKS_ONE_SHOT);
    for (int i = 0; i < 100; i++) {
        TKS_SCOPE("work");
        board_spin(1000);
    }
    return finish();
}
