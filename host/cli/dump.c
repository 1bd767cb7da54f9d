#include "write/dump.h"

#include "base/error.h"
#include "cli/commands.h"

static char *since, *until;
static DumpOptions options = {.since = INT64_MIN, .until = INT64_MAX};

static const GOptionEntry entries[] = {
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "Start at this time, such as 1.5s", "TIME"},
    {"until", 0, 0, G_OPTION_ARG_FILENAME, &until, "Stop after this time", "TIME"},
    {"context", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.contexts,
     "Only this task, thread, interrupt or core; * and ? match", "NAME"},
    {"name", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.names, "Only events with this name",
     "NAME"},
    {"kind", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.kinds,
     "Only events of this kind, such as log or 'isr_*'", "KIND"},
    {0},
};

static bool check_kinds(GError **error) {
    for (char **pattern = options.kinds; pattern && *pattern; pattern++) {
        g_autoptr(GString) kinds = g_string_new(NULL);
        bool is_known = false;
        for (int kind = 0; kind < EVENT_KINDS; kind++) {
            is_known |= text_matches(*pattern, event_shapes[kind].name);
            g_string_append_printf(kinds, " %s", event_shapes[kind].name);
        }
        if (!is_known)
            return error_set(error, "--kind: '%s' is none of%s", *pattern, kinds->str);
    }
    return true;
}

static bool names_context_or_lane(const Catalog *catalog, const char *pattern) {
    for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++)
        if (catalog_context_matches(catalog, id, pattern))
            return true;
    for (Id id = 1; id < catalog->counts[LIST_LANES]; id++)
        if (text_matches(pattern, catalog->lanes[id].name))
            return true;
    return false;
}

static bool check_contexts(const Catalog *catalog, GError **error) {
    for (char **pattern = options.contexts; pattern && *pattern; pattern++)
        if (!names_context_or_lane(catalog, *pattern))
            return error_set(error,
                             "--context: nothing is named '%s'; `tickscope report` lists the names",
                             *pattern);
    return true;
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    if (!cli_parse_time("--since", since, &options.since, &error) ||
        !cli_parse_time("--until", until, &options.until, &error) || !check_kinds(&error))
        return cli_fail(error);
    options.is_json = cli_wants_json;
    g_autoptr(Trace) trace = cli_open_trace(paths, &error);
    if (!trace || !trace_seek(trace, TRACE_START, &error) ||
        !check_contexts(trace->catalog, &error))
        return cli_fail(error);
    g_autoptr(Output) output = output_open(NULL, &error);
    trace->on_progress = NULL; /* it would land among the lines */
    output_write_behind(output);
    bool has_events = dump_trace(trace, &options, output);
    if (!output_commit(output, &error))
        return cli_fail(error);
    return cli_say_problems(trace, has_events) ? STATUS_OK : STATUS_ERROR;
}

const Command dump_command = {
    .name = "dump",
    .arguments = "TRACE...",
    .summary = "List the events",
    .example = "tickscope dump run.tks --since 1.5s --until 1.6s --context 'motor*'",
    .options = entries,
    .reads_traces = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
