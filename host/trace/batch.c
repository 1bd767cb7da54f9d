#include "trace/batch.h"

enum {
    FIRST_ROOM = 16,
    ARGS_BLOCK_SIZE = 8192
};

void batch_grow(Batch *batch) {
    batch->room = MAX(batch->room * 2, FIRST_ROOM);
    batch->events = g_renew(Event, batch->events, batch->room);
}

static const uint8_t *keep_bytes(Batch *batch, const uint8_t *bytes, size_t size) {
    if (!batch->args)
        batch->args = g_string_chunk_new(ARGS_BLOCK_SIZE);
    batch->args_size += size;
    return (const uint8_t *)g_string_chunk_insert_len(batch->args, (const char *)bytes,
                                                      (gssize)size);
}

const uint8_t *batch_keep_args(Batch *batch, const uint8_t *args) {
    uint32_t size = args_size(args);
    return size > sizeof size ? keep_bytes(batch, args, size) : NULL;
}

/* Keeps in one piece the arguments that follow those of the first event in memory, as a file's do.
 * Returns the event after the last of them. */
static Event *keep_run_of_args(Batch *batch, Event *first, const Event *end) {
    const uint8_t *start = first->args;
    const uint8_t *next = start;
    Event *after = first;
    for (; after < end && (!after->args || after->args == next); after++)
        next += args_size(after->args);
    const uint8_t *copy = keep_bytes(batch, start, (size_t)(next - start));
    for (Event *event = first; event < after; event++)
        event->args = event->args ? copy + (event->args - start) : NULL;
    return after;
}

Event *batch_add_copy(Batch *batch, const Event *event) {
    Event *copy = batch_add(batch, EVENT_META, 0, 0, 0);
    *copy = *event;
    if (event->args)
        copy->args = batch_keep_args(batch, event->args);
    return copy;
}

void batch_add_copies(Batch *batch, const Event *events, size_t count) {
    while (batch->room - batch->count < count)
        batch_grow(batch);
    uintptr_t any_args = 0;
    for (size_t i = 0; i < count; i++)
        any_args |= (uintptr_t)events[i].args;
    Event *copies = memcpy(batch->events + batch->count, events, count * sizeof *events);
    batch->count += count;
    for (Event *copy = copies; any_args && copy < copies + count;)
        copy = copy->args ? keep_run_of_args(batch, copy, copies + count) : copy + 1;
}

void batch_empty(Batch *batch) {
    batch->count = batch->args_size = 0;
    if (batch->args)
        g_string_chunk_clear(batch->args);
}

void batch_clear(Batch *batch) {
    g_free(batch->events);
    if (batch->args)
        g_string_chunk_free(batch->args);
    *batch = (Batch){0};
}
