/* A place in a trace, from which stretch after stretch is replayed without seeking again. */
#ifndef SERVE_CURSOR_H
#define SERVE_CURSOR_H

#include "machine/machine.h"

/* A place between two events. A time alone would not do: a stuck clock gives millions the same. */
typedef struct {
    int64_t time;
    size_t passed; /* events at that time that lie before it */
} Position;

/* The position after some events that follow one. */
Position position_after(Position position, const Event *events, size_t count);

typedef struct {
    Trace *trace;
    const Event *events; /* read, but not yet fed */
    size_t count;
    bool is_placed;
    Position place; /* just the events before it have been taken */
    int asker;      /* the socket of whoever waits for the result, or 0 */
} Cursor;

/* Whether the asker has hung up, so that a long reading may stop early. */
bool cursor_is_abandoned(const Cursor *cursor);

void cursor_feed(Cursor *cursor, Machine *machine, Position from, Position to);

/* For a caller that will move the trace itself. */
static inline Trace *cursor_lend(Cursor *cursor) {
    cursor->is_placed = false;
    return cursor->trace;
}

#endif
