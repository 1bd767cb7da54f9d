/* Turns a chunk's columns of arguments back into each event's. */
#ifndef READ_TKS_ARGUMENTS_H
#define READ_TKS_ARGUMENTS_H

#include "read/tks/layout.h"
#include "trace/batch.h"

typedef struct {
    Bytes whole, steps, changes;
    const uint8_t *first_whole;
    GArray *repeats, *numbers; /* Repeat, by code; RepeatNumber */
} ArgReader;

/* An event's place among those being decoded, and its entry in the dictionary. */
typedef struct {
    uint16_t index, code;
} Row;

ArgReader arg_reader_new(void);
void arg_reader_clear(ArgReader *reader);
void arg_reader_start_chunk(ArgReader *reader, const Bytes *columns, guint code_count);

/* Gives the events of these rows the next arguments, kept in the batch. False if any is unsound. */
bool arg_reader_fill(ArgReader *reader, Event *events, const Row *rows, size_t count, Batch *batch);

#endif
