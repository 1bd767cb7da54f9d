#include "serve/cursor.h"

#include <poll.h>

bool cursor_is_abandoned(const Cursor *cursor) {
    return cursor->asker &&
           poll(&(struct pollfd){.fd = cursor->asker, .events = POLLRDHUP}, 1, 0) > 0;
}

Position position_after(Position position, const Event *events, size_t count) {
    if (!count)
        return position;
    int64_t time = events[count - 1].time;
    if (time == position.time)
        return (Position){time, position.passed + count};
    size_t passed = 1;
    while (passed < count && events[count - 1 - passed].time == time)
        passed++;
    return (Position){time, passed};
}

/* How many of the events at hand lie before a position. */
static size_t count_before(const Cursor *cursor, Position to) {
    size_t count = cursor->count;
    while (count && cursor->events[count - 1].time >= to.time)
        count--;
    size_t passed = cursor->place.time == to.time ? cursor->place.passed : 0;
    for (; passed < to.passed && count < cursor->count && cursor->events[count].time == to.time;
         passed++)
        count++;
    return count;
}

/* With no machine, it passes the events by. */
static void advance(Cursor *cursor, Machine *machine, Position to) {
    while (cursor->count || (cursor->count = trace_next(cursor->trace, &cursor->events))) {
        size_t count = count_before(cursor, to);
        if (machine)
            machine_feed(machine, cursor->events, count);
        cursor->place = position_after(cursor->place, cursor->events, count);
        cursor->events += count;
        cursor->count -= count;
        if (cursor->count)
            break;
    }
    cursor->place = to;
}

void cursor_feed(Cursor *cursor, Machine *machine, Position from, Position to) {
    if (!cursor->is_placed || cursor->place.time != from.time ||
        cursor->place.passed > from.passed) {
        cursor->count = 0;
        cursor->place = (Position){from.time, 0};
        cursor->is_placed = trace_seek(cursor->trace, from.time, NULL);
    }
    advance(cursor, NULL, from);
    advance(cursor, machine, to);
}
