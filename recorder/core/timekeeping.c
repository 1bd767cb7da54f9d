/* Silence, sleep and rate changes. The time is mended on the target, so that blocks decode alone.
 */
#include "core.h"

static uint64_t tks_fell_asleep[TKS_CORES];

/* With the lock held. Null if not recording, or if the lock does not hold here. */
TKS_PRIVATE_ tks_stream *tks_stream_caught_up(uint32_t key) {
    tks_core *core = tks_this_core();
    tks_stream *stream = tks_cpu_lock_holds(key) ? core->stream : NULL;
    if (stream)
        tks_catch_up(core, stream);
    return stream;
}

void tks_keep_time(void) {
    uint32_t key = tks_cpu_lock();
    const tks_core *core = tks_this_core();
    bool recent = tks_cpu_lock_holds(key) && tks_is_open(core) &&
                  (tks_now() - core->path[TKS_CPU_FAST_PATH]->ticks) >> TKS_DELTA_BITS == 0;
    tks_cpu_unlock(key);
    if (recent)
        return;
    tks_stream_caught_up(tks_cpu_lock());
    tks_cpu_unlock(key);
}

void tks_clock_rate(uint32_t hz) {
    if (hz == 0)
        return;
    tks_notify(TKS_RATE_CHANGES, hz);
    uint32_t key = tks_cpu_lock();
    if (tks_this_core()->stream)
        tks_this_core()->stream->hz = hz;
    tks_cpu_unlock(key);
    tks_current.config.clock_hz = hz;
    TKS_PUT_(TKS_KIND_CLOCK_RATE, hz);
}

void tks_start_core(void) {
    tks_clock_start();
}

void tks_sleep(void) {
    TKS_PUT_(TKS_KIND_SLEEP);
    uint32_t key = tks_cpu_lock();
    tks_core *core = tks_this_core();
    tks_stream *stream = core->stream;
    /* The record has just read the clock, and a short sleep should cost no note of silence. */
    if (stream)
        tks_fell_asleep[tks_core_number()] =
            stream->time + (tks_is_open(core) ? stream->block->ticks - stream->ticks : 0);
    tks_cpu_unlock(key);
}

/* A clock that ran can only have missed whole turns, so it stays exact to the tick. */
TKS_INLINE_ uint64_t tks_missed_ticks(uint64_t asleep, uint64_t counted) {
    const uint64_t turn = (uint64_t)1 << TKS_CLOCK_BITS;
    if (asleep <= counted)
        return 0;
    return TKS_CLOCK_SLEEPS ? asleep - counted : (asleep - counted + turn / 2) & ~(turn - 1);
}

void tks_wake(uint64_t asleep_ticks) {
    if (asleep_ticks) {
        uint32_t key = tks_cpu_lock();
        tks_stream *stream = tks_stream_caught_up(key);
        uint64_t missed = 0;
        if (stream) {
            missed =
                tks_missed_ticks(asleep_ticks, stream->time - tks_fell_asleep[tks_core_number()]);
            stream->time += missed;
        }
        tks_cpu_unlock(key);
        tks_notify(TKS_CLOCK_SKIPPED, (uint32_t)missed);
    }
    TKS_PUT_(TKS_KIND_WAKE,
             (uint32_t)(asleep_ticks == 0 && (TKS_CLOCK_SLEEPS || TKS_CLOCK_BITS < 32)));
}
