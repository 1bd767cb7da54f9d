#include "analyse/window.h"

#include "analyse/opening.h"
#include "base/error.h"
#include "base/units.h"

/* Events that say who runs, or that belong to no context. */
#define SHARED_KINDS                                                                 \
    (KIND_BIT(EVENT_ISR_ENTER) | KIND_BIT(EVENT_ISR_EXIT) | KIND_BIT(EVENT_SWITCH) | \
     KIND_BIT(EVENT_READY) | KIND_BIT(EVENT_BLOCK) | KIND_BIT(EVENT_CREATE) |        \
     KIND_BIT(EVENT_EXIT) | KIND_BIT(EVENT_PRIORITY) | KIND_BIT(EVENT_SLEEP) |       \
     KIND_BIT(EVENT_WAKE) | KIND_BIT(EVENT_CLOCK_RATE) | KIND_BIT(EVENT_LOST))

typedef enum {
    STAGE_BEFORE,
    STAGE_INSIDE,
    STAGE_AFTER
} Stage;

typedef struct {
    Source source;
    Trace *whole;
    bool replaces_whole; /* which it then owns, and in whose catalog it says what is left out */
    Window window;
    bool *is_chosen; /* for each context; null when all are */
    Stage stage;
    bool is_unread;      /* `whole` is at its start */
    const Event *events; /* read from `whole` and not yet used */
    size_t count;
    Machine *machine;       /* follows the window itself, to choose events or to mark its end */
    const Event *async_end; /* the one that it is taking */
    Batch batch;            /* its events' arguments are still those of `whole` */
} WindowSource;

static size_t count_before(const Event *events, size_t count, int64_t time) {
    while (count && events[count - 1].time >= time)
        count--;
    return count;
}

/* Takes the next events before `time`; 0 when there are no more such. */
static size_t take_before(WindowSource *part, int64_t time, const Event **events) {
    if (!part->count)
        part->count = trace_next(part->whole, &part->events);
    size_t count = count_before(part->events, part->count, time);
    *events = part->events;
    part->count -= count;
    part->events = part->count ? part->events + count : NULL;
    return count;
}

static bool is_kept(const WindowSource *part, const Machine *machine, const Event *event) {
    Id thread = machine->catalog->lanes[event->lane].context;
    if (thread)
        return part->is_chosen[thread];
    if (event->kind == EVENT_STACK)
        return part->is_chosen[event->id];
    bool is_lock = (event->kind == EVENT_GET || event->kind == EVENT_PUT) &&
                   machine->catalog->objects[event->id].kind == OBJECT_MUTEX;
    bool is_job = event_shapes[event->kind].id == LIST_JOBS; /* others release the chosen's */
    return (SHARED_KINDS & KIND_BIT(event->kind)) || is_lock || is_job ||
           (event->kind == EVENT_META && event->flags) ||
           part->is_chosen[machine_actor(machine, event)];
}

static void keep(void *data, const Machine *machine, const Event *event) {
    WindowSource *part = data;
    if (event->kind == EVENT_ASYNC_END)
        part->async_end = event;
    else if (!part->is_chosen || is_kept(part, machine, event))
        *batch_add(&part->batch, 0, 0, 0, 0) = *event;
}

/* An asynchronous span goes with the context that began it, whoever ends it. */
static void keep_async_end(void *data, const Machine *machine, const AsyncSpan *span) {
    WindowSource *part = data;
    if (!part->is_chosen[span->context])
        return;
    Event *end = batch_add_copy(&part->batch, part->async_end);
    Id thread = machine->catalog->lanes[end->lane].context;
    if (thread && !part->is_chosen[thread] && can_restate_on(machine, span->lane))
        end->lane = span->lane;
}

static void go_to(WindowSource *part, int64_t time) {
    g_autoptr(GError) error = NULL;
    part->count = 0;
    if (!trace_seek(part->whole, time, &error))
        catalog_damage(part->whole->catalog, "%s", error->message);
}

static void enter(WindowSource *part) {
    const Window *window = &part->window;
    if (window->checkpoint || !part->is_unread)
        go_to(part, window->checkpoint ? window->checkpoint_time : TRACE_START);
    part->is_unread = false;
    g_autoptr(Machine) before =
        window->checkpoint ? machine_copy(window->checkpoint) : machine_new(part->whole->catalog);
    unsigned extras = OPENING_QUEUES | OPENING_PERIODS | (part->is_chosen ? 0 : OPENING_HEAPS);
    g_autoptr(Opening) state = opening_start(before, part->replaces_whole ? extras : 0);
    const Event *events = NULL;
    for (size_t count; (count = take_before(part, window->since, &events));)
        machine_feed(before, events, count);

    machine_free(part->machine);
    part->machine = machine_new(part->whole->catalog);
    if (part->is_chosen)
        machine_observe(part->machine, (Observer){.data = part,
                                                  .kinds = ALL_KINDS,
                                                  .on_event = keep,
                                                  .on_async_span = keep_async_end});
    Batch opening = {0};
    if (part->count && !opening_restate(state, window->since, &opening))
        catalog_set_fact(part->whole->catalog, FACT_GAP_BEFORE, units_time(window->since).text);
    machine_feed(part->machine, opening.events, opening.count);
    if (!part->is_chosen && opening.count)
        batch_add_copies(&part->batch, opening.events, opening.count);
    batch_clear(&opening);
    part->stage = STAGE_INSIDE;
}

