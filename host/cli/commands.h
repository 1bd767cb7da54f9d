/* Each command is defined in the file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const Command demo_command;
extern const Command record_command;
extern const Command capture_command;
extern const Command top_command;
extern const Command doctor_command;
extern const Command report_command;
extern const Command explain_command;
extern const Command check_command;
extern const Command diff_command;
extern const Command dump_command;
extern const Command export_command;
extern const Command sql_command;
extern const Command cut_command;
extern const Command view_command;

/* Null ends it. */
extern const Command *const commands[];

#define TOOL_SUMMARY "Shows what ran when, and explains why a deadline or frame was missed"

/* A GOptionEntry for each of its own options and each that it shares, and then a zeroed one. */
GArray *command_options(const Command *command);
extern gboolean cli_wants_help;

#endif
