#include "link/record/record.h"
#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"

enum {
    SAMPLE_HZ = 4999, /* a prime, so as not to keep step with a periodic program */
    MOST_SAMPLE_HZ = 100000
};

static char *path, *buffer_size, *sample_rate;
static gboolean takes_samples, waits, has_locks, has_switches = true, uses_monotonic_clock;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write the trace here (run.tks)", "FILE"},
    {"locks", 0, 0, G_OPTION_ARG_NONE, &has_locks, "Time locks, semaphores, joins and sleeps",
     NULL},
    {"sample", 0, 0, G_OPTION_ARG_NONE, &takes_samples, "Sample call stacks", NULL},
    {"sample-rate", 0, 0, G_OPTION_ARG_FILENAME, &sample_rate,
     "Sample them this often, in processor time (4999Hz)", "RATE"},
    {"no-switches", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &has_switches,
     "Leave out context switches", NULL},
    {"buffer", 0, 0, G_OPTION_ARG_FILENAME, &buffer_size, "The most shared memory to use (256M)",
     "SIZE"},
    {"wait", 0, 0, G_OPTION_ARG_NONE, &waits, "When it is full, make the program wait", NULL},
    {"monotonic", 0, 0, G_OPTION_ARG_NONE, &uses_monotonic_clock,
     "Stamp with CLOCK_MONOTONIC, and not the cycle counter", NULL},
    G_OPTION_ENTRY_NULL,
};

static void say_result(const RecordOptions *options, const RecordResult *result) {
    CollectorCounts counts = result->counts;
    if (result->crash)
        cli_say("the program crashed (%s); 'tickscope explain --end' shows where it was",
                result->crash);
    if (result->has_kernel_loss)
        cli_say("the kernel dropped context switches or samples before they could be taken, so the "
                "trace has gaps; --no-switches or a quieter machine avoids that");
    if (counts.lost)
        cli_say("wrote %s, but %s events were dropped; a larger --buffer or --wait keeps more",
                options->path, units_count(counts.lost).text);
    else if (!counts.events && !options->sample_hz)
        cli_say("wrote %s, but the program recorded no events; is it linked with libtickscope?",
                options->path);
    else
        cli_say("wrote %s", options->path);
}

static bool read_sample_rate(int64_t *hertz, GError **error) {
    *hertz = takes_samples ? SAMPLE_HZ : 0;
    if (!sample_rate)
        return true;
    bool is_sound = units_parse_rate(sample_rate, hertz, error) &&
                    ((*hertz > 0 && *hertz <= MOST_SAMPLE_HZ) ||
                     error_set(error, "it must be from 1 Hz to 100 kHz"));
    g_prefix_error(error, "--sample-rate: ");
    return is_sound;
}

static int run(char **words) {
    RecordOptions options = {.words = words + (strcmp(words[0], "--") == 0 && words[1]),
                             .path = path ? path : "run.tks",
                             .buffer = {RECORD_BUFFER_SIZE, waits, uses_monotonic_clock},
                             .has_switches = has_switches,
                             .has_locks = has_locks,
                             .say = cli_say};
    g_autoptr(GError) error = NULL;
    if (strcmp(options.path, "-") == 0) {
        cli_say("standard output is the program's; give -o a file");
        return STATUS_ERROR;
    }
    if (buffer_size && !units_parse_bytes(buffer_size, &options.buffer.size, &error)) {
        g_prefix_error(&error, "--buffer: ");
        return cli_fail(error);
    }
    if (!read_sample_rate(&options.sample_hz, &error))
        return cli_fail(error);
    RecordResult result = {0};
    if (!record_program(&options, &result, &error)) {
        int status = cli_fail(error);
        return result.status > 0 ? result.status : status;
    }
    say_result(&options, &result);
    return result.status;
}

const Command record_command = {
    .name = "record",
    .arguments = "-- PROGRAM [ARGUMENT...]",
    .summary = "Run a Linux program and record it, with its threads and children",
    .example = "tickscope record -o run.tks -- ./program",
    .options = entries,
    .runs_a_program = true,
    .least_arguments = 1,
    .run = run,
};
