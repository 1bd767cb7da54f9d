#include "read/chrome/elements.h"

#include "read/chrome/plain.h"
#include "trace/args.h"

#include <inttypes.h>

enum {
    ARGS_SIZE_LIMIT = 16 << 20,
    KEY_LIMIT = 256,
    LINE_NUMBERS_KEPT = 64,
    KEY_ARGS = MEMBERS,
    KEY_ID2,
    KEY_OTHER
};

static uint32_t learn_key(Parser *parser, Text key) {
    static const char *const names[KEY_OTHER] = {
        "ph",    "ts", "dur",     "pid",     "tid",      "name", "cat",    "id",   "",
        "scope", "s",  "bind_id", "flow_in", "flow_out", "sf",   "parent", "args", "id2"};
    uint32_t known = 0;
    while (known < KEY_OTHER && !(key.size && text_is(text_trim(key), names[known])))
        known++;
    if (parser->keys.count < KEY_LIMIT)
        name_map_set(&parser->keys, key, known + 1);
    return known;
}

typedef struct {
    char text[64];
} Position;

static Position position_of(Parser *parser, const char *at) {
    Position position;
    at = MIN(at, parser->end);
    for (; parser->counted < at && parser->catalog->problem_count < LINE_NUMBERS_KEPT;
         parser->counted++)
        parser->line += *parser->counted == '\n';
    g_snprintf(position.text, sizeof position.text, "line %" PRIu64 ", byte %td", parser->line,
               at - parser->start);
    return position;
}

static inline void set_member(Parser *parser, uint32_t member, Text text) {
    /* Text with escapes, or across two pieces, is in a buffer that the library reuses. */
    if (G_UNLIKELY((uintptr_t)text.text < (uintptr_t)parser->start ||
                   (uintptr_t)text.text >= (uintptr_t)parser->end))
        text.text = g_string_append_len(g_string_truncate(parser->copies[member], 0), text.text,
                                        (gssize)text.size)
                        ->str;
    parser->element.members[member] = text;
    parser->present |= 1U << member;
}

/* The key of the argument that a value here would be; null if it is none. */
static const char *argument_key(Parser *parser) {
    size_t depth = depth_in_element(parser);
    if (parser->key != KEY_ARGS || depth < 2)
        return NULL;
    if (depth > ARGS_DEPTH_LIMIT || parser->args->len > ARGS_SIZE_LIMIT) {
        parser->is_shortened = true;
        return NULL;
    }
    Level *level = &parser->levels[depth];
    if (level->index >= 0)
        g_string_append_printf(g_string_truncate(parser->path, level->key_size), "[%" PRId64 "]",
                               level->index++);
    return parser->path->str;
}

static void add_number(GByteArray *args, const char *key, Text text) {
    Text digits = text_after(text, text.text[0] == '-');
    uint64_t whole = 0;
    double real = 0;
    bool is_whole = text_take_digits(&digits, &whole) && text_is_no_fraction(digits);
    if (is_whole && whole <= INT64_MAX)
        args_add_integer(args, key, ARG_INT,
                         text.text[0] == '-' ? -(int64_t)whole : (int64_t)whole);
    else if (is_whole && text.text[0] != '-')
        args_add_integer(args, key, ARG_UINT, (int64_t)whole);
    else if (text_to_real(text, &real))
        args_add_real(args, key, real);
    else
        args_add_text(args, key, text.text, (gssize)text.size);
}

static void leave_out_system_events(Parser *parser) {
    catalog_warn(parser->catalog,
                 "%s: \"systemTraceEvents\", the kernel's own events, are left out",
                 position_of(parser, library_place(parser)).text);
}

static void take_inner_value(Parser *parser, ArgType type, Text text) {
    size_t depth = depth_in_element(parser);
    const char *key = NULL;
    if (parser->next_section == SECTION_SYSTEM && type == ARG_TEXT && text.size)
        leave_out_system_events(parser);
    else if (depth == 2 && parser->key == KEY_ID2)
        set_member(parser, parser->inner, text);
    else if ((key = argument_key(parser)) && type == ARG_TEXT)
        args_add_text(parser->args, key, text.text, (gssize)strnlen(text.text, text.size));
    else if (key && type == ARG_BOOL)
        args_add_integer(parser->args, key, ARG_BOOL, text.text[0] == 't');
    else if (key)
        add_number(parser->args, key, text);
}

static inline int on_scalar(Parser *parser, ArgType type, Text text) {
    if (depth_in_element(parser) != 1)
        take_inner_value(parser, type, text);
    else if (parser->key < MEMBERS)
        set_member(parser, parser->key, text);
    return true;
}

static int on_null(void *parser) {
    argument_key(parser);
    return true;
}

static int on_boolean(void *parser, int value) {
    return on_scalar(parser, ARG_BOOL, text_from(value ? "true" : "false"));
}

static int on_number(void *parser, const char *text, size_t size) {
    return on_scalar(parser, ARG_INT, (Text){text, size});
}

static int on_string(void *parser, const unsigned char *text, size_t size) {
    return on_scalar(parser, ARG_TEXT, (Text){(const char *)text, size});
}

static Section section_named(Text key) {
    static const char *const names[] = {
        [SECTION_EVENTS] = "traceEvents", "samples", "stackFrames", "systemTraceEvents"};
    Section section = SECTION_SYSTEM;
    while (section && !text_is(text_trim(key), names[section]))
        section--;
    return section;
}

