/* Four cores with a clock each, behind a write-back cache. */
#include "firmware/mock/mock.h"
#include "read/link/reader.h"

#define HZ 100000000

/* What a debug probe sees: only the lines that have been cleaned. */
#define LINE 32
static uint8_t memory[1 << 19];

void mock_clean_cache(const volatile void *address, size_t bytes) {
    size_t first = (size_t)((const volatile uint8_t *)address - mock_buffer);
    if (first >= mock_size)
        return;
    size_t end = MIN((first + bytes + LINE - 1) / LINE * LINE, mock_size);
    first -= first % LINE;
    memcpy(memory + first, mock_buffer + first, end - first);
}

static void run_on(unsigned core, double true_ns) {
    static const double drifts[TKS_CORES] = {0, 100e-6, -100e-6, 37e-6};
    static const double offsets[TKS_CORES] = {1e6, 3e9, 17e9, 40e9};
    mock.core = core;
    mock.ticks = (uint64_t)((true_ns * (1 + drifts[core]) + offsets[core]) * HZ / 1e9);
}

/* Core 3 talks only to core 2, so its clock is fitted through that one's. */
static void exchange_messages_for_an_hour(void) {
    static const unsigned pairs[][2] = {{0, 1}, {1, 0}, {0, 2}, {2, 0}, {2, 3}, {3, 2}};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t number = 0; number < 3600; number++) {
        double now = number * 1e9;
        const unsigned *pair = pairs[number % G_N_ELEMENTS(pairs)];
        run_on(pair[0], now);
        tks_sync_send(number);
        run_on(pair[1], now + g_rand_double_range(random, 500, 20000));
        tks_sync_receive(number);
        for (unsigned core = 0; core < TKS_CORES && number % 10 == 9; core++) {
            run_on(core, now + 5e8);
            TKS_COUNTER("together", number);
        }
    }
}

static int64_t stated_error(const Decoded *decoded, unsigned core) {
    g_autofree char *key = g_strdup_printf("clock of core %u", core);
    const char *fact = catalog_fact(decoded->catalog, key);
    assert_contains(fact, "error at most ");
    return g_ascii_strtoll(strstr(fact, "at most ") + 8, NULL, 10);
}

TEST(clocks_that_drift_for_an_hour_are_aligned) {
    mock_start(sizeof memory, TKS_ONE_SHOT, HZ);
    exchange_messages_for_an_hour();
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->lost, 0);
    int64_t error =
        MAX(stated_error(decoded, 1), MAX(stated_error(decoded, 2), stated_error(decoded, 3)));
    assert_in_range(error, 400, 2000);
    size_t sent = 0, received = 0, together = 0;
    for (const Event *event = decoded->recorded.events;
         event < decoded->recorded.events + decoded->recorded.count; event++) {
        sent += g_str_equal(decoded_name(decoded, event), "sync send");
        received += g_str_equal(decoded_name(decoded, event), "sync receive");
        assert_in_range(sent - received, 0, 1);
        if (event->kind == EVENT_COUNTER && together++ % TKS_CORES)
            assert_in_range(event->time - event[-1].time, 0, error);
    }
    assert_int_equal(received, 3600);
    assert_int_equal(together, 360 * TKS_CORES);
}

/* The second core warms up after ten seconds, and its clock gains 100 ppm from then on. */
static void run_warming(unsigned core, double true_ns) {
    mock.core = core;
    mock.ticks = (uint64_t)((true_ns + core * (3e9 + MAX(true_ns - 10e9, 0) * 100e-6)) * HZ / 1e9);
}

static void check_together(const Batch *batch, int64_t *last_time, size_t *count) {
    for (const Event *event = batch->events; event < batch->events + batch->count; event++) {
        if (event->kind != EVENT_COUNTER)
            continue;
        if ((*count)++ % 2)
            assert_in_range(event->time - *last_time, 0, 100000);
        *last_time = event->time;
    }
}

/* Uncorrected, the cores would end 30 ms apart. */
TEST(a_live_link_follows_a_clock_that_strays) {
    g_autoptr(Catalog) catalog = catalog_new();
    ReadOptions options = {0};
    g_autoptr(LinkReader) reader = link_reader_new(catalog, &options, true);
    Batch batch = {0};
    int64_t last_time = 0;
    size_t count = 0;
    mock_start(32768, TKS_STREAM, HZ);
    for (uint32_t number = 0; number < 6000; number++) {
        double now = number * 50e6;
        run_warming(number % 2, now);
        tks_sync_send(number);
        run_warming(!(number % 2), now + 1000 + number % 7 * 500);
        tks_sync_receive(number);
        for (unsigned core = 2; core--;) {
            run_warming(core, now + 25e6);
            TKS_COUNTER("together", number);
        }
        uint8_t bytes[512];
        for (size_t size; (size = tks_drain(bytes, sizeof bytes));)
            link_reader_feed(reader, bytes, size);
        while (link_reader_next(reader, &batch, NULL) && batch.count)
            check_together(&batch, &last_time, &count);
    }
    assert_true(count > 11000);
    batch_clear(&batch);
}

TEST(a_task_is_one_context_on_every_core) {
    mock_start(8192, TKS_RING, HZ);
    mock.ticks_per_read = 1; /* one clock for all */
    for (unsigned round = 0; round < 2; round++) {
        mock.core = 3 - round;
        tks_task_create(5, round ? "second" : "first", 1);
        for (mock.core = 0; mock.core < TKS_CORES; mock.core++)
            tks_task_switch(5);
        mock.core = round;
        tks_task_exit(5);
    }
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded_count(decoded, EVENT_SWITCH, "first"), TKS_CORES);
    assert_int_equal(decoded_count(decoded, EVENT_SWITCH, "second"), TKS_CORES);
    assert_int_equal(decoded->catalog->counts[LIST_LANES], 1 + TKS_CORES);
}

TEST(a_probe_sees_everything_through_the_cache) {
    memset(memory, 0xA5, sizeof memory);
    tks_task_create(2, "early", 1);
    mock_start(4096, TKS_ONE_SHOT, HZ);
    for (uint32_t round = 0; round < 200; round++) {
        mock.core = round % TKS_CORES;
        mock.ticks += round % 7 ? 10 : 1000000;
        tks_task_switch(2);
        TKS_LOG("%s %u", "a text of more than one piece", round);
        if (round % 9 == 0)
            tks_task_name(2, round % 2 ? "odd" : "even");
        g_autoptr(Decoded) seen = decode_bytes(memory, mock_size, mock_elf());
        g_autoptr(Decoded) truth = mock_decode();
        g_autofree char *seen_listing = decoded_listing(seen);
        g_autofree char *true_listing = decoded_listing(truth);
        assert_string_equal(seen_listing, true_listing);
    }
}

TEST(each_core_without_a_kernel_has_a_name_of_its_own) {
    mock_start(8192, TKS_RING, HZ);
    for (mock.core = 0; mock.core < 2; mock.core++)
        TKS_INSTANT("here");
    mock.core = 0;
    g_autoptr(Decoded) decoded = mock_decode();
    assert_string_equal(decoded->catalog->contexts[1].name, "main");
    assert_string_equal(decoded->catalog->contexts[2].name, "main on core 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_that_drift_for_an_hour_are_aligned),
        cmocka_unit_test(a_live_link_follows_a_clock_that_strays),
        cmocka_unit_test(a_task_is_one_context_on_every_core),
        cmocka_unit_test(a_probe_sees_everything_through_the_cache),
        cmocka_unit_test(each_core_without_a_kernel_has_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
