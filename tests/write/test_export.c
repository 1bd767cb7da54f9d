/* The export command as users meet it: awkward names, failures and what it says. */
#include "sim/shapes.h"
#include "write/exports.h"

#include <stdio.h>

static const char *const formats[] = {"perfetto", "chrome", "btf",   "systemview",
                                      "csv",      "folded", "sqlite"};

#define AWKWARD "=1+1,\"q\";'\r\n\t\\\x1b\xff"
#define MENDED "=1+1,\"q\";'\r\n\t\\\x1b\xEF\xBF\xBD"

TEST(awkward_names_come_back_from_the_formats_that_can_hold_them) {
    g_autoptr(Trace) trace = script_trace(busy_threads, AWKWARD);
    g_autofree char *name = rows_of(trace, "select max(name) from spans");
    assert_string_equal(name, MENDED "outer\n");
    const char *const readable[] = {"chrome", "systemview", "btf"};
    for (size_t i = 0; i < G_N_ELEMENTS(readable); i++) {
        g_autoptr(Trace) again = open_path(export_as(trace, readable[i]));
        assert_same_rows(trace, again,
                         "select start_ns, duration_ns, substr(name, -5) from spans order by 1, 2");
        if (!g_str_equal(readable[i], "btf"))
            assert_same_rows(trace, again,
                             "select distinct name, context from spans order by 1, 2");
    }
    g_autofree char *chrome = read_file(scratch_path("chrome"));
    yajl_tree_free(json_parse(chrome));
}

