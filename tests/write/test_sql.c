#include "write/exports.h"
#include "write/rows.h"

static const char *threads_path(void) {
    g_autoptr(Trace) trace = script_trace(busy_threads, "");
    return save_trace(trace, "threads.tks");
}

TEST(every_query_in_the_manual_finds_something) {
    g_autofree char *page = read_file(SOURCE_DIR "/docs/sql.md");
    g_auto(GStrv) blocks = g_strsplit(page, "```sql\n", -1);
    assert_true(g_strv_length(blocks) > 8);
    g_autoptr(Trace) trace =
        sim_trace((SimOptions){.seed = 1, .cores = 2, .load = 95, .loses = true}, NULL);
    for (char **block = blocks + 1; *block; block++) {
        g_autofree char *rows = rows_of(trace, "%.*s", (int)strcspn(*block, "`"), *block);
        if (!*rows)
            fail_msg("no rows from %s", *block);
    }
}

TEST(the_manual_lists_every_column) {
    g_autofree char *page = read_file(SOURCE_DIR "/docs/sql.md");
    for (const RowSchema *table = row_schemas; table < row_schemas + ROW_TABLES; table++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "| `%s` | `", table->name);
        for (int i = 0; i < table->column_count; i++)
            g_string_append_printf(line, "%s%s", i ? ", " : "", table->columns[i].name);
        assert_contains(page, g_string_append_c(line, '`')->str);
    }
}

TEST(results_are_typed_json) {
    const char *sql =
        "SELECT name, name, count(*) n, avg(duration_ns) mean, percentile(duration_ns, 50) median,"
        " sum(json_extract(args, '$.round')) rounds FROM Spans GROUP BY 1 ORDER BY 1; -- both";
    g_autoptr(Json) result = TOOL_JSON("sql", threads_path(), sql);
    Json *inner = json_named(result, "rows", "inner");
    assert_string_equal(json_text(inner, "name_2"), "inner");
    assert_int_equal(json_int(inner, "n"), 20);
    assert_true(json_number(inner, "mean") == 99.5);
    assert_int_equal(json_int(inner, "median"), 99);
    assert_int_equal(json_int(json_named(result, "rows", "outer"), "rounds"), 190);
    assert_int_equal(json_int(result, "lost_events"), 0);
}

TEST(a_percentile_is_the_value_of_its_rank) {
    g_autoptr(Trace) trace = sim_trace((SimOptions){.seed = 1}, NULL);
    for (int percent = 0; percent <= 100; percent += 5) {
        g_autofree char *found =
            rows_of(trace, "select percentile(duration_ns / 100, %d) from runs", percent);
        g_autofree char *sorted = rows_of(trace,
                                          "select duration_ns / 100 from runs order by 1 limit 1"
                                          " offset (select (count(*) * %d - 1) / 100 from runs)",
                                          percent);
        assert_string_equal(found, sorted);
    }
}

TEST(a_table_is_filled_however_the_query_reaches_it) {
    g_autoptr(Trace) trace = script_trace(busy_threads, "");
    g_autofree char *rows =
        rows_of(trace, "select (select count(*) from spans), (select count(*) from logs),"
                       " exists (select 1 from runs), (select min(value) from counters)");
    assert_string_equal(rows, "40|20|1|-19\n");
}

TEST(only_one_query_is_allowed) {
    g_autofree char *attach = g_strdup_printf("attach '%s' as x", scratch_path("made.db"));
    g_autofree char *vacuum = g_strdup_printf("vacuum into '%s'", scratch_path("made.db"));
    const char *const bad[][2] = {{"delete from spans", "cannot modify"},
                                  {"delete from _spans", "may not be modified"},
                                  {"create table t(a)", "only queries"},
                                  {attach, "only queries"},
                                  {vacuum, "only queries"},
                                  {"pragma page_size = 512", "only queries"},
                                  {"select 1; select 2", "exactly one"},
                                  {"", "exactly one"},
                                  {"select nothing_ from spans", "no such column"},
                                  {"select percentile(start_ns, 101) from spans", "0 to 100"}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_auto(Run) run = RUN_TOOL("sql", threads_path(), bad[i][0]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, bad[i][1]);
    }
    assert_false(g_file_test(scratch_path("made.db"), G_FILE_TEST_EXISTS));
}

TEST(text_stays_text_on_a_terminal) {
    g_auto(Run) run =
        RUN_TOOL("sql", threads_path(), "select char(27) || '[2J' as a, x'ff00' as b");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\\x1b[2J");
    assert_true(g_utf8_validate(run.out, -1, NULL));
}

static void namesakes(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id work = catalog_label(catalog, "work", -1);
    for (int i = 1; i <= 2; i++) {
        Id thread = catalog_add_context(catalog, CONTEXT_THREAD, "pool", 70 + (uint64_t)i);
        Id lane = catalog_add_lane(catalog, "pool", thread);
        batch_add(batch, EVENT_SPAN_BEGIN, INT64_C(100) * i, lane, work);
        batch_add(batch, EVENT_SPAN_END, INT64_C(101) * i, lane, work);
    }
}

TEST(threads_of_one_name_are_told_apart) {
    g_autoptr(Trace) trace = script_trace(namesakes, NULL);
    g_autofree char *rows = rows_of(trace, "select group_concat(handle || ':' || duration_ns) "
                                           "from spans join contexts using (context_id)");
    assert_string_equal(g_strchomp(rows), "71:1,72:2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_query_in_the_manual_finds_something),
        cmocka_unit_test(the_manual_lists_every_column),
        cmocka_unit_test(results_are_typed_json),
        cmocka_unit_test(threads_of_one_name_are_told_apart),
        cmocka_unit_test(a_percentile_is_the_value_of_its_rank),
        cmocka_unit_test(a_table_is_filled_however_the_query_reaches_it),
        cmocka_unit_test(only_one_query_is_allowed),
        cmocka_unit_test(text_stays_text_on_a_terminal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
