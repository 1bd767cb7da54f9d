/* What the tests on the mock processor share. */
#ifndef FRAMES_PLAY_H
#define FRAMES_PLAY_H

#include "firmware/mock/mock.h"

#define HZ 10000000
#define NS_PER_TICK INT64_C(100)
#define US(count) ((uint64_t)(count)*10)
#define MS(count) US(1000 * (count))

/* A new recording and a new history. */
static inline void play_start(size_t trace_bytes, tks_mode mode, tks_history_config config) {
    static char memory[1 << 20];
    mock_start(trace_bytes, mode, HZ);
    mock.ticks_per_read = 0;
    size_t size = TKS_HISTORY_BYTES(config.frames, config.spans, config.samples, config.rows);
    char *end = memory + sizeof memory; /* so that the sanitizer sees an overrun */
    assert_false(tks_history_start(end - size + 1, size - 1, &config));
    assert_true(tks_history_start(end - size, size, &config));
}

static inline Json *play_json(const char *command) {
    return TOOL_JSON(command, scratch_file("play.bin", mock_buffer, (gssize)mock_size), "--elf",
                     mock_elf());
}

/* A counter that holds the value at its context. */
static inline bool play_read(const tks_counter_source *source, tks_reading *reading) {
    reading->value = source->context ? *(const uint64_t *)source->context : 0;
    return source->context != 0;
}

#endif
