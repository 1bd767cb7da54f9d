#include "cli/manual/manual.h"

static const char closing[] =
    ".SH EXIT STATUS\n"
    "0 for success or a pass, 1 when a check failed, 2 for bad usage or unreadable input, and 3\n"
    "when a check was inconclusive.\n.B record\npasses on the program's own status.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.BR TICKSCOPE_FLIGHT = \\fIFILE\\fR[,\\fISIZE\\fR]\n"
    "A program with probes keeps its newest events in that file, with no other process.\n"
    ".TP\n.B TMPDIR\nWhere compressed, piped and unsorted input is spooled.\n"
    ".TP\n.B NO_COLOR\nPrint no colour.\n"
    ".SH SEE ALSO\nThe manual is in\n.I share/doc/tickscope\nunder the installation's prefix.\n";

/* Writes roff as it stands, and then a text that roff must not interpret. */
static void put(Output *output, const char *roff, const char *text) {
    output_text(output, roff);
    for (; text && *text; text++) {
        if (*text == '\\' || *text == '-')
            output_text(output, *text == '-' ? "\\-" : "\\e");
        else if (*text == '\'')
            output_text(output, "\\(aq");
        else
            output_char(output, *text);
    }
}

static void put_option(Output *output, const GOptionEntry *option) {
    output_text(output, ".TP\n");
    if (option->short_name)
        output_printf(output, "\\fB\\-%c\\fR, ", option->short_name);
    put(output, "\\fB\\-\\-", option->long_name);
    put(output, option->arg_description ? " \\fI" : "", option->arg_description);
    put(output, "\\fR\n\\&", option->description);
    output_char(output, '\n');
}

static void put_command(Output *output, const Command *command) {
    put(output, ".SS tickscope ", command->name);
    put(output, " \\fR[\\fIOPTIONS\\fR] \\fI", command->arguments);
    put(output, "\\fR\n", command->summary);
    put(output, ".\n.IP\n.EX\n", command->example);
    output_text(output, "\n.EE\n");
    g_autoptr(GArray) options = command_options(command);
    for (guint i = 0; i < options->len; i++)
        put_option(output, &g_array_index(options, GOptionEntry, i));
}

void write_man_page(Output *output) {
    output_text(output, ".TH TICKSCOPE 1 \"\" \"tickscope " TICKSCOPE_VERSION "\"\n.nh\n.ad l\n"
                        ".SH NAME\ntickscope \\- a tracer for code that must be on time\n"
                        ".SH SYNOPSIS\n\\fBtickscope\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] "
                        "[\\fIARGUMENTS\\fR]\n.SH DESCRIPTION\n" TOOL_SUMMARY ".\n"
                        "A trace may be in any supported format, also under gzip or zstd, and\n"
                        ".B \\-\nis standard input.\n.SH COMMANDS\n");
    for (const Command *const *command = commands; *command; command++)
        put_command(output, *command);
    output_text(output, closing);
}
