#include "write/timeline.h"

#include "analyse/event_view.h"
#include "analyse/jobs/tracker.h"
#include "base/per_id.h"
#include "trace/log_text.h"
#include "write/tracks.h"

typedef struct {
    Tracks tracks;
    const Machine *machine;
    GByteArray *args;
    GString *text;
    GArray *processors; /* int64_t for each thread's lane: where it runs + 1, or 0 */
    int64_t shortened_instances;
} Timeline;

static void draw(const Timeline *timeline, Mark *mark) {
    mark->time = export_time(timeline->machine, mark->time);
    timeline->tracks.painter.draw(timeline->tracks.painter.data, mark);
}

static const uint8_t *with_outcome(Timeline *timeline, const uint8_t *args, Outcome outcome) {
    if (outcome == OUTCOME_COMPLETE)
        return args;
    args_copy(timeline->args, args);
    args_add_text(timeline->args, "incomplete", outcome_names[outcome], -1);
    return timeline->args->data;
}

static void add_field(void *args, const Arg *field, G_GNUC_UNUSED bool is_argument) {
    args_add(args, field);
}

/* The event's own arguments, and its fields as more. */
static const uint8_t *with_fields(Timeline *timeline, const Event *event) {
    args_reset(timeline->args);
    event_visit_fields(timeline->tracks.catalog, event, add_field, timeline->args);
    if (*event_detail_name(event))
        args_add_text(timeline->args, "cause", event_detail_name(event), -1);
    return timeline->args->data;
}

static void begin_span(Timeline *timeline, Track *track, const Event *event) {
    Outcome outcome = event->flags & EVENT_RESTATED ? OUTCOME_NO_BEGIN : OUTCOME_COMPLETE;
    track->depth++;
    draw(timeline, &(Mark){MARK_BEGIN, .time = event->time, .track = track,
                           .name = name_of_label(&timeline->tracks, event->id),
                           .args = with_outcome(timeline, event->args, outcome)});
}

/* A span that outlasts the trace is left open, which viewers show as such. */
static void end_span(Timeline *timeline, Mark mark, Outcome outcome) {
    if (timeline->machine->is_finishing && outcome == OUTCOME_UNFINISHED)
        return;
    mark.kind = MARK_END;
    if (outcome != OUTCOME_NO_BEGIN)
        mark.args = with_outcome(timeline, mark.args, outcome);
    draw(timeline, &mark);
}

static void on_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    Timeline *timeline = data;
    Track *track = track_of_context(&timeline->tracks, span->lane, span->context);
    Mark mark = {.time = span->end, .track = track, .args = span->end_args};
    if (--track->depth != span->depth)
        mark.name = name_of_label(&timeline->tracks, span->label);
    end_span(timeline, mark, span->outcome);
}

static void on_async_span(void *data, G_GNUC_UNUSED const Machine *machine, const AsyncSpan *span) {
    Timeline *timeline = data;
    MarkName *name = name_of_group(&timeline->tracks, span->label);
    Track *track = track_of_async(&timeline->tracks, name, span->key);
    end_span(timeline, (Mark){.time = span->end, .track = track}, span->outcome);
    if (!--track->depth)
        track_release_async(&timeline->tracks, name, span->key);
}

/* Moves the begin if it must, since a track's intervals may not overlap. Threads report their
 * switches apart, so two may seem to share a processor for a moment. */
static void draw_interval(Timeline *timeline, Track *track, int64_t begin, int64_t end,
                          Mark *mark) {
    mark->track = track;
    mark->time = MAX(export_time(timeline->machine, begin), track->busy_until);
    track->busy_until = MAX(export_time(timeline->machine, end), mark->time);
    mark->value = track->busy_until - mark->time;
    timeline->tracks.painter.draw(timeline->tracks.painter.data, mark);
}

static uint32_t thread_of_run(Timeline *timeline, const Slice *slice) {
    if (slice->activity == ACTIVITY_SCHEDULER)
        return track_of_scheduler(&timeline->tracks, slice->lane)->number;
    if (slice->context && timeline->tracks.catalog->contexts[slice->context].kind == CONTEXT_IDLE)
        return 0;
    return track_of_context(&timeline->tracks, slice->lane, slice->context)->number;
}

