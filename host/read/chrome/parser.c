/* Real files are often not quite JSON: the array lacks its end, or has a comma too many or too
 * few. Where the library stops, a new parser is started inside the array at the next event. */
#include "read/chrome/parser.h"

#include "base/error.h"
#include "read/name_map.h"
#include "trace/args.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

enum {
    PIECE_SIZE = 1 << 20,
    DEPTH_LIMIT = 10000,
    ARGS_DEPTH_LIMIT = 32,
    ARGS_SIZE_LIMIT = 16 << 20,
    KEY_LIMIT = 256,
    LINE_NUMBERS_KEPT = 64,
    KEY_ARGS = MEMBERS,
    KEY_ID2,
    KEY_OTHER
};

typedef struct {
    size_t key_size; /* of the path up to here */
    int64_t index;   /* of the next item; -1 in an object */
} Level;

typedef struct Parser {
    Catalog *catalog;
    ElementHandler *handler;
    void *data;
    yajl_handle json;
    const char *start, *piece, *end;
    const char *counted; /* lines are counted up to here */
    uint64_t line;

    size_t depth;
    size_t array_depth; /* of the array of events while inside it, else 0 */
    bool is_array_next, has_array;
    NameMap keys;
    uint32_t key;   /* the element's member that is being read */
    uint32_t inner; /* likewise within id2 */
    GString *copies[MEMBERS];
    Element element;
    uint32_t present; /* a bit for each member that has been set */
    GByteArray *args;
    GString *path;
    Level levels[ARGS_DEPTH_LIMIT + 1];
} Parser;

static uint32_t key_of(Parser *parser, Text key) {
    static const char *const names[KEY_OTHER] = {
        "ph", "ts",    "dur", "pid",     "tid",     "name",     "cat",  "id",
        "",   "scope", "s",   "bind_id", "flow_in", "flow_out", "args", "id2"};
    uint32_t known = name_map_get(&parser->keys, key);
    if (G_LIKELY(known))
        return known - 1;
    while (known < KEY_OTHER && !(key.size && text_is(text_trim(key), names[known])))
        known++;
    if (parser->keys.count < KEY_LIMIT)
        name_map_set(&parser->keys, key, known + 1);
    return known;
}

/* 1 for an element's own members. */
static size_t depth_in_element(const Parser *parser) {
    return parser->array_depth ? parser->depth - parser->array_depth : 0;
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
    if (parser->key != KEY_ARGS || depth < 2 || depth > ARGS_DEPTH_LIMIT ||
        parser->args->len > ARGS_SIZE_LIMIT)
        return NULL;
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
    bool is_whole = text_take_digits(&digits, &whole) && !digits.size;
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

static void take_inner_value(Parser *parser, ArgType type, Text text) {
    size_t depth = depth_in_element(parser);
    const char *key = NULL;
    if (depth == 2 && parser->key == KEY_ID2)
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

static int on_key(void *data, const unsigned char *bytes, size_t size) {
    Parser *parser = data;
    Text key = {(const char *)bytes, size};
    size_t depth = depth_in_element(parser);
    if (depth == 1) {
        parser->key = key_of(parser, key);
    } else if (!depth) {
        parser->is_array_next = parser->depth == 1 && text_is(text_trim(key), "traceEvents");
    } else if (parser->key == KEY_ID2) {
        parser->inner = text_is(key, "local") ? MEMBER_LOCAL_ID : MEMBER_ID;
    } else if (parser->key == KEY_ARGS && depth <= ARGS_DEPTH_LIMIT) {
        g_string_truncate(parser->path, parser->levels[depth].key_size);
        if (parser->path->len)
            g_string_append_c(parser->path, '.');
        g_string_append_len(parser->path, key.text,
                            (gssize)strnlen(key.text, MIN(size, KEY_LIMIT)));
    }
    return true;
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
    } else if (depth && depth <= ARGS_DEPTH_LIMIT) {
        parser->levels[depth] = (Level){is_nested ? parser->path->len : 0, is_array ? 0 : -1};
    } else if (!depth && is_array && (parser->depth == 1 || parser->is_array_next)) {
        parser->array_depth = parser->depth;
        parser->has_array = true;
    }
    parser->is_array_next = false;
    return parser->depth <= DEPTH_LIMIT;
}

static int on_open_object(void *parser) {
    return on_open(parser, false);
}

static int on_open_array(void *parser) {
    return on_open(parser, true);
}

static int on_close(void *data) {
    Parser *parser = data;
    if (depth_in_element(parser) == 1 && parser->element.members[MEMBER_PHASE].size) {
        parser->element.args = parser->args->data;
        parser->handler(parser->data, &parser->element);
    }
    if (parser->depth-- == parser->array_depth)
        parser->array_depth = 0;
    return true;
}

static void complain_at(Parser *parser, const char *at, const char *what) {
    at = MIN(at, parser->end);
    for (; parser->counted < at && parser->catalog->problem_count < LINE_NUMBERS_KEPT;
         parser->counted++)
        parser->line += *parser->counted == '\n';
    catalog_damage(parser->catalog, "line %" PRIu64 ", byte %td: %s", parser->line,
                   at - parser->start, what);
}

void parser_complain(const Element *element, const char *what) {
    Parser *parser = element->parser;
    complain_at(parser, parser->piece + yajl_get_bytes_consumed(parser->json), what);
}

static void restart(Parser *parser, const char *prefix) {
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_open_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open_array,
                                             .yajl_end_array = on_close};
    if (parser->json)
        yajl_free(parser->json);
    parser->json = yajl_alloc(&callbacks, NULL, parser);
    parser->depth = parser->array_depth = 0;
    yajl_config(parser->json, yajl_dont_validate_strings, 1);
    yajl_config(parser->json, yajl_allow_comments, 1);
    yajl_parse(parser->json, (const unsigned char *)prefix, strlen(prefix));
}

