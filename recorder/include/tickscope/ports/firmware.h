/* The firmware back end: the fast path of a record, for any processor.
 *
 * Under the lock, a record reads the clock, makes one test and stores itself in the open block.
 * Everything else (a full block, a long silence, a stopped recorder, a context in which the lock
 * may not hold) fails that same test and goes to tks_retry_. */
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

#include <stddef.h>

#if TKS_CORES > 1 && !defined(TKS_CORE_ID)
#error "With TKS_CORES above 1, define TKS_CORE_ID() to read this core's number, counted from 0"
#endif

#ifndef TKS_CPU_KEY_IS_PATH
#define TKS_CPU_KEY_IS_PATH 0
#define TKS_CPU_FAST_PATH 0
#define tks_cpu_path(key) 0
#endif

/* Where the key cannot show that an NMI may have interrupted the recorder, memory must. */
#define TKS_LOCK_IS_MARKED_ (TKS_GUARDED && !TKS_CPU_KEY_IS_PATH)

#define TKS_DELTA_BITS (TKS_SIZE_SHIFT - TKS_ID_BITS)

/* All that one core's recorder keeps outside the buffer. */
typedef struct {
    tks_block *path[2]; /* where the fast path and the careful one try to store */
    uint32_t task;
    struct tks_stream *stream; /* null unless recording */
#if TKS_CLOCK_IS_EXTENDED_
    tks_clock_state clock;
#endif
#if TKS_LOCK_IS_MARKED_
    volatile uint32_t holders; /* of the lock */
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
    return tks_clock_read(&tks_this_core()->clock);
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

/* Up to 7 words. */
TKS_INLINE_ void tks_copy_few(uint32_t *to, const uint32_t *from, uint32_t count) {
#ifdef __OPTIMIZE_SIZE__
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[i];
#else
    /* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): it cannot follow the count's bits */
    if (count & 4) {
        to[0] = from[0], to[1] = from[1], to[2] = from[2], to[3] = from[3];
        to += 4, from += 4;
    }
    if (count & 2) {
        to[0] = from[0], to[1] = from[1];
        to += 2, from += 2;
    }
    if (count & 1)
        to[0] = from[0];
        /* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
#endif
}

/* Stores a head, an extent unless that is null, and `count` words, unless they or the delta do not
 * fit. `last` is negative while there is room, which makes its top bits the bound on the delta;
 * once there is none they are 0. */
TKS_INLINE_ bool tks_append(tks_block *block, uint32_t now, uint32_t size_and_id,
                            const uint32_t *extent, const uint32_t *words, uint32_t count) {
    const uint32_t heads = extent ? 2 : 1;
    uint32_t delta = now - block->ticks;
    uint32_t last = (uint32_t)block->last + 4 * (heads + count);
    if (__builtin_expect(delta >= last >> (32 - TKS_DELTA_BITS), 0))
        return false;
#if TKS_CLOCK_IS_LONG_
    if (__builtin_expect(tks_cpu_turns() != block->clock, 0))
        return false;
#endif
    uint32_t *record = (uint32_t *)(void *)((char *)block + (int32_t)last) + 1 - heads - count;
    record[0] = delta + (size_and_id << TKS_DELTA_BITS);
    if (extent)
        record[1] = *extent;
    tks_copy_few(record + heads, words, count);
    TKS_CACHE_CLEAN(record, 4 * (heads + count));
    tks_publish();
    block->last = (int32_t)last;
    block->ticks = now;
    TKS_CACHE_CLEAN(block, 4);
    return true;
}

/* With tks_cpu_lock held, tries the fast path. The careful path must not touch the clock before it
 * has made its checks. */
TKS_INLINE_ bool tks_try_append(tks_core *core, uint32_t path, uint32_t size_and_id,
                                const uint32_t *extent, const uint32_t *words, uint32_t count) {
    if (__builtin_expect(path != TKS_CPU_FAST_PATH, 0))
        return false;
#if TKS_LOCK_IS_MARKED_
    if (__builtin_expect(core->holders != 0, 0))
        return false;
    core->holders = (uint32_t)(uintptr_t)core; /* any number but 0, and this one is at hand */
    __asm__ volatile("" ::: "memory");
#endif
#if TKS_CLOCK_SYSTICK
    bool stored = !tks_clock_needs_care(&core->clock) &&
                  tks_append(core->path[path], tks_clock_read_quickly(&core->clock), size_and_id,
                             extent, words, count);
#else
    bool stored = tks_append(core->path[path], tks_now(), size_and_id, extent, words, count);
#endif
#if TKS_LOCK_IS_MARKED_
    __asm__ volatile("" ::: "memory");
    core->holders = 0;
#endif
    return stored;
}

/* Takes over a record, with tks_cpu_lock held. */
TKS_EXTERN_ TKS_UNTRACED_ void tks_retry_(uint32_t size_and_id, uint32_t a, uint32_t b,
                                          uint32_t key);

/* An argument that is not used takes no instruction. */
TKS_INLINE_ uint32_t tks_if_used_(bool is_used, uint32_t value) {
    if (!is_used)
        __asm__ volatile("" : "=r"(value));
    return value;
}

/* Takes over the lock. */
TKS_INLINE_ void tks_put_locked_(uint32_t key, uint32_t size_and_id, uint32_t count, uint32_t a,
                                 uint32_t b) {
#if TKS_CLOCK_IN_BLOCK_
    tks_block *block = tks_this_core()->path[tks_cpu_path_but_for_key()];
    bool stored = tks_cpu_append(block, key, size_and_id, count, a, b);
#else
    const uint32_t words[] = {a, b};
    uint32_t path = tks_cpu_path(key);
    bool stored = tks_try_append(tks_this_core(), path, size_and_id, NULL, words, count);
    if (TKS_CPU_KEY_IS_PATH) /* which frees the key's register */
        key = path != TKS_CPU_FAST_PATH;
#endif
    if (__builtin_expect(stored, 1))
        tks_cpu_unlock(TKS_CPU_KEY_IS_PATH ? 0 : key);
    else
        tks_retry_(size_and_id, tks_if_used_(count > 0, a), tks_if_used_(count > 1, b), key);
}

TKS_INLINE_ void tks_put_here_(uint32_t size_and_id, uint32_t count, uint32_t a, uint32_t b) {
    tks_put_locked_(tks_cpu_lock(), size_and_id, count, a, b);
}

TKS_EXTERN_ TKS_UNTRACED_ void tks_end_(void);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put0_(uint32_t id);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put1_(uint32_t size_and_id, uint32_t a);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put2_(uint32_t size_and_id, uint32_t a, uint32_t b);

#define TKS_SIZED_(count, id) (((uint32_t)(count) << TKS_ID_BITS) + (uint32_t)(id))
#if TKS_INLINE
#define tks_port_end() tks_put_here_(TKS_KIND_END, 0, 0, 0)
#define tks_port_put0(id) tks_put_here_(id, 0, 0, 0)
#define tks_port_put1(id, a) tks_put_here_(TKS_SIZED_(1, id), 1, a, 0)
#define tks_port_put2(id, a, b) tks_put_here_(TKS_SIZED_(2, id), 2, a, b)
#else
#define tks_port_end tks_end_
#define tks_port_put0 tks_put0_
#define tks_port_put1(id, a) tks_put1_(TKS_SIZED_(1, id), a)
#define tks_port_put2(id, a, b) tks_put2_(TKS_SIZED_(2, id), a, b)
#endif

TKS_EXTERN_ TKS_UNTRACED_ void tks_put3_(uint32_t id, const uint32_t *words);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put4_(uint32_t id, const uint32_t *words);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put_words_(uint32_t id, const uint32_t *words, uint32_t count);

TKS_INLINE_ void tks_port_put_words(uint32_t id, const uint32_t *words, uint32_t count) {
    if (__builtin_constant_p(count) && count == 3)
        tks_put3_(id, words);
    else if (__builtin_constant_p(count) && count == 4)
        tks_put4_(id, words);
    else
        tks_put_words_(id, words, count);
}

TKS_EXTERN_ TKS_UNTRACED_ void tks_put_lone_text_(uint32_t id, const uint32_t *packed);
TKS_EXTERN_ TKS_UNTRACED_ void tks_put_text_(uint32_t id, uint32_t types, const uint32_t *packed);

TKS_INLINE_ void tks_port_put_text(uint32_t id, uint32_t types, const uint32_t *packed) {
    if (__builtin_constant_p(types) && types == TKS_ARG_TEXT)
        tks_put_lone_text_(id, packed);
    else
        tks_put_text_(id, types, packed);
}

TKS_EXTERN_ TKS_UNTRACED_ void tks_port_identify(tks_kind kind, tks_type type, uintptr_t handle,
                                                 int32_t detail, const char *name);

/* A kernel switches tasks where it cannot itself be moved to another core. */
TKS_INLINE_ void tks_port_running(uintptr_t task) {
    tks_this_core()->task = (uint32_t)task;
}

#endif
