/* The program whose recorder is sized: spans, interrupts and switches, in ring mode. */
#include <board.h>
#include <tickscope.h>

static uint32_t buffer[2048];
static volatile uint32_t next_task;

int main(void) {
    tks_start(&(tks_config){
        .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_RING});
    TKS_BEGIN("filter");
    TKS_END();
    TKS_ISR_ENTER();
    TKS_ISR_EXIT();
    tks_task_switch(next_task);
    tks_stop();
    return 0;
}
