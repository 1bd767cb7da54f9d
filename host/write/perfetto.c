/* Perfetto's protobuf: track events on one sequence, and scheduling as Linux's own events, which
 * give the viewer its processor lanes and thread states. */
#include "base/per_id.h"
#include "write/perfetto_fields.h"
#include "write/timeline.h"
#include "write/wire.h"

enum {
    FLUSH_SIZE = OUTPUT_BUFFER_SIZE,
    BUNDLE_SIZE = 4096,
    DEPTH_LIMIT = 512 /* the loader drops deeper slices */
};

typedef struct {
    Wire bundle;
    uint32_t thread;
    unsigned next_state; /* of that thread, when it leaves */
    int64_t until;
} Processor;

typedef struct {
    Output *output;
    Wire wire;
    GArray *processors;
    uint64_t logs;
    int64_t deep_spans;
} Perfetto;

static size_t open_packet(Perfetto *perfetto) {
    size_t packet = proto_open(&perfetto->wire, TRACE_PACKET);
    proto_int(&perfetto->wire, PACKET_SEQUENCE_ID, 1);
    return packet;
}

static void flush(Perfetto *perfetto) {
    output_bytes(perfetto->output, perfetto->wire.bytes, perfetto->wire.size);
    perfetto->wire.size = 0;
}

static void close_packet(Perfetto *perfetto, size_t packet) {
    wire_close(&perfetto->wire, packet);
    if (perfetto->wire.size > FLUSH_SIZE)
        flush(perfetto);
}

static void declare(void *data, Track *track) {
    Perfetto *perfetto = data;
    Wire *wire = &perfetto->wire;
    if (track->kind == TRACK_CORE)
        return;
    size_t packet = open_packet(perfetto);
    size_t descriptor = proto_open(wire, PACKET_TRACK_DESCRIPTOR);
    proto_int(wire, DESCRIPTOR_UUID, track->number);
    if (track->kind == TRACK_PROCESS) {
        size_t process = proto_open(wire, DESCRIPTOR_PROCESS);
        proto_int(wire, PROCESS_PID, track->number);
        proto_text(wire, PROCESS_NAME, track->name);
        wire_close(wire, process);
    } else if (track->kind == TRACK_THREAD) {
        size_t thread = proto_open(wire, DESCRIPTOR_THREAD);
        proto_int(wire, THREAD_PID, track->process);
        proto_int(wire, THREAD_TID, track->number);
        proto_text(wire, THREAD_NAME, track->name);
        wire_close(wire, thread);
    } else {
        proto_text(wire, DESCRIPTOR_NAME, track->name);
        proto_int(wire, DESCRIPTOR_PARENT, track->process);
    }
    if (track->kind == TRACK_COUNTER)
        proto_open(wire, DESCRIPTOR_COUNTER);
    wire_close(wire, descriptor);
    close_packet(perfetto, packet);
}

static void intern(Perfetto *perfetto, unsigned table, uint64_t iid, const char *text,
                   uint32_t line) {
    Wire *wire = &perfetto->wire;
    size_t interned = proto_open(wire, PACKET_INTERNED_DATA);
    size_t entry = proto_open(wire, table);
    proto_int(wire, ENTRY_IID, iid);
    proto_text(wire, ENTRY_TEXT, text);
    if (line)
        proto_int(wire, LOCATION_LINE, line);
    wire_close(wire, entry);
    wire_close(wire, interned);
}

static void intern_alone(Perfetto *perfetto, unsigned table, uint64_t iid, const char *text,
                         uint32_t line) {
    size_t packet = open_packet(perfetto);
    intern(perfetto, table, iid, text, line);
    close_packet(perfetto, packet);
}

/* A name's text, category and place all have its number + 1 as their id. */
static void intern_name(Perfetto *perfetto, MarkName *name) {
    if (G_LIKELY(name->encoding.text))
        return;
    name->encoding.text = name->text;
    intern_alone(perfetto, INTERNED_NAMES, name->number + 1, name->text, 0);
    if (*name->category)
        intern_alone(perfetto, INTERNED_CATEGORIES, name->number + 1, name->category, 0);
    if (*name->file)
        intern_alone(perfetto, INTERNED_LOCATIONS, name->number + 1, name->file, name->line);
}

