#include "write/rows.h"

#include "analyse/event_view.h"
#include "analyse/jobs/tracker.h"
#include "base/id_map.h"
#include "base/per_id.h"
#include "trace/log_text.h"
#include "write/args_json.h"

/* The arguments of a span's begin, kept until it ends. */
typedef struct {
    uint8_t *args;
    uint32_t next; /* an outer span with the same key, or the next free entry */
} BeginArgs;

typedef struct {
    const Catalog *catalog;
    RowListener *listener;
    void *data;
    unsigned fields;
    Cell row[FIELDS];
    GArray *begin_args; /* entry 0 is not used */
    IdMap open_spans;   /* span_key() -> the innermost entry */
    uint32_t first_free;
    GByteArray *args;
    GString *json, *text;
    Output *to_json;
    bool has_marked_jobs;
} Rows;

/* The owner is an async span's key, or else from owner_of(). */
static uint64_t span_key(int64_t owner, int64_t begin, Id label, bool is_async) {
    return id_map_mix(id_map_mix(id_map_mix(0, 2 * label + is_async), (uint64_t)owner),
                      (uint64_t)begin);
}

static int64_t owner_of(Id lane, Id context) {
    return context ? (int64_t)context : -(int64_t)lane;
}

static void keep_begin_args(void *data, const Machine *machine, const Event *event) {
    Rows *rows = data;
    if (!event->args || !(rows->fields & FIELD_BIT(FIELD_ARGS)))
        return;
    bool is_async = event->kind == EVENT_ASYNC_BEGIN;
    uint64_t key =
        span_key(is_async ? event->value : owner_of(event->lane, machine_actor(machine, event)),
                 event->time, event->id, is_async);
    uint32_t index = rows->first_free ? rows->first_free : MAX(rows->begin_args->len, 1);
    BeginArgs *kept = per_id(rows->begin_args, BeginArgs, index);
    rows->first_free = kept->next;
    *kept = (BeginArgs){g_memdup2(event->args, args_size(event->args)),
                        id_map_set(&rows->open_spans, key, index)};
}

/* Null if there are none. The caller frees them. */
static uint8_t *take_begin_args(Rows *rows, uint64_t key) {
    uint32_t index = id_map_get(&rows->open_spans, key);
    if (!index)
        return NULL;
    BeginArgs *kept = per_id(rows->begin_args, BeginArgs, index);
    id_map_set(&rows->open_spans, key, kept->next);
    kept->next = rows->first_free;
    rows->first_free = index;
    return g_steal_pointer(&kept->args);
}

static Cell cell_of_args(Rows *rows, const uint8_t *args) {
    if (args_size(args) <= sizeof(uint32_t) || !(rows->fields & FIELD_BIT(FIELD_ARGS)))
        return (Cell){0};
    g_string_truncate(rows->json, 0);
    json_args(rows->to_json, args);
    output_flush(rows->to_json);
    return cell_text(rows->json->str);
}

static Cell cell_of_span_args(Rows *rows, uint64_t key, const uint8_t *end_args) {
    g_autofree uint8_t *begin_args = take_begin_args(rows, key);
    if (!begin_args || !end_args)
        return cell_of_args(rows, begin_args ? begin_args : end_args);
    args_copy(rows->args, begin_args);
    Arg arg;
    for (ArgCursor at = args_first(end_args); args_next(&at, &arg);)
        args_add(rows->args, &arg);
    return cell_of_args(rows, rows->args->data);
}

static Cell cell_of_name(const Rows *rows, List list, Id id) {
    return id ? cell_text(catalog_name(rows->catalog, list, id)) : (Cell){0};
}

