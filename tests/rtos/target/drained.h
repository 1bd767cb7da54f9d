/* Records a stream, and saves it as trace.bin. */
#ifndef TARGET_DRAINED_H
#define TARGET_DRAINED_H

#include "board.h"

#include <tickscope.h>

#ifndef DRAINED_MODE
#define DRAINED_MODE TKS_STREAM
#define DRAINED_WORDS 8192
#endif

static inline void drained_start(void) {
    static uint32_t buffer[DRAINED_WORDS];
    tks_start(&(tks_config){
        .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = DRAINED_MODE});
}

static inline void drained_save(void) {
    static uint8_t bytes[256];
    tks_stop();
    int file = board_create_file("trace.bin");
    for (size_t size; (size = tks_drain(bytes, sizeof bytes));)
        board_append(file, bytes, size);
}

#endif
