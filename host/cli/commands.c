#include "cli/commands.h"

/* In the order of the help text. */
const Command *const commands[] = {
    /* clang-format off */
    &report_command,
    &dump_command,
    NULL,
    /* clang-format on */
};