/* An incomplete interval has no duration, so that no sum or maximum takes it in by mistake. */
static inline Cell *interval_row(Rows *rows, Id lane, Id context, int64_t begin, int64_t end,
                                 const char *incomplete) {
    Cell *cells = rows->row;
    cells[FIELD_LANE] = cell_of_name(rows, LIST_LANES, lane);
    cells[FIELD_CONTEXT] = cell_of_name(rows, LIST_CONTEXTS, context);
    cells[FIELD_CONTEXT_ID] = cell_if(context, cell_int(context));
    cells[FIELD_START] = cell_int(begin);
    cells[FIELD_END] = cell_int(end);
    cells[FIELD_DURATION] = cell_if(!incomplete, cell_int(end - begin));
    cells[FIELD_INCOMPLETE] = cell_text(incomplete);
    return cells;
}

static void tell(Rows *rows, RowTable table) {
    rows->listener(rows->data, table, rows->row);
}

static void on_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    Rows *rows = data;
    Cell *cells = interval_row(rows, span->lane, span->context, span->begin, span->end,
                               outcome_names[span->outcome]);
    cells[FIELD_NAME] = cell_text(rows->catalog->labels[span->label].name);
    cells[FIELD_SELF] = cell_if(span->outcome == OUTCOME_COMPLETE, cell_int(span->self_ns));
    cells[FIELD_CPU] = cell_if(span->outcome == OUTCOME_COMPLETE, cell_int(span->cpu_ns));
    cells[FIELD_DEPTH] = cell_int(span->depth);
    cells[FIELD_ARGS] = (Cell){0};
    if (rows->open_spans.count || span->end_args)
        cells[FIELD_ARGS] = cell_of_span_args(
            rows, span_key(owner_of(span->lane, span->context), span->begin, span->label, false),
            span->end_args);
    tell(rows, ROWS_SPANS);
}

static void on_async_span(void *data, G_GNUC_UNUSED const Machine *machine, const AsyncSpan *span) {
    Rows *rows = data;
    Cell *cells = interval_row(rows, span->lane, span->context, span->begin, span->end,
                               outcome_names[span->outcome]);
    cells[FIELD_NAME] = cell_text(rows->catalog->labels[span->label].name);
    cells[FIELD_VALUE] = cell_int(span->key);
    cells[FIELD_ARGS] =
        cell_of_span_args(rows, span_key(span->key, span->begin, span->label, true), NULL);
    tell(rows, ROWS_ASYNC_SPANS);
}

static void on_slice(void *data, G_GNUC_UNUSED const Machine *machine, const Slice *slice) {
    if (slice->begin == slice->end)
        return;
    Cell *cells = interval_row(data, slice->lane, slice->context, slice->begin, slice->end, NULL);
    cells[FIELD_KIND] = cell_text(activity_names[slice->activity]);
    tell(data, ROWS_RUNS);
}

static void on_interrupt(void *data, G_GNUC_UNUSED const Machine *machine,
                         const Interrupt *interrupt) {
    Cell *cells = interval_row(data, interrupt->lane, interrupt->context, interrupt->begin,
                               interrupt->end, outcome_names[interrupt->outcome]);
    cells[FIELD_CPU] = cell_if(interrupt->outcome == OUTCOME_COMPLETE, cell_int(interrupt->cpu_ns));
    cells[FIELD_DEPTH] = cell_int(interrupt->depth);
    tell(data, ROWS_INTERRUPTS);
}

static const char *name_of_wait(const Status *status) {
    static const char *const causes[WAIT_CAUSES] = {"blocked",   "sleeping", "blocked",
                                                    "suspended", "blocked",  "done"};
    if (status->state == STATE_BLOCKED)
        return causes[status->cause];
    return status->is_woken ? "woken" : status->is_timed ? "preempted" : "ready";
}

static void on_state(void *data, const Machine *machine, Id context, const Status *before,
                     const Status *after) {
    if ((before->state != STATE_READY && before->state != STATE_BLOCKED) ||
        machine->catalog->contexts[context].kind == CONTEXT_IDLE)
        return;
    Outcome outcome = before->is_timed ? OUTCOME_COMPLETE : OUTCOME_NO_BEGIN;
    if (!after->is_timed)
        outcome = machine->is_finishing ? OUTCOME_UNFINISHED : OUTCOME_LOST;
    if (outcome != OUTCOME_COMPLETE && before->since == after->since)
        return;
    Cell *cells =
        interval_row(data, 0, context, before->since, after->since, outcome_names[outcome]);
    cells[FIELD_KIND] = cell_text(name_of_wait(before));
    cells[FIELD_NAME] = cell_of_name(data, LIST_OBJECTS, before->object);
    cells[FIELD_DETAIL] = cell_of_name(data, LIST_CONTEXTS,
                                       before->state == STATE_READY ? before->waker : after->waker);
    tell(data, ROWS_WAITS);
}

