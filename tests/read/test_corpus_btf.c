/* Other people's BTF files against the figures worked out for them. */
#include "read/btf/lines.h"
#include "reading.h"

#define WINDOW "window:3085000..3310000"
enum {
    WINDOW_FROM = 3085000,
    WINDOW_TO = 3310000
};

typedef struct {
    Figures *figures;
    int64_t unit;
} Tally;

static char *copy_of(Text text) {
    return g_strndup(text.text, text.size);
}

static int compare_numbers(const void *a, const void *b) {
    return (int)((const Line *)a)->number - (int)((const Line *)b)->number;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

static void take_header(void *figures, Text header, G_GNUC_UNUSED uint64_t number) {
    Text key = text_take_word(&header);
    g_autofree char *value = copy_of(header);
    if (text_is(key, "timeScale"))
        figures_set(figures, "file", "time_unit", *value ? value : "(empty)");
}

static void list_targets(void *subject, void *targets, void *figures) {
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(targets), compare_names);
    g_autoptr(GString) list = g_string_new(NULL);
    for (GList *name = names; name; name = name->next)
        g_string_append_printf(list, "%s%s", list->len ? ";" : "", (char *)name->data);
    figures_set(figures, subject, "targets", list->str);
    figures_add(figures, subject, "distinct_targets", g_hash_table_size(targets));
}

static void note_fields(const Line *line, guint index, Figures *figures) {
    g_autofree char *subject = g_strdup_printf("event:%u", index);
    g_autoptr(GString) fields = g_string_new(NULL);
    for (int i = 0; i < COLUMN_NOTE + (line->columns[COLUMN_NOTE].size > 0); i++)
        g_string_append_printf(fields, "%s%.*s", i ? "," : "", (int)line->columns[i].size,
                               line->columns[i].text);
    figures_set(figures, subject, "fields", fields->str);
}

/* The table counts these lines even for a task that is not known to be running. */
static void count_preemption(const Line *line, const GRegex *freertos_name, Figures *figures) {
    if (!text_is(line->columns[COLUMN_TYPE], "T") ||
        !text_is(line->columns[COLUMN_ACTION], "preempt") ||
        text_starts(line->columns[COLUMN_NOTE], "create") ||
        text_is(line->columns[COLUMN_NOTE], "task_create"))
        return;
    g_autofree char *target = copy_of(line->columns[COLUMN_TARGET]);
    g_autofree char *name = g_regex_replace(freertos_name, target, -1, 0, "\\2[\\1]", 0, NULL);
    g_autofree char *task = g_strconcat("task:", name, NULL);
    figures_add(figures, task, "preempts", 1);
}

/* The figures that are about the text, which the events no longer show. */
static void measure_lines(const char *path, Figures *figures) {
    g_autoptr(Input) input = input_open(path, NULL);
    g_autoptr(GBytes) text = text_of_input(input, NULL);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Line));
    g_autoptr(GHashTable) types =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GRegex) freertos_name = g_regex_new("^(?:\\[\\d+/|\\()0*(\\d+)[])](.*)", 0, 0, NULL);
    Lines lines = lines_of(text);
    lines_survey(&lines, input, take_header, figures);
    for (Line line; lines_next(&lines, catalog, &line);)
        g_array_append_val(all, line);
    lines_clear(&lines);
    g_array_sort(all, compare_numbers);
    figures_add(figures, "file", "non_event_lines", (int64_t)catalog->problem_count);
    for (guint i = 0; i < all->len; i++) {
        const Line *line = &g_array_index(all, Line, i);
        Text type = line->columns[COLUMN_TYPE];
        g_autofree char *subject = g_strdup_printf("type:%.*s", (int)type.size, type.text);
        if (!g_hash_table_contains(types, subject))
            g_hash_table_insert(types, g_strdup(subject),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
        g_hash_table_add(g_hash_table_lookup(types, subject),
                         copy_of(line->columns[COLUMN_TARGET]));
        figures_add(figures, subject, "events", 1);
        figures_add(figures, "file", "backward_steps", i && line->time < line[-1].time);
        figures_bound(figures, "file", "first_event_byte_offset",
                      line->columns[0].text - lines.start, true);
        count_preemption(line, freertos_name, figures);
        if (i < 100)
            note_fields(line, i, figures);
    }
    g_hash_table_foreach(types, list_targets, figures);
}

static char *subject_of(const char *prefix, const char *name) {
    return g_strconcat(prefix, "task:", name, NULL);
}

static void on_event(void *data, const Machine *machine, const Event *event) {
    const Catalog *catalog = machine->catalog;
    g_autofree char *task =
        subject_of("", catalog_name(catalog, event_shapes[event->kind].id, event->id));
    if (event->kind == EVENT_JOB_RELEASE)
        figures_add(((Tally *)data)->figures, task, "activations", 1);
    else if (machine->contexts[event->id].status.state != STATE_SPINNING)
        figures_add(((Tally *)data)->figures, task, "switch_ins", 1);
}

