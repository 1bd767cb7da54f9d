/* Storing records: the out-of-line fast path, and the slow path behind it.
 *
 * A stream's fast path is open or shut. A record that does not fit shuts it. The next step opens
 * it again, by noting the silence in the same block or by moving to the next, or else drops the
 * record. Interrupts are let in between steps, so each step starts from the stream's state alone.
 */
#include "core.h"

#if TKS_CLOCK_IN_BLOCK_
#define TKS_NO_CLOCK_ (uintptr_t) tks_shut
#else
#define TKS_NO_CLOCK_ 0
#endif

const uint32_t tks_shut[4] = {0, 0, TKS_NO_CLOCK_, TKS_NO_CLOCK_};

#define TKS_IDLE_CORE_ \
    { .path = {TKS_SHUT_(0), TKS_SHUT_(1)}, .task = TKS_NO_TASK }
#if TKS_CORES > 1
__extension__ tks_core tks_cores[TKS_CORES] = {[0 ... TKS_CORES - 1] = TKS_IDLE_CORE_};
#else
tks_core tks_cores[1] = {TKS_IDLE_CORE_};
#endif

TKS_INLINE_ bool tks_note_silence(tks_stream *stream, uint32_t count) {
    tks_block *block = stream->block;
    int32_t last = block->last + 8;
    uint64_t silence = stream->time - stream->shut_at;
    if (last + 4 * (int32_t)(count + 1) >= 0 || silence >> (32 + TKS_DELTA_BITS))
        return false;
    uint32_t *end = (uint32_t *)(void *)((char *)block + last);
    end[-1] = 1U << TKS_SIZE_SHIFT | TKS_KIND_GAP << TKS_DELTA_BITS |
              ((uint32_t)silence & ((1U << TKS_DELTA_BITS) - 1));
    end[0] = (uint32_t)(silence >> TKS_DELTA_BITS);
    TKS_CACHE_CLEAN(end - 1, 8);
    tks_publish();
    block->last = last;
    return true;
}

/* The block is emptied first, so that a reader never sees old records under a new trailer. */
TKS_SPEED_OR_SIZE_ bool tks_open_next_block(tks_stream *stream, uint32_t task) {
    tks_image *image = &stream->image;
    uint32_t sequence = stream->sequence;
    if (sequence == stream->limit && image->mode != TKS_RING)
        return false;
    tks_block *block = tks_next_block(stream->block);
    block->last = tks_empty_block(image);
    TKS_CACHE_CLEAN(block, 4);
    tks_publish();
    block->sequence = sequence;
    block->time_low = (uint32_t)stream->time;
    block->time_high = (uint32_t)(stream->time >> 32);
    block->lost = image->lost + image->unsafe_lost;
    block->task = task;
    block->hz = stream->hz;
    TKS_CACHE_CLEAN(block, sizeof *block);
    tks_publish();
    stream->block = block;
    stream->sequence = sequence + 1;
    return true;
}

TKS_INLINE_ bool tks_reopen(tks_core *core, tks_stream *stream, uint32_t count) {
    if (!tks_note_silence(stream, count) && !tks_open_next_block(stream, core->task)) {
        stream->shut_at = TKS_BLOCK_IS_OVER; /* so that the loss keeps its place */
        stream->image.lost++;
        TKS_CACHE_CLEAN(&stream->image.lost, 4);
        return false;
    }
    stream->block->ticks = stream->ticks;
    core->path[TKS_CPU_FAST_PATH] = stream->block;
    tks_publish();
    if (TKS_CORES > 1 && !tks_recording(core)) /* another core has stopped it meanwhile */
        core->path[TKS_CPU_FAST_PATH] = TKS_SHUT_(TKS_CPU_FAST_PATH);
    return true;
}

/* Without the lock, only an atomic addition keeps the count exact. A core that has none has no
 * contest for it either, unless it runs several unprivileged tasks. */
TKS_INLINE_ void tks_count_unsafe(tks_stream *stream) {
    if (!stream)
        return;
    tks_image *image = &stream->image;
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
    __atomic_fetch_add(&image->unsafe_lost, 1, __ATOMIC_RELAXED);
#else
    image->unsafe_lost++;
#endif
    TKS_CACHE_CLEAN(&image->unsafe_lost, 4);
}

/* Afterwards the recorder may have been stopped, or the task moved to another core. */
TKS_INLINE_ tks_core *tks_let_interrupts_in(uint32_t key) {
    tks_cpu_unlock(key);
    (void)tks_cpu_lock();
    return tks_this_core();
}

/* With the lock held. False if the record is to be dropped. As a function of its own it leaves
 * tks_store enough registers, which shortens every masked stretch. */
#ifndef __OPTIMIZE_SIZE__
__attribute__((noinline))
#endif
TKS_PRIVATE_ bool
tks_make_room(uint32_t key, uint32_t count) {
    tks_core *core = TKS_CLOCK_IN_BLOCK_ ? tks_this_core() : tks_let_interrupts_in(key);
    tks_stream *stream = core->stream;
    if (stream)
        tks_catch_up(core, stream);
    core = tks_let_interrupts_in(key);
    stream = core->stream;
    return stream && (tks_is_open(core) || tks_reopen(core, stream, count));
}

__attribute__((noinline)) bool tks_store(uint32_t size_and_id, uint32_t first, const uint32_t *rest,
                                         uint32_t count) {
    bool stored = false;
    for (bool again = true; again;) {
        if (tks_current.pass_kept_blocks)
            tks_current.pass_kept_blocks();
        uint32_t key = tks_cpu_lock();
        tks_core *core = tks_this_core();
        again = false;
        if (!tks_cpu_lock_holds(key))
            tks_count_unsafe(core->stream);
        else if (tks_append(core->path[TKS_CPU_FAST_PATH], size_and_id, first, rest, count))
            stored = true;
        else
            again = tks_make_room(key, count);
        tks_cpu_unlock(key);
    }
    return stored;
}

__attribute__((noinline)) void tks_retry_(uint32_t size_and_id, uint32_t a, uint32_t b,
                                          uintptr_t ticket) {
    if (!TKS_CPU_KEY_IS_PATH)
        tks_cpu_unlock((uint32_t)ticket);
    else if (ticket != (uintptr_t)TKS_SHUT_(!TKS_CPU_FAST_PATH))
        tks_cpu_unlock(0);
    tks_store(size_and_id, a, &b, size_and_id >> TKS_ID_BITS);
}

void tks_end_(void) {
#ifdef __OPTIMIZE_SIZE__
    tks_put0_(TKS_KIND_END);
#else
    tks_put_here_(TKS_KIND_END, 0, 0, 0);
#endif
}

__attribute__((noinline)) void tks_put0_(uint32_t id) {
    tks_put_here_(id, 0, 0, 0);
}

void tks_put1_(uint32_t id, uint32_t a) {
    tks_put_here_(id, 1, a, 0);
}

void tks_put2_(uint32_t id, uint32_t a, uint32_t b) {
    tks_put_here_(id, 2, a, b);
}
