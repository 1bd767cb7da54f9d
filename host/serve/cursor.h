/* A place in a trace, from which stretch after stretch is replayed without seeking again. */
#ifndef SERVE_CURSOR_H
#define SERVE_CURSOR_H

#include "machine/machine.h"

typedef struct {
    Trace *trace;
    const Event *events; /* read, but not yet fed */
    size_t count;
    bool is_placed;
    int64_t place; /* just the events before it have been taken */
    int asker;     /* the socket of whoever waits for the result, or 0 */
} Cursor;

/* Whether the asker has hung up, so that a long reading may stop early. */
bool cursor_is_abandoned(const Cursor *cursor);

/* Feeds the events from `since` up to, and not including, `until`. */
void cursor_feed(Cursor *cursor, Machine *machine, int64_t since, int64_t until);

/* For a caller that will move the trace itself. */
static inline Trace *cursor_lend(Cursor *cursor) {
    cursor->is_placed = false;
    return cursor->trace;
}

#endif
