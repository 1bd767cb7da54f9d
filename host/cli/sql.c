#include "cli/commands.h"
#include "write/sql/query.h"

static int run(char **arguments) {
    g_autoptr(GError) error = NULL;
    guint last = g_strv_length(arguments) - 1;
    g_autoptr(Query) query = query_new(arguments[last], &error);
    g_autofree char **paths = g_new0(char *, last + 1);
    memcpy(paths, arguments, last * sizeof *paths);
    g_autoptr(Trace) trace = query ? cli_open_trace(paths, &error) : NULL;
    g_auto(Export) export = {.trace = trace};
    g_autoptr(Document) document =
        trace && export_prepare(&export, &error) ? query_run(query, &export, &error) : NULL;
    if (!document)
        return cli_fail(error);
    if (!cli_say_problems(trace, export.machine->is_started))
        return STATUS_ERROR;
    return cli_print(document, &error) ? STATUS_OK : cli_fail(error);
}

const Command sql_command = {
    .name = "sql",
    .arguments = "TRACE... QUERY",
    .summary = "Query the tables spans, runs, interrupts, waits, jobs, events and gaps",
    .example = "tickscope sql run.tks 'select name, max(duration_ns) from spans group by name'",
    .reads_traces = true,
    .takes_a_window = true,
    .prints_figures = true,
    .least_arguments = 2,
    .run = run,
};
