#include "trace/batch.h"

enum {
    FIRST_ROOM = 16,
    FIRST_BLOCK_SIZE = 1024,
    USUAL_BLOCK_LIMIT = 1 << 20
};

void batch_grow(Batch *batch) {
    batch->room = MAX(batch->room * 2, FIRST_ROOM);
    batch->events = g_renew(Event, batch->events, batch->room);
}

Event *batch_room_for(Batch *batch, size_t count) {
    while (batch->room - batch->count < count)
        batch_grow(batch);
    return batch->events + batch->count;
}

uint8_t *batch_args_room(Batch *batch, size_t size) {
    if (size > batch->block_size - batch->block_used) {
        batch->block_size =
            MAX(size, CLAMP(2 * batch->block_size, FIRST_BLOCK_SIZE, USUAL_BLOCK_LIMIT));
        batch->block_used = 0;
        batch->blocks = g_slist_prepend(batch->blocks, g_malloc(batch->block_size));
    }
    return (uint8_t *)batch->blocks->data + batch->block_used;
}

void batch_use_args_room(Batch *batch, size_t size) {
    batch->block_used += size;
    batch->args_size += size;
}

static const uint8_t *keep_bytes(Batch *batch, const uint8_t *bytes, size_t size) {
    const uint8_t *copy = memcpy(batch_args_room(batch, size), bytes, size);
    batch_use_args_room(batch, size);
    return copy;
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
    uintptr_t any_args = 0;
    for (size_t i = 0; i < count; i++)
        any_args |= (uintptr_t)events[i].args;
    Event *copies = memcpy(batch_room_for(batch, count), events, count * sizeof *events);
    batch->count += count;
    for (Event *copy = copies; any_args && copy < copies + count;)
        copy = copy->args ? keep_run_of_args(batch, copy, copies + count) : copy + 1;
}

void batch_empty(Batch *batch) {
    batch->count = batch->args_size = batch->block_used = 0;
    if (batch->blocks)
        g_slist_free_full(g_steal_pointer(&batch->blocks->next), g_free);
}

void batch_clear(Batch *batch) {
    g_free(batch->events);
    g_slist_free_full(batch->blocks, g_free);
    *batch = (Batch){0};
}
