/* SEGGER SystemView's .SVDat: a stream of packets for each core or thread, with a tick of 1 ns.
 * Each stream is told a name just before it first uses it. */
#include "base/error.h"
#include "base/id_map.h"
#include "read/systemview/protocol.h"
#include "trace/log_text.h"
#include "write/export.h"
#include "write/spool.h"
#include "write/wire.h"

#include <inttypes.h>

enum {
    STREAM_LIMIT = 1024,
    FILLER_LIMIT = 1 << 21, /* 104 days of silence, in 16 MB */
    FLUSH_SIZE = 8192,
    TEXT_LIMIT = 128, /* the recorder's own default */
    TICK_HZ = 1000000000,
    SPARE_INTERRUPTS = 4096 /* numbers from here up stand in for those that clash */
};
#define LONGEST_STEP ((int64_t)UINT32_MAX)

typedef enum {
    NAMED_TASK,
    NAMED_INTERRUPT,
    NAMED_MARKER,
    NAMED_CHANNEL,
    NAMED_HEAP
} Named;

typedef struct {
    Wire wire;
    Id lane;
    int64_t time; /* of the last packet */
    int64_t now;  /* of the next */
    uint32_t overflow_count;
    bool is_started, knows_its_thread;
    IdMap named; /* a bit for each of 32 ids */
} Stream;

typedef struct {
    const Catalog *catalog;
    Stream *streams; /* for each lane */
    Spool *spool;
    bool *is_alive; /* for each context: some stream has created it or run it */
    IdMap interrupt_owners;
    GString *text;
    int64_t cut_texts, rounded_values, fillers;
} Sysview;

/* Up to four numbers, then perhaps a text, then perhaps more numbers. */
typedef struct {
    uint32_t numbers[4];
    int count;
    const char *text;
    uint32_t after[2];
    int count_after;
} Payload;

#define NUMBERS(...) .numbers = {__VA_ARGS__}, .count = G_N_ELEMENTS(((uint32_t[]){__VA_ARGS__}))

static void put_text(Sysview *sysview, Wire *wire, const char *text) {
    size_t size = strnlen(text, TEXT_LIMIT);
    sysview->cut_texts += text[size] != 0;
    while (((uint8_t)text[size] & 0xC0) == 0x80)
        size--;
    wire_bytes(wire, &(uint8_t){(uint8_t)size}, 1);
    wire_bytes(wire, text, size);
}

static void put_step(Sysview *sysview, Stream *stream, SysviewId id, const Payload *payload) {
    Wire *wire = &stream->wire;
    wire_varint(wire, id);
    size_t start = id >= SYSVIEW_INIT ? wire_open(wire) : 0;
    for (int i = 0; i < payload->count; i++)
        wire_varint(wire, payload->numbers[i]);
    if (payload->text)
        put_text(sysview, wire, payload->text);
    for (int i = 0; i < payload->count_after; i++)
        wire_varint(wire, payload->after[i]);
    if (start)
        wire_close(wire, start);
    int64_t step = MIN(stream->now - stream->time, LONGEST_STEP);
    wire_varint(wire, (uint64_t)step);
    stream->time += step;
    if (wire->size > FLUSH_SIZE) {
        spool_add(sysview->spool, stream->lane, wire->bytes, wire->size);
        wire->size = 0;
    }
}

/* A packet that changes nothing but the time. */
static void put_filler(Sysview *sysview, Stream *stream) {
    put_step(sysview, stream, SYSVIEW_NUMMODULES, &(Payload){NUMBERS(0)});
}

static void put_packet(Sysview *sysview, Stream *stream, SysviewId id, const Payload *payload) {
    if (G_UNLIKELY(stream->now - stream->time > LONGEST_STEP)) {
        sysview->fillers += (stream->now - stream->time) / LONGEST_STEP;
        while (sysview->fillers <= FILLER_LIMIT && stream->now - stream->time > LONGEST_STEP)
            put_filler(sysview, stream);
    }
    put_step(sysview, stream, id, payload);
}