/* The next brace that follows a comma or starts a line. */
static const char *next_object(const Parser *parser, const char *at) {
    for (; at < parser->end && (at = memchr(at, '{', (size_t)(parser->end - at))); at++) {
        const char *before = at;
        while (before > parser->start && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        if (before > parser->start && strchr(",\n\r", before[-1]))
            return at;
    }
    return parser->end;
}

/* Returns where to go on. */
static const char *recover(Parser *parser, bool *is_damaged) {
    const char *after = parser->piece + yajl_get_bytes_consumed(parser->json);
    after = CLAMP(after, parser->piece + 1, parser->end);
    if (parser->depth > DEPTH_LIMIT) {
        complain_at(parser, after, "the JSON is nested too deeply, so the rest is not read");
        return parser->end;
    }
    bool is_between = parser->array_depth && parser->depth == parser->array_depth;
    if (!*is_damaged && (is_between ? after[-1] == ']' : parser->has_array && !parser->array_depth))
        return parser->end; /* all the events have been read */
    const char *next = after - 1;
    if (!is_between || (*next != '{' && *next != ',')) {
        unsigned char *message = yajl_get_error(parser->json, false, NULL, 0);
        if (parser->array_depth || !parser->has_array)
            complain_at(parser, next, g_strchomp((char *)message));
        yajl_free_error(parser->json, message);
        next = parser->has_array ? next_object(parser, after) : parser->end;
        *is_damaged = true;
    } else if (*next == ',') {
        next++;
    }
    restart(parser, parser->has_array ? "[" : "");
    return next;
}

/* The first bracket or brace, which a title line may precede; null if it opens nothing likely. */
static const char *find_json(GBytes *text) {
    size_t size = g_bytes_get_size(text);
    Text rest = text_trim((Text){size ? g_bytes_get_data(text, NULL) : "", size});
    for (int line = 0; line < 4 && rest.size; line++) {
        Text inside = text_trim(text_after(rest, 1));
        const char *followers = rest.text[0] == '[' ? "{]" : rest.text[0] == '{' ? "\"" : "";
        if (inside.size ? inside.text[0] && strchr(followers, inside.text[0]) : *followers == '{')
            return rest.text;
        const char *end = memchr(rest.text, '\n', rest.size);
        rest = text_trim(text_after(rest, end ? (size_t)(end - rest.text) : rest.size));
    }
    return NULL;
}

bool parser_recognise(GBytes *text) {
    return find_json(text) != NULL;
}

static void parse(Parser *parser, const Input *input) {
    bool is_damaged = false;
    restart(parser, "");
    while (parser->piece < parser->end) {
        size_t size = MIN((size_t)(parser->end - parser->piece), PIECE_SIZE);
        if (yajl_parse(parser->json, (const unsigned char *)parser->piece, size) ==
            yajl_status_ok) {
            parser->piece += size;
            input_trim(input);
        } else if ((parser->piece = recover(parser, &is_damaged)) == parser->end) {
            return;
        }
    }
    if (depth_in_element(parser))
        complain_at(parser, parser->end, "the last event is cut short");
}

bool parser_run(GBytes *text, const Input *input, Catalog *catalog, ElementHandler *handler,
                void *data, GError **error) {
    const char *json = find_json(text);
    if (!json)
        return error_set(error, "line 1: expected a JSON array or object");
    const char *start = g_bytes_get_data(text, NULL);
    Parser parser = {.catalog = catalog,
                     .handler = handler,
                     .data = data,
                     .start = start,
                     .piece = json,
                     .end = start + g_bytes_get_size(text),
                     .counted = start,
                     .line = 1,
                     .element.parser = &parser,
                     .args = g_byte_array_new(),
                     .path = g_string_new(NULL)};
    for (int i = 0; i < MEMBERS; i++) {
        parser.copies[i] = g_string_new(NULL);
        parser.element.members[i] = text_from("");
    }
    guint problems = catalog->problems->len;
    parse(&parser, input);
    for (int i = 0; i < MEMBERS; i++)
        g_string_free(parser.copies[i], true);
    g_string_free(parser.path, true);
    g_byte_array_unref(parser.args);
    name_map_clear(&parser.keys);
    yajl_free(parser.json);
    return parser.has_array ||
           error_set(error, "%s",
                     catalog->problems->len > problems
                         ? (const char *)catalog->problems->pdata[problems]
                         : "line 1: this JSON has no \"traceEvents\" array, so it is not a trace");
}
