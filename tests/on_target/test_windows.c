/* The windows that a ring keeps while recording goes on. */
#include "firmware/mock/mock.h"

enum {
    HZ = 1000000,
    WINDOWS = 3,
    RING_BYTES = 16384
};

TKS_JOB(loop, .deadline = TKS_US(800));
TKS_JOB(hung, .deadline = TKS_US(800));

static void start(void) {
    tks_keep_worst(WINDOWS);
    mock_start(RING_BYTES, TKS_RING, HZ);
    mock.ticks_per_read = 0;
}

static void count_up(int *count, int steps) {
    for (; steps--; mock.ticks++)
        TKS_COUNTER("step", (*count)++);
}

/* Checks that the steps are in order, with a gap wherever some are missing. */
static GHashTable *steps_in(const Decoded *decoded) {
    GHashTable *steps = g_hash_table_new(NULL, NULL);
    int64_t last = -1;
    bool is_after_gap = false;
    for (const Event *event = decoded->all.events; event < decoded->all.events + decoded->all.count;
         event++) {
        is_after_gap |= event->kind == EVENT_LOST && event->detail == LOSS_NOT_KEPT;
        if (event->kind != EVENT_COUNTER)
            continue;
        assert_true(event->value == last + 1 || (event->value > last && is_after_gap));
        g_hash_table_add(steps, GINT_TO_POINTER(event->value));
        last = event->value;
        is_after_gap = false;
    }
    assert_int_equal(decoded->lost, 0);
    return steps;
}

static bool holds(GHashTable *steps, int first, int end) {
    while (first < end && g_hash_table_contains(steps, GINT_TO_POINTER(first)))
        first++;
    return first == end;
}

static Decoded *drained(void) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint8_t piece[100];
    tks_stop();
    for (size_t size; (size = tks_drain(piece, sizeof piece));)
        g_byte_array_append(bytes, piece, (guint)size);
    return decode_bytes(bytes->data, bytes->len, NULL);
}

typedef struct {
    int response, first_step, end_step;
} Ran;

static int slower_first(const void *a, const void *b) {
    return ((const Ran *)b)->response - ((const Ran *)a)->response;
}

/* Each seed is a new recording, so this also shows that windows begin empty. */
TEST(the_worst_instances_are_kept_whole_in_the_image_and_the_drain) {
    enum {
        COUNT = 2000
    };
    for (guint32 seed = 0; seed < 20; seed++) {
        static Ran ran[COUNT];
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int step = 0;
        start();
        for (int i = 0; i < COUNT; i++) {
            /* All differ, so that the worst are plain. Some come side by side. */
            ran[i] =
                (Ran){100 + (i * 1237 + (int)seed * 101) % COUNT * (seed % 2 ? 1 : 3), step, 0};
            ran[i].response =
                seed % 5 == 4 ? 100 + MIN(2 * i, 2 * (COUNT - i) - 1) : ran[i].response;
            uint64_t end = mock.ticks + (uint64_t)ran[i].response;
            TKS_JOB_BEGIN(loop);
            count_up(&step, g_rand_int_range(random, 1, 60));
            mock.ticks = end;
            TKS_JOB_END(loop);
            ran[i].end_step = step;
        }
        qsort(ran, COUNT, sizeof *ran, slower_first);
        g_autoptr(Decoded) image = mock_decode();
        g_autoptr(Decoded) stream = drained();
        g_autoptr(GHashTable) in_image = steps_in(image);
        g_autoptr(GHashTable) in_stream = steps_in(stream);
        for (int i = 0; i < WINDOWS; i++) {
            assert_true(holds(in_image, MAX(ran[i].first_step - 50, 0), ran[i].end_step));
            assert_true(holds(in_stream, ran[i].first_step, ran[i].end_step));
        }
        assert_true(holds(in_image, step - 200, step));
    }
}

TKS_JOB(steady, .deadline = TKS_US(800));

/* From a copy of the buffer as it is now. */
static int64_t whole_run_figure(const char *job, const char *key) {
    g_autoptr(Decoded) image = mock_decode();
    Arg arg = {.value = -1};
    for (const Event *event = image->all.events; event < image->all.events + image->all.count;
         event++)
        if (event->kind == EVENT_JOB_SUMMARY &&
            strcmp(catalog_name(image->catalog, LIST_JOBS, event->id), job) == 0)
            assert_true(args_find(event->args, key, &arg));
    return arg.value;
}

/* The worst come first, so no window holds a later summary, and the ring soon loses the others. */
TEST(a_copy_of_a_running_ring_has_the_figures_of_the_whole_run) {
    enum {
        COUNT = 5500
    };
    int step = 0;
    int misses = 0;
    start();
    for (int i = 0; i < COUNT; i++) {
        int response = i < WINDOWS ? 5000 - i : i % 700 == 0 ? 900 : i == 5200 ? 60 : 100 + i % 50;
        uint64_t end = mock.ticks + (uint64_t)response;
        misses += response > 800;
        TKS_JOB_BEGIN(steady);
        count_up(&step, 10);
        mock.ticks = end;
        TKS_JOB_END(steady);
    }
    assert_int_equal(whole_run_figure("steady", "count"), COUNT);
    assert_int_equal(whole_run_figure("steady", "misses"), misses);
    assert_int_equal(whole_run_figure("steady", "min_ns"), 60000);
    assert_int_equal(whole_run_figure("steady", "max_ns"), 5000000);
}