#define PUT(id, ...) put_packet(sysview, stream, id, &(Payload){__VA_ARGS__})

static void put_sync(Sysview *sysview, Stream *stream) {
    wire_bytes(&stream->wire, (uint8_t[SYSVIEW_SYNC_ZEROS]){0}, SYSVIEW_SYNC_ZEROS);
    put_step(sysview, stream, SYSVIEW_TRACE_START, &(Payload){0});
    put_step(sysview, stream, SYSVIEW_INIT, &(Payload){NUMBERS(TICK_HZ, TICK_HZ, 0, 0)});
}

static Stream *stream_of(Sysview *sysview, const Machine *machine, Id lane) {
    Stream *stream = &sysview->streams[lane];
    if (G_UNLIKELY(!stream->is_started)) {
        *stream = (Stream){
            .lane = lane, .time = machine->start, .now = machine->start, .is_started = true};
        put_sync(sysview, stream);
        PUT(SYSVIEW_SYSDESC, .text = "N=tickscope,O=" SYSVIEW_OWN_OS);
        PUT(SYSVIEW_SYSTIME_CYCLES, NUMBERS(0));
    }
    stream->now = MAX(machine->now, stream->time);
    return stream;
}

static bool is_first_use(Stream *stream, Named named, uint32_t id) {
    uint64_t key = (uint64_t)named << 32 | id / 32;
    uint32_t used = id_map_get(&stream->named, key), bit = 1U << id % 32;
    if (G_LIKELY(used & bit))
        return false;
    id_map_set(&stream->named, key, used | bit);
    return true;
}

static void describe_task(Sysview *sysview, Stream *stream, Id task, int32_t priority) {
    PUT(SYSVIEW_TASK_INFO, NUMBERS(task, priority == PRIORITY_UNKNOWN ? 0 : (uint32_t)priority),
        .text = sysview->catalog->contexts[task].name);
}

static uint32_t task_id(Sysview *sysview, Stream *stream, const Machine *machine, Id task) {
    if (is_first_use(stream, NAMED_TASK, task))
        describe_task(sysview, stream, task, machine_priority(machine, task));
    return task;
}

/* In SystemView, creating a task that has run makes another task with the same id. */
static void create_task(Sysview *sysview, Stream *stream, Id task) {
    if (!task || sysview->is_alive[task] || sysview->catalog->contexts[task].kind == CONTEXT_IDLE)
        return;
    sysview->is_alive[task] = true;
    PUT(SYSVIEW_TASK_CREATE, NUMBERS(task));
}

static void run_task(Sysview *sysview, Stream *stream, Id task) {
    sysview->is_alive[task] = true;
    PUT(SYSVIEW_TASK_START_EXEC, NUMBERS(task));
}

static void name_interrupt(Sysview *sysview, Stream *stream, uint32_t number, Id id,
                           const char *remark) {
    if (!is_first_use(stream, NAMED_INTERRUPT, number))
        return;
    g_string_printf(sysview->text, "I#%u=%s%s", number, sysview->catalog->contexts[id].name,
                    remark);
    PUT(SYSVIEW_SYSDESC, .text = g_strdelimit(sysview->text->str, ",", ';'));
}

/* One that is only restated gets a number of its own, to keep it out of the statistics. */
static void enter_interrupt(Sysview *sysview, Stream *stream, const Event *event) {
    const Context *contexts = sysview->catalog->contexts;
    uint64_t handle = contexts[event->id].handle;
    if (!id_map_get(&sysview->interrupt_owners, handle))
        id_map_set(&sysview->interrupt_owners, handle, event->id);
    bool is_usable =
        handle < SPARE_INTERRUPTS &&
        contexts[id_map_get(&sysview->interrupt_owners, handle)].name == contexts[event->id].name;
    uint32_t number = is_usable ? (uint32_t)handle : SPARE_INTERRUPTS + event->id;
    name_interrupt(sysview, stream, number, event->id, "");
    if (event->flags & EVENT_RESTATED) {
        number |= SYSVIEW_OWN_UNDER_WAY;
        name_interrupt(sysview, stream, number, event->id, " (under way)");
    }
    PUT(SYSVIEW_ISR_ENTER, NUMBERS(number));
}

