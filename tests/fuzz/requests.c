/* What is not a trace: a GDB server's replies, budgets files and the viewer's questions. */
#include "analyse/check/check.h"
#include "analyse/report.h"
#include "link/port.h"
#include "serve/answers/answers.h"
#include "support/qemu.h"
#include "table/render.h"
#include "target.h"

#include <fcntl.h>

static char **lines_of(const uint8_t *bytes, size_t size) {
    g_autofree char *text = g_strndup((const char *)bytes, size);
    return g_strsplit(text, "\n", 0);
}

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
    g_auto(GStrv) lines = lines_of(bytes, size);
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

/* One for the life of the program. */
static Session *viewed_session(void) {
    static Session *session;
    if (session)
        return session;
    char *paths[] = {(char *)scratch_path("viewed.tks"), NULL};
    SimOptions options = SMALL_SYSTEM;
    options.events = 2000;
    g_assert_true(sim_save(options, paths[0], NULL));
    session = session_start(store_new(NULL, paths, true, NULL), (ReportOptions){0}, false, NULL);
    session_wait(session);
    return session;
}

/* The first line is the question and each other one is NAME=VALUE, as libmicrohttpd hands them on.
 */
static void run_viewer(uint8_t *bytes, size_t size) {
    g_auto(GStrv) lines = lines_of(bytes, size);
    if (!lines[0])
        return;
    g_autoptr(GHashTable) parameters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (char **line = lines + 1; *line; line++) {
        char *value = *line;
        char *name = strsep(&value, "=");
        g_hash_table_insert(parameters, name, g_utf8_make_valid(value ? value : "", -1));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    bool is_answered = answer(viewed_session(), lines[0], parameters, -1, text, &error);
    g_autoptr(Json) json = yajl_tree_parse(text->str, NULL, 0);
    g_assert_true(is_answered ? json || g_str_equal(lines[0], "pieces") : error != NULL);
}

static void add_viewer_seeds(GPtrArray *seeds) {
    static const char *const questions[] = {"events", "explain", "flame",     "layout",
                                            "locate", "pieces",  "report",    "series",
                                            "status", "step",    "statistics"};
    static const char *const families[] = {"span", "job", "interrupt", "counter", "blocked"};
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        for (TrackKind kind = i % 3; kind <= TRACK_HEAP + 1; kind += 3) {
            TrackKey key = track_key(kind, 1 + kind % 4, 0);
            char *text = g_strdup_printf(
                "%s\nfrom=1000\nto=9000000\nat=2000000\nbegin=0\nend=500000\nshift=12\nlimit=20\n"
                "key=%" G_GUINT64_FORMAT "\nkeys=%" G_GUINT64_FORMAT ",65536\nfamily=%s\n%s",
                questions[i], key, key, families[kind % G_N_ELEMENTS(families)],
                kind % 2 ? "name=work0\nback\npatient\nlogs" : "search=task 1");
            g_ptr_array_add(seeds, g_bytes_new_take(text, strlen(text)));
        }
    }
}

const FuzzTarget viewer_target = {"viewer", run_viewer, add_viewer_seeds};
