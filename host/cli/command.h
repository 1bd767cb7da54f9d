/* A command of the tool, and what commands share. commands.c lists them. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "analyse/check/check.h"
#include "read/open.h"
#include "table/render.h"

typedef enum {
    STATUS_OK,
    STATUS_FAILED,
    STATUS_ERROR,
    STATUS_INCONCLUSIVE
} ExitStatus;

static inline ExitStatus cli_status_of(Verdict verdict) {
    return verdict == VERDICT_FAIL ? STATUS_FAILED : verdict ? STATUS_INCONCLUSIVE : STATUS_OK;
}

typedef struct {
    const char *name;
    const char *arguments; /* "TRACE..." */
    const char *summary;   /* one line with no full stop */
    const char *example;   /* a whole command line */
    /* Take strings with G_OPTION_ARG_FILENAME, which keeps their bytes in any locale. */
    const GOptionEntry *options;
    bool reads_traces;   /* it takes the options of cli_read_options */
    bool takes_a_window; /* and those that make cli_open_trace() give a part of it */
    bool takes_budgets;  /* it takes --budgets, which is read into cli_budgets */
    bool takes_a_link;   /* and those of cli_link_options */
    bool prints_figures; /* it takes --json, --markdown and --all */
    bool runs_a_program; /* its options end at the first argument */
    int least_arguments;
    /* Null ends the arguments. Returns the exit status. */
    int (*run)(char **arguments);
} Command;

extern const GOptionEntry cli_read_entries[], cli_window_entries[], cli_print_entries[];
extern ReadOptions cli_read_options;
extern const GOptionEntry cli_budgets_entries[];
extern Budgets *cli_budgets; /* null without --budgets */
extern gboolean cli_wants_json;

/* Prints "tickscope: " and a line on standard error, safe for a terminal. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Says the error and returns STATUS_ERROR. */
int cli_fail(const GError *error);

/* Sets cli_budgets, before a command runs. */
bool cli_read_budgets(GError **error);

/* With the user's options, and with progress on a terminal. */
Trace *cli_open_trace(char **paths, GError **error);
/* For -o, which may be null. Refuses one of the inputs, and a terminal unless it is for text. */
Output *cli_open_output(const char *path, char **inputs, bool is_text, GError **error);
/* Whether that gives other events or times than are in the files. */
bool cli_alters_trace(void);
/* Whether it may leave out spans that lie inside those that it keeps. */
bool cli_drops_inner_spans(void);
/* Call after reading: says what was wrong with the input. False if nothing at all could be read. */
bool cli_say_problems(const Trace *trace, bool has_events);

/* To standard output, as text, JSON or Markdown. */
bool cli_print(const Document *document, GError **error);
TextStyle cli_text_style(const Output *output);

/* For an option that takes a time. Leaves `*ns` alone when the text is null. */
bool cli_parse_time(const char *option, const char *text, int64_t *ns, GError **error);

#endif
