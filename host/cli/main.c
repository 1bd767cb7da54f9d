/* Picks the command, parses its options and prints help. */
#include "cli/commands.h"

#include <signal.h>
#include <stdio.h>

static void print_overview(FILE *stream) {
    fputs("Usage: tickscope COMMAND [OPTIONS] [ARGUMENTS]\n\n" TOOL_SUMMARY ".\n\n", stream);
    for (const Command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'tickscope COMMAND --help' gives its options and an example.\n", stream);
}

static void print_entries(const GOptionEntry *entry) {
    for (; entry->long_name; entry++) {
        char short_form[] = {'-', entry->short_name, ',', 0};
        g_autofree char *form = g_strjoin(" ", entry->long_name, entry->arg_description, NULL);
        printf("  %3s --%-20s %s\n", entry->short_name ? short_form : "", form, entry->description);
    }
}

static int run_command(const Command *command, char **words) {
    g_autoptr(GArray) all = command_options(command);
    const GOptionEntry *options = (const void *)all->data;
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, false);
    g_option_context_set_strict_posix(parser, command->runs_a_program);
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) rest = g_strdupv(words);
    if (!g_option_context_parse_strv(parser, &rest, &error)) {
        cli_say("%s; see 'tickscope %s --help'", error->message, command->name);
        return STATUS_ERROR;
    }
    if (cli_wants_help) {
        printf("Usage: tickscope %s [OPTIONS] %s\n\n%s.\n\n", command->name, command->arguments,
               command->summary);
        print_entries(options);
        printf("\nExample: %s\n", command->example);
        return STATUS_OK;
    }
    char **arguments = rest + 1 + (g_strcmp0(rest[1], "--") == 0);
    if ((int)g_strv_length(arguments) < command->least_arguments) {
        cli_say("%s needs %s, as in: %s", command->name, command->arguments, command->example);
        return STATUS_ERROR;
    }
    return cli_read_budgets(&error) ? command->run(arguments) : cli_fail(error);
}

/* A handler, unlike an ignored signal, is not passed on to a program that the tool starts. */
static void let_the_write_fail(int number) {
    (void)number;
}

int main(int count, char **words) {
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = let_the_write_fail}, NULL);
    if (count < 2) {
        print_overview(stderr);
        return STATUS_ERROR;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[1])) {
        if (count == 2) {
            print_overview(stdout);
            return STATUS_OK;
        }
        words[1] = words[2];
        words[2] = "--help";
    }
    if (strcmp(words[1], "--version") == 0) {
        puts("tickscope " TICKSCOPE_VERSION);
        return STATUS_OK;
    }
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, words[1]) == 0)
            return run_command(*command, words + 1);
    cli_say("unknown command '%s'; see 'tickscope --help'", words[1]);
    return STATUS_ERROR;
}
