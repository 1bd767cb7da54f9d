/* A Linux thread's waits and sleeps. The kernel does not tell when a thread is woken or by whom, so
 * that is worked out when it resumes, from the releases of the object that it waited for. */
#include "read/native/state.h"

static Id thread_of(const Stream *stream) {
    return stream->decoder->catalog->lanes[stream->lane].context;
}

void thread_awaits(Stream *stream, const Identity *object, bool needs_all) {
    stream->awaited.handle = thread_of(stream) ? object->handle : 0;
    stream->awaited.since = stream->time;
    stream->awaited.needs_all = needs_all;
}

void thread_gives_up(Stream *stream) {
    stream->awaited.handle = 0;
}

void thread_releases(Stream *stream, Identity *object, uint32_t level) {
    Id thread = thread_of(stream);
    object->level = level;
    object->last_release =
        (Release){thread, stream->decoder->catalog->contexts[thread].handle, stream->time};
    if (!object->first_release.by)
        object->first_release = object->last_release;
}

/* A waiter knows only the level from before its wait. */
uint32_t thread_takes(Stream *stream, Identity *object, uint32_t level) {
    bool has_waited = stream->awaited.handle && stream->awaited.handle == object->handle;
    bool is_semaphore = stream->decoder->catalog->objects[object->id].kind == OBJECT_SEMAPHORE;
    object->level = has_waited && is_semaphore && !level ? MAX(object->level, 1) - 1 : level;
    object->first_release.by = 0;
    if (has_waited)
        stream->awaited.handle = 0;
    return object->level;
}

/* Null if none is known. */
static const Release *release_that_woke(Stream *stream) {
    if (!stream->awaited.handle)
        return NULL;
    const Identity *object = decoder_object(stream->decoder, stream->awaited.handle);
    const Release *release = &object->first_release;
    if (stream->awaited.needs_all || !release->by || release->time < stream->awaited.since)
        release = &object->last_release;
    return release->by && release->time >= stream->awaited.since ? release : NULL;
}

/* No earlier than the thread's last event, to keep the stream in order. */
static Event *add_ready(Stream *stream, uint64_t ns_ago, Batch *batch) {
    Event *ready = stream_add(stream, EVENT_READY, thread_of(stream), batch);
    ready->time -= (int64_t)MIN(ns_ago, (uint64_t)(stream->time - stream->time_before));
    ready->flags = EVENT_DERIVED;
    return ready;
}

static void decode_resume(Stream *stream, uint64_t late, Batch *batch) {
    const Release *release = release_that_woke(stream);
    if (late) {
        add_ready(stream, late, batch);
    } else if (release) {
        bool is_same = stream->decoder->catalog->contexts[release->by].handle == release->thread;
        add_ready(stream, (uint64_t)MAX(stream->time - release->time, 0), batch)->other =
            is_same ? release->by : thread_of(stream);
    }
    stream_add(stream, EVENT_SWITCH, thread_of(stream), batch);
}

/* A mutex's or condition's release does not end a wait: the thread has yet to win the mutex. */
static void decode_lock_wait(Stream *stream, tks_kind kind, uint64_t handle, Batch *batch) {
    const Identity *identity = decoder_object(stream->decoder, handle);
    Object *object = &stream->decoder->catalog->objects[identity->id];
    object->kind = kind == TKS_KIND_AWAIT ? OBJECT_CONDITION : OBJECT_MUTEX;
    if (object_is_read_write_lock(object))
        thread_awaits(stream, identity, true);
    stream_add_wait(stream, identity->id, batch);
}

void decode_thread_wait(Stream *stream, tks_kind kind, Payload *payload, Batch *batch) {
    if (kind == TKS_KIND_RESUME) {
        decode_resume(stream, payload_long(payload), batch);
        return;
    }
    thread_gives_up(stream);
    if (kind == TKS_KIND_DELAY)
        stream_add(stream, EVENT_BLOCK, 0, batch)->detail = WAIT_SLEEP;
    else
        decode_lock_wait(stream, kind, payload_handle(payload), batch);
}
