/* Records ROUNDS rounds when the host starts it, over the UART or, with OVER_RTT, a small ring. */
#include "traffic.h"

#ifdef BESIDE_RTT
/* Firmware's own control block, with its first two channels taken. */
static char terminal[32];
struct {
    tks_rtt_header header;
    tks_rtt_channel up[3], down[3];
} rtt __asm__("_SEGGER_RTT") = {{"SEGGER RTT", 3, 3},
                                {{(uint32_t) "Terminal", (uint32_t)terminal, 16, 5, 0, 0},
                                 {(uint32_t) "Telemetry", (uint32_t)terminal + 16, 16, 3, 0, 0}},
                                {{0}}};
#define CHANNEL 2
#else
tks_rtt_block rtt __asm__("_SEGGER_RTT");
#define CHANNEL 1
#endif

static void serve(void) {
#ifdef OVER_RTT
    while (tks_rtt_poll() > 2000) {
    }
#else
    for (uint8_t byte; board_uart_read(&byte);)
        tks_receive(&byte, 1);
    drain_to_uart();
#endif
}

#define TKS_CATEGORY chatter
static void chatter(void) {
    TKS_INSTANT("chatter");
}
#undef TKS_CATEGORY

int main(void) {
    static uint8_t ring[3000];
    tks_task_create(1, "control", 1);
    start(TKS_STREAM);
    tks_stop();
    while (tks_drain(ring, sizeof ring)) {
    }
#ifndef BESIDE_RTT
    tks_rtt_init(&rtt);
#endif
    if (tks_rtt_start(&rtt, ring, sizeof ring) != CHANNEL)
        return 1;
    while (!tks_cores[0].stream)
        serve();
    for (uint32_t n = 0; n < ROUNDS; n++) {
        record_round(1, n);
        chatter();
        serve();
    }
    tks_stop();
    for (;;)
        serve();
}
