/* Turns a chunk's columns of arguments back into each event's. */
#ifndef READ_TKS_ARGUMENTS_H
#define READ_TKS_ARGUMENTS_H

#include "read/tks/layout.h"

typedef struct {
    Bytes whole, steps, changes;
    const uint8_t *first_whole;
    GArray *repeats, *numbers; /* Repeat, by code; RepeatNumber */
    uint8_t *made;             /* the repeats of this batch */
    size_t made_size, batch_size;
    bool has_failed;
} ArgReader;

ArgReader arg_reader_new(size_t batch_size);
void arg_reader_clear(ArgReader *reader);
void arg_reader_start_chunk(ArgReader *reader, const Bytes *columns);

/* What was taken before no longer holds. */
static inline void arg_reader_start_batch(ArgReader *reader) {
    reader->made_size = 0;
}

/* Those of the next event that has any. Null if they are empty, or on failure. */
const uint8_t *arg_reader_take(ArgReader *reader, uint32_t code);

#endif
