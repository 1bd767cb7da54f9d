/* The --html option of `report` and `check`. */
#ifndef CLI_HTML_H
#define CLI_HTML_H

#include "analyse/analysis.h"

gboolean cli_take_html(const char *option, const char *path, void *data, GError **error);
#define CLI_HTML_OPTION                                                                        \
    {                                                                                          \
        "html", 0, G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, \
            (void *)cli_take_html,                                                             \
            "Write one self-contained page, to standard output if no file is named", "FILE"    \
    }

/* Whether the page takes the place of the usual output. */
bool cli_html_is_printed(void);
/* Does nothing without --html. It reads the trace again. The verdict may be null. */
bool cli_write_html(Trace *trace, char **paths, ReportOptions options, const Document *verdict,
                    GError **error);

#endif
