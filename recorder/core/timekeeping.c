/* Silence, sleep and rate changes. The time is mended on the target, so that blocks decode alone.
 */
#include "core.h"

static uint64_t tks_fell_asleep[TKS_CORES];

/* With the lock held. */
TKS_INLINE_ void tks_note_watch(tks_stream *stream) {
    if (stream && !stream->image.is_watched) {
        stream->image.is_watched = 1;
        TKS_CACHE_CLEAN(&stream->image.is_watched, 4);
    }
}

TKS_INLINE_ uint32_t tks_glance(bool is_watch, uint32_t otherwise) {
    if (!tks_can_lock())
        return otherwise;
    tks_look_at_clock();
    uint32_t key = tks_lock();
    const tks_core *core = tks_this_core();
    if (is_watch)
        tks_note_watch(core->stream);
    uint32_t now = (uint32_t)tks_latest_reading();
    bool is_recent =
        tks_is_open(core) && (now - core->path[TKS_CPU_FAST_PATH]->ticks) >> TKS_DELTA_BITS == 0;
    tks_unlock(key);
    if (!is_recent)
        tks_catch_up();
    return now;
}

uint32_t tks_see_time(uint32_t otherwise) {
    return tks_glance(false, otherwise);
}

void tks_keep_time(void) {
    tks_glance(true, 0);
}

void tks_clock_rate(uint32_t hz) {
    if (hz == 0)
        return;
    tks_notify(TKS_RATE_CHANGES, hz);
    uint32_t key = tks_lock();
    if (tks_this_core()->stream)
        tks_this_core()->stream->hz = hz;
    tks_unlock(key);
    tks_current.config.clock_hz = hz;
    TKS_PUT_(TKS_KIND_CLOCK_RATE, hz);
}

void tks_start_core(void) {
    tks_clock_start();
}

void tks_sleep(void) {
    TKS_PUT_(TKS_KIND_SLEEP);
    uint32_t key = tks_lock();
    tks_core *core = tks_this_core();
    tks_stream *stream = core->stream;
    /* The record has just read the clock, and a short sleep should cost no note of silence. */
    if (stream)
        tks_fell_asleep[tks_core_number()] =
            stream->time + (tks_is_open(core) ? stream->block->ticks - (uint32_t)stream->ticks : 0);
    tks_unlock(key);
}

/* A clock that ran can only have missed whole turns, so it stays exact to the tick. */
TKS_INLINE_ uint64_t tks_missed_ticks(uint64_t asleep, uint64_t counted) {
    const uint64_t turn = (uint64_t)1 << TKS_CLOCK_BITS;
    if (asleep <= counted)
        return 0;
    return TKS_CLOCK_SLEEPS ? asleep - counted : (asleep - counted + turn / 2) & ~(turn - 1);
}

TKS_STEP_ uint64_t tks_counted_in_sleep(void) {
    uint32_t key = tks_lock();
    const tks_stream *stream = tks_this_core()->stream;
    uint64_t counted = stream ? stream->time - tks_fell_asleep[tks_core_number()] : UINT64_MAX;
    tks_unlock(key);
    return counted;
}

TKS_STEP_ void tks_skip(uint64_t ticks) {
    uint32_t key = tks_lock();
    tks_core *core = tks_this_core();
    tks_stream *stream = core->stream;
    if (stream) {
        tks_shut_path(core, stream);
        stream->time += ticks;
    }
    tks_note_watch(stream);
    tks_unlock(key);
}

void tks_wake(uint64_t asleep_ticks) {
    if (asleep_ticks && tks_can_lock()) {
        tks_look_at_clock();
        tks_catch_up();
        uint64_t missed = tks_missed_ticks(asleep_ticks, tks_counted_in_sleep());
        tks_skip(missed);
        tks_notify(TKS_CLOCK_SKIPPED, (uint32_t)missed);
    }
    TKS_PUT_(TKS_KIND_WAKE,
             (uint32_t)(asleep_ticks == 0 && (TKS_CLOCK_SLEEPS || TKS_CLOCK_BITS < 32)));
}

void tks_add_unseen_sleep(uint32_t ticks) {
    TKS_PUT_(TKS_KIND_SLEEP);
    tks_skip(ticks);
    tks_notify(TKS_CLOCK_SKIPPED, ticks);
    TKS_PUT_(TKS_KIND_WAKE, (uint32_t)0);
}
