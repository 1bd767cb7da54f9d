#include "cli/commands.h"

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
