#include "write/args_json.h"

#include "base/json.h"

/* As text, since most readers of JSON would round 64 bits. */
static void put_pointer(Output *output, uint64_t value) {
    output_text(output, "\"0x");
    output->at = text_put_hex(output_reserve(output, TEXT_NUMBER_SIZE), value, false);
    output_char(output, '"');
}

static void put_value(Output *output, const Arg *arg) {
    if (arg->type == ARG_TEXT)
        json_string(output, arg->text);
    else if (arg->type == ARG_REAL)
        json_real(output, arg->real);
    else if (arg->type == ARG_BOOL)
        output_text(output, arg->value ? "true" : "false");
    else if (arg->type == ARG_POINTER)
        put_pointer(output, (uint64_t)arg->value);
    else if (arg->type == ARG_UINT)
        output_uint(output, (uint64_t)arg->value);
    else
        output_int(output, arg->value);
}

void json_args(Output *output, const uint8_t *args) {
    output_char(output, '{');
    Arg arg;
    bool is_first = true;
    for (ArgCursor at = args_first(args); args_next(&at, &arg); is_first = false) {
        if (!is_first)
            output_char(output, ',');
        json_string(output, *arg.key ? arg.key : "value");
        output_char(output, ':');
        put_value(output, &arg);
    }
    output_char(output, '}');
}
