/* Holds exported BTF against the specification's state machines, and against what Trace Compass
 * needs. It shares no code with the writer or the reader. */
#include "write/exports.h"

enum {
    TIME,
    SOURCE,
    SOURCE_INSTANCE,
    TYPE,
    TARGET,
    TARGET_INSTANCE,
    EVENT
};

typedef struct {
    const char *types, *event, *from, *to;
} Transition;

static const Transition transitions[] = {{"T I", "activate", "terminated", "active"},
                                         {"T I", "start", "active", "running"},
                                         {"T I", "preempt", "running", "ready"},
                                         {"T I", "resume", "ready", "running"},
                                         {"T I", "terminate", "running", "terminated"},
                                         {"T", "wait", "running", "waiting"},
                                         {"T", "release", "waiting", "ready"},
                                         {"T", "poll", "running", "polling"},
                                         {"T", "run", "polling", "running"},
                                         {"T", "park", "polling", "parking"},
                                         {"T", "release_parking", "parking", "ready"},
                                         {"R", "start", "terminated", "running"},
                                         {"R", "suspend", "running", "suspended"},
                                         {"R", "resume", "suspended", "running"},
                                         {"R", "terminate", "running", "terminated"},
                                         {"SEM", "lock", "free", "full"},
                                         {"SEM", "unlock", "full", "free"}};

typedef struct {
    GHashTable *states;    /* "name,instance" -> state */
    GHashTable *occupants; /* core -> process */
    GHashTable *types;     /* name -> type */
    int64_t time;
} Checker;

static const char *state_of(Checker *checker, const char *name, const char *instance) {
    g_autofree char *key = g_strjoin(",", name, instance, NULL);
    return g_hash_table_lookup(checker->states, key);
}

static bool holds_a_core(const char *state) {
    return !g_strcmp0(state, "running") || !g_strcmp0(state, "polling");
}

static void check_transition(Checker *checker, char **cells) {
    const Transition *rule = transitions;
    while (rule < transitions + G_N_ELEMENTS(transitions) &&
           !(strstr(rule->types, cells[TYPE]) && g_str_equal(rule->event, cells[EVENT])))
        rule++;
    if (rule == transitions + G_N_ELEMENTS(transitions)) {
        assert_true(strlen(cells[TYPE]) > 1); /* an event of a stimulus, signal or semaphore */
        return;
    }
    const char *before = state_of(checker, cells[TARGET], cells[TARGET_INSTANCE]);
    if (before)
        assert_string_equal(before, rule->from);
    g_hash_table_insert(checker->states,
                        g_strjoin(",", cells[TARGET], cells[TARGET_INSTANCE], NULL),
                        (void *)rule->to);
    if (*cells[TYPE] == 'R') {
        assert_true(holds_a_core(state_of(checker, cells[SOURCE], cells[SOURCE_INSTANCE])));
    } else if (holds_a_core(rule->from) != holds_a_core(rule->to)) {
        assert_true(g_str_has_prefix(cells[SOURCE], "Core_"));
        const char *occupant = g_hash_table_lookup(checker->occupants, cells[SOURCE]);
        assert_ptr_equal(occupant,
                         holds_a_core(rule->from) ? g_intern_string(cells[TARGET]) : NULL);
        g_hash_table_insert(checker->occupants, g_strdup(cells[SOURCE]),
                            holds_a_core(rule->to) ? (void *)g_intern_string(cells[TARGET]) : NULL);
    }
}

static void check_line(Checker *checker, const char *line) {
    g_auto(GStrv) cells = g_strsplit(line, ",", -1);
    assert_in_range(g_strv_length(cells), 7, 8);
    assert_true(
        g_strv_contains((const char *[]){"T", "I", "R", "STI", "SIG", "SEM", NULL}, cells[TYPE]));
    gint64 time = 0;
    assert_true(g_ascii_string_to_signed(cells[TIME], 10, checker->time, INT64_MAX, &time, NULL));
    checker->time = time;
    const char *type = g_hash_table_lookup(checker->types, cells[TARGET]);
    assert_true(!type || g_str_equal(type, cells[TYPE]));
    g_hash_table_insert(checker->types, g_strdup(cells[TARGET]),
                        (void *)g_intern_string(cells[TYPE]));
    if (g_str_equal(cells[TYPE], "T"))
        assert_true(g_str_has_prefix(cells[TARGET], "TASK_") ||
                    g_str_has_prefix(cells[TARGET], "IDLE_"));
    check_transition(checker, cells);
}

