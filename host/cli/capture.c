#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/link_options.h"
#include "write/tks.h"

#include <stdio.h>
#include <unistd.h>

enum {
    FLUSH_US = 200000,
    /* With no events for this long, the user is told why. */
    QUIET_NS = 2000000000
};

static char *output_path = "capture.tks";

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "The file to write (default capture.tks)", "FILE"},
    {0},
};

typedef struct {
    Live *live;
    Output *output;
    TksWriter *writer;
    bool is_published;
    const char *told; /* interned */
} Capture;

static char *describe(const LiveFigures *figures) {
    return g_strdup_printf(
        "%s events, %s lost, from %s", units_count((int64_t)figures->events).text,
        units_count((int64_t)figures->lost_events).text, units_bytes((int64_t)figures->bytes).text);
}

/* The cursor is left at the start of the line, so that a message replaces it. */
static void show_progress(Capture *capture, const LiveFigures *figures) {
    const char *trouble = g_intern_string(figures->trouble);
    if (trouble && trouble != capture->told && figures->is_connected &&
        figures->elapsed_ns > QUIET_NS && !figures->events) {
        cli_say("%s", trouble);
        capture->told = trouble;
    }
    g_autofree char *text = describe(figures);
    if (isatty(STDERR_FILENO) && figures->events)
        fprintf(stderr, "\033[K%s; Ctrl-C ends\r", text);
}

/* An earlier file of that name is replaced only once there are events to put in its place. */
static bool flush(Capture *capture, GError **error) {
    LiveFigures figures = live_figures(capture->live);
    show_progress(capture, &figures);
    if (!figures.events)
        return true;
    tks_writer_flush(capture->writer);
    bool was_published = capture->is_published;
    capture->is_published = true;
    return was_published || output_publish(capture->output, error);
}

static void copy_events(Capture *capture, GError **error) {
    int64_t flush_at = g_get_monotonic_time() + FLUSH_US;
    for (const Batch *batch;
         !capture->output->error && (batch = live_next(capture->live, error));) {
        tks_writer_write(capture->writer, batch->events, batch->count);
        if (g_get_monotonic_time() < flush_at)
            continue;
        flush_at = g_get_monotonic_time() + FLUSH_US;
        if (!flush(capture, error))
            break;
    }
    fputs(isatty(STDERR_FILENO) ? "\033[K" : "", stderr);
}

static int run(char **arguments) {
    g_autoptr(GError) error = NULL;
    if (arguments[1]) {
        cli_say("capture takes one link; name the file to write with -o");
        return STATUS_ERROR;
    }
    g_autoptr(Output) output = cli_open_output(output_path, arguments, false, &error);
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(Live) live =
        output ? live_open(arguments[0], &cli_link_options, catalog, &error) : NULL;
    if (!live)
        return cli_fail(error);
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    copy_events(&(Capture){.live = live, .output = output, .writer = writer}, &error);

    LiveFigures figures = live_figures(live);
    cli_say_problems(&(Trace){.catalog = catalog}, true);
    if (!figures.events && !figures.lost_events) {
        if (!error)
            error_set(&error, "no events, so no file: %s", figures.trouble);
        return cli_fail(error);
    }
    tks_writer_finish(writer);
    if (!output_commit(output, error ? NULL : &error) || error)
        return cli_fail(error);
    g_autofree char *text = describe(&figures);
    cli_say("wrote %s: %s", output_path, text);
    return STATUS_OK;
}

const Command capture_command = {
    .name = "capture",
    .arguments = "LINK",
    .summary = "Record firmware from a serial port, -, tcp:, rtt:, gdb: or systemview:HOST:PORT",
    .example = "tickscope capture /dev/ttyACM0 --baud 921600 -o run.tks",
    .options = options,
    .reads_traces = true,
    .takes_a_link = true,
    .least_arguments = 1,
    .run = run,
};
