/* The table of commands, written out for other programs. */
#ifndef CLI_MANUAL_MANUAL_H
#define CLI_MANUAL_MANUAL_H

#include "cli/commands.h"

void write_man_page(Output *output);
void write_bash_completion(Output *output);
void write_zsh_completion(Output *output);

#endif