static uint32_t marker_id(Sysview *sysview, Stream *stream, Id label) {
    const Label *site = &sysview->catalog->labels[label];
    if (is_first_use(stream, NAMED_MARKER, site->group))
        PUT(SYSVIEW_EXTENDED, NUMBERS(SYSVIEW_EX_NAME_MARKER, site->group), .text = site->name);
    return site->group;
}

static void put_sample(Sysview *sysview, Stream *stream, const Event *event) {
    const Label *site = &sysview->catalog->labels[event->id];
    bool is_real = event->kind == EVENT_GAUGE || event->value != (int32_t)event->value;
    uint32_t bits = (uint32_t)event->value;
    if (is_real) {
        double exact = event->kind == EVENT_GAUGE ? event->real : (double)event->value;
        float rounded = (float)exact;
        memcpy(&bits, &rounded, sizeof bits);
        sysview->rounded_values += rounded != exact;
    }
    uint32_t channel = 2 * site->group + is_real;
    if (is_first_use(stream, NAMED_CHANNEL, channel))
        PUT(SYSVIEW_EXTENDED, NUMBERS(SYSVIEW_EX_REGISTER_DATA, channel), .text = site->name,
            .after = {is_real ? SYSVIEW_DATA_FLOAT : SYSVIEW_DATA_SIGNED}, .count_after = 1);
    PUT(SYSVIEW_DATA_SAMPLE, NUMBERS(channel, bits));
}

static void put_heap_event(Sysview *sysview, Stream *stream, const Event *event) {
    const Object *heap = &sysview->catalog->objects[event->id];
    uint32_t id = CATALOG_LIMIT + event->id; /* apart from the tasks' */
    if (is_first_use(stream, NAMED_HEAP, id)) {
        PUT(SYSVIEW_NAME_RESOURCE, NUMBERS(id), .text = heap->name);
        PUT(SYSVIEW_EXTENDED, NUMBERS(SYSVIEW_EX_HEAP_DEFINE, id, 0, (uint32_t)heap->capacity),
            .count_after = 1);
    }
    if (event->kind == EVENT_ALLOC)
        PUT(SYSVIEW_EXTENDED,
            NUMBERS(SYSVIEW_EX_HEAP_ALLOC, id, (uint32_t)event->value, event->other));
    else
        PUT(SYSVIEW_EXTENDED, NUMBERS(SYSVIEW_EX_HEAP_FREE, id, (uint32_t)event->value));
}

static void put_task_event(Sysview *sysview, Stream *stream, const Machine *machine,
                           const Event *event) {
    const LaneState *lane = &machine->lanes[event->lane];
    bool means_the_present = event->kind == EVENT_BLOCK || event->kind == EVENT_EXIT;
    Id task = !event->id && means_the_present ? lane->last_task : event->id;
    if (!task || sysview->catalog->contexts[task].kind == CONTEXT_IDLE) {
        if (event->kind == EVENT_SWITCH || (means_the_present && task && task == lane->task))
            PUT(event->kind == EVENT_SWITCH && task ? SYSVIEW_IDLE : SYSVIEW_TASK_STOP_EXEC,
                .count = 0);
        return;
    }
    uint32_t id = task_id(sysview, stream, machine, task);
    if (event->kind == EVENT_SWITCH)
        run_task(sysview, stream, id);
    else if (event->kind == EVENT_READY)
        PUT(SYSVIEW_TASK_START_READY, NUMBERS(id));
    else if (event->kind == EVENT_BLOCK)
        PUT(SYSVIEW_TASK_STOP_READY, NUMBERS(id, event->detail));
    else if (event->kind == EVENT_EXIT)
        PUT(SYSVIEW_TASK_TERMINATE, NUMBERS(id));
    else if (event->kind == EVENT_PRIORITY)
        describe_task(sysview, stream, task, (int32_t)event->value);
    else if (event->kind == EVENT_STACK)
        PUT(SYSVIEW_STACK_INFO, NUMBERS(id, 0, event->other, (uint32_t)event->value));
}

