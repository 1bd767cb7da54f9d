/* What the test programs share. Each records into one buffer and leaves a copy in trace.bin. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <board.h>
#include <tickscope.h>

#ifndef BUFFER_BYTES
#define BUFFER_BYTES 8192
#endif

static uint32_t buffer[BUFFER_BYTES / 4];

static inline void start(tks_mode mode) {
    if (!tks_start(&(tks_config){
            .buffer = buffer, .size = sizeof buffer, .clock_hz = BOARD_CLOCK_HZ, .mode = mode}))
        board_exit(1);
}

static inline int finish(void) {
    tks_stop();
    board_write_file("trace.bin", buffer, sizeof buffer);
    return 0;
}

#endif
