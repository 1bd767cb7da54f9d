/* What the files of the firmware core share. Not for programs that only record. */
#ifndef TICKSCOPE_CORE_H
#define TICKSCOPE_CORE_H

#include <tickscope.h>

#define TKS_PRIVATE_ static TKS_UNTRACED_

/* Inline for speed; under -Os a function, which has registers enough for short instructions. */
#ifdef __OPTIMIZE_SIZE__
#define TKS_SPEED_OR_SIZE_ TKS_PRIVATE_ __attribute__((noinline, unused))
#else
#define TKS_SPEED_OR_SIZE_ TKS_INLINE_
#endif

/* One masked step. With few registers it is a function, or the compiler would spill inside it. */
#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1
#define TKS_STEP_ TKS_PRIVATE_ __attribute__((noinline, unused))
#else
#define TKS_STEP_ TKS_INLINE_
#endif

/* The most payload words stored in one masked stretch. */
#define TKS_PIECE_WORDS (TKS_CLOCK_IN_BLOCK_ ? 6 : 4)

typedef enum {
    TKS_STOPPING,
    TKS_RATE_CHANGES, /* to this many hertz */
    TKS_CLOCK_SKIPPED /* this many ticks, in sleep */
} tks_notice;

typedef struct {
    tks_config config; /* of the last tks_start */
    uint32_t starts;   /* how often recording has been started or re-armed */
    /* Each is set when its feature is first used, so that one that is not is never linked. */
    void (*restore_names)(void);
    void (*pass_kept_blocks)(void);
    void (*tell_jobs)(tks_notice notice, uint32_t value);
} tks_session;

extern tks_session tks_current;

TKS_INLINE_ void tks_notify(tks_notice notice, uint32_t value) {
    if (tks_current.tell_jobs)
        tks_current.tell_jobs(notice, value);
}

#if TKS_CLOCK_IS_LONG_
typedef uint64_t tks_raw_ticks;
#else
typedef uint32_t tks_raw_ticks;
#endif

/* One core's share of the buffer begins with this. Only that core writes it, but for `limit`. */
typedef struct __attribute__((packed, aligned(4))) tks_stream {
    tks_image image;
    tks_raw_ticks ticks; /* the clock's reading at `time` */
    uint64_t time;       /* ticks in full */
    uint64_t shut_at;    /* the time of the last record, while the fast path is shut */
    tks_block *block;    /* the one being filled, even while the fast path is shut */
    uint32_t may_add;    /* to that block: not before the first, nor after a loss */
    uint32_t sequence;   /* of the next block */
    uint32_t limit;      /* the first sequence number for which there is no free block */
    uint32_t hz;
} tks_stream;

/* Two overlapping stand-ins for a block, in which nothing fits. Three words of each exist. */
extern const uint32_t tks_shut[4];
#define TKS_SHUT_(path) ((tks_block *)(uintptr_t)&tks_shut[path])

/* Whether this is the hash of the running program's sites. */
TKS_UNTRACED_ bool tks_is_this_build(uint32_t build);

TKS_INLINE_ const char *tks_site_text(uint32_t address) {
    return (const char *)(uintptr_t)address;
}

/* A core's share of the buffer, whether or not it is recording. Null before tks_start. */
TKS_INLINE_ tks_stream *tks_stream_of(unsigned core) {
    tks_stream *first = tks_current.config.buffer;
    return core && first ? (tks_stream *)(void *)((char *)first + core * first->image.size) : first;
}

TKS_INLINE_ tks_block *tks_next_block(const tks_block *block) {
    return (tks_block *)((uintptr_t)block + (uintptr_t)(intptr_t)block->next);
}

/* The next by address, which is the next to fill unless that one is kept. */
TKS_INLINE_ tks_block *tks_block_after(const tks_stream *stream, const tks_block *block) {
    const tks_image *image = &stream->image;
    uintptr_t end = (uintptr_t)(block + 1) + image->block_bytes;
    if (end > (uintptr_t)stream + image->size)
        end = (uintptr_t)stream + image->blocks_at + image->block_bytes;
    return (tks_block *)end - 1;
}

/* The value of `last` in a block with no records. */
TKS_INLINE_ int32_t tks_empty_block(const tks_image *image) {
    return (int32_t)sizeof(tks_block) - 4 - (int32_t)image->block_bytes;
}

