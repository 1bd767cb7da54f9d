#include "analyse/explain/moment.h"

#include "analyse/explain/ledger.h"
#include "analyse/explain/story.h"
#include "analyse/figures.h"
#include "base/per_id.h"

enum {
    SPANS_SHOWN = 4, /* the innermost */
    CHAIN_LIMIT = 16,
    LANES_TOLD = 8,
    STORM_ENTRIES = 50,
    BUSY_DIVISOR = 10
};

static void run_for(Machine *machine, Trace *trace, int64_t left) {
    const Event *events = NULL;
    for (size_t count; left > 0 && (count = trace_next(trace, &events)); left -= (int64_t)count)
        machine_feed(machine, events, MIN(count, (size_t)left));
}

/* Interrupts on one lane that left less time between them than they took. */
typedef struct {
    Id context; /* of the last */
    int64_t count, begin, end;
} Burst;

static void follow_bursts(void *bursts, G_GNUC_UNUSED const Machine *machine,
                          const Interrupt *interrupt) {
    Burst *burst = per_id(bursts, Burst, interrupt->lane);
    if (interrupt->depth)
        return;
    if (!burst->count || interrupt->begin - burst->end > interrupt->end - interrupt->begin)
        *burst = (Burst){.begin = interrupt->begin};
    *burst = (Burst){interrupt->context, burst->count + 1, burst->begin, interrupt->end};
}

/* The code before a kernel's first switch never runs again, and has no word of blocking. */
static bool is_start_up(const Machine *machine, Id id) {
    const Context *context = &machine->catalog->contexts[id];
    const ContextState *state = &machine->contexts[id];
    return state->status.state == STATE_READY && state->runs == 1 && !context->handle &&
           context->priority == PRIORITY_UNKNOWN && g_str_has_prefix(context->name, "main");
}

static const char *phrase_since(const Story *story, int64_t ns, bool is_timed) {
    return phrase(story, "%s%s", is_timed ? "" : "at least ", phrase_time(story, ns));
}

static const char *phrase_task(const Story *story, const Machine *machine, Id task) {
    return phrase_context(story, task, machine_priority(machine, task));
}

static const char *phrase_innermost(const Story *story, const ContextState *state) {
    if (!state->depth)
        return "";
    return phrase(story, ", in %s", phrase_span(story, state->spans[state->depth - 1].label));
}

static void tell_lane(const Story *story, const Machine *machine, Id id, const Burst *burst,
                      GString *text) {
    const LaneState *lane = &machine->lanes[id];
    const ContextState *task = &machine->contexts[lane->task];
    const char *since =
        phrase_since(story, machine->now - task->status.since, task->status.is_timed);
    g_string_append_printf(text, " On %s, ", story->catalog->lanes[id].name);
    if (!lane->task)
        g_string_append(text, "no known task was running");
    else if (story->catalog->contexts[lane->task].kind == CONTEXT_IDLE)
        g_string_append_printf(text, "no task had run for %s", since);
    else
        g_string_append_printf(text, "%s had been running for %s%s",
                               phrase_task(story, machine, lane->task), since,
                               phrase_innermost(story, task));
    if (burst->count >= STORM_ENTRIES &&
        machine->now - burst->end < (burst->end - burst->begin) / STORM_ENTRIES) {
        g_string_append_printf(
            text, "; interrupt %s had been firing without a pause, %s times in %s",
            story->catalog->contexts[burst->context].name, units_count(burst->count).text,
            phrase_time(story, burst->end - burst->begin));
    } else if (lane->interrupt_depth) {
        const OpenInterrupt *top = &lane->interrupts[lane->interrupt_depth - 1];
        g_string_append_printf(text, "; interrupt %s had not returned%s",
                               story->catalog->contexts[top->context].name,
                               phrase_innermost(story, &machine->contexts[top->context]));
    }
    g_string_append_c(text, '.');
}

static Id holder_awaited(const Machine *machine, Id task) {
    const Status *status = &machine->contexts[task].status;
    bool waits = status->state == STATE_BLOCKED || status->state == STATE_SPINNING;
    return waits ? machine_holder(machine, status->object) : 0;
}

static bool is_deadlocked(const Machine *machine, Id task) {
    Id holder = holder_awaited(machine, task);
    for (int length = 1; holder && holder != task && length < CHAIN_LIMIT; length++)
        holder = holder_awaited(machine, holder);
    return holder == task;
}

