/* The drain and the host's reader, against the events that the test itself recorded. */
#include "link/drained.h"
#include "read/link/frames.h"
#include "read/link/reader.h"

#define HZ 1000000 /* a tick is 1000 ns */

/* A recording in which counter "n" takes each value once, at a known time and in a known task. */
typedef struct {
    GByteArray *bytes;
    GArray *times; /* int64_t, by value */
    GRand *random;
    int64_t produced;
} Traffic;

static void traffic_clear(Traffic *traffic) {
    g_byte_array_unref(traffic->bytes);
    g_array_unref(traffic->times);
    g_rand_free(traffic->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Traffic, traffic_clear)

static const char *const task_names[] = {"control", "logger", "radio"};
static const uint32_t task_handles[] = {1, 2, 0x20001000};

static void begin_recording(Traffic *traffic, size_t size, tks_mode mode) {
    mock.ticks = 0;
    mock_start(size * TKS_CORES, mode, HZ);
    for (size_t i = 0; i < G_N_ELEMENTS(task_names); i++, traffic->produced++)
        tks_task_name(task_handles[i], task_names[i]);
}

static Traffic start(size_t size, tks_mode mode) {
    Traffic traffic = {g_byte_array_new(), g_array_new(false, false, sizeof(int64_t)),
                       g_rand_new_with_seed(7), 0};
    begin_recording(&traffic, size, mode);
    return traffic;
}

static void pass_time(Traffic *traffic) {
    mock.ticks += 1 + (g_rand_int(traffic->random) >> g_rand_int_range(traffic->random, 19, 32));
}

static void record_round(Traffic *traffic) {
    uint32_t value = traffic->times->len;
    mock.core = (unsigned)g_rand_int_range(traffic->random, 0, TKS_CORES);
    mock.ticks += value % 50 == 49 ? 300000 : 0;
    tks_task_switch(task_handles[value % 3]);
    pass_time(traffic);
    TKS_BEGIN("work");
    pass_time(traffic);
    g_array_append_val(traffic->times, (int64_t){(int64_t)mock.ticks * 1000});
    TKS_COUNTER("n", value);
    if (value % 16 == 0)
        TKS_LOG("%s %u", "a text long enough for several pieces", value);
    pass_time(traffic);
    TKS_END();
    traffic->produced += 4 + (value % 16 == 0);
}

static void run_rounds(Traffic *traffic, size_t rounds, size_t drain_size) {
    for (size_t i = 0; i < rounds; i++) {
        record_round(traffic);
        drain_all(traffic->bytes, drain_size);
    }
}

static void finish(Traffic *traffic, size_t drain_size) {
    tks_stop();
    drain_all(traffic->bytes, drain_size);
}

static Traffic whole_stream(size_t rounds, size_t drain_size) {
    Traffic traffic = start(4096, TKS_STREAM);
    run_rounds(&traffic, rounds, drain_size);
    finish(&traffic, drain_size);
    return traffic;
}

/* Every counter must be at its true time and in its true task. Returns how many there are. */
static size_t check_counters(const Decoded *decoded, const Traffic *traffic) {
    Id running[1 + TKS_CORES] = {0};
    size_t count = 0;
    int64_t last = -1;
    for (const Event *event = decoded->all.events; event < decoded->all.events + decoded->all.count;
         event++) {
        if (event->kind == EVENT_SWITCH)
            running[event->lane] = event->id;
        if (event->kind != EVENT_COUNTER)
            continue;
        assert_in_range(event->value, last + 1, traffic->times->len - 1);
        last = event->value;
        assert_int_equal(event->time, g_array_index(traffic->times, int64_t, last));
        assert_string_equal(decoded->catalog->contexts[running[event->lane]].name,
                            task_names[last % 3]);
        count++;
    }
    return count;
}

static Decoded *decode(const Traffic *traffic) {
    return decode_bytes(traffic->bytes->data, traffic->bytes->len, NULL);
}

TEST(any_output_size_yields_every_event) {
    const size_t sizes[] = {1, 2, 3, 7, 16, 64, 640, 5000};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_auto(Traffic) traffic = whole_stream(600, sizes[i]);
        g_autoptr(Decoded) decoded = decode(&traffic);
        assert_int_equal(check_counters(decoded, &traffic), 600);
        assert_int_equal(decoded->recorded.count, traffic.produced);
        assert_int_equal(decoded_count(decoded, EVENT_SPAN_BEGIN, "work"), 600);
        assert_int_equal(decoded->catalog->problem_count, 0);
        assert_int_equal(drain_some(traffic.bytes, 100), 0);
    }
}

