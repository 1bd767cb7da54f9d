/* `capture` through a mock GDB server, whose target is this program's recorder. Its probe sees
 * memory only behind a write-back cache, and now and then returns noise. */
#include "firmware/mock/mock.h"
#include "limits/capped.h"
#include "link/rig.h"
#include "link/rounds.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 4096,
    LINE = 32,
    ROUNDS_PER_VISIT = 5
};

tks_rtt_block rtt __asm__("_SEGGER_RTT");
static uint8_t ring[2048];
static uint8_t memory[BUFFER_SIZE]; /* the buffer, as far as the cache has been written back */

static struct {
    Listener listener;
    GRand *random;
    double noise; /* the share of reads */
    bool cleans, uses_rtt;
    uint32_t n, restart_at;
} target;

static void write_back(size_t line) {
    memcpy(memory + line * LINE, mock_buffer + line * LINE, LINE);
}

void mock_clean_cache(const volatile void *address, size_t bytes) {
    size_t offset = (uintptr_t)address - (uintptr_t)mock_buffer;
    for (size_t line = offset / LINE;
         target.cleans && line < BUFFER_SIZE / LINE && line * LINE < offset + bytes; line++)
        write_back(line);
}

static void run_target(void) {
    if (target.restart_at && target.n == target.restart_at) {
        target.n = target.restart_at = 0;
        mock.ticks = 0;
        tks_rearm();
    }
    for (int i = 0; i < ROUNDS_PER_VISIT && target.n < ROUNDS; i++) {
        mock.ticks += 1000;
        TKS_COUNTER("n", target.n++);
    }
    if (target.n == ROUNDS)
        tks_stop();
    if (target.uses_rtt)
        tks_rtt_poll();
}

static void read_memory(uintptr_t address, size_t size, GString *answer) {
    size_t offset = address - (uintptr_t)mock_buffer;
    const uint8_t *bytes = offset < BUFFER_SIZE ? memory + offset : (const uint8_t *)address;
    double luck = g_rand_double(target.random);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(answer, "%02x",
                               luck < target.noise ? (uint8_t)g_rand_int(target.random) : bytes[i]);
}

static void answer_request(const char *request, GString *answer) {
    char *rest;
    uintptr_t address = strtoull(request + 1, &rest, 16);
    size_t size = *rest == ',' ? strtoull(rest + 1, &rest, 16) : 0;
    if (*request == 'm')
        read_memory(address, size, answer);
    else
        g_string_assign(answer, *request == 'q'   ? "PacketSize=1000"
                                : *request == '?' ? "S05"
                                                  : "OK");
    for (size_t i = 0; *request == 'M' && i < size; i++)
        ((uint8_t *)address)[i] = (uint8_t)(g_ascii_xdigit_value(rest[1 + 2 * i]) << 4 |
                                            g_ascii_xdigit_value(rest[2 + 2 * i]));
}

/* As real servers may, it packs runs, here of four. */
static void send_packet(int descriptor, GString *answer) {
    g_string_replace(answer, "0000", "0* ", 0);
    uint8_t sum = 0;
    for (size_t i = 0; i < answer->len; i++)
        sum += (uint8_t)answer->str[i];
    dprintf(descriptor, "+$%s#%02x", answer->str, sum);
}

static void *serve(G_GNUC_UNUSED void *data) {
    FILE *client = fdopen(accept(target.listener.descriptor, NULL, NULL), "r");
    char request[4097];
    for (int first; (first = getc(client)) != EOF;) {
        g_autoptr(GString) answer = g_string_new(first == '\003' ? "T02" : "");
        bool is_packet = first == '$' && fscanf(client, "%4096[^#]#%*2c", request) == 1;
        if (is_packet && *request == 'c')
            run_target();
        else if (is_packet)
            answer_request(request, answer);
        if (answer->len)
            send_packet(fileno(client), answer);
    }
    fclose(client);
    return NULL;
}

static GThread *start_target(tks_mode mode, double noise, uint32_t restart_at) {
    target.cleans = true;
    target.uses_rtt = mode == TKS_STREAM;
    target.noise = noise;
    target.n = 0;
    target.restart_at = restart_at;
    mock_start(BUFFER_SIZE, mode, 1000000);
    tks_rtt_init(&rtt);
    tks_rtt_start(&rtt, ring, sizeof ring);
    return g_thread_new("server", serve, NULL);
}

static Decoded *capture(GThread *server, const char *scheme, int64_t resets) {
    const char *path = scratch_path("probe.tks");
    unlink(path);
    GPid process = START_TOOL("capture", rig_address(scheme, target.listener), "--elf", mock_elf(),
                              "--poll", "1ms", "-o", path);
    rig_await(path, resets, ROUNDS);
    assert_int_equal(rig_end(process, SIGINT), 0);
    g_thread_join(server);
    Decoded *decoded = decode_file(path, NULL, NULL);
    assert_int_equal(sequence_of(decoded).count, ROUNDS);
    assert_int_equal(sequence_of(decoded).jumps, 0);
    assert_int_equal(decoded->catalog->problem_count, 0);
    return decoded;
}

