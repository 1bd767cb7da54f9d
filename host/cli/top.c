#include "analyse/glance.h"
#include "cli/commands.h"
#include "cli/link_options.h"
#include "link/screen.h"
#include "link/system.h"

enum {
    REFRESH_US = 250000,
    MOST_ROWS = 200
};

static double speed = 1;

static const GOptionEntry options[] = {
    {"speed", 0, 0, G_OPTION_ARG_DOUBLE, &speed, "Replay a file this much faster (default 1)",
     "FACTOR"},
    {0},
};

typedef struct {
    Live *live; /* null for a file */
    Trace *trace;
    const Event *events; /* of the trace, and not yet replayed */
    size_t count;
    Machine *machine;
    Glance *glance;
    bool is_shown, has_ended;
    int64_t began_us;
    LiveFigures earlier[2]; /* about a second apart, for the link's rate */
} Top;

static void add_link(Top *top, Document *document) {
    static const Column columns[] = {{"bytes_per_second", "link, per second", CELL_BYTES},
                                     {"use", "use", CELL_SHARE},
                                     {"bytes", NULL, CELL_BYTES},
                                     {"skipped_bytes", "skipped", CELL_BYTES},
                                     {"missing_frames", "frames missing", CELL_COUNT},
                                     {"restarts", "restarts", CELL_COUNT},
                                     {0}};
    LiveFigures now = live_figures(top->live), *then = top->earlier;
    if (top->is_shown && now.elapsed_ns - then[1].elapsed_ns >= (int64_t)1e9) {
        then[0] = then[1];
        then[1] = now;
    }
    int64_t rate = (int64_t)((double)(now.bytes - then->bytes) * 1e9 /
                             (double)MAX(now.elapsed_ns - then->elapsed_ns, 1));
    /* USB and pseudo-terminals ignore the baud rate. */
    bool is_limited = rate < now.most_bytes_per_second + now.most_bytes_per_second / 10;
    TABLE_ROW(document_record(document, "link", "", columns), cell_int(rate),
              cell_if(is_limited, cell_share(rate, now.most_bytes_per_second)),
              cell_int((int64_t)now.bytes), cell_int((int64_t)now.link.skipped_bytes),
              cell_toned(now.link.missing_frames ? TONE_BAD : TONE_PLAIN,
                         cell_int((int64_t)now.link.missing_frames)),
              cell_int((int64_t)MAX(now.link.recordings, 1) - 1));
    if (now.trouble)
        document_paragraph(document, "trouble", TONE_WARNING, "%s", now.trouble);
}

static Document *tabulate(Top *top) {
    Document *document = document_new();
    if (top->live)
        add_link(top, document);
    glance_tabulate(top->glance, document);
    return document;
}

static size_t count_lines(const GString *text) {
    size_t count = 0;
    for (size_t i = 0; i < text->len; i++)
        count += text->str[i] == '\n';
    return count;
}

/* The longest tables are shortened until all of them fit. */
static void draw(Top *top, TextStyle style) {
    g_autoptr(Document) document = tabulate(top);
    g_autoptr(GString) text = g_string_new(NULL);
    style.row_limit = MIN(screen_height(), MOST_ROWS);
    style.hides_hints = true;
    do {
        g_autoptr(Output) output = output_to_string(g_string_truncate(text, 0));
        render_text(document, output, style);
        output_flush(output);
    } while (count_lines(text) > screen_height() && --style.row_limit > 1);
    screen_draw(text->str);
}

/* Feeds the events that are due, for at most one refresh. */
static void replay(Top *top, int64_t until_us) {
    double due_ns = (double)(until_us - top->began_us) * 1000 * speed;
    while (!top->has_ended && g_get_monotonic_time() < until_us) {
        if (top->count == 0)
            top->count = trace_next(top->trace, &top->events);
        top->has_ended = top->count == 0;
        size_t due = !top->is_shown ? top->count : !top->machine->is_started && top->count;
        while (top->machine->is_started && due < top->count &&
               (double)(top->events[due].time - top->machine->start) <= due_ns)
            due++;
        if (due == 0 && !top->has_ended)
            g_usleep((gulong)MAX(until_us - g_get_monotonic_time(), 0));
        machine_feed(top->machine, top->events, due);
        top->events += due;
        top->count -= due;
    }
}

static void listen_to_link(Top *top, int64_t until_us, GError **error) {
    while (!top->has_ended && g_get_monotonic_time() < until_us) {
        const Batch *batch = live_next(top->live, error);
        top->has_ended = !batch;
        if (batch)
            machine_feed(top->machine, batch->events, batch->count);
    }
}

static void watch(Top *top, GError **error) {
    g_autoptr(Output) terminal = output_open(NULL, NULL);
    top->is_shown = output_is_terminal(terminal) && !cli_wants_json;
    top->began_us = g_get_monotonic_time();
    if (top->is_shown) {
        cli_link_options.say = NULL;
        system_catch_interrupts();
        screen_enter();
    }
    while (!top->has_ended &&
           !(top->is_shown && (system_is_interrupted() || screen_is_dismissed()))) {
        if (top->live)
            listen_to_link(top, g_get_monotonic_time() + REFRESH_US, error);
        else
            replay(top, g_get_monotonic_time() + REFRESH_US);
        if (top->is_shown)
            draw(top, cli_text_style(terminal));
    }
    if (top->is_shown)
        screen_leave();
}

static int run(char **arguments) {
    g_autoptr(GError) error = NULL;
    if (!(speed > 0)) {
        cli_say("--speed must be above 0");
        return STATUS_ERROR;
    }
    g_autoptr(Catalog) catalog = catalog_new();
    bool is_live = address_is_live(arguments[0]);
    g_autoptr(Live) live =
        is_live ? live_open(arguments[0], &cli_link_options, catalog, &error) : NULL;
    g_autoptr(Trace) trace = is_live ? NULL : cli_open_trace(arguments, &error);
    if (!live && !trace)
        return cli_fail(error);
    g_autoptr(Machine) machine = machine_new(trace ? trace->catalog : catalog);
    const ReportOptions report_options = {.budgets = cli_budgets};
    g_autoptr(Glance) glance = glance_start(machine, &report_options);
    Top top = {.live = live, .trace = trace, .machine = machine, .glance = glance};
    watch(&top, &error);
    if (error)
        return cli_fail(error);
    if (!cli_say_problems(trace ? trace : &(Trace){.catalog = catalog}, machine->is_started))
        return STATUS_ERROR;
    g_autoptr(Document) document = tabulate(&top);
    return cli_print(document, &error) ? STATUS_OK : cli_fail(error);
}

const Command top_command = {
    .name = "top",
    .arguments = "LINK|TRACE",
    .summary = "Watch cores, tasks, values and logs, live or replaying a file",
    .example = "tickscope top /dev/ttyACM0 --baud 921600",
    .options = options,
    .reads_traces = true,
    .takes_a_link = true,
    .takes_budgets = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
