#include "analyse/report.h"
#include "cli/commands.h"
#include "cli/html.h"
#include "write/flame.h"

static gboolean compensates, has_tree;
static char *flame_path;

static const GOptionEntry entries[] = {
    {"compensate", 0, 0, G_OPTION_ARG_NONE, &compensates,
     "Take the cost of the probes out of spans", NULL},
    {"tree", 0, 0, G_OPTION_ARG_NONE, &has_tree, "Add the call tree, and spans by their self time",
     NULL},
    {"flame", 0, 0, G_OPTION_ARG_FILENAME, &flame_path, "Write a flame graph", "FILE.svg"},
    CLI_HTML_OPTION,
    {0},
};

static bool write_flame(const CallTree *tree, const Trace *trace, char **paths, GError **error) {
    g_autoptr(Output) output = cli_open_output(flame_path, paths, true, error);
    if (!output)
        return false;
    g_autofree char *title = g_filename_display_basename(paths[0]);
    flame_write(tree, trace->catalog, title, output);
    return output_commit(output, error);
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    /* `--flame a.tks b.tks` must not cost the user a trace. */
    if (flame_path && !g_str_has_suffix(flame_path, ".svg")) {
        cli_say("--flame takes the name of the picture to write, which must end in .svg");
        return STATUS_ERROR;
    }
    if (compensates && cli_drops_inner_spans()) {
        cli_say("--compensate must count every probe, so it cannot go with --skip, --max-depth or "
                "--min-duration");
        return STATUS_ERROR;
    }
    g_autoptr(Trace) trace = cli_open_trace(paths, &error);
    if (!trace)
        return cli_fail(error);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    ReportOptions options = {
        .budgets = cli_budgets, .compensate = compensates, .has_tree = has_tree};
    g_autoptr(Report) report = report_start(machine, &options);
    g_autoptr(CallTree) tree =
        flame_path ? call_tree_start_with(machine, (CallTreeOptions){.compensates = compensates})
                   : NULL;
    machine_run(machine, trace);
    if (!cli_say_problems(trace, machine->is_started))
        return STATUS_ERROR;
    g_autoptr(Document) document = report_tabulate(report);
    bool is_done = (cli_html_is_printed() || cli_print(document, &error)) &&
                   (!tree || write_flame(tree, trace, paths, &error)) &&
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
