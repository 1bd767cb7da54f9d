#include "link/requests.h"

#include "base/error.h"
#include "read/systemview/protocol.h"

#define LONGEST_CATEGORY 60

bool requests_check(const Requests *requests, GError **error) {
    static const char *const words[] = {"start", "stop", "rearm", "describe", NULL};
    for (char **at = requests->commands; at && *at; at++) {
        const char *command = *at;
        bool is_category = (*command == '+' || *command == '-') && command[1] &&
                           strlen(command) <= LONGEST_CATEGORY && !strpbrk(command, "\r\n");
        if (requests->is_systemview && !g_str_equal(command, "start") &&
            !g_str_equal(command, "stop"))
            return error_set(error, "a SystemView target takes start or stop, not '%s'", command);
        if (!is_category && !g_strv_contains(words, command))
            return error_set(error,
                             "--send takes start, stop, rearm, describe, +CATEGORY or -CATEGORY, "
                             "not '%s'",
                             command);
    }
    return true;
}

static void tell_systemview(const Requests *requests, Port *port, SysviewCommand command,
                            uint8_t argument) {
    uint8_t message[] = {command >= SYSVIEW_COMMAND_GET_MODULE ? 2 : 1, (uint8_t)command, argument};
    port->write(port, message + !requests->is_counted, (size_t)message[0] + requests->is_counted);
}

static void greet_systemview(Requests *requests, Port *port) {
    static const char over_tcp[32] = "SEGGER SystemView V3.32.00";
    static const uint8_t over_serial[] = {'S', 'V', 3, 32};
    if (requests->is_counted)
        port->write(port, over_tcp, sizeof over_tcp);
    else if (port->is_serial)
        port->write(port, over_serial, sizeof over_serial);
    tell_systemview(requests, port, SYSVIEW_COMMAND_START, 0);
    requests->modules = 0;
    requests->reply_bytes =
        requests->is_counted ? sizeof over_tcp : port->is_serial * sizeof over_serial;
}

bool requests_greet(Requests *requests, Port *port, GError **error) {
    if (!port->write)
        return !requests->commands ||
               error_set(error, "--send needs a link with a way back: serial, tcp: or rtt:");
    if (requests->is_systemview)
        greet_systemview(requests, port);
    for (char **at = requests->commands; !requests->is_sent && at && *at; at++) {
        /* The first line end parts it from any noise before it. */
        g_autofree char *line = g_strconcat("\ntks ", *at, "\n", NULL);
        if (!requests->is_systemview)
            port->write(port, line, strlen(line));
        else if (g_str_equal(*at, "stop"))
            tell_systemview(requests, port, SYSVIEW_COMMAND_STOP, 0);
    }
    requests->is_sent = true;
    return true;
}

void requests_take_reply(Requests *requests, GByteArray *bytes) {
    /* A port with no greeting starts with its sync. */
    if (bytes->len && bytes->data[0] == 0 && !requests->is_counted && requests->reply_bytes > 2)
        requests->reply_bytes = 0;
    size_t count = MIN(requests->reply_bytes, bytes->len);
    g_byte_array_remove_range(bytes, 0, (guint)count);
    requests->reply_bytes -= count;
}

void requests_ask_for_modules(Requests *requests, Port *port, uint32_t count) {
    for (; requests->is_systemview && port->write && requests->modules < MIN(count, UINT8_MAX);
         requests->modules++)
        tell_systemview(requests, port, SYSVIEW_COMMAND_GET_MODULE, (uint8_t)requests->modules);
}
