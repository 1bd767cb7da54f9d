#include "read/late.h"

/* In the flags of the note before a late event, whose value is the age. */
#define NOTE_FLAGS (EVENT_DERIVED | 0x80)
#define MOST_HELD (1U << 19)

typedef struct {
    Event event;
    uint64_t order;
    uint8_t args[];
} Waiting;

struct Late {
    GSequence *waiting;
    uint64_t taken;
    GQueue held; /* Batch */
    size_t held_events;
    int64_t newest, given_until;
    bool is_leaving_out;
    Batch out;
};

Event *late_add(Batch *batch, EventKind kind, int64_t time, int64_t now, Id lane, Id id) {
    Event *note = batch_add(batch, EVENT_META, now, lane, 0);
    note->flags = NOTE_FLAGS;
    note->value = now - CLAMP(time, -TIME_LIMIT, TIME_LIMIT);
    return batch_add(batch, kind, now, lane, id);
}

Late *late_new(void) {
    Late *late = g_new(Late, 1);
    *late = (Late){.waiting = g_sequence_new(g_free), .given_until = -TIME_LIMIT};
    return late;
}

static void free_batch(void *batch) {
    batch_clear(batch);
    g_free(batch);
}

void late_free(Late *late) {
    if (!late)
        return;
    g_sequence_free(late->waiting);
    g_queue_clear_full(&late->held, free_batch);
    batch_clear(&late->out);
    g_free(late);
}

static gint by_time(gconstpointer left, gconstpointer right, G_GNUC_UNUSED void *unused) {
    const Waiting *a = left;
    const Waiting *b = right;
    if (a->event.time != b->event.time)
        return a->event.time < b->event.time ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

static void keep(Late *late, const Event *event, int64_t time) {
    uint32_t size = args_size(event->args);
    Waiting *waiting = g_malloc(sizeof *waiting + size);
    waiting->event = *event;
    waiting->event.time = CLAMP(time, late->given_until, TIME_LIMIT);
    waiting->event.args = event->args ? memcpy(waiting->args, event->args, size) : NULL;
    waiting->order = late->taken++;
    g_sequence_insert_sorted(late->waiting, waiting, by_time, NULL);
}

static void take_one(Late *late, const Event *note, const Event *event) {
    int64_t time = note->time - note->value;
    if (event->kind == EVENT_SPAN_BEGIN || event->kind == EVENT_LOST)
        late->is_leaving_out = event->kind == EVENT_SPAN_BEGIN && time < late->given_until;
    if (!late->is_leaving_out)
        keep(late, event, time);
    else if (event->kind == EVENT_SPAN_BEGIN)
        keep(late,
             &(Event){.kind = EVENT_LOST,
                      .lane = event->lane,
                      .detail = LOSS_NOT_KEPT,
                      .flags = EVENT_DERIVED},
             time);
}

void late_take(Late *late, Batch *batch) {
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->events[i].flags != NOTE_FLAGS)
            batch->events[count++] = batch->events[i];
        else if (++i < batch->count)
            take_one(late, &batch->events[i - 1], &batch->events[i]);
    }
    batch->count = count;
}

static int64_t first_time(const Late *late) {
    GSequenceIter *first = g_sequence_get_begin_iter(late->waiting);
    return g_sequence_iter_is_end(first) ? INT64_MAX
                                         : ((Waiting *)g_sequence_get(first))->event.time;
}

void late_release(Late *late, int64_t until, Batch *batch) {
    while (first_time(late) <= MIN(until, TIME_LIMIT)) {
        GSequenceIter *first = g_sequence_get_begin_iter(late->waiting);
        batch_add_copy(batch, &((Waiting *)g_sequence_get(first))->event);
        g_sequence_remove(first);
    }
}

void late_hold(Late *late, const Event *events, size_t count) {
    if (!count)
        return;
    Batch *batch = g_new0(Batch, 1);
    for (size_t i = 0; i < count; i++)
        batch_add_copy(batch, &events[i]);
    late->newest = events[count - 1].time;
    late_take(late, batch);
    late->held_events += MAX(batch->count, BATCH_EVENTS);
    g_queue_push_tail(&late->held, batch);
}

static bool is_due(const Late *late, const Batch *oldest, int64_t hold_ns) {
    return !oldest->count || late->held_events > MOST_HELD ||
           late->newest - oldest->events[oldest->count - 1].time > hold_ns;
}

Batch *late_next(Late *late, int64_t hold_ns) {
    Batch *out = &late->out;
    batch_empty(out);
    while (!out->count && late->held.head && is_due(late, late->held.head->data, hold_ns)) {
        Batch *oldest = g_queue_pop_head(&late->held);
        int64_t next_late = first_time(late);
        for (const Event *event = oldest->events; event < oldest->events + oldest->count; event++) {
            if (next_late < event->time) {
                late_release(late, event->time - 1, out);
                next_late = first_time(late);
            }
            batch_add_copy(out, event);
        }
        late->held_events -= MAX(oldest->count, BATCH_EVENTS);
        free_batch(oldest);
    }
    if (!out->count && hold_ns == LATE_HOLD_NOTHING)
        late_release(late, TIME_LIMIT, out);
    if (out->count)
        late->given_until = out->events[out->count - 1].time;
    return out;
}

void late_pass(Late *late, const Event *events, size_t count) {
    if (count)
        late->given_until = events[count - 1].time;
}

typedef struct {
    Source source;
    Source *inner;
    const Catalog *catalog;
    Late *late;
    bool is_at_end;
} LateSource;

static size_t late_source_next(Source *base, Event **events) {
    LateSource *source = (LateSource *)base;
    for (;;) {
        Batch *due = late_next(source->late, source->is_at_end ? LATE_HOLD_NOTHING : INT64_MAX);
        *events = due->events;
        if (due->count || source->is_at_end)
            return due->count;
        size_t count = source->inner->next(source->inner, events);
        base->progress = source->inner->progress;
        if (!source->catalog->has_late_events) {
            late_pass(source->late, *events, count);
            return count;
        }
        late_hold(source->late, *events, count);
        source->is_at_end = !count;
    }
}

static void late_source_close(Source *base) {
    LateSource *source = (LateSource *)base;
    source->inner->close(source->inner);
    late_free(source->late);
    g_free(source);
}

Source *late_source(Source *source, const Catalog *catalog) {
    LateSource *wrapper = g_new(LateSource, 1);
    *wrapper = (LateSource){.source = {.next = late_source_next, .close = late_source_close},
                            .inner = source,
                            .catalog = catalog,
                            .late = late_new()};
    return &wrapper->source;
}
