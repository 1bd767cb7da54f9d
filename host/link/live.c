#include "link/live.h"

#include "base/error.h"
#include "link/requests.h"
#include "link/system.h"
#include "read/late.h"

enum {
    USUAL_BAUD = 115200,
    BITS_PER_SERIAL_BYTE = 10,
    RTT_POLL_US = 20000,
    WAIT_US = 50000,
    /* A link that has never opened, or a single copy that cannot be had, is given up after this. */
    PATIENCE_US = 10000000,
    /* Events take up to this long to leave the target, and a backlog may take longer at first. */
    LATENCY_US = 160000,
    SETTLING_US = 1000000
};

/* The same moment by the host's clock and by the target's. */
typedef struct {
    int64_t host_us, target_ns;
} Moment;

/* Once there is an engine, events wait this long for its results. */
#define LATE_HOLD_NS 2000000000

struct Live {
    Address address;
    const LiveOptions *options;
    PortOptions port_options;
    Catalog *catalog;
    Port *port; /* null while the link is down */
    Intake *intake;
    Late *late;
    bool has_ended;
    Requests requests;
    GByteArray *bytes;
    GError *absence; /* why the link is down */
    bool has_opened, is_ending, is_real_time;
    int64_t opened_at, heard_at, steady_since;
    Moment first, last; /* of a stretch with no gap */
    LiveFigures figures;
};

static bool takes_one_copy(const Live *live) {
    return live->address.kind == ADDRESS_GDB && !live->options->poll_ns;
}

/* False if trying again would be of no use. */
static bool open_port(Live *live, GError **error) {
    bool was_told = live->absence != NULL;
    g_clear_error(&live->absence);
    live->port = port_open(live->address, &live->port_options, &live->absence);
    bool has_patience = g_get_monotonic_time() - live->opened_at < PATIENCE_US;
    if (!live->port && !live->has_opened && !(live->absence->domain == PORT_ABSENT && has_patience))
        return error_set(error, "%s", live->absence->message);
    if (live->options->say && !live->port && !was_told)
        live->options->say("%s; trying again", live->absence->message);
    if (!live->port)
        return true;
    if (live->options->say && (was_told || live->has_opened))
        live->options->say("connected to %s", live->address.place);
    live->has_opened = true;
    live->is_real_time = live->port->may_return;
    live->figures.most_bytes_per_second =
        live->port->is_serial ? live->port_options.baud / BITS_PER_SERIAL_BYTE : 0;
    return requests_greet(&live->requests, live->port, error);
}

static bool choose_format(Address address, const char *name, IntakeFormat *format, GError **error) {
    bool is_systemview = name && g_ascii_strcasecmp(name, "systemview") == 0;
    *format = address.kind == ADDRESS_GDB                           ? INTAKE_COPIES
              : address.kind == ADDRESS_SYSTEMVIEW || is_systemview ? INTAKE_SYSTEMVIEW
                                                                    : INTAKE_UNKNOWN;
    return !name || is_systemview || g_ascii_strcasecmp(name, "stream") == 0 ||
           error_set(error, "on a link, --from takes stream or systemview, not '%s'", name);
}

Live *live_open(const char *address, const LiveOptions *options, Catalog *catalog, GError **error) {
    g_autoptr(Live) live = g_new(Live, 1);
    *live = (Live){.address = address_parse(address),
                   .options = options,
                   .catalog = catalog,
                   .bytes = g_byte_array_new(),
                   .opened_at = g_get_monotonic_time()};
    IntakeFormat format;
    if (!choose_format(live->address, options->read->format, &format, error))
        return NULL;
    live->requests = (Requests){.commands = options->commands,
                                .is_systemview = format == INTAKE_SYSTEMVIEW,
                                .is_counted = live->address.kind == ADDRESS_SYSTEMVIEW};
    live->port_options =
        (PortOptions){.baud = options->baud ? options->baud : USUAL_BAUD,
                      .poll_us = options->poll_ns ? options->poll_ns / 1000 : RTT_POLL_US,
                      .elf = options->read->elf,
                      .writes = options->commands || format == INTAKE_SYSTEMVIEW};
    system_catch_interrupts();
    live->late = late_new();
    live->intake = intake_new(format, catalog, options->read, error);
    return live->intake && requests_check(&live->requests, error) && open_port(live, error)
               ? g_steal_pointer(&live)
               : NULL;
}

static void close_port(Port *port) {
    port->close(port);
}

void live_free(Live *live) {
    if (!live)
        return;
    g_clear_pointer(&live->port, close_port);
    g_clear_error(&live->absence);
    intake_free(live->intake);
    late_free(live->late);
    g_byte_array_unref(live->bytes);
    g_free(live);
}

static const char *find_trouble(const Live *live, const LiveFigures *figures) {
    if (live->absence)
        return live->absence->message;
    if (live->port && live->port->trouble)
        return live->port->trouble;
    if (figures->link.is_waiting)
        return "waiting for the target to repeat its names";
    if (figures->events)
        return NULL;
    if (!figures->bytes)
        return "nothing arrives; check the address, and that the firmware sends what tks_drain "
               "yields";
    if (intake_format(live->intake) == INTAKE_UNKNOWN)
        return "bytes arrive, but no frames; check --baud, and that the firmware sends bytes "
               "unchanged (for SystemView, add --from systemview)";
    if (intake_format(live->intake) == INTAKE_COPIES)
        return "the buffer is empty: nothing was recorded, or it is still in the data cache";
    return "the target answers, but has sent no events; a TKS_RING is sent only after tks_stop";
}