static void put_args(Wire *wire, const uint8_t *args) {
    static const uint8_t fields[] = {[ARG_INT] = ANNOTATION_INT,
                                     [ARG_UINT] = ANNOTATION_UINT,
                                     [ARG_POINTER] = ANNOTATION_POINTER,
                                     [ARG_BOOL] = ANNOTATION_BOOL};
    Arg arg;
    for (ArgCursor at = args_first(args); args_next(&at, &arg);) {
        size_t annotation = proto_open(wire, TRACK_EVENT_ANNOTATIONS);
        proto_text(wire, ANNOTATION_NAME, *arg.key ? arg.key : "value");
        if (arg.type == ARG_TEXT)
            proto_text(wire, ANNOTATION_TEXT, arg.text);
        else if (arg.type == ARG_REAL)
            proto_fixed(wire, ANNOTATION_REAL, (uint64_t)arg.value);
        else
            proto_int(wire, fields[arg.type], (uint64_t)arg.value);
        wire_close(wire, annotation);
    }
}

static void put_particulars(Perfetto *perfetto, const Mark *mark) {
    Wire *wire = &perfetto->wire;
    if (mark->kind == MARK_COUNTER) {
        proto_int(wire, TRACK_EVENT_COUNTER, (uint64_t)mark->value);
    } else if (mark->kind == MARK_GAUGE) {
        proto_fixed(wire, TRACK_EVENT_REAL_COUNTER, (uint64_t)mark->value);
    } else if (mark->kind == MARK_FLOW) {
        proto_text(wire, TRACK_EVENT_NAME, mark->name->text);
        proto_text(wire, TRACK_EVENT_CATEGORIES, EVENT_CATEGORY);
        proto_fixed(wire, mark->detail == FLOW_END ? TRACK_EVENT_ENDING_FLOWS : TRACK_EVENT_FLOWS,
                    (uint64_t)mark->value);
    } else if (mark->kind == MARK_LOG) {
        proto_text(wire, TRACK_EVENT_NAME, mark->text);
        proto_text(wire, TRACK_EVENT_CATEGORIES, CHROME_LOG_CATEGORY);
        size_t log = proto_open(wire, TRACK_EVENT_LOG);
        proto_int(wire, LOG_BODY_IID, perfetto->logs);
        proto_int(wire, LOG_PRIORITY, LOG_PRIORITY_INFO + MIN(mark->detail, LOG_LEVEL_ERROR));
        wire_close(wire, log);
    }
}

static void put_event(Perfetto *perfetto, unsigned type, const Mark *mark) {
    Wire *wire = &perfetto->wire;
    MarkName *name = type == TYPE_COUNTER || mark->kind == MARK_LOG || mark->kind == MARK_FLOW
                         ? NULL
                         : mark->name;
    if (name)
        intern_name(perfetto, name);
    size_t packet = open_packet(perfetto);
    proto_int(wire, PACKET_TIMESTAMP, (uint64_t)mark->time);
    if (mark->kind == MARK_LOG)
        intern(perfetto, INTERNED_LOG_BODIES, ++perfetto->logs, mark->text, 0);
    size_t event = proto_open(wire, PACKET_TRACK_EVENT);
    proto_int(wire, TRACK_EVENT_TYPE, type);
    proto_int(wire, TRACK_EVENT_TRACK, mark->track->number);
    if (name)
        proto_int(wire, TRACK_EVENT_NAME_IID, name->number + 1);
    if (name && *name->category)
        proto_int(wire, TRACK_EVENT_CATEGORY_IIDS, name->number + 1);
    if (name && *name->file)
        proto_int(wire, TRACK_EVENT_LOCATION_IID, name->number + 1);
    if (mark->args)
        put_args(wire, mark->args);
    put_particulars(perfetto, mark);
    wire_close(wire, event);
    close_packet(perfetto, packet);
}

static void flush_bundle(Perfetto *perfetto, uint32_t number) {
    Wire *events = &per_id(perfetto->processors, Processor, number)->bundle;
    size_t packet = open_packet(perfetto);
    size_t bundle = proto_open(&perfetto->wire, PACKET_FTRACE_EVENTS);
    proto_int(&perfetto->wire, BUNDLE_CPU, number);
    wire_bytes(&perfetto->wire, events->bytes, events->size);
    events->size = 0;
    wire_close(&perfetto->wire, bundle);
    close_packet(perfetto, packet);
}

