/* More ways out of firmware than tks_drain alone. Make all these calls from the one context that
 * drains. See docs/links.md. */
#ifndef TICKSCOPE_LINK_H
#define TICKSCOPE_LINK_H

#include "control.h"
#include "rtt_layout.h"

/* Takes bytes from the host, in pieces of any size, and obeys the commands among them. A command is
 * a line: "tks start", "tks stop", "tks rearm", "tks describe", "tks +CATEGORY", "tks -CATEGORY".
 */
TKS_FIRMWARE_API_(void tks_receive(const void *bytes, size_t size), (void)bytes; (void)size)

/* Sets up a control block, in firmware that has no RTT yet. Probes look for the name _SEGGER_RTT.
 */
TKS_FIRMWARE_API_(void tks_rtt_init(tks_rtt_block *block), (void)block)

/* Opens a channel named "tickscope" in that block, or in one that SEGGER_RTT_Init has set up, with
 * `ring` as its buffer. Returns its number, or -1 if none is free or the ring is under 128 bytes.
 */
TKS_FIRMWARE_API_(int tks_rtt_start(void *control_block, void *ring, size_t size),
                  (void)control_block;
                  (void)ring; (void)size; return 1)

/* Drains into the channel as far as it has room, and obeys what came back. Never waits. Returns the
 * bytes in the ring that the probe has yet to read. */
TKS_FIRMWARE_API_(size_t tks_rtt_poll(void), return 0)

/* Call after a reset and before tks_start, with a buffer that start-up code leaves alone. True if
 * it holds a recording from this build, which tks_drain then yields. */
TKS_FIRMWARE_API_(bool tks_recover(void *buffer, size_t size), (void)buffer; (void)size;
                  return false)

#endif
