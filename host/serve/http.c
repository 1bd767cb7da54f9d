#include "serve/http.h"

#include "base/error.h"
#include "serve/answers/answers.h"
#include "serve/assets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <sys/random.h>

enum {
    TOKEN_BYTES = 16,
    TOKEN_SIZE = 2 * TOKEN_BYTES,
    CONNECTION_LIMIT = 64,
    CONNECTION_MEMORY = 256 * 1024, /* a question may name thousands of tracks */
    IDLE_SECONDS = 60,
};

struct Server {
    Session *session;
    struct MHD_Daemon *daemon;
    char token[TOKEN_SIZE + 1], launch_token[TOKEN_SIZE + 1];
    int is_launched;
};

typedef struct MHD_Connection Connection;

static bool make_token(char *token) {
    uint8_t bytes[TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        g_snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* What follows "/TOKEN/", or null. It takes the same time however much of a guess is right. */
static const char *after_token(const char *path, const char *token) {
    if (strlen(path) < TOKEN_SIZE + 2)
        return NULL;
    unsigned difference = (path[0] != '/') | (path[TOKEN_SIZE + 1] != '/');
    for (size_t i = 0; i < TOKEN_SIZE; i++)
        difference |= (unsigned)(path[i + 1] ^ token[i]);
    return difference ? NULL : path + TOKEN_SIZE + 2;
}

/* A page of another site can have its own name resolve to this machine. Any port will do, since a
 * tunnel may bring the server to a different one. */
static bool is_from_own_page(Connection *connection) {
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    if (!host || !g_regex_match_simple("^(127\\.0\\.0\\.1|localhost)(:[0-9]+)?\\z", host,
                                       G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return false;
    g_autofree char *own = g_strconcat("http://", host, NULL);
    return !origin || g_str_equal(origin, own);
}

static enum MHD_Result respond(Connection *connection, unsigned status, const char *type,
                               GString *body) {
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
         "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"},
    };
    size_t size = body->len;
    char *bytes = g_string_free(body, false);
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(size, bytes, g_free);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    MHD_add_response_header(response, "Content-Type", type);
    if (status == MHD_HTTP_SEE_OTHER)
        MHD_add_response_header(response, "Location", bytes);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result say(Connection *connection, unsigned status, const char *text) {
    return respond(connection, status, "text/plain; charset=utf-8", g_string_new(text));
}

static enum MHD_Result keep_parameter(void *parameters, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                      const char *key, const char *value) {
    g_hash_table_insert(parameters, (char *)key, g_utf8_make_valid(value ? value : "", -1));
    return MHD_YES;
}

static enum MHD_Result ask(Server *server, Connection *connection, const char *question) {
    g_autoptr(GHashTable) parameters = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, keep_parameter, parameters);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) body = g_string_new(NULL);
    int asker = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (!answer(server->session, question, parameters, asker, body, &error))
        return say(connection, MHD_HTTP_BAD_REQUEST, error->message);
    return respond(connection, MHD_HTTP_OK,
                   g_str_equal(question, "pieces") ? "application/octet-stream"
                                                   : "application/json",
                   g_steal_pointer(&body));
}

static enum MHD_Result handle(void *data, Connection *connection, const char *path,
                              const char *method, G_GNUC_UNUSED const char *version,
                              G_GNUC_UNUSED const char *upload, G_GNUC_UNUSED size_t *upload_size,
                              void **state) {
    Server *server = data;
    if (!is_from_own_page(connection))
        return say(connection, MHD_HTTP_FORBIDDEN, "Only the viewer's own page may ask.\n");
    if (!g_str_equal(method, MHD_HTTP_METHOD_GET))
        return say(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.\n");
    /* An answer on the first call, before the request's end, would close the connection. */
    if (!*state) {
        *state = server;
        return MHD_YES;
    }
    if (after_token(path, server->launch_token) &&
        g_atomic_int_compare_and_exchange(&server->is_launched, false, true)) {
        g_autofree char *page = g_strdup_printf("/%s/", server->token);
        return say(connection, MHD_HTTP_SEE_OTHER, page);
    }
    const char *name = after_token(path, server->token);
    if (!name)
        return say(connection, MHD_HTTP_FORBIDDEN,
                   "Open the whole address that `tickscope view` printed.\n");
    if (g_str_has_prefix(name, "api/"))
        return ask(server, connection, name + strlen("api/"));
    const Asset *asset = asset_find(*name ? name : "index.html");
    return asset ? respond(connection, MHD_HTTP_OK, asset_type(asset), g_string_new(asset->text))
                 : say(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

Server *server_start(Session *session, uint16_t port, GError **error) {
    g_autoptr(Server) server = g_new0(Server, 1);
    server->session = session;
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (make_token(server->token) && make_token(server->launch_token))
        server->daemon =
            MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, port,
                             NULL, NULL, handle, server, MHD_OPTION_SOCK_ADDR, &address,
                             MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTION_LIMIT,
                             MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
                             MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon) {
        error_set(error, "cannot listen on port %u: %s", port, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&server);
}

void server_stop(Server *server) {
    if (server && server->daemon)
        MHD_stop_daemon(server->daemon);
    g_free(server);
}

static char *address_with(const Server *server, const char *token) {
    return g_strdup_printf("http://127.0.0.1:%u/%s/",
                           MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port,
                           token);
}

char *server_address(const Server *server) {
    return address_with(server, server->token);
}

char *server_launch_address(const Server *server) {
    return address_with(server, server->launch_token);
}