static void check_export(Trace *trace) {
    g_autoptr(GHashTable) states = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) occupants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Checker checker = {states, occupants, types, 0};
    g_autofree char *text = read_file(export_as(trace, "btf"));
    assert_true(g_str_has_prefix(text, "#version "));
    char *rest = strstr(text, "#timeScale ns\n");
    assert_non_null(strsep(&rest, "\n"));
    while (*rest)
        check_line(&checker, strsep(&rest, "\n"));
    assert_true(checker.time > 0);
}

TEST(simulated_schedules_follow_the_rules) {
    for (uint32_t seed = 1; seed <= 32; seed++) {
        g_autoptr(Trace) trace = sim_trace(varied_schedule(seed, seed & 8), NULL);
        check_export(trace);
    }
}

TEST(awkward_names_follow_the_rules) {
    g_autoptr(Trace) trace = script_trace(busy_threads, " a,b\r\n\"");
    check_export(trace);
}

enum {
    LEVELS = 1000,
    SWITCHES = 1000
};

static void deep_and_preempted(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id core = catalog_add_lane(catalog, "core", 0), label = catalog_label(catalog, "call", -1);
    Id tasks[] = {catalog_add_context(catalog, CONTEXT_TASK, "deep", 0),
                  catalog_add_context(catalog, CONTEXT_TASK, "other", 0)};
    int64_t time = 0;
    batch_add(batch, EVENT_SWITCH, time++, core, tasks[0]);
    for (int i = 0; i < LEVELS; i++)
        batch_add(batch, EVENT_SPAN_BEGIN, time++, core, label);
    for (int i = 1; i <= SWITCHES; i++)
        batch_add(batch, EVENT_SWITCH, time++, core, tasks[i % 2]);
    for (int i = 0; i < LEVELS; i++)
        batch_add(batch, EVENT_SPAN_END, time++, core, 0);
}

TEST(deep_spans_do_not_multiply_the_lines_of_a_switch) {
    g_autoptr(Trace) trace = script_trace(deep_and_preempted, NULL);
    check_export(trace);
    g_autoptr(Trace) again = open_path(export_as(trace, "btf"));
    g_autoptr(Json) report = json_of_report(again);
    assert_in_range(json_int(report, "events"), 1, 70 * SWITCHES);
    assert_int_equal(json_int(json_named(report, "spans", "call"), "count"), 64);
}

/* Real traces are not balanced, so any order of events must do. */
static void random_events(Catalog *catalog, Batch *batch, void *seed) {
    static const EventKind kinds[] = {
        EVENT_SPAN_BEGIN, EVENT_SPAN_END, EVENT_ISR_ENTER, EVENT_ISR_EXIT, EVENT_ISR_EXIT,
        EVENT_SWITCH,     EVENT_SWITCH,   EVENT_READY,     EVENT_BLOCK,    EVENT_EXIT,
        EVENT_LOST,       EVENT_GET,      EVENT_PUT};
    enum {
        EACH = 3
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
    for (int i = 0; i < EACH; i++) {
        catalog_add_lane(catalog, "same", 0);
        catalog_add_label(catalog, "same");
        catalog_add_object(catalog, OBJECT_MUTEX, "same", 0);
        catalog_add_context(catalog, CONTEXT_TASK, "same", 0);
    }
    for (int i = 0; i < EACH * EACH; i++)
        catalog_add_context(catalog, CONTEXT_ISR, "same", 0);
    for (int64_t time = 0; time < 3000; time++) {
        EventKind kind = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))];
        Id lane = (Id)g_rand_int_range(random, 1, EACH + 1);
        Id id = (Id)g_rand_int_range(random, 1, EACH + 1);
        id = kind == EVENT_ISR_ENTER                        ? lane * EACH + id
             : kind == EVENT_ISR_EXIT || kind == EVENT_LOST ? 0
                                                            : id;
        batch_add(batch, kind, time / 2, lane, id)->detail =
            (uint8_t)g_rand_int_range(random, 0, MAX(event_shapes[kind].detail_count, 1));
    }
}

TEST(events_in_any_order_follow_the_rules_and_break_no_other_writer) {
    static const char *const others[] = {"perfetto", "chrome", "systemview",
                                         "csv",      "folded", "sqlite"};
    for (uint32_t seed = 1; seed <= 24; seed++) {
        g_autoptr(Trace) trace = script_trace(random_events, GUINT_TO_POINTER(seed));
        check_export(trace);
        export_as(trace, others[seed % G_N_ELEMENTS(others)]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simulated_schedules_follow_the_rules),
        cmocka_unit_test(deep_spans_do_not_multiply_the_lines_of_a_switch),
        cmocka_unit_test(awkward_names_follow_the_rules),
        cmocka_unit_test(events_in_any_order_follow_the_rules_and_break_no_other_writer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
