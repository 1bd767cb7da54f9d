/* Real files are often not quite JSON: the array lacks its end, or has a comma too many or too
 * few. Where the library stops, a new parser is started inside the array at the next event.
 * The library is also spared the events that plain.h can take. */
#include "read/chrome/parser.h"

#include "base/error.h"
#include "read/chrome/plain.h"
#include "read/name_map.h"
#include "trace/args.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

enum {
    PIECE_SIZE = 1 << 20,
    FIRST_PIECE_SIZE = 16,
    USUAL_ELEMENT_SIZE = 1024,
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
    const char *plain_end;
    const char *counted; /* lines are counted up to here */
    uint64_t line;

    size_t depth;
    size_t array_depth; /* of a section while inside it, else 0 */
    Section next_section;
    bool has_array, is_bare_array;
    bool is_shortened;       /* the element's arguments are */
    const char *element_end; /* of the latest */
    GString *frame_key;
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

static const char *library_place(const Parser *parser) {
    return parser->piece + yajl_get_bytes_consumed(parser->json);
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

static void complain_at(Parser *parser, const char *at, const char *what) {
    catalog_damage(parser->catalog, "%s: %s", position_of(parser, at).text, what);
}

void parser_complain(const Element *element, const char *what) {
    complain_at(element->parser, element->parser->element_end, what);
}

/* What brings a new parser to where the old one was among the elements. */
static const char *way_back(const Parser *parser) {
    return !parser->has_array      ? ""
           : parser->is_bare_array ? "["
           : parser->array_depth && parser->element.section == SECTION_SAMPLES
               ? "{\"samples\":["
               : "{\"traceEvents\":[";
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

/* The next brace that follows a comma or starts a line, or else `end`. */
static const char *next_object(const Parser *parser, const char *at, const char *end) {
    for (; at < end && (at = memchr(at, '{', (size_t)(end - at))); at++) {
        const char *before = at;
        while (before > parser->start && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        if (before > parser->start && strchr(",\n\r", before[-1]))
            return at;
    }
    return end;
}

/* Returns where to go on. */
static const char *recover(Parser *parser, bool *is_damaged) {
    const char *after = library_place(parser);
    after = CLAMP(after, parser->piece + 1, parser->end);
    if (parser->depth > DEPTH_LIMIT) {
        complain_at(parser, after, "the JSON is nested too deeply, so the rest is not read");
        return parser->end;
    }
    bool is_between = parser->array_depth && parser->depth == parser->array_depth &&
                      parser->element.section != SECTION_FRAMES;
    if (!*is_damaged && parser->has_array && !parser->array_depth)
        return parser->end; /* all the events have been read */
    const char *next = after - 1;
    if (!is_between || (*next != '{' && *next != ',' && *next != ']')) {
        unsigned char *message = yajl_get_error(parser->json, false, NULL, 0);
        if (parser->array_depth || !parser->has_array)
            complain_at(parser, next, g_strchomp((char *)message));
        yajl_free_error(parser->json, message);
        next = parser->has_array ? next_object(parser, after, parser->end) : parser->end;
        *is_damaged = true;
    } else if (*next == ',') {
        next++;
    }
    restart(parser, way_back(parser));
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

/* Takes the element that opens at `at`, if it is plain and a comma follows. Returns where the next
 * one starts, or null. */
static const char *take_plain_element(Parser *parser, const char *at) {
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

/* Whether the library has taken an element and its comma, and nothing since. */
static bool awaits_an_element(const Parser *parser) {
    if (!parser->array_depth || parser->depth != parser->array_depth || !parser->element_end ||
        parser->element.section == SECTION_FRAMES)
        return false;
    return *parser->element_end == ',' &&
           plain_after_blanks(parser->element_end + 1, parser->plain_end) == parser->piece;
}

static const char *ahead(const Parser *parser, size_t size) {
    return parser->piece + MIN(size, (size_t)(parser->end - parser->piece));
}

/* Returns whether there were any. */
static bool take_plain_elements(Parser *parser) {
    const char *first = parser->piece, *stop = MIN(ahead(parser, PIECE_SIZE), parser->plain_end);
    if (first >= stop || !awaits_an_element(parser))
        return false;
    for (const char *next; parser->piece < stop && *parser->piece == '{' &&
                           (next = take_plain_element(parser, parser->piece));)
        parser->piece = next;
    return parser->piece != first;
}

/* The library gets pieces that end before an element, and larger ones while none is plain. */
static void parse(Parser *parser, const Input *input) {
    bool is_damaged = false;
    restart(parser, "");
    const char *trimmed = parser->piece;
    for (size_t size = FIRST_PIECE_SIZE; parser->piece < parser->end;) {
        size = take_plain_elements(parser) ? FIRST_PIECE_SIZE : MIN(2 * size, PIECE_SIZE);
        const char *stop =
            next_object(parser, ahead(parser, size), ahead(parser, size + USUAL_ELEMENT_SIZE));
        if (yajl_parse(parser->json, (const unsigned char *)parser->piece,
                       (size_t)(stop - parser->piece)) == yajl_status_ok)
            parser->piece = stop;
        else if ((parser->piece = recover(parser, &is_damaged)) == parser->end)
            return;
        if (parser->piece - trimmed >= PIECE_SIZE) {
            input_trim(input);
            trimmed = parser->piece;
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
                     .plain_end = start + MAX(g_bytes_get_size(text), PLAIN_MARGIN) - PLAIN_MARGIN,
                     .frame_key = g_string_new(NULL),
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
    g_string_free(parser.frame_key, true);
    g_byte_array_unref(parser.args);
    name_map_clear(&parser.keys);
    yajl_free(parser.json);
    return parser.has_array ||
           error_set(error, "%s",
                     catalog->problems->len > problems
                         ? (const char *)catalog->problems->pdata[problems]
                         : "line 1: this JSON has no \"traceEvents\" array, so it is not a trace");
}
