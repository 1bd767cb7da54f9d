/* Export, then import, keeps every figure that the format can carry. */
#include "write/exports.h"

#include <sqlite3.h>

enum {
    SEEDS = 24
};

#define SPANS "select name, start_ns, duration_ns, self_ns, depth"
#define COMPLETE_SPANS " from spans where incomplete is null order by start_ns, name, depth"
#define RUN_TIMES \
    "select context, sum(duration_ns) from runs where context not like 'idle%' group by 1"
#define INTERRUPTS                                                                            \
    "select context, start_ns, duration_ns, cpu_ns from interrupts where incomplete is null " \
    "order by 2, 1"
#define COUNTERS                                                                               \
    "select time_ns, name, cast(value as real) from counters where name in ('level', 'heat') " \
    "union all select 0, '', 0 order by 1, 2, 3"
#define LOGS "select time_ns, level, text from logs order by 1, 3"
#define INSTANTS "select time_ns, name from instants where name = 'tick'"
#define LOST "select value from facts where name = 'lost_events'"

/* Null ends the queries. */
static void assert_kept(Trace *trace, const char *format, const char *const *queries) {
    g_autoptr(Trace) again = open_path(export_as(trace, format));
    for (; *queries; queries++)
        assert_same_rows(trace, again, *queries);
    assert_int_equal(again->catalog->problem_count, 0);
}

/* The later half lose events, on that many cores; with 0 the seed chooses. */
static void assert_schedules_kept(const char *format, int lossy_cores, const char *const *queries) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        SimOptions options = varied_schedule(seed, seed > SEEDS / 2);
        options.cores = options.loses ? lossy_cores : 0;
        g_autoptr(Trace) trace = sim_trace(options, NULL);
        assert_kept(trace, format, queries);
    }
}

static void assert_threads_kept(const char *format, const char *const *queries) {
    g_autoptr(Trace) trace = script_trace(busy_threads, "");
    assert_kept(trace, format, queries);
}

#define QUERIES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Streams have no order among themselves, so what happens on one core in the very nanosecond that
 * another's gap ends may fall into that gap. Nothing may be invented, though. */
TEST(systemview_invents_no_span_when_several_cores_lose_events) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Trace) trace = sim_trace(varied_schedule(seed, true), NULL);
        g_autoptr(Trace) again = open_path(export_as(trace, "systemview"));
        const char *sql =
            "select name, start_ns, duration_ns, cpu_ns from spans where incomplete is null";
        g_autofree char *known = rows_of(trace, "%s", sql);
        g_autofree char *found = rows_of(again, "%s", sql);
        assert_true(strlen(found) > strlen(known) * 95 / 100);
        for (char *rest = found; *rest;)
            assert_contains(known, strsep(&rest, "\n"));
        assert_same_rows(trace, again, LOST);
    }
}

TEST(systemview_keeps_schedules_spans_counters_logs_and_loss) {
    assert_schedules_kept(
        "systemview", 1,
        QUERIES(
            SPANS ", context, cpu_ns" COMPLETE_SPANS, RUN_TIMES, INTERRUPTS, COUNTERS, LOST,
            "select context, state, total(duration_ns) as ns from waits group by 1, 2 having ns"));
    assert_threads_kept("systemview", QUERIES(SPANS ", context" COMPLETE_SPANS, RUN_TIMES, INSTANTS,
                                              COUNTERS, LOGS));
}

/* One thread's creation is its first event, and the other's comes once it has run. */
static void created_threads(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    for (int64_t is_late = 0; is_late <= 1; is_late++) {
        Id thread = catalog_add_context(catalog, CONTEXT_THREAD, is_late ? "late" : "prompt", 1);
        Id lane = catalog_add_lane(catalog, "", thread);
        int64_t time = 100 * is_late;
        if (is_late)
            batch_add(batch, EVENT_SWITCH, time, lane, thread);
        batch_add(batch, EVENT_CREATE, time, lane, thread);
        batch_add(batch, EVENT_SWITCH, time, lane, thread);
        batch_add(batch, EVENT_SPAN_BEGIN, time + 10, lane, catalog_label(catalog, "work", -1));
        batch_add(batch, EVENT_SPAN_END, time + 20, lane, 0);
        batch_add(batch, EVENT_BLOCK, time + 30, lane, 0);
    }
}

TEST(systemview_keeps_a_created_thread_as_one_task) {
    g_autoptr(Trace) trace = script_trace(created_threads, NULL);
    assert_kept(trace, "systemview",
                QUERIES(SPANS ", context" COMPLETE_SPANS, RUN_TIMES, "select name from contexts"));
}

TEST(btf_keeps_schedules_spans_and_loss) {
    assert_schedules_kept(
        "btf", 0, QUERIES(SPANS ", context, cpu_ns" COMPLETE_SPANS, RUN_TIMES, INTERRUPTS, LOST));
    assert_threads_kept("btf", QUERIES(SPANS ", context" COMPLETE_SPANS, RUN_TIMES, INSTANTS));
}