static void take_inner_key(Parser *parser, Text key) {
    size_t depth = depth_in_element(parser);
    if (!depth && parser->array_depth) {
        g_string_append_len(g_string_truncate(parser->frame_key, 0), key.text, (gssize)key.size);
    } else if (!depth) {
        parser->next_section = parser->depth == 1 ? section_named(key) : SECTION_NONE;
    } else if (parser->key == KEY_ID2) {
        parser->inner = text_is(key, "local") ? MEMBER_LOCAL_ID : MEMBER_ID;
    } else if (parser->key == KEY_ARGS && depth <= ARGS_DEPTH_LIMIT) {
        g_string_truncate(parser->path, parser->levels[depth].key_size);
        if (parser->path->len)
            g_string_append_c(parser->path, '.');
        parser->is_shortened |= key.size > KEY_LIMIT;
        g_string_append_len(parser->path, key.text,
                            (gssize)strnlen(key.text, MIN(key.size, KEY_LIMIT)));
    }
}

__attribute__((always_inline)) static inline void take_key(Parser *parser, Text key) {
    if (depth_in_element(parser) != 1) {
        take_inner_key(parser, key);
        return;
    }
    uint32_t known = name_map_get(&parser->keys, key);
    parser->key = G_LIKELY(known) ? known - 1 : learn_key(parser, key);
}

static int on_key(void *parser, const unsigned char *bytes, size_t size) {
    take_key(parser, (Text){(const char *)bytes, size});
    return true;
}

static void open_section(Parser *parser, bool is_array) {
    parser->is_bare_array |= is_array && parser->depth == 1;
    Section section = is_array && parser->depth == 1 ? SECTION_EVENTS : parser->next_section;
    parser->next_section = SECTION_NONE;
    if (section == SECTION_SYSTEM) {
        leave_out_system_events(parser);
    } else if (section && is_array == (section != SECTION_FRAMES)) {
        parser->element.section = section;
        parser->array_depth = parser->depth;
        parser->has_array |= is_array;
    }
}

static int on_open(Parser *parser, bool is_array) {
    bool is_nested = argument_key(parser) != NULL;
    parser->depth++;
    size_t depth = depth_in_element(parser);
    if (depth == 1) {
        for (; parser->present; parser->present &= parser->present - 1)
            parser->element.members[__builtin_ctz(parser->present)].size = 0;
        if (parser->args->len != sizeof(uint32_t))
            args_reset(parser->args);
        parser->key = KEY_OTHER;
        parser->is_shortened = false;
    } else if (depth && depth <= ARGS_DEPTH_LIMIT) {
        parser->levels[depth] = (Level){is_nested ? parser->path->len : 0, is_array ? 0 : -1};
    } else if (!depth) {
        open_section(parser, is_array);
    }
    return parser->depth <= DEPTH_LIMIT;
}

static int on_open_object(void *parser) {
    return on_open(parser, false);
}

static int on_open_array(void *parser) {
    return on_open(parser, true);
}

static void end_element(Parser *parser, const char *end) {
    Element *element = &parser->element;
    parser->element_end = end;
    element->args = parser->args->data;
    if (G_UNLIKELY(parser->is_shortened))
        catalog_warn(
            parser->catalog,
            "%s: an event's arguments are cut to %d levels, %d MiB and %d bytes of each key",
            position_of(parser, end).text, ARGS_DEPTH_LIMIT, ARGS_SIZE_LIMIT >> 20, KEY_LIMIT);
    if (element->section == SECTION_FRAMES)
        set_member(parser, MEMBER_FRAME, (Text){parser->frame_key->str, parser->frame_key->len});
    if (element->section == SECTION_EVENTS ? element->members[MEMBER_PHASE].size : parser->present)
        parser->handler(parser->data, element);
}

static int on_close(void *data) {
    Parser *parser = data;
    if (depth_in_element(parser) == 1)
        end_element(parser, library_place(parser));
    if (parser->depth-- == parser->array_depth)
        parser->array_depth = 0;
    return true;
}

const yajl_callbacks element_callbacks = {.yajl_null = on_null,
                                          .yajl_boolean = on_boolean,
                                          .yajl_number = on_number,
                                          .yajl_string = on_string,
                                          .yajl_start_map = on_open_object,
                                          .yajl_map_key = on_key,
                                          .yajl_end_map = on_close,
                                          .yajl_start_array = on_open_array,
                                          .yajl_end_array = on_close};

void complain_at(Parser *parser, const char *at, const char *what) {
    catalog_damage(parser->catalog, "%s: %s", position_of(parser, at).text, what);
}

void parser_complain(const Element *element, const char *what) {
    complain_at(element->parser, element->parser->element_end, what);
}

const char *take_plain_element(Parser *parser, const char *at) {
    const char *limit = parser->plain_end;
    Text key, value;
    on_open(parser, false);
    for (at++; (at = plain_key(at, limit, &key));) {
        take_key(parser, key);
        if (*at == '{' && depth_in_element(parser) < ARGS_DEPTH_LIMIT) {
            on_open(parser, false);
            at = plain_after_blanks(at + 1, limit);
            if (*at != '}')
                continue;
        } else {
            ArgType type = *at == '"' ? ARG_TEXT : ARG_INT;
            if (!(at = plain_value(at, limit, &value)))
                break;
            on_scalar(parser, type, value);
        }
        for (; *at == '}' && depth_in_element(parser) > 1; at = plain_after_blanks(at + 1, limit))
            parser->depth--;
        if (*at == '}' && at[1] == ',') {
            end_element(parser, at + 1);
            parser->depth--;
            return plain_after_blanks(at + 2, limit);
        }
        if (*at++ != ',')
            break;
    }
    parser->depth = parser->array_depth;
    return NULL;
}
