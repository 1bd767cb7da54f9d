/* Drains to a file, in pieces of every small size and at every alignment. It runs on any board. */
#include "../rounds.h"

#include <board.h>
#include <tickscope.h>

static void drain(int file, uint32_t n) {
    uint8_t bytes[48];
    for (size_t size; (size = tks_drain(bytes + n % 4, 1 + n % 43)); n++)
        board_append(file, bytes + n % 4, size);
}

int main(void) {
    static uint32_t buffer[512];
    int file = board_create_file("drained.bin");
    board_start_tick(100000);
    tks_start(&(tks_config){buffer, sizeof buffer, BOARD_CLOCK_HZ, TKS_STREAM});
    for (uint32_t n = 0; n < ROUNDS; n++) {
        TKS_COUNTER("n", n);
        drain(file, n);
    }
    tks_stop();
    drain(file, 0);
    return 0;
}

void SysTick_Handler(void) {
    tks_keep_time();
}
