#include "link/gdb.h"

#include "link/port.h"
#include "link/system.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    ANSWER_US = 5000000,
    LONGEST_PACKET = 1 << 20,
    SMALLEST_TRANSFER = 64,
    LARGEST_TRANSFER = 16384,
    PACKET_OVERHEAD = 40,
    REPEAT_BIAS = 29
};

struct Gdb {
    int descriptor;
    bool is_connected, is_running;
    size_t transfer; /* the most bytes of memory in one packet */
    GByteArray *unread;
    GString *answer;
};

static void put_bytes(Gdb *gdb, const char *bytes) {
    gdb->is_connected = gdb->is_connected && system_write(gdb->descriptor, bytes, strlen(bytes));
}

static uint8_t sum_of(const char *text, size_t length) {
    uint8_t sum = 0;
    while (length--)
        sum += (uint8_t)*text++;
    return sum;
}

static void put_packet(Gdb *gdb, const char *text) {
    g_autofree char *packet = g_strdup_printf("$%s#%02x", text, sum_of(text, strlen(text)));
    put_bytes(gdb, packet);
}

static int hex_byte(const char *digits) {
    int high = g_ascii_xdigit_value(digits[0]), low = g_ascii_xdigit_value(digits[1]);
    return high < 0 || low < 0 ? -1 : high << 4 | low;
}

/* A star repeats the character before it. */
static void expand(GString *answer, const char *at, const char *end) {
    g_string_truncate(answer, 0);
    for (; at < end; at++) {
        if (*at != '*' || answer->len == 0 || at + 1 == end) {
            g_string_append_c(answer, *at);
            continue;
        }
        for (int count = *++at - REPEAT_BIAS; count > 0; count--)
            g_string_append_c(answer, answer->str[answer->len - 1]);
    }
}

/* Takes a whole packet, if one has arrived, and asks again for one that is damaged. */
static bool take_packet(Gdb *gdb) {
    const char *bytes = (const char *)gdb->unread->data, *end = bytes + gdb->unread->len;
    const char *start = memchr(bytes, '$', gdb->unread->len);
    const char *mark = start ? memchr(start, '#', (size_t)(end - start)) : NULL;
    if (!mark || end - mark < 3)
        return false;
    bool is_sound = hex_byte(mark + 1) == sum_of(start + 1, (size_t)(mark - start - 1));
    expand(gdb->answer, start + 1, mark);
    g_byte_array_remove_range(gdb->unread, 0, (guint)(mark + 3 - bytes));
    put_bytes(gdb, is_sound ? "+" : "-");
    return is_sound;
}

/* Waits for word that the target has stopped or, if not `wants_stop`, for any other answer. */
static bool await_answer(Gdb *gdb, bool wants_stop) {
    for (int64_t deadline = g_get_monotonic_time() + ANSWER_US; gdb->is_connected;) {
        int64_t left = deadline - g_get_monotonic_time();
        gdb->is_connected = left > 0 && gdb->unread->len < LONGEST_PACKET;
        if (!take_packet(gdb)) {
            gdb->is_connected &= system_read(gdb->descriptor, gdb->unread, left);
            continue;
        }
        char first = gdb->answer->str[0];
        bool is_console = first == 'O' && gdb->answer->str[1] != 'K';
        if (first == 'W' || first == 'X')
            gdb->is_connected = false;
        else if (!is_console && (first == 'S' || first == 'T') == wants_stop)
            return true;
    }
    return false;
}

static bool ask(Gdb *gdb, const char *request) {
    if (gdb->is_running) {
        put_bytes(gdb, "\003");
        gdb->is_running = false;
        await_answer(gdb, true);
    }
    put_packet(gdb, request);
    return await_answer(gdb, false);
}

Gdb *gdb_connect(const char *host_and_port, GError **error) {
    int descriptor = system_connect(host_and_port, error);
    if (descriptor < 0)
        return NULL;
    Gdb *gdb = g_new(Gdb, 1);
    *gdb = (Gdb){.descriptor = descriptor,
                 .is_connected = true,
                 .unread = g_byte_array_sized_new(1),
                 .answer = g_string_new(NULL)};
    put_bytes(gdb, "+");
    if (!ask(gdb, "qSupported")) {
        g_set_error(error, PORT_ABSENT, 0,
                    "%s does not answer as a GDB server; is a debugger attached to it already?",
                    host_and_port);
        gdb_free(gdb);
        return NULL;
    }
    const char *stated = strstr(gdb->answer->str, "PacketSize=");
    size_t size = stated ? g_ascii_strtoull(stated + strlen("PacketSize="), NULL, 16) : 0;
    gdb->transfer = CLAMP((MAX(size, PACKET_OVERHEAD) - PACKET_OVERHEAD) / 8 * 4, SMALLEST_TRANSFER,
                          LARGEST_TRANSFER);
    put_packet(gdb, "?");
    await_answer(gdb, true);
    return gdb;
}

void gdb_free(Gdb *gdb) {
    ask(gdb, "D");
    close(gdb->descriptor);
    g_byte_array_unref(gdb->unread);
    g_string_free(gdb->answer, true);
    g_free(gdb);
}

bool gdb_is_connected(const Gdb *gdb) {
    return gdb->is_connected;
}

/* An answer may be short. An error is three characters, or is not hexadecimal. */
bool gdb_read(Gdb *gdb, uint64_t address, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t count = MIN(size - done, gdb->transfer);
        g_autofree char *request = g_strdup_printf("m%" PRIx64 ",%zx", address + done, count);
        if (!ask(gdb, request) || gdb->answer->len % 2 || gdb->answer->len / 2 - 1 >= count)
            return false;
        for (const char *digits = gdb->answer->str; *digits; digits += 2) {
            if (hex_byte(digits) < 0)
                return false;
            ((uint8_t *)bytes)[done++] = (uint8_t)hex_byte(digits);
        }
    }
    return true;
}

bool gdb_write(Gdb *gdb, uint64_t address, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t count = MIN(size - done, gdb->transfer);
        g_autoptr(GString) request = g_string_new(NULL);
        g_string_printf(request, "M%" PRIx64 ",%zx:", address + done, count);
        while (count--)
            g_string_append_printf(request, "%02x", ((const uint8_t *)bytes)[done++]);
        if (!ask(gdb, request->str) || !g_str_equal(gdb->answer->str, "OK"))
            return false;
    }
    return true;
}

void gdb_resume(Gdb *gdb) {
    if (!gdb->is_running)
        put_packet(gdb, "c");
    gdb->is_running = true;
}
