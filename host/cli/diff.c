#include "analyse/diff/diff.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"

#include <string.h>

static gboolean fails;
static char *threshold_text = "5%";

static const GOptionEntry options[] = {
    {"fail", 0, 0, G_OPTION_ARG_NONE, &fails, "End with status 1 if anything got worse", NULL},
    {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold_text,
     "The least change that matters; 5% by default", "PERCENT"},
    {0},
};

static bool add_run(Comparison *comparison, Side side, char *path, GError **error) {
    g_autoptr(Trace) trace = cli_open_trace((char *[]){path, NULL}, error);
    if (!trace)
        return false;
    bool has_events = comparison_add_run(comparison, side, trace, cli_budgets);
    return cli_say_problems(trace, has_events) || error_set(error, "%s cannot be compared", path);
}

static bool add_runs(Comparison *comparison, char **paths, GError **error) {
    guint count = g_strv_length(paths);
    guint divider = 0;
    while (divider < count && strcmp(paths[divider], "vs") != 0)
        divider++;
    if (divider == count && count == 2)
        return add_run(comparison, SIDE_BEFORE, paths[0], error) &&
               add_run(comparison, SIDE_AFTER, paths[1], error);
    if (!divider || divider + 1 >= count)
        return error_set(
            error, "put 'vs' between the two sides, as in: tickscope diff old/*.tks vs new/*.tks");
    for (guint i = 0; i < count; i++)
        if (i != divider &&
            !add_run(comparison, i < divider ? SIDE_BEFORE : SIDE_AFTER, paths[i], error))
            return false;
    return true;
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Comparison) comparison = comparison_new();
    double threshold = 0;
    if (!units_parse_share(threshold_text, &threshold, &error) ||
        !add_runs(comparison, paths, &error))
        return cli_fail(error);
    Verdict verdict = VERDICT_PASS;
    g_autoptr(Document) document = comparison_tabulate(comparison, threshold, &verdict);
    if (!cli_print(document, &error))
        return cli_fail(error);
    return fails ? cli_status_of(verdict) : STATUS_OK;
}

const Command diff_command = {
    .name = "diff",
    .arguments = "BEFORE... [vs] AFTER...",
    .summary = "Rank what changed between runs, and tell change from noise",
    .example = "tickscope diff old/*.tks vs new/*.tks --fail",
    .options = options,
    .reads_traces = true,
    .takes_budgets = true,
    .takes_a_window = true,
    .prints_figures = true,
    .least_arguments = 2,
    .run = run,
};
