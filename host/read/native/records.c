/* What each kind of record means in the event model. A kernel's are in kernel_records.c. */
#include "read/native/clock_fit.h"
#include "read/native/state.h"

/* A program may name this many sync points; the fit has no use for more. */
#define MOST_SYNC_POINTS (1U << 20)

static Event *add_meta(Stream *stream, const char *name, Batch *batch) {
    return stream_add(stream, EVENT_META, catalog_label(stream->decoder->catalog, name, -1), batch);
}

static void add_meta_number(Stream *stream, const char *name, const char *key, uint32_t value,
                            Batch *batch) {
    GByteArray *args = stream->decoder->args;
    args_reset(args);
    args_add_integer(args, key, ARG_UINT, value);
    add_meta(stream, name, batch)->args = batch_keep_args(batch, args->data);
}

static void add_counter(Stream *stream, Id label, Arg value, Batch *batch) {
    if (value.type == ARG_REAL)
        stream_add(stream, EVENT_GAUGE, label, batch)->real = value.real;
    else if (value.type == ARG_UINT && value.value < 0)
        stream_add(stream, EVENT_GAUGE, label, batch)->real = (double)(uint64_t)value.value;
    else
        stream_add(stream, EVENT_COUNTER, label, batch)->value =
            value.type == ARG_TEXT ? 0 : value.value;
}

static void add_with_args(Stream *stream, EventKind kind, uint32_t detail, Id label,
                          const uint8_t *args, Batch *batch) {
    Event *event = stream_add(stream, kind, label, batch);
    event->detail = (uint8_t)detail;
    event->args = args;
}

static void add_with_key(Stream *stream, EventKind kind, uint32_t detail, Id label, Arg key,
                         Batch *batch) {
    Event *event = stream_add(stream, kind, label, batch);
    event->detail = (uint8_t)detail;
    event->value = key.type == ARG_TEXT ? g_str_hash(key.text) : key.value;
}

static void note_fence(const Stream *stream, Payload *payload, Batch *batch) {
    if (payload->is_wide && payload->end - payload->at == 1)
        batch->events[batch->count - 1].value =
            (int64_t)((uint16_t)payload_word(payload) * UINT64_C(1000000000000) / stream->clock.hz);
}

static void decode_site(Stream *stream, const Site *site, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    uint32_t kind = site->kind & ~(uint32_t)TKS_NAMED_AT_RUN_TIME;
    unsigned first = kind != site->kind; /* the first argument that is not the name */
    Id label = site->label;
    if (first) {
        Label named = decoder->catalog->labels[label];
        named.name = payload_text(payload);
        label = catalog_site(decoder->catalog, named);
    }
    switch (kind) {
    case TKS_KIND_BEGIN:
        add_with_args(stream, EVENT_SPAN_BEGIN, 0, label,
                      site_args(decoder, site, first, payload, batch), batch);
        note_fence(stream, payload, batch);
        break;
    case TKS_KIND_INSTANT:
    case TKS_KIND_GLOBAL_INSTANT:
        add_with_args(stream, EVENT_INSTANT, kind - TKS_KIND_INSTANT, label,
                      site_args(decoder, site, first, payload, batch), batch);
        break;
    case TKS_KIND_LOG_INFO:
    case TKS_KIND_LOG_WARNING:
    case TKS_KIND_LOG_ERROR:
        add_with_args(stream, EVENT_LOG, kind - TKS_KIND_LOG_INFO, label,
                      site_args(decoder, site, first, payload, batch), batch);
        break;
    case TKS_KIND_COUNTER:
        add_counter(stream, label, site_arg(site, first, payload), batch);
        break;
    case TKS_KIND_ASYNC_BEGIN:
    case TKS_KIND_ASYNC_END:
        add_with_key(stream, kind == TKS_KIND_ASYNC_BEGIN ? EVENT_ASYNC_BEGIN : EVENT_ASYNC_END, 0,
                     label, site_arg(site, first, payload), batch);
        break;
    case TKS_KIND_FLOW_BEGIN:
    case TKS_KIND_FLOW_STEP:
    case TKS_KIND_FLOW_END:
        add_with_key(stream, EVENT_FLOW, kind - TKS_KIND_FLOW_BEGIN, label,
                     site_arg(site, first, payload), batch);
        break;
    case TKS_KIND_JOB_RELEASE:
    case TKS_KIND_JOB_BEGIN:
    case TKS_KIND_JOB_END:
        stream_add_job_mark(stream, EVENT_JOB_RELEASE + kind - TKS_KIND_JOB_RELEASE,
                            catalog_job(decoder->catalog, label), payload_word(payload), 0, batch);
        break;
    case TKS_KIND_JOB_PAUSE:
        stream_add(stream, EVENT_JOB_PAUSE, catalog_job(decoder->catalog, label), batch);
        break;
    case TKS_KIND_FRAME:
    case TKS_KIND_FRAME_BEGIN:
    case TKS_KIND_FRAME_END:
    case TKS_KIND_ZONE:
    case TKS_KIND_ENGINE_SPAN:
        decode_frame_site(stream, kind, label, payload, batch);
        break;
    default: /* from a later version */
        stream_add(stream, EVENT_META, label, batch);
    }
}

/* It may have begun a span. With no sites at all there are no spans to spoil, and the rest of the
 * trace is still worth having. */
