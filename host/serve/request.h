/* A question from the page. Every time in a question or an answer is in nanoseconds from the start
 * of the trace, because a JavaScript number cannot hold every time itself. */
#ifndef SERVE_REQUEST_H
#define SERVE_REQUEST_H

#include "base/output.h"
#include "serve/family.h"
#include "serve/picture.h"
#include "serve/visit.h"

enum {
    PIECE_NUMBERS = 6
};

typedef struct {
    Session *session;
    Index *index;
    Cursor *cursor;
    const Catalog *catalog;
    int64_t start, end; /* of the trace, as far as it has been read */
    GHashTable *parameters;
    Output *output;
} Request;

Request request_for(Visit *visit, GHashTable *parameters, Output *output);

/* Null when it is absent. */
const char *request_text(const Request *request, const char *name);
double request_number(const Request *request, const char *name, double otherwise);
/* As a time of the trace, no more than a nanosecond outside it. */
int64_t request_time(const Request *request, const char *name, int64_t otherwise);
/* Whether they are the same as far as the page can tell. */
static inline bool request_is_same_time(const Request *request, int64_t a, int64_t b) {
    return (double)(a - request->start) == (double)(b - request->start);
}
/* From the parameter "key". */
TrackKey request_key(const Request *request);
/* From the parameters "family" and "name". */
Family *request_family(const Request *request, GError **error);

/* The page is told six numbers of a piece: begin and end, then id, longest, busy, and tally;
 * or for values, low, high, last and 0. An item is an array of its key and those. */
void put_item(const Request *request, const Item *item);

/* As doubles: the shift, the number of pieces of each track, and then the pieces. */
void put_picture(const Request *request, const Block *picture, int shift);

/* Writes a comma before every item of a list but the first. */
static inline void put_comma(Output *output, size_t index) {
    if (index)
        output_char(output, ',');
}

#endif
