/* What is not a trace: a GDB server's replies and budgets files. */
#include "analyse/check/check.h"
#include "link/port.h"
#include "support/qemu.h"
#include "support/whole_report.h"
#include "table/render.h"
#include "target.h"

#include <fcntl.h>

/* The linker puts these in the place of link/system.h's, so the address is a file of replies. */
int __wrap_system_connect(const char *path, GError **error);
bool __wrap_system_write(int descriptor, const void *bytes, size_t size);

int __wrap_system_connect(const char *path, G_GNUC_UNUSED GError **error) {
    return open(path, O_RDONLY);
}

bool __wrap_system_write(G_GNUC_UNUSED int descriptor, G_GNUC_UNUSED const void *bytes,
                         G_GNUC_UNUSED size_t size) {
    return true;
}

/* A line is a packet. After "=" it is sent twice, as a probe reads memory twice, and after "!" it
 * is sent as it stands. */
static void append_reply(GString *replies, const char *line) {
    if (*line == '!') {
        g_string_append(replies, line + 1);
        return;
    }
    const char *packet = line + (*line == '=');
    uint8_t sum = 0;
    for (const char *at = packet; *at; at++)
        sum += (uint8_t)*at;
    for (int copies = 1 + (*line == '='); copies--;)
        g_string_append_printf(replies, "+$%s#%02x", packet, sum);
}

static void run_gdb(uint8_t *bytes, size_t size) {
    g_auto(GStrv) lines = split_lines(bytes, size);
    g_autoptr(GString) replies = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        append_reply(replies, *line);
    const char *path = scratch_file("replies", replies->str, (gssize)replies->len);
    for (AddressKind kind = ADDRESS_RTT; kind <= ADDRESS_GDB; kind++) {
        g_autoptr(GError) error = NULL;
        Port *port = port_open((Address){kind, path},
                               &(PortOptions){.elf = firmware_path("link-rtt")}, &error);
        g_assert_true(port || error->domain == PORT_ABSENT);
        if (!port)
            return;
        if (port->write)
            port->write(port, "command", strlen("command"));
        g_autoptr(GByteArray) received = g_byte_array_new();
        while (port->read(port, received, 0)) {
        }
        port->close(port);
    }
}

const FuzzTarget gdb_target = {"gdb", run_gdb, NULL};

static void run_budgets(uint8_t *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Budgets) budgets = budgets_read(scratch_file("budgets", bytes, (gssize)size), &error);
    g_assert_true(budgets || error);
    if (!budgets)
        return;
    g_autoptr(Trace) trace = sim_trace(SMALL_SYSTEM, NULL);
    g_autoptr(GPtrArray) needs = check_needs(budgets);
    g_autoptr(Document) report =
        report_trace(trace, &(ReportOptions){.budgets = budgets, .only = needs});
    Verdict verdict = VERDICT_FAIL;
    g_autoptr(Document) checks = check_report(report, trace->catalog, budgets, &verdict, &error);
    g_assert_true(checks || error);
    if (!checks)
        return;
    g_autoptr(Output) output = output_open("/dev/null", NULL);
    render_text(checks, output, (TextStyle){.width = 80});
    render_json(checks, output);
    check_write_junit(checks, output);
}

const FuzzTarget budgets_target = {"budgets", run_budgets, NULL};
