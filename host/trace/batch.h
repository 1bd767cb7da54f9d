/* Events being gathered, with the storage for their arguments. A zeroed batch is empty. */
#ifndef TRACE_BATCH_H
#define TRACE_BATCH_H

#include "trace/args.h"
#include "trace/event.h"

/* Hand a batch on at about this many events, while it is still in the nearest cache. */
#define BATCH_EVENTS 512

typedef struct {
    Event *events;
    size_t count, room;
    size_t args_size;
    GSList *blocks;                /* of arguments, the newest first. They never move */
    size_t block_size, block_used; /* of the newest */
} Batch;

void batch_grow(Batch *batch);
/* Where `count` more events can be written. The caller adds those that it wrote to the count. */
Event *batch_room_for(Batch *batch, size_t count);
/* Likewise for arguments, with batch_use_args_room(). */
uint8_t *batch_args_room(Batch *batch, size_t size);
void batch_use_args_room(Batch *batch, size_t size);

/* The other fields are 0. The pointer holds until the next event is added. */
static inline Event *batch_add(Batch *batch, EventKind kind, int64_t time, Id lane, Id id) {
    if (batch->count == batch->room)
        batch_grow(batch);
    Event *event = &batch->events[batch->count++];
    *event = (Event){.time = time, .id = id, .lane = lane, .kind = (uint8_t)kind};
    return event;
}

/* A copy that lasts until the batch is emptied; null if there are no arguments in it. */
const uint8_t *batch_keep_args(Batch *batch, const uint8_t *args);
/* Adds a copy of an event and of its arguments. */
Event *batch_add_copy(Batch *batch, const Event *event);
void batch_add_copies(Batch *batch, const Event *events, size_t count);

void batch_empty(Batch *batch); /* keeps the memory */
void batch_clear(Batch *batch); /* frees it */

#endif
