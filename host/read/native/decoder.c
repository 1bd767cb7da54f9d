/* Decoders and their streams: blocks, clocks and gaps. walk.c goes through the records. */
#include "read/native/clock_fit.h"
#include "read/native/state.h"
#include "read/symbols.h"
#include "read/systemview/guest.h"

#include <inttypes.h>

static void stream_free(void *data) {
    Stream *stream = data;
    g_free(stream->interrupts);
    g_free(stream->known);
    g_array_unref(stream->sync_points);
    g_free(stream);
}

static void free_array(void *array) {
    g_array_unref(array);
}

Decoder *decoder_new(Catalog *catalog, unsigned id_bits) {
    Decoder *decoder = g_new0(Decoder, 1);
    decoder->catalog = catalog;
    decoder->id_bits = id_bits;
    decoder->sites = g_array_new(false, true, sizeof(Site));
    decoder->quick = g_array_new(false, true, sizeof(QuickEvent));
    g_array_append_val(decoder->quick, ((QuickEvent){.kind = EVENT_SPAN_END}));
    for (Space space = 0; space < SPACES; space++)
        decoder->identities[space] =
            g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    decoder->streams = g_ptr_array_new_with_free_func(stream_free);
    decoder->pieces = g_hash_table_new_full(NULL, NULL, NULL, free_array);
    decoder->standings = g_array_new(false, false, sizeof(tks_standing));
    decoder->job_progress = job_progress_new();
    decoder->open_frames = g_hash_table_new(NULL, NULL);
    decoder->engines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    decoder->variants = g_array_new(false, true, sizeof(Variant));
    decoder->notes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    decoder->args = g_byte_array_new();
    return decoder;
}

void decoder_free(Decoder *decoder) {
    if (!decoder)
        return;
    g_array_unref(decoder->sites);
    g_array_unref(decoder->quick);
    for (Space space = 0; space < SPACES; space++)
        g_hash_table_unref(decoder->identities[space]);
    g_ptr_array_unref(decoder->streams);
    g_hash_table_unref(decoder->pieces);
    g_array_unref(decoder->standings);
    g_array_unref(decoder->job_progress);
    g_hash_table_unref(decoder->open_frames);
    g_hash_table_unref(decoder->engines);
    g_array_unref(decoder->variants);
    g_hash_table_unref(decoder->notes);
    sysview_guest_free(decoder->guest);
    symbols_free(decoder->firmware);
    g_clear_pointer(&decoder->programs, g_hash_table_unref);
    id_map_clear(&decoder->namesakes);
    id_map_clear(&decoder->objects_by_origin);
    g_byte_array_unref(decoder->args);
    g_free(decoder);
}

Stream *decoder_add_stream(Decoder *decoder, Id lane) {
    Stream *stream = g_new0(Stream, 1);
    stream->decoder = decoder;
    stream->lane = lane;
    stream->task = UNKNOWN_TASK;
    stream->time = -TIME_LIMIT;
    stream->must_restate = true;
    stream->sync_points = g_array_new(false, false, sizeof(SyncPoint));
    if (decoder->id_bits != DECODER_WIDE)
        stream->known = g_new0(KnownEvent, TKS_ID_SITE);
    g_ptr_array_add(decoder->streams, stream);
    return stream;
}

Stream *const *decoder_streams(const Decoder *decoder) {
    return (Stream *const *)decoder->streams->pdata;
}

void decoder_remove_stream(Decoder *decoder, Stream *stream) {
    g_ptr_array_remove_fast(decoder->streams, stream);
}

GArray *stream_sync_points(const Stream *stream) {
    return stream->sync_points;
}

void stream_set_clock(Stream *stream, uint64_t ticks, int64_t ns, uint64_t hz) {
    ns = CLAMP(ns, -TIME_LIMIT, TIME_LIMIT);
    stream->clock = tick_clock(ticks, ns, MAX(hz, 1), stream->drift);
}

void stream_align(Stream *stream, int64_t offset_ns, double drift) {
    stream->offset_ns = offset_ns;
    stream->drift = drift;
}

