/* Addresses, and the ports that are plain streams of bytes. */
#include "link/port.h"

#include "link/probe.h"
#include "link/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_SIZE (1 << 20)

typedef struct {
    Port port;
    int descriptor;
} StreamPort;

Address address_parse(const char *text) {
    static const char *const schemes[] = {[ADDRESS_TCP] = "tcp:",
                                          [ADDRESS_SYSTEMVIEW] = "systemview:",
                                          [ADDRESS_RTT] = "rtt:",
                                          [ADDRESS_GDB] = "gdb:"};
    for (AddressKind kind = ADDRESS_TCP; kind <= ADDRESS_GDB; kind++) {
        size_t length = strlen(schemes[kind]);
        if (g_ascii_strncasecmp(text, schemes[kind], length) == 0)
            return (Address){kind, text + length + (g_str_has_prefix(text + length, "//") ? 2 : 0)};
    }
    return (Address){ADDRESS_PATH, text};
}

bool address_is_live(const char *text) {
    struct stat status;
    return address_parse(text).kind != ADDRESS_PATH ||
           (stat(text, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)));
}

static bool stream_read(Port *port, GByteArray *bytes, int64_t wait_us) {
    return system_read(((StreamPort *)port)->descriptor, bytes, wait_us);
}

/* A link that has closed shows at the next read. */
static void stream_write(Port *port, const void *bytes, size_t size) {
    system_write(((StreamPort *)port)->descriptor, bytes, size);
}

static void stream_close(Port *port) {
    close(((StreamPort *)port)->descriptor);
    g_free(port);
}

Port *port_open(Address address, const PortOptions *options, GError **error) {
    if (address.kind == ADDRESS_RTT || address.kind == ADDRESS_GDB)
        return probe_open(address, options, error);
    bool is_path = address.kind == ADDRESS_PATH;
    struct stat status;
    bool is_device = is_path && stat(address.place, &status) == 0 && S_ISCHR(status.st_mode);
    int descriptor =
        is_path ? system_open(address.place, options->baud, is_device && options->writes, error)
                : system_connect(address.place, error);
    if (descriptor < 0)
        return NULL;
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE); /* fewer turns between the writer and us */
    bool is_serial = isatty(descriptor);
    StreamPort port = {{.read = stream_read,
                        .write = !is_path || is_serial ? stream_write : NULL,
                        .close = stream_close,
                        .is_serial = is_serial,
                        .may_return = !is_path || is_serial},
                       descriptor};
    return g_memdup2(&port, sizeof port);
}
