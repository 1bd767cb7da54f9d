/* More ways out of firmware than tks_drain alone. Make all these calls from the one context that
 * drains. See docs/links.md. */
#ifndef TICKSCOPE_LINK_H
#define TICKSCOPE_LINK_H

#include "control.h"

/* Takes bytes from the host, in pieces of any size, and obeys the commands among them. A command is
 * a line: "tks start", "tks stop", "tks rearm", "tks describe", "tks +CATEGORY", "tks -CATEGORY". */
TKS_FIRMWARE_API_(void tks_receive(const void *bytes, size_t size), (void)bytes; (void)size)

/* Opens an RTT channel named "tickscope", with `ring` as its buffer, and returns its number. In
 * firmware that has SEGGER's RTT, call SEGGER_RTT_Init first. -1 if no channel is free. */
TKS_FIRMWARE_API_(int tks_rtt_start(void *ring, size_t size), (void)ring; (void)size; return 1)

/* Drains into the channel as far as it has room, and obeys what came back. Never waits. Returns the
 * bytes in the ring that the probe has yet to read. */
TKS_FIRMWARE_API_(size_t tks_rtt_poll(void), return 0)

/* Call after a reset and before tks_start, with a buffer that start-up code leaves alone. True if it
 * holds a recording from this build, which tks_drain then yields. */
TKS_FIRMWARE_API_(bool tks_recover(void *buffer, size_t size), (void)buffer; (void)size; return false)

#endif
