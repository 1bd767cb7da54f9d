#include "read/native/cores.h"

#include "read/native/clock_fit.h"

void cores_state_mode(Catalog *catalog, uint32_t mode) {
    static const char *const modes[] = {"ring", "one-shot", "stream"};
    if (mode < G_N_ELEMENTS(modes))
        catalog_set_fact(catalog, "mode", modes[mode]);
}

void cores_align(Stream *const *streams, Stream *const *scouts, size_t count, unsigned first_core,
                 Catalog *catalog) {
    const GArray *points[MOST_CORES] = {0};
    for (size_t i = 0; i < count; i++)
        points[i] = stream_sync_points(scouts[i]);
    ClockFit fits[MOST_CORES];
    clock_fit(points, count, fits);
    for (size_t i = 1; i < count; i++) {
        if (fits[i].is_fitted)
            stream_align(streams[i], fits[i].offset_ns, fits[i].drift);
        g_autofree char *text = clock_fit_describe(&fits[i]);
        catalog_set_fact(catalog, catalog_printf(catalog, "clock of core %zu", first_core + i),
                         text);
    }
}

enum {
    /* Drift changes with temperature, so a fit takes the points of the last seconds alone. */
    NS_OF_POINTS_KEPT = 2000000000,
    FEWEST_POINTS_KEPT = 16, /* of each core */
    MOST_POINTS_KEPT = 4096,
    FEWEST_NEW_POINTS = 8,
    KEPT_FOR_EACH_NEW = 16, /* so that the work of a fit is spread over its points */
    NS_BETWEEN_LOOKS = 250000000
};

static int64_t shift_at(const ClockFit *fit, int64_t time) {
    return clock_fit_aligned(fit, time) - time;
}

static void correct(Stream *stream, const ClockFit *fit, int64_t now) {
    if (!fit->is_fitted || fit->error_ns < 0 || ABS(shift_at(fit, now)) <= fit->error_ns)
        return;
    stream_shift_clock(stream, shift_at(fit, now), fit->drift);
    GArray *points = stream_sync_points(stream);
    for (guint i = 0; i < points->len; i++) {
        int64_t *time = &g_array_index(points, SyncPoint, i).time;
        *time = CLAMP(clock_fit_aligned(fit, *time), -TIME_LIMIT, TIME_LIMIT);
    }
}

static guint keep_latest(GArray *points, int64_t now) {
    guint old = points->len - MIN(points->len, MOST_POINTS_KEPT);
    while (old + FEWEST_POINTS_KEPT < points->len &&
           now - g_array_index(points, SyncPoint, old).time > NS_OF_POINTS_KEPT)
        old++;
    return old ? g_array_remove_range(points, 0, old)->len : points->len;
}

void cores_realign(Realignment *state, Stream *const *streams, size_t count, int64_t now) {
    if (now - state->looked_at < NS_BETWEEN_LOOKS)
        return;
    const GArray *points[MOST_CORES] = {0};
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        points[i] = stream_sync_points(streams[i]);
        total += points[i]->len;
    }
    state->looked_at = now;
    if (total - state->points < MAX(FEWEST_NEW_POINTS, state->points / KEPT_FOR_EACH_NEW))
        return;
    ClockFit fits[MOST_CORES];
    clock_fit(points, count, fits);
    state->points = 0;
    for (size_t i = 0; i < count; i++) {
        correct(streams[i], &fits[i], now);
        state->points += keep_latest(stream_sync_points(streams[i]), now);
    }
}

Id history_lane(History *history, Catalog *catalog, unsigned core) {
    if (!history->lanes[core])
        history->lanes[core] =
            catalog_add_lane(catalog, catalog_printf(catalog, "core %u", core), 0);
    return history->lanes[core];
}

static bool closes(const Event *event, const Event *before) {
    return event->lane == before->lane &&
           ((event->kind == EVENT_SPAN_END && before->kind == EVENT_SPAN_BEGIN) ||
            (event->kind == EVENT_ISR_EXIT && before->kind == EVENT_ISR_ENTER));
}

/* Of what has come before, only the state that it leads to is wanted. */
static void restate_repeats(History *history, Batch *batch) {
    const uint64_t of_state = KIND_BIT(EVENT_SPAN_BEGIN) | KIND_BIT(EVENT_SPAN_END) |
                              KIND_BIT(EVENT_ISR_ENTER) | KIND_BIT(EVENT_ISR_EXIT) |
                              KIND_BIT(EVENT_SWITCH) | KIND_BIT(EVENT_READY) |
                              KIND_BIT(EVENT_BLOCK) | KIND_BIT(EVENT_EXIT) |
                              KIND_BIT(EVENT_PRIORITY) | KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET);
    size_t kept = 0;
    for (Event *event = batch->events; event < batch->events + batch->count; event++) {
        history->is_repeating &= event->time + history->shift <= history->latest;
        event->flags = history->is_repeating ? EVENT_RESTATED : event->flags;
        if (history->is_repeating && kept && closes(event, &batch->events[kept - 1]))
            kept--;
        else if (!history->is_repeating || of_state & KIND_BIT(event->kind))
            batch->events[kept++] = *event;
    }
    batch->count = kept;
}

void history_place(History *history, Batch *batch) {
    Event *events = batch->events;
    if (history->is_repeating)
        restate_repeats(history, batch);
    if (batch->count == 0)
        return;
    /* A gap is dated from its start, which another core's events may have passed. */
    for (size_t i = batch->count; i-- > 1;)
        if (events[i - 1].kind == EVENT_LOST)
            events[i - 1].time = MIN(events[i - 1].time, events[i].time);
    if (history->has_events && !history->is_continuing)
        history->shift = history->latest + 1 - events[0].time;
    const int64_t shift = history->shift;
    int64_t time = history->has_events ? history->latest : -TIME_LIMIT;
    for (Event *event = events; event < events + batch->count; event++)
        time = event->time = CLAMP(event->time + shift, time, TIME_LIMIT);
    history->latest = time;
    history->has_events = history->is_continuing = true;
}

void history_restart(History *history, bool repeats, Batch *batch) {
    for (size_t core = 0; history->is_continuing && core < MOST_CORES; core++) {
        if (!history->lanes[core])
            continue;
        Event *event = batch_add(batch, EVENT_LOST, history->latest, history->lanes[core], 0);
        event->detail = repeats ? LOSS_NOT_KEPT : LOSS_RESET;
        event->flags = EVENT_DERIVED;
    }
    history->is_repeating = history->is_continuing = repeats && history->is_continuing;
}
