#include "analyse/report.h"
#include "cli/commands.h"
#include "cli/html.h"

static const GOptionEntry entries[] = {CLI_HTML_OPTION, {0}};

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = cli_open_trace(paths, &error);
    if (!trace)
        return cli_fail(error);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    ReportOptions options = {.budgets = cli_budgets};
    g_autoptr(Report) report = report_start(machine, &options);
    machine_run(machine, trace);
    if (!cli_say_problems(trace, machine->is_started))
        return STATUS_ERROR;
    g_autoptr(Document) document = report_tabulate(report);
    bool is_done = (cli_html_is_printed() || cli_print(document, &error)) &&
                   cli_write_html(trace, paths, options, NULL, &error);
    return is_done ? STATUS_OK : cli_fail(error);
}

const Command report_command = {
    .name = "report",
    .arguments = "TRACE...",
    .summary = "Show what ran, how often and for how long",
    .example = "tickscope report run.tks",
    .options = entries,
    .reads_traces = true,
    .takes_budgets = true,
    .takes_a_window = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
