/* Sampling, counters, functions and misses of a Linux program. Root records as the user nobody. */
#include "profiles.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SUBJECT (BUILD_DIR "/tests/cost/cost-subject")

/* Another user may not be able to reach the build folder, so all that runs is copied. */
static const char *open_folder(void) {
    static const char *folder;
    if (folder)
        return folder;
    folder = scratch_path("open");
    const char *script = "mkdir \"$0\" && cp -r \"$@\" \"$0\" && if [ $(id -u) = 0 ]; "
                         "then chown -R 65534 \"$0\" && chmod a+x \"$0/..\"; fi";
    g_auto(Run) copied =
        RUN("sh", "-c", script, folder, TOOL_PATH, (BUILD_DIR "/companions"), SUBJECT);
    assert_string_equal(copied.err, "");
    return folder;
}

static const char *record(const char *scenario, const char *option) {
    const char *words[] = {"setpriv",       "--reuid=65534",
                           "--regid=65534", "--clear-groups",
                           "env",           "-C",
                           open_folder(),   "./tickscope",
                           "record",        "--locks",
                           option,          "-o",
                           "run.tks",       "./cost-subject",
                           scenario,        NULL};
    g_auto(Run) run = run_program(getuid() == 0 ? words : words + 4);
    if (run.status != 0)
        fail_msg("status %d: %s", run.status, run.err);
    return scratch_path("open/run.tks");
}

static void need_perf_events(void) {
    struct perf_event_attr event = {
        .size = sizeof event, .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1};
    int file = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    if (file < 0)
        skip();
    close(file);
}

TEST(samples_recover_a_split_with_its_callers) {
    need_perf_events();
    const char *path = record("sampled", "--sample-rate=20011");
    const char *picture = scratch_path("flame.svg");
    g_autoptr(Json) all = TOOL_JSON("report", path);
    assert_true(has_row(all, "hot_functions", "elsewhere"));
    g_autoptr(Json) report =
        TOOL_JSON("report", path, "--within", "the split", "--tree", "--flame", picture);
    assert_split(report);
    assert_true(json_number(json_named(report, "hot_functions", "split"), "total_share") > 0.95);
    assert_int_equal(figure(report, "sample_tree", "seventy", "depth"),
                     figure(report, "sample_tree", "split", "depth") + 1);
    g_autofree char *svg = NULL;
    assert_true(g_file_get_contents(picture, &svg, NULL, NULL));
    assert_contains(svg, ">seventy</text>");
}

TEST(samples_need_no_switches) {
    need_perf_events();
    const char *path = scratch_path("bare.tks");
    g_auto(Run) run = RUN_TOOL("record", "--no-switches", "--sample-rate", "1kHz", "-o", path,
                               SUBJECT, "control");
    assert_int_equal(run.status, 0);
    g_autoptr(Json) report = TOOL_JSON("report", path, "--context", "rival");
    assert_true(figure(report, "hot_functions", "elsewhere", "self_samples") > 50);
}

TEST(page_faults_match_the_pages_touched) {
    need_perf_events();
    g_autoptr(Json) report = TOOL_JSON("report", record("faults", "--wait"));
    assert_in_range(figure(report, "span_counters", "page-faults", "total"), 1000, 1002);
    assert_in_range(figure(report, "span_counters", "page-faults", "min"), 100, 102);
    assert_int_equal(figure(report, "span_counters", "page-faults", "max"), 400);
    assert_float_equal(json_number(json_named(report, "span_counters", "faults-per-item"), "ratio"),
                       4, 0.01);
    Json *missing = json_named(report, "span_counters", "no such counter");
    assert_string_equal(json_text(missing, "doubt"), "missing");
    assert_true(YAJL_IS_NULL(json_member(missing, "total")));
    assert_true(has_row(report, "counters", "items") &&
                has_row(report, "counters", "faults-per-item"));
    assert_false(has_row(report, "counters", "no such counter"));
    assert_true(json_int(report, "probe_cost_ps") > 0);
}

