/* The stream over an RTT channel. */
#include "core.h"

#include <tickscope/rtt_layout.h>

/* Channel 0 is left alone, because every tool shows it as text. */
#define TKS_RTT_CHANNELS 2
#define TKS_RTT_COMMAND_BYTES 64

/* Probes look for this symbol. It is weak, so that of firmware with RTT of its own takes its place,
 * and the two names then differ. */
#ifdef TKS_RTT_SECTION
#define TKS_RTT_PLACE_ __attribute__((section(TKS_RTT_SECTION)))
#else
#define TKS_RTT_PLACE_
#endif
typedef struct {
    tks_rtt_header header;
    tks_rtt_channel channels[2 * TKS_RTT_CHANNELS];
} tks_rtt_block;
TKS_RTT_PLACE_ tks_rtt_block tks_own_rtt_block;
extern tks_rtt_block tks_rtt_in_use __asm__("_SEGGER_RTT")
    __attribute__((weak, alias("tks_own_rtt_block")));

static volatile tks_rtt_channel *tks_rtt_up, *tks_rtt_down;

/* The id goes last, and is kept reversed, so that a probe's search finds only a finished block. */
TKS_INLINE_ void tks_make_rtt_block(volatile tks_rtt_header *header) {
    static const volatile char reversed[] = "TTR REGGES";
    for (unsigned i = 0; i < sizeof(tks_rtt_block) / 4; i++)
        ((volatile uint32_t *)header)[i] = 0;
    header->up_count = header->down_count = TKS_RTT_CHANNELS;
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
int tks_rtt_start(void *ring, size_t size) {
    tks_rtt_block *volatile block = &tks_rtt_in_use;
    volatile tks_rtt_header *header = &block->header;
    if (size < 2 * TKS_RTT_COMMAND_BYTES)
        return -1;
    if (block == &tks_own_rtt_block)
        tks_make_rtt_block(header);
    volatile tks_rtt_channel *ups = (volatile tks_rtt_channel *)(header + 1);
    uint32_t number = 1;
    while (number < header->up_count && ups[number].ring && ups + number != tks_rtt_up)
        number++;
    if (header->id[0] != 'S' || number >= header->up_count)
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
