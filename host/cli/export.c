#include "write/export.h"
#include "base/units.h"
#include "cli/commands.h"

static char *format_name, *output_path, *table;

static const GOptionEntry options[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name,
     "perfetto, chrome, btf, systemview, csv, folded or sqlite", "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "The file to write; its suffix can stand for --format", "FILE"},
    {"table", 0, 0, G_OPTION_ARG_FILENAME, &table, "For CSV, only this table of the SQL schema",
     "NAME"},
    {0},
};

static void say_what_is_missing(const Export *export, const WriteFormat *format) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < export->omissions->len; i++)
        g_string_append_printf(list, "%s%s", i ? "; " : "", (char *)export->omissions->pdata[i]);
    if (list->len)
        cli_say("not carried by %s: %s", format->name, list->str);
    if (export->gaps)
        cli_say("the trace has %s %s where events were lost", units_count(export->gaps).text,
                export->gaps == 1 ? "gap" : "gaps");
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    const WriteFormat *format = export_format(format_name, output_path, &error);
    g_autoptr(Output) output =
        format ? cli_open_output(output_path, paths, format->is_text, &error) : NULL;
    g_autoptr(Trace) trace = output ? cli_open_trace(paths, &error) : NULL;
    if (trace)
        output_write_behind(output);
    g_auto(Export) export = {.trace = trace, .output = output, .table = table};
    if (!trace || !export_write(&export, format, &error))
        return cli_fail(error);
    if (!cli_say_problems(trace, export.machine->is_started))
        return STATUS_ERROR;
    if (!output_commit(output, &error))
        return cli_fail(error);
    say_what_is_missing(&export, format);
    return STATUS_OK;
}

const Command export_command = {
    .name = "export",
    .arguments = "TRACE...",
    .summary = "Write a trace for Perfetto, Trace Compass, a spreadsheet or another tool",
    .example = "tickscope export run.tks --format perfetto -o run.pftrace",
    .options = options,
    .reads_traces = true,
    .takes_a_window = true,
    .least_arguments = 1,
    .run = run,
};
