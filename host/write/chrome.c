/* Chrome's Trace Event JSON, one event to a line. */
#include "base/json.h"
#include "write/args_json.h"
#include "write/timeline.h"

#include <math.h>

typedef struct {
    Output *output;
    GStringChunk *texts; /* of encodings, which are members of an object */
    GString *scratch;
    Output *to_scratch;
    int64_t unwritable_gauges;
} Chrome;

static Encoding keep_scratch(Chrome *chrome) {
    output_flush(chrome->to_scratch);
    Encoding kept = {g_string_chunk_insert(chrome->texts, chrome->scratch->str),
                     chrome->scratch->len};
    g_string_truncate(chrome->scratch, 0);
    return kept;
}

static void put_members(Output *output, const Encoding *members) {
    output_bytes(output, members->text, members->size);
}

static void put_text_member(Output *output, const char *key, const char *text) {
    output_text(output, key);
    json_string(output, text);
}

static void declare(void *data, Track *track) {
    Chrome *chrome = data;
    bool is_process = track->kind == TRACK_PROCESS;
    bool is_thread = !is_process && track->kind != TRACK_ASYNC && track->kind != TRACK_COUNTER;
    uint32_t process = is_process ? track->number : track->process;
    output_printf(chrome->to_scratch, ",\"pid\":%u,\"tid\":%u", process,
                  is_thread ? track->number : process);
    if (track->kind == TRACK_ASYNC) {
        output_printf(chrome->to_scratch, ",\"cat\":\"async\",\"id\":%u", track->number);
        put_text_member(chrome->to_scratch, ",\"name\":", track->name);
    }
    track->encoding = keep_scratch(chrome);
    if (!is_process && !is_thread)
        return;
    output_printf(chrome->output, ",\n{\"ph\":\"M\",\"name\":\"%s_name\"%s",
                  is_process ? "process" : "thread", track->encoding.text);
    put_text_member(chrome->output, ",\"args\":{\"name\":", track->name);
    output_text(chrome->output, track->is_gpu ? ",\"" CHROME_GPU_KEY "\":true}}" : "}}");
}

static void put_name(Chrome *chrome, MarkName *name) {
    if (G_UNLIKELY(!name->encoding.text)) {
        put_text_member(chrome->to_scratch, ",\"name\":", name->text);
        if (*name->category)
            put_text_member(chrome->to_scratch, ",\"cat\":", name->category);
        name->encoding = keep_scratch(chrome);
    }
    put_members(chrome->output, &name->encoding);
}

static void open_event(Chrome *chrome, char phase, const Mark *mark) {
    Output *output = chrome->output;
    output_text(output, ",\n{\"ph\":\"");
    output_char(output, phase);
    output_text(output, "\",\"ts\":");
    output_fixed(output, mark->time, 3);
    put_members(output, &mark->track->encoding);
}

static void put_log(Chrome *chrome, const Mark *mark) {
    open_event(chrome, 'i', mark);
    put_text_member(chrome->output, ",\"cat\":\"" CHROME_LOG_CATEGORY "\",\"name\":", mark->text);
    output_text(chrome->output, ",\"args\":{\"level\":\"");
    output_text(chrome->output,
                event_shapes[EVENT_LOG].details[MIN(mark->detail, LOG_LEVEL_ERROR)]);
    output_text(chrome->output, "\"}");
}

static void put_level(Chrome *chrome, const Mark *mark) {
    open_event(chrome, 'C', mark);
    put_name(chrome, mark->name);
    output_text(chrome->output, ",\"args\":{\"value\":");
    if (mark->kind == MARK_GAUGE)
        output_real(chrome->output, mark->real);
    else
        output_int(chrome->output, mark->value);
    output_char(chrome->output, '}');
}

/* An arrow needs a slice to hold on to. The open span will not do: if it ends at this very time,
 * Perfetto ends it first. */
static void put_flow(Chrome *chrome, const Mark *mark) {
    open_event(chrome, 'i', mark);
    output_text(chrome->output, ",\"cat\":\"" EVENT_CATEGORY "\",\"name\":\"flow\"}");
    open_event(chrome, "stf"[MIN(mark->detail, FLOW_END)], mark);
    put_name(chrome, mark->name);
    output_text(chrome->output, *mark->name->category ? "" : ",\"cat\":\"flow\"");
    output_text(chrome->output, ",\"bp\":\"e\",\"id\":");
    output_int(chrome->output, mark->value);
}

static void put_slice(Chrome *chrome, const Mark *mark) {
    static const char phases[] = {[MARK_BEGIN] = 'B',
                                  [MARK_END] = 'E',
                                  [MARK_WHOLE] = 'X',
                                  [MARK_RUN] = 'X',
                                  [MARK_INSTANT] = 'i'};
    bool is_async = mark->track->kind == TRACK_ASYNC;
    char phase = phases[mark->kind];
    open_event(chrome, is_async ? g_ascii_tolower(phase) : phase, mark);
    if (mark->name && !is_async)
        put_name(chrome, mark->name);
    if (phase == 'X') {
        output_text(chrome->output, ",\"dur\":");
        output_fixed(chrome->output, mark->value, 3);
    }
}

static void draw(void *data, const Mark *mark) {
    Chrome *chrome = data;
    if (mark->kind == MARK_GAUGE && !isfinite(mark->real)) {
        chrome->unwritable_gauges++;
        return;
    }
    if (mark->kind == MARK_LOG)
        put_log(chrome, mark);
    else if (mark->kind == MARK_COUNTER || mark->kind == MARK_GAUGE)
        put_level(chrome, mark);
    else if (mark->kind == MARK_FLOW)
        put_flow(chrome, mark);
    else
        put_slice(chrome, mark);
    if (mark->args) {
        output_text(chrome->output, ",\"args\":");
        json_args(chrome->output, mark->args);
    }
    output_char(chrome->output, '}');
}

static bool write_chrome(Export *export, G_GNUC_UNUSED GError **error) {
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(Output) to_scratch = output_to_string(scratch);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    Chrome chrome = {export->output, texts, scratch, to_scratch, 0};
    output_text(export->output, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                                "{\"ph\":\"M\",\"name\":\"version\",\"pid\":0,\"tid\":0,"
                                "\"args\":{\"name\":\"tickscope " TICKSCOPE_VERSION "\"}}");
    timeline_paint(export, (Painter){&chrome, declare, draw, NULL});
    output_text(export->output, "\n]}\n");
    export_omit(export, chrome.unwritable_gauges, "counter values that are not numbers");
    return true;
}

const WriteFormat chrome_writer = {
    .name = "chrome",
    .suffixes = ".json",
    .is_text = true,
    .dropped_kinds = TIMELINE_DROPPED_KINDS,
    .kinds_without_args = TIMELINE_KINDS_WITHOUT_ARGS,
    .write = write_chrome,
};