static void decode_unknown_site(Stream *stream, Batch *batch) {
    Decoder *decoder = stream->decoder;
    if (decoder->sites->len > 0) {
        stream_damage(stream, "a record names a site that the program does not have", batch);
        return;
    }
    if (!decoder->told_of_unknown_site)
        catalog_damage(decoder->catalog,
                       "spans, counters and logs need the firmware's names: add --elf FILE");
    decoder->told_of_unknown_site = true;
    g_array_index(decoder->quick, QuickEvent, TKS_KIND_END).kind = 0;
    add_meta(stream, "unknown site", batch);
}

static void decode_text_log(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    args_reset(decoder->args);
    args_add_text(decoder->args, "", payload_text(payload), -1);
    add_with_args(stream, EVENT_LOG, kind - TKS_KIND_LOG_INFO,
                  catalog_label(decoder->catalog, "%s", -1),
                  batch_keep_args(batch, decoder->args->data), batch);
}

static void decode_sync(Stream *stream, bool is_send, Payload *payload, Batch *batch) {
    SyncPoint point = {stream->time, payload_word(payload), is_send};
    if (stream->sync_points->len < MOST_SYNC_POINTS)
        g_array_append_val(stream->sync_points, point);
    add_meta_number(stream, is_send ? "sync send" : "sync receive", "number", point.number, batch);
}

/* A span of the category that is open now has lost one end, which would pair its neighbours
 * wrongly. So every stream drops its open spans. */
static void decode_category(Stream *stream, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    uint32_t on = payload_word(payload);
    const char *name = payload_text(payload);
    add_meta_number(stream, "category", catalog_text(decoder->catalog, name, -1), on, batch);
    if (decoder_has_spans_in(decoder, name))
        for (guint i = 0; i < decoder->streams->len; i++)
            ((Stream *)decoder->streams->pdata[i])->must_cut_spans = true;
}

/* With no kernel there is no idle task to sleep in, so main gives way to one. */
static void decode_sleep(Stream *stream, bool falls_asleep, Batch *batch) {
    bool is_main = stream->task == TKS_NO_TASK && stream->decoder->id_bits != DECODER_WIDE;
    Id main = is_main ? stream_running(stream, TKS_NO_TASK) : 0;
    if (main && falls_asleep) {
        Event *block = stream_add(stream, EVENT_BLOCK, main, batch);
        block->detail = WAIT_SLEEP;
        block->flags = EVENT_DERIVED;
        stream_add(stream, EVENT_SWITCH, stream_running(stream, TKS_IDLE), batch)->flags =
            EVENT_DERIVED;
    }
    stream_add(stream, falls_asleep ? EVENT_SLEEP : EVENT_WAKE, 0, batch);
    if (main && !falls_asleep)
        stream_add(stream, EVENT_SWITCH, main, batch)->flags = EVENT_DERIVED;
}

static void decode_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Event *event;
    switch (kind) {
    case TKS_KIND_END:
        if (decoder->told_of_unknown_site && decoder->sites->len == 0) {
            add_meta(stream, "end", batch);
            break;
        }
        stream_add(stream, EVENT_SPAN_END, 0, batch);
        note_fence(stream, payload, batch);
        break;
    case TKS_KIND_LOG_INFO:
    case TKS_KIND_LOG_WARNING:
    case TKS_KIND_LOG_ERROR:
        decode_text_log(stream, kind, payload, batch);
        break;
    case TKS_KIND_CREATE:
    case TKS_KIND_NAME:
    case TKS_KIND_DELETE:
        decode_identity(stream, kind, payload, batch);
        break;
    case TKS_KIND_TICK:
        add_meta_number(stream, "tick", "count", payload_word(payload), batch);
        break;
    case TKS_KIND_SYSVIEW_WORDS:
    case TKS_KIND_SYSVIEW_BYTES:
        decode_sysview(stream, kind, payload, batch);
        break;
    case TKS_KIND_SLEEP:
    case TKS_KIND_WAKE:
        decode_sleep(stream, kind == TKS_KIND_SLEEP, batch);
        break;
    case TKS_KIND_CLOCK_RATE:
        event = stream_add(stream, EVENT_CLOCK_RATE, 0, batch);
        event->value = payload_word(payload);
        stream_set_rate(stream, (uint32_t)event->value);
        break;
    case TKS_KIND_SYNC_SEND:
    case TKS_KIND_SYNC_RECEIVE:
        decode_sync(stream, kind == TKS_KIND_SYNC_SEND, payload, batch);
        break;
    case TKS_KIND_JOB_SUMMARY:
        decode_job_summary(stream, payload, batch);
        break;
    case TKS_KIND_ENGINE:
    case TKS_KIND_ENGINE_ANCHOR:
        decode_frame_kind(stream, kind, payload, batch);
        break;
    case TKS_KIND_ORIGIN:
        decode_origin(stream, payload);
        break;
    case TKS_KIND_CATEGORY:
        decode_category(stream, payload, batch);
        break;
    default:
        if (!decode_kernel_kind(stream, kind, payload, batch) &&
            !decode_profile_kind(stream, kind, payload, batch)) /* from a later version */
            add_meta_number(stream, "unknown kind", "kind", kind, batch);
    }
}

void decode_record(Stream *stream, uint32_t id, Payload *payload, Batch *batch) {
    size_t count_before = batch->count;
    if (id < TKS_KIND_BLOCK_SELF)
        decode_kind(stream, (tks_kind)id, payload, batch);
    else if (id < TKS_ID_SITE)
        decode_kernel_head(stream, id, batch);
    else if (decoder_knows_site(stream->decoder, id))
        decode_site(stream, decoder_site(stream->decoder, id), payload, batch);
    else
        decode_unknown_site(stream, batch);

    if (payload->is_short) {
        batch->count = count_before;
        stream_damage(stream, "a record is too short for its kind", batch);
    }
}
