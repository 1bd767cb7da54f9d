#include "read/tks/arguments.h"

#include "read/tks/repeats.h"
#include "trace/args.h"

ArgReader arg_reader_new(size_t batch_size) {
    return (ArgReader){.repeats = per_id_new(Repeat),
                       .numbers = g_array_sized_new(false, false, sizeof(RepeatNumber), 1),
                       .batch_size = batch_size};
}

void arg_reader_clear(ArgReader *reader) {
    g_array_unref(reader->repeats);
    g_array_unref(reader->numbers);
    g_free(reader->made);
}

void arg_reader_start_chunk(ArgReader *reader, const Bytes *columns) {
    reader->whole = columns[COLUMN_ARGS];
    reader->steps = columns[COLUMN_ARG_STEPS];
    reader->changes = columns[COLUMN_ARG_CHANGES];
    reader->first_whole = reader->whole.at;
    reader->has_failed = false;
    g_array_set_size(reader->repeats, 0);
    g_array_set_size(reader->numbers, 0);
}

static const uint8_t *take_whole(ArgReader *reader, Repeat *repeat) {
    const uint8_t *args = reader->whole.at;
    if (!args_valid(args, (size_t)(reader->whole.end - args)))
        return NULL;
    *repeat = repeat_at((size_t)(args - reader->first_whole), args_size(args));
    reader->whole.at += args_size(args);
    return args;
}

/* A change is read as a whole word, for which a chunk has room after its end. */
static const uint8_t *take_repeat(ArgReader *reader, Repeat *repeat) {
    RepeatNumber *number = repeat_numbers(repeat, reader->first_whole, reader->numbers);
    Bytes steps = bytes_take(&reader->steps, repeat->number_count);
    Bytes changes = reader->changes;
    if (!reader->made)
        reader->made = g_malloc(reader->batch_size * REPEAT_SIZE_LIMIT);
    uint8_t *args = memcpy(reader->made + reader->made_size, reader->first_whole + repeat->offset,
                           repeat->size);
    reader->made_size += repeat->size;
    for (; steps.at < steps.end; number++) {
        unsigned size = *steps.at++;
        uint64_t change = 0;
        if (size > sizeof change || size > changes.end - changes.at)
            return NULL;
        memcpy(&change, changes.at, sizeof change);
        changes.at += size;
        number->value = number_after(number, change & ~(UINT64_MAX << 4 * size << 4 * size));
        memcpy(args + number->place, &number->value, sizeof number->value);
    }
    reader->changes.at = changes.at;
    return steps.has_failed ? NULL : args;
}

G_NO_INLINE const uint8_t *arg_reader_take(ArgReader *reader, uint32_t code) {
    Repeat *repeat = per_id(reader->repeats, Repeat, code);
    Bytes step = bytes_take(&reader->steps, 1);
    const uint8_t *args = NULL;
    if (!step.has_failed && *step.at == ARGS_WHOLE)
        args = take_whole(reader, repeat);
    else if (!step.has_failed && *step.at == ARGS_REPEATED && repeat->size)
        args = take_repeat(reader, repeat);
    reader->has_failed |= !args;
    return args_size(args) > sizeof(uint32_t) ? args : NULL;
}
