#include "firmware/mock/mock.h"

MockProcessor mock;
uint8_t *mock_buffer;
size_t mock_size;

uint32_t mock_read_clock(void) {
    uint32_t ticks = (uint32_t)mock.ticks;
    mock.ticks += mock.ticks_per_read;
    return (TKS_CLOCK_DOWN ? ~ticks : ticks) & UINT32_MAX >> (32 - TKS_CLOCK_BITS);
}

void tks_cpu_unlock(uint32_t key) {
    static bool is_in_interrupt;
    mock.is_masked = key;
    if (key || !mock.on_unmask || is_in_interrupt)
        return;
    is_in_interrupt = true;
    mock.on_unmask();
    is_in_interrupt = false;
}

void mock_start(size_t size, tks_mode mode, uint32_t clock_hz) {
    mock = (MockProcessor){.ticks = mock.ticks};
    tks_stop();
    for (unsigned core = 0; core < TKS_CORES; core++)
        tks_cores[core].task = TKS_NO_TASK;
    g_free(mock_buffer);
    mock_buffer = g_malloc(size);
    mock_size = size;
    g_autoptr(GRand) noise = g_rand_new_with_seed(1);
    for (size_t i = 0; i < size; i++)
        mock_buffer[i] = (uint8_t)g_rand_int(noise);
    assert_true(tks_start(
        &(tks_config){.buffer = mock_buffer, .size = size, .clock_hz = clock_hz, .mode = mode}));
}

const char *mock_elf(void) {
    g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
    return g_intern_string(path);
}

Decoded *mock_decode(void) {
    return decode_bytes(mock_buffer, mock_size, mock_elf());
}
