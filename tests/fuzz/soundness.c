#include "analyse/check/check.h"
#include "analyse/doctor.h"
#include "analyse/explain/explain.h"
#include "analyse/report.h"
#include "analyse/window.h"
#include "serve/answers/answers.h"
#include "table/render.h"
#include "target.h"
#include "write/dump.h"
#include "write/export.h"

#include <yajl/yajl_parse.h>

enum {
    MORE_REPORTS = 3 /* since most of the code is behind the report */
};

bool tries_every_use;

bool is_json(const GString *text) {
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    bool is_whole = yajl_parse(parser, (const uint8_t *)text->str, text->len) == yajl_status_ok &&
                    yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return is_whole;
}

static void check_event(const Catalog *catalog, const Event *event, int64_t earliest) {
    g_assert_cmpint(event->time, >=, earliest);
    g_assert_cmpint(event->time, <=, TIME_LIMIT);
    g_assert_cmpuint(event->kind, <, EVENT_KINDS);
    const EventShape *shape = &event_shapes[event->kind];
    g_assert_true(event->lane && event->lane < catalog->counts[LIST_LANES]);
    g_assert_true(!event->id || event->id < catalog->counts[shape->id]);
    g_assert_true(!shape->other || event->other < catalog->counts[shape->other]);
    g_assert_true(!event->args || args_valid(event->args, args_size(event->args)));
}

/* Returns the number of events. */
static size_t check_contract(Trace *trace) {
    const Event *events = NULL;
    int64_t time = -TIME_LIMIT;
    size_t total = 0;
    for (size_t count; (count = trace_next(trace, &events)); total += count)
        for (const Event *event = events; event < events + count; time = event++->time)
            check_event(trace->catalog, event, time);
    return total;
}

static void check_document(const Document *document) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Output) output = output_to_string(text);
    render_json(document, output);
    output_flush(output);
    g_assert_true(is_json(text));
    render_text(document, output, (TextStyle){.width = 80, .row_limit = 10});
    g_assert_true(output_commit(output, NULL));
    g_assert_true(g_utf8_validate(text->str, (gssize)text->len, NULL));
    g_assert_null(strchr(text->str, '\033'));
}

/* From a first reading, which may leave arguments out. */
static void report_and_explain(const char *path, const ReadOptions *options) {
    g_autoptr(Trace) trace = trace_open((const char *const[]){path, NULL}, options, NULL);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(Report) report = report_start(machine, NULL);
    Answer answer = {0};
    bool is_answered = explain_trace(trace, machine, &(Question){0}, &answer, NULL);
    g_autoptr(Document) tables = report_tabulate(report);
    check_document(tables);
    if (!is_answered)
        return;
    g_autoptr(Document) explanation = explain_answer(trace, &answer, NULL);
    account_free(answer.account);
    check_document(explanation);
}

static int64_t time_of_event(Trace *trace, size_t number) {
    g_assert_true(trace_seek(trace, TRACE_START, NULL));
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events)); number -= count)
        if (number < count)
            return events[number].time;
    return TIME_LIMIT;
}

/* As --since and --until make it, from the middle of the events. */
static void check_a_part(Trace *trace, size_t events, const char *path,
                         const ReadOptions *options) {
    Window window = {.since = time_of_event(trace, events / 2),
                     .until = time_of_event(trace, events - events / 8) + 1};
    g_autoptr(Trace) part =
        window_narrow(trace_open((const char *const[]){path, NULL}, options, NULL), window, NULL);
    check_contract(part);
    g_assert_true(trace_seek(part, TRACE_START, NULL));
    g_autoptr(Machine) machine = machine_new(part->catalog);
    g_autoptr(Report) report = report_start(machine, NULL);
    g_autoptr(Doctor) doctor = doctor_start(machine, 0);
    machine_run(machine, part);
    g_autoptr(Document) findings = doctor_conclude(doctor, &(size_t){0});
    check_document(findings);
    g_autoptr(Document) tables = report_tabulate(report);
    Verdict verdict = VERDICT_FAIL;
    g_autoptr(Document) checks = check_report(tables, part->catalog, NULL, &verdict, NULL);
    check_document(checks);
    g_assert_true(trace_seek(part, TRACE_START, NULL));
    g_autoptr(Document) ending = explain_ending(part, NULL);
    if (ending)
        check_document(ending);
}

static void view(Trace *trace, const char *path) {
    static const char *const questions[] = {"layout", "report", "events", "flame"};
    g_autoptr(Store) store = store_new(trace, (char *[]){(char *)path, NULL}, false, NULL);
    g_autoptr(Session) session = session_start(store, (ReportOptions){0}, false, NULL);
    session_wait(session);
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
        g_assert_true(answer(session, questions[i], none, -1, text, NULL));
}

static size_t count_writers(void) {
    size_t writers = 0;
    while (write_formats[writers])
        writers++;
    return writers;
}

static void use(Trace *trace, size_t events, const char *path, const ReadOptions *options,
                size_t choice) {
    size_t writers = count_writers();
    g_assert_true(trace_seek(trace, TRACE_START, NULL));
    g_autoptr(Output) output = output_open("/dev/null", NULL);
    g_auto(Export) export = {.trace = trace, .output = output};
    g_autoptr(GError) error = NULL;
    if (choice < writers)
        g_assert_true(export_write(&export, write_formats[choice], &error) || error);
    else if (choice == writers)
        dump_trace(trace, &(DumpOptions){.since = INT64_MIN, .until = INT64_MAX}, output);
    else if (choice == writers + 1)
        view(trace, path);
    else if (choice == writers + 2)
        check_a_part(trace, events, path, options);
    else
        report_and_explain(path, options);
}

void read_soundly(const char *path, const ReadOptions *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_open((const char *const[]){path, NULL}, options, &error);
    g_assert_true(trace || error);
    size_t events = trace ? check_contract(trace) : 0;
    if (!events)
        return;
    size_t uses = count_writers() + 4;
    if (!tries_every_use)
        use(trace, events, path, options, events % (uses + MORE_REPORTS));
    for (size_t choice = 0; tries_every_use && choice < uses; choice++)
        use(trace, events, path, options, choice);
}

void read_bytes_soundly(const void *bytes, size_t size, const ReadOptions *options) {
    read_soundly(scratch_file("input", bytes, (gssize)size), options);
}
