#include "link/rig.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define MOST_RUNNING 4
#define PATIENCE_US 120000000

static GPid running[MOST_RUNNING];

Listener rig_listen(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(descriptor >= 0 && bind(descriptor, (void *)&address, sizeof address) == 0 &&
                listen(descriptor, 1) == 0 &&
                getsockname(descriptor, (void *)&address, &(socklen_t){sizeof address}) == 0);
    return (Listener){descriptor, ntohs(address.sin_port)};
}

const char *rig_address(const char *scheme, Listener listener) {
    g_autofree char *address = g_strdup_printf("%s:127.0.0.1:%d", scheme, listener.port);
    return g_intern_string(address);
}

GPid rig_start(const char *const *words, int *output) {
    GPid *process = running;
    while (*process)
        assert_true(++process < running + MOST_RUNNING);
    g_auto(GStrv) copy = g_strdupv((char **)words);
    assert_true(g_spawn_async_with_pipes(NULL, copy, NULL,
                                         G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                             G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                         NULL, NULL, process, NULL, output, NULL, NULL));
    return *process;
}

int rig_end(GPid process, int signal_number) {
    int status;
    kill(process, signal_number);
    assert_int_equal(waitpid(process, &status, 0), process);
    for (size_t i = 0; i < MOST_RUNNING; i++)
        running[i] = running[i] == process ? 0 : running[i];
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int rig_teardown(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < MOST_RUNNING; i++)
        if (running[i])
            rig_end(running[i], SIGTERM);
    return 0;
}

Sequence sequence_of(const Decoded *decoded) {
    Sequence sequence = {0};
    bool is_joined = false;
    for (const Event *event = decoded->all.events; event < decoded->all.events + decoded->all.count;
         event++) {
        is_joined &= event->kind != EVENT_LOST;
        if (event->kind == EVENT_LOST && event->detail == LOSS_RESET)
            sequence = (Sequence){.jumps = sequence.jumps, .resets = sequence.resets + 1};
        if (event->kind != EVENT_COUNTER)
            continue;
        assert_string_equal(decoded_name(decoded, event), "n");
        sequence.jumps += is_joined && event->value != sequence.last + 1;
        sequence.first = sequence.count++ ? sequence.first : event->value;
        sequence.last = event->value;
        is_joined = true;
    }
    return sequence;
}

void rig_await(const char *path, int64_t resets, int64_t values) {
    for (int64_t deadline = g_get_monotonic_time() + PATIENCE_US;; g_usleep(100000)) {
        g_autoptr(Decoded) decoded = decode_file(path, NULL, NULL);
        Sequence sequence = decoded ? sequence_of(decoded) : (Sequence){0};
        if (sequence.resets >= resets && sequence.count >= values)
            return;
        assert_true(g_get_monotonic_time() < deadline);
    }
}
