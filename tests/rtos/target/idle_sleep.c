/* The ticks of a kernel whose idle hook sleeps, by a clock that stops meanwhile. Each span lasts
 * for 100 ticks. In the first the clock runs, and ticks are late, missed and replayed. */
#include "drained.h"

#define configTICK_RATE_HZ 1000
#include <tickscope_freertos.h>

#define PERIOD (BOARD_CLOCK_HZ / configTICK_RATE_HZ)
#define CLOCK BOARD_REGISTER(TKS_CLOCK_ADDRESS)

static uint32_t uxSchedulerSuspended, ticks;

static void tick_at(uint32_t clock) {
    CLOCK = clock;
    traceTASK_INCREMENT_TICK(ticks++);
}

int main(void) {
    static uint32_t stack[8];
    drained_start();
    tks_task_switch(tks_freertos_create_(stack, "IDLE", 0, "IDLE", stack, stack + 7));
    uint32_t due = CLOCK + PERIOD;
    tick_at(due + PERIOD / 2);
    tick_at(due += PERIOD);
    TKS_BEGIN("awake");
    for (int i = 1; i <= 100; i++) {
        due += PERIOD;
        uxSchedulerSuspended = i == 60;
        if (i != 40 && i != 41)
            tick_at(due + (i % 7 ? 0 : PERIOD / 3));
        uxSchedulerSuspended = 0;
        if (i == 60)
            traceTASK_INCREMENT_TICK(ticks++);
    }
    TKS_END();
    TKS_BEGIN("asleep");
    for (int i = 0; i < 100; i++)
        tick_at(due += PERIOD / 4);
    TKS_END();
    drained_save();
    return 0;
}