TEST(functions_are_traced_by_name) {
    const char *path = record("calls", "--wait");
    g_autoptr(Json) report = TOOL_JSON("report", path, "--tree");
    assert_calls(report);
    g_auto(Run) misspelt = RUN_TOOL("report", path, "--within", "fibonaci");
    assert_contains(misspelt.err, "no span or function is named 'fibonaci'");
    g_auto(Run) blind = RUN_TOOL("report", path, "--compensate", "--skip", "fibonacci");
    assert_int_equal(blind.status, 2);
    g_auto(Run) swapped = RUN_TOOL("report", "--flame", path, path);
    assert_int_equal(swapped.status, 2);
}

TEST(a_library_loaded_where_another_was_has_its_own_names) {
    const char *path = scratch_path("twins.tks");
    g_auto(Run) run = RUN_TOOL("record", "-o", path, SUBJECT, "twins");
    assert_string_equal(run.out, "1\n");
    g_autoptr(Json) report = TOOL_JSON("report", path);
    assert_int_equal(figure(report, "spans", "castor", "count"), 4);
    assert_int_equal(figure(report, "spans", "pollux", "count"), 2);
}

TEST(a_program_that_has_changed_gives_no_names) {
    const char *copy = scratch_path("subject");
    const char *flight = scratch_path("flight");
    g_autofree char *setting = g_strconcat("TICKSCOPE_FLIGHT=", flight, NULL);
    g_auto(Run) copied = RUN("cp", SUBJECT, copy);
    assert_int_equal(copied.status, 0);
    g_auto(Run) ran = RUN("env", setting, copy, "calls");
    assert_int_equal(ran.status, 0);
    g_autoptr(Json) report = TOOL_JSON("report", flight, "--tree");
    assert_calls(report);
    g_auto(Run) touched = RUN("touch", "-d", "2001-01-01", copy);
    assert_int_equal(touched.status, 0);
    g_auto(Run) later = RUN_TOOL("report", flight);
    assert_contains(later.err, "has changed or gone");
    assert_contains(later.out, "subject+0x");
}

static double share_of(Json *account, const char *kind, const char *by) {
    int64_t ns = 0;
    for (size_t i = 0; i < json_length(account, "parts"); i++) {
        Json *part = json_item(account, "parts", i);
        if (g_str_equal(json_text(part, "kind"), kind) && strstr(json_text(part, "text"), by))
            ns += json_int(part, "ns");
    }
    return (double)ns / (double)json_int(account, "response_ns");
}

TEST(a_preemption_and_a_mutex_are_told_apart) {
    need_perf_events();
    const char *path = record("control", "--sample");
    g_autoptr(Json) preempted = TOOL_JSON("explain", path, "--job", "control", "--instance", "1");
    assert_true(share_of(preempted, "preemption", "") > 0.4);
    assert_true(share_of(preempted, "preemption", "rival") *
                    (double)json_int(preempted, "response_ns") >
                130e6);
    assert_true(has_row(preempted, "samples", "elsewhere"));
    g_autoptr(Json) blocked = TOOL_JSON("explain", path, "--job", "control", "--instance", "4");
    assert_true(share_of(blocked, "blocking", "logger") > 0.7);
    assert_true(share_of(blocked, "blocking", "state") > 0.7);
    assert_true(json_int(blocked, "response_ns") > 100000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_recover_a_split_with_its_callers),
        cmocka_unit_test(samples_need_no_switches),
        cmocka_unit_test(page_faults_match_the_pages_touched),
        cmocka_unit_test(functions_are_traced_by_name),
        cmocka_unit_test(a_library_loaded_where_another_was_has_its_own_names),
        cmocka_unit_test(a_program_that_has_changed_gives_no_names),
        cmocka_unit_test(a_preemption_and_a_mutex_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
