/* `sql` stores and sorts rows itself. Here SQLite does both, in an exported database. */
#include "sim/shapes.h"
#include "write/exports.h"
#include "write/sql/database.h"

#include <stdio.h>

static const char *const one_pass[] = {
    "select * from spans",
    "select * from async_spans",
    "select * from runs",
    "select * from interrupts",
    "select * from waits",
    "select * from jobs",
    "select * from events",
    "select * from gaps",
    "select * from contexts",
    "select * from facts",
    "select * from counters",
    "select count(*) from spans",
    "select name, count(*), sum(duration_ns), group_concat(start_ns) from spans group by name",
    "select name, max(duration_ns), start_ns, max(args) from spans group by 1 order by 1 desc",
    "select depth, incomplete, context, count(*), start_ns from spans group by 1, 2, 3",
    "select count(*) from waits group by waker, object, state having count(*) > 1",
    "select deadline_ns, missed, count(*) from jobs group by 1, 2",
    "select kind, typeof(value), min(value), max(value) from events group by 1, 2",
    "select level, format, max(text) from logs group by level, format",
    "select context, lane, start_ns from runs order by context desc, lane",
    "select context, start_ns from runs order by context nulls last",
    "select name, start_ns from spans order by name collate nocase, duration_ns desc limit 30",
    "select distinct name, context from spans",
    "select distinct waker from waits order by 1 desc",
    "select min(object), (select min(waker) from waits), (select max(lane) from runs) from waits",
    "select count(distinct name) from events",
    "select name, start_ns from spans where depth = '1' or name in ('work1', 'work0')",
    "select lane, count(*) from runs where context in (select name from contexts) group by 1",
    "select name, start_ns - lag(start_ns) over (partition by name) from spans",
    "select name from spans group by 1 union all select context from spans group by 1",
    "select type, name from sqlite_master where name not glob '_*'"};

static const char *const nested[] = {
    "select c.kind, count(*) from spans join contexts c on context = c.name group by 1",
    "select count(*), sum(b.duration_ns) from runs a join runs b"
    " on a.end_ns = b.start_ns and a.lane = b.lane",
    "select count(*), count(i.lane) from runs left join interrupts i using (start_ns, context)",
    "select count(*) from spans, gaps",
    "select time_ns, (select max(depth) from spans s where s.context = l.context"
    " and time_ns between start_ns and end_ns) from logs l limit 20",
    "select count(*) from events a where exists"
    " (select 1 from events b where b.value = a.value and b.time_ns > a.time_ns)",
    "select j.key, count(*) from spans, json_each(args) j group by 1",
    "with recursive chain(at) as (select min(end_ns) from runs union"
    " select end_ns from chain join runs on start_ns = at) select count(*) from chain"};

static char *exported_rows(const char *path, const char *sql) {
    g_autoptr(Database) database = NULL;
    g_autoptr(Statement) statement = NULL;
    assert_int_equal(sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    GString *text = g_string_new(NULL);
    int count = sqlite3_column_count(statement);
    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < count; i++) {
            if (sqlite3_column_type(statement, i) == SQLITE_FLOAT)
                g_string_append_printf(text, "%.6g", sqlite3_column_double(statement, i));
            else if (sqlite3_column_type(statement, i) != SQLITE_NULL)
                g_string_append(text, (const char *)sqlite3_column_text(statement, i));
            g_string_append_c(text, i + 1 < count ? '|' : '\n');
        }
    }
    assert_int_equal(sqlite3_reset(statement), SQLITE_OK);
    return g_string_free(text, false);
}

/* Returns whether there were rows. */
static bool assert_as_exported(Trace *trace, const char *path, const char *sql) {
    g_autofree char *expected = exported_rows(path, sql);
    g_autofree char *found = rows_of(trace, "%s", sql);
    if (!g_str_equal(expected, found))
        print_error("%s\n", sql);
    assert_same_lines(expected, found);
    return *found;
}

static void assert_all_as_exported(const char *const *queries, size_t count) {
    g_autoptr(Trace) threads = script_trace(busy_threads, "");
    const char *threads_path = scratch_path("threads.sqlite");
    assert_int_equal(rename(export_as(threads, "sqlite"), threads_path), 0);
    g_autoptr(Trace) schedule =
        sim_trace((SimOptions){.seed = 1, .cores = 2, .load = 95, .loses = true}, NULL);
    const char *schedule_path = export_as(schedule, "sqlite");
    for (size_t i = 0; i < count; i++) {
        bool has_rows = assert_as_exported(threads, threads_path, queries[i]);
        if (!assert_as_exported(schedule, schedule_path, queries[i]) && !has_rows)
            fail_msg("no rows from %s", queries[i]);
    }
}

TEST(queries_of_one_pass_agree) {
    assert_all_as_exported(one_pass, G_N_ELEMENTS(one_pass));
}

