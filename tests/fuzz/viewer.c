/* The viewer's questions, and whole HTTP requests to a server that this program starts. */
#include "link/system.h"
#include "read/open.h"
#include "serve/answers/answers.h"
#include "serve/http.h"
#include "target.h"

#include <arpa/inet.h>
#include <unistd.h>

/* One for the life of the program. */
static Session *viewed_session(void) {
    static Session *session;
    if (session)
        return session;
    char *paths[] = {(char *)scratch_path("viewed.tks"), NULL};
    SimOptions options = SMALL_SYSTEM;
    options.events = 2000;
    g_assert_true(sim_save(options, paths[0], NULL));
    g_autoptr(Trace) trace = trace_open((const char *const *)paths, NULL, NULL);
    session = session_start(store_new(trace, paths, true, NULL), (ReportOptions){0}, false, NULL);
    session_wait(session);
    return session;
}

/* The first line is the question and each other one is NAME=VALUE, as libmicrohttpd hands them on.
 */
static void ask_directly(char **lines) {
    g_autoptr(GHashTable) parameters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (char **line = lines + 1; *line; line++) {
        char *value = *line;
        char *name = strsep(&value, "=");
        g_hash_table_insert(parameters, name, g_utf8_make_valid(value ? value : "", -1));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    bool is_answered = answer(viewed_session(), lines[0], parameters, -1, text, &error);
    g_assert_true(is_answered ? is_json(text) || g_str_equal(lines[0], "pieces") : error != NULL);
}

/* Sends the lines to the server at that address, with its token for each "$". Returns the status.
 */
static int ask_by_http(const char *address, char **lines) {
    g_autoptr(GUri) uri = g_uri_parse(address, G_URI_FLAGS_NONE, NULL);
    g_autofree char *token = g_path_get_basename(g_uri_get_path(uri));
    g_autofree char *joined = g_strjoinv("\r\n", lines);
    g_autoptr(GString) request = g_string_append(g_string_new(joined), "\r\n\r\n");
    g_string_replace(request, "$", token, 0);
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)g_uri_get_port(uri)),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_cmpint(connect(descriptor, (void *)&server, sizeof server), ==, 0);
    send(descriptor, request->str, request->len, MSG_NOSIGNAL);
    shutdown(descriptor, SHUT_WR);
    g_autoptr(GByteArray) reply = g_byte_array_new();
    while (system_read(descriptor, reply, G_USEC_PER_SEC)) {
    }
    close(descriptor);
    const char *text = (const char *)g_byte_array_append(reply, (const uint8_t *)"", 1)->data;
    return reply->len > sizeof "HTTP/1.1 "
               ? (int)g_ascii_strtoll(text + strlen("HTTP/1.1 "), NULL, 10)
               : 0;
}

static const char *server_of_our_own(void) {
    static Server *server;
    static char *address;
    if (server)
        return address;
    server = server_start(viewed_session(), 0, NULL);
    address = server_address(server);
    g_assert_cmpint(ask_by_http(address, (char *[]){"GET /$/ HTTP/1.1", "Host: localhost", NULL}),
                    ==, 200);
    return address;
}

/* Whatever is served was asked for with the token, by this machine's name. */
static void check_admission(char **lines) {
    if (ask_by_http(server_of_our_own(), lines) != 200)
        return;
    g_autofree char *joined = g_strjoinv("\n", lines);
    g_autofree char *request = g_ascii_strdown(joined, -1);
    g_assert_nonnull(strchr(request, '$'));
    g_assert_true(strstr(request, "localhost") || strstr(request, "127.0.0.1"));
}

static void run_viewer(uint8_t *bytes, size_t size) {
    g_auto(GStrv) lines = split_lines(bytes, size);
    if (lines[0] && strstr(lines[0], " HTTP/"))
        check_admission(lines);
    else if (lines[0])
        ask_directly(lines);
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
