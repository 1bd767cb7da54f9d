/* RTT's control block, which debug probes know how to read. Shared with the host. */
#ifndef TICKSCOPE_RTT_LAYOUT_H
#define TICKSCOPE_RTT_LAYOUT_H

#include <stdint.h>

#define TKS_RTT_CHANNEL_NAME "tickscope"

/* The channels up to the host follow it, then those down from it. */
typedef struct {
    char id[16]; /* "SEGGER RTT", then zeros */
    uint32_t up_count, down_count;
} tks_rtt_header;

/* A ring, which is empty when the two offsets are equal. Each end writes only its own. */
typedef struct {
    uint32_t name, ring; /* addresses; a channel with no ring is free */
    uint32_t size, write, read, flags;
} tks_rtt_channel;

/* For firmware that has none of its own. */
#define TKS_RTT_OWN_CHANNELS 2
typedef struct {
    tks_rtt_header header;
    tks_rtt_channel channels[2 * TKS_RTT_OWN_CHANNELS];
} tks_rtt_block;

#endif
