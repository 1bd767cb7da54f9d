#include "cli/commands.h"

/* In the order of the help text. */
const Command *const commands[] = {
    &report_command,
    NULL,
};