static void on_slice(void *data, const Machine *machine, const Slice *slice) {
    Timeline *timeline = data;
    int64_t *processor = per_id(timeline->processors, int64_t, slice->lane);
    if (slice->begin == slice->end)
        return;
    Track *track = track_of_runs(&timeline->tracks, slice->lane, *processor);
    Mark mark = {track->kind == TRACK_CORE ? MARK_RUN : MARK_WHOLE,
                 .detail = (uint8_t)machine->contexts[slice->context].status.state};
    if (mark.kind == MARK_RUN && timeline->tracks.painter.wake)
        mark.thread = thread_of_run(timeline, slice);
    else
        mark.name = name_of_run(&timeline->tracks, slice);
    draw_interval(timeline, track, slice->begin, slice->end, &mark);
}

static void on_state(void *data, const Machine *machine, Id context,
                     G_GNUC_UNUSED const Status *before, const Status *after) {
    Tracks *tracks = &((Timeline *)data)->tracks;
    if (after->state == STATE_READY && after->is_woken)
        tracks->painter.wake(tracks->painter.data, export_time(machine, after->since),
                             track_of_context(tracks, 0, context)->number,
                             after->waker ? track_of_context(tracks, 0, after->waker)->number : 0);
}

static void on_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    Timeline *timeline = data;
    Event loss = {.kind = EVENT_LOST, .value = gap->events, .detail = (uint8_t)gap->cause};
    draw(timeline, &(Mark){MARK_WHOLE, .time = gap->begin,
                           .track = track_of_gaps(&timeline->tracks, gap->lane),
                           .name = name_of_event(&timeline->tracks, EVENT_LOST, 0),
                           .args = with_fields(timeline, &loss), .value = gap->end - gap->begin});
}

/* A marked job or frame, from its release to its end. */
static void on_instance(void *data, const Machine *machine, const Instance *instance) {
    Timeline *timeline = data;
    if (!instance->job)
        return;
    args_reset(timeline->args);
    args_add_integer(timeline->args, "number", ARG_INT, instance->number);
    if (instance_is_miss(instance))
        args_add_integer(timeline->args, "missed", ARG_BOOL, true);
    if (instance->fate != FATE_DONE)
        args_add_text(timeline->args, "incomplete", fate_names[instance->fate], -1);
    Track *track =
        track_of_job(&timeline->tracks, instance->job, export_time(machine, instance->release));
    Mark mark = {MARK_WHOLE, .name = name_of_job(&timeline->tracks, instance->job),
                 .args = timeline->args->data};
    timeline->shortened_instances += track->busy_until > export_time(machine, instance->release);
    draw_interval(timeline, track, instance->release, instance->end, &mark);
}

static void draw_level(Timeline *timeline, MarkName *name, const Event *event) {
    draw(timeline, &(Mark){event->kind == EVENT_GAUGE ? MARK_GAUGE : MARK_COUNTER,
                           .time = event->time, .track = track_of_counter(&timeline->tracks, name),
                           .name = name, .value = event->value});
}

