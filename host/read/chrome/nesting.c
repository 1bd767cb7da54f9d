/* Files give no order to slices that begin or end together. Here the longer of two slices that
 * begin together is the outer one, and whatever ends at a moment does so before anything begins. */
#include "read/chrome/nesting.h"

#include "base/per_id.h"
#include "trace/batch.h"

enum {
    OVERLAP_LIMIT = 64,
    TIE_LIMIT = 4096
};

typedef struct {
    int64_t end;
    Id label;
    uint64_t serial; /* the order of beginnings */
} Open;

typedef struct {
    GArray *complete; /* Open, the one that ends first last */
    GArray *begun;    /* Open, outermost first */
} Thread;

/* When a thread must be looked at again; or, with a label, when an overlapping slice ends. */
typedef struct {
    int64_t time;
    Id lane, label;
    uint64_t serial;
} Alarm;

typedef struct {
    Source source;
    Source *sorted;
    const Catalog *catalog;
    int64_t start;
    Id first_lane;
    Event *next, *end;
    GArray *threads; /* Thread, by lane */
    GArray *alarms;  /* a binary heap */
    uint64_t serial;
    Batch ties, batch;
} Nesting;

static void add_alarm(GArray *heap, Alarm alarm) {
    size_t at = heap->len;
    g_array_append_val(heap, alarm);
    Alarm *alarms = &g_array_index(heap, Alarm, 0);
    for (; at && alarms[(at - 1) / 2].time > alarm.time; at = (at - 1) / 2)
        alarms[at] = alarms[(at - 1) / 2];
    alarms[at] = alarm;
}

static Alarm take_alarm(GArray *heap) {
    Alarm *alarms = &g_array_index(heap, Alarm, 0);
    size_t count = heap->len - 1, at = 0;
    Alarm first = alarms[0], last = alarms[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && alarms[child + 1].time < alarms[child].time;
        if (alarms[child].time >= last.time)
            break;
        alarms[at] = alarms[child];
    }
    alarms[at] = last;
    heap->len--;
    return first;
}

static Open *top_of(const GArray *stack) {
    return stack->len ? &g_array_index(stack, Open, stack->len - 1) : NULL;
}

static Thread *thread_of(Nesting *nesting, Id lane) {
    Thread *thread = per_id(nesting->threads, Thread, lane);
    if (G_UNLIKELY(!thread->complete))
        *thread = (Thread){per_id_new(Open), per_id_new(Open)};
    return thread;
}

static void end_slices(Nesting *nesting, Id lane, int64_t time, uint64_t begun_after) {
    GArray *stack = thread_of(nesting, lane)->complete;
    for (const Open *top; (top = top_of(stack)) && top->end <= time && top->serial > begun_after;) {
        batch_add(&nesting->batch, EVENT_SPAN_END, time, lane, top->label)->flags = EVENT_DERIVED;
        stack->len--;
    }
}

static void ring_alarms(Nesting *nesting, int64_t before) {
    while (nesting->alarms->len && g_array_index(nesting->alarms, Alarm, 0).time < before) {
        Alarm alarm = take_alarm(nesting->alarms);
        if (!alarm.label) {
            end_slices(nesting, alarm.lane, alarm.time, 0);
            continue;
        }
        Event *event =
            batch_add(&nesting->batch, EVENT_ASYNC_END, alarm.time, alarm.lane, alarm.label);
        event->value = ~(int64_t)alarm.serial;
        event->flags = EVENT_DERIVED;
    }
}

/* An end finds its slice by name. So a slice that outlasts an open one of the same name would
 * swap ends with it, and becomes an asynchronous span instead. */
static void begin_complete(Nesting *nesting, Event *event) {
    const Label *labels = nesting->catalog->labels;
    GArray *stack = thread_of(nesting, event->lane)->complete;
    Open open = {event->value, event->id, ++nesting->serial};
    Alarm alarm = {open.end, event->lane, 0, open.serial};
    guint at = stack->len;
    for (; at && !alarm.label && g_array_index(stack, Open, at - 1).end < open.end; at--)
        if (labels[g_array_index(stack, Open, at - 1).label].group == labels[open.label].group ||
            stack->len - at > OVERLAP_LIMIT)
            alarm.label = open.label;
    add_alarm(nesting->alarms, alarm);
    event->value = alarm.label ? ~(int64_t)open.serial : 0;
    if (alarm.label)
        event->kind = EVENT_ASYNC_BEGIN;
    else if (at == stack->len)
        g_array_append_val(stack, open);
    else
        g_array_insert_val(stack, at, open);
}

