/* The stream over an RTT channel. */
#include "core.h"

#define TKS_RTT_COMMAND_BYTES 64

static volatile tks_rtt_channel *tks_rtt_up, *tks_rtt_down;

/* The id goes last, and is kept reversed, so that a probe's search finds only a finished block. */
void tks_rtt_init(tks_rtt_block *block) {
    volatile tks_rtt_header *header = &block->header;
    static const volatile char reversed[] = "TTR REGGES";
    for (unsigned i = 0; i < sizeof(tks_rtt_block) / 4; i++)
        ((volatile uint32_t *)block)[i] = 0;
    header->up_count = header->down_count = TKS_RTT_OWN_CHANNELS;
    tks_cpu_fence();
    for (unsigned i = 0; i < sizeof reversed - 1; i++)
        header->id[sizeof reversed - 2 - i] = reversed[i];
}

TKS_PRIVATE_ void tks_open_rtt_channel(volatile tks_rtt_channel *channel, void *ring, size_t size) {
    channel->name = (uint32_t)(uintptr_t)TKS_RTT_CHANNEL_NAME;
    channel->size = (uint32_t)size;
    channel->write = channel->read = channel->flags = 0;
    tks_cpu_fence();
    channel->ring = (uint32_t)(uintptr_t)ring;
}

/* The ring's last bytes carry the commands, so that they share its kind of memory. */
int tks_rtt_start(void *control_block, void *ring, size_t size) {
    /* The block may be of SEGGER's type, which the compiler must not tell apart from ours. */
    __asm__ volatile("" : "+r"(control_block)::"memory");
    volatile tks_rtt_header *header = control_block;
    if (header->id[0] != 'S' || size < (size_t)2 * TKS_RTT_COMMAND_BYTES)
        return -1;
    volatile tks_rtt_channel *ups = (volatile tks_rtt_channel *)(header + 1);
    uint32_t number = 1; /* every tool shows channel 0 as text */
    while (number < header->up_count && ups[number].ring && ups + number != tks_rtt_up)
        number++;
    if (number >= header->up_count)
        return -1;
    volatile tks_rtt_channel *down = ups + header->up_count + number;
    bool has_way_back = number < header->down_count && (!down->ring || down == tks_rtt_down);
    size -= TKS_RTT_COMMAND_BYTES;
    tks_rtt_up = ups + number;
    tks_rtt_down = has_way_back ? down : NULL;
    if (has_way_back)
        tks_open_rtt_channel(down, (char *)ring + size, TKS_RTT_COMMAND_BYTES);
    tks_open_rtt_channel(tks_rtt_up, ring, size);
    return (int)number;
}

TKS_INLINE_ void tks_obey_rtt(volatile tks_rtt_channel *down) {
    for (uint32_t write = down->write, read = down->read; read != write && write < down->size;) {
        tks_cpu_fence();
        tks_receive((const char *)(uintptr_t)down->ring + read, 1);
        down->read = read = read + 1 < down->size ? read + 1 : 0;
    }
}

size_t tks_rtt_poll(void) {
    volatile tks_rtt_channel *up = tks_rtt_up;
    if (!up)
        return 0;
    if (tks_rtt_down)
        tks_obey_rtt(tks_rtt_down);
    const uint32_t size = up->size, read = up->read;
    uint32_t write = up->write;
    for (size_t count = read < size; count;) {
        uint32_t room = read > write ? read - write - 1 : size - write - (read == 0);
        count = tks_drain((char *)(uintptr_t)up->ring + write, room);
        tks_cpu_fence();
        up->write = write = write + count < size ? write + (uint32_t)count : 0;
    }
    return write >= read ? write - read : write + size - read;
}
