#include "analyse/doctor.h"

#include "base/error.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/link_options.h"

#define LISTEN_NS INT64_C(5000000000)

static char *tick_rate;

static const GOptionEntry options[] = {
    {"tick", 0, 0, G_OPTION_ARG_FILENAME, &tick_rate,
     "The kernel's true tick rate, to check the clock against", "RATE"},
    {0},
};

static int conclude(Machine *machine, Doctor *doctor) {
    machine_finish(machine);
    size_t faults;
    g_autoptr(Document) document = doctor_conclude(doctor, &faults);
    g_autoptr(GError) error = NULL;
    if (!cli_print(document, &error))
        return cli_fail(error);
    return faults ? STATUS_FAILED : STATUS_OK;
}

static int examine_link(const char *address, int64_t tick_hz) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_new();
    if (!cli_link_options.for_ns)
        cli_link_options.for_ns = LISTEN_NS;
    g_autoptr(Live) live = live_open(address, &cli_link_options, catalog, &error);
    if (!live)
        return cli_fail(error);
    g_autoptr(Machine) machine = machine_new(catalog);
    g_autoptr(Doctor) doctor = doctor_start(machine, tick_hz);
    for (const Batch *batch; (batch = live_next(live, &error));)
        machine_feed(machine, batch->events, batch->count);
    if (error || machine->events == 0)
        doctor_add_obstacle(doctor, error ? error->message : live_figures(live).trouble);
    return conclude(machine, doctor);
}

static int examine_trace(char **paths, int64_t tick_hz) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = cli_open_trace(paths, &error);
    if (!trace && !strstr(error->message, ELF_OF_ANOTHER_BUILD))
        return cli_fail(error);
    g_autoptr(Catalog) empty = catalog_new();
    g_autoptr(Machine) machine = machine_new(trace ? trace->catalog : empty);
    g_autoptr(Doctor) doctor = doctor_start(machine, tick_hz);
    if (!trace)
        doctor_add_obstacle(doctor, error->message);
    const Event *events;
    for (size_t count; trace && (count = trace_next(trace, &events));)
        machine_feed(machine, events, count);
    return conclude(machine, doctor);
}

static int run(char **arguments) {
    g_autoptr(GError) error = NULL;
    int64_t tick_hz = 0;
    if (tick_rate && !units_parse_rate(tick_rate, &tick_hz, &error))
        return cli_fail(error);
    return address_is_live(arguments[0]) ? examine_link(arguments[0], tick_hz)
                                         : examine_trace(arguments, tick_hz);
}

const Command doctor_command = {
    .name = "doctor",
    .arguments = "TRACE|LINK",
    .summary = "Say what is wrong with a recording's set-up, and what to change",
    .example = "tickscope doctor /dev/ttyACM0 --baud 921600 --tick 1kHz",
    .options = options,
    .reads_traces = true,
    .takes_a_link = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
