/* Two cores record at once, and pass a message back and forth. The second one's clock is ahead. */
#define BUFFER_BYTES 65536
#include "program.h"

#define ROUNDS 20

static volatile uint32_t message;

static void record_a_burst(void) {
    for (int i = 0; i < 100; i++) {
        TKS_SCOPE("work");
        board_spin(10);
    }
}

/* Under QEMU's instruction counting the cores take turns, and a waiting one must yield. */
static void wait_for(uint32_t number) {
    while (message != number) {
#ifndef __riscv
        __asm__ volatile("wfe");
#endif
    }
    tks_sync_receive(number);
}

static void send(uint32_t number) {
    tks_sync_send(number);
    message = number;
}

static void second_core(void) {
    tks_start_core();
    for (uint32_t round = 0; round < ROUNDS; round++) {
        record_a_burst();
        wait_for(2 * round + 1);
        send(2 * round + 2);
    }
    wait_for(0);
    for (;;)
        __asm__ volatile("wfi");
}

int main(void) {
    start(TKS_ONE_SHOT);
    board_start_second_core(second_core);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        record_a_burst();
        send(2 * round + 1);
        wait_for(2 * round + 2);
    }
    return finish();
}