static size_t open_kernel_event(Wire *bundle, int64_t time, uint32_t thread) {
    size_t event = proto_open(bundle, BUNDLE_EVENT);
    proto_int(bundle, FTRACE_TIMESTAMP, (uint64_t)time);
    proto_int(bundle, FTRACE_PID, thread);
    return event;
}

static void put_switch(Processor *processor, int64_t time, uint32_t next) {
    Wire *bundle = &processor->bundle;
    size_t event = open_kernel_event(bundle, time, processor->thread);
    size_t change = proto_open(bundle, FTRACE_SWITCH);
    proto_int(bundle, SWITCH_PREVIOUS_PID, processor->thread);
    proto_int(bundle, SWITCH_PREVIOUS_STATE, processor->next_state);
    proto_int(bundle, SWITCH_NEXT_PID, next);
    wire_close(bundle, change);
    wire_close(bundle, event);
    processor->thread = next;
    processor->next_state = LINUX_RUNNABLE;
}

static void put_run(Perfetto *perfetto, const Mark *run) {
    Processor *processor = per_id(perfetto->processors, Processor, run->track->processor);
    if (processor->thread && processor->until < run->time)
        put_switch(processor, processor->until, 0);
    put_switch(processor, run->time, run->thread);
    processor->until = run->time + run->value;
    if (run->detail == STATE_GONE)
        processor->next_state = LINUX_DEAD;
    else if (run->detail == STATE_BLOCKED || run->detail == STATE_UNKNOWN)
        processor->next_state = LINUX_SLEEPING;
    if (processor->bundle.size > BUNDLE_SIZE)
        flush_bundle(perfetto, run->track->processor);
}

static void wake(void *data, int64_t time, uint32_t thread, uint32_t waker) {
    Perfetto *perfetto = data;
    Wire *bundle = &per_id(perfetto->processors, Processor, 0)->bundle;
    size_t event = open_kernel_event(bundle, time, waker);
    size_t waking = proto_open(bundle, FTRACE_WAKING);
    proto_int(bundle, WAKING_PID, thread);
    wire_close(bundle, waking);
    wire_close(bundle, event);
    if (bundle->size > BUNDLE_SIZE)
        flush_bundle(perfetto, 0);
}

static void draw(void *data, const Mark *mark) {
    static const uint8_t types[] = {
        [MARK_BEGIN] = TYPE_BEGIN,     [MARK_END] = TYPE_END,         [MARK_WHOLE] = TYPE_BEGIN,
        [MARK_INSTANT] = TYPE_INSTANT, [MARK_COUNTER] = TYPE_COUNTER, [MARK_GAUGE] = TYPE_COUNTER,
        [MARK_LOG] = TYPE_INSTANT,     [MARK_FLOW] = TYPE_INSTANT};
    Perfetto *perfetto = data;
    perfetto->deep_spans += mark->kind == MARK_BEGIN && mark->track->depth > DEPTH_LIMIT;
    if (mark->kind == MARK_RUN)
        put_run(perfetto, mark);
    else
        put_event(perfetto, types[mark->kind], mark);
    if (mark->kind == MARK_WHOLE)
        put_event(perfetto, TYPE_END,
                  &(Mark){MARK_END, .time = mark->time + mark->value, .track = mark->track});
}

static bool write_perfetto(Export *export, G_GNUC_UNUSED GError **error) {
    Perfetto perfetto = {.output = export->output, .processors = per_id_new(Processor)};
    size_t packet = open_packet(&perfetto);
    proto_int(&perfetto.wire, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
    close_packet(&perfetto, packet);
    timeline_paint(export, (Painter){&perfetto, declare, draw, wake});
    for (uint32_t number = 0; number < perfetto.processors->len; number++) {
        Processor *processor = per_id(perfetto.processors, Processor, number);
        if (processor->until)
            put_switch(processor, processor->until, 0);
        if (processor->bundle.size)
            flush_bundle(&perfetto, number);
        g_free(processor->bundle.bytes);
    }
    flush(&perfetto);
    export_omit(export, perfetto.deep_spans, "spans nested more than 512 deep");
    g_free(perfetto.wire.bytes);
    g_array_unref(perfetto.processors);
    return true;
}

const WriteFormat perfetto_writer = {
    .name = "perfetto",
    .suffixes = ".pftrace .perfetto .perfetto-trace",
    .dropped_kinds = TIMELINE_DROPPED_KINDS,
    .kinds_without_args = TIMELINE_KINDS_WITHOUT_ARGS,
    .write = write_perfetto,
};
