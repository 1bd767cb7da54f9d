/* The firmware back end: the fast path of a record, for any processor.
 *
 * Under the lock, a record reads the clock, makes one comparison and stores itself in the open
 * block. Everything else (a full block, a long silence, a stopped recorder, a context in which the
 * lock may not hold) fails that same comparison and goes to tks_retry_. */
#ifndef TICKSCOPE_PORTS_FIRMWARE_H
#define TICKSCOPE_PORTS_FIRMWARE_H

#include "../image.h"
#include "../options.h"

#if defined(TKS_PROCESSOR_HEADER)
#include TKS_PROCESSOR_HEADER
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "cortex_m.h"
#elif defined(__riscv) && __riscv_xlen == 32
#include "riscv.h"
#else
#error \
    "No port for this processor: fill in recorder/ports/template.h and name it in TKS_PROCESSOR_HEADER"
#endif

#include "clocks.h"
#include "sites.h"

#if TKS_CORES > 1 && !defined(TKS_CORE_ID)
#error "With TKS_CORES above 1, define TKS_CORE_ID() to read this core's number, counted from 0"
#endif

#ifndef TKS_CPU_KEY_IS_PATH
#define TKS_CPU_KEY_IS_PATH 0
#define TKS_CPU_FAST_PATH 0
#define tks_cpu_path(key) 0
#endif

#define TKS_DELTA_BITS (TKS_SIZE_SHIFT - TKS_ID_BITS)

/* All that one core's recorder keeps outside the buffer. */
typedef struct {
    tks_block *path[2]; /* where the fast path and the careful one try to store */
    uint32_t task;
    struct tks_stream *stream; /* null unless recording */
#if TKS_CLOCK_IS_EXTENDED_
    uint32_t clock[2];
#endif
} tks_core;

TKS_EXTERN_ tks_core tks_cores[TKS_CORES];

/* Call under the lock, or a task might move to another core. */
TKS_INLINE_ unsigned tks_core_number(void) {
#if TKS_CORES > 1
    return TKS_CORE_ID();
#else
    return 0;
#endif
}

TKS_INLINE_ tks_core *tks_this_core(void) {
    return &tks_cores[tks_core_number()];
}

TKS_INLINE_ uint32_t tks_now(void) {
#if TKS_CLOCK_IS_EXTENDED_
    return tks_clock_read(tks_this_core()->clock);
#else
    return tks_clock_upward_(TKS_CLOCK_RAW_());
#endif
}

/* Orders the stores before it and after it, for whoever reads the buffer. */
TKS_INLINE_ void tks_publish(void) {
    if (TKS_CORES > 1)
        tks_cpu_fence();
    else
        __asm__ volatile("" ::: "memory");
}

/* For tks_cpu_append, a block carries the clock's address, so that one load fetches all that a
 * record needs. */
#if defined(TKS_CPU_APPENDS) && defined(TKS_CLOCK_WORD_) && !TKS_CLOCK_IS_EXTENDED_ && \
    !TKS_CLOCK_DOWN && !TKS_HAS_CACHE_ && TKS_CORES == 1
#define TKS_CLOCK_IN_BLOCK_ 1
#else
#define TKS_CLOCK_IN_BLOCK_ 0
#endif

/* Stores a head and `count` words, unless they or the delta do not fit. `last` is negative while
 * there is room, which makes its top bits the bound on the delta; once there is none they are 0. */
TKS_INLINE_ bool tks_append(tks_block *block, uint32_t size_and_id, uint32_t first,
                            const uint32_t *rest, uint32_t count) {
    uint32_t now = tks_now();
    uint32_t delta = now - block->ticks;
    uint32_t last = (uint32_t)block->last + 4 * (count + 1);
    if (__builtin_expect(delta >= last >> (32 - TKS_DELTA_BITS), 0))
        return false;
    uint32_t *record = (uint32_t *)(void *)((char *)block + (int32_t)last) - count;
    record[0] = delta + (size_and_id << TKS_DELTA_BITS);
    if (count > 0)
        record[1] = first;
    for (uint32_t i = 2; i <= count; i++)
        record[i] = *rest++;
    TKS_CACHE_CLEAN(record, 4 * (count + 1));
    tks_publish();
    block->last = (int32_t)last;
    block->ticks = now;
    TKS_CACHE_CLEAN(block, 4);
    return true;
}

/* Takes over a record, with the lock held. `ticket` is the key or, where the path implies the key,
 * the block that was tried, which spares the fast path a register. */
TKS_EXTERN_ TKS_UNTRACED_ void tks_retry_(uint32_t size_and_id, uint32_t a, uint32_t b,
                                          uintptr_t ticket);

TKS_INLINE_ void tks_put_here_(uint32_t id, uint32_t count, uint32_t a, uint32_t b) {
    uint32_t key = tks_cpu_lock();
    uint32_t path = tks_cpu_path(key);
    tks_block *block = tks_this_core()->path[path];
#if TKS_CLOCK_IN_BLOCK_
    bool stored = tks_cpu_append(block, id, count, a, b);
#else
    /* The careful path must not touch the clock before it has made its checks. */
    bool stored =
        path == TKS_CPU_FAST_PATH && tks_append(block, (count << TKS_ID_BITS) + id, a, &b, count);
#endif
    if (__builtin_expect(stored, 1))
        tks_cpu_unlock(TKS_CPU_KEY_IS_PATH ? 0 : key);
    else
        tks_retry_((count << TKS_ID_BITS) + id, a, b, TKS_CPU_KEY_IS_PATH ? (uintptr_t)block : key);
}

TKS_EXTERN_ TKS_UNTRACED_ void tks_end_(void);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put0_(uint32_t id);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put1_(uint32_t id, uint32_t a);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put2_(uint32_t id, uint32_t a, uint32_t b);

#if TKS_INLINE
#define tks_port_end() tks_put_here_(TKS_KIND_END, 0, 0, 0)
#define tks_port_put0(id) tks_put_here_(id, 0, 0, 0)
#define tks_port_put1(id, a) tks_put_here_(id, 1, a, 0)
#define tks_port_put2(id, a, b) tks_put_here_(id, 2, a, b)
#else
#define tks_port_end tks_end_
#define tks_port_put0 tks_put0_
#define tks_port_put1 tks_put1_
#define tks_port_put2 tks_put2_
#endif

TKS_EXTERN_ TKS_UNTRACED_ void tks_port_put_words(uint32_t id, const uint32_t *words,
                                                  uint32_t count);
TKS_EXTERN_ TKS_UNTRACED_ void tks_port_put_text(uint32_t id, uint32_t types,
                                                 const uint32_t *packed);
TKS_EXTERN_ TKS_UNTRACED_ void tks_port_identify(tks_kind kind, tks_type type, uintptr_t handle,
                                                 int32_t detail, const char *name);

/* A kernel switches tasks where it cannot itself be moved to another core. */
TKS_INLINE_ void tks_port_running(uintptr_t task) {
    tks_this_core()->task = (uint32_t)task;
}

#endif
