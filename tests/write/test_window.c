/* A window must equal that part of the whole. */
#include "analyse/window.h"
#include "write/exports.h"

#include <inttypes.h>

/* Each interval, clipped to the range. It is complete only if it lies inside. */
static char *clipped(Trace *trace, Window range, const char *table, const char *columns) {
    return rows_of(trace,
                   "with w(since, until) as (values (%" PRId64 ", %" PRId64 ")) "
                   "select %s, max(start_ns, since) a, min(end_ns, until) b from %s, w "
                   "where b > a order by a, b, 1, 2",
                   range.since, range.until, columns, table);
}

#define IS_INSIDE "(incomplete is null and start_ns >= since and end_ns < until)"

static void assert_same_part(Trace *whole, Trace *part, Window range, const char *table,
                             const char *columns) {
    g_autofree char *expected = clipped(whole, range, table, columns);
    g_autofree char *found = clipped(part, range, table, columns);
    assert_same_lines(expected, found);
}

static void assert_same_range(Trace *whole, Trace *part, Window range) {
    assert_same_part(whole, part, range, "runs", "lane, context, activity");
    assert_same_part(whole, part, range, "spans",
                     "name, context, depth, iif(" IS_INSIDE ", cpu_ns, null)");
    assert_same_part(whole, part, range, "async_spans", "name, key, " IS_INSIDE);
    assert_same_part(whole, part, range, "interrupts", "context, depth, " IS_INSIDE);
    assert_same_part(whole, part, range, "waits",
                     "context, object, state in ('woken', 'preempted', 'ready')");
    assert_same_part(whole, part, range, "gaps", "lane, cause");
    g_autofree char *events =
        rows_of(whole, "select * from events where time_ns >= %" PRId64 " and time_ns < %" PRId64,
                range.since, range.until);
    g_autofree char *found = rows_of(part, "select * from events");
    assert_same_lines(events, found);
    g_autofree char *invented = rows_of(part,
                                        "select * from spans where incomplete is null except "
                                        "select * from spans where start_ns >= %" PRId64,
                                        range.since);
    assert_string_equal(invented, "");
}

static int64_t number_of(Trace *trace, const char *sql) {
    g_autofree char *text = rows_of(trace, "%s", sql);
    assert_string_not_equal(text, "");
    return g_ascii_strtoll(text, NULL, 10);
}

TEST(a_cut_schedule_equals_that_range_of_the_whole) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t seed = 1; seed <= 40; seed++) {
        g_autoptr(Trace) whole = sim_trace(varied_schedule(seed, seed & 8), NULL);
        int32_t half = (int32_t)number_of(whole, "select max(end_ns) / 2 from runs");
        Window range = {.since = g_rand_int_range(random, 1, half),
                        .until = half + g_rand_int_range(random, 1, half)};
        if (seed % 16 == 8) /* begin inside a gap */
            range.since = number_of(whole, "select coalesce(min(start_ns) + 1, 1) from gaps");
        range.until = MAX(range.until, range.since + 1);
        g_autoptr(Trace) window = window_open(whole, range, NULL);
        g_autoptr(Trace) part = open_path(save_trace(window, "part.tks"));
        assert_same_range(whole, part, range);
        assert_int_equal(number_of(part, "select value from facts where name = 'duration_ns'"),
                         range.until - range.since);
    }
}

/* Under overload a window opens with instances released and waiting. */
TEST(every_job_that_a_window_times_is_timed_rightly) {
    for (uint32_t seed = 1; seed <= 16; seed++) {
        SimOptions options = varied_schedule(seed, false);
        options.load = 110;
        g_autoptr(Trace) whole = sim_trace(options, NULL);
        Window range = WINDOW_WHOLE;
        range.since = number_of(whole, "select max(end_ns) / 3 from runs");
        const char *sql =
            "select name, release_ns, response_ns, cpu_ns from jobs where incomplete is null";
        g_autofree char *known = rows_of(whole, "%s", sql);
        g_autoptr(Trace) part = window_open(whole, range, NULL);
        g_autofree char *found = rows_of(part, "%s", sql);
        assert_string_not_equal(found, "");
        for (char *rest = found; *rest;) {
            const char *line = strsep(&rest, "\n");
            if (!strstr(known, line))
                fail_msg("seed %u: %s", seed, line);
        }
    }
}