LiveFigures live_figures(const Live *live) {
    LiveFigures figures = live->figures;
    figures.elapsed_ns = (g_get_monotonic_time() - live->opened_at) * 1000;
    figures.is_connected = live->port != NULL;
    figures.link = intake_figures(live->intake);
    figures.trouble = find_trouble(live, &figures);
    return figures;
}

/* States the target's pace by the host's clock, to the precision that the link allows. */
static void state_pace(Live *live) {
    int64_t host_us = live->last.host_us - live->first.host_us;
    if (host_us < (int64_t)10 * LATENCY_US || !live->is_real_time)
        return;
    double pace = (double)(live->last.target_ns - live->first.target_ns) / 1000 / (double)host_us;
    catalog_set_fact(live->catalog, FACT_PACE,
                     catalog_printf(live->catalog, "%.3f, give or take %.3f", pace,
                                    pace * LATENCY_US / (double)host_us));
}

static void count(Live *live, const Batch *batch) {
    int64_t now = g_get_monotonic_time();
    if (!live->steady_since)
        live->steady_since = now;
    live->figures.events += batch->count;
    for (const Event *event = batch->events; event < batch->events + batch->count; event++) {
        if (G_LIKELY(!event->flags && event->kind != EVENT_LOST))
            continue;
        live->figures.events--;
        if (event->kind != EVENT_LOST)
            continue;
        live->figures.lost_events += (uint64_t)event->value;
        live->steady_since = now;
    }
    if (live->is_ending)
        return;
    live->last = (Moment){now, batch->events[batch->count - 1].time};
    if (now - live->steady_since < SETTLING_US || live->first.host_us < live->steady_since)
        live->first = live->last;
}

/* The stop of an earlier recording may still be on its way when a command starts the next. */
static bool has_stopped(const Live *live) {
    return intake_figures(live->intake).has_stopped &&
           (!live->options->commands || g_get_monotonic_time() - live->heard_at >
                                            2 * (LATENCY_US + live->port_options.poll_us));
}

static bool is_time_to_end(const Live *live) {
    int64_t elapsed_us = g_get_monotonic_time() - live->opened_at;
    return system_is_interrupted() ||
           (live->options->for_ns && elapsed_us >= live->options->for_ns / 1000) ||
           (takes_one_copy(live) && (live->figures.bytes || elapsed_us >= PATIENCE_US)) ||
           (live->options->is_once && has_stopped(live));
}

static bool take_in(Live *live, GError **error) {
    bool is_last = is_time_to_end(live);
    if (!live->port && !is_last) {
        g_usleep(WAIT_US);
        return open_port(live, error);
    }
    g_byte_array_set_size(live->bytes, 0);
    if (live->port && !(is_last && live->address.kind == ADDRESS_GDB) &&
        !live->port->read(live->port, live->bytes, is_last ? 0 : WAIT_US)) {
        is_last |= !live->port->may_return || live->options->is_once;
        g_clear_pointer(&live->port, close_port);
        if (!is_last)
            error_set(&live->absence, "%s has closed", live->address.place);
        if (!is_last && live->options->say)
            live->options->say("%s; waiting for it", live->absence->message);
    }
    requests_take_reply(&live->requests, live->bytes);
    live->figures.bytes += live->bytes->len;
    live->heard_at = live->bytes->len ? g_get_monotonic_time() : live->heard_at;
    if (live->bytes->len && !intake_feed(live->intake, live->bytes, error))
        return false;
    if (live->port)
        requests_ask_for_modules(&live->requests, live->port,
                                 intake_systemview_modules(live->intake));
    if (is_last) {
        live->is_ending = true;
        intake_end(live->intake);
        state_pace(live);
    }
    return true;
}

static const Batch *next_as_recorded(Live *live, GError **error) {
    const Batch *batch = intake_next(live->intake, error);
    if (batch && batch->count == 0 && !live->is_ending)
        batch = take_in(live, error) ? intake_next(live->intake, error) : NULL;
    if (batch && live->catalog->is_full) {
        error_set(error, "the trace has reached the limit on names");
        return NULL;
    }
    if (batch && batch->count)
        count(live, batch);
    return batch && (batch->count || !live->is_ending) ? batch : NULL;
}

const Batch *live_next(Live *live, GError **error) {
    const Batch *due = late_next(live->late, live->has_ended ? LATE_HOLD_NOTHING : LATE_HOLD_NS);
    if (due->count || live->has_ended)
        return due->count ? due : NULL;
    g_autoptr(GError) failure = NULL;
    const Batch *batch = next_as_recorded(live, &failure);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (!live->catalog->has_late_events) {
        if (batch)
            late_pass(live->late, batch->events, batch->count);
        return batch;
    }
    live->has_ended = !batch;
    if (batch)
        late_hold(live->late, batch->events, batch->count);
    return due;
}
