/* Writes a simulated schedule as a .tks file, for benchmarks and for trying the tool. */
#include "sim/shapes.h"
#include "sim/sim.h"

#include <stdio.h>

int main(int count, char **words) {
    SimOptions options = {.seed = 1, .cores = 2};
    gboolean inherits = false, migrates = false, loses = false, is_unmarked = false;
    g_autofree char *shape = NULL;
    int width = 1000;
    const GOptionEntry entries[] = {
        {"events", 0, 0, G_OPTION_ARG_INT64, &options.events, "How many events", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Which system", "N"},
        {"run", 0, 0, G_OPTION_ARG_INT, &options.run, "Which run of it", "N"},
        {"cores", 0, 0, G_OPTION_ARG_INT, &options.cores, "1 to 128", "N"},
        {"load", 0, 0, G_OPTION_ARG_INT, &options.load, "Of each core", "PERCENT"},
        {"slowdown", 0, 0, G_OPTION_ARG_INT, &options.slowdown, "Of the span work0", "PERCENT"},
        {"inherit", 0, 0, G_OPTION_ARG_NONE, &inherits, "Priority inheritance", NULL},
        {"migrate", 0, 0, G_OPTION_ARG_NONE, &migrates, "Tasks move between cores", NULL},
        {"lose", 0, 0, G_OPTION_ARG_NONE, &loses, "Drop some events", NULL},
        {"unmarked", 0, 0, G_OPTION_ARG_NONE, &is_unmarked, "No job marks", NULL},
        {"shape", 0, 0, G_OPTION_ARG_STRING, &shape, "No schedule, but one of shapes.c", "NAME"},
        {"width", 0, 0, G_OPTION_ARG_INT, &width, "Of that shape", "N"},
        {0}};
    g_autoptr(GOptionContext) parser = g_option_context_new("FILE.tks");
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(parser, entries, NULL);
    if (g_option_context_parse(parser, &count, &words, &error) && count == 2) {
        options.inherits = inherits;
        options.migrates = migrates;
        options.loses = loses;
        options.is_unmarked = is_unmarked;
        if (shape ? shape_save(shape, options.events, (uint32_t)width, words[1], &error)
                  : sim_save(options, words[1], &error))
            return 0;
    }
    fprintf(stderr, "simulate: %s\n", error ? error->message : "name one file; see --help");
    return 2;
}