TEST(threads_keep_their_open_spans) {
    g_autoptr(Trace) whole = script_trace(busy_threads, "");
    for (int64_t since = 4000; since < 6000; since += 55) {
        Window range = {.since = since, .until = since + 7000};
        g_autoptr(Trace) window = window_open(whole, range, NULL);
        g_autoptr(Trace) part = open_path(save_trace(window, "part.tks"));
        assert_same_range(whole, part, range);
    }
}

TEST(a_checkpoint_gives_the_same_window) {
    g_autoptr(Trace) whole = sim_trace(varied_schedule(3, false), NULL);
    Window range = {.since = 5000000, .until = 9000000, .checkpoint_time = 3000000};
    g_autoptr(Machine) checkpoint = machine_new(whole->catalog);
    const Event *events = NULL;
    for (size_t count; (count = trace_next(whole, &events));)
        for (size_t i = 0; i < count && events[i].time < range.checkpoint_time; i++)
            machine_feed(checkpoint, &events[i], 1);
    range.checkpoint = checkpoint;
    g_autoptr(Trace) part = window_open(whole, range, NULL);
    assert_same_range(whole, part, range);
}

TEST(chosen_contexts_keep_their_figures_and_others_lose_their_spans) {
    g_autoptr(Trace) whole = sim_trace(varied_schedule(2, true), NULL);
    const char *path = scratch_path("chosen.tks");
    g_auto(Run) cut = RUN_TOOL("cut", save_trace(whole, "whole.tks"), "--context", "t*0",
                               "--context", "task1", "-o", path);
    assert_int_equal(cut.status, 0);
    g_autoptr(Trace) part = open_path(path);
    assert_same_rows(
        whole, part,
        "select * from spans where context in ('task0', 'task1') and incomplete is null");
    assert_same_rows(whole, part,
                     "select context, sum(duration_ns) from runs where context like 'task_' and "
                     "context < 'task2' group by 1");
    assert_int_equal(number_of(part, "select count(distinct context) from spans"), 2);
}

TEST(the_tool_reports_on_a_window_and_refuses_bad_ones) {
    g_autoptr(Trace) whole = script_trace(busy_threads, "");
    const char *path = save_trace(whole, "threads.tks");
    g_autoptr(Json) report = TOOL_JSON("report", path, "--since", "2.2us", "--until", "7.2us");
    assert_int_equal(json_int(report, "duration_ns"), 5000);
    assert_int_equal(json_int(json_named(report, "spans", "outer"), "count"), 4);
    assert_int_equal(json_int(json_named(report, "spans", "inner"), "count"), 5);
    const char *old = scratch_file("old.tks", "old", -1);
    const char *const bad[][3] = {{"--since", "1s", "nothing to keep"},
                                  {"--until", "soon", "--until"},
                                  {"--context", "nobody", "no context is named 'nobody'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_auto(Run) run = RUN_TOOL("cut", path, bad[i][0], bad[i][1], "-o", old);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, bad[i][2]);
        g_autofree char *text = read_file(old);
        assert_string_equal(text, "old");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_schedule_equals_that_range_of_the_whole),
        cmocka_unit_test(every_job_that_a_window_times_is_timed_rightly),
        cmocka_unit_test(threads_keep_their_open_spans),
        cmocka_unit_test(a_checkpoint_gives_the_same_window),
        cmocka_unit_test(chosen_contexts_keep_their_figures_and_others_lose_their_spans),
        cmocka_unit_test(the_tool_reports_on_a_window_and_refuses_bad_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
