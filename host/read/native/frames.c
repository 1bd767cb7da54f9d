/* Frames, zones and the spans of engines. */
#include "base/per_id.h"
#include "read/late.h"
#include "read/native/state.h"

/* An engine has a lane of its own, although its records lie in the stream of whoever collected. */
typedef struct {
    const char *name;
    Id lane;
    uint32_t anchor, gaps;
    int64_t anchor_time;
    int64_t last_end; /* of an outermost span */
    int64_t shift;    /* of that span and those in it */
    bool has_anchor;
} Engine;

static Id frame_set(Decoder *decoder, Id label) {
    Id job = catalog_job(decoder->catalog, label);
    decoder->catalog->jobs[job].is_frame = true;
    return job;
}

/* A frame is a job, which is released as it begins. A boundary ends one and begins the next. */
static void decode_frame(Stream *stream, uint32_t kind, Id label, Payload *payload, Batch *batch) {
    Id job = frame_set(stream->decoder, label);
    uint32_t number = payload_word(payload);
    bool is_boundary = kind == TKS_KIND_FRAME;
    bool is_open =
        is_boundary && !g_hash_table_add(stream->decoder->open_frames, GUINT_TO_POINTER(job));
    if (kind == TKS_KIND_FRAME_END || is_open)
        stream_add_job_mark(stream, EVENT_JOB_END, job, number, is_boundary ? EVENT_DERIVED : 0,
                            batch);
    if (kind == TKS_KIND_FRAME_END)
        return;
    number += is_boundary && number;
    stream_add_job_mark(stream, EVENT_JOB_RELEASE, job, number, EVENT_DERIVED, batch);
    stream_add_job_mark(stream, EVENT_JOB_BEGIN, job, number, 0, batch);
}

/* The site's label in that colour, with the name of the engine, if any, after its own. */
static Id variant_of(Decoder *decoder, Id label, uint32_t colour, const char *engine) {
    Variant *last = per_id(decoder->variants, Variant, label);
    if (last->label && last->colour == colour && last->engine == engine)
        return last->label;
    Label wanted = decoder->catalog->labels[label];
    wanted.colour = colour & 0xFFFFFF;
    if (engine)
        wanted.name = catalog_printf(decoder->catalog, "%s (%s)", wanted.name, engine);
    *last = (Variant){catalog_site(decoder->catalog, wanted), colour, engine};
    return last->label;
}

static Engine *engine_at(const Decoder *decoder, uint32_t handle) {
    return g_hash_table_lookup(decoder->engines, GUINT_TO_POINTER(handle));
}

static void add_engine_loss(Stream *stream, const Engine *engine, int64_t count, LossCause cause,
                            Batch *batch) {
    int64_t time = engine->last_end == -TIME_LIMIT ? stream->time : engine->last_end;
    Event *event = late_add(batch, EVENT_LOST, time, stream->time, engine->lane, 0);
    event->value = count;
    event->detail = cause;
    event->flags = EVENT_DERIVED;
}

static void decode_engine(Stream *stream, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Catalog *catalog = decoder->catalog;
    uint32_t handle = payload_word(payload);
    uint32_t dropped = payload_word(payload);
    const char *name = catalog_text(catalog, payload_text(payload), -1);
    Engine *engine = engine_at(decoder, handle);
    if (payload->is_short)
        return;
    if (!engine || engine->name != name) {
        Id context = catalog_add_context(catalog, CONTEXT_GPU, name, handle);
        const Context *owner = &catalog->contexts[catalog->lanes[stream->lane].context];
        catalog->contexts[context].process = owner->process;
        catalog->contexts[context].process_name = owner->process_name;
        engine = g_new(Engine, 1);
        *engine = (Engine){.name = name,
                           .lane = catalog_add_lane(catalog, name, context),
                           .gaps = decoder->gaps,
                           .last_end = -TIME_LIMIT};
        g_hash_table_insert(decoder->engines, GUINT_TO_POINTER(handle), engine);
    }
    catalog->has_late_events = true;
    stream_add(stream, EVENT_META, catalog_label(catalog, "engine", -1), batch);
    if (dropped || engine->gaps != decoder->gaps)
        add_engine_loss(stream, engine, 2 * (int64_t)dropped,
                        dropped ? LOSS_DROPPED : LOSS_NOT_KEPT, batch);
    engine->gaps = decoder->gaps;
}

