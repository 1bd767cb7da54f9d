#include "cli/command.h"

#include "analyse/span_filter.h"
#include "analyse/window.h"
#include "base/error.h"
#include "base/units.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TEXT_WIDTH = 100,
    ROW_LIMIT = 25,
    PROGRESS_DELAY_US = 500000,
    PROGRESS_INTERVAL_US = 100000
};

ReadOptions cli_read_options;
gboolean cli_wants_json;
static gboolean wants_markdown, wants_all;
static char *since, *until, **chosen_contexts, *min_duration;
static SpanFilter filter;

static gboolean take_clock(const char *option, const char *text, void *data, GError **error) {
    (void)data;
    return units_parse_rate(text, &cli_read_options.clock_hz, error) &&
           (cli_read_options.clock_hz > 0 || error_set(error, "%s must be above 0", option));
}

const GOptionEntry cli_read_entries[] = {
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &cli_read_options.format,
     "The trace's format, where its content does not tell", "FORMAT"},
    {"elf", 0, 0, G_OPTION_ARG_FILENAME, &cli_read_options.elf,
     "The firmware image, for the names of a raw buffer", "FILE"},
    {"names", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli_read_options.names,
     "A SystemView OS description, or rusEFI's perf_trace.h", "FILE"},
    {"clock", 0, 0, G_OPTION_ARG_CALLBACK, (void *)take_clock,
     "The tick rate, for a trace that does not state it", "RATE"},
    {"offset", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli_read_options.offsets,
     "Add a time to the clock of one of several files", "FILE=TIME"},
    {"sync", 0, 0, G_OPTION_ARG_FILENAME, &cli_read_options.sync,
     "Fit the clocks of several files to a mark or flow that they share", "NAME"},
    {0},
};

const GOptionEntry cli_window_entries[] = {
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "Leave out what is before this time", "TIME"},
    {"until", 0, 0, G_OPTION_ARG_FILENAME, &until, "Leave out what is from this time on", "TIME"},
    {"context", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &chosen_contexts,
     "Keep this task, interrupt or thread; * matches any text", "NAME"},
    {"within", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filter.within,
     "Keep this span or function, and the spans and samples inside it", "NAME"},
    {"skip", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &filter.skip, "Leave out this span or function",
     "NAME"},
    {"max-depth", 0, 0, G_OPTION_ARG_INT, &filter.max_depth, "Leave out spans nested deeper", "N"},
    {"min-duration", 0, 0, G_OPTION_ARG_FILENAME, &min_duration, "Leave out shorter spans", "TIME"},
    {0},
};

Budgets *cli_budgets;

static char *budgets_path;

bool cli_read_budgets(GError **error) {
    cli_budgets = budgets_path ? budgets_read(budgets_path, error) : NULL;
    return cli_budgets || !budgets_path;
}

const GOptionEntry cli_budgets_entries[] = {
    {"budgets", 0, 0, G_OPTION_ARG_FILENAME, &budgets_path,
     "A budgets file, with the contracts of jobs and limits on figures", "FILE"},
    {0},
};

const GOptionEntry cli_print_entries[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &cli_wants_json, "Print JSON", NULL},
    {"markdown", 0, 0, G_OPTION_ARG_NONE, &wants_markdown, "Print Markdown", NULL},
    {"all", 0, 0, G_OPTION_ARG_NONE, &wants_all, "Print every row, and names in full", NULL},
    {0},
};

void cli_say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autoptr(GString) line = g_string_new(NULL);
    text_append_printable(line, message);
    fprintf(stderr, "tickscope: %s\n", line->str);
}

int cli_fail(const GError *error) {
    cli_say("%s", error->message);
    return STATUS_ERROR;
}