/* Stores a record from any context: TKS_SIZED_ of its id, then `count` words, at most
 * TKS_PIECE_WORDS + 1. False if it was dropped, and counted, or if nothing is being recorded. */
TKS_UNTRACED_ bool tks_store(const uint32_t *record, uint32_t count);

/* Keeps a value in a register of its own, where a compiler would work it out again. */
#define TKS_PIN_(variable) __asm__("" : "+r"(variable))

/* The lock on the recorder's state. */
TKS_INLINE_ uint32_t tks_lock(void) {
    uint32_t key = tks_cpu_lock();
#if TKS_LOCK_IS_MARKED_
    tks_this_core()->holders++;
    __asm__ volatile("" ::: "memory");
#endif
    return key;
}

TKS_INLINE_ void tks_unlock(uint32_t key) {
#if TKS_LOCK_IS_MARKED_
    __asm__ volatile("" ::: "memory");
    tks_this_core()->holders--;
#endif
    tks_cpu_unlock(key);
}

/* Whether the lock protects the caller. The answer stands for the whole of its call. */
TKS_INLINE_ bool tks_can_lock(void) {
#if TKS_LOCK_IS_MARKED_
    uint32_t key = tks_cpu_lock();
    bool is_held = tks_this_core()->holders;
    tks_cpu_unlock(key);
    if (is_held)
        return false;
#endif
    return tks_cpu_can_lock();
}

/* SysTick takes long to read, so that is a step of its own, and later steps use the latest reading.
 * An interrupt in between only makes it later. */
TKS_UNTRACED_ void tks_look_at_systick(void);

TKS_INLINE_ void tks_look_at_clock(void) {
    if (TKS_CLOCK_SYSTICK)
        tks_look_at_systick();
}

/* With the lock held, after tks_look_at_clock. */
TKS_INLINE_ tks_raw_ticks tks_latest_reading(void) {
#if TKS_CLOCK_SYSTICK
    return tks_this_core()->clock.count;
#elif TKS_CLOCK_IS_LONG_
    for (;;) {
        uint32_t turns = tks_cpu_turns(), now = tks_now();
        if (turns == tks_cpu_turns())
            return (uint64_t)turns << 32 | now;
    }
#else
    return tks_now();
#endif
}

/* With the lock held: moves the stream's time up to the clock's reading `ticks`. */
TKS_SPEED_OR_SIZE_ void tks_advance(tks_stream *stream, tks_raw_ticks ticks) {
    tks_raw_ticks passed = ticks - stream->ticks;
    stream->ticks = ticks;
    stream->time += passed;
}

TKS_INLINE_ bool tks_is_open(const tks_core *core) {
    return core->path[TKS_CPU_FAST_PATH] != TKS_SHUT_(TKS_CPU_FAST_PATH);
}

/* With the lock held: shuts the fast path, so that the next record accounts for the silence. */
TKS_INLINE_ void tks_shut_path(tks_core *core, tks_stream *stream) {
    if (tks_is_open(core)) {
        tks_advance(stream, stream->ticks + (stream->block->ticks - (uint32_t)stream->ticks));
        stream->shut_at = stream->time;
        core->path[TKS_CPU_FAST_PATH] = TKS_SHUT_(TKS_CPU_FAST_PATH);
    }
}

/* Shuts it, and brings the stream's time up to date. */
TKS_STEP_ void tks_catch_up(void) {
    uint32_t key = tks_lock();
    tks_core *core = tks_this_core();
    tks_stream *stream = core->stream;
    if (stream) {
        tks_shut_path(core, stream);
        tks_advance(stream, tks_latest_reading());
    }
    tks_unlock(key);
}

/* Lets the recorder see the clock, with no promise to do so again. Returns the reading, or
 * `otherwise` where the lock does not hold. */
TKS_UNTRACED_ uint32_t tks_see_time(uint32_t otherwise);

/* Records a sleep that ends now, of which the clock counted nothing. */
TKS_UNTRACED_ void tks_add_unseen_sleep(uint32_t ticks);

/* Lets a fault handler, or another core, stop the recorder at any moment. */
TKS_INLINE_ tks_stream *tks_recording(const tks_core *core) {
    return *(tks_stream *const volatile *)&core->stream;
}

#endif