static void put_numbered(Sysview *sysview, Stream *stream, SysviewId id, uint32_t number) {
    PUT(id, NUMBERS(number));
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    Sysview *sysview = data;
    Stream *stream = stream_of(sysview, machine, event->lane);
    const LaneState *lane = &machine->lanes[event->lane];
    if (G_UNLIKELY(event->kind == EVENT_CREATE)) /* a thread records its own, so this goes first */
        create_task(sysview, stream, event->id);
    if (G_UNLIKELY(!lane->is_core && !stream->knows_its_thread)) {
        run_task(sysview, stream,
                 task_id(sysview, stream, machine, sysview->catalog->lanes[event->lane].context));
        stream->knows_its_thread = true;
    }
    switch (event->kind) {
    case EVENT_SPAN_BEGIN:
        if (!(event->flags & EVENT_RESTATED))
            put_numbered(sysview, stream, SYSVIEW_MARK_START,
                         marker_id(sysview, stream, event->id));
        break;
    case EVENT_INSTANT:
        marker_id(sysview, stream, event->id);
        PUT(SYSVIEW_EXTENDED, NUMBERS(SYSVIEW_EX_MARK, sysview->catalog->labels[event->id].group));
        break;
    case EVENT_COUNTER:
    case EVENT_GAUGE:
        put_sample(sysview, stream, event);
        break;
    case EVENT_LOG:
        log_append_text(g_string_truncate(sysview->text, 0),
                        sysview->catalog->labels[event->id].name, event->args);
        PUT(SYSVIEW_PRINT, .text = sysview->text->str, .after = {event->detail}, .count_after = 2);
        break;
    case EVENT_ISR_ENTER:
        if (event->id)
            enter_interrupt(sysview, stream, event);
        break;
    case EVENT_ISR_EXIT:
        if (!event->id || (lane->interrupt_depth && event->id == lane->actor))
            PUT(event->detail == ISR_TO_SCHEDULER ? SYSVIEW_ISR_TO_SCHEDULER : SYSVIEW_ISR_EXIT,
                .count = 0);
        break;
    case EVENT_ALLOC:
    case EVENT_FREE:
        if (!(event->flags & EVENT_RESTATED))
            put_heap_event(sysview, stream, event);
        break;
    case EVENT_LOST: /* a gap reaches back to the packet before the one that reports it */
        if (event->value > 0)
            PUT(SYSVIEW_NUMMODULES, NUMBERS(0));
        else
            PUT(SYSVIEW_TRACE_STOP, .count = 0);
        stream->knows_its_thread = false;
        break;
    default:
        if (event_shapes[event->kind].id == LIST_CONTEXTS)
            put_task_event(sysview, stream, machine, event);
    }
}

static void on_span(void *data, const Machine *machine, const Span *span) {
    Stream *stream =
        span->outcome == OUTCOME_COMPLETE ? stream_of(data, machine, span->lane) : NULL;
    if (stream)
        put_numbered(data, stream, SYSVIEW_MARK_STOP, marker_id(data, stream, span->label));
}

/* A loss that nobody counted is written as a pause in the recording. */
static void on_gap(void *data, const Machine *machine, const Gap *gap) {
    Stream *stream = stream_of(data, machine, gap->lane);
    if (gap->events) {
        stream->overflow_count +=
            (uint32_t)MIN(gap->events - 1, UINT32_MAX - stream->overflow_count);
        put_step(data, stream, SYSVIEW_OVERFLOW, &(Payload){NUMBERS(stream->overflow_count)});
    } else {
        put_sync(data, stream);
    }
}

