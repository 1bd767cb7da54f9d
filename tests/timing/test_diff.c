#include "sim/sim.h"
#include "sim/trials.h"
#include "timing/runner.h"
#include "timing/story.h"

enum {
    SYSTEMS = 60,
    COMPARISONS = 100
};

TEST(it_finds_a_slowdown_and_rarely_cries_wolf) {
    for (int runs = 1; runs <= 3; runs += 2) {
        Trials trials = trials_of_diff(SYSTEMS, runs);
        print_message("%d a side: found %d, false alarms %d, of %d\n", runs, trials.found,
                      trials.false_alarms, SYSTEMS);
        assert_int_equal(trials.found, SYSTEMS);
        assert_in_range(trials.false_alarms, 0, SYSTEMS / 20);
    }
}

static const char *saved(const char *name, uint32_t run, int slowdown, bool loses) {
    SimOptions options = {
        .seed = 1, .run = run, .cores = 2, .events = 40000, .slowdown = slowdown, .loses = loses};
    assert_true(sim_save(options, scratch_path(name), NULL));
    return scratch_path(name);
}

static void assert_status(Run run, int status) {
    assert_int_equal(run.status, status);
    run_clear(&run);
}

TEST(a_regression_fails_a_repeat_passes_and_a_lossy_run_is_inconclusive) {
    const char *first = saved("first.tks", 0, 0, false);
    const char *repeat = saved("repeat.tks", 1, 0, false);
    const char *slow = saved("slow.tks", 2, 10, false);
    assert_status(RUN_TOOL("diff", first, slow, "--fail"), 1);
    assert_status(RUN_TOOL("diff", first, slow), 0);
    assert_status(RUN_TOOL("diff", first, slow, "--fail", "--threshold", "20%"), 0);
    assert_status(RUN_TOOL("diff", slow, first, "--fail"), 0);
    assert_status(RUN_TOOL("diff", first, repeat, "--fail"), 0);
    assert_status(RUN_TOOL("diff", first, saved("lossy.tks", 3, 0, true), "--fail"), 3);
    assert_status(RUN_TOOL("diff", first, repeat, slow), 2);

    g_autoptr(Json) json = TOOL_JSON("diff", first, repeat, "vs", slow);
    Json *top = json_item(json, "changes", 0);
    assert_int_equal(json_int(json, "runs_before"), 2);
    assert_string_equal(json_text(top, "name"), "work0");
    assert_float_equal(json_number(top, "change"), 0.1, 0.02);
}

/* 1,000 frames of about 100 us, of which every `spacing`th takes thirty times as long. */
static const char *frames(int run, int spacing) {
    g_autoptr(GString) steps = g_string_new("0 thread game; 0 deadline frame 200;");
    for (int i = 1, time = 0; i <= 1000; time += i++ % spacing ? 100 + (i + run) % 3 : 3000)
        g_string_append_printf(steps, "%d frame;", time);
    return story_trace(steps->str);
}

TEST(rare_slow_frames_raise_the_mean_the_misses_and_the_hitches) {
    g_autoptr(Json) json =
        TOOL_JSON("diff", frames(0, 5000), frames(1, 5000), "vs", frames(0, 40), frames(1, 40));
    assert_int_equal(json_int(json, "worse"), 4);
    g_autoptr(GString) figures = g_string_new(NULL);
    for (size_t i = 0; i < 4; i++)
        g_string_append(figures, json_text(json_item(json, "changes", i), "figure"));
    assert_contains(figures->str, "mean");
    assert_contains(figures->str, "elapsed");
    assert_contains(figures->str, "misses");
    assert_contains(figures->str, "hitches");
}

/* 500 instances of about 100 us, of which ten, or ten in a row, are just over the deadline. */
static const char *near_misses(int spacing) {
    g_autoptr(GString) steps = g_string_new("0 thread main; 0 deadline control 105;");
    for (int i = 0; i < 500; i++)
        g_string_append_printf(steps, "%d begin control; %d end control;", 1000 * i,
                               1000 * i +
                                   (spacing && i % spacing == 0 && i < 10 * spacing ? 106 : 100));
    return story_trace(steps->str);
}

TEST(a_few_misses_in_every_run_fail_unless_they_are_one_burst) {
    const char *none = near_misses(0);
    const char *spread = near_misses(50);
    const char *burst = near_misses(1);
    assert_status(RUN_TOOL("diff", none, none, none, "vs", spread, spread, spread, "--fail"), 1);
    assert_status(RUN_TOOL("diff", none, none, none, "vs", spread, "--fail"), 0);
    g_autoptr(Json) json = TOOL_JSON("diff", none, none, none, "vs", burst, burst, burst);
    assert_string_equal(json_text(json_item(json, "changes", 0), "result"), "unsure");
}

TEST(rare_blocking_fails_and_is_never_the_same) {
    Runner runner = {TENANTS_NONE, .runs_a_side = 3, .blocks_every = 25, .block_us = 3000};
    assert_int_equal(runner_compare(runner, 10).worse, 10);
    runner.tenants = TENANTS_RARE;
    runner.blocks_at_random = true;
    assert_in_range(runner_compare(runner, 20).worse, 17, 20);
    runner.tenants = TENANTS_BURSTY;
    assert_int_equal(runner_compare(runner, 20).silent, 0);
    runner = (Runner){TENANTS_NONE, .runs_a_side = 1, .blocks_every = 250, .block_us = 4000};
    assert_int_equal(runner_compare(runner, 10).silent, 0);
}

TEST(stalls_by_other_tenants_rarely_raise_an_alarm) {
    for (Tenants tenants = TENANTS_BURSTY; tenants < TENANT_KINDS; tenants++)
        assert_in_range(runner_compare((Runner){tenants, .runs_a_side = 3}, COMPARISONS).alarms, 0,
                        COMPARISONS / 50);
    Runner hidden = {TENANTS_ON_OFF, .runs_a_side = 4, .hides_stalls = true};
    assert_in_range(runner_compare(hidden, COMPARISONS).alarms, 0, COMPARISONS / 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_a_slowdown_and_rarely_cries_wolf),
        cmocka_unit_test(a_regression_fails_a_repeat_passes_and_a_lossy_run_is_inconclusive),
        cmocka_unit_test(rare_slow_frames_raise_the_mean_the_misses_and_the_hitches),
        cmocka_unit_test(a_few_misses_in_every_run_fail_unless_they_are_one_burst),
        cmocka_unit_test(rare_blocking_fails_and_is_never_the_same),
        cmocka_unit_test(stalls_by_other_tenants_rarely_raise_an_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
