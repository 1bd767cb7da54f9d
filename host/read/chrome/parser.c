/* Real files are often not quite JSON: the array lacks its end, or has a comma too many or too
 * few. Where the library stops, a new parser is started inside the array at the next event.
 * The library is also spared the events that plain.h can take. */
#include "base/error.h"
#include "read/chrome/elements.h"
#include "read/chrome/plain.h"

enum {
    PIECE_SIZE = 1 << 20,
    FIRST_PIECE_SIZE = 16,
    USUAL_ELEMENT_SIZE = 1024
};

/* What brings a new parser to where the old one was among the elements. */
static const char *way_back(const Parser *parser) {
    return !parser->has_array      ? ""
           : parser->is_bare_array ? "["
           : parser->array_depth && parser->element.section == SECTION_SAMPLES
               ? "{\"samples\":["
               : "{\"traceEvents\":[";
}

static void restart(Parser *parser, const char *prefix) {
    if (parser->json)
        yajl_free(parser->json);
    parser->json = yajl_alloc(&element_callbacks, NULL, parser);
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