TEST(stopped_buffers_drain_to_what_their_images_hold) {
    for (tks_mode mode = TKS_RING; mode <= TKS_STREAM; mode++) {
        g_auto(Traffic) traffic = start(2048, mode);
        for (size_t i = 0; i < 1000; i++)
            record_round(&traffic);
        tks_stop();
        g_autoptr(Decoded) image = mock_decode();
        drain_all(traffic.bytes, 33);
        g_autoptr(Decoded) decoded = decode(&traffic);
        assert_int_equal(check_counters(decoded, &traffic),
                         decoded_count(image, EVENT_COUNTER, "n"));
        assert_int_equal(decoded->recorded.count, image->recorded.count);
        assert_int_equal(decoded->lost, image->lost);
        assert_true(decoded->recorded.count > 100);
    }
}

TEST(at_ten_times_overload_every_event_is_decoded_or_counted) {
    g_auto(Traffic) traffic = start(2048, TKS_STREAM);
    for (size_t i = 0; i < 20000; i++) {
        record_round(&traffic);
        drain_some(traffic.bytes, 1);
    }
    finish(&traffic, 64);
    g_autoptr(Decoded) decoded = decode(&traffic);
    assert_int_equal((int64_t)decoded->recorded.count + decoded->lost, traffic.produced);
    assert_true(decoded->lost > traffic.produced * 9 / 10);
    assert_true(check_counters(decoded, &traffic) > 500);
}

static size_t count_live(LinkReader *reader, const uint8_t *bytes, size_t size) {
    Batch batch = {0};
    size_t count = 0;
    link_reader_feed(reader, bytes, size);
    do {
        assert_true(link_reader_next(reader, &batch, NULL));
        for (size_t i = 0; i < batch.count; i++)
            count += batch.events[i].kind == EVENT_COUNTER;
    } while (batch.count);
    batch_clear(&batch);
    return count;
}

TEST(slow_traffic_is_seen_promptly) {
    g_auto(Traffic) traffic = start(4096, TKS_STREAM);
    g_autoptr(Catalog) catalog = catalog_new();
    const ReadOptions options = {0};
    g_autoptr(LinkReader) reader = link_reader_new(catalog, &options, true);
    size_t seen = 0;
    for (size_t round = 1; round <= 100; round++) {
        run_rounds(&traffic, 1, 64);
        for (int i = 0; i < TKS_CORES + 1; i++) {
            mock.ticks += HZ / 8;
            drain_all(traffic.bytes, 64);
        }
        seen += count_live(reader, traffic.bytes->data, traffic.bytes->len);
        g_byte_array_set_size(traffic.bytes, 0);
        if (TKS_CORES == 1 || round > 10)
            assert_int_equal(seen, round);
    }
}

#define TURN (UINT64_C(1) << 32)

/* A device that wakes, records and drains, as a host with a true clock sees it. Returns how many of
 * its four sleeps are marked as gaps. */
static size_t capture_sleeper(Catalog *catalog, uint64_t sleep, bool keeps_time) {
    g_auto(Traffic) traffic = start(4096, TKS_STREAM);
    const ReadOptions options = {0};
    g_autoptr(LinkReader) reader = link_reader_new(catalog, &options, true);
    Batch batch = {0};
    size_t gaps = 0, instants = 0;
    for (int wake = 0; wake < 5; wake++) {
        TKS_INSTANT("awake");
        mock.ticks += HZ;
        drain_all(traffic.bytes, 64);
        TKS_INSTANT("left for the next drain");
        if (wake == 4)
            finish(&traffic, 64);
        link_reader_set_time(reader, (int64_t)mock.ticks);
        link_reader_feed(reader, traffic.bytes->data, traffic.bytes->len);
        g_byte_array_set_size(traffic.bytes, 0);
        if (wake == 4)
            link_reader_end(reader);
        while (link_reader_next(reader, &batch, NULL) && batch.count) {
            for (const Event *event = batch.events; event < batch.events + batch.count; event++) {
                bool is_asleep = instants % 2 == 0;
                gaps += is_asleep && event->kind == EVENT_LOST && event->detail == LOSS_CLOCK;
                instants += event->kind == EVENT_INSTANT;
            }
        }
        for (int part = 0; part < 4; part++) {
            mock.ticks += sleep / 4;
            if (keeps_time)
                tks_keep_time();
        }
    }
    batch_clear(&batch);
    return gaps;
}

