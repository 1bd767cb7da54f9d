#include "read/tks/repeats.h"

#include "trace/args.h"

void repeat_find_numbers(Repeat *repeat, const uint8_t *column, GArray *numbers) {
    const uint8_t *args = column + repeat->offset;
    repeat->first_number = numbers->len;
    Arg arg;
    for (ArgCursor at = args_first(args); args_next(&at, &arg);) {
        RepeatNumber number = {(uint64_t)arg.value, (uint32_t)(at.next - args) - sizeof arg.value,
                               arg.type == ARG_REAL};
        if (arg.type != ARG_TEXT)
            g_array_append_val(numbers, number);
    }
    repeat->number_count = (uint16_t)(numbers->len - repeat->first_number);
    repeat->has_found_numbers = true;
}
