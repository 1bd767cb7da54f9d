#include "cli/commands.h"
#include "link/companion.h"
#include "link/record/record.h"

#include <stdio.h>

static char *path;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write the trace here (demo.tks)", "FILE"},
    G_OPTION_ENTRY_NULL,
};

static int run(G_GNUC_UNUSED char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autofree char *program = companion_path("tickscope-demo", &error);
    if (!program)
        return cli_fail(error);
    char *paths[] = {path ? path : "demo.tks", NULL};
    RecordOptions options = {.words = (char *[]){program, NULL},
                             .path = paths[0],
                             .buffer.size = RECORD_BUFFER_SIZE,
                             .has_switches = true,
                             .has_locks = true,
                             .say = cli_say};
    cli_say("recording a 1 kHz control loop beside SQLite and zstd, into %s", paths[0]);
    RecordResult result = {0};
    if (!record_program(&options, &result, &error))
        return cli_fail(error);
    if (result.status != 0) {
        cli_say("the demo program ended with status %d", result.status);
        return STATUS_ERROR;
    }
    int status = report_command.run(paths);
    printf("\n$ tickscope explain %s\n\n", paths[0]);
    fflush(stdout);
    return status == STATUS_OK ? explain_command.run(paths) : status;
}

const Command demo_command = {
    .name = "demo",
    .arguments = "",
    .summary = "Record a small program, report on it, and explain its missed deadline",
    .example = "tickscope demo",
    .options = entries,
    .run = run,
};