TEST(the_hosts_clock_shows_a_turn_that_the_target_slept_through) {
    g_autoptr(Catalog) kept = catalog_new();
    assert_int_equal(capture_sleeper(kept, 3 * TURN, true), 0);
    assert_int_equal(kept->problem_count, 0);
    g_autoptr(Catalog) brief = catalog_new();
    assert_int_equal(capture_sleeper(brief, TURN - 2 * HZ, false), 0);
    g_autoptr(Catalog) slept = catalog_new();
    assert_int_equal(capture_sleeper(slept, TURN + HZ, false), 4);
    assert_contains(slept->problems->pdata[0], "passed on the host");
}

static uint64_t problems_of_a_silence(uint64_t ticks_between_drains) {
    g_auto(Traffic) traffic = start(4096, TKS_STREAM);
    drain_all(traffic.bytes, 64);
    for (uint64_t ticks = 0; ticks < TURN / 2; ticks += ticks_between_drains) {
        mock.ticks += ticks_between_drains;
        drain_all(traffic.bytes, 64);
    }
    TKS_INSTANT("at last");
    drain_all(traffic.bytes, 64);
    finish(&traffic, 64);
    g_autoptr(Decoded) decoded = decode(&traffic);
    return decoded->catalog->problem_count;
}

TEST(a_drain_that_is_called_often_vouches_for_a_silence) {
    assert_int_equal(problems_of_a_silence(TURN / 100), 0);
    assert_int_equal(problems_of_a_silence(TURN / 2), 1);
}

/* Such frames are packed in another way, and with room enough they are built in place. */
TEST(traffic_with_no_pattern_arrives_exactly) {
    g_auto(Traffic) traffic = start(8192, TKS_STREAM);
    for (int burst = 0; burst < 80; burst++) {
        for (int round = 0; round < 40; round++)
            record_round(&traffic);
        drain_all(traffic.bytes, burst % 2 ? 2048 : 100);
    }
    finish(&traffic, 2048);
    g_autoptr(Decoded) decoded = decode(&traffic);
    assert_int_equal(check_counters(decoded, &traffic), 80 * 40);
}

TEST(every_read_size_gives_the_same) {
    g_auto(Traffic) traffic = whole_stream(150, 64);
    const ReadOptions options = {0};
    for (size_t size = 1; size <= 700; size++) {
        g_autoptr(Catalog) catalog = catalog_new();
        g_autoptr(LinkReader) reader = link_reader_new(catalog, &options, true);
        size_t seen = 0;
        for (size_t at = 0; at < traffic.bytes->len; at += size)
            seen +=
                count_live(reader, traffic.bytes->data + at, MIN(size, traffic.bytes->len - at));
        assert_int_equal(seen, 150);
    }
}

static size_t counters_in(const Traffic *traffic, const uint8_t *bytes, size_t size) {
    g_autoptr(Decoded) decoded = decode_file(scratch_file("part", bytes, (gssize)size), NULL, NULL);
    return decoded ? check_counters(decoded, traffic) : 0;
}

TEST(a_reader_may_start_or_stop_at_any_byte) {
    g_auto(Traffic) traffic = whole_stream(120, 64);
    const size_t size = traffic.bytes->len;
    size_t after = 120, before = 0;
    for (size_t at = 0; at < size; at++) {
        size_t late = counters_in(&traffic, traffic.bytes->data + at, size - at);
        size_t early = counters_in(&traffic, traffic.bytes->data, at + 1);
        /* One byte never costs more than the frames that it holds up. */
        assert_in_range(after - late, 0, 50);
        assert_in_range(early - before, 0, 50);
        after = late;
        before = early;
    }
    assert_int_equal(before, 120);
    g_autoptr(Decoded) cut = decode_bytes(traffic.bytes->data, size - 1, NULL);
    assert_true(cut->catalog->is_damaged);
}