static void on_instance(void *data, G_GNUC_UNUSED const Machine *machine,
                        const Instance *instance) {
    Rows *rows = data;
    if (!instance->job && rows->has_marked_jobs)
        return;
    Cell *cells = interval_row(rows, instance->lane, instance->context, instance->release,
                               instance->end, fate_names[instance->fate]);
    cells[FIELD_NAME] = cell_text(instance_name(rows->catalog, instance));
    cells[FIELD_KIND] = cell_text(!instance->job                                ? "task"
                                  : rows->catalog->jobs[instance->job].is_frame ? "frame"
                                                                                : "job");
    cells[FIELD_VALUE] = cell_int(instance->number);
    cells[FIELD_BEGIN] = cell_if(instance->begin != NOT_BEGUN, cell_int(instance->begin));
    cells[FIELD_CPU] = cell_if(instance->fate == FATE_DONE, cell_int(instance->usage.net_ns));
    cells[FIELD_DEADLINE] =
        cell_if(instance->contract.deadline, cell_int(instance->contract.deadline));
    cells[FIELD_MISSED] = cell_int(instance_is_miss(instance) ? instance->count : 0);
    tell(rows, ROWS_JOBS);
}

static void on_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    Cell *cells = interval_row(data, gap->lane, 0, gap->begin, gap->end, NULL);
    cells[FIELD_VALUE] = cell_if(gap->events, cell_int(gap->events));
    cells[FIELD_KIND] = cell_text(event_shapes[EVENT_LOST].details[gap->cause]);
    tell(data, ROWS_GAPS);
}

static void take_field(void *data, const Arg *field, bool is_argument) {
    Rows *rows = data;
    if (is_argument || field->type == ARG_TEXT || rows->row[FIELD_VALUE].content)
        args_add(rows->args, field);
    else
        rows->row[FIELD_VALUE] =
            field->type == ARG_REAL ? cell_real(field->real) : cell_int(field->value);
}

static void on_point(void *data, const Machine *machine, const Event *event) {
    Rows *rows = data;
    if (event->flags & EVENT_RESTATED)
        return;
    EventView view = event_view(machine, event);
    Cell *cells = interval_row(rows, event->lane, view.actor, event->time, event->time, NULL);
    cells[FIELD_KIND] = cell_text(event_shapes[event->kind].name);
    cells[FIELD_NAME] = cell_of_name(rows, view.list, view.subject);
    cells[FIELD_VALUE] = (Cell){0};
    if (event->kind == EVENT_LOG && rows->fields & FIELD_BIT(FIELD_VALUE)) {
        log_append_text(g_string_truncate(rows->text, 0), rows->catalog->labels[event->id].name,
                        event->args);
        cells[FIELD_VALUE] = cell_text(rows->text->str);
    }
    const char *detail = event_detail_name(event);
    cells[FIELD_DETAIL] = cell_text(*detail ? detail : NULL);
    args_reset(rows->args);
    event_visit_fields(rows->catalog, event, take_field, rows);
    cells[FIELD_ARGS] = cell_of_args(rows, rows->args->data);
    tell(rows, ROWS_EVENTS);
}

