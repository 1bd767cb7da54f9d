#include "trace/trace.h"

enum {
    BATCHES_PER_PROGRESS = 256
};

struct TraceReading {
    TraceOrigin origin;
    Source *source;
    Catalog *repeat_catalog; /* takes the names of a second reading, which are not needed */
    int64_t skip_before, read_until;
    uint64_t batches;
    bool has_begun, is_at_end;
};

Trace *trace_new(TraceOrigin origin, GError **error) {
    g_autoptr(Trace) trace = g_new0(Trace, 1);
    trace->catalog = catalog_new();
    trace->reading = g_new(struct TraceReading, 1);
    *trace->reading = (struct TraceReading){.origin = origin, .skip_before = TRACE_START};
    trace->reading->source = origin.open(origin.data, trace->catalog, error);
    return trace->reading->source ? g_steal_pointer(&trace) : NULL;
}

Trace *trace_over(Catalog *catalog, Source *source) {
    struct TraceReading reading = {.source = source, .skip_before = TRACE_START};
    Trace trace = {.catalog = catalog, .reading = g_memdup2(&reading, sizeof reading)};
    return g_memdup2(&trace, sizeof trace);
}

static void close_source(struct TraceReading *reading) {
    if (reading->source)
        reading->source->close(g_steal_pointer(&reading->source));
    catalog_free(g_steal_pointer(&reading->repeat_catalog));
}

void trace_free(Trace *trace) {
    if (!trace)
        return;
    close_source(trace->reading);
    if (trace->reading->origin.open) {
        trace->reading->origin.free(trace->reading->origin.data);
        catalog_free(trace->catalog);
    }
    g_free(trace->reading);
    g_free(trace);
}

static size_t read_batch(Trace *trace, Event **events) {
    struct TraceReading *reading = trace->reading;
    reading->has_begun = true;
    size_t count = reading->source->next(reading->source, events);
    if ((reading->repeat_catalog ? reading->repeat_catalog : trace->catalog)->is_full)
        count = 0;
    reading->is_at_end = count == 0;
    reading->read_until = count ? (*events)[count - 1].time : INT64_MAX;
    if (trace->on_progress && (!count || ++reading->batches % BATCHES_PER_PROGRESS == 0))
        trace->on_progress(count ? MIN(reading->source->progress, 0.99) : 1);
    return count;
}

size_t trace_next(Trace *trace, const Event **events) {
    struct TraceReading *reading = trace->reading;
    while (!reading->is_at_end) {
        Event *batch = NULL;
        size_t count = read_batch(trace, &batch);
        if (!count || batch[count - 1].time < reading->skip_before)
            continue;
        for (; batch->time < reading->skip_before; count--)
            batch++;
        *events = batch;
        return count;
    }
    return 0;
}

void trace_omit_args(Trace *trace, uint64_t kinds) {
    Source *source = trace->reading->source;
    if (!trace->reading->has_begun && source->omit_args)
        source->omit_args(source, kinds);
}

bool trace_seek(Trace *trace, int64_t time, GError **error) {
    struct TraceReading *reading = trace->reading;
    reading->has_begun = true;
    reading->skip_before = time;
    if (reading->source && reading->source->seek) {
        reading->source->seek(reading->source, time);
    } else if (!reading->repeat_catalog || time <= reading->read_until) {
        for (Event *unused = NULL;
             reading->source && !reading->repeat_catalog && !reading->is_at_end;)
            read_batch(trace, &unused);
        close_source(reading);
        reading->read_until = TRACE_START;
        reading->repeat_catalog = catalog_new();
        reading->source =
            reading->origin.open(reading->origin.data, reading->repeat_catalog, error);
    }
    reading->is_at_end = !reading->source;
    return !reading->is_at_end;
}
