#include "cli/link_options.h"

#include "base/error.h"
#include "base/units.h"
#include "cli/command.h"

LiveOptions cli_link_options = {.read = &cli_read_options, .say = cli_say};

static gboolean take_value(const char *option, const char *text, G_GNUC_UNUSED void *data,
                           GError **error) {
    LiveOptions *options = &cli_link_options;
    int64_t *value = g_str_equal(option, "--baud")   ? &options->baud
                     : g_str_equal(option, "--poll") ? &options->poll_ns
                                                     : &options->for_ns;
    if (value == &options->baud ? !units_parse_rate(text, value, error)
                                : !cli_parse_time(option, text, value, error))
        return false;
    return (*value > 0 && options->baud <= INT32_MAX) ||
           error_set(error, "%s cannot be %s", option, text);
}

const GOptionEntry cli_link_entries[] = {
    {"baud", 0, 0, G_OPTION_ARG_CALLBACK, (void *)take_value,
     "A serial port's speed (default 115200)", "RATE"},
    {"for", 0, 0, G_OPTION_ARG_CALLBACK, (void *)take_value, "End after this long", "TIME"},
    {"once", 0, 0, G_OPTION_ARG_NONE, &cli_link_options.is_once,
     "End when the link closes or the recording stops", NULL},
    {"poll", 0, 0, G_OPTION_ARG_CALLBACK, (void *)take_value,
     "How often to halt and read the target through a GDB server", "TIME"},
    {"send", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli_link_options.commands,
     "First send start, stop, rearm, describe, +CATEGORY or -CATEGORY", "COMMAND"},
    {0},
};
