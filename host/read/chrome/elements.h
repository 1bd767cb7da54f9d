/* Shared by parser.c, which feeds the text, and elements.c, which gathers what it holds. */
#ifndef READ_CHROME_ELEMENTS_H
#define READ_CHROME_ELEMENTS_H

#include "read/chrome/parser.h"
#include "read/name_map.h"

#include <yajl/yajl_parse.h>

enum {
    DEPTH_LIMIT = 10000,
    ARGS_DEPTH_LIMIT = 32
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

static inline const char *library_place(const Parser *parser) {
    return parser->piece + yajl_get_bytes_consumed(parser->json);
}

/* 1 for an element's own members. */
static inline size_t depth_in_element(const Parser *parser) {
    return parser->array_depth ? parser->depth - parser->array_depth : 0;
}

/* Their data is the Parser. */
extern const yajl_callbacks element_callbacks;

/* Takes the element that opens at `at`, if it is plain and a comma follows. Returns where the next
 * one starts, or null. */
const char *take_plain_element(Parser *parser, const char *at);
void complain_at(Parser *parser, const char *at, const char *what);

#endif