TEST(a_late_reader_gets_the_names_without_asking) {
    g_auto(Traffic) traffic = start(4096, TKS_STREAM);
    run_rounds(&traffic, 500, 64);
    g_byte_array_set_size(traffic.bytes, 0);
    run_rounds(&traffic, 1500, 64);
    g_autoptr(Decoded) decoded = decode(&traffic);
    assert_true(check_counters(decoded, &traffic) > 1400);
    assert_true(decoded_count(decoded, EVENT_SPAN_BEGIN, "work") > 1400);
    assert_false(decoded->catalog->is_damaged);
}

TEST(a_flipped_bit_costs_one_frame_and_is_flagged) {
    g_auto(Traffic) traffic = whole_stream(120, 64);
    for (size_t at = 0; at < traffic.bytes->len; at++) {
        traffic.bytes->data[at] ^= 1U << at % 8;
        g_autoptr(Decoded) decoded = decode(&traffic);
        size_t count = check_counters(decoded, &traffic);
        assert_in_range(count, 70, 120);
        assert_true(count == 120 || decoded->gaps[LOSS_DAMAGED]);
        traffic.bytes->data[at] ^= 1U << at % 8;
    }
}

TEST(console_lines_between_drains_cost_nothing) {
    const size_t sizes[] = {16, 64, 800};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_auto(Traffic) traffic = start(4096, TKS_STREAM);
        const char line[] = "boot: radio up, 3 dBm\r\n";
        for (size_t round = 0, printed_at = 0; round < 3000; round++) {
            record_round(&traffic);
            while (drain_some(traffic.bytes, sizes[i])) {
                if (traffic.bytes->len - printed_at < 900)
                    continue;
                printed_at =
                    g_byte_array_append(traffic.bytes, (const uint8_t *)line, strlen(line))->len;
            }
        }
        finish(&traffic, 64);
        g_autoptr(Decoded) decoded = decode(&traffic);
        assert_int_equal(check_counters(decoded, &traffic), 3000);
    }
}

TEST(a_new_start_follows_the_old_recording) {
    g_auto(Traffic) traffic = start(4096, TKS_STREAM);
    run_rounds(&traffic, 300, 64);
    finish(&traffic, 64);
    begin_recording(&traffic, 4096, TKS_STREAM);
    run_rounds(&traffic, 200, 64);
    finish(&traffic, 64);
    g_autoptr(Decoded) decoded = decode(&traffic);
    assert_int_equal(decoded->recorded.count, traffic.produced);
    assert_int_equal(decoded->gaps[LOSS_RESET], TKS_CORES);
    assert_int_equal(decoded->catalog->problem_count, 0);
}

/* After a real reset the recording's tag is the same again, and its opening may be missed. */
TEST(a_reset_is_seen_even_without_its_first_frames) {
    g_auto(Traffic) traffic = whole_stream(300, 64);
    g_autoptr(GBytes) once = g_bytes_new(traffic.bytes->data, traffic.bytes->len);
    g_byte_array_append(traffic.bytes, (const uint8_t *)g_bytes_get_data(once, NULL) + 5,
                        traffic.bytes->len - 5);
    g_autoptr(Decoded) decoded = decode(&traffic);
    assert_int_equal(decoded_count(decoded, EVENT_COUNTER, "n"), 600);
    assert_int_equal(decoded->gaps[LOSS_RESET], TKS_CORES);
}

TEST(an_elf_from_another_build_is_refused) {
    g_auto(Traffic) traffic = whole_stream(10, 64);
    const char *path = scratch_file("stream", traffic.bytes->data, traffic.bytes->len);
    g_autoptr(Decoded) right = decode_file(path, mock_elf(), NULL);
    assert_int_equal(check_counters(right, &traffic), 10);
    g_autoptr(GError) error = NULL;
    assert_null(decode_file(path, TOOL_PATH, &error));
    assert_non_null(error);
}