static void tell_contexts(Rows *rows) {
    Cell *cells = rows->row;
    for (Id id = 1; id < rows->catalog->counts[LIST_CONTEXTS]; id++) {
        const Context *context = &rows->catalog->contexts[id];
        cells[FIELD_NAME] = cell_text(context->name);
        cells[FIELD_KIND] = cell_text(context_kind_names[context->kind]);
        cells[FIELD_VALUE] =
            cell_if(context->priority != PRIORITY_UNKNOWN, cell_int(context->priority));
        cells[FIELD_DETAIL] = cell_if(context->process_name && *context->process_name,
                                      cell_text(context->process_name));
        cells[FIELD_CONTEXT_ID] = cell_int(id);
        cells[FIELD_HANDLE] = cell_int((int64_t)context->handle);
        tell(rows, ROWS_CONTEXTS);
    }
}

static void tell_fact(Rows *rows, const char *name, Cell value) {
    rows->row[FIELD_NAME] = cell_text(name);
    rows->row[FIELD_VALUE] = value;
    tell(rows, ROWS_FACTS);
}

static void tell_facts(Rows *rows, const Export *export) {
    const Machine *machine = export->machine;
    tell_fact(rows, "start_ns", cell_int(machine->start));
    tell_fact(rows, "duration_ns", cell_int(machine->now - machine->start));
    tell_fact(rows, "events", cell_int(machine->events));
    tell_fact(rows, "lost_events", cell_int(export->lost_events));
    for (guint i = 0; i < rows->catalog->facts->len; i++) {
        const Fact *fact = &g_array_index(rows->catalog->facts, Fact, i);
        tell_fact(rows, fact->key, cell_text(fact->value));
    }
}

static void observe(Rows *rows, Machine *machine, unsigned tables) {
    const Observer observers[ROW_TABLES] = {
        [ROWS_SPANS] = {.kinds = KIND_BIT(EVENT_SPAN_BEGIN),
                        .on_event = keep_begin_args,
                        .on_span = on_span},
        [ROWS_ASYNC_SPANS] = {.kinds = KIND_BIT(EVENT_ASYNC_BEGIN),
                              .on_event = keep_begin_args,
                              .on_async_span = on_async_span},
        [ROWS_RUNS] = {.on_slice = on_slice},
        [ROWS_INTERRUPTS] = {.on_interrupt = on_interrupt},
        [ROWS_WAITS] = {.on_state = on_state},
        [ROWS_EVENTS] = {.kinds = ~(ROWS_KINDS_WITHOUT_ARGS | KIND_BIT(EVENT_SPAN_BEGIN) |
                                    KIND_BIT(EVENT_SPAN_END) | KIND_BIT(EVENT_ASYNC_BEGIN)),
                         .on_event = on_point},
        [ROWS_GAPS] = {.on_gap = on_gap}};
    for (int table = 0; table < ROW_TABLES; table++) {
        Observer observer = observers[table];
        observer.data = rows;
        if (tables & 1U << table)
            machine_observe(machine, observer);
    }
}

void rows_produce(Export *export, unsigned tables, unsigned fields, RowListener *listener,
                  void *data) {
    g_autoptr(GArray) begin_args = per_id_new(BeginArgs);
    g_autoptr(GByteArray) args = g_byte_array_new();
    g_autoptr(GString) json = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Output) to_json = output_to_string(json);
    Rows rows = {export->catalog, listener, data, fields, .begin_args = begin_args,
                 .args = args,    json,     text, to_json};
    rows.has_marked_jobs = export->catalog->counts[LIST_JOBS] > 1;
    observe(&rows, export->machine, tables);
    g_autoptr(JobTracker) jobs = tables & 1U << ROWS_JOBS
                                     ? job_tracker_start(export->machine, NULL, on_instance, &rows)
                                     : NULL;
    if (jobs && !rows.has_marked_jobs)
        job_tracker_follow(jobs, "*");
    EXPORT_PREFETCH(export, LIST_LABELS, export->catalog->labels, name);
    EXPORT_PREFETCH(export, LIST_CONTEXTS, export->catalog->contexts, name);
    export_run(export);
    if (jobs)
        job_tracker_finish(jobs, export->machine);
    if (tables & 1U << ROWS_CONTEXTS)
        tell_contexts(&rows);
    if (tables & 1U << ROWS_FACTS)
        tell_facts(&rows, export);
    id_map_clear(&rows.open_spans);
}
