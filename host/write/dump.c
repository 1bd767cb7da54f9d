#include "write/dump.h"

#include "analyse/event_view.h"
#include "base/json.h"
#include "base/per_id.h"
#include "trace/log_text.h"

enum {
    TIME_WIDTH = 14,
    LANE_WIDTH = 7,
    CONTEXT_WIDTH = 16,
    KIND_WIDTH = 11,
    /* Most names and their padding are written as one copy of this many bytes. */
    SHORT_SIZE = 32
};

/* A name made ready once, since it is written millions of times. */
typedef struct {
    const char *text; /* printable or a JSON string, then spaces; null until first used */
    uint32_t size, width;
    bool is_wanted_name, is_wanted_context;
} Shown;

typedef struct {
    const DumpOptions *options;
    Output *output;
    GArray *shown[LISTS];
    Shown kinds[EVENT_KINDS];
    GStringChunk *texts;
    GString *scratch, *printable;
    bool has_cores, has_written, is_in_arguments;
} Dump;

static void prepare(Dump *dump, const char *name, Shown *shown) {
    const DumpOptions *options = dump->options;
    GString *text = g_string_truncate(dump->scratch, 0);
    if (options->is_json) {
        g_autoptr(Output) output = output_to_string(text);
        json_string(output, name);
        output_flush(output);
    } else {
        text_append_printable(text, name);
    }
    *shown = (Shown){.size = (uint32_t)text->len,
                     .width = (uint32_t)text_width(text->str),
                     .is_wanted_name = !options->names || text_matches_any(options->names, name),
                     .is_wanted_context =
                         !options->contexts || text_matches_any(options->contexts, name)};
    g_string_append_printf(text, "%*s", SHORT_SIZE, "");
    shown->text = g_string_chunk_insert(dump->texts, text->str);
}

static G_NO_INLINE void prepare_entry(Dump *dump, const Catalog *catalog, List list, Id id,
                                      Shown *shown) {
    prepare(dump, catalog_name(catalog, list, id), shown);
    for (char **name = dump->options->contexts; list == LIST_CONTEXTS && name && *name; name++)
        shown->is_wanted_context |= catalog_is_full_name(catalog, id, *name);
}

static inline Shown shown_name(Dump *dump, const Catalog *catalog, List list, Id id) {
    Shown *shown = per_id(dump->shown[list], Shown, id);
    if (!shown->text)
        prepare_entry(dump, catalog, list, id, shown);
    return *shown;
}

static inline void put_start_of(Output *output, const char *text, size_t size) {
    if (size > SHORT_SIZE) {
        output_bytes(output, text, size);
        return;
    }
    memcpy(output_reserve(output, SHORT_SIZE), text, SHORT_SIZE);
    output->at += size;
}

static inline void put_spaces(Output *output, size_t count) {
    static const char spaces[SHORT_SIZE + 1] = "                                ";
    put_start_of(output, spaces, count);
}

static inline void put_padded(Output *output, Shown shown, uint32_t width) {
    put_start_of(output, shown.text, shown.size + 1 + width - MIN(width, shown.width));
}

static void put_details(Dump *dump, const Catalog *catalog, const Event *event, size_t spaces) {
    GString *text = text_end_at(dump->scratch, dump->scratch->str);
    event_append_details(text, catalog, event);
    while (text->len && g_ascii_isspace(text->str[text->len - 1]))
        text_end_at(text, text->str + text->len - 1);
    if (!text_is_plain(text->str, text->len)) {
        text_append_printable(g_string_truncate(dump->printable, 0), text->str);
        text = dump->printable;
    }
    put_spaces(dump->output, text->len ? spaces : 0);
    output_bytes(dump->output, text->str, text->len);
}

static void put_text(Dump *dump, const Catalog *catalog, const Event *event,
                     const EventView *view) {
    Output *output = dump->output;
    size_t size = sizeof "0.000000000" - 1 + (event->time < 0);
    for (int64_t seconds = event->time / 1000000000; seconds /= 10;)
        size++;
    put_spaces(output, TIME_WIDTH - MIN(TIME_WIDTH, size));
    output_fixed(output, event->time, 9);
    put_spaces(output, 2);
    if (dump->has_cores)
        put_padded(output,
                   shown_name(dump, catalog, LIST_LANES,
                              catalog->lanes[event->lane].context ? 0 : event->lane),
                   LANE_WIDTH);
    put_padded(output, shown_name(dump, catalog, LIST_CONTEXTS, view->actor), CONTEXT_WIDTH);
    put_padded(output, dump->kinds[event->kind], KIND_WIDTH);
    Shown name =
        shown_name(dump, catalog, view->list, event->kind == EVENT_LOG ? 0 : view->subject);
    put_start_of(output, name.text, name.size);
    if (view->duration != NO_DURATION) {
        output_text(output, "  took ");
        output_fixed(output, view->duration, 3);
        output_text(output, " us");
    }
    const EventShape *shape = &event_shapes[event->kind];
    if (event->args || event->flags || shape->details || shape->value_name || shape->other_name)
        put_details(dump, catalog, event, name.size ? 2 : 0);
    output_char(output, '\n');
}

