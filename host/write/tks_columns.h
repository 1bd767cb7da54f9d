/* Gathers events as the columns of one chunk. */
#ifndef WRITE_TKS_COLUMNS_H
#define WRITE_TKS_COLUMNS_H

#include "read/tks/repeats.h"
#include "trace/event.h"
#include "write/tks_names.h"

/* All of an event but its time, value and arguments. */
typedef struct {
    uint64_t id_and_other;
    uint64_t lane_and_kind; /* lane:32, kind:8, detail:8, flags:8, fields:8 */
} Code;

typedef struct {
    Code code;
    uint32_t number; /* its place in the dictionary + 1; 0 in a free slot */
    uint64_t value;  /* of the last event with this code */
} CodeSlot;

/* Zeroed, with `names` set, and `last` at the earliest time allowed, it is empty. */
typedef struct {
    NameWriter *names;
    uint32_t count;
    bool has_left_out_args;
    int64_t first, last;
    uint32_t *rows; /* for each event, code:16, delta:16 */
    uint32_t row_room;
    CodeSlot *slots;
    uint32_t slot_count, code_count;
    GString *dictionary, *long_deltas, *values, *args, *arg_steps, *arg_changes;
    GArray *repeats, *numbers; /* Repeat, by code; RepeatNumber */
} Columns;

/* Takes events until the chunk is full, and returns how many. It then needs at most about `room`
 * bytes to read. */
size_t columns_add(Columns *columns, const Event *events, size_t count, size_t room);
/* Writes the chunk, whose header has its stream and `before` set, and starts the next. */
void columns_write(Columns *columns, ChunkWriter *chunks, ChunkHeader header);
void columns_clear(Columns *columns);

#endif
