/* Firmware clocks. Each is presented as a 32-bit up-counter; the recorder extends that to 64.
 *
 *   (nothing)               the processor's cycle counter; SysTick on a Cortex-M0, M0+ or M23
 *   TKS_CLOCK_ADDRESS=a     a free-running counter, read as a 32-bit word at that address
 *   TKS_CLOCK_READ()        or an expression that reads it
 *     TKS_CLOCK_BITS=n      its width, 16 to 32; default 32
 *     TKS_CLOCK_DOWN=1      it counts down
 *   TKS_CLOCK_SYSTICK=1     SysTick, with whatever reload value a kernel has set
 *   TKS_CLOCK_SLEEPS=0|1    whether it may stop in sleep; default 1 for the processor's own clocks
 */
#ifndef TICKSCOPE_PORTS_CLOCKS_H
#define TICKSCOPE_PORTS_CLOCKS_H

#include "../options.h"

#include <stdint.h>

#ifndef TKS_CLOCK_BITS
#define TKS_CLOCK_BITS 32
#endif
#ifndef TKS_CLOCK_DOWN
#define TKS_CLOCK_DOWN 0
#endif
#ifndef TKS_CLOCK_SYSTICK
#define TKS_CLOCK_SYSTICK 0
#endif
#if TKS_CLOCK_BITS < 16 || TKS_CLOCK_BITS > 32
#error "TKS_CLOCK_BITS must be 16 to 32"
#endif
#if defined(TKS_CLOCK_ADDRESS) + defined(TKS_CLOCK_READ) + TKS_CLOCK_SYSTICK > 1
#error "Choose one of TKS_CLOCK_ADDRESS, TKS_CLOCK_READ and TKS_CLOCK_SYSTICK"
#endif

#if defined(TKS_CLOCK_ADDRESS) || defined(TKS_CLOCK_READ)
#define TKS_CLOCK_IS_USERS_ 1
#else
#define TKS_CLOCK_IS_USERS_ 0
#if TKS_CLOCK_BITS != 32 || TKS_CLOCK_DOWN
#error "TKS_CLOCK_BITS and TKS_CLOCK_DOWN describe a TKS_CLOCK_ADDRESS or TKS_CLOCK_READ: add one"
#endif
#endif
#if TKS_CORES > 1 && !TKS_CLOCK_IS_USERS_ && !defined(TKS_SYNC_POINTS)
#error \
    "Each core has its own clock: name one that they share with TKS_CLOCK_ADDRESS, or call tks_sync_send and tks_sync_receive and define TKS_SYNC_POINTS"
#endif
#ifndef TKS_CLOCK_SLEEPS
#define TKS_CLOCK_SLEEPS (!TKS_CLOCK_IS_USERS_)
#endif
/* SysTick runs on through a plain WFI, or no kernel could wake from one. */
#define TKS_CLOCK_STOPS_IN_WFI_ (TKS_CLOCK_SLEEPS && !TKS_CLOCK_SYSTICK)

#if defined(TKS_CLOCK_ADDRESS)
#define TKS_CLOCK_WORD_ (TKS_CLOCK_ADDRESS)
#elif defined(TKS_CPU_CYCLE_ADDRESS) && !TKS_CLOCK_IS_USERS_ && !TKS_CLOCK_SYSTICK
#define TKS_CLOCK_WORD_ TKS_CPU_CYCLE_ADDRESS
#endif

#if defined(TKS_CLOCK_WORD_)
#define TKS_CLOCK_RAW_() (*(const volatile uint32_t *)(TKS_CLOCK_WORD_))
#elif defined(TKS_CLOCK_READ)
#define TKS_CLOCK_RAW_() ((uint32_t)(TKS_CLOCK_READ()))
#else
#define TKS_CLOCK_RAW_() tks_cpu_cycles()
#endif

TKS_INLINE_ uint32_t tks_clock_upward_(uint32_t raw) {
    return TKS_CLOCK_DOWN ? ~raw : raw;
}

#define TKS_CLOCK_IS_EXTENDED_ (TKS_CLOCK_SYSTICK || TKS_CLOCK_BITS < 32)