/* So many that their entries are prefetched, and batches are fed in parts. */
TEST(thousands_of_names_tasks_and_threads_come_back) {
    const char *const cases[][2] = {
        {"names", "5000\n"}, {"tasks", "2000\n"}, {"threads", "5000\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(shape_save(cases[i][0], 10000, 5000, scratch_path(cases[i][0]), NULL));
        g_autoptr(Trace) trace = open_path(scratch_path(cases[i][0]));
        g_autofree char *count = rows_of(trace, "select count(duration_ns) from spans");
        assert_string_equal(count, cases[i][1]);
        for (int is_btf = 0; is_btf <= 1; is_btf++) {
            g_autoptr(Trace) again = open_path(export_as(trace, is_btf ? "btf" : "chrome"));
            assert_same_rows(trace, again, "select name, start_ns, duration_ns from spans");
        }
    }
}

TEST(csv_keeps_its_columns_and_holds_no_formula) {
    g_autoptr(Trace) trace = script_trace(busy_threads, AWKWARD);
    g_autofree char *text = read_file(export_as(trace, "csv"));
    assert_contains(text, "\"'=1+1,\"\"q\"\";'\r\n\t\\?\xEF\xBF\xBD"
                          "outer\"");
    bool is_quoted = false;
    int commas = 0;
    for (const char *at = text; *at; at++) {
        is_quoted ^= *at == '"';
        if (is_quoted || (*at != ',' && *at != '\n'))
            continue;
        assert_int_not_equal(at[1 + (at[1] == '"')], '=');
        commas += *at == ',';
        if (*at == '\n') {
            assert_int_equal(commas, 11);
            commas = 0;
        }
    }
}

TEST(folded_stacks_keep_one_line_each) {
    g_autoptr(Trace) trace = script_trace(busy_threads, "a;\n");
    g_autofree char *text = read_file(export_as(trace, "folded"));
    assert_contains(text, "a:\\nthread0;a:\\nouter;a:\\ninner 990\n");
    assert_contains(text, "a:\\nthread0;a:\\nouter 3910\n");
    assert_contains(text, "a:\\nthread0 1100\n");
}

static void samples(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id lane =
        catalog_add_lane(catalog, "", catalog_add_context(catalog, CONTEXT_THREAD, "worker", 1));
    Id outer = catalog_call(catalog, catalog_label(catalog, "main", -1), 0);
    Id inner = catalog_call(catalog, catalog_label(catalog, "sort", -1), outer);
    for (int time = 0; time < 5; time++)
        batch_add(batch, EVENT_SAMPLE, time, lane, time < 2 ? outer : inner);
}

TEST(folded_stacks_count_samples) {
    g_autoptr(Trace) trace = script_trace(samples, NULL);
    g_autofree char *text = read_file(export_as(trace, "folded"));
    assert_string_equal(text, "worker;main 2\nworker;main;sort 3\n");
}

static const char *lossy_schedule(void) {
    const char *path = scratch_path("lossy.tks");
    assert_true(sim_save((SimOptions){.seed = 1, .loses = true}, path, NULL));
    return path;
}

TEST(a_failed_export_leaves_the_old_file_and_nothing_else) {
    const char *trace = lossy_schedule();
    const char *junk = scratch_file("junk", "no trace", -1);
    const char *folder = scratch_path("out");
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    const char *old = scratch_file("out/old", "old", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_auto(Run) unreadable = RUN_TOOL("export", junk, "--format", formats[i], "-o", old);
        g_auto(Run) too_big = RUN("sh", "-c", "ulimit -f 0; exec \"$@\"", "sh", TOOL_PATH, "export",
                                  trace, "--format", formats[i], "-o", old);
        assert_int_equal(unreadable.status, 2);
        assert_int_equal(too_big.status, 2);
        g_autofree char *text = read_file(old);
        assert_string_equal(text, "old");
        g_auto(Run) listing = RUN("ls", folder);
        assert_string_equal(listing.out, "old\n");
    }
    assert_int_equal(remove(old), 0);
    g_auto(Run) onto_itself = RUN_TOOL("export", trace, "--format", "csv", "-o", trace);
    assert_contains(onto_itself.err, "is the trace being read");
}

TEST(an_export_says_what_it_left_out_and_shows_loss) {
    const char *trace = lossy_schedule();
    g_auto(Run) btf = RUN_TOOL("export", trace, "--format", "BTF");
    assert_int_equal(btf.status, 0);
    assert_contains(btf.err, "not carried by btf: ");
    assert_contains(btf.err, " log events");
    assert_contains(btf.err, "gaps where events were lost");
    assert_contains(btf.out, ",STI,tickscope_lost,0,trigger,");
    g_auto(Run) folded = RUN_TOOL("export", trace, "--format", "folded");
    assert_contains(folded.out, "\n(lost);core ");
    g_auto(Run) spans = RUN_TOOL("export", trace, "--format", "csv", "--table", "spans");
    assert_true(g_str_has_prefix(spans.out, "name,context,lane,start_ns,"));
    assert_contains(spans.out, ",lost,");
    assert_contains(spans.err, "--table gaps");
}

TEST(the_suffix_chooses_the_format) {
    g_auto(Run) known = RUN_TOOL("export", lossy_schedule(), "-o", scratch_path("a.SVDat"));
    assert_int_equal(known.status, 0);
    g_autofree char *text = read_file(scratch_path("a.SVDat"));
    assert_contains(text, "SEGGER SystemView");
    g_auto(Run) unknown = RUN_TOOL("export", lossy_schedule(), "-o", scratch_path("a.what"));
    assert_int_equal(unknown.status, 2);
    assert_contains(unknown.err, "--format takes perfetto, chrome");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_names_come_back_from_the_formats_that_can_hold_them),
        cmocka_unit_test(thousands_of_names_tasks_and_threads_come_back),
        cmocka_unit_test(csv_keeps_its_columns_and_holds_no_formula),
        cmocka_unit_test(folded_stacks_keep_one_line_each),
        cmocka_unit_test(folded_stacks_count_samples),
        cmocka_unit_test(a_failed_export_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(an_export_says_what_it_left_out_and_shows_loss),
        cmocka_unit_test(the_suffix_chooses_the_format)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
