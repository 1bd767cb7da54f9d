/* Pairs the begins and ends of asynchronous spans by their keys. */
#include "machine/inner.h"

static OpenAsyncSpan *entry_at(const Machine *machine, uint32_t index) {
    return &g_array_index(inner_of(machine)->async_spans, OpenAsyncSpan, index);
}

void async_begin(Machine *machine, const Event *event) {
    Inner *inner = inner_of(machine);
    uint32_t index = inner->free_async;
    if (index) {
        inner->free_async = entry_at(machine, index)->outer;
    } else {
        index = inner->async_spans->len;
        g_array_set_size(inner->async_spans, index + 1);
    }
    *entry_at(machine, index) = (OpenAsyncSpan){
        .span = {.label = event->id,
                 .context = machine_actor(machine, event),
                 .lane = event->lane,
                 .outcome = event->flags & EVENT_RESTATED ? OUTCOME_NO_BEGIN : OUTCOME_COMPLETE,
                 .key = event->value,
                 .begin = event->time},
        .gaps_before = machine->open_gaps ? UINT64_MAX : machine->gap_edges,
        .outer = id_map_set(&inner->innermost_async, (uint64_t)event->value, index),
        .is_open = true};
}

static void close_entry(Machine *machine, OpenAsyncSpan *open) {
    open->is_open = false;
    open->span.end = machine->now;
    if (open->gaps_before != machine->gap_edges)
        open->span.outcome = OUTCOME_LOST;
    TELL(machine, on_async_span, &open->span);
}

void async_end(Machine *machine, const Event *event) {
    enum {
        SEARCH_DEPTH = 256
    };
    Inner *inner = inner_of(machine);
    const Label *labels = machine->catalog->labels;
    uint32_t innermost = id_map_get(&inner->innermost_async, (uint64_t)event->value);
    uint32_t index = innermost;
    uint32_t inside = 0;
    for (int depth = 0;
         index && event->id &&
         labels[entry_at(machine, index)->span.label].group != labels[event->id].group;
         depth++) {
        inside = index;
        index = depth < SEARCH_DEPTH ? entry_at(machine, index)->outer : 0;
    }
    if (!index) {
        note_unmatched(machine, &machine->unmatched_ends, event->lane);
        return;
    }
    OpenAsyncSpan *open = entry_at(machine, index);
    if (inside)
        entry_at(machine, inside)->outer = open->outer;
    else
        id_map_set(&inner->innermost_async, (uint64_t)event->value, open->outer);
    open->outer = inner->free_async;
    inner->free_async = index;
    close_entry(machine, open);
}

void async_abandon(Machine *machine) {
    for (uint32_t index = inner_of(machine)->async_spans->len; --index;) {
        OpenAsyncSpan *open = entry_at(machine, index);
        open->span.outcome = OUTCOME_UNFINISHED;
        if (open->is_open)
            close_entry(machine, open);
    }
}
