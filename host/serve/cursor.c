#include "serve/cursor.h"

#include <poll.h>

bool cursor_is_abandoned(const Cursor *cursor) {
    return cursor->asker &&
           poll(&(struct pollfd){.fd = cursor->asker, .events = POLLRDHUP}, 1, 0) > 0;
}

void cursor_feed(Cursor *cursor, Machine *machine, int64_t since, int64_t until) {
    if (!cursor->is_placed || cursor->place != since) {
        cursor->count = 0;
        cursor->is_placed = trace_seek(cursor->trace, since, NULL);
    }
    while (cursor->count || (cursor->count = trace_next(cursor->trace, &cursor->events))) {
        size_t count = cursor->count;
        while (count && cursor->events[count - 1].time >= until)
            count--;
        machine_feed(machine, cursor->events, count);
        cursor->events += count;
        cursor->count -= count;
        if (cursor->count)
            break;
    }
    cursor->place = until;
}
