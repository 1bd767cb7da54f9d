#include "trace/batch.h"

enum {
    FIRST_ROOM = 16,
    ARGS_BLOCK_SIZE = 8192
};

void batch_grow(Batch *batch) {
    batch->room = MAX(batch->room * 2, FIRST_ROOM);
    batch->events = g_renew(Event, batch->events, batch->room);
}

const uint8_t *batch_keep_args(Batch *batch, const uint8_t *args) {
    uint32_t size = args_size(args);
    if (size <= sizeof size)
        return NULL;
    if (!batch->args)
        batch->args = g_string_chunk_new(ARGS_BLOCK_SIZE);
    return (const uint8_t *)g_string_chunk_insert_len(batch->args, (const char *)args, size);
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
    Event *copies = memcpy(batch->events + batch->count, events, count * sizeof *events);
    batch->count += count;
    for (size_t i = 0; i < count; i++)
        if (events[i].args)
            copies[i].args = batch_keep_args(batch, events[i].args);
}

void batch_empty(Batch *batch) {
    batch->count = 0;
    if (batch->args)
        g_string_chunk_clear(batch->args);
}

void batch_clear(Batch *batch) {
    g_free(batch->events);
    if (batch->args)
        g_string_chunk_free(batch->args);
    *batch = (Batch){0};
}
