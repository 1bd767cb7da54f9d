/* Keeping firmware time right through silence, sleep and rate changes, and between cores. Each
 * call concerns the clock of the core that makes it. */
#ifndef TICKSCOPE_TIMEKEEPING_H
#define TICKSCOPE_TIMEKEEPING_H

#include "record.h"

/* Lets the recorder see the clock, and takes no room in the buffer. Something must do so before the
 * counter has gone all the way round; every record does, and so does tks_drain. */
TKS_FIRMWARE_API_(void tks_keep_time(void), )

/* Call just after the clock's rate has changed. */
TKS_FIRMWARE_API_(void tks_clock_rate(uint32_t hz), (void)hz)

/* Call around a sleep in which the clock may stop or wrap. `asleep_ticks` is what an always-on
 * timer measured, in ticks of the recorder's clock. 0 means unknown: the host then says so. */
TKS_FIRMWARE_API_(void tks_sleep(void), )
TKS_FIRMWARE_API_(void tks_wake(uint64_t asleep_ticks), (void)asleep_ticks)

/* For cores with clocks of their own: one calls this just before it signals another, which calls
 * tks_sync_receive with the same number on seeing the signal. From such pairs in both directions
 * the host fits offset and drift. */
TKS_INLINE_ void tks_sync_send(uint32_t number) {
    TKS_PUT_(TKS_KIND_SYNC_SEND, number);
}

TKS_INLINE_ void tks_sync_receive(uint32_t number) {
    TKS_PUT_(TKS_KIND_SYNC_RECEIVE, number);
}

#endif
