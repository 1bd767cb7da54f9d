#include "analyse/span_filter.h"

#include "analyse/span_stacks.h"
#include "base/text.h"
#include "trace/counts.h"

enum {
    NAME_IS_JUDGED = 1,
    NAME_IS_WITHIN = 2,
    NAME_IS_SKIPPED = 4
};

typedef struct {
    uint64_t number; /* of its begin, among all events */
    int depth;       /* of kept spans, down to it */
    bool is_within, is_kept;
    GArray *counts; /* the numbers of its counts, if it has any */
} Pending;

typedef struct {
    Source source;
    Trace *whole;
    GArray *dropped; /* uint64_t: a bit for each event */
    uint64_t number; /* of the first event of the present batch */
    GArray *kept;    /* Event */
} Filtered;

typedef struct {
    SpanFilter filter;
    Filtered *filtered;
    SpanStacks stacks;
    GArray *names; /* uint8_t for each label */
    const Event *batch;
    uint64_t last_end;
} Judge;

static uint64_t *word_of(Filtered *filtered, uint64_t number) {
    return per_id(filtered->dropped, uint64_t, (uint32_t)(number / 64));
}

static void drop(Judge *judge, uint64_t number) {
    *word_of(judge->filtered, number) |= UINT64_C(1) << number % 64;
}

static uint8_t judge_name(Judge *judge, const Catalog *catalog, Id label) {
    uint8_t *verdict = per_id(judge->names, uint8_t, label);
    const char *name = catalog->labels[label].name;
    if (!*verdict)
        *verdict = NAME_IS_JUDGED |
                   (text_matches_any(judge->filter.within, name) ? NAME_IS_WITHIN : 0) |
                   (text_matches_any(judge->filter.skip, name) ? NAME_IS_SKIPPED : 0);
    return *verdict;
}

static Pending begin_span(const Judge *judge, Pending outer, uint8_t name, uint64_t number) {
    Pending span = {number, outer.depth, .is_within = outer.is_within || name & NAME_IS_WITHIN};
    span.is_kept = span.is_within && !(name & NAME_IS_SKIPPED) &&
                   (!judge->filter.max_depth || outer.depth < judge->filter.max_depth);
    span.depth += span.is_kept;
    return span;
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    Judge *judge = data;
    uint64_t number = judge->filtered->number + (uint64_t)(event - judge->batch);
    GArray *stack = span_stack_of_event(&judge->stacks, machine, event);
    Pending outside = {.is_within = !judge->filter.within};
    Pending *outer = stack->len ? span_stack_top(stack, Pending) : &outside;
    if (event->kind == EVENT_SPAN_END) {
        judge->last_end = number;
    } else if (event->kind == EVENT_SPAN_BEGIN) {
        Pending span =
            begin_span(judge, *outer, judge_name(judge, machine->catalog, event->id), number);
        g_array_append_val(stack, span);
    } else if (event->kind == EVENT_SAMPLE && !outer->is_within) {
        drop(judge, number);
    } else if (stack->len && event_is_count(machine->catalog, event)) {
        outer->counts = outer->counts ? outer->counts : g_array_new(false, false, sizeof number);
        g_array_append_val(outer->counts, number);
    }
}

static void on_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    Judge *judge = data;
    GArray *stack = span_stack_of(&judge->stacks, span->lane, span->context);
    Pending pending = g_array_index(stack, Pending, span->depth);
    g_autoptr(GArray) counts = pending.counts;
    g_array_remove_index(stack, span->depth);
    bool is_complete = span->outcome == OUTCOME_COMPLETE;
    if (pending.is_kept && !(is_complete && span->end - span->begin < judge->filter.min_ns))
        return;
    drop(judge, pending.number);
    if (is_complete || span->outcome == OUTCOME_NO_BEGIN)
        drop(judge, judge->last_end);
    for (guint i = 0; counts && i < counts->len; i++)
        drop(judge, g_array_index(counts, uint64_t, i));
}

static void warn_of_unknown_names(Catalog *catalog, char **patterns) {
    for (; patterns && *patterns; patterns++) {
        Id id = 1;
        while (id < catalog->counts[LIST_LABELS] &&
               !text_matches(*patterns, catalog->labels[id].name))
            id++;
        if (id == catalog->counts[LIST_LABELS])
            catalog_warn(catalog, "no span or function is named '%s'", *patterns);
    }
}

static void judge_all(Filtered *filtered, SpanFilter filter) {
    g_autoptr(GArray) names = per_id_new(uint8_t);
    Judge judge = {filter, filtered, span_stacks_new(sizeof(Pending)), .names = names};
    g_autoptr(Machine) machine = machine_new(filtered->whole->catalog);
    machine_observe(machine,
                    (Observer){.data = &judge,
                               .kinds = KIND_BIT(EVENT_SPAN_BEGIN) | KIND_BIT(EVENT_SPAN_END) |
                                        KIND_BIT(EVENT_SAMPLE) | KIND_BIT(EVENT_META),
                               .on_event = on_event,
                               .on_span = on_span});
    for (size_t count; (count = trace_next(filtered->whole, &judge.batch));
         filtered->number += count)
        machine_feed(machine, judge.batch, count);
    machine_finish(machine);
    span_stacks_clear(&judge.stacks);
}

static size_t next(Source *source, Event **events) {
    Filtered *filtered = (Filtered *)source;
    const Event *batch;
    size_t kept = 0;
    for (size_t count; !kept && (count = trace_next(filtered->whole, &batch));) {
        g_array_set_size(filtered->kept, (guint)count);
        *events = (Event *)(void *)filtered->kept->data;
        for (size_t i = 0; i < count; i++, filtered->number++)
            if (!(*word_of(filtered, filtered->number) >> filtered->number % 64 & 1))
                (*events)[kept++] = batch[i];
    }
    return kept;
}

/* Events go by their numbers, which only the start gives. */
static void seek(Source *source, G_GNUC_UNUSED int64_t time) {
    Filtered *filtered = (Filtered *)source;
    g_autoptr(GError) error = NULL;
    filtered->number = 0;
    if (!trace_seek(filtered->whole, TRACE_START, &error))
        catalog_damage(filtered->whole->catalog, "%s", error->message);
}

static void close_filtered(Source *source) {
    Filtered *filtered = (Filtered *)source;
    g_array_unref(filtered->dropped);
    g_array_unref(filtered->kept);
    trace_free(filtered->whole);
    g_free(filtered);
}

Trace *span_filter_apply(Trace *whole, SpanFilter filter) {
    Filtered *filtered = g_new(Filtered, 1);
    *filtered = (Filtered){.source = {.next = next, .seek = seek, .close = close_filtered},
                           .whole = whole,
                           .dropped = per_id_new(uint64_t),
                           .kept = g_array_new(false, false, sizeof(Event))};
    judge_all(filtered, filter);
    seek(&filtered->source, TRACE_START);
    warn_of_unknown_names(whole->catalog, filter.within);
    warn_of_unknown_names(whole->catalog, filter.skip);
    return trace_over(whole->catalog, &filtered->source);
}
