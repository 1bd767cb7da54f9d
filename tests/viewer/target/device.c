/* Streams to the UART for ever. Its task fills a heap with blocks, and empties it now and then. */
#include "board.h"

#include <tickscope.h>

enum {
    BLOCKS = 50,
    BLOCK_SIZE = 64
};

static uint32_t buffer[1024];
static uint8_t heap[BLOCKS][BLOCK_SIZE];

static void work(unsigned round) {
    TKS_SCOPE("work");
    board_spin(50000);
    tks_heap_alloc((uintptr_t)heap[round % BLOCKS], BLOCK_SIZE);
    if (round % BLOCKS < BLOCKS - 1)
        return;
    for (unsigned i = 0; i < BLOCKS; i++)
        tks_heap_free((uintptr_t)heap[i]);
    TKS_LOG_WARNING("the heap was full in round %u", round);
}

int main(void) {
    tks_start(&(tks_config){
        .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_STREAM});
    tks_task_create(1, "control", 1);
    for (unsigned round = 0;; round++) {
        tks_task_switch(1);
        work(round);
        tks_block_self(TKS_BLOCK_DELAY);
        tks_idle();
        board_spin(100000);
        uint8_t bytes[256];
        for (size_t count; (count = tks_drain(bytes, sizeof bytes));)
            board_uart_write(bytes, count);
    }
}
