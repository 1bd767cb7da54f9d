/* The flight recorder: a file that a program keeps by itself, with no collector. */
#include "read/open.h"
#include "recorded.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <tickscope/arena.h>

#define FLIGHT scratch_path("flight")
#define FLY(size, status, ...) \
    recorded_by(FLIGHT, status, (const char *[]){"env", setting(size), SUBJECT, __VA_ARGS__, NULL})

static const char *setting(const char *size) {
    g_autofree char *text = g_strconcat("TICKSCOPE_FLIGHT=", FLIGHT, size, NULL);
    return g_intern_string(text);
}

TEST(the_newest_events_survive_a_kill) {
    for (int round = 0; round < 10; round++) {
        g_auto(Recorded) recorded = FLY(",256K", 128 + SIGKILL, "dies", "9");
        assert_nothing_finished_is_missing(FLIGHT, &recorded);
    }
    GStatBuf status;
    assert_true(g_stat(FLIGHT, &status) == 0 && status.st_size == 256 * 1024);
}

TEST(threads_children_and_plugins_share_the_file) {
    g_auto(Recorded) threads = FLY("", 7, "threads");
    assert_int_equal(span_figure(&threads, "work", "count"), 100000);
    json_named(threads.report, "contexts", "second");
    g_auto(Recorded) forks = FLY(", 64 mib", 0, "forks");
    assert_int_equal(span_figure(&forks, "work", "count"), forks.printed);
    g_auto(Recorded) replaced = FLY("", 0, "become_few_spans");
    assert_int_equal(span_figure(&replaced, "work", "count"), 20);
    g_auto(Recorded) plugins = FLY("", 0, "plugins");
    assert_int_equal(span_figure(&plugins, "in plugin", "count"), 1000);
    assert_int_equal(plugins.printed, 1);
}

TEST(ended_threads_make_room) {
    g_auto(Recorded) recorded = FLY(",256K", 0, "churn", "3000");
    assert_int_equal(json_int(recorded.report, "lost_events"), 0);
    assert_true(span_figure(&recorded, "work", "count") > 20 * 3);
}

TEST(a_restart_keeps_the_run_before) {
    g_auto(Recorded) first = FLY("", 7, "threads");
    g_auto(Recorded) second = FLY("", 0, "few_spans");
    assert_int_equal(span_figure(&second, "work", "count"), 10);
    g_autoptr(Json) older = TOOL_JSON("report", scratch_path("flight.old"));
    assert_int_equal(json_int(json_named(older, "spans", "work"), "count"),
                     span_figure(&first, "work", "count"));
}

TEST(a_bad_setting_is_told_and_harms_nothing) {
    g_auto(Run) small = RUN("env", setting(",1K"), SUBJECT, "few_spans");
    assert_contains(small.err, "256K");
    scratch_file("flight", "precious", -1);
    g_auto(Run) foreign = RUN("env", setting(""), SUBJECT, "few_spans");
    assert_contains(foreign.err, "holds something else");
    assert_true(small.status == 0 && foreign.status == 0);
    g_autofree char *contents = NULL;
    assert_true(g_file_get_contents(FLIGHT, &contents, NULL, NULL));
    assert_string_equal(contents, "precious");
    g_unlink(FLIGHT);
}

static size_t read_in_order(const char *bytes, size_t size, bool must_be_damaged) {
    const char *path = scratch_file("spoilt", bytes, (gssize)size);
    g_autoptr(Trace) trace = trace_open((const char *[]){path, NULL}, NULL, NULL);
    size_t total = 0;
    int64_t time = -TIME_LIMIT;
    const Event *events;
    for (size_t count; trace && (count = trace_next(trace, &events)); total += count) {
        for (const Event *event = events; event < events + count; time = event++->time)
            assert_true(event->time >= time && event->time <= TIME_LIMIT &&
                        event->lane < trace->catalog->counts[LIST_LANES]);
    }
    assert_true(!trace || !must_be_damaged || trace->catalog->is_damaged);
    return total;
}

TEST(a_cut_or_corrupt_file_gives_what_decodes) {
    g_auto(Recorded) recorded = FLY(",256K", 7, "threads");
    g_autofree char *bytes = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(FLIGHT, &bytes, &size, NULL));
    assert_in_range(read_in_order(bytes, size / 2, true), 1000,
                    json_int(recorded.report, "events"));
    tks_plan plan = tks_arena_plan(bytes, size);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autofree uint8_t *copy = g_memdup2(bytes, size);
        uint64_t block = plan.blocks_at + round % plan.blocks * plan.block_bytes;
        const uint64_t parts[] = {0, plan.directory_at, plan.texts_at, plan.slots_at, block, block};
        for (int i = 0; i < 4; i++)
            copy[parts[g_rand_int_range(random, 0, 6)] + g_rand_int_range(random, 0, 200)] =
                g_rand_int(random);
        read_in_order((char *)copy, size, false);
        read_in_order(bytes, g_rand_int_range(random, 0, (gint32)size), true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_events_survive_a_kill),
        cmocka_unit_test(threads_children_and_plugins_share_the_file),
        cmocka_unit_test(ended_threads_make_room),
        cmocka_unit_test(a_restart_keeps_the_run_before),
        cmocka_unit_test(a_bad_setting_is_told_and_harms_nothing),
        cmocka_unit_test(a_cut_or_corrupt_file_gives_what_decodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