static bool join_streams(Sysview *sysview, Export *export, GError **error) {
    Output *output = export->output;
    output_text(output, ";\n; Version     SEGGER SystemViewer V3.60\n"
                        "; Author      tickscope " TICKSCOPE_VERSION "\n");
    uint64_t offset = 0;
    unsigned cores = 0;
    for (Id lane = 1; lane < export->catalog->counts[LIST_LANES]; lane++) {
        if (!sysview->streams[lane].is_started)
            continue;
        Stream *stream = stream_of(sysview, export->machine, lane);
        if (!export->machine->lanes[lane].is_core)
            stream->now = stream->time;
        PUT(SYSVIEW_TRACE_STOP, .count = 0);
        spool_add(sysview->spool, lane, stream->wire.bytes, stream->wire.size);
        output_printf(output, "; Offset Core%u %" PRIu64 "\n", cores++, offset);
        offset += spool_size(sysview->spool, lane);
    }
    output_text(output, ";\n");
    bool is_copied = true;
    for (Id lane = 1; is_copied && lane < export->catalog->counts[LIST_LANES]; lane++)
        is_copied = spool_copy(sysview->spool, lane, output, error);
    return is_copied;
}

static bool write_systemview(Export *export, GError **error) {
    uint32_t lane_count = export->catalog->counts[LIST_LANES];
    if (lane_count > STREAM_LIMIT + 1)
        return error_set(error, "SystemView takes at most 1,024 cores or threads");
    g_autoptr(Spool) spool = spool_new(error);
    if (!spool)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree Stream *streams = g_new0(Stream, lane_count);
    g_autofree bool *is_alive = g_new0(bool, export->catalog->counts[LIST_CONTEXTS]);
    Sysview sysview = {export->catalog, streams, spool, is_alive, .text = text};
    machine_observe(export->machine, (Observer){.data = &sysview,
                                                .kinds = ALL_KINDS,
                                                .on_event = on_event,
                                                .on_span = on_span,
                                                .on_gap = on_gap});
    EXPORT_PREFETCH(export, LIST_LABELS, export->catalog->labels, name);
    EXPORT_PREFETCH(export, LIST_CONTEXTS, export->catalog->contexts, name);
    export_run(export);
    bool is_written =
        sysview.fillers <= FILLER_LIMIT
            ? join_streams(&sysview, export, error)
            : error_set(error, "SystemView needs a packet every 4 s, and this trace has over "
                               "100 days of silence; export a part with --since and --until");
    export_omit(export, sysview.cut_texts, "ends of texts over 128 bytes");
    export_omit(export, sysview.rounded_values, "counter values' digits beyond 32 bits");
    for (Id lane = 1; lane < lane_count; lane++) {
        g_free(streams[lane].wire.bytes);
        id_map_clear(&streams[lane].named);
    }
    id_map_clear(&sysview.interrupt_owners);
    return is_written;
}

const WriteFormat systemview_writer = {
    .name = "systemview",
    .suffixes = ".svdat",
    .dropped_kinds = KIND_BIT(EVENT_META) | KIND_BIT(EVENT_ASYNC_BEGIN) |
                     KIND_BIT(EVENT_ASYNC_END) | KIND_BIT(EVENT_FLOW) | KIND_BIT(EVENT_PUT) |
                     KIND_BIT(EVENT_GET) | KIND_BIT(EVENT_FAIL) | JOB_MARK_KINDS |
                     KIND_BIT(EVENT_JOB_SUMMARY) | KIND_BIT(EVENT_JOB_PAUSE) |
                     KIND_BIT(EVENT_SAMPLE) | KIND_BIT(EVENT_SLEEP) | KIND_BIT(EVENT_WAKE) |
                     KIND_BIT(EVENT_CLOCK_RATE) | KIND_BIT(EVENT_PEAK),
    .kinds_without_args = ~KIND_BIT(EVENT_LOG),
    .write = write_systemview,
};
