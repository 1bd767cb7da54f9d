/* Takes every path on which the recorder masks interrupts, for QEMU to log step by step. Spans
 * come most often, so that theirs is the most common stretch. */
#include <board.h>
#include <tickscope.h>

static uint32_t buffer[128];

static void record_everything(uint32_t round) {
    for (uint32_t i = 0; i < 20 + round; i++) {
        TKS_BEGIN("span");
        TKS_END();
        TKS_INSTANT("instant");
    }
    TKS_LOG("%d %d", 1, 2);
    TKS_LOG("%d %d %d %d", 1, 2, 3, 4);
    TKS_LOG("%s", "a text of more than one piece, or even two");
    tks_task_create(round, "task", 1);
    tks_task_switch(round);
    tks_task_exit(round);
    tks_keep_time();
    for (uint32_t out[16]; round % 8 == 1 && tks_drain(out, sizeof out);) {
    }
    tks_clock_rate(BOARD_CLOCK_HZ);
    tks_sleep();
    tks_wake(1000000); /* the next record notes a silence */
    TKS_LOG("%d %d %d %d %d %d %d", 1, 2, 3, 4, 5, 6, 7);
}

#if TKS_CLOCK_SYSTICK
static volatile bool keeps_time;

void SysTick_Handler(void) {
    if (keeps_time)
        tks_keep_time();
}
#endif

int main(void) {
#if TKS_CLOCK_SYSTICK
    board_start_tick(4001); /* short, so that every path meets a wrap */
#endif
    for (tks_mode mode = TKS_RING; mode <= TKS_STREAM; mode++) {
        if (!tks_start(&(tks_config){
                .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = mode}))
            return 1;
        for (uint32_t round = 0; round < (mode == TKS_RING ? 22 : 2); round++) {
#if TKS_CLOCK_SYSTICK
            keeps_time = round > 1;
#endif
            record_everything(round);
        }
    }
    return 0;
}
