/* Time is exact to the tick, or flagged. Built once for each width and direction of clock. */
#include "firmware/mock/mock.h"
#include "read/native/decoder.h"
#include "read/native/tick_clock.h"

#define HZ 168000000
#define TURN (UINT64_C(1) << TKS_CLOCK_BITS)

/* The true time of each mark, in ticks. */
static GArray *marks;

static void mark(void) {
    g_array_append_val(marks, mock.ticks);
    TKS_INSTANT("mark");
}

static int start_before_the_wrap(G_GNUC_UNUSED void **state) {
    mock.ticks = (mock.ticks / TURN + 2) * TURN - 3;
    mock_start(1 << 18, TKS_ONE_SHOT, HZ);
    g_clear_pointer(&marks, g_array_unref);
    marks = g_array_new(false, false, sizeof(uint64_t));
    return 0;
}

/* As a program must: it lets the recorder see the clock within each turn. */
static void pass(uint64_t ticks) {
    for (; ticks >= TURN / 2; ticks -= TURN / 2) {
        mock.ticks += TURN / 2;
        tks_keep_time();
    }
    mock.ticks += ticks;
}

static GArray *times_of_marks(const Decoded *decoded) {
    GArray *times = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < decoded->recorded.count; i++)
        if (decoded->recorded.events[i].kind == EVENT_INSTANT)
            g_array_append_val(times, decoded->recorded.events[i].time);
    assert_int_equal(times->len, marks->len);
    return times;
}

/* A tick is 6 ns, so rounding alone accounts for a difference of 1. */
static void assert_marks_are_exact(void) {
    g_autoptr(Decoded) decoded = mock_decode();
    g_autoptr(GArray) times = times_of_marks(decoded);
    for (guint i = 1; i < marks->len; i++) {
        Uint128 ticks = g_array_index(marks, uint64_t, i) - g_array_index(marks, uint64_t, 0);
        uint64_t ns = (uint64_t)(ticks * 1000000000 / HZ);
        assert_in_range(g_array_index(times, int64_t, i) - g_array_index(times, int64_t, 0), ns,
                        ns + 1);
    }
    for (LossCause cause = 0; cause < LOSS_CAUSES; cause++)
        assert_int_equal(decoded->gaps[cause], 0);
}

TEST(silences_of_every_length) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int i = 0; i < 5000; i++) {
        mark();
        uint64_t scale = UINT64_C(1) << g_rand_int_range(random, 0, TKS_CLOCK_BITS + 5);
        pass(scale - 1 + g_rand_int_range(random, 0, 3));
    }
    assert_marks_are_exact();
}

TEST(just_under_a_turn_needs_no_help) {
    for (int i = 0; i < 100; i++) {
        mark();
        mock.ticks += TURN - 1;
    }
    assert_marks_are_exact();
}

TEST(the_reader_is_told_when_nothing_rules_out_a_missed_turn) {
    mark();
    mock.ticks += TURN + 100;
    mark();
    g_autoptr(Decoded) hidden = mock_decode();
    assert_contains(catalog_fact(hidden->catalog, FACT_UNWATCHED), "would not show");

    mock.ticks += TURN + 3 * TURN / 4;
    mark();
    g_autoptr(Decoded) shortened = mock_decode();
    assert_int_equal(shortened->catalog->problem_count, TKS_CLOCK_BITS > TKS_DELTA_BITS);
    if (TKS_CLOCK_BITS > TKS_DELTA_BITS)
        assert_contains(shortened->catalog->problems->pdata[0], "may have been longer");
}

TEST(nothing_is_said_of_a_program_that_keeps_time) {
    mark();
    pass(3 * TURN);
    mark();
    g_autoptr(Decoded) decoded = mock_decode();
    assert_null(catalog_fact(decoded->catalog, FACT_UNWATCHED));
    assert_int_equal(decoded->catalog->problem_count, 0);
}

TEST(a_turn_that_the_kernel_counted_and_the_clock_missed_is_a_gap) {
    const uint64_t period = TURN / 1000;
    uint32_t count = UINT32_MAX - 5;
    static const uint32_t sleeps[] = {1, 1, 1, 900, 1, 1, 1100, 1, 1, 2003, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sleeps); i++) {
        mock.ticks += sleeps[i] * period;
        tks_scheduler_tick(count += sleeps[i]);
    }
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->gaps[LOSS_CLOCK], 2);
    assert_contains(decoded->catalog->problems->pdata[0], "the kernel counted");
}

TEST(keeping_time_takes_no_room) {
    mark();
    const tks_block *block = tks_cores[0].path[0];
    int32_t before = block->last;
    pass(1000 * TURN);
    assert_int_equal(block->last, before);
}

TEST(four_hundred_days) {
    const uint64_t day = UINT64_C(86400) * HZ;
    for (uint64_t days = 1; days <= 256; days *= 2) {
        mark();
        tks_sleep();
        mock.ticks += TKS_CLOCK_SLEEPS ? 0 : days * day + 12345;
        tks_wake(days * day + (TKS_CLOCK_SLEEPS ? 12345 : TURN / 8)); /* the timer is coarse */
        if (TKS_CLOCK_SLEEPS)
            for (guint i = 0; i < marks->len; i++)
                g_array_index(marks, uint64_t, i) -= days * day + 12345;
    }
    mark();
    assert_marks_are_exact();
}

TEST(a_sleep_of_unknown_length_is_flagged_if_it_could_hide_time) {
    TKS_BEGIN("across");
    tks_sleep();
    tks_wake(0);
    TKS_END();
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->gaps[LOSS_CLOCK], TKS_CLOCK_SLEEPS || TKS_CLOCK_BITS < 32);
}

TEST(the_rate_changes_and_changes_back) {
    static const uint32_t rates[] = {16000000, HZ, 16000000, HZ};
    mock_start(2048, TKS_RING, HZ); /* small, so that the earlier changes are overwritten */
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        tks_clock_rate(rates[i]);
        for (int j = 0; j < 150; j++) {
            TKS_INSTANT("every 100 us");
            pass(rates[i] / 10000);
        }
    }
    g_autoptr(Decoded) decoded = mock_decode();
    int64_t previous = 0;
    size_t count = 0;
    for (const Event *event = decoded->recorded.events;
         event < decoded->recorded.events + decoded->recorded.count; event++) {
        if (event->kind == EVENT_INSTANT && count++ > 0)
            assert_in_range(event->time - previous, 99999, 100001);
        previous = event->kind == EVENT_INSTANT ? event->time : previous;
    }
    assert_in_range(count, 200, 450);
}

TEST(a_stuck_clock_is_flagged) {
    for (int i = 0; i < 50; i++)
        mark();
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->gaps[LOSS_CLOCK], 1);
    assert_contains(decoded->catalog->problems->pdata[0], "stuck");
}

#define STARTED(test) cmocka_unit_test_setup(test, start_before_the_wrap)

int main(void) {
    const struct CMUnitTest tests[] = {
        STARTED(silences_of_every_length),
        STARTED(just_under_a_turn_needs_no_help),
        STARTED(the_reader_is_told_when_nothing_rules_out_a_missed_turn),
        STARTED(nothing_is_said_of_a_program_that_keeps_time),
        STARTED(a_turn_that_the_kernel_counted_and_the_clock_missed_is_a_gap),
        STARTED(keeping_time_takes_no_room),
        STARTED(four_hundred_days),
        STARTED(a_sleep_of_unknown_length_is_flagged_if_it_could_hide_time),
        STARTED(the_rate_changes_and_changes_back),
        STARTED(a_stuck_clock_is_flagged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