static void count_in_window(Figures *figures, const char *name, int64_t begin, int64_t end) {
    g_autofree char *task = subject_of(WINDOW " ", name);
    figures_add(figures, WINDOW, "segments_overlapping", begin < WINDOW_TO && end > WINDOW_FROM);
    if (begin < WINDOW_FROM || end > WINDOW_TO)
        return;
    figures_add(figures, task, "contained_run_n", 1);
    figures_add(figures, task, "contained_run_sum", end - begin);
    figures_bound(figures, task, "contained_run_min", end - begin, true);
    figures_bound(figures, task, "contained_run_max", end - begin, false);
}

static void on_state(void *data, const Machine *machine, Id context, const Status *before,
                     const Status *after) {
    const Tally *tally = data;
    const char *name = machine->catalog->contexts[context].name;
    g_autofree char *task = subject_of("", name);
    int64_t begin = before->since / tally->unit, end = after->since / tally->unit;
    if (before->state == STATE_SPINNING)
        figures_add(tally->figures, task, "polling_time", end - begin);
    if (before->state != STATE_RUNNING || machine->is_finishing)
        return;
    figures_add(tally->figures, task, "run_intervals", 1);
    figures_add(tally->figures, task, "running_time", end - begin);
    count_in_window(tally->figures, name, begin, end);
}

static void measure_jobs(const char *path, Figures *figures) {
    static const Fact metrics[] = {{"completed", "count"},
                                   {"response_min", "response_min_ns"},
                                   {"response_max", "response_max_ns"},
                                   {"response_sum", "response_total_ns"},
                                   {"start_delay_max", "start_delay_max_ns"}};
    g_autoptr(Json) report = report_of(path);
    figures_add(figures, "file", "events", json_int(report, "events"));
    for (size_t i = 0; i < json_length(report, "jobs"); i++) {
        Json *job = json_item(report, "jobs", i);
        g_autofree char *task = subject_of("", json_text(job, "name"));
        for (size_t m = 0; m < G_N_ELEMENTS(metrics) && json_int(job, "count"); m++)
            figures_add(figures, task, metrics[m].key, json_int(job, metrics[m].value));
    }
}

static void measure_names(const Catalog *catalog, Figures *figures) {
    static const char *const metrics[OBJECT_KINDS] = {[OBJECT_MUTEX] = "sync_objects_mutex",
                                                      [OBJECT_QUEUE] = "sync_objects_queue",
                                                      [OBJECT_SEMAPHORE] = "sync_objects_sem"};
    for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++)
        figures_add(figures, "file", "tasks", strcmp(catalog->contexts[id].name, "idle") != 0);
    /* The table counts addresses, where the reader makes a new object at each creation. */
    for (const Object *object = catalog->objects + 1;
         object < catalog->objects + catalog->counts[LIST_OBJECTS]; object++) {
        const char *metric = metrics[object->kind];
        if (metric && !figures_get(figures, object->name, metric)) {
            figures_add(figures, object->name, metric, 1);
            figures_add(figures, "file", metric, 1);
        }
    }
    figures_set(figures, "file", "version", catalog_fact(catalog, "BTF version"));
    const char *recorded = catalog_fact(catalog, "recorded");
    g_autoptr(GDateTime) date = recorded ? g_date_time_new_from_iso8601(recorded, NULL) : NULL;
    if (date)
        figures_add(figures, "file", "creation_date_epoch_ns",
                    g_date_time_to_unix(date) * 1000000000);
}

static void measure(const char *path, Figures *figures) {
    measure_lines(path, figures);
    if (strstr(path, "debug-dump")) {
        assert_refused(path, NULL, "no line is a BTF event");
        return;
    }
    measure_jobs(path, figures);
    g_autoptr(Trace) trace = OPEN(NULL, path);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    Tally tally = {figures,
                   g_strcmp0(g_hash_table_lookup(figures, "file\ttime_unit"), "us") ? 1 : 1000};
    machine_observe(machine,
                    (Observer){.data = &tally,
                               .kinds = KIND_BIT(EVENT_JOB_RELEASE) | KIND_BIT(EVENT_SWITCH),
                               .on_event = on_event,
                               .on_state = on_state});
    machine_run(machine, trace);
    assert_int_equal(trace->catalog->problem_count, 0);
    figures_add(figures, "file", "first_ts", machine->start / tally.unit);
    figures_add(figures, "file", "last_ts", machine->now / tally.unit);
    measure_names(trace->catalog, figures);
}

TEST(every_file_gives_its_figures) {
    assert_corpus_figures("btf", measure);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_file_gives_its_figures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