/* The check is linear, so an error passes only if the effects of its bits cancel. */
TEST(the_check_catches_any_three_flipped_bits) {
    enum {
        BITS = 8 * LONGEST_FRAME
    };
    static uint32_t effects[BITS];
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t bit = 0; bit < BITS; bit++) {
        effects[bit] = bit < 32 ? 1U << bit : tks_check_word(effects[bit - 32], 0);
        assert_true(effects[bit] && g_hash_table_add(seen, GUINT_TO_POINTER(effects[bit])));
    }
    /* Moving an error along the frame does not change whether it cancels. */
    for (size_t first = 0; first < 32; first++)
        for (size_t second = first + 1; second < BITS; second++)
            assert_false(
                g_hash_table_contains(seen, GUINT_TO_POINTER(effects[first] ^ effects[second])));
}

/* Bodies that pass the check but hold anything at all. */
TEST(frames_of_nonsense_do_no_harm) {
    g_auto(Traffic) traffic = whole_stream(200, 800);
    for (size_t round = 0; round < 400; round++) {
        g_autofree uint32_t *words = g_memdup2(traffic.bytes->data, traffic.bytes->len);
        for (uint32_t *frame = words; frame < words + traffic.bytes->len / 4;) {
            size_t count = ((tks_frame_header *)frame)->words;
            if (g_rand_int_range(traffic.random, 0, 4) == 0)
                ((uint8_t *)frame)[g_rand_int_range(traffic.random, 6, (int)count * 4)] =
                    (uint8_t)g_rand_int(traffic.random);
            uint32_t check = TKS_CHECK_SEED;
            while (--count)
                check = tks_check_word(check, *frame++);
            *frame++ = check;
        }
        g_autoptr(Decoded) decoded =
            decode_file(scratch_file("nonsense", words, traffic.bytes->len), NULL, NULL);
        for (size_t i = 1; decoded && i < decoded->all.count; i++)
            assert_true(decoded->all.events[i - 1].time <= decoded->all.events[i].time);
    }
}

TEST(a_line_inside_a_frame_costs_nothing_if_the_rest_looks_like_another) {
    uint32_t words[] = {TKS_FRAME_SYNC_0 | TKS_FRAME_SYNC_1 << 8 | 5 << 16, 0, 0,
                        TKS_FRAME_SYNC_0 | TKS_FRAME_SYNC_1 << 8, TKS_CHECK_SEED};
    for (int i = 0; i < 4; i++)
        words[4] = tks_check_word(words[4], words[i]);
    const uint8_t *bytes = (const uint8_t *)words;
    const char line[] = "boot: radio up\r\n";
    FrameScanner scanner = frame_scanner_new();
    frame_scanner_feed(&scanner, bytes, 8);
    frame_scanner_feed(&scanner, (const uint8_t *)line, strlen(line));
    frame_scanner_feed(&scanner, bytes + 8, sizeof words - 8);
    assert_null(frame_scanner_next(&scanner));
    frame_scanner_feed(&scanner, bytes, sizeof words);
    for (int i = 0; i < 2; i++) {
        g_autofree Frame *frame = frame_scanner_next(&scanner);
        assert_non_null(frame);
    }
    frame_scanner_clear(&scanner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_output_size_yields_every_event),
        cmocka_unit_test(stopped_buffers_drain_to_what_their_images_hold),
        cmocka_unit_test(at_ten_times_overload_every_event_is_decoded_or_counted),
        cmocka_unit_test(slow_traffic_is_seen_promptly),
        cmocka_unit_test(the_hosts_clock_shows_a_turn_that_the_target_slept_through),
        cmocka_unit_test(a_drain_that_is_called_often_vouches_for_a_silence),
        cmocka_unit_test(traffic_with_no_pattern_arrives_exactly),
        cmocka_unit_test(every_read_size_gives_the_same),
        cmocka_unit_test(a_reader_may_start_or_stop_at_any_byte),
        cmocka_unit_test(a_late_reader_gets_the_names_without_asking),
        cmocka_unit_test(a_flipped_bit_costs_one_frame_and_is_flagged),
        cmocka_unit_test(console_lines_between_drains_cost_nothing),
        cmocka_unit_test(a_new_start_follows_the_old_recording),
        cmocka_unit_test(a_reset_is_seen_even_without_its_first_frames),
        cmocka_unit_test(an_elf_from_another_build_is_refused),
        cmocka_unit_test(the_check_catches_any_three_flipped_bits),
        cmocka_unit_test(frames_of_nonsense_do_no_harm),
        cmocka_unit_test(a_line_inside_a_frame_costs_nothing_if_the_rest_looks_like_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
