#include "read/tks/arguments.h"

#include "read/tks/file.h"
#include "read/tks/repeats.h"
#include "trace/args.h"

ArgReader arg_reader_new(void) {
    return (ArgReader){.repeats = per_id_new(Repeat),
                       .numbers = g_array_sized_new(false, false, sizeof(RepeatNumber), 1)};
}

void arg_reader_clear(ArgReader *reader) {
    g_array_unref(reader->repeats);
    g_array_unref(reader->numbers);
}

void arg_reader_start_chunk(ArgReader *reader, const Bytes *columns, guint code_count) {
    reader->whole = columns[COLUMN_ARGS];
    reader->steps = columns[COLUMN_ARG_STEPS];
    reader->changes = columns[COLUMN_ARG_CHANGES];
    reader->first_whole = reader->whole.at;
    g_array_set_size(g_array_set_size(reader->repeats, 0), code_count);
    g_array_set_size(reader->numbers, 0);
}

/* Each of these two returns the size of what it took, or 0 on failure. */
static uint32_t take_whole(ArgReader *reader, Repeat *repeat) {
    const uint8_t *args = reader->whole.at;
    if (!args_valid(args, (size_t)(reader->whole.end - args)))
        return 0;
    *repeat = repeat_at((size_t)(args - reader->first_whole), args_size(args));
    reader->whole.at += args_size(args);
    return args_size(args);
}

/* It copies in pieces of a fixed size, and reads a change as a whole word: hence CHUNK_SLACK. */
static inline uint32_t take_repeat(ArgReader *reader, Repeat *repeat, uint8_t *args) {
    RepeatNumber *number = repeat_numbers(repeat, reader->first_whole, reader->numbers);
    const uint8_t *model = reader->first_whole + repeat->offset;
    uint32_t whole_size = repeat->size;
    Bytes steps = bytes_take(&reader->steps, repeat->number_count);
    const uint8_t *change_at = reader->changes.at;
    memcpy(args, model, CHUNK_SLACK);
    for (uint32_t at = CHUNK_SLACK; at < whole_size; at += CHUNK_SLACK)
        memcpy(args + at, model + at, CHUNK_SLACK);
    for (; steps.at < steps.end; number++) {
        unsigned size = *steps.at++;
        uint64_t change = 0;
        memcpy(&change, change_at, sizeof change);
        change_at += size;
        if (G_UNLIKELY(size > sizeof change || change_at > reader->changes.end))
            return 0;
        number->value = number_after(number, change & ~(UINT64_MAX << 4 * size << 4 * size));
        memcpy(args + number->place, &number->value, sizeof number->value);
    }
    reader->changes.at = change_at;
    return steps.has_failed ? 0 : whole_size;
}

bool arg_reader_fill(ArgReader *restrict reader, Event *events, const Row *rows, size_t count,
                     Batch *batch) {
    G_STATIC_ASSERT(REPEAT_SIZE_LIMIT % CHUNK_SLACK == 0);
    Repeat *repeats = (void *)reader->repeats->data;
    uint8_t *start = batch_args_room(batch, count * REPEAT_SIZE_LIMIT);
    uint8_t *args = start;
    for (const Row *row = rows; row < rows + count; row++) {
        Repeat *repeat = &repeats[row->code];
        int step = reader->steps.at < reader->steps.end ? *reader->steps.at++ : -1;
        uint32_t size = 0;
        if (G_LIKELY(step == ARGS_REPEATED && repeat->size)) {
            size = take_repeat(reader, repeat, args);
        } else if (step == ARGS_WHOLE && (size = take_whole(reader, repeat))) {
            if (size > REPEAT_SIZE_LIMIT) {
                batch_use_args_room(batch, (size_t)(args - start));
                start = args = batch_args_room(batch, size + count * REPEAT_SIZE_LIMIT);
            }
            memcpy(args, reader->whole.at - size, size);
        }
        if (G_UNLIKELY(!size))
            return false;
        events[row->index].args = size > sizeof size ? args : NULL;
        args += size;
    }
    batch_use_args_room(batch, (size_t)(args - start));
    return true;
}