static void tell_deadlock(const Story *story, const Machine *machine, GString *text) {
    Id first = 1;
    while (first < machine->context_count && !is_deadlocked(machine, first))
        first++;
    if (first == machine->context_count)
        return;
    g_string_append_printf(text, " Deadlock: %s", phrase_name(story, first));
    Id task = first;
    do {
        g_string_append_printf(text, "%s was waiting for %s, held by %s",
                               task == first ? "" : ", which",
                               phrase_object(story, machine->contexts[task].status.object),
                               phrase_name(story, holder_awaited(machine, task)));
        task = holder_awaited(machine, task);
    } while (task != first);
    g_string_append_c(text, '.');
}

/* A task that is ready and does not run is what a watchdog most often notices. */
static void tell_longest_ready(const Story *story, const Machine *machine, GString *text) {
    Id longest = 0;
    for (Id id = 1; id < machine->context_count; id++) {
        const Status *status = &machine->contexts[id].status;
        if (status->state == STATE_READY && story->catalog->contexts[id].kind != CONTEXT_IDLE &&
            !is_start_up(machine, id) &&
            status->since < (longest ? machine->contexts[longest].status.since : machine->now))
            longest = id;
    }
    const Status *status = &machine->contexts[longest].status;
    if (longest)
        g_string_append_printf(text, " %s had been ready to run for %s.",
                               phrase_task(story, machine, longest),
                               phrase_since(story, machine->now - status->since, status->is_timed));
}

/* The end of the last gap, and each context's processor time by then. */
typedef struct {
    int64_t since;
    GArray *cpu_ns;
} Stretch;

static void start_stretch(void *data, const Machine *machine, const Gap *gap) {
    Stretch *stretch = data;
    stretch->since = gap->end;
    for (Id id = 1; id < machine->context_count; id++)
        *per_id(stretch->cpu_ns, int64_t, id) = machine_cpu_ns(machine, id);
}

/* One moment does not show tasks that take turns, or an interrupt that leaves little room. */
static void tell_busiest(const Story *story, const Machine *machine, const Stretch *stretch,
                         GString *text) {
    int64_t length = machine->now - MAX(stretch->since, machine->start);
    const char *list = "";
    for (Id id = 1; id < machine->context_count && length > 0; id++) {
        int64_t ns = machine_cpu_ns(machine, id) - *per_id(stretch->cpu_ns, int64_t, id);
        if (ns > length / BUSY_DIVISOR && story->catalog->contexts[id].kind != CONTEXT_IDLE)
            list = phrase(story, "%s%s%s %.0f%%", list, *list ? ", " : "", phrase_name(story, id),
                          100.0 * (double)ns / (double)length);
    }
    if (*list)
        g_string_append_printf(text, " Busiest in its last %s: %s.", phrase_time(story, length),
                               list);
}

static const char *phrase_occasion(const Story *story, const Machine *machine, bool is_reset) {
    const Topic *topic = story->topic;
    const char *moment = phrase_moment(story, machine->now);
    if (!topic->name)
        return phrase(story, "The last event%s is at %s.", is_reset ? " before the reset" : "",
                      moment);
    return phrase(story,
                  "%s missed its deadline, by the target's count. It is silent in the part of the "
                  "trace that leads up to %s, when the target told of that.",
                  topic->name, moment);
}

static void add_summary(const Story *story, const Machine *machine, bool is_reset, GArray *bursts,
                        const Stretch *stretch, Document *document) {
    static const Column columns[] = {{"end_ns", NULL, CELL_MOMENT},
                                     {"reset", NULL, CELL_BOOL},
                                     {"job", NULL, CELL_TEXT},
                                     {"missed", NULL, CELL_BOOL},
                                     {0}};
    TABLE_ROW(document_record(document, "", NULL, columns), cell_int(machine->now),
              cell_int(is_reset), cell_text(story->topic->name),
              cell_if(story->topic->name, cell_int(true)));
    g_autoptr(GString) text = g_string_new(phrase_occasion(story, machine, is_reset));
    if (story->topic->name)
        tell_busiest(story, machine, stretch, text);
    g_autofree char *failure = catalog_failure(story->catalog);
    if (failure)
        g_string_append_printf(text, " The program %s.", failure);
    tell_deadlock(story, machine, text);
    int told = 0;
    for (Id id = 1; id < machine->lane_count; id++)
        if (machine->lanes[id].is_core && machine->lanes[id].is_open && told++ < LANES_TOLD)
            tell_lane(story, machine, id, per_id(bursts, Burst, id), text);
    tell_longest_ready(story, machine, text);
    document_paragraph(document, "summary", story->topic->name ? TONE_BAD : TONE_PLAIN, "%s",
                       text->str);
    if (is_reset && !g_strcmp0(catalog_fact(story->catalog, "mode"), "stream") &&
        !catalog_fact(story->catalog, FACT_RECOVERED))
        document_paragraph(document, NULL, TONE_WARNING,
                           "A stream is sent late, and not at all during a hang, so the cause may "
                           "have come after this. Call tks_recover at boot to send the rest.");
}