/* The processor counts the clock's turns, so no silence is too long. */
#if defined(TKS_CPU_COUNTS_TURNS) && !TKS_CLOCK_IS_USERS_
#define TKS_CLOCK_IS_LONG_ 1
#else
#define TKS_CLOCK_IS_LONG_ 0
#endif

/* tks_clock_read extends a short counter. It is called under the lock, with this core's state. */
#if TKS_CLOCK_SYSTICK

#define TKS_SYSTICK_ ((volatile uint32_t *)0xE000E010U)
enum {
    TKS_SYSTICK_CONTROL_,
    TKS_SYSTICK_RELOAD_,
    TKS_SYSTICK_VALUE_
};

/* Runs it freely unless a kernel has started it. A kernel may also take it over later. */
TKS_INLINE_ void tks_clock_start(void) {
    if (TKS_SYSTICK_[TKS_SYSTICK_CONTROL_] & 1)
        return;
    TKS_SYSTICK_[TKS_SYSTICK_RELOAD_] = 0xFFFFFF;
    TKS_SYSTICK_[TKS_SYSTICK_VALUE_] = 0;
    TKS_SYSTICK_[TKS_SYSTICK_CONTROL_] = 5; /* the processor's clock, no interrupt */
}

/* Ticks after which it repeats, modulo 2^32. */
TKS_INLINE_ uint32_t tks_clock_turn(void) {
    return TKS_SYSTICK_[TKS_SYSTICK_RELOAD_] + 1;
}

typedef struct {
    uint32_t count, left; /* at the last reading; `left` is of the period */
    uint32_t period;      /* at that reading, or 0 while readings need care */
    bool is_watched;      /* SysTick's own handler reads it, so no period goes unseen */
    bool has_lapsed;      /* any number of periods may have, and no record has said so yet */
} tks_clock_state;

/* The flag shows a wrap even when a whole period has passed. A rise shows one even when other
 * code has read, and so cleared, the flag. */
TKS_INLINE_ uint32_t tks_read_systick_(tks_clock_state *kept, uint32_t period, bool with_care) {
    const uint32_t own_handler = 15, interrupts = 2, has_wrapped = 1U << 16;
    uint32_t left = TKS_SYSTICK_[TKS_SYSTICK_VALUE_];
    uint32_t control = TKS_SYSTICK_[TKS_SYSTICK_CONTROL_];
    bool wrapped = control & has_wrapped;
    if (wrapped)
        left = TKS_SYSTICK_[TKS_SYSTICK_VALUE_];
    if (left == 0) /* the flag is set on reaching 0, a tick before the reload */
        left = period;
    uint32_t before = kept->left;
    if (with_care) {
        if (before > period) /* the period has been shortened, which restarts it */
            before = wrapped || left < period ? period : 0;
        if (tks_cpu_interrupt() == own_handler)
            kept->is_watched = true;
        if (kept->is_watched || !(control & interrupts))
            kept->period = kept->has_lapsed ? 0 : period;
        else
            kept->period = 0, kept->has_lapsed |= wrapped;
    }
    kept->left = left;
    return kept->count += before - left + (wrapped || left > before ? period : 0);
}

TKS_INLINE_ bool tks_clock_needs_care(const tks_clock_state *kept) {
    return __builtin_expect(tks_clock_turn() != kept->period, 0);
}

TKS_INLINE_ uint32_t tks_clock_read_quickly(tks_clock_state *kept) {
    return tks_read_systick_(kept, kept->period, false);
}

TKS_INLINE_ uint32_t tks_clock_read(tks_clock_state *kept) {
    uint32_t period = tks_clock_turn();
    return period == kept->period ? tks_clock_read_quickly(kept)
                                  : tks_read_systick_(kept, period, true);
}

#else

TKS_INLINE_ void tks_clock_start(void) {
#if !TKS_CLOCK_IS_USERS_
    tks_cpu_start_cycles();
#endif
}

TKS_INLINE_ uint32_t tks_clock_turn(void) {
    return (0xFFFFFFFFU >> (32 - TKS_CLOCK_BITS)) + 1;
}

typedef struct {
    uint32_t count;
} tks_clock_state;

TKS_INLINE_ uint32_t tks_clock_read(tks_clock_state *kept) {
    return kept->count +=
           (tks_clock_upward_(TKS_CLOCK_RAW_()) - kept->count) & (tks_clock_turn() - 1);
}

#endif
#endif
