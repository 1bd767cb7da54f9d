/* The records of tasks, interrupts, objects and memory. */
#include "read/native/state.h"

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
    bool is_known =
        stream->task != TKS_NO_TASK && stream->task != TKS_IDLE && stream->task != UNKNOWN_TASK;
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
    thread_awaits(stream, object, false);
    stream_add_wait(stream, object->id, batch);
}

static void decode_object(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Identity *object = decoder_object(decoder, payload_handle(payload));
    bool takes = kind == TKS_KIND_TAKE || kind == TKS_KIND_LOCK;
    bool is_mutex = kind == TKS_KIND_LOCK || kind == TKS_KIND_UNLOCK;
    if (is_mutex)
        as_mutex(decoder, object);
    uint32_t level = is_mutex ? !takes : payload_word(payload);
    if (takes)
        level = thread_takes(stream, object, level);
    else
        thread_releases(stream, object, level);
    /* A reader was never the holder, so its leaving is no event. */
    if (!takes && !object->is_locked &&
        object_is_read_write_lock(&decoder->catalog->objects[object->id]))
        return;
    object->is_locked = takes;
    object->restated_holder = 0;
    object->locked_gaps = decoder->gaps;
    stream_add(stream, takes ? EVENT_GET : EVENT_PUT, object->id, batch)->value = level;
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
    if (kind == TKS_KIND_HEAP_PEAK) {
        stream_add(stream, EVENT_PEAK, decoder->heap, batch)->value = payload_word(payload);
        return;
    }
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

static void decode_interrupt(Stream *stream, uint32_t id, Batch *batch) {
    uint32_t number = id % TKS_INTERRUPTS;
    Id context = stream_interrupt(stream, number);
    stream->entered[number / 8] |= (id < TKS_ID_ISR_EXIT) << number % 8;
    Event *event =
        stream_add(stream, id < TKS_ID_ISR_EXIT ? EVENT_ISR_ENTER : EVENT_ISR_EXIT, context, batch);
    event->detail = id >= TKS_ID_ISR_EXIT_TO_SCHEDULER ? ISR_TO_SCHEDULER : ISR_TO_INTERRUPTED;
}

static bool decode_object_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Event *event;
    switch (kind) {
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
    case TKS_KIND_WAIT:
        decode_wait(stream, payload, batch);
        break;
    case TKS_KIND_FAIL:
        thread_gives_up(stream);
        stream_add(stream, EVENT_FAIL, decoder_object(decoder, payload_handle(payload))->id, batch);
        break;
    case TKS_KIND_PEAK:
        event = stream_add(stream, EVENT_PEAK, decoder_object(decoder, payload_handle(payload))->id,
                           batch);
        event->value = payload_word(payload);
        break;
    case TKS_KIND_HEAP_PEAK:
    case TKS_KIND_ALLOC:
    case TKS_KIND_FREE:
        decode_heap(stream, kind, payload, batch);
        break;
    case TKS_KIND_STACK:
        event = stream_add(stream, EVENT_STACK, task_in(stream, payload), batch);
        event->value = payload_word(payload);
        event->other = payload_word(payload);
        break;
    default:
        return false;
    }
    return true;
}

bool decode_kernel_kind(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    Decoder *decoder = stream->decoder;
    Event *event;
    switch (kind) {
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
    case TKS_KIND_AWAIT:
    case TKS_KIND_DELAY:
    case TKS_KIND_RESUME:
    case TKS_KIND_CONTEND:
        decode_thread_wait(stream, kind, payload, batch);
        break;
    default:
        return decode_object_kind(stream, kind, payload, batch);
    }
    return true;
}

void decode_kernel_head(Stream *stream, uint32_t id, Batch *batch) {
    if (id < TKS_ID_SWITCH)
        add_own_block(stream, id - TKS_KIND_BLOCK_SELF, batch);
    else if (id < TKS_ID_READY)
        add_switch(stream, id - TKS_ID_SWITCH, batch);
    else if (id < TKS_ID_ISR_ENTER)
        stream_add(stream, EVENT_READY, decoder_task(stream->decoder, id - TKS_ID_READY)->id,
                   batch);
    else
        decode_interrupt(stream, id, batch);
}