static const char *phrase_state(const Story *story, const Machine *machine, Id context) {
    const Status *status = &machine->contexts[context].status;
    Part wait = {.key = {.kind = status->cause == WAIT_SLEEP ? PART_SLEEP : PART_BLOCKING,
                         .nuance = wait_nuance(status),
                         .by = status->object,
                         .holder = holder_awaited(machine, context)}};
    if (status->state == STATE_BLOCKED || status->state == STATE_SPINNING)
        return phrase_part(story, &wait);
    return status->state == STATE_RUNNING ? "running"
           : status->state == STATE_READY ? "ready"
                                          : NULL;
}

static const char *phrase_spans(const Story *story, const ContextState *state) {
    const char *path = state->depth > SPANS_SHOWN ? "…" : "";
    for (uint32_t i = state->depth - MIN(state->depth, SPANS_SHOWN); i < state->depth; i++)
        path = phrase(story, "%s%s%s", path, *path ? " > " : "",
                      story->catalog->labels[state->spans[i].label].name);
    return path;
}

static void add_contexts(const Story *story, const Machine *machine, Document *document) {
    /* clang-format off */
    static const Column columns[] = {
        {"name", "who", CELL_TEXT}, {"priority", "priority", CELL_NUMBER},
        {"state", "state", CELL_TEXT}, {"state_ns", NULL, CELL_TIME}, {NULL, "for", CELL_COUNT},
        {"spans", "inside", CELL_TEXT}, {NULL, "source", CELL_TEXT}, SOURCE_COLUMNS,
        {"rank", NULL, CELL_NUMBER}, {0}};
    /* clang-format on */
    Table *table = document_table(document, "contexts", "", columns);
    for (Id id = 1; id < machine->context_count; id++) {
        const ContextState *state = &machine->contexts[id];
        const Status *status = &state->status;
        const char *words = phrase_state(story, machine, id);
        int32_t priority = machine_priority(machine, id);
        int64_t ns = machine->now - status->since;
        Id span = state->depth ? state->spans[state->depth - 1].label : 0;
        if (story->catalog->contexts[id].kind == CONTEXT_IDLE || is_start_up(machine, id) ||
            (!words && !state->depth))
            continue;
        TABLE_ROW(table, cell_text(phrase_name(story, id)),
                  cell_if(priority != PRIORITY_UNKNOWN, cell_int(priority)), cell_text(words),
                  cell_if(words, cell_int(ns)),
                  cell_if(words, cell_text(phrase_since(story, ns, status->is_timed))),
                  cell_text(phrase_spans(story, state)), cell_text(phrase_source(story, span)),
                  SOURCE_CELLS(&story->catalog->labels[span]),
                  cell_int(RUN_STATES - status->state));
    }
    table_sort(table, "state_ns");
    table_sort(table, "rank");
}

Document *explain_moment(Trace *trace, const Topic *topic, Ending ending, GError **error) {
    if (!trace_seek(trace, TRACE_START, error))
        return NULL;
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(GArray) bursts = per_id_new(Burst);
    machine_observe(machine, (Observer){.data = bursts, .on_interrupt = follow_bursts});
    g_autoptr(GArray) cpu_ns = per_id_new(int64_t);
    Stretch stretch = {INT64_MIN, cpu_ns};
    machine_observe(machine,
                    (Observer){.data = &stretch, .on_gap = topic->name ? start_stretch : NULL});
    run_for(machine, trace, ending.events);
    machine->now = ending.time;
    /* Phrases need a story, and this one has no instance. */
    Ledger ledger = ledger_open(&(Instance){0});
    g_autoptr(Account) account = ledger_close(&ledger);
    g_auto(Story) story = story_open(trace->catalog, topic, account);
    Document *document = document_new();
    add_summary(&story, machine, ending.is_reset, bursts, &stretch, document);
    add_contexts(&story, machine, document);
    return document;
}
