#include "base/error.h"
#include "cli/commands.h"
#include "serve/http.h"

#include <signal.h>
#include <stdio.h>

static int port;
static gboolean opens_browser = true;

static const GOptionEntry options[] = {
    {"port", 0, 0, G_OPTION_ARG_INT, &port, "Listen on this port, and not on any free one", "N"},
    {"no-open", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &opens_browser,
     "Only print the address; do not open a browser", NULL},
    {0},
};

static void restore_signals(void *mask) {
    sigprocmask(SIG_SETMASK, mask, NULL);
}

/* Without a display, xdg-open would start a browser in this terminal. */
static void open_browser(const Server *server, sigset_t *usual_mask) {
    if (!opens_browser ||
        !(g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY") || g_getenv("BROWSER")))
        return;
    g_autofree char *address = server_launch_address(server);
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async(NULL, (char *[]){"xdg-open", address, NULL}, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                           G_SPAWN_STDERR_TO_DEV_NULL,
                       restore_signals, usual_mask, NULL, &error))
        cli_say("cannot open a browser: %s", error->message);
}

static bool serve(const Store *store, GError **error) {
    /* Before any thread starts, so that only sigwait() takes them. */
    sigset_t stops;
    sigset_t usual_mask;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, &usual_mask);
    g_autoptr(Session) session =
        session_start(store, (ReportOptions){.budgets = cli_budgets}, true, error);
    g_autoptr(Server) server = session ? server_start(session, (uint16_t)port, error) : NULL;
    if (!server)
        return false;
    g_autofree char *address = server_address(server);
    puts(address);
    fflush(stdout);
    cli_say("showing %s; press Ctrl-C to stop", store->title);
    open_browser(server, &usual_mask);
    int taken = 0;
    sigwait(&stops, &taken);
    return true;
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    if (port < 0 || port > UINT16_MAX) {
        error_set(&error, "--port takes a number from 0 to %d", UINT16_MAX);
        return cli_fail(error);
    }
    g_autoptr(Trace) trace = cli_open_trace(paths, &error);
    g_autoptr(Store) store = trace ? store_new(trace, paths, !cli_alters_trace(), &error) : NULL;
    if (!store)
        return cli_fail(error);
    if (!input_is_growing(store->input) && !cli_say_problems(trace, store_has_events(store)))
        return STATUS_ERROR;
    trace_free(g_steal_pointer(&trace));
    return serve(store, &error) ? STATUS_OK : cli_fail(error);
}

const Command view_command = {
    .name = "view",
    .arguments = "TRACE...",
    .summary = "Show the timeline in a browser, or follow a recording",
    .example = "tickscope view run.tks",
    .options = options,
    .reads_traces = true,
    .takes_budgets = true,
    .takes_a_window = true,
    .least_arguments = 1,
    .run = run,
};
