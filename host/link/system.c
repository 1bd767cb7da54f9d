#include "link/system.h"

#include "base/error.h"
#include "link/port.h"

#include <asm/termbits.h> /* unlike <termios.h>, it allows any baud rate */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_SIZE = 256 << 10,
    PATIENCE_US = 2000000
};

typedef struct addrinfo AddressList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressList, freeaddrinfo)

static bool await(int descriptor, short what, int64_t wait_us) {
    struct pollfd watch = {.fd = descriptor, .events = what};
    return poll(&watch, 1, (int)((MAX(wait_us, 0) + 999) / 1000)) > 0;
}

static void set_option(int descriptor, int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
}

static int connect_to(const AddressList *address, int *cause) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    *cause =
        descriptor < 0 || connect(descriptor, address->ai_addr, address->ai_addrlen) ? errno : 0;
    if (*cause == EINPROGRESS) {
        *cause = ETIMEDOUT;
        if (await(descriptor, POLLOUT, PATIENCE_US))
            getsockopt(descriptor, SOL_SOCKET, SO_ERROR, cause, &(socklen_t){sizeof *cause});
    }
    if (*cause) {
        close(descriptor);
        return -1;
    }
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    /* A target that is reset does not close its connections, so only a probe can tell. */
    set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, 2);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, 1);
    return descriptor;
}

int system_connect(const char *host_and_port, GError **error) {
    const char *colon = strrchr(host_and_port, ':');
    if (!colon || colon == host_and_port ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT16_MAX, NULL, NULL)) {
        error_set(error, "'%s' is not HOST:PORT, as in localhost:3333", host_and_port);
        return -1;
    }
    g_autofree char *host = g_strndup(host_and_port, (size_t)(colon - host_and_port));
    g_autoptr(AddressList) addresses = NULL;
    int status = getaddrinfo(g_strstrip(g_strdelimit(host, "[]", ' ')), colon + 1,
                             &(AddressList){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status != 0) {
        error_set(error, "cannot find %s: %s", host_and_port, gai_strerror(status));
        return -1;
    }
    int descriptor = -1, cause = 0;
    for (const AddressList *address = addresses; address && descriptor < 0;
         address = address->ai_next)
        descriptor = connect_to(address, &cause);
    if (descriptor < 0)
        g_set_error(error, PORT_ABSENT, 0, "cannot connect to %s: %s", host_and_port,
                    g_strerror(cause));
    return descriptor;
}

static bool make_raw(int descriptor, int64_t baud) {
    struct termios2 settings = {.c_cflag = CS8 | CREAD | CLOCAL | BOTHER,
                                .c_cc[VMIN] = 1,
                                .c_ispeed = (speed_t)baud,
                                .c_ospeed = (speed_t)baud};
    return ioctl(descriptor, TCSETS2, &settings) == 0;
}

int system_open(const char *path, int64_t baud, bool writes, GError **error) {
    bool is_standard = g_str_equal(path, "-");
    int descriptor =
        is_standard ? dup(STDIN_FILENO)
                    : open(path, (writes ? O_RDWR : O_RDONLY) | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        error_from_errno(error, "open", path);
    else if (isatty(descriptor) && is_standard)
        error_set(error, "standard input is a terminal; pipe a stream in, or name a serial port");
    else if (isatty(descriptor) && !make_raw(descriptor, baud))
        error_from_errno(error, "set up", path);
    else
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

bool system_read(int descriptor, GByteArray *bytes, int64_t wait_us) {
    if (!await(descriptor, POLLIN, wait_us))
        return true;
    guint before = bytes->len;
    g_byte_array_set_size(bytes, before + READ_SIZE);
    ssize_t got = read(descriptor, bytes->data + before, READ_SIZE);
    bool is_open = got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
    g_byte_array_set_size(bytes, before + (guint)MAX(got, 0));
    return is_open;
}

bool system_write(int descriptor, const void *bytes, size_t size) {
    for (const char *at = bytes, *end = at + size; at < end;) {
        ssize_t done = send(descriptor, at, (size_t)(end - at), MSG_NOSIGNAL);
        if (done < 0 && errno == ENOTSOCK)
            done = write(descriptor, at, (size_t)(end - at));
        if (done < 0 && !(errno == EAGAIN && await(descriptor, POLLOUT, PATIENCE_US)))
            return false;
        at += MAX(done, 0);
    }
    return true;
}

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(G_GNUC_UNUSED int number) {
    is_interrupted = true;
}

void system_catch_interrupts(void) {
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

bool system_is_interrupted(void) {
    return is_interrupted;
}
