#include "cli/commands.h"
#include "write/tks.h"

static char *output_path;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "The .tks file to write", "FILE"},
    {0},
};

/* Returns whether there was any event. */
static bool copy_events(Trace *trace, Output *output) {
    g_autoptr(TksWriter) writer = tks_writer_new(output, trace->catalog);
    bool has_events = false;
    const Event *events = NULL;
    for (size_t count; !output->error && (count = trace_next(trace, &events)); has_events = true)
        tks_writer_write(writer, events, count);
    tks_writer_finish(writer);
    const GPtrArray *warnings = tks_writer_warnings(writer);
    for (guint i = 0; i < warnings->len; i++)
        cli_say("%s", (const char *)warnings->pdata[i]);
    return has_events;
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Output) output = cli_open_output(output_path, paths, false, &error);
    g_autoptr(Trace) trace = output ? cli_open_trace(paths, &error) : NULL;
    if (!trace)
        return cli_fail(error);
    bool has_events = copy_events(trace, output);
    if (!cli_say_problems(trace, has_events))
        return STATUS_ERROR;
    if (!has_events) {
        cli_say("nothing to keep; `tickscope dump` shows the trace's times");
        return STATUS_ERROR;
    }
    return output_commit(output, &error) ? STATUS_OK : cli_fail(error);
}

const Command cut_command = {
    .name = "cut",
    .arguments = "TRACE...",
    .summary = "Keep a range of time, or some contexts, of any trace as a .tks file",
    .example = "tickscope cut run.tks --since 1.5s --until 2s -o part.tks",
    .options = options,
    .reads_traces = true,
    .takes_a_window = true,
    .least_arguments = 1,
    .run = run,
};