static void show_progress(double share) {
    static int64_t due;
    static bool is_shown;
    int64_t now = g_get_monotonic_time();
    if (share >= 1) {
        fputs(is_shown ? "\r\033[K" : "", stderr);
        is_shown = false;
        due = 0;
    } else if (!due) {
        due = now + PROGRESS_DELAY_US;
    } else if (now >= due) {
        fprintf(stderr, "\rreading %2.0f%%", share * 100);
        is_shown = true;
        due = now + PROGRESS_INTERVAL_US;
    }
}

bool cli_drops_inner_spans(void) {
    return filter.skip || filter.max_depth || min_duration;
}

Trace *cli_open_trace(char **paths, GError **error) {
    Window window = WINDOW_WHOLE;
    window.contexts = chosen_contexts;
    if (!cli_parse_time("--since", since, &window.since, error) ||
        !cli_parse_time("--until", until, &window.until, error) ||
        !cli_parse_time("--min-duration", min_duration, &filter.min_ns, error) ||
        (filter.max_depth < 0 && !error_set(error, "--max-depth must be above 0")))
        return NULL;
    Trace *trace = trace_open((const char *const *)paths, &cli_read_options, error);
    if (trace && isatty(STDERR_FILENO))
        trace->on_progress = show_progress;
    if (trace && window.since > 0)
        catalog_set_fact(trace->catalog, FACT_SINCE, units_time(window.since).text);
    if (trace && chosen_contexts)
        catalog_set_fact(trace->catalog, FACT_CONTEXTS, "only some");
    if (trace && (since || until || chosen_contexts))
        trace = window_narrow(trace, window, error);
    return trace && (filter.within || cli_drops_inner_spans()) ? span_filter_apply(trace, filter)
                                                               : trace;
}

Output *cli_open_output(const char *path, char **inputs, bool is_text, GError **error) {
    struct stat target;
    struct stat source;
    for (bool exists = path && stat(path, &target) == 0; exists && *inputs; inputs++) {
        if (stat(*inputs, &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino) {
            error_set(error, "%s is the trace being read; give -o another name", path);
            return NULL;
        }
    }
    g_autoptr(Output) output = output_open(path, error);
    if (output && !is_text && output_is_terminal(output)) {
        error_set(error, "this is not text for a terminal; name a file with -o");
        return NULL;
    }
    return g_steal_pointer(&output);
}

bool cli_alters_trace(void) {
    return since || until || chosen_contexts || filter.within || cli_drops_inner_spans() ||
           cli_read_options.offsets;
}

bool cli_say_problems(const Trace *trace, bool has_events) {
    const Catalog *catalog = trace->catalog;
    for (guint i = 0; i < catalog->problems->len; i++)
        cli_say("%s", (const char *)catalog->problems->pdata[i]);
    if (catalog->problem_count > catalog->problems->len)
        cli_say("and %s more like these",
                units_count((int64_t)(catalog->problem_count - catalog->problems->len)).text);
    if (!has_events && catalog->is_damaged)
        cli_say("no event could be read");
    return has_events || !catalog->is_damaged;
}

TextStyle cli_text_style(const Output *output) {
    TextStyle style = {.width = TEXT_WIDTH, .row_limit = ROW_LIMIT};
    if (output_is_terminal(output)) {
        struct winsize size = {0};
        if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
            style.width = size.ws_col;
        style.has_colour = !g_getenv("NO_COLOR") && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    }
    if (wants_all) {
        style.row_limit = 0;
        style.keeps_names_whole = true;
    }
    return style;
}

bool cli_print(const Document *document, GError **error) {
    g_autoptr(Output) output = output_open(NULL, error);
    if (cli_wants_json)
        render_json(document, output);
    else if (wants_markdown)
        render_markdown(document, output, cli_text_style(output).row_limit);
    else
        render_text(document, output, cli_text_style(output));
    return output_commit(output, error);
}

bool cli_parse_time(const char *option, const char *text, int64_t *ns, GError **error) {
    if (!text || units_parse_time(text, ns, error))
        return true;
    g_prefix_error(error, "%s: ", option);
    return false;
}
