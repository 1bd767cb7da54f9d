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

const uint32_t tks_shut[4] = {UINT32_MAX, UINT32_MAX, TKS_NO_CLOCK_, TKS_NO_CLOCK_};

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
    if (last + 4 * (int32_t)(count + 1) >= 0 || !stream->may_add ||
        silence >> (32 + TKS_DELTA_BITS))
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
    stream->may_add = 1;
    stream->sequence = sequence + 1;
    return true;
}

/* With the lock held and the fast path shut. */
TKS_INLINE_ bool tks_reopen(tks_core *core, tks_stream *stream, uint32_t count) {
    if (!tks_note_silence(stream, count) && !tks_open_next_block(stream, core->task)) {
        stream->may_add = 0; /* so that the loss keeps its place */
        stream->image.lost++;
        TKS_CACHE_CLEAN(&stream->image.lost, 4);
        return false;
    }
    stream->block->ticks = (uint32_t)stream->ticks;
    if (TKS_CLOCK_IS_LONG_)
        stream->block->clock = (uint32_t)((uint64_t)stream->ticks >> 32);
    core->path[TKS_CPU_FAST_PATH] = stream->block;
    tks_publish();
    if (TKS_CORES > 1 && !tks_recording(core)) /* another core has stopped it meanwhile */
        core->path[TKS_CPU_FAST_PATH] = TKS_SHUT_(TKS_CPU_FAST_PATH);
    return true;
}

/* False if the record is to be dropped. Since the last step the recorder may have been stopped, or
 * the task moved to another core. */
TKS_STEP_ bool tks_make_room(uint32_t count) {
    uint32_t key = tks_lock();
    tks_core *core = tks_this_core();
    tks_stream *stream = core->stream;
    bool has_room = stream && (tks_is_open(core) || tks_reopen(core, stream, count));
    tks_unlock(key);
    return has_room;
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

#if TKS_CLOCK_SYSTICK
void tks_look_at_systick(void) {
    uint32_t key = tks_lock();
    (void)tks_now();
    tks_core *core = tks_this_core();
    if (core->clock.is_watched && core->stream)
        core->stream->image.is_watched = 1;
    tks_unlock(key);
}

/* No record is stored while periods may have gone unseen and none has said so. */
#define tks_has_lapsed() (*(volatile bool *)&tks_this_core()->clock.has_lapsed)

TKS_STEP_ void tks_note_lapse(void) {
    uint32_t key = tks_lock();
    tks_core *core = tks_this_core();
    if (core->clock.has_lapsed &&
        tks_append(core->path[TKS_CPU_FAST_PATH], core->clock.count, TKS_KIND_LAPSE, NULL, NULL, 0))
        core->clock.has_lapsed = false;
    tks_unlock(key);
}
#else
#define tks_has_lapsed() false
#define tks_note_lapse() (void)0
#endif

TKS_STEP_ bool tks_store_if_open(const uint32_t *record, uint32_t count) {
    uint32_t size_and_id = record[0];
    uint32_t key = tks_lock();
    uint32_t now = TKS_CLOCK_IS_LONG_ ? tks_now() : (uint32_t)tks_latest_reading();
    bool stored = !tks_has_lapsed() && tks_append(tks_this_core()->path[TKS_CPU_FAST_PATH], now,
                                                  size_and_id, NULL, record + 1, count);
    tks_unlock(key);
    return stored;
}

/* If a user's clock counts the wrong way, each step follows a long silence and no try succeeds. */
#define TKS_MOST_TRIES 64U

__attribute__((noinline)) bool tks_store(const uint32_t *record, uint32_t count) {
    uint32_t tries = 0;
    do {
        if (!tks_can_lock() || (TKS_CLOCK_IS_USERS_ && ++tries > TKS_MOST_TRIES)) {
            tks_count_unsafe(tks_this_core()->stream);
            break;
        }
        if (tks_current.pass_kept_blocks)
            tks_current.pass_kept_blocks();
        tks_look_at_clock();
        if (tks_has_lapsed())
            tks_note_lapse();
        if (tks_store_if_open(record, count))
            return true;
        tks_catch_up();
    } while (tks_make_room(count));
    return false;
}

/* Kernels record from inside their own critical sections, so that case has a short way. */
TKS_INLINE_ bool tks_store_masked(uint32_t size_and_id, uint32_t a, uint32_t b) {
#ifdef __OPTIMIZE_SIZE__
    (void)size_and_id, (void)a, (void)b;
    return false;
#else
    const uint32_t words[] = {a, b}, size = size_and_id >> TKS_ID_BITS;
    tks_core *core = tks_this_core();
    return tks_cpu_can_lock() &&
           (size == 0   ? tks_try_append(core, TKS_CPU_FAST_PATH, size_and_id, NULL, words, 0)
            : size == 1 ? tks_try_append(core, TKS_CPU_FAST_PATH, size_and_id, NULL, words, 1)
                        : tks_try_append(core, TKS_CPU_FAST_PATH, size_and_id, NULL, words, 2));
#endif
}

__attribute__((noinline)) void tks_retry_(uint32_t size_and_id, uint32_t a, uint32_t b,
                                          uint32_t key) {
    if (TKS_CPU_KEY_IS_PATH && key && tks_store_masked(size_and_id, a, b))
        return;
    tks_cpu_unlock(key);
    const uint32_t record[] = {size_and_id, a, b};
    tks_store(record, size_and_id >> TKS_ID_BITS);
}

TKS_INLINE_ void tks_put_head(uint32_t id) {
#if TKS_CLOCK_IN_BLOCK_ && !defined(__OPTIMIZE_SIZE__)
    uint32_t path = tks_cpu_path(tks_cpu_lock());
    tks_block *block = tks_this_core()->path[path];
    if (__builtin_expect(tks_cpu_append_head(block, id), 1))
        tks_cpu_unlock(0);
    else
        tks_retry_(id, tks_if_used_(false, 0), tks_if_used_(false, 0),
                   block == TKS_SHUT_(!TKS_CPU_FAST_PATH));
#else
    tks_put_here_(id, 0, 0, 0);
#endif
}

void tks_end_(void) {
#ifdef __OPTIMIZE_SIZE__
    tks_put0_(TKS_KIND_END);
#else
    tks_put_head(TKS_KIND_END);
#endif
}

__attribute__((noinline)) void tks_put0_(uint32_t id) {
    tks_put_head(id);
}

void tks_put1_(uint32_t size_and_id, uint32_t a) {
    tks_put_here_(size_and_id, 1, a, 0);
}

void tks_put2_(uint32_t size_and_id, uint32_t a, uint32_t b) {
    tks_put_here_(size_and_id, 2, a, b);
}