void stream_shift_clock(Stream *stream, int64_t ns, double drift) {
    if (!stream->clock.hz || !tick_clock_reaches(&stream->clock, stream->ticks))
        return;
    stream->drift = CLAMP((1 + stream->drift) * (1 + drift) - 1, -MOST_DRIFT, MOST_DRIFT);
    stream_set_clock(stream, stream->ticks, tick_clock_ns(&stream->clock, stream->ticks) + ns,
                     stream->clock.hz);
}

void stream_set_rate(Stream *stream, uint32_t hz) {
    if (hz == 0 || hz == stream->clock.hz)
        return;
    if (stream->clock.hz == 0)
        stream_set_clock(stream, 0, stream->offset_ns, hz);
    else if (tick_clock_reaches(&stream->clock, stream->ticks))
        stream_set_clock(stream, stream->ticks, tick_clock_ns(&stream->clock, stream->ticks), hz);
}

/* For a clock that was set from a later reading. */
static void carry_clock_back(Stream *stream) {
    const TickClock *clock = &stream->clock;
    if (!clock->hz || stream->ticks >= clock->base_ticks)
        return;
    Uint128 back = (Uint128)(clock->base_ticks - stream->ticks) * 1000000000 / clock->hz;
    stream_set_clock(stream, stream->ticks, clock->base_ns - (int64_t)MIN(back, TIME_LIMIT),
                     clock->hz);
}

void stream_steer_clock(Stream *stream, uint64_t ticks, int64_t ns, uint64_t hz) {
    stream_set_clock(stream, ticks, ns, hz);
    carry_clock_back(stream);
}

void stream_begin_block(Stream *stream, const BlockStart *start) {
    /* A block that starts before the last one ended is damaged, and the next may be sound. */
    stream->is_lost = start->ticks < stream->ticks;
    stream->at = stream->end = NULL;
    stream->end_position = start->position;
    stream->task = start->task;
    if (stream->is_lost)
        return;
    uint64_t before = stream->ticks;
    stream->ticks = start->ticks;
    if (stream->watch.turn && stream->has_events)
        stream->watch.silence += start->ticks - before;
    stream_set_rate(stream, start->hz);
    carry_clock_back(stream);
    stream->is_lost = !stream->clock.hz || !tick_clock_reaches(&stream->clock, stream->ticks);
    if (stream->is_lost)
        stream->ticks = before;
    else if (!stream->has_events)
        stream->time = tick_clock_ns(&stream->clock, stream->ticks);
}

void stream_feed(Stream *stream, const uint32_t *words, size_t count) {
    stream->at = words;
    stream->end = count ? words + count : words;
    stream->end_position += 4 * count;
}

bool stream_is_empty(const Stream *stream) {
    return stream->at == stream->end;
}

int64_t stream_next_time(const Stream *stream) {
    if (stream_is_empty(stream))
        return INT64_MAX;
    if (stream->is_lost)
        return stream->time;
    unsigned id_bits = stream->decoder->id_bits;
    uint32_t delta =
        id_bits == DECODER_WIDE ? *stream->at : *stream->at & UINT32_MAX >> (2 + id_bits);
    int64_t time = tick_clock_ns(&stream->clock, stream->ticks + delta);
    return CLAMP(time, stream->time, TIME_LIMIT);
}

void stream_lose(Stream *stream, uint64_t count, LossCause cause, Batch *batch) {
    if (stream->time == -TIME_LIMIT)
        stream->time = 0;
    Event *event = stream_add(stream, EVENT_LOST, 0, batch);
    event->value = (int64_t)MIN(count, INT64_MAX);
    event->detail = cause;
    event->flags = EVENT_DERIVED;
    stream->has_events = true;
    stream->must_restate = true;
    stream->is_calibrating = false;
    stream->watch.silence = 0;
    stream->decoder->gaps++;
    stream->decoder->changes++;
}

void stream_damage(Stream *stream, const char *what, Batch *batch) {
    catalog_damage(stream->decoder->catalog, "byte %" PRIu64 ": %s", stream_position(stream), what);
    stream_lose(stream, 0, LOSS_DAMAGED, batch);
    stream->task = UNKNOWN_TASK;
}
