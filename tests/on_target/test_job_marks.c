/* Job statistics and misses on the target, against schedules whose truth the test works out. */
#include "firmware/mock/mock.h"

/* The mock's clock counts microseconds here. */
enum {
    HZ = 1000000,
    PERIOD = 1000,
    DEADLINE = 800
};

#define CONTRACT .period = TKS_US(PERIOD), .deadline = TKS_US(DEADLINE)
TKS_JOB(queued, CONTRACT, .budget = TKS_US(300));
TKS_JOB(merged, CONTRACT);
TKS_JOB(catching_up, CONTRACT);
TKS_JOB(skipping, CONTRACT);
TKS_JOB(restarting, CONTRACT);
TKS_JOB(ticking, CONTRACT);
TKS_JOB(just_skipping, CONTRACT);
TKS_JOB(interrupted, CONTRACT);
TKS_JOB(drifting, CONTRACT);
TKS_JOB(stuck, CONTRACT);
TKS_JOB(starved, CONTRACT);
TKS_JOB(absent, CONTRACT);
TKS_JOB(resting, CONTRACT);
TKS_JOB(endless, .deadline = TKS_US(DEADLINE));
TKS_JOB(throttled, CONTRACT);
TKS_JOB(unbegun, .deadline = TKS_US(DEADLINE));

static const char *watched;
static GArray *misses;

static void note_miss(const tks_miss *miss) {
    if (strcmp(miss->job, watched) == 0)
        g_array_append_val(misses, *miss);
}

static uint64_t origin;

static void start(const char *job) {
    watched = job;
    if (!misses)
        misses = g_array_new(false, false, sizeof(tks_miss));
    g_array_set_size(misses, 0);
    mock.ticks = (mock.ticks | UINT32_MAX) - 20 * PERIOD; /* so that every test sees a wrap */
    mock_start(1 << 20, TKS_RING, HZ);
    mock.ticks_per_read = 0;
    origin = mock.ticks;
    tks_on_miss(note_miss);
}

static void at(uint64_t time) {
    assert_true(origin + time >= mock.ticks);
    mock.ticks = origin + time;
}

static void assert_miss(guint index, tks_miss_kind kind, uint32_t instance, uint64_t elapsed) {
    assert_true(index < misses->len);
    const tks_miss *miss = &g_array_index(misses, tks_miss, index);
    assert_int_equal(miss->kind, kind);
    assert_int_equal(miss->instance, instance);
    assert_int_equal(miss->elapsed_ns, elapsed * 1000);
}

static Json *report(void) {
    tks_stop();
    return TOOL_JSON("report", scratch_file("ram.bin", mock_buffer, (gssize)mock_size), "--elf",
                     mock_elf());
}

typedef struct {
    uint64_t release, begin, end;
} Truth;