TEST(a_cleaned_cache_and_a_noisy_probe_lose_nothing_of_the_buffer) {
    decoded_free(capture(start_target(TKS_RING, 0.03, 0), "gdb", 0));
}

TEST(nor_of_an_rtt_ring) {
    decoded_free(capture(start_target(TKS_STREAM, 0.03, 0), "rtt", 0));
}

TEST(a_restart_between_two_copies_begins_a_new_recording) {
    g_autoptr(Decoded) decoded = capture(start_target(TKS_RING, 0, 400), "gdb", 1);
    assert_int_equal(decoded_count(decoded, EVENT_COUNTER, "n"), 400 + ROUNDS);
    assert_int_equal(decoded->catalog->counts[LIST_LANES], 2);
}

static void assert_doctor_says(GThread *server, const char *time, const char *text) {
    g_auto(Run) run = RUN_TOOL("doctor", rig_address("gdb", target.listener), "--elf", mock_elf(),
                               "--for", time, "--json");
    g_thread_join(server);
    assert_int_equal(run.status, 1);
    assert_contains(run.out, text);
}

TEST(the_doctor_names_a_probe_that_returns_only_noise) {
    assert_doctor_says(start_target(TKS_RING, 1, 0), "2s", "returns noise");
}

TEST(the_doctor_names_a_cache_that_is_never_cleaned) {
    GThread *server = start_target(TKS_RING, 0, 0);
    target.cleans = false;
    memset(memory, 0, sizeof memory);
    assert_doctor_says(server, "2s", "data cache");

    /* Now the cache has let go of some lines, and kept others. */
    server = start_target(TKS_RING, 0, 0);
    target.cleans = false;
    while (target.n < ROUNDS)
        run_target();
    for (size_t line = 0; line < BUFFER_SIZE / LINE; line++)
        if (line % 3 != 2)
            write_back(line);
    assert_doctor_says(server, "1min", "Stale cache");
}

static void assert_capped_doctor_says(GThread *server, const char *scheme, const char *text) {
    g_autofree char *script =
        g_strdup_printf("timeout 60 $0 doctor %s --elf '%s' --for 2s --json 2>&1",
                        rig_address(scheme, target.listener), mock_elf());
    g_auto(Run) run = run_capped(USUAL_MB, script);
    g_thread_join(server);
    close(target.listener.descriptor); /* with the tool's later attempts to connect */
    target.listener = rig_listen();
    assert_in_range(run.status, 1, 2);
    assert_contains(run.out, text);
}

/* Never ends its reply, which it sends as fast as it can or not at all. */
static void *serve_endlessly(void *floods) {
    static char filler[65536];
    int client = accept(target.listener.descriptor, NULL, NULL);
    memset(filler, '$', sizeof filler);
    while ((floods ? send(client, filler, sizeof filler, MSG_NOSIGNAL) : read(client, filler, 1)) >
           0) {
    }
    close(client);
    return NULL;
}

TEST(a_reply_too_long_or_too_late_ends_the_connection) {
    assert_capped_doctor_says(g_thread_new("server", serve_endlessly, "floods"), "gdb",
                              "does not answer");
    assert_capped_doctor_says(g_thread_new("server", serve_endlessly, NULL), "gdb",
                              "does not answer");
}

TEST(too_large_a_buffer_or_too_many_channels_are_taken_for_noise) {
    GThread *server = start_target(TKS_RING, 0, 0);
    target.cleans = false;
    memcpy(memory + offsetof(tks_image, size), &(uint32_t){(256 << 20) + 4}, sizeof(uint32_t));
    assert_capped_doctor_says(server, "gdb", "no recording in memory");
    server = start_target(TKS_STREAM, 0, 0);
    target.uses_rtt = false;
    rtt.header.up_count = 33;
    assert_capped_doctor_says(server, "rtt", "no RTT channel");
}

int main(void) {
    target.listener = rig_listen();
    target.random = g_rand_new_with_seed(3);
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_cleaned_cache_and_a_noisy_probe_lose_nothing_of_the_buffer),
        RIG_TEST(nor_of_an_rtt_ring),
        RIG_TEST(a_restart_between_two_copies_begins_a_new_recording),
        RIG_TEST(the_doctor_names_a_probe_that_returns_only_noise),
        RIG_TEST(the_doctor_names_a_cache_that_is_never_cleaned),
        RIG_TEST(a_reply_too_long_or_too_late_ends_the_connection),
        RIG_TEST(too_large_a_buffer_or_too_many_channels_are_taken_for_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