TKS_JOB(slow, .budget = TKS_MS(1));

/* Now and then it is released again while it runs, and misses that. */
static void run_slow_job(int count) {
    for (int i = 0; i < count; i++) {
        TKS_JOB_RELEASE(slow);
        TKS_JOB_BEGIN(slow);
        mock.ticks += 50;
        if (i % 7 == 3)
            TKS_JOB_RELEASE(slow);
        mock.ticks += 50;
        TKS_JOB_END(slow);
        mock.ticks += 9900;
    }
}

TEST(it_counts_a_job_whose_marks_have_all_been_overwritten) {
    int step = 0;
    for (int recording = 1; recording <= 2; recording++) {
        start();
        run_slow_job(300);
        count_up(&step, RING_BYTES);
        assert_int_equal(whole_run_figure("slow", "count"), 300 * recording);
    }
    tks_stop();
    g_autofree void *given_back = g_memdup2(mock_buffer, mock_size);
    run_slow_job(20);
    assert_memory_equal(mock_buffer, given_back, mock_size);
}

TEST(a_trigger_keeps_what_was_asked_and_outranks_misses) {
    enum {
        BYTES_PER_STEP = 8
    };
    int step = 0;
    start();
    count_up(&step, 10000);
    TKS_TRIGGER("fault", 100 * BYTES_PER_STEP, 150 * BYTES_PER_STEP);
    for (uint64_t i = 0; i < 20; i++) {
        TKS_JOB_BEGIN(loop);
        count_up(&step, 1000);
        mock.ticks += 10000 * i;
        TKS_JOB_END(loop);
    }
    g_autoptr(Decoded) decoded = mock_decode();
    g_autoptr(GHashTable) steps = steps_in(decoded);
    assert_int_equal(decoded_count(decoded, EVENT_INSTANT, "fault"), 1);
    assert_true(holds(steps, 9900, 10145));
    assert_false(holds(steps, 9700, 9701));
    assert_false(holds(steps, 10400, 10401));
}

TEST(an_instance_that_hangs_keeps_its_beginning) {
    int step = 0;
    start();
    count_up(&step, 5000);
    TKS_JOB_BEGIN(hung);
    for (int i = 0; i < 2000; i++) {
        count_up(&step, 10);
        mock.ticks += 200;
        tks_poll_jobs();
    }
    g_autoptr(Decoded) decoded = mock_decode();
    g_autoptr(GHashTable) steps = steps_in(decoded);
    assert_int_equal(decoded_count(decoded, EVENT_JOB_BEGIN, "hung"), 1);
    assert_true(holds(steps, 4950, 5100));
    assert_true(holds(steps, step - 500, step));
}

static int interrupt_step;

static void interrupt(void) {
    count_up(&interrupt_step, 9);
}

TEST(a_window_survives_an_interrupt_at_every_unmasking) {
    start();
    count_up(&interrupt_step, 3000);
    mock.on_unmask = interrupt;
    TKS_TRIGGER("busy", 2000, 0);
    for (int i = 0; i < 3000; i++)
        TKS_INSTANT("later");
    mock.on_unmask = NULL;
    g_autoptr(Decoded) decoded = mock_decode();
    g_autoptr(GHashTable) steps = steps_in(decoded);
    assert_int_equal(decoded_count(decoded, EVENT_INSTANT, "busy"), 1);
    assert_true(holds(steps, 2850, 3000));
}

TKS_JOB(feed, .period = TKS_US(200));

static bool seems_stopped_after(int steps) {
    int step = 0;
    start();
    for (int i = 0; i < 3000; i++) {
        TKS_JOB_BEGIN(feed);
        count_up(&step, 10);
        TKS_JOB_END(feed);
        mock.ticks += 190;
    }
    count_up(&step, steps);
    g_auto(Run) run = RUN_TOOL("report", scratch_file("ring.bin", mock_buffer, (gssize)mock_size),
                               "--elf", mock_elf(), "--json");
    g_autoptr(Json) report = json_parse(run.out);
    return YAJL_IS_TRUE(json_member(json_named(report, "whole_run", "feed"), "stops_short"));
}

TEST(a_job_that_stopped_where_nothing_was_kept_is_noticed) {
    assert_false(seems_stopped_after(1));
    assert_true(seems_stopped_after(RING_BYTES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worst_instances_are_kept_whole_in_the_image_and_the_drain),
        cmocka_unit_test(a_copy_of_a_running_ring_has_the_figures_of_the_whole_run),
        cmocka_unit_test(it_counts_a_job_whose_marks_have_all_been_overwritten),
        cmocka_unit_test(a_trigger_keeps_what_was_asked_and_outranks_misses),
        cmocka_unit_test(an_instance_that_hangs_keeps_its_beginning),
        cmocka_unit_test(a_window_survives_an_interrupt_at_every_unmasking),
        cmocka_unit_test(a_job_that_stopped_where_nothing_was_kept_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
