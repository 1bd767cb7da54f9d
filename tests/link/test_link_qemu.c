/* `tickscope capture` from firmware on QEMU, over each kind of link. */
#include "link/rig.h"
#include "link/rounds.h"
#include "support/qemu.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define BOARD "mps2-an385"

/* `option` is -serial or -gdb. The test keeps the socket, so it outlives any one QEMU. */
static GPid start_on_socket(const char *board, const char *name, const char *option,
                            Listener listener) {
    g_autofree char *device =
        g_strdup_printf("socket,id=link,fd=%d,server=on,wait=off,nodelay=on", listener.descriptor);
    g_autoptr(GStrvBuilder) command = qemu_command(board, name);
    g_strv_builder_add_many(command, "-chardev", device, option, "chardev:link", NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    return rig_start((const char *const *)words, NULL);
}

static Decoded *decode_whole(const char *path) {
    Decoded *decoded = decode_file(path, NULL, NULL);
    assert_non_null(decoded);
    assert_int_equal(sequence_of(decoded).jumps, 0);
    assert_true(decoded_count(decoded, EVENT_SWITCH, "control") > 0);
    assert_true(decoded_count(decoded, EVENT_SPAN_BEGIN, "work") > 0);
    return decoded;
}

TEST(joins_a_one_way_uart_late_and_leaves_a_whole_file_on_ctrl_c) {
    g_autoptr(GStrvBuilder) command = qemu_command(BOARD, "link-talker");
    g_strv_builder_add_many(command, "-serial", "pty", NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    int output;
    rig_start((const char *const *)words, &output);
    FILE *said = fdopen(output, "r");
    char terminal[64];
    assert_int_equal(fscanf(said, "char device redirected to %63s", terminal), 1);
    g_usleep(300000);

    const char *path = scratch_path("uart.tks");
    GPid capture = START_TOOL("capture", terminal, "--baud", "2000000", "-o", path);
    rig_await(path, 0, 3000);
    assert_int_equal(rig_end(capture, SIGINT), 0);
    g_autoptr(Decoded) decoded = decode_whole(path);
    assert_true(sequence_of(decoded).first > 0);
    g_auto(Run) report = RUN_TOOL("report", path);
    assert_null(strstr(report.err, "cut"));
    fclose(said);
}

TEST(follows_tcp_through_a_reconnection_and_a_reset) {
    Listener listener = rig_listen();
    const char *path = scratch_path("tcp.tks");
    GPid qemu = start_on_socket(BOARD, "link-talker", "-serial", listener);
    GPid capture = START_TOOL("capture", rig_address("tcp", listener), "-o", path);
    rig_await(path, 0, 10000);
    rig_end(qemu, SIGTERM);
    start_on_socket(BOARD, "link-talker", "-serial", listener);
    rig_await(path, 1, 1000);
    assert_int_equal(rig_end(capture, SIGTERM), 0);
    g_autoptr(Decoded) decoded = decode_whole(path);
    assert_int_equal(sequence_of(decoded).resets, 1);
}

static void command_servant(const char *name, const char *option, const char *scheme) {
    Listener listener = rig_listen();
    const char *path = scratch_path("servant.tks");
    start_on_socket(BOARD, name, option, listener);
    g_auto(Run) run =
        RUN_TOOL("capture", rig_address(scheme, listener), "--elf", firmware_path(name),
                 "--send=-chatter", "--send", "start", "--once", "-o", path);
    assert_int_equal(run.status, 0);
    g_autoptr(Decoded) decoded = decode_whole(path);
    assert_int_equal(sequence_of(decoded).count, ROUNDS);
    assert_int_equal(decoded_count(decoded, EVENT_INSTANT, "chatter"), 0);
    assert_int_equal(decoded->recorded.count, 5 * ROUNDS);
}

TEST(commands_go_back_over_the_uart) {
    command_servant("link-servant", "-serial", "tcp");
}

TEST(an_rtt_ring_carries_the_stream_and_commands) {
    command_servant("link-rtt", "-gdb", "rtt");
}

TEST(an_rtt_channel_opens_beside_those_of_the_firmware) {
    command_servant("link-rtt-beside", "-gdb", "rtt");
}

TEST(the_gdb_stub_gives_the_buffer_once_or_again_and_again) {
    Listener listener = rig_listen();
    const char *address = rig_address("gdb", listener), *elf = firmware_path("link-ring");
    const char *path = scratch_path("gdb.tks");
    start_on_socket(BOARD, "link-ring", "-gdb", listener);
    GPid capture = START_TOOL("capture", address, "--elf", elf, "--poll", "10ms", "-o", path);
    rig_await(path, 0, 1000); /* which is more than the ring holds */
    assert_int_equal(rig_end(capture, SIGINT), 0);
    g_autoptr(Decoded) followed = decode_whole(path);

    g_auto(Run) once = RUN_TOOL("capture", address, "--elf", elf, "-o", path);
    assert_int_equal(once.status, 0);
    g_autoptr(Decoded) copied = decode_whole(path);
    assert_in_range(sequence_of(copied).count, 200, 400);
    assert_true(sequence_of(copied).last >= sequence_of(followed).last);

    g_auto(Run) wrong = RUN_TOOL("capture", address, "--elf", firmware_path("link-survivor"),
                                 "--for", "3s", "-o", path);
    assert_int_equal(wrong.status, 2);
    assert_contains(wrong.err, "another build");
    decoded_free(decode_whole(path));
}

TEST(a_ring_survives_a_warm_reset) {
    g_autoptr(GStrvBuilder) command = qemu_command(BOARD, "link-survivor");
    g_strv_builder_add_many(command, "-serial", "file:uart.bin", NULL);
    g_auto(GStrv) words = g_strv_builder_end(command);
    assert_int_equal(rig_end(rig_start((const char *const *)words, NULL), 0), 0);
    const char *path = scratch_path("survivor.tks");
    g_auto(Run) run = RUN("sh", "-c", "cat \"$1\" | \"$0\" capture - -o \"$2\"", TOOL_PATH,
                          scratch_path("uart.bin"), path);
    assert_int_equal(run.status, 0);
    g_autoptr(Decoded) sent = decode_whole(path);
    g_autoptr(Decoded) dumped =
        decode_file(scratch_path("retained.bin"), firmware_path("link-survivor"), NULL);
    assert_int_equal(sequence_of(dumped).last, ROUNDS - 1);
    assert_int_equal(sequence_of(sent).resets, 1);
    assert_int_equal(sequence_of(sent).count, ROUNDS);
    assert_int_equal(decoded_count(sent, EVENT_COUNTER, "n"), sequence_of(dumped).count + ROUNDS);
    assert_int_equal(decoded_count(sent, EVENT_LOG, "stuck in %s"), 1);
}

TEST(two_cores_share_one_link) {
    Listener listener = rig_listen();
    const char *path = scratch_path("pair.tks");
    start_on_socket("riscv-virt", "link-pair", "-gdb", listener);
    g_autoptr(Json) top = TOOL_JSON("top", rig_address("rtt", listener), "--elf",
                                    firmware_path("link-pair"), "--once");
    rig_teardown(NULL);
    assert_int_equal(json_length(top, "cores"), 2);
    assert_int_equal(json_int(json_named(top, "contexts", "helper"), "runs"), ROUNDS / 2);

    start_on_socket("riscv-virt", "link-pair", "-gdb", listener);
    g_auto(Run) run = RUN_TOOL("capture", rig_address("rtt", listener), "--elf",
                               firmware_path("link-pair"), "--once", "-o", path);
    assert_int_equal(run.status, 0);
    g_autoptr(Json) report = TOOL_JSON("report", path);
    assert_int_equal(json_int(report, "lost_events"), 0);
    assert_int_equal(json_int(json_named(report, "contexts", "control"), "runs"), ROUNDS / 2);
    assert_int_equal(json_int(json_named(report, "contexts", "helper"), "runs"), ROUNDS / 2);
    assert_int_equal(json_int(json_named(report, "spans", "work"), "count"), ROUNDS);
    assert_true(json_int(json_named(report, "spans", "work"), "min_ns") >= 100 * 128);
}

TEST(the_drain_runs_on_a_cortex_m0_and_with_names_out_of_flash) {
    const char *const cases[][3] = {{"microbit", "link-m0"},
                                    {BOARD, "link-clang", firmware_path("link-clang")}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_free(qemu_run(cases[i][0], cases[i][1]));
        g_autoptr(Decoded) decoded = decode_file(scratch_path("drained.bin"), cases[i][2], NULL);
        assert_int_equal(sequence_of(decoded).count, ROUNDS);
        assert_int_equal(sequence_of(decoded).jumps, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(joins_a_one_way_uart_late_and_leaves_a_whole_file_on_ctrl_c),
        RIG_TEST(follows_tcp_through_a_reconnection_and_a_reset),
        RIG_TEST(commands_go_back_over_the_uart),
        RIG_TEST(an_rtt_ring_carries_the_stream_and_commands),
        RIG_TEST(an_rtt_channel_opens_beside_those_of_the_firmware),
        RIG_TEST(the_gdb_stub_gives_the_buffer_once_or_again_and_again),
        RIG_TEST(a_ring_survives_a_warm_reset),
        RIG_TEST(two_cores_share_one_link),
        RIG_TEST(the_drain_runs_on_a_cortex_m0_and_with_names_out_of_flash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
