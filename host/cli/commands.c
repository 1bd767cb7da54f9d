#include "cli/commands.h"

#include "cli/link_options.h"

/* In the order of the help text. */
const Command *const commands[] = {
    /* clang-format off */
    &demo_command,
    &record_command,
    &capture_command,
    &report_command,
    &explain_command,
    &check_command,
    &diff_command,
    &dump_command,
    &export_command,
    &sql_command,
    &cut_command,
    &view_command,
    &top_command,
    &doctor_command,
    NULL,
    /* clang-format on */
};

gboolean cli_wants_help;

static const GOptionEntry help_entries[] = {
    {"help", 'h', 0, G_OPTION_ARG_NONE, &cli_wants_help, "Show this help", NULL},
    {0},
};

GArray *command_options(const Command *command) {
    const GOptionEntry *groups[] = {command->options,
                                    command->takes_budgets ? cli_budgets_entries : NULL,
                                    command->prints_figures ? cli_print_entries : NULL,
                                    command->takes_a_window ? cli_window_entries : NULL,
                                    command->takes_a_link ? cli_link_entries : NULL,
                                    command->reads_traces ? cli_read_entries : NULL,
                                    help_entries};
    GArray *options = g_array_new(true, false, sizeof(GOptionEntry));
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const GOptionEntry *entry = groups[i]; entry && entry->long_name; entry++)
            g_array_append_val(options, *entry);
    return options;
}
