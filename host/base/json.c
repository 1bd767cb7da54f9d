#include "base/json.h"

#include <math.h>
#include <yajl/yajl_gen.h>

static void print_to_output(void *output, const char *text, size_t size) {
    output_bytes(*(Output **)output, text, size);
}

static void free_generator(void *generator) {
    yajl_gen_free(generator);
}

static void put_escaped(Output *output, const char *text) {
    static GPrivate per_thread = G_PRIVATE_INIT(free_generator);
    static _Thread_local Output *current;
    yajl_gen generator = g_private_get(&per_thread);
    if (!generator) {
        generator = yajl_gen_alloc(NULL);
        /* Only once: yajl frees whatever the callback's data was before. */
        yajl_gen_config(generator, yajl_gen_print_callback, print_to_output, &current);
        g_private_set(&per_thread, generator);
    }
    current = output;
    yajl_gen_string(generator, (const unsigned char *)text, strlen(text));
    yajl_gen_reset(generator, NULL);
}

void json_string(Output *output, const char *text) {
    enum {
        SHORT_SIZE = 256
    };
    char *at = output_reserve(output, SHORT_SIZE + 2);
    size_t size = 0;
    /* Nearly all are short and need no escape. */
    for (*at++ = '"';
         size < SHORT_SIZE && (uint8_t)text[size] >= ' ' && text[size] != '"' && text[size] != '\\';
         size++)
        at[size] = text[size];
    at[size] = '"';
    if (text[size])
        put_escaped(output, text);
    else
        output->at = at + size + 1;
}

void json_real(Output *output, double value) {
    if (isfinite(value))
        output_real(output, value);
    else
        output_text(output, "null");
}
