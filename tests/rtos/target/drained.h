/* Records a stream, and saves it as trace.bin. */
#ifndef TARGET_DRAINED_H
#define TARGET_DRAINED_H

#include "board.h"

#include <tickscope.h>

static inline void drained_start(void) {
    static uint32_t buffer[8192];
    tks_start(&(tks_config){
        .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_STREAM});
}

static inline void drained_save(void) {
    static uint8_t bytes[256];
    tks_stop();
    int file = board_create_file("trace.bin");
    for (size_t size; (size = tks_drain(bytes, sizeof bytes));)
        board_append(file, bytes, size);
}

#endif
