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

/* One core's share of the buffer begins with this. Only that core writes it, but for `limit`. */
typedef struct __attribute__((packed, aligned(4))) tks_stream {
    tks_image image;
    uint32_t ticks;    /* the clock's reading at `time` */
    uint64_t time;     /* ticks in full */
    uint64_t shut_at;  /* the time of the last record, while the fast path is shut */
    tks_block *block;  /* the one being filled, even while the fast path is shut */
    uint32_t sequence; /* of the next block */
    uint32_t limit;    /* the first sequence number for which there is no free block */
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

/* Stores a head and `count` words, at most TKS_PIECE_WORDS + 1, from any context. False if the
 * record was dropped, and counted, or if nothing is being recorded. */
TKS_UNTRACED_ bool tks_store(uint32_t size_and_id, uint32_t first, const uint32_t *rest,
                             uint32_t count);

/* With the lock held: moves the stream's time up to the clock's reading `ticks`. */
TKS_SPEED_OR_SIZE_ void tks_advance(tks_stream *stream, uint32_t ticks) {
    stream->time += ticks - stream->ticks;
    stream->ticks = ticks;
}

TKS_INLINE_ bool tks_is_open(const tks_core *core) {
    return core->path[TKS_CPU_FAST_PATH] != TKS_SHUT_(TKS_CPU_FAST_PATH);
}

/* With the lock held: brings the stream's time up to date and shuts the fast path, so that the next
 * record accounts for the silence. */
TKS_INLINE_ void tks_catch_up(tks_core *core, tks_stream *stream) {
    if (tks_is_open(core)) {
        tks_advance(stream, stream->block->ticks);
        stream->shut_at = stream->time;
        core->path[TKS_CPU_FAST_PATH] = TKS_SHUT_(TKS_CPU_FAST_PATH);
    }
    tks_advance(stream, tks_now());
}

/* A `shut_at` that no time can follow: the present block takes no more records. */
#define TKS_BLOCK_IS_OVER ((uint64_t)1 << 63)

/* Lets a fault handler, or another core, stop the recorder at any moment. */
TKS_INLINE_ tks_stream *tks_recording(const tks_core *core) {
    return *(tks_stream *const volatile *)&core->stream;
}

#endif