/* The trace goes on past the window, so what is busy lasts until the window's end. */
static void mark_end(WindowSource *part) {
    const Machine *machine = part->machine;
    Event end = {.time = part->window.until, .flags = EVENT_RESTATED};
    Id in_gap = 0;
    for (end.lane = 1; end.lane < machine->lane_count; end.lane++) {
        const LaneState *lane = &machine->lanes[end.lane];
        const ContextState *actor = &machine->contexts[lane->actor];
        bool is_busy = lane->is_scheduled || actor->depth || end.lane == part->events->lane;
        if (lane->is_seen && !lane->is_open)
            in_gap = end.lane;
        else if (lane->is_open && is_busy && (lane->is_core || actor->status.state != STATE_GONE))
            keep(part, machine, &end);
    }
    if (in_gap && !part->batch.count) { /* any other event would end the gap */
        end.lane = in_gap;
        end.kind = EVENT_LOST;
        end.detail = (uint8_t)machine->lanes[in_gap].gap.cause;
        keep(part, machine, &end);
    }
}

/* After the last frame of all there is only the program's end, which says if that frame hung. */
static bool ends_in_last_frame(WindowSource *part) {
    const Catalog *catalog = part->whole->catalog;
    bool has_frames = false;
    for (Id job = 1; job < catalog->counts[LIST_JOBS]; job++)
        has_frames |= catalog->jobs[job].is_frame;
    const Event *events = NULL;
    for (size_t count; has_frames && (count = take_before(part, INT64_MAX, &events));)
        for (const Event *event = events; event < events + count; event++)
            if (event->kind == EVENT_JOB_END && catalog->jobs[event->id].is_frame)
                return false;
    return has_frames;
}

static void leave(WindowSource *part) {
    if (part->count)
        mark_end(part);
    if (part->count && part->replaces_whole) {
        bool is_in_last_frame = ends_in_last_frame(part);
        go_to(part, INT64_MAX); /* names may come later */
        catalog_set_fact(part->whole->catalog, FACT_UNTIL, units_time(part->window.until).text);
        if (is_in_last_frame)
            catalog_set_fact(part->whole->catalog, FACT_IN_LAST_FRAME, "the last frame");
    }
    part->stage = STAGE_AFTER;
}

static size_t window_next(Source *source, Event **events) {
    WindowSource *part = (WindowSource *)source;
    batch_empty(&part->batch);
    if (part->stage == STAGE_BEFORE)
        enter(part);
    while (part->stage == STAGE_INSIDE && !part->batch.count) {
        const Event *inside = NULL;
        size_t count = take_before(part, part->window.until, &inside);
        if (!count)
            leave(part);
        else if (part->is_chosen || part->window.until < INT64_MAX)
            machine_feed(part->machine, inside, count);
        *events = (Event *)inside;
        if (count && !part->is_chosen)
            return count;
    }
    *events = part->batch.events;
    return part->batch.count;
}

static void window_seek(Source *source, G_GNUC_UNUSED int64_t time) {
    WindowSource *part = (WindowSource *)source;
    go_to(part, TRACE_START);
    part->is_unread = true;
    part->stage = STAGE_BEFORE;
}

static void window_close(Source *source) {
    WindowSource *part = (WindowSource *)source;
    machine_free(part->machine);
    batch_clear(&part->batch);
    if (part->replaces_whole)
        trace_free(part->whole);
    g_free(part->is_chosen);
    g_free(part);
}

static bool choose_contexts(WindowSource *part, GError **error) {
    if (!trace_seek(part->whole, TRACE_START, error))
        return false;
    const Catalog *catalog = part->whole->catalog;
    part->is_chosen = g_new0(bool, catalog->counts[LIST_CONTEXTS]);
    for (char **pattern = part->window.contexts; *pattern; pattern++) {
        bool is_found = false;
        for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++)
            if (catalog_context_matches(catalog, id, *pattern))
                is_found = part->is_chosen[id] = true;
        if (!is_found)
            return error_set(error, "no context is named '%s'; `tickscope report` lists them",
                             *pattern);
    }
    return true;
}

static Trace *open_part(WindowSource settings, GError **error) {
    WindowSource *part = g_memdup2(&settings, sizeof settings);
    part->source = (Source){.next = window_next, .seek = window_seek, .close = window_close};
    g_autoptr(Trace) trace = trace_over(part->whole->catalog, &part->source);
    if (part->window.since >= part->window.until) {
        error_set(error, "the window must end after it begins");
        return NULL;
    }
    return !part->window.contexts || choose_contexts(part, error) ? g_steal_pointer(&trace) : NULL;
}

Trace *window_open(Trace *whole, Window window, GError **error) {
    return open_part((WindowSource){.whole = whole, .window = window}, error);
}

Trace *window_narrow(Trace *whole, Window window, GError **error) {
    return open_part(
        (WindowSource){.whole = whole, .replaces_whole = true, .window = window, .is_unread = true},
        error);
}