static void decode_anchor(Stream *stream, Payload *payload, Batch *batch) {
    Engine *engine = engine_at(stream->decoder, payload_word(payload));
    uint32_t anchor = payload_word(payload);
    stream_add(stream, EVENT_META, catalog_label(stream->decoder->catalog, "engine clock", -1),
               batch);
    if (!engine)
        return;
    engine->anchor = anchor;
    engine->anchor_time = stream->time;
    engine->has_anchor = true;
    engine->shift = 0;
}

static const uint8_t *read_statistics(Decoder *decoder, Payload *payload, Batch *batch) {
    static const char *const keys[TKS_PIPELINE_STATISTICS] = {
        "vertices",         "primitives",       "vertex_shaders",
        "primitives_drawn", "fragment_shaders", "compute_shaders"};
    args_reset(decoder->args);
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && payload->end - payload->at >= 2; i++)
        args_add_integer(decoder->args, keys[i], ARG_UINT, (int64_t)payload_long(payload));
    return batch_keep_args(batch, decoder->args->data);
}

static void decode_engine_span(Stream *stream, Id label, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Engine *engine = engine_at(decoder, payload_word(payload));
    uint32_t anchor = payload_word(payload);
    uint32_t colour = payload_word(payload);
    uint32_t flow = payload_word(payload);
    uint32_t place = payload_word(payload);
    int64_t age = (int64_t)payload_long(payload);
    uint64_t length = payload_long(payload);
    if (payload->is_short || !engine || !engine->has_anchor || engine->anchor != anchor) {
        stream_add(stream, EVENT_META, label, batch); /* a gap has taken its anchor */
        return;
    }
    int64_t begin = engine->anchor_time - CLAMP(age, -TIME_LIMIT / 4, TIME_LIMIT / 4);
    bool is_outermost = place >> 1 == 0;
    /* Two readings of the clocks differ a little, which must not make neighbours overlap. */
    if (is_outermost)
        engine->shift = place & 1 ? CLAMP(engine->last_end - begin, 0, TIME_LIMIT / 4) : 0;
    begin += engine->shift;
    int64_t end = begin + (int64_t)MIN(length, TIME_LIMIT / 4);
    if (is_outermost)
        engine->last_end = MIN(end, TIME_LIMIT);
    const uint8_t *statistics = read_statistics(decoder, payload, batch);
    late_add(batch, EVENT_SPAN_BEGIN, begin, stream->time, engine->lane,
             variant_of(decoder, label, colour, engine->name))
        ->args = statistics;
    if (flow) {
        Event *event = late_add(batch, EVENT_FLOW, begin, stream->time, engine->lane, label);
        event->value = flow;
        event->detail = FLOW_END;
        event->flags = EVENT_DERIVED;
    }
    late_add(batch, EVENT_SPAN_END, end, stream->time, engine->lane, 0);
}

void decode_frame_site(Stream *stream, uint32_t kind, Id label, Payload *payload, Batch *batch) {
    if (kind == TKS_KIND_ZONE)
        stream_add(stream, EVENT_SPAN_BEGIN,
                   variant_of(stream->decoder, label, payload_word(payload), NULL), batch);
    else if (kind == TKS_KIND_ENGINE_SPAN)
        decode_engine_span(stream, label, payload, batch);
    else
        decode_frame(stream, kind, label, payload, batch);
}

void decode_frame_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    if (kind == TKS_KIND_ENGINE)
        decode_engine(stream, payload, batch);
    else
        decode_anchor(stream, payload, batch);
}
