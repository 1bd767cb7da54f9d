/* Other people's Chrome traces against the figures worked out for them. */
#include "read/chrome/microseconds.h"
#include "read/chrome/parser.h"
#include "reading.h"

#include <inttypes.h>

typedef struct {
    Figures *figures;
    int64_t phases[128];
    GHashTable *flows;   /* key -> the name of the slice that it is at */
    GHashTable *waiting; /* lane -> the name of the slice whose flow ends at the next one */
    GString *edges;
} Tally;

static void on_element(void *data, const Element *element) {
    Tally *tally = data;
    if (element->section != SECTION_EVENTS)
        return;
    char phase = element->members[MEMBER_PHASE].text[0];
    int64_t time = 0;
    tally->phases[phase & 0x7F]++;
    if (phase != 'M' && microseconds_to_ns(element->members[MEMBER_TIME], &time))
        figures_add(tally->figures, "file", "timed_events", 1);
}

static void measure_elements(const char *path, Tally *tally) {
    g_autoptr(Input) input = input_open(path, NULL);
    g_autoptr(GBytes) text = text_of_input(input, NULL);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(GString) list = g_string_new(NULL);
    assert_true(parser_run(text, input, catalog, on_element, tally, NULL));
    assert_int_equal(catalog->problem_count,
                     strstr(path, "fuchsia") != NULL); /* systemTraceEvents */
    for (int phase = 0; phase < 128; phase++)
        if (tally->phases[phase])
            g_string_append_printf(list, "%s%c=%" PRId64, list->len ? ";" : "", phase,
                                   tally->phases[phase]);
    figures_set(tally->figures, "file", "phases", list->str);
}

static void add_edge(Tally *tally, const char *from, const char *to) {
    if (from && tally->edges->len < 100)
        g_string_append_printf(tally->edges, "%s%s>%s", tally->edges->len ? ";" : "", from, to);
}

/* A flow is at the slice that is open, or else at the next to begin. */
static void follow_flow(Tally *tally, const Machine *machine, const Event *event) {
    const ContextState *stack = machine_stack(machine, event->lane, machine_actor(machine, event));
    void *key = GSIZE_TO_POINTER(event->value);
    char *from = g_hash_table_lookup(tally->flows, key);
    if (!stack->depth) {
        g_hash_table_insert(tally->waiting, GUINT_TO_POINTER(event->lane), from);
        return;
    }
    const char *here = machine->catalog->labels[stack->spans[stack->depth - 1].label].name;
    add_edge(tally, from, here);
    g_hash_table_insert(tally->flows, key, (char *)here);
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    Tally *tally = data;
    if (!event->flags) {
        figures_bound(tally->figures, "file", "first_ts_ns", event->time, true);
        figures_bound(tally->figures, "file", "last_ts_ns", event->time, false);
    }
    if (event->kind == EVENT_FLOW) {
        follow_flow(tally, machine, event);
    } else if (event->kind == EVENT_SPAN_BEGIN) {
        add_edge(tally, g_hash_table_lookup(tally->waiting, GUINT_TO_POINTER(event->lane)),
                 machine->catalog->labels[event->id].name);
        g_hash_table_remove(tally->waiting, GUINT_TO_POINTER(event->lane));
    }
}

static void on_span(void *data, const Machine *machine, const Span *span) {
    Figures *figures = ((Tally *)data)->figures;
    g_autofree char *name = g_strconcat("name:", machine->catalog->labels[span->label].name, NULL);
    bool is_whole = span->outcome == OUTCOME_COMPLETE;
    figures_add(figures, "file", is_whole ? "closed_slices" : "open_begins", 1);
    figures_add(figures, name, "count", is_whole);
    figures_add(figures, name, "total_ns", is_whole ? span->end - span->begin : 0);
    figures_bound(figures, name, "total_ms_truncated",
                  figures_get(figures, name, "total_ns") / 1000000, false);
}

static void measure(const char *path, Figures *figures) {
    g_autoptr(GHashTable) flows = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) edges = g_string_new(NULL);
    Tally tally = {.figures = figures, .flows = flows, .waiting = waiting, .edges = edges};
    measure_elements(path, &tally);
    g_autoptr(Trace) trace = OPEN(NULL, path);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    machine_observe(
        machine,
        (Observer){.data = &tally, .kinds = ALL_KINDS, .on_event = on_event, .on_span = on_span});
    machine_run(machine, trace);
    figures_add(figures, "file", "events", machine->events);
    figures_add(figures, "file", "threads", trace->catalog->counts[LIST_LANES] - 1);
    figures_add(figures, "file", "stray_ends",
                tally.phases['F'] ? 0 : machine->unmatched_ends.count);
    figures_set(figures, "file", "flow_edges", edges->str);
    /* These describe the file, and are not read from it. */
    figures_set(figures, "file", "strict_json", FIGURE_UNKNOWABLE);
    figures_set(figures, "file", "time_unit", FIGURE_UNKNOWABLE);
}

TEST(every_file_gives_its_figures) {
    assert_corpus_figures("chrome-json", measure);
}

TEST(a_v8_profile_gives_samples_with_call_stacks) {
    g_autoptr(Trace) trace = OPEN(NULL, corpus_path("chrome-json/chrome141-devtools.json"));
    g_autofree char *story = story_of(trace);
    assert_contains(story, "336044007662000 sample (program) *\n336044007889000 sample (program)");
    const Call *last = &trace->catalog->calls[trace->catalog->counts[LIST_CALLS] - 1];
    assert_int_not_equal(last->caller, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_gives_its_figures),
        cmocka_unit_test(a_v8_profile_gives_samples_with_call_stacks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
