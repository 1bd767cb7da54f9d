/* The same measurements of barectf, made interrupt-safe and writing to a ring of packets. */
#include "measure.h"

#include <barectf.h>

#define PACKET_BYTES 1024

static uint8_t packets[8][PACKET_BYTES];
static unsigned packet;
static struct barectf_default_ctx context;

static uint32_t read_clock(void *data) {
    (void)data;
    return BOARD_REGISTER(0x40028018);
}

static int is_full(void *data) {
    (void)data;
    return 0;
}

static void open_packet(void *data) {
    (void)data;
    barectf_default_open_packet(&context);
}

static void close_packet(void *data) {
    (void)data;
    barectf_default_close_packet(&context);
    barectf_packet_set_buf(&context, packets[++packet % 8], PACKET_BYTES);
}

#define TRACE(event, id)                                                         \
    do {                                                                         \
        uint32_t primask;                                                        \
        __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(primask)::"memory"); \
        barectf_default_trace_##event(&context, (uint8_t)(id));                  \
        __asm__ volatile("msr primask, %0" ::"r"(primask) : "memory");           \
    } while (0)

PAIR(span, TRACE(begin, 1), TRACE(end, 1))
PAIR(interrupt, TRACE(enter, 15), TRACE(exit, 15))
PAIR(task_switch, TRACE(switch, value), TRACE(switch, value))

int main(void) {
    barectf_init(&context, packets[0], PACKET_BYTES,
                 (struct barectf_platform_callbacks){.ticks_clock_get_value = read_clock,
                                                     .is_backend_full = is_full,
                                                     .open_packet = open_packet,
                                                     .close_packet = close_packet},
                 NULL);
    open_packet(NULL);
    print_instructions("span edge", span);
    print_instructions("interrupt edge", interrupt);
    print_instructions("task switch", task_switch);
    return 0;
}
