/* A firmware's clock is short. If it goes all the way round while nothing looks at it, that turn is
 * missing from the records. Where other evidence shows one, the place becomes a gap. Where there is
 * no evidence either way, the times stand, as the least that they can be, and the reader is told.
 */
#include "base/units.h"
#include "read/native/state.h"

#include <inttypes.h>

/* A kernel's tick may run on another oscillator. */
#define KERNEL_TICK_MARGIN 0.9

#define REMEDY "call tks_keep_time() from a periodic interrupt, or tks_wake() after a sleep"

static Quantity time_of(const Stream *stream, uint64_t ticks) {
    return units_time(units_ticks_to_ns(ticks, stream->clock.hz));
}

static void warn_once(Stream *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void warn_once(Stream *stream, const char *format, ...) {
    if (stream->watch.has_warned)
        return;
    stream->watch.has_warned = true;
    va_list values;
    va_start(values, format);
    g_autofree char *what = g_strdup_vprintf(format, values);
    va_end(values);
    Catalog *catalog = stream->decoder->catalog;
    catalog_warn(catalog, "byte %" PRIu64 ": on %s, %s", stream_position(stream),
                 catalog_name(catalog, LIST_LANES, stream->lane), what);
}

void stream_watch(Stream *stream, uint32_t turn, bool is_watched) {
    stream->watch.turn = (uint64_t)(turn - 1) + 1;
    stream->watch.is_watched = is_watched;
}

void stream_doubt(Stream *stream, uint64_t from, uint64_t until) {
    stream->watch.doubted_from = from;
    stream->watch.doubted_until = until;
    stream->watch.has_warned = true;
}

static bool is_unwatched(const Watch *watch) {
    return watch->turn && !watch->is_watched && !watch->has_kernel_tick && !watch->marks_lapses;
}

void weigh_silence(Stream *stream, Batch *batch) {
    Watch *watch = &stream->watch;
    const uint64_t silence = watch->silence;
    watch->silence = 0;
    if (stream->ticks >= watch->doubted_from && stream->ticks - silence < watch->doubted_until)
        stream_lose(stream, 0, LOSS_CLOCK, batch);
    else if (is_unwatched(watch) && silence > TKS_LONG_SILENCE(watch->turn))
        warn_once(stream,
                  "a silence of %s may have been longer by any multiple of %s, when the clock "
                  "wraps; " REMEDY,
                  time_of(stream, silence).text, time_of(stream, watch->turn).text);
}

void weigh_kernel_tick(Stream *stream, uint32_t count, int64_t time, Batch *batch) {
    Watch *watch = &stream->watch;
    const double counts = (int32_t)(count - watch->kernel_tick);
    const double ns = (double)(time - watch->kernel_time);
    bool follows = watch->has_kernel_tick && watch->turn && !stream->must_restate && counts > 0;
    watch->has_kernel_tick = true;
    watch->kernel_tick = count;
    watch->kernel_time = time;
    if (!follows)
        return;
    double due = watch->counts > 0 ? counts * watch->counted_ns / watch->counts : 0;
    if (due * KERNEL_TICK_MARGIN - ns <= 0.5e9 * (double)watch->turn / (double)stream->clock.hz) {
        watch->counts += counts;
        watch->counted_ns += ns;
        return;
    }
    warn_once(stream, "the kernel counted about %s but the clock only %s; " REMEDY,
              units_time((int64_t)MIN(due, TIME_LIMIT)).text, units_time((int64_t)ns).text);
    stream_lose(stream, 0, LOSS_CLOCK, batch);
}

void decode_lapse(Stream *stream, Batch *batch) {
    stream->watch.marks_lapses = true;
    if (!stream->has_events)
        return;
    warn_once(stream, "periods of SysTick passed uncounted; call tks_keep_time() in its handler");
    stream_lose(stream, 0, LOSS_CLOCK, batch);
}

void state_watch(const Stream *stream) {
    const Watch *watch = &stream->watch;
    if (!is_unwatched(watch) || !stream->clock.hz)
        return;
    Catalog *catalog = stream->decoder->catalog;
    catalog_set_fact(catalog, FACT_UNWATCHED,
                     catalog_printf(catalog, "every %s, and a longer silence would not show",
                                    time_of(stream, watch->turn).text));
}
