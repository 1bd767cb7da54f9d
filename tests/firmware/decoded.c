#include "firmware/decoded.h"

#include "trace/log_text.h"

#include <inttypes.h>

static void keep(Decoded *decoded, const Event *event) {
    if (decoded->all.count > 0)
        assert_true(event->time >= decoded->all.events[decoded->all.count - 1].time);
    batch_add_copy(&decoded->all, event);
    if (event->kind == EVENT_LOST) {
        decoded->lost += event->value;
        decoded->gaps[event->detail]++;
    } else if (!event->flags) {
        batch_add_copy(&decoded->recorded, event);
    }
}

Decoded *decode_file(const char *path, const char *elf, GError **error) {
    g_autoptr(Decoded) decoded = g_new0(Decoded, 1);
    decoded->options.elf = g_strdup(elf);
    decoded->trace = trace_open((const char *const[]){path, NULL}, &decoded->options, error);
    if (!decoded->trace)
        return NULL;
    const Event *events;
    for (size_t count; (count = trace_next(decoded->trace, &events));)
        for (size_t i = 0; i < count; i++)
            keep(decoded, &events[i]);
    decoded->catalog = decoded->trace->catalog;
    return g_steal_pointer(&decoded);
}

Decoded *decode_bytes(const void *bytes, size_t size, const char *elf) {
    g_autoptr(GError) error = NULL;
    Decoded *decoded = decode_file(scratch_file("image.bin", bytes, (gssize)size), elf, &error);
    assert_no_error(error);
    return decoded;
}

void decoded_free(Decoded *decoded) {
    trace_free(decoded->trace);
    batch_clear(&decoded->all);
    batch_clear(&decoded->recorded);
    g_free(decoded->options.elf);
    g_free(decoded);
}

const char *decoded_name(const Decoded *decoded, const Event *event) {
    return catalog_name(decoded->catalog, event_shapes[event->kind].id, event->id);
}

size_t decoded_count(const Decoded *decoded, EventKind kind, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < decoded->recorded.count; i++) {
        const Event *event = &decoded->recorded.events[i];
        count += event->kind == kind && g_str_equal(decoded_name(decoded, event), name);
    }
    return count;
}

static void append_word(GString *text, const char *word) {
    if (*word)
        g_string_append_printf(text, " %s", word);
}

static void append_event(GString *text, const Decoded *decoded, const Event *event) {
    const EventShape *shape = &event_shapes[event->kind];
    g_string_append_printf(text, "%s%s", event->flags & EVENT_RESTATED ? "restated " : "",
                           shape->name);
    if (event->kind == EVENT_LOG) {
        g_string_append_printf(text, " %s ", event_detail_name(event));
        log_append_text(text, decoded_name(decoded, event), event->args);
        return;
    }
    append_word(text, decoded_name(decoded, event));
    if (event->detail)
        append_word(text, event_detail_name(event));
    if (event->kind == EVENT_GAUGE)
        g_string_append_printf(text, " %g", event->real);
    else if (event->value)
        g_string_append_printf(text, " %" PRId64, event->value);
    if (shape->other != LIST_NONE)
        append_word(text, catalog_name(decoded->catalog, shape->other, event->other));
    else if (event->other)
        g_string_append_printf(text, " %" PRIu32, event->other);
    Arg arg;
    for (ArgCursor at = args_first(event->args); args_next(&at, &arg);) {
        g_string_append_printf(text, " %s=", arg.key);
        arg_append_value(text, &arg);
    }
}

char *decoded_listing(const Decoded *decoded) {
    GString *text = g_string_new("");
    for (size_t i = 0; i < decoded->all.count; i++) {
        append_event(text, decoded, &decoded->all.events[i]);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}