static void put_json_field(void *data, const Arg *field, bool is_argument) {
    Dump *dump = data;
    Output *output = dump->output;
    output_text(output, is_argument && !dump->is_in_arguments ? ", \"args\": {" : ", ");
    dump->is_in_arguments = is_argument;
    json_string(output, field->key);
    output_text(output, ": ");
    if (field->type == ARG_TEXT)
        json_string(output, field->text);
    else if (field->type == ARG_REAL)
        json_real(output, field->real);
    else if (field->type == ARG_BOOL)
        output_text(output, field->value ? "true" : "false");
    else if (field->type == ARG_INT)
        output_int(output, field->value);
    else
        output_uint(output, (uint64_t)field->value);
}

static inline void put_json_name(Output *output, const char *key, Shown name) {
    output_text(output, key);
    put_start_of(output, name.text, name.size);
}

static void put_json(Dump *dump, const Catalog *catalog, const Event *event,
                     const EventView *view) {
    Output *output = dump->output;
    output_text(output, dump->has_written ? ",\n{\"time_ns\": " : "\n{\"time_ns\": ");
    output_int(output, event->time);
    put_json_name(output, ", \"lane\": ", shown_name(dump, catalog, LIST_LANES, event->lane));
    put_json_name(output, ", \"context\": ", shown_name(dump, catalog, LIST_CONTEXTS, view->actor));
    put_json_name(output, ", \"kind\": ", dump->kinds[event->kind]);
    put_json_name(output, ", \"name\": ", shown_name(dump, catalog, view->list, view->subject));
    if (view->duration != NO_DURATION) {
        output_text(output, ", \"duration_ns\": ");
        output_int(output, view->duration);
    }
    if (*event_detail_name(event)) {
        output_text(output, ", \"detail\": ");
        json_string(output, event_detail_name(event));
    }
    if (event->flags)
        output_text(output,
                    event->flags & EVENT_RESTATED ? ", \"restated\": true" : ", \"derived\": true");
    if (event->kind == EVENT_LOG) {
        log_append_text(g_string_truncate(dump->scratch, 0), catalog->labels[event->id].name,
                        event->args);
        output_text(output, ", \"text\": ");
        json_string(output, dump->scratch->str);
    }
    dump->is_in_arguments = false;
    event_visit_fields(catalog, event, put_json_field, dump);
    output_text(output, dump->is_in_arguments ? "}}" : "}");
}

static bool is_wanted(Dump *dump, const Catalog *catalog, const Event *event,
                      const EventView *view) {
    if (event->kind == EVENT_LOST || (!dump->options->contexts && !dump->options->names))
        return true;
    Shown subject = shown_name(dump, catalog, view->list, view->subject);
    return subject.is_wanted_name &&
           (shown_name(dump, catalog, LIST_CONTEXTS, view->actor).is_wanted_context ||
            shown_name(dump, catalog, LIST_LANES, event->lane).is_wanted_context ||
            (view->list == LIST_CONTEXTS && subject.is_wanted_context));
}

static void put_event(void *data, const Machine *machine, const Event *event) {
    Dump *dump = data;
    if (event->time < dump->options->since || event->time > dump->options->until)
        return;
    EventView view = event_view(machine, event);
    if (!is_wanted(dump, machine->catalog, event, &view))
        return;
    (dump->options->is_json ? put_json : put_text)(dump, machine->catalog, event, &view);
    dump->has_written = true;
}

bool dump_trace(Trace *trace, const DumpOptions *options, Output *output) {
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) printable = g_string_new(NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    Dump dump = {.options = options,
                 .output = output,
                 .texts = texts,
                 .scratch = scratch,
                 .printable = printable};
    for (int list = 0; list < LISTS; list++)
        dump.shown[list] = per_id_new(Shown);
    dump.has_cores = catalog_count_cores(trace->catalog) > 0;
    uint64_t kinds = KIND_BIT(EVENT_LOST);
    for (int kind = 0; kind < EVENT_KINDS; kind++) {
        prepare(&dump, event_shapes[kind].name, &dump.kinds[kind]);
        if (!options->kinds || text_matches_any(options->kinds, event_shapes[kind].name))
            kinds |= KIND_BIT(kind);
    }
    if (kinds & KIND_BIT(EVENT_COUNTER)) /* TKS_COUNTER makes either, by its value's type */
        kinds |= KIND_BIT(EVENT_GAUGE);

    g_autoptr(Machine) machine = machine_new(trace->catalog);
    machine_observe(machine, (Observer){.data = &dump, .kinds = kinds, .on_event = put_event});
    output_text(output, options->is_json ? "{\"events\": [" : "");
    const Event *events = NULL;
    for (size_t count; !output->error && (!machine->is_started || machine->now <= options->until) &&
                       (count = trace_next(trace, &events));)
        machine_feed(machine, events, count);
    output_text(output, options->is_json ? "\n]}\n" : "");
    for (int list = 0; list < LISTS; list++)
        g_array_unref(dump.shown[list]);
    return machine->is_started;
}