TEST(joins_agree) {
    assert_all_as_exported(nested, G_N_ELEMENTS(nested));
}

/* Otherwise they would take the square of the time. */
TEST(only_nested_loops_get_real_tables) {
    g_autoptr(Trace) trace = script_trace(busy_threads, "");
    static const char *const cases[][2] = {
        {"select 1 from spans where name in (select name from spans) group by name", "view\n"},
        {"select 1 from spans a join spans b using (name)", "table\n"},
        {"select (select 1 from spans b where b.name = a.name) from spans a", "table\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *type = rows_of(
            trace, "select type from sqlite_master where name = 'spans' and (%s)", cases[i][0]);
        assert_string_equal(type, cases[i][1]);
    }
}

static Trace *shape_trace(const char *shape, int64_t events, uint32_t width) {
    assert_true(shape_save(shape, events, width, scratch_path(shape), NULL));
    return open_path(scratch_path(shape));
}

/* Their ranks take two bytes, and the rows go to a file. */
TEST(many_rows_of_many_names_agree) {
    g_autoptr(Trace) trace = shape_trace("logs", 120000, 700);
    assert_true(assert_as_exported(
        trace, export_as(trace, "sqlite"),
        "select format, max(text), group_concat(time_ns) from logs group by 1 order by 1 desc"));
}

/* There the export keeps more columns in each row. */
TEST(many_cores_and_many_tasks_agree) {
    for (int i = 0; i < 2; i++) {
        g_autoptr(Trace) trace =
            i ? shape_trace("tasks", 5000, 5000) : shape_trace("cores", 5000, 40);
        const char *path = export_as(trace, "sqlite");
        for (const RowSchema *table = row_schemas; table < row_schemas + ROW_TABLES; table++) {
            g_autofree char *sql = g_strconcat("select * from ", table->name, NULL);
            assert_true(assert_as_exported(trace, path, sql) || table != &row_schemas[ROWS_SPANS]);
        }
    }
}

static void every_name_on_every_thread(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    const Id count = 370;
    for (Id id = 1; id <= count; id++) {
        const char *name = catalog_printf(catalog, "%u", id);
        catalog_label(catalog, name, -1);
        catalog_add_lane(catalog, name, catalog_add_context(catalog, CONTEXT_THREAD, name, id));
    }
    for (Id i = 0; i < count * (count + 10); i++)
        batch_add(batch, EVENT_INSTANT, i, 1 + i % count, 1 + i / count % count);
}

TEST(keys_that_the_export_forgets_agree) {
    g_autoptr(Trace) trace = script_trace(every_name_on_every_thread, NULL);
    assert_true(
        assert_as_exported(trace, export_as(trace, "sqlite"), "select name, context from events"));
}

static const int64_t extremes[] = {0, -1, 127, 128, -128, -129, INT32_MAX, INT64_MAX, INT64_MIN};

static void extreme_values(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id lane = catalog_add_lane(catalog, "core", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(extremes); i++)
        batch_add(batch, EVENT_COUNTER, 0, lane, catalog_label(catalog, "n", -1))->value =
            extremes[i];
    g_autofree char *text = g_strnfill(1 << 20, 'x');
    g_autoptr(GByteArray) args = g_byte_array_new();
    args_reset(args);
    args_add_text(args, "", text, -1);
    for (int i = 0; i < 6; i++)
        batch_add(batch, EVENT_LOG, 1, lane, catalog_label(catalog, i % 2 ? "%s" : "%s.", -1))
            ->args = batch_keep_args(batch, args->data);
}

TEST(any_number_and_a_long_text_are_kept) {
    g_autoptr(Trace) trace = script_trace(extreme_values, NULL);
    g_autofree char *numbers = rows_of(trace, "select group_concat(value) from counters");
    assert_string_equal(numbers, "0,-1,127,128,-128,-129,2147483647,9223372036854775807,"
                                 "-9223372036854775808\n");
    g_autofree char *sizes =
        rows_of(trace, "select format, sum(length(text)) from logs group by 1");
    assert_string_equal(sizes, "%s|3145728\n%s.|3145731\n");
}

TEST(a_full_disk_is_an_error) {
    g_autoptr(Trace) trace = script_trace(extreme_values, NULL);
    g_auto(Run) run = RUN("sh", "-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh", TOOL_PATH,
                          "sql", save_trace(trace, "long.tks"), "select count(text) from logs");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "disk");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(queries_of_one_pass_agree),
                                       cmocka_unit_test(joins_agree),
                                       cmocka_unit_test(only_nested_loops_get_real_tables),
                                       cmocka_unit_test(many_rows_of_many_names_agree),
                                       cmocka_unit_test(many_cores_and_many_tasks_agree),
                                       cmocka_unit_test(keys_that_the_export_forgets_agree),
                                       cmocka_unit_test(any_number_and_a_long_text_are_kept),
                                       cmocka_unit_test(a_full_disk_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
