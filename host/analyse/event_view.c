#include "analyse/event_view.h"

#include "base/text.h"
#include "trace/log_text.h"

EventView event_view(const Machine *machine, const Event *event) {
    const LaneState *lane = &machine->lanes[event->lane];
    EventView view = {lane->actor, event_shapes[event->kind].id, event->id, NO_DURATION};
    if (event->kind == EVENT_SPAN_END) {
        const ContextState *stack = machine_stack(machine, event->lane, lane->actor);
        const OpenSpan *open = stack->depth ? &stack->spans[stack->depth - 1] : NULL;
        if (open && (!event->id || event->id == open->label)) {
            view.subject = open->label;
            view.duration =
                open->outcome != OUTCOME_NO_BEGIN ? event->time - open->begin : NO_DURATION;
        }
    } else if (event->kind == EVENT_ISR_EXIT && lane->interrupt_depth &&
               (!event->id || event->id == lane->actor)) {
        const OpenInterrupt *open = &lane->interrupts[lane->interrupt_depth - 1];
        view.subject = open->context;
        view.duration = open->is_timed ? event->time - open->begin : NO_DURATION;
    } else if ((event->kind == EVENT_BLOCK || event->kind == EVENT_EXIT) && !event->id) {
        view.subject = lane->last_task;
    }
    return view;
}

static bool has_value(const Event *event) {
    bool has_level = event->kind == EVENT_PUT || event->kind == EVENT_GET;
    return event_shapes[event->kind].value_name && !(has_level && event->value == LEVEL_UNKNOWN) &&
           !(event->kind == EVENT_LOST && !event->value);
}

void event_visit_fields(const Catalog *catalog, const Event *event, FieldVisitor *visit,
                        void *data) {
    const EventShape *shape = &event_shapes[event->kind];
    if (has_value(event)) {
        ArgType type =
            event->kind == EVENT_ALLOC || event->kind == EVENT_FREE ? ARG_POINTER : ARG_INT;
        visit(data,
              &(Arg){event->kind == EVENT_GAUGE ? ARG_REAL : type, shape->value_name,
                     .value = event->value},
              false);
    }
    if (shape->other_name && shape->other == LIST_NONE)
        visit(data, &(Arg){ARG_INT, shape->other_name, .value = event->other}, false);
    else if (shape->other_name && event->other)
        visit(data,
              &(Arg){ARG_TEXT, shape->other_name,
                     .text = catalog_name(catalog, shape->other, event->other)},
              false);
    if (!event->args || event->kind == EVENT_LOG)
        return;
    Arg arg;
    for (ArgCursor at = args_first(event->args); args_next(&at, &arg);)
        visit(data, &arg, true);
}

typedef struct {
    GString *text;
    size_t start;
} Words;

static GString *next_word(const Words *words) {
    return words->text->len > words->start ? g_string_append_c(words->text, ' ') : words->text;
}

static void append_field(void *words, const Arg *field, G_GNUC_UNUSED bool is_argument) {
    GString *text = next_word(words);
    if (text_append_until(text, field->key, 0) != field->key)
        g_string_append_c(text, '=');
    arg_append_value(text, field);
}

void event_append_details(GString *text, const Catalog *catalog, const Event *event) {
    Words words = {text, text->len};
    text_append_until(text, event_detail_name(event), 0);
    if (event->kind == EVENT_LOG)
        log_append_text(text_append(text, ": ", 2), catalog->labels[event->id].name, event->args);
    event_visit_fields(catalog, event, append_field, &words);
    if (event->flags & EVENT_RESTATED)
        g_string_append(next_word(&words), "(restated)");
}
