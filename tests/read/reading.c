#include "reading.h"

#include "trace/log_text.h"

#include <inttypes.h>

Trace *open_traces(const char *const *paths, const ReadOptions *options) {
    g_autoptr(GError) error = NULL;
    Trace *trace = trace_open(paths, options, &error);
    assert_no_error(error);
    return trace;
}

Json *report_of(const char *path) {
    g_autoptr(Trace) trace = OPEN(NULL, path);
    return json_of_report(trace);
}

static void tell(GString *story, const Catalog *catalog, const Event *event) {
    const EventShape *shape = &event_shapes[event->kind];
    g_string_append_printf(story, "%" PRId64 " %s", event->time, shape->name);
    if (event->kind == EVENT_LOG)
        log_append_text(g_string_append_c(story, ' '), catalog->labels[event->id].name,
                        event->args);
    else if (event->id)
        g_string_append_printf(story, " %s", catalog_name(catalog, shape->id, event->id));
    if (event->detail)
        g_string_append_printf(story, " (%s)", event_detail_name(event));
    bool has_key = event->kind >= EVENT_ASYNC_BEGIN && event->kind <= EVENT_FLOW;
    if (event->kind == EVENT_GAUGE)
        g_string_append_printf(story, " %g", event->real);
    else if (event->value && event->value != LEVEL_UNKNOWN && !has_key)
        g_string_append_printf(story, " %" PRId64, event->value);
    if (event->other && shape->other)
        g_string_append_printf(story, " <%s>", catalog_name(catalog, shape->other, event->other));
    else if (event->other)
        g_string_append_printf(story, " <%u>", event->other);
    Arg arg;
    for (ArgCursor at = args_first(event->args);
         event->kind != EVENT_LOG && args_next(&at, &arg);) {
        g_string_append_printf(story, " %s=", arg.key);
        arg_append_value(story, &arg);
    }
    g_string_append(story, event->flags ? " *\n" : "\n");
}

char *story_of_events(const Catalog *catalog, const Event *events, size_t count) {
    GString *story = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        if (events[i].kind != EVENT_META)
            tell(story, catalog, &events[i]);
    return g_string_free(story, false);
}

char *story_of(Trace *trace) {
    Batch all = {0};
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));)
        for (size_t i = 0; i < count; i++)
            batch_add_copy(&all, &events[i]);
    char *story = story_of_events(trace->catalog, all.events, all.count);
    batch_clear(&all);
    return story;
}

void assert_story(const char *path, const ReadOptions *options, const char *expected) {
    g_autoptr(Trace) trace = OPEN(options, path);
    g_autofree char *story = story_of(trace);
    if (strcmp(story, expected) != 0)
        g_printerr("The events were:\n%s", story);
    assert_true(strcmp(story, expected) == 0);
}

void assert_problem(const char *path, const ReadOptions *options, const char *part) {
    g_autoptr(Trace) trace = OPEN(options, path);
    g_free(story_of(trace));
    g_ptr_array_add(trace->catalog->problems, NULL);
    g_autofree char *problems = g_strjoinv("\n", (char **)trace->catalog->problems->pdata);
    assert_contains(problems, part);
}

void assert_refused(const char *path, const ReadOptions *options, const char *part) {
    g_autoptr(GError) error = NULL;
    assert_null(trace_open((const char *const[]){path, NULL}, options, &error));
    assert_contains(error->message, part);
}

const char *hex_file(const char *name, const char *hex) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (char *end = NULL;; hex = end) {
        char byte = (char)g_ascii_strtoull(hex, &end, 16);
        if (end == hex)
            return scratch_file(name, bytes->str, (gssize)bytes->len);
        g_string_append_c(bytes, byte);
    }
}

GPtrArray *corpus_table(const char *name) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(corpus_path(name), &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines + 1; *line; line++)
        g_ptr_array_add(rows, g_strsplit(*line, "\t", -1));
    return rows;
}

Figures *figures_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void figures_set(Figures *figures, const char *subject, const char *metric, const char *value) {
    g_hash_table_insert(figures, g_strconcat(subject, "\t", metric, NULL), g_strdup(value));
}

static const char *look_up(Figures *figures, const char *subject, const char *metric) {
    g_autofree char *key = g_strconcat(subject, "\t", metric, NULL);
    return g_hash_table_lookup(figures, key);
}

int64_t figures_get(Figures *figures, const char *subject, const char *metric) {
    const char *value = look_up(figures, subject, metric);
    return value ? g_ascii_strtoll(value, NULL, 10) : 0;
}

void figures_add(Figures *figures, const char *subject, const char *metric, int64_t amount) {
    g_autofree char *sum =
        g_strdup_printf("%" PRId64, figures_get(figures, subject, metric) + amount);
    figures_set(figures, subject, metric, sum);
}

void figures_bound(Figures *figures, const char *subject, const char *metric, int64_t value,
                   bool is_least) {
    int64_t before = figures_get(figures, subject, metric);
    if (!look_up(figures, subject, metric) || (is_least ? value < before : value > before))
        figures_add(figures, subject, metric, value - before);
}

void assert_corpus_figures(const char *folder,
                           void (*measure)(const char *path, Figures *figures)) {
    g_autofree char *table = g_build_filename(folder, "expected.tsv", NULL);
    g_autoptr(GPtrArray) rows = corpus_table(table);
    g_autoptr(Figures) figures = figures_new();
    const char *file = "";
    int wrong = 0;
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (strcmp(file, row[0]) != 0) {
            g_autofree char *name = g_build_filename(folder, file = row[0], NULL);
            g_hash_table_remove_all(figures);
            measure(corpus_path(name), figures);
        }
        const char *found = look_up(figures, row[1], row[2]);
        found = found ? found : "0";
        if (strcmp(found, row[3]) != 0 && strcmp(found, FIGURE_UNKNOWABLE) != 0) {
            g_printerr("%s %s %s: %s, not %s\n", file, row[1], row[2], found, row[3]);
            wrong++;
        }
    }
    assert_true(rows->len > 100);
    assert_int_equal(wrong, 0);
}
