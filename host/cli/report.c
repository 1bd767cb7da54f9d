#include "analyse/report.h"
#include "cli/commands.h"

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
    return cli_print(document, &error) ? STATUS_OK : cli_fail(error);
}

const Command report_command = {
    .name = "report",
    .arguments = "TRACE...",
    .summary = "Show what ran, how often and for how long",
    .example = "tickscope report run.tks",
    .reads_traces = true,
    .takes_budgets = true,
    .takes_a_window = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