static void take(Nesting *nesting, const Event *sorted) {
    ring_alarms(nesting, sorted->time);
    GArray *begun = thread_of(nesting, sorted->lane)->begun;
    const Open *innermost = sorted->kind == EVENT_SPAN_END ? top_of(begun) : NULL;
    bool is_edge = sorted->kind == EVENT_SPAN_BEGIN || sorted->kind == EVENT_SPAN_END;
    if (is_edge)
        end_slices(nesting, sorted->lane, sorted->time, innermost ? innermost->serial : 0);
    Event *event = batch_add_copy(&nesting->batch, sorted);
    if (innermost) {
        event->id = innermost->label;
        begun->len--;
    } else if (event->kind == EVENT_SPAN_BEGIN && event->detail == SLICE_COMPLETE) {
        begin_complete(nesting, event);
    } else if (event->kind == EVENT_SPAN_BEGIN) {
        Open open = {.label = event->id, .serial = ++nesting->serial};
        g_array_append_val(begun, open);
        event->value = 0;
    }
    if (is_edge)
        event->detail = 0;
}

static bool lasts(const Event *event) {
    return event->kind == EVENT_SPAN_BEGIN && event->value > event->time;
}

/* Moves each lasting X event to just before the first slice of its thread that it outlasts, and
 * each B event to before the X events that it outlasts. B and E events keep their order. */
static void order_ties(Event *events, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Event event = events[i];
        size_t to = i;
        for (size_t at = i; lasts(&event) && at--;) {
            const Event *other = &events[at];
            if (other->lane != event.lane)
                continue;
            bool is_begun = other->kind == EVENT_SPAN_BEGIN && other->detail == SLICE_BEGUN;
            if (other->kind == EVENT_SPAN_END || (is_begun && event.detail == SLICE_BEGUN) ||
                (lasts(other) && other->value >= event.value))
                break;
            if (lasts(other))
                to = at;
        }
        memmove(events + to + 1, events + to, (i - to) * sizeof event);
        events[to] = event;
    }
}

static const Event *peek(Nesting *nesting) {
    if (nesting->next == nesting->end) {
        size_t count = nesting->sorted->next(nesting->sorted, &nesting->next);
        nesting->end = count ? nesting->next + count : nesting->next;
        for (size_t i = 0; i < count && nesting->next[i].time == TIME_UNSTATED; i++) {
            nesting->next[i].time = nesting->start;
            nesting->next[i].lane = nesting->first_lane;
        }
    }
    return nesting->next == nesting->end ? NULL : nesting->next;
}

static size_t nesting_next(Source *source, Event **events) {
    Nesting *nesting = (Nesting *)source;
    batch_empty(&nesting->batch);
    for (const Event *event; nesting->batch.count < BATCH_EVENTS && (event = peek(nesting));) {
        int64_t time = event->time;
        if (event + 1 < nesting->end && event[1].time != time) {
            take(nesting, nesting->next++);
            continue;
        }
        Batch *ties = &nesting->ties;
        batch_empty(ties);
        while (ties->count < TIE_LIMIT && (event = peek(nesting)) && event->time == time)
            batch_add_copy(ties, nesting->next++);
        order_ties(ties->events, ties->count);
        for (size_t i = 0; i < ties->count; i++)
            take(nesting, &ties->events[i]);
    }
    if (!nesting->batch.count)
        ring_alarms(nesting, INT64_MAX);
    source->progress = nesting->sorted->progress;
    *events = nesting->batch.events;
    return nesting->batch.count;
}

static void nesting_close(Source *source) {
    Nesting *nesting = (Nesting *)source;
    for (guint i = 0; i < nesting->threads->len; i++) {
        Thread *thread = &g_array_index(nesting->threads, Thread, i);
        g_clear_pointer(&thread->complete, g_array_unref);
        g_clear_pointer(&thread->begun, g_array_unref);
    }
    nesting->sorted->close(nesting->sorted);
    g_array_unref(nesting->threads);
    g_array_unref(nesting->alarms);
    batch_clear(&nesting->ties);
    batch_clear(&nesting->batch);
    g_free(nesting);
}

Source *nesting_new(Source *sorted, const Catalog *catalog, int64_t start, Id first_lane) {
    Nesting *nesting = g_new(Nesting, 1);
    *nesting = (Nesting){.source = {.next = nesting_next, .close = nesting_close},
                         .sorted = sorted,
                         .catalog = catalog,
                         .start = start,
                         .first_lane = first_lane,
                         .threads = per_id_new(Thread),
                         .alarms = g_array_new(false, false, sizeof(Alarm))};
    return &nesting->source;
}
