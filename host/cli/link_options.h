/* The options that capture, top and doctor share. */
#ifndef CLI_LINK_OPTIONS_H
#define CLI_LINK_OPTIONS_H

#include "link/live.h"

extern const GOptionEntry cli_link_entries[];

/* What they were set to, once the command line has been parsed. */
extern LiveOptions cli_link_options;

#endif
