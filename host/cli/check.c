#include "analyse/check/check.h"
#include "analyse/explain/explain.h"
#include "analyse/report.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/html.h"

static char *junit_path, *new_budgets_path, *headroom_text = "25%";

static const GOptionEntry options[] = {
    {"junit", 0, 0, G_OPTION_ARG_FILENAME, &junit_path, "Also write the result as JUnit XML",
     "FILE"},
    CLI_HTML_OPTION,
    {"write-budgets", 0, 0, G_OPTION_ARG_FILENAME, &new_budgets_path,
     "Check nothing, but write a first budgets file from this run", "FILE"},
    {"headroom", 0, 0, G_OPTION_ARG_FILENAME, &headroom_text,
     "What --write-budgets adds to each figure; 25% by default", "PERCENT"},
    {0},
};

static bool is_standard_output(const char *path) {
    return !g_strcmp0(path, "-");
}

static bool write_budgets(const Document *report, const Catalog *catalog, GError **error) {
    g_autofree char *shortfall = report_shortfall(report, catalog);
    double headroom = 0;
    if (!units_parse_share(headroom_text, &headroom, error))
        return false;
    if (headroom < 0)
        return error_set(error, "--headroom cannot be below zero");
    if (!is_standard_output(new_budgets_path) &&
        g_file_test(new_budgets_path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, "%s exists; remove it first, or name another file",
                         new_budgets_path);
    if (shortfall)
        cli_say("%s, so these budgets may be too tight", shortfall);
    g_autoptr(Output) output = output_open(new_budgets_path, error);
    if (output)
        budgets_suggest(report, headroom, output);
    return output && output_commit(output, error);
}

static bool write_junit(const Document *checks, GError **error) {
    g_autoptr(Output) output = output_open(junit_path, error);
    if (output)
        check_write_junit(checks, output);
    return output && output_commit(output, error);
}

/* So that the log of a failed build already says why. */
static void add_worst_miss(Document *checks, const Catalog *catalog, const Answer *answer) {
    static const Column columns[] = {{"job", NULL, CELL_TEXT}, {"summary", NULL, CELL_TEXT}, {0}};
    g_autoptr(Document) explanation = explain_account(catalog, &answer->topic, answer->account);
    const char *summary = document_find(explanation, "summary")->text;
    TABLE_ROW(document_record(checks, "worst_miss", NULL, columns), cell_text(answer->topic.name),
              cell_text(summary));
    document_paragraph(checks, NULL, TONE_PLAIN, "%s", summary);
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = cli_open_trace(paths, &error);
    if (!trace)
        return cli_fail(error);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(JobTracker) tracker = job_tracker_start(machine, cli_budgets, NULL, NULL);
    g_autoptr(GPtrArray) needs = new_budgets_path ? NULL : check_needs(cli_budgets);
    ReportOptions lean_options = {.budgets = cli_budgets, .tracker = tracker, .only = needs};
    g_autoptr(Report) analyses = report_start(machine, &lean_options);
    Question question = {.kind = TOPIC_JOB, .wants_only_a_miss = true, .tracker = tracker};
    Answer answer = {0};
    explain_trace(trace, machine, &question, &answer, NULL);
    g_autoptr(Account) worst_miss = answer.account;
    if (!cli_say_problems(trace, machine->is_started))
        return STATUS_ERROR;
    g_autoptr(Document) report = report_tabulate(analyses);
    if (new_budgets_path)
        return write_budgets(report, trace->catalog, &error) ? STATUS_OK : cli_fail(error);
    Verdict verdict = VERDICT_FAIL;
    g_autoptr(Document) checks =
        check_report(report, trace->catalog, cli_budgets, &verdict, &error);
    if (checks && worst_miss && verdict == VERDICT_FAIL)
        add_worst_miss(checks, trace->catalog, &answer);
    if (!checks || (junit_path && !write_junit(checks, &error)) ||
        (!is_standard_output(junit_path) && !cli_html_is_printed() && !cli_print(checks, &error)) ||
        !cli_write_html(trace, paths, (ReportOptions){.budgets = cli_budgets}, checks, &error))
        return cli_fail(error);
    return cli_status_of(verdict);
}

const Command check_command = {
    .name = "check",
    .arguments = "TRACE...",
    .summary = "Pass or fail a trace against its contracts and budgets",
    .example = "tickscope check run.tks --budgets timing.ini",
    .options = options,
    .reads_traces = true,
    .takes_budgets = true,
    .takes_a_window = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
