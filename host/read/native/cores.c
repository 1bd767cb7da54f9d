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

void cores_order(Batch *batch, int64_t *latest) {
    /* A gap is dated from its start, which another core's events may have passed. */
    for (size_t i = batch->count; i-- > 1;)
        if (batch->events[i - 1].kind == EVENT_LOST)
            batch->events[i - 1].time = MIN(batch->events[i - 1].time, batch->events[i].time);
    int64_t time = *latest;
    for (size_t i = 0; i < batch->count; i++)
        time = batch->events[i].time = MAX(batch->events[i].time, time);
    *latest = time;
}
