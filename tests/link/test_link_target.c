/* Commands, recovery after a reset, and cores with clocks of their own. */
#include "core.h"
#include "link/drained.h"
#include "link/rig.h"

#define HZ 1000000
#define SIZE 4096

#define TKS_CATEGORY radio
static void send_packet(void) {
    TKS_INSTANT("packet");
}
#undef TKS_CATEGORY

static void say(const char *text) {
    for (; *text; text++)
        tks_receive(text, 1);
}

static Decoded *decode_drained(void) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    drain_all(bytes, 100);
    return decode_bytes(bytes->data, bytes->len, NULL);
}

TEST(commands_are_obeyed_and_other_lines_are_not) {
    mock_start(SIZE, TKS_ONE_SHOT, HZ);
    send_packet();
    say("tks rearm\r\n");
    send_packet();
    say("stop\ntks stopping\ntks start\nhelp tks stop\ntks -radios\n");
    g_autofree char *long_line = g_strnfill(500, 'x');
    say(long_line);
    say("tks stop\n");
    send_packet();
    say("tks -radio\n");
    send_packet();
    say("tks +radio\r");
    send_packet();
    say("tks stop\n");
    send_packet();
    g_autoptr(Decoded) decoded = decode_drained();
    assert_int_equal(decoded_count(decoded, EVENT_INSTANT, "packet"), 3);

    say("tks describe\n");
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    drain_all(bytes, 100);
    assert_non_null(memmem(bytes->data, bytes->len, "packet", strlen("packet")));
}

static void count_to(uint32_t end) {
    for (uint32_t n = 0; n < end; n++) {
        mock.ticks += 10;
        TKS_COUNTER("n", n);
    }
}

/* Everything but the buffer is as start-up code leaves it. The count of starts stays, because the
 * drain's own state does here. */
static void reset(void) {
    tks_stop();
    tks_current.config = (tks_config){0};
}

TEST(a_reset_at_any_point_leaves_the_newest_events) {
    for (uint32_t end = 1; end < 700; end += 3) {
        mock_start(SIZE, end % 2 ? TKS_RING : TKS_STREAM, HZ);
        uint8_t out[64];
        for (uint32_t n = 0; n < end; n++) {
            mock.ticks += 10;
            TKS_COUNTER("n", n);
            while (tks_drain(out, sizeof out)) {
            }
        }
        reset();
        assert_true(tks_recover(mock_buffer, mock_size));
        g_autoptr(Decoded) decoded = decode_drained();
        Sequence sequence = sequence_of(decoded);
        assert_int_equal(sequence.last, end - 1);
        assert_int_equal(sequence.count, end - sequence.first);
        assert_true(sequence.count >= MIN(end, 150));
    }
}

TEST(cold_memory_and_another_build_are_refused) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    mock_start(SIZE, TKS_RING, HZ);
    assert_false(tks_recover(mock_buffer, mock_size));
    reset();
    assert_false(tks_recover(mock_buffer, mock_size / 2));
    ((tks_image *)(void *)mock_buffer)->build++;
    assert_false(tks_recover(mock_buffer, mock_size));
    for (int round = 0; round < 200; round++) {
        for (size_t i = round % 2 ? 8 : 0; i < mock_size; i++)
            mock_buffer[i] = (uint8_t)g_rand_int(random);
        assert_false(tks_recover(mock_buffer, mock_size));
    }
    uint8_t out[8];
    assert_int_equal(tks_drain(out, sizeof out), 0);
}

/* As after a fault that wrote through a wild pointer. The sanitizers watch the rest. */
TEST(a_corrupt_buffer_is_refused_or_drains_to_an_end) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    size_t recovered = 0;
    for (int round = 0; round < 3000; round++) {
        mock_start(SIZE, (tks_mode)(round % 3), HZ);
        tks_task_create(1, "control", 1);
        count_to(300);
        reset();
        for (int i = 0; i < 4; i++)
            mock_buffer[g_rand_int_range(random, 0, i ? SIZE : 200)] = (uint8_t)g_rand_int(random);
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        recovered += tks_recover(mock_buffer, mock_size);
        while (drain_some(bytes, 1000))
            assert_in_range(bytes->len, 0, 4 * SIZE);
    }
    assert_in_range(recovered, 1000, 2900);
}

/* Core 1's clock is 7 s ahead and 100 ppm fast. The counter goes from core to core. */
TEST(the_clocks_of_cores_are_aligned) {
    mock.ticks = 0;
    mock_start(SIZE, TKS_STREAM, HZ);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint64_t now = 0;
    for (uint32_t n = 0; n < 4000; n++, now += 50) {
        mock.core = n % 2;
        mock.ticks = mock.core ? 7000000 + now + now / 10000 : now;
        if (n > 0)
            tks_sync_receive(n - 1);
        TKS_COUNTER("n", n);
        tks_sync_send(n);
        if (mock.core == 0)
            drain_all(bytes, 100);
    }
    tks_stop();
    drain_all(bytes, 100);
    g_autoptr(Decoded) decoded = decode_bytes(bytes->data, bytes->len, NULL);
    assert_int_equal(sequence_of(decoded).count, 4000);
    assert_int_equal(sequence_of(decoded).jumps, 0);
}

TEST(a_recovered_stream_goes_on_where_its_sending_stopped) {
    for (uint32_t end = 10; end < 700; end += 37) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        mock_start(SIZE, TKS_STREAM, HZ);
        tks_task_create(1, "control", 1);
        tks_task_switch(1);
        for (uint32_t n = 0; n < end + 20; n++) {
            TKS_SCOPE("step");
            mock.ticks += 10;
            TKS_COUNTER("n", n);
            if (n < end)
                drain_all(bytes, 64);
        }
        reset();
        assert_true(tks_recover(mock_buffer, mock_size));
        drain_all(bytes, 64);
        g_autoptr(Decoded) decoded = decode_bytes(bytes->data, bytes->len, NULL);
        assert_int_equal(decoded_count(decoded, EVENT_COUNTER, "n"), end + 20);
        assert_int_equal(decoded->gaps[LOSS_RESET], 0);
        assert_int_equal(decoded->catalog->counts[LIST_CONTEXTS], 2 + 1); /* none, and main */
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_are_obeyed_and_other_lines_are_not),
        cmocka_unit_test(a_reset_at_any_point_leaves_the_newest_events),
        cmocka_unit_test(cold_memory_and_another_build_are_refused),
        cmocka_unit_test(a_corrupt_buffer_is_refused_or_drains_to_an_end),
        cmocka_unit_test(the_clocks_of_cores_are_aligned),
        cmocka_unit_test(a_recovered_stream_goes_on_where_its_sending_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
