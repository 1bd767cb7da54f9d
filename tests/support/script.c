#include "support/script.h"

#include "support/whole_report.h"
#include "table/render.h"

/* Small and odd, so that tests cross the edges of batches. */
enum {
    EVENTS_AT_A_TIME = 7
};

typedef struct {
    Script *script;
    void *data;
} Scripted;

typedef struct {
    Source source;
    Batch batch;
    size_t given;
} ScriptSource;

static size_t script_next(Source *source, Event **events) {
    ScriptSource *scripted = (ScriptSource *)source;
    size_t count = MIN(scripted->batch.count - scripted->given, EVENTS_AT_A_TIME);
    *events = count ? scripted->batch.events + scripted->given : NULL;
    scripted->given += count;
    return count;
}

static void script_close(Source *source) {
    batch_clear(&((ScriptSource *)source)->batch);
    g_free(source);
}

static Source *script_open(void *data, Catalog *catalog, G_GNUC_UNUSED GError **error) {
    const Scripted *scripted = data;
    ScriptSource *source = g_new0(ScriptSource, 1);
    source->source = (Source){.next = script_next, .close = script_close};
    scripted->script(catalog, &source->batch, scripted->data);
    return &source->source;
}

Trace *script_trace(Script *script, void *data) {
    Scripted scripted = {script, data};
    return trace_new((TraceOrigin){script_open, g_free, g_memdup2(&scripted, sizeof scripted)},
                     NULL);
}

Json *json_of_document(const Document *document) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Output) output = output_to_string(text);
    render_json(document, output);
    output_flush(output);
    return json_parse(text->str);
}

Json *json_of_report(Trace *trace) {
    g_autoptr(Document) document = report_trace(trace, NULL);
    return json_of_document(document);
}