TEST(chrome_keeps_spans_arguments_counters_logs_and_loss) {
    assert_schedules_kept("chrome", 0, QUERIES(SPANS ", context" COMPLETE_SPANS, COUNTERS, LOST));
    assert_threads_kept(
        "chrome", QUERIES(SPANS ", context" COMPLETE_SPANS, INSTANTS, COUNTERS, LOGS,
                          "select json_extract(args, '$.round') from spans where name = 'outer'",
                          "select name, start_ns, duration_ns from async_spans order by 2",
                          "select time_ns, name, detail from events where kind = 'flow'"));
}

static void gpu_and_thread(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    for (ContextKind kind = CONTEXT_THREAD; kind <= CONTEXT_GPU; kind++) {
        Id lane = catalog_add_lane(
            catalog, "", catalog_add_context(catalog, kind, context_kind_names[kind], kind));
        batch_add(batch, EVENT_INSTANT, kind, lane, catalog_label(catalog, "tick", -1));
    }
}

TEST(chrome_keeps_a_gpu_apart_from_threads) {
    g_autoptr(Trace) trace = script_trace(gpu_and_thread, NULL);
    assert_kept(trace, "chrome", QUERIES("select name, kind from contexts"));
}

static int64_t sum_of(Json *report, const char *list, const char *key) {
    int64_t sum = 0;
    for (size_t i = 0; i < json_length(report, list); i++)
        sum += json_int(json_item(report, list, i), key);
    return sum;
}

static int64_t database_number(const char *path, const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    int64_t number = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return number;
}

/* Of one column, over the lines that begin with the prefix. */
static int64_t text_sum(const char *path, const char *prefix, const char *separator, int column) {
    g_autofree char *text = read_file(path);
    int64_t sum = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        g_auto(GStrv) cells = g_strsplit(line, separator, -1);
        if (g_str_has_prefix(line, prefix))
            sum += g_ascii_strtoll(cells[column], NULL, 10);
    }
    return sum;
}

TEST(sqlite_csv_and_folded_agree_with_the_report) {
    enum {
        CSV_DURATION = 6,
        CSV_VALUE
    };
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Trace) trace = sim_trace(varied_schedule(seed, seed > SEEDS / 2), NULL);
        g_autoptr(Json) report = json_of_report(trace);
        const char *path = export_as(trace, "sqlite");
        assert_int_equal(database_number(path, "select count(duration_ns) from spans"),
                         sum_of(report, "spans", "count"));
        assert_int_equal(database_number(path, "select sum(self_ns) from spans"),
                         sum_of(report, "spans", "self_ns"));
        assert_int_equal(
            database_number(path, "select sum(duration_ns) from runs where context not null"),
            sum_of(report, "contexts", "run_ns"));
        assert_int_equal(database_number(path, "select count(response_ns) from jobs"),
                         sum_of(report, "jobs", "count"));
        assert_int_equal(database_number(path, "select total(events) from gaps"),
                         json_int(report, "lost_events"));
        path = export_as(trace, "csv");
        assert_int_equal(text_sum(path, "spans,", ",", CSV_DURATION),
                         sum_of(report, "spans", "total_ns"));
        assert_int_equal(text_sum(path, "gaps,", ",", CSV_VALUE), json_int(report, "lost_events"));
        path = export_as(trace, "folded");
        assert_int_equal(text_sum(path, "task0", " ", 1),
                         json_int(json_named(report, "contexts", "task0"), "run_ns"));
    }
}

static void long_silences(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    const int64_t minute = INT64_C(60000000000);
    Id lane = catalog_add_lane(catalog, "core 0", 0);
    Id task = catalog_add_context(catalog, CONTEXT_TASK, "slow", 1);
    for (int64_t time = 0; time < 9 * minute; time += 3 * minute) {
        batch_add(batch, EVENT_SWITCH, time, lane, task);
        batch_add(batch, EVENT_SPAN_BEGIN, time, lane, catalog_label(catalog, "wait", -1));
        batch_add(batch, EVENT_SPAN_END, time + minute + 1, lane, 0);
        batch_add(batch, EVENT_LOST, time + 2 * minute, lane, 0)->value = time ? 7 : 0;
    }
}

TEST(silences_and_gaps_longer_than_32_bits_of_ticks_keep_their_time) {
    g_autoptr(Trace) trace = script_trace(long_silences, NULL);
    assert_kept(trace, "systemview", QUERIES(SPANS COMPLETE_SPANS, RUN_TIMES, LOST));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(systemview_keeps_schedules_spans_counters_logs_and_loss),
        cmocka_unit_test(systemview_invents_no_span_when_several_cores_lose_events),
        cmocka_unit_test(systemview_keeps_a_created_thread_as_one_task),
        cmocka_unit_test(btf_keeps_schedules_spans_and_loss),
        cmocka_unit_test(chrome_keeps_a_gpu_apart_from_threads),
        cmocka_unit_test(chrome_keeps_spans_arguments_counters_logs_and_loss),
        cmocka_unit_test(sqlite_csv_and_folded_agree_with_the_report),
        cmocka_unit_test(silences_and_gaps_longer_than_32_bits_of_ticks_keep_their_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
