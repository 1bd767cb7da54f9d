/* What each kind of record means in the event model. */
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

/* A frame is a job, which a boundary ends and begins. */
static void add_frame(Stream *stream, Id label, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Id job = catalog_job(decoder->catalog, label);
    decoder->catalog->jobs[job].is_frame = true;
    if (!g_hash_table_add(decoder->open_frames, GUINT_TO_POINTER(job)))
        stream_add(stream, EVENT_JOB_END, job, batch)->flags = EVENT_DERIVED;
    stream_add(stream, EVENT_JOB_RELEASE, job, batch)->flags = EVENT_DERIVED;
    stream_add(stream, EVENT_JOB_BEGIN, job, batch);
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
        stream_add(stream, EVENT_JOB_RELEASE + kind - TKS_KIND_JOB_RELEASE,
                   catalog_job(decoder->catalog, label), batch)
            ->value = payload_word(payload);
        break;
    case TKS_KIND_JOB_PAUSE:
        stream_add(stream, EVENT_JOB_PAUSE, catalog_job(decoder->catalog, label), batch);
        break;
    case TKS_KIND_FRAME:
        add_frame(stream, label, batch);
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

static void add_switch(Stream *stream, uint64_t task, Batch *batch) {
    stream->task = task;
    stream_add(stream, EVENT_SWITCH, stream_running(stream, task), batch);
}

static Id task_in(Stream *stream, Payload *payload) {
    return decoder_task(stream->decoder, payload_handle(payload))->id;
}

static Id notification_of(Decoder *decoder, Identity *task) {
    if (!task->notification) {
        const char *name = catalog_printf(decoder->catalog, "%s notification",
                                          decoder->catalog->contexts[task->id].name);
        task->notification =
            catalog_add_object(decoder->catalog, OBJECT_NOTIFICATION, name, task->handle);
    }
    return task->notification;
}

/* The task is null when it is not known. */
static void add_block(Stream *stream, Identity *task, uint32_t cause, Batch *batch) {
    Event *event = stream_add(stream, EVENT_BLOCK, task ? task->id : 0, batch);
    if (cause == TKS_BLOCK_DELAY) {
        event->detail = WAIT_SLEEP;
    } else if (cause == TKS_BLOCK_SUSPENDED) {
        event->detail = WAIT_SUSPENDED;
    } else if (cause == TKS_BLOCK_NOTIFICATION) {
        event->detail = WAIT_OBJECT;
        event->other = task ? notification_of(stream->decoder, task) : 0;
    } else {
        event->value = cause;
    }
}

static void decode_block(Stream *stream, Payload *payload, Batch *batch) {
    Identity *task = decoder_task(stream->decoder, payload_handle(payload));
    add_block(stream, task, payload_word(payload), batch);
}

static void add_own_block(Stream *stream, uint32_t cause, Batch *batch) {
    bool is_known = stream->task != TKS_NO_TASK && stream->task != TKS_IDLE;
    add_block(stream, is_known ? decoder_task(stream->decoder, stream->task) : NULL, cause, batch);
}

static Identity *as_mutex(Decoder *decoder, Identity *object) {
    if (decoder->catalog->objects[object->id].kind == OBJECT_OTHER)
        decoder->catalog->objects[object->id].kind = OBJECT_MUTEX;
    return object;
}

/* The holder is restated if its lock came before the trace began, or in a gap. */
static void decode_wait(Stream *stream, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Identity *object = decoder_object(decoder, payload_handle(payload));
    uint64_t holder = payload_handle(payload);
    Id holding = holder == TKS_NO_TASK ? 0 : decoder_task(decoder, holder)->id;
    bool is_known = object->is_locked && object->locked_gaps == decoder->gaps &&
                    (!object->restated_holder || object->restated_holder == holding);
    if (holding && !is_known) {
        Event *event = stream_add(stream, EVENT_GET, as_mutex(decoder, object)->id, batch);
        event->other = object->restated_holder = holding;
        event->flags = EVENT_RESTATED;
        object->is_locked = true;
        object->locked_gaps = decoder->gaps;
    }
    Event *event = stream_add(stream, EVENT_BLOCK, 0, batch);
    event->other = object->id;
    event->detail = WAIT_OBJECT;
}

static void decode_object(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Identity *object = decoder_object(decoder, payload_handle(payload));
    bool takes = kind == TKS_KIND_TAKE || kind == TKS_KIND_LOCK;
    bool is_mutex = kind == TKS_KIND_LOCK || kind == TKS_KIND_UNLOCK;
    if (is_mutex)
        as_mutex(decoder, object);
    object->is_locked = takes;
    object->restated_holder = 0;
    object->locked_gaps = decoder->gaps;
    stream_add(stream, takes ? EVENT_GET : EVENT_PUT, object->id, batch)->value =
        is_mutex ? !takes : payload_word(payload);
}

static void decode_by_isr(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    uint64_t handle = payload_handle(payload);
    uint32_t word = payload_word(payload);
    Event *event;
    if (kind == TKS_KIND_READY_BY_ISR) {
        event = stream_add(stream, EVENT_READY, decoder_task(decoder, handle)->id, batch);
    } else if (kind == TKS_KIND_NOTIFY_BY_ISR) {
        Id notification = notification_of(decoder, decoder_task(decoder, handle));
        event = stream_add(stream, EVENT_PUT, notification, batch);
        event->value = LEVEL_UNKNOWN;
    } else {
        event = stream_add(stream, kind == TKS_KIND_GIVE_BY_ISR ? EVENT_PUT : EVENT_GET,
                           decoder_object(decoder, handle)->id, batch);
        event->value = word / TKS_INTERRUPTS;
    }
    event->other = stream_interrupt(stream, word % TKS_INTERRUPTS);
}

static void decode_heap(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    if (!decoder->heap)
        decoder->heap = catalog_add_object(decoder->catalog, OBJECT_HEAP, "heap", 0);
    Event *event =
        stream_add(stream, kind == TKS_KIND_ALLOC ? EVENT_ALLOC : EVENT_FREE, decoder->heap, batch);
    event->value = (int64_t)payload_handle(payload);
    uint64_t size = kind == TKS_KIND_ALLOC ? payload_handle(payload) : 0;
    event->other = (uint32_t)MIN(size, UINT32_MAX);
}

static void decode_timer(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Catalog *catalog = stream->decoder->catalog;
    Id timer = decoder_object(stream->decoder, payload_handle(payload))->id;
    Id label = catalog_label(catalog, catalog->objects[timer].name, -1);
    stream_add(stream, kind == TKS_KIND_TIMER_BEGIN ? EVENT_SPAN_BEGIN : EVENT_INSTANT, label,
               batch);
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

static void decode_thread_wait(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Catalog *catalog = stream->decoder->catalog;
    if (kind == TKS_KIND_RESUME) {
        Id thread = catalog->lanes[stream->lane].context;
        uint64_t late = payload_long(payload);
        if (late) {
            Event *ready = stream_add(stream, EVENT_READY, thread, batch);
            ready->time -= (int64_t)MIN(late, (uint64_t)(stream->time - stream->time_before));
            ready->flags = EVENT_DERIVED;
        }
        stream_add(stream, EVENT_SWITCH, thread, batch);
    } else if (kind == TKS_KIND_DELAY) {
        stream_add(stream, EVENT_BLOCK, 0, batch)->detail = WAIT_SLEEP;
    } else {
        Id object = decoder_object(stream->decoder, payload_handle(payload))->id;
        catalog->objects[object].kind = kind == TKS_KIND_AWAIT ? OBJECT_CONDITION : OBJECT_MUTEX;
        Event *event = stream_add(stream, EVENT_BLOCK, 0, batch);
        event->other = object;
        event->detail = WAIT_OBJECT;
    }
}

static void decode_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Event *event;
    switch (kind) {
    case TKS_KIND_END:
        if (decoder->told_of_unknown_site && decoder->sites->len == 0)
            add_meta(stream, "end", batch);
        else
            stream_add(stream, EVENT_SPAN_END, 0, batch);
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
    case TKS_KIND_SWITCH:
        add_switch(stream, payload_handle(payload), batch);
        break;
    case TKS_KIND_IDLE:
        add_switch(stream, TKS_IDLE, batch);
        break;
    case TKS_KIND_READY:
        stream_add(stream, EVENT_READY, task_in(stream, payload), batch);
        break;
    case TKS_KIND_BLOCK:
        decode_block(stream, payload, batch);
        break;
    case TKS_KIND_PRIORITY:
    case TKS_KIND_INHERIT:
        event = stream_add(stream, EVENT_PRIORITY, task_in(stream, payload), batch);
        event->value = (int32_t)payload_word(payload);
        event->detail = kind == TKS_KIND_INHERIT;
        break;
    case TKS_KIND_TICK:
        add_meta_number(stream, "tick", "count", payload_word(payload), batch);
        break;
    case TKS_KIND_SCHEDULER_LOCK:
    case TKS_KIND_SCHEDULER_UNLOCK:
        event = stream_add(stream,
                           kind == TKS_KIND_SCHEDULER_LOCK ? EVENT_ASYNC_BEGIN : EVENT_ASYNC_END,
                           catalog_label(decoder->catalog, "scheduler locked", -1), batch);
        event->value = -(int64_t)stream->lane; /* unlike any key that a program would choose */
        break;
    case TKS_KIND_TIMER_BEGIN:
    case TKS_KIND_TIMER_FIRE:
        decode_timer(stream, kind, payload, batch);
        break;
    case TKS_KIND_NOTIFY:
        event = stream_add(stream, EVENT_PUT,
                           notification_of(decoder, decoder_task(decoder, payload_handle(payload))),
                           batch);
        event->value = LEVEL_UNKNOWN;
        break;
    case TKS_KIND_GIVE:
    case TKS_KIND_TAKE:
    case TKS_KIND_LOCK:
    case TKS_KIND_UNLOCK:
        decode_object(stream, kind, payload, batch);
        break;
    case TKS_KIND_GIVE_BY_ISR:
    case TKS_KIND_TAKE_BY_ISR:
    case TKS_KIND_READY_BY_ISR:
    case TKS_KIND_NOTIFY_BY_ISR:
        decode_by_isr(stream, kind, payload, batch);
        break;
    case TKS_KIND_SYSVIEW_WORDS:
    case TKS_KIND_SYSVIEW_BYTES:
        decode_sysview(stream, kind, payload, batch);
        break;
    case TKS_KIND_WAIT:
        decode_wait(stream, payload, batch);
        break;
    case TKS_KIND_FAIL:
        stream_add(stream, EVENT_FAIL, decoder_object(decoder, payload_handle(payload))->id, batch);
        break;
    case TKS_KIND_ALLOC:
    case TKS_KIND_FREE:
        decode_heap(stream, kind, payload, batch);
        break;
    case TKS_KIND_STACK:
        event = stream_add(stream, EVENT_STACK, task_in(stream, payload), batch);
        event->value = payload_word(payload);
        event->other = payload_word(payload);
        break;
    case TKS_KIND_SLEEP:
    case TKS_KIND_WAKE:
        stream_add(stream, kind == TKS_KIND_SLEEP ? EVENT_SLEEP : EVENT_WAKE, 0, batch);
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
    case TKS_KIND_CATEGORY:
        decode_category(stream, payload, batch);
        break;
    default:
        if (kind >= TKS_KIND_AWAIT && kind <= TKS_KIND_CONTEND)
            decode_thread_wait(stream, kind, payload, batch);
        else /* from a later version */
            add_meta_number(stream, "unknown kind", "kind", kind, batch);
    }
}

static void decode_interrupt(Stream *stream, uint32_t id, Batch *batch) {
    uint32_t number = id % TKS_INTERRUPTS;
    Id context = stream_interrupt(stream, number);
    stream->entered[number / 8] |= (id < TKS_ID_ISR_EXIT) << number % 8;
    Event *event =
        stream_add(stream, id < TKS_ID_ISR_EXIT ? EVENT_ISR_ENTER : EVENT_ISR_EXIT, context, batch);
    event->detail = id >= TKS_ID_ISR_EXIT_TO_SCHEDULER ? ISR_TO_SCHEDULER : ISR_TO_INTERRUPTED;
}

void decode_record(Stream *stream, uint32_t id, Payload *payload, Batch *batch) {
    size_t count_before = batch->count;
    if (id < TKS_KIND_BLOCK_SELF)
        decode_kind(stream, (tks_kind)id, payload, batch);
    else if (id < TKS_ID_SWITCH)
        add_own_block(stream, id - TKS_KIND_BLOCK_SELF, batch);
    else if (id < TKS_ID_READY)
        add_switch(stream, id - TKS_ID_SWITCH, batch);
    else if (id < TKS_ID_ISR_ENTER)
        stream_add(stream, EVENT_READY, decoder_task(stream->decoder, id - TKS_ID_READY)->id,
                   batch);
    else if (id < TKS_ID_SITE)
        decode_interrupt(stream, id, batch);
    else if (decoder_knows_site(stream->decoder, id))
        decode_site(stream, decoder_site(stream->decoder, id), payload, batch);
    else
        decode_unknown_site(stream, batch);

    if (payload->is_short) {
        batch->count = count_before;
        stream_damage(stream, "a record is too short for its kind", batch);
    }
}
