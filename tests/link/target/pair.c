/* Two cores record half of the rounds each, and the first drains both into an RTT ring. */
#include "traffic.h"

tks_rtt_block rtt __asm__("_SEGGER_RTT");
static volatile bool second_is_done;

static void second_core(void) {
    tks_start_core();
    for (uint32_t n = ROUNDS / 2; n < ROUNDS; n++)
        record_round(2, n);
    second_is_done = true;
    for (;;)
        __asm__ volatile("wfi");
}

int main(void) {
    static uint8_t ring[2048];
    tks_task_create(1, "control", 1);
    tks_task_create(2, "helper", 1);
    start(TKS_STREAM);
    tks_rtt_init(&rtt);
    tks_rtt_start(&rtt, ring, sizeof ring);
    board_start_second_core(second_core);
    for (uint32_t n = 0; n < ROUNDS / 2; n++) {
        record_round(1, n);
        tks_rtt_poll();
    }
    for (;; tks_rtt_poll())
        if (second_is_done)
            tks_stop();
}
