#include "read/native/cores.h"

#include "read/native/clock_fit.h"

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

Id history_lane(History *history, Catalog *catalog, unsigned core) {
    if (!history->lanes[core])
        history->lanes[core] =
            catalog_add_lane(catalog, catalog_printf(catalog, "core %u", core), 0);
    return history->lanes[core];
}

void history_place(History *history, Batch *batch) {
    Event *events = batch->events;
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

void history_restart(History *history, Batch *batch) {
    for (size_t core = 0; history->is_continuing && core < MOST_CORES; core++) {
        if (!history->lanes[core])
            continue;
        Event *event = batch_add(batch, EVENT_LOST, history->latest, history->lanes[core], 0);
        event->detail = LOSS_RESET;
        event->flags = EVENT_DERIVED;
    }
    history->is_continuing = false;
}