TEST(queued_releases_match_the_truth_on_target_and_host) {
    enum {
        COUNT = 3000
    };
    static Truth truth[COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t late = 0;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (int i = 0; i < COUNT; i++) {
        int work =
            i % 97 == 50 ? g_rand_int_range(random, 700, 5000) : g_rand_int_range(random, 50, 400);
        truth[i].release = (uint64_t)i * PERIOD;
        truth[i].begin = MAX(truth[i].release, i ? truth[i - 1].end : 0) + 5;
        truth[i].end = truth[i].begin + (uint64_t)(i == 7 ? DEADLINE - 5 : work);
        uint64_t response = truth[i].end - truth[i].release;
        late += response > DEADLINE;
        least = MIN(least, response);
        most = MAX(most, response);
    }
    start("queued");
    for (int released = 0, marks = 0; marks < 2 * COUNT;) {
        uint64_t next = marks % 2 ? truth[marks / 2].end : truth[marks / 2].begin;
        if (released < COUNT && truth[released].release <= next) {
            at(truth[released++].release);
            tks_poll_jobs();
            TKS_JOB_RELEASE(queued);
        } else if (at(next), marks++ % 2) {
            TKS_JOB_END(queued);
        } else {
            TKS_JOB_BEGIN(queued);
        }
    }
    tks_job_stats stats;
    TKS_JOB_STATS(queued, &stats);
    assert_int_equal(stats.count, COUNT);
    assert_int_equal(stats.misses, late);
    assert_int_equal(misses->len, late);
    assert_int_equal(stats.min_ns, least * 1000);
    assert_int_equal(stats.max_ns, most * 1000);
    for (int i = 0; i < COUNT; i++)
        stats.buckets[MIN((truth[i].end - truth[i].release) * 1000 / stats.bucket_ns,
                          TKS_JOB_BUCKETS - 1)]--;
    for (int i = 0; i < TKS_JOB_BUCKETS; i++)
        assert_int_equal(stats.buckets[i], 0);

    g_autoptr(Json) json = report();
    for (const char *const *table = (const char *[]){"jobs", "whole_run", NULL}; *table; table++) {
        Json *job = json_named(json, *table, "queued");
        assert_int_equal(json_int(job, "count"), COUNT);
        assert_int_equal(json_int(job, "misses"), late);
        assert_int_equal(json_int(job, "response_max_ns"), most * 1000);
    }
    assert_int_equal(json_int(json_named(json, "jobs", "queued"), "budget_ns"), 300000);
}

#define RUN_JOB(job, begin, end) \
    do {                         \
        at(begin);               \
        TKS_JOB_BEGIN(job);      \
        at(end);                 \
        TKS_JOB_END(job);        \
    } while (0)

TEST(releases_merged_by_a_flag_are_passed_over_once) {
    start("merged");
    TKS_JOB_RELEASE(merged);
    TKS_JOB_BEGIN(merged);
    for (uint64_t i = 1; i < 3; i++) {
        at(i * PERIOD);
        TKS_JOB_RELEASE(merged);
    }
    at(2200);
    TKS_JOB_END(merged);
    RUN_JOB(merged, 2210, 2300);
    for (uint64_t i = 3; i < 50; i++) {
        at(i * PERIOD);
        TKS_JOB_RELEASE(merged);
        RUN_JOB(merged, i * PERIOD + 5, i * PERIOD + 100);
    }
    assert_int_equal(misses->len, 3);
    assert_miss(0, TKS_ENDED_LATE, 0, 2200);
    assert_miss(1, TKS_ENDED_LATE, 1, 1300);
    assert_miss(2, TKS_NOT_STARTED, 2, 1005);
    g_autoptr(Json) json = report();
    assert_int_equal(json_int(json_named(json, "jobs", "merged"), "misses"), 3);
}

TEST(a_loop_that_catches_up_is_timed_from_its_period) {
    start("catching_up");
    RUN_JOB(catching_up, 0, 100);
    RUN_JOB(catching_up, 1000, 3100);
    RUN_JOB(catching_up, 3101, 3200);
    RUN_JOB(catching_up, 3201, 3300);
    RUN_JOB(catching_up, 4750, 4850);
    RUN_JOB(catching_up, 5000, 5100);
    assert_int_equal(misses->len, 3);
    assert_miss(0, TKS_ENDED_LATE, 1, 2100);
    assert_miss(1, TKS_ENDED_LATE, 2, 1200);
    assert_miss(2, TKS_ENDED_LATE, 4, 850);
}

TEST(a_loop_that_skips_periods_is_not_late_for_ever) {
    start("skipping");
    RUN_JOB(skipping, 0, 2300);
    for (uint64_t i = 3; i < 100; i++)
        RUN_JOB(skipping, i * PERIOD, i * PERIOD + 100);
    tks_job_stats stats;
    TKS_JOB_STATS(skipping, &stats);
    assert_int_equal(stats.count, 98);
    assert_int_equal(stats.misses, 3);
    assert_miss(1, TKS_NOT_STARTED, 1, 2000);
    assert_int_equal(g_array_index(misses, tks_miss, 1).count, 2);
}

TEST(a_timer_that_drifts_either_way_causes_no_miss) {
    start("drifting");
    uint64_t time = 0;
    for (int i = 0; i < 20000; i++) {
        RUN_JOB(drifting, time, time + 100);
        tks_poll_jobs();
        time += PERIOD + (i % 5 ? 0 : i < 10000 ? 1 : -1);
    }
    tks_job_stats stats;
    TKS_JOB_STATS(drifting, &stats);
    assert_int_equal(stats.misses, 0);
    /* The grid may lag by the drift of two checks: 200 ppm of 128 periods. */
    assert_in_range(stats.max_ns, 100000, 126000);
}

TEST(a_job_that_never_ends_is_found_and_counted_once) {
    start("stuck");
    TKS_JOB_BEGIN(stuck);
    at(DEADLINE);
    tks_poll_jobs();
    assert_int_equal(misses->len, 0);
    at(DEADLINE + 1);
    tks_poll_jobs();
    tks_poll_jobs();
    assert_int_equal(misses->len, 1);
    assert_miss(0, TKS_NOT_ENDED, 0, DEADLINE + 1);
    at(10 * PERIOD);
    tks_poll_jobs();
    TKS_JOB_END(stuck);
    tks_job_stats stats;
    TKS_JOB_STATS(stuck, &stats);
    assert_int_equal(stats.misses, 10);
}

TEST(a_job_that_never_starts_is_found) {
    start("starved");
    for (uint64_t i = 0; i < 30; i++) {
        at(i * PERIOD);
        tks_poll_jobs();
        TKS_JOB_RELEASE(starved);
    }
    assert_int_equal(misses->len, 29);
    assert_miss(0, TKS_NOT_STARTED, 0, PERIOD);
    RUN_JOB(starved, 29100, 29200);
    tks_job_stats stats;
    TKS_JOB_STATS(starved, &stats);
    assert_int_equal(stats.max_ns, 29200000);
    assert_int_equal(stats.misses, 29);
}

TEST(a_job_with_no_mark_is_found_if_expected) {
    start("absent");
    TKS_JOB_EXPECT(absent);
    at(PERIOD + DEADLINE);
    tks_poll_jobs();
    assert_int_equal(misses->len, 0);
    for (uint64_t i = 2; i < 9; i++) {
        at(i * PERIOD);
        tks_poll_jobs();
    }
    assert_int_equal(misses->len, 1);
    assert_miss(0, TKS_NOT_RELEASED, 0, PERIOD);
}

TEST(a_pause_is_no_miss) {
    start("resting");
    RUN_JOB(resting, 0, 100);
    RUN_JOB(resting, 1000, 1100);
    TKS_JOB_PAUSE(resting);
    at(50000);
    tks_poll_jobs();
    RUN_JOB(resting, 50300, 50400);
    RUN_JOB(resting, 51300, 51400);
    assert_int_equal(misses->len, 0);
    g_autoptr(Json) json = report();
    assert_int_equal(json_int(json_named(json, "jobs", "resting"), "misses"), 0);
}

TEST(a_response_longer_than_the_clock_is_exact) {
    const uint64_t step = UINT64_C(1) << 30;
    start("endless");
    TKS_JOB_BEGIN(endless);
    for (uint64_t i = 1; i <= 8; i++) {
        at(i * step);
        tks_poll_jobs();
    }
    at(8 * step + 3);
    TKS_JOB_END(endless);
    tks_job_stats stats;
    TKS_JOB_STATS(endless, &stats);
    assert_int_equal(stats.max_ns, (8 * step + 3) * 1000);
    assert_int_equal(stats.misses, 1);
}

TEST(time_stays_right_when_the_clock_changes_rate) {
    start("throttled");
    TKS_JOB_BEGIN(throttled);
    mock.ticks += 300;
    tks_clock_rate(HZ / 4);
    mock.ticks += 100;
    tks_clock_rate(HZ);
    mock.ticks += 101;
    TKS_JOB_END(throttled);
    assert_miss(0, TKS_ENDED_LATE, 0, 801);
}

TEST(a_job_needs_no_begin_marks) {
    start("unbegun");
    for (uint64_t i = 0; i < 3; i++) {
        at(i * 2000);
        TKS_JOB_RELEASE(unbegun);
        at(i * 2000 + 400 * (i + 1));
        TKS_JOB_END(unbegun);
    }
    assert_int_equal(misses->len, 1);
    assert_miss(0, TKS_ENDED_LATE, 2, 1200);
}

TEST(a_loop_that_restarts_its_schedule_is_not_late_for_ever) {
    start("restarting");
    RUN_JOB(restarting, 0, 1900);
    for (uint64_t begin = 1900; begin < 20000; begin += PERIOD) /* at once */
        RUN_JOB(restarting, begin, begin + 300);
    RUN_JOB(restarting, 20900, 22700);
    for (uint64_t begin = 23700; begin < 40000; begin += PERIOD) /* a period later */
        RUN_JOB(restarting, begin, begin + 300);
    RUN_JOB(restarting, 41400, 41700);
    assert_int_equal(misses->len, 5);
    assert_miss(0, TKS_ENDED_LATE, 0, 1900);
    assert_miss(1, TKS_ENDED_LATE, 1, 1200);
    assert_miss(2, TKS_ENDED_LATE, 20, 1800);
    assert_miss(3, TKS_NOT_STARTED, 21, 1800);
    assert_miss(4, TKS_ENDED_LATE, 39, 1000);
    g_autoptr(Json) json = report();
    assert_int_equal(json_int(json_named(json, "jobs", "restarting"), "misses"), 5);
}

TEST(a_schedule_may_restart_from_a_kernel_s_tick) {
    start("ticking");
    RUN_JOB(ticking, 0, 2950);
    for (uint64_t begin = 3750; begin < 40000; begin += PERIOD)
        RUN_JOB(ticking, begin, begin + 300);
    assert_int_equal(misses->len, 2);
    assert_int_equal(g_array_index(misses, tks_miss, 1).count, 2);
    g_autoptr(Json) json = report();
    assert_int_equal(json_int(json_named(json, "jobs", "ticking"), "misses"), 3);
}

TEST(a_loop_may_skip_to_a_slot_that_comes_just_after_its_overrun) {
    start("just_skipping");
    RUN_JOB(just_skipping, 0, 1950);
    for (uint64_t begin = 2000; begin < 9000; begin += PERIOD)
        RUN_JOB(just_skipping, begin, begin + 300);
    assert_int_equal(misses->len, 2);
    assert_miss(1, TKS_NOT_STARTED, 1, 1000);
}

static void release_and_run(uint64_t time) {
    at(time);
    TKS_JOB_RELEASE(interrupted);
    RUN_JOB(interrupted, time + 10, time + 100);
}

TEST(a_release_that_comes_after_its_deadline_is_one_miss_with_or_without_a_poll) {
    start("interrupted");
    release_and_run(5000);
    release_and_run(5000 + PERIOD + DEADLINE);
    assert_int_equal(misses->len, 0);
    release_and_run(20000);
    assert_miss(0, TKS_NOT_RELEASED, 2, 20000 - 6800 - PERIOD);
    at(25000);
    tks_poll_jobs();
    release_and_run(30000);
    assert_int_equal(misses->len, 2);
    TKS_JOB_PAUSE(interrupted);
    release_and_run(40000);
    TKS_JOB_PAUSE(interrupted);
    at(50000);
    TKS_JOB_EXPECT(interrupted);
    release_and_run(51000);
    tks_stop();
    release_and_run(60000);
    assert_int_equal(misses->len, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queued_releases_match_the_truth_on_target_and_host),
        cmocka_unit_test(releases_merged_by_a_flag_are_passed_over_once),
        cmocka_unit_test(a_loop_that_catches_up_is_timed_from_its_period),
        cmocka_unit_test(a_loop_that_skips_periods_is_not_late_for_ever),
        cmocka_unit_test(a_timer_that_drifts_either_way_causes_no_miss),
        cmocka_unit_test(a_job_that_never_ends_is_found_and_counted_once),
        cmocka_unit_test(a_job_that_never_starts_is_found),
        cmocka_unit_test(a_job_with_no_mark_is_found_if_expected),
        cmocka_unit_test(a_pause_is_no_miss),
        cmocka_unit_test(a_response_longer_than_the_clock_is_exact),
        cmocka_unit_test(time_stays_right_when_the_clock_changes_rate),
        cmocka_unit_test(a_job_needs_no_begin_marks),
        cmocka_unit_test(a_loop_that_restarts_its_schedule_is_not_late_for_ever),
        cmocka_unit_test(a_schedule_may_restart_from_a_kernel_s_tick),
        cmocka_unit_test(a_loop_may_skip_to_a_slot_that_comes_just_after_its_overrun),
        cmocka_unit_test(
            a_release_that_comes_after_its_deadline_is_one_miss_with_or_without_a_poll),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
