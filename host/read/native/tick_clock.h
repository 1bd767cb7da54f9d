/* Ticks to nanoseconds, in 128 bits and with no division per event. */
#ifndef READ_NATIVE_TICK_CLOCK_H
#define READ_NATIVE_TICK_CLOCK_H

#include "trace/event.h"

__extension__ typedef unsigned __int128 Uint128;

typedef struct {
    uint64_t base_ticks;
    int64_t base_ns;
    uint64_t whole, fraction; /* nanoseconds per tick, with 64 bits after the point */
    uint64_t hz;
} TickClock;

/* The fraction is rounded up, so that a time that is a whole number comes out exactly. */
static inline TickClock tick_clock(uint64_t ticks, int64_t ns, uint64_t hz, double drift) {
    Uint128 per_tick = (((Uint128)1000000000 << 64) + hz - 1) / hz;
    Uint128 change = (Uint128)((double)per_tick * (drift < 0 ? -drift : drift));
    per_tick = drift < 0 ? per_tick - change : per_tick + change;
    return (TickClock){ticks, ns, (uint64_t)(per_tick >> 64), (uint64_t)per_tick, hz};
}

/* Right from `base_ticks` on, for as long as tick_clock_reaches holds and a 32-bit step beyond. */
static inline int64_t tick_clock_ns(const TickClock *clock, uint64_t ticks) {
    uint64_t passed = ticks - clock->base_ticks;
    uint64_t ns = passed * clock->whole + (uint64_t)((Uint128)passed * clock->fraction >> 64);
    return (int64_t)((uint64_t)clock->base_ns + ns);
}

static inline bool tick_clock_reaches(const TickClock *clock, uint64_t ticks) {
    Uint128 passed = ticks - clock->base_ticks;
    Uint128 ns = passed * clock->whole + (passed * clock->fraction >> 64);
    return ticks >= clock->base_ticks && ns < (Uint128)(TIME_LIMIT - clock->base_ns);
}

#endif
