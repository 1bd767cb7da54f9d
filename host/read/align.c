/* A flow between files is a message, which cannot arrive before it is sent. A mark that all saw at
 * one moment counts as a message each way, so the same fit serves both. */
#include "read/align.h"

#include "base/error.h"
#include "base/units.h"
#include "trace/args.h"

int64_t alignment_undo(const Alignment *alignment, int64_t time) {
    if (time <= -TIME_LIMIT)
        return time;
    time = MIN(time, TIME_LIMIT) - alignment->offset;
    double drifted = alignment->drift / (1 + alignment->drift) * (double)(time - alignment->origin);
    return time - llround(drifted + fabs(drifted) * 1e-9) - 2;
}

char *alignment_describe(const Alignment *alignment, bool is_fitted) {
    if (!is_fitted)
        return g_strdup_printf("moved by %s", units_time(alignment->offset).text);
    return g_strdup_printf("moved by %s, drift %.2f ppm, error %s%s",
                           units_time(alignment->offset).text, alignment->drift * 1e6,
                           alignment->error < 0 ? "unknown: all flows go one way" : "at most ",
                           alignment->error < 0 ? "" : units_time(alignment->error).text);
}

static bool has_name(const Catalog *catalog, const Event *event, const char *name) {
    bool is_mark = event->kind == EVENT_INSTANT || event->kind == EVENT_SPAN_BEGIN ||
                   event->kind == EVENT_ISR_ENTER || event->kind == EVENT_FLOW;
    return is_mark && !(event->flags & EVENT_RESTATED) &&
           catalog_name(catalog, event_shapes[event->kind].id, event->id) == name;
}

static void add_mark(SyncMarks *marks, const Event *event) {
    if (!marks->points->len)
        marks->origin = event->time;
    SyncPoint point = {.time = event->time - marks->origin};
    if (event->kind == EVENT_FLOW) {
        point.number = (uint32_t)(event->value ^ event->value >> 32);
        point.is_send = event->detail == FLOW_BEGIN;
        g_array_append_val(marks->points, point);
        return;
    }
    Arg arg;
    ArgCursor args = args_first(event->args);
    bool is_numbered = args_next(&args, &arg) && (arg.type == ARG_INT || arg.type == ARG_UINT);
    point.number = is_numbered ? (uint32_t)arg.value : marks->unnumbered++;
    g_array_append_val(marks->points, point);
    point.is_send = true;
    g_array_append_val(marks->points, point);
}

SyncMarks sync_marks_find(const char *file, Source *source, Catalog *catalog, const char *name) {
    name = catalog_text(catalog, name, -1);
    SyncMarks marks = {.file = file, .points = g_array_new(false, false, sizeof(SyncPoint))};
    Event *events = NULL;
    for (size_t count; (count = source->next(source, &events));)
        for (size_t i = 0; i < count; i++)
            if (has_name(catalog, &events[i], name))
                add_mark(&marks, &events[i]);
    return marks;
}

bool alignments_fit(const SyncMarks *marks, size_t count, const char *name, Alignment *alignments,
                    GError **error) {
    g_autofree const GArray **points = g_new(const GArray *, count);
    g_autofree ClockFit *fits = g_new(ClockFit, count);
    for (size_t i = 0; i < count; i++) {
        points[i] = marks[i].points;
        if (!points[i]->len)
            return error_set(error, "--sync: %s has no mark, interrupt or flow named '%s'",
                             marks[i].file, name);
        if (marks[i].unnumbered != marks[0].unnumbered)
            return error_set(error,
                             "--sync: '%s' occurs with no number %u times in %s and %u times in "
                             "%s, so they cannot be paired; give each a number as its first "
                             "argument, or use --offset",
                             name, marks[0].unnumbered, marks[0].file, marks[i].unnumbered,
                             marks[i].file);
    }
    clock_fit(points, count, fits);
    for (size_t i = 1; i < count; i++) {
        if (!fits[i].is_fitted)
            return error_set(error, "--sync: no '%s' in %s matches one in %s", name, marks[i].file,
                             marks[0].file);
        alignments[i] = (Alignment){marks[0].origin - marks[i].origin + fits[i].offset_ns,
                                    marks[i].origin, fits[i].drift, fits[i].error_ns};
    }
    return true;
}