/* An event that happens at one moment, on the track of whoever it concerns. */
static void draw_point(Timeline *timeline, const Event *event) {
    Tracks *tracks = &timeline->tracks;
    bool is_about_a_context = event_shapes[event->kind].id == LIST_CONTEXTS;
    Id owner =
        is_about_a_context && event->id ? event->id : machine_actor(timeline->machine, event);
    Mark mark = {MARK_INSTANT, event->detail, event->time,
                 track_of_context(tracks, event->lane, owner), .args = event->args};
    if (event->kind == EVENT_INSTANT) {
        mark.name = name_of_label(tracks, event->id);
    } else if (event->kind == EVENT_FLOW) {
        mark.name = name_of_group(tracks, event->id);
        mark.value = follow_flow(tracks, &mark.name, event->value, event->detail);
        mark.kind = mark.value ? MARK_FLOW : MARK_INSTANT;
        if (!mark.value)
            mark.name = name_of_event(tracks, EVENT_FLOW, event->id);
        args_copy(timeline->args, event->args);
        args_add_integer(timeline->args, "key", ARG_INT, event->value);
        mark.args = timeline->args->data;
    } else if (event->kind == EVENT_LOG) {
        mark.kind = MARK_LOG;
        mark.name = name_of_label(tracks, event->id);
        log_append_text(g_string_truncate(timeline->text, 0), mark.name->text, event->args);
        mark.text = timeline->text->str;
        mark.args = NULL;
    } else {
        mark.name = name_of_event(tracks, event->kind, is_about_a_context ? 0 : event->id);
        mark.args = with_fields(timeline, event);
    }
    draw(timeline, &mark);
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    Timeline *timeline = data;
    Tracks *tracks = &timeline->tracks;
    switch (event->kind) {
    case EVENT_SPAN_BEGIN:
        begin_span(timeline, track_of_context(tracks, event->lane, machine_actor(machine, event)),
                   event);
        break;
    case EVENT_ASYNC_BEGIN:
        begin_span(timeline, track_of_async(tracks, name_of_group(tracks, event->id), event->value),
                   event);
        break;
    case EVENT_COUNTER:
    case EVENT_GAUGE:
        draw_level(timeline, name_of_group(tracks, event->id), event);
        break;
    case EVENT_PRIORITY:
    case EVENT_STACK:
    case EVENT_PEAK:
    case EVENT_CLOCK_RATE:
        draw_level(timeline, name_of_event(tracks, event->kind, event->id), event);
        break;
    case EVENT_SWITCH:
        if (event->id && event->id != machine->lanes[event->lane].task)
            *per_id(timeline->processors, int64_t, event->lane) = event->value;
        break;
    default:
        if (event->flags & EVENT_RESTATED)
            break;
        draw_point(timeline, event);
        if ((event->kind == EVENT_PUT || event->kind == EVENT_GET) &&
            (event->value != LEVEL_UNKNOWN ||
             tracks->catalog->objects[event->id].kind == OBJECT_SIGNAL))
            draw_level(timeline, name_of_object(tracks, event->id), event);
    }
}

void timeline_paint(Export *export, Painter painter) {
    Timeline timeline = {.machine = export->machine,
                         .args = g_byte_array_new(),
                         .text = g_string_new(NULL),
                         .processors = per_id_new(int64_t)};
    tracks_init(&timeline.tracks, export->catalog, painter);
    uint64_t told_as_intervals = KIND_BIT(EVENT_SPAN_END) | KIND_BIT(EVENT_ASYNC_END) |
                                 KIND_BIT(EVENT_ISR_ENTER) | KIND_BIT(EVENT_ISR_EXIT) |
                                 KIND_BIT(EVENT_LOST) | JOB_MARK_KINDS |
                                 (painter.wake ? KIND_BIT(EVENT_READY) : 0);
    machine_observe(export->machine,
                    (Observer){.data = &timeline,
                               .kinds = ~(told_as_intervals | TIMELINE_DROPPED_KINDS),
                               .on_event = on_event,
                               .on_slice = on_slice,
                               .on_state = painter.wake ? on_state : NULL,
                               .on_span = on_span,
                               .on_async_span = on_async_span,
                               .on_gap = on_gap});
    g_autoptr(JobTracker) jobs =
        export->catalog->counts[LIST_JOBS] > 1
            ? job_tracker_start(export->machine, NULL, on_instance, &timeline)
            : NULL;
    EXPORT_PREFETCH(export, LIST_LABELS, timeline.tracks.labels, name.encoding.text);
    EXPORT_PREFETCH(export, LIST_CONTEXTS, timeline.tracks.of_contexts, encoding.text);
    if (timeline.tracks.core_count) {
        EXPORT_PREFETCH(export, LIST_CONTEXTS, export->catalog->contexts, name);
        if (!painter.wake)
            EXPORT_PREFETCH(export, LIST_CONTEXTS, timeline.tracks.runs, encoding.text);
    }
    export_run(export);
    if (jobs)
        job_tracker_finish(jobs, export->machine);
    export_omit(export, timeline.shortened_instances,
                "beginnings of jobs that over 64 others overlap");
    export_omit(export, timeline.tracks.forgotten_flows,
                "arrows of flows, as over 250,000 were open");
    tracks_clear(&timeline.tracks);
    g_byte_array_unref(timeline.args);
    g_string_free(timeline.text, true);
    g_array_unref(timeline.processors);
}
