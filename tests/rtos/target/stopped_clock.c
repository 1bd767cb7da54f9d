/* Two tickless sleeps of 10 ticks: one in which the clock stops, and one in which it runs. */
#include "drained.h"

#define configTICK_RATE_HZ 1000
#include <tickscope_freertos.h>

static void sleep_for(uint32_t counted) {
    traceLOW_POWER_IDLE_BEGIN();
    BOARD_REGISTER(TKS_CLOCK_ADDRESS) += counted;
    traceINCREASE_TICK_COUNT(10);
    traceLOW_POWER_IDLE_END();
}

int main(void) {
    drained_start();
    TKS_BEGIN("stopped");
    sleep_for(0);
    TKS_END();
    TKS_BEGIN("running");
    sleep_for(BOARD_CLOCK_HZ / 10000 * 92);
    TKS_END();
    drained_save();
    return 0;
}
