#include "analyse/doctor.h"

#include "analyse/histogram.h"
#include "analyse/ticks.h"
#include "base/error.h"
#include "base/units.h"

#include <math.h>

enum {
    ENOUGH = 16, /* events, before the lack of some kind means anything */
    BITS_PER_SERIAL_BYTE = 10
};
#define FASTEST_CLOCK_HZ 1e10
#define RATE_TOLERANCE 0.02
/* A link that drops more than this share cannot keep up; one that drops less loses only bursts. */
#define STEADY_LOSS 0.1

typedef enum {
    DOUBT,
    FAULT
} Severity;

typedef struct {
    int64_t last;
    Histogram periods;
} Rhythm;

typedef struct {
    int64_t count, events;
} Losses;

struct Doctor {
    const Machine *machine;
    int64_t tick_hz;
    int64_t counts[EVENT_KINDS];
    int64_t yields;           /* exits to the scheduler, which some kernels record from tasks too */
    int64_t last_time, moves; /* of the clock, from one event to the next */
    bool is_stuck;            /* and found to be, so the reader need not say it again */
    Id tick_lane;
    Rhythm tick_records, tick_interrupts;
    Losses losses[LOSS_CAUSES];
    Document *document;
    Table *findings;
    size_t faults;
};

static void beat(Doctor *doctor, Rhythm *rhythm, const Event *event) {
    if (!doctor->tick_lane)
        doctor->tick_lane = event->lane;
    if (event->lane != doctor->tick_lane)
        return;
    if (rhythm->last)
        histogram_add(&rhythm->periods, event->time - rhythm->last);
    rhythm->last = event->time;
}

static void note_event(void *data, const Machine *machine, const Event *event) {
    Doctor *doctor = data;
    if (event->kind == EVENT_LOST) {
        doctor->losses[event->detail].count++;
        doctor->losses[event->detail].events += CLAMP(event->value, 0, UINT32_MAX);
    }
    doctor->counts[event->kind] +=
        event->kind == EVENT_SWITCH ? !event->flags : !(event->flags & EVENT_RESTATED);
    doctor->yields += event->kind == EVENT_ISR_EXIT && event->detail == ISR_TO_SCHEDULER;
    if (event->flags)
        return;
    doctor->moves += event->time != doctor->last_time && event->time != machine->start;
    doctor->last_time = event->time;
    if (is_tick_record(machine->catalog, event))
        beat(doctor, &doctor->tick_records, event);
    else if (event->kind == EVENT_ISR_ENTER && is_tick_interrupt(machine->catalog, event->id))
        beat(doctor, &doctor->tick_interrupts, event);
}

Doctor *doctor_start(Machine *machine, int64_t tick_hz) {
    static const Column columns[] = {{"name", NULL, CELL_TEXT},
                                     {"severity", NULL, CELL_TEXT},
                                     {"finding", NULL, CELL_TEXT},
                                     {"remedy", NULL, CELL_TEXT},
                                     {0}};
    Doctor *doctor = g_new(Doctor, 1);
    *doctor = (Doctor){.machine = machine, .tick_hz = tick_hz, .document = document_new()};
    doctor->findings = document_table(doctor->document, "findings", NULL, columns);
    machine_observe(machine,
                    (Observer){.data = doctor, .kinds = ALL_KINDS, .on_event = note_event});
    return doctor;
}

void doctor_free(Doctor *doctor) {
    if (!doctor)
        return;
    histogram_clear(&doctor->tick_records.periods);
    histogram_clear(&doctor->tick_interrupts.periods);
    g_clear_pointer(&doctor->document, document_free);
    g_free(doctor);
}

static G_GNUC_PRINTF(5, 6) void find(Doctor *doctor, Severity severity, const char *name,
                                     const char *remedy, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *finding = g_strdup_vprintf(format, values);
    va_end(values);
    const char *word = severity == FAULT ? "fault" : "doubt";
    TABLE_ROW(doctor->findings, cell_text(name), cell_text(word), cell_text(finding),
              cell_text(remedy));
    document_paragraph(doctor->document, NULL, severity == FAULT ? TONE_BAD : TONE_WARNING,
                       "%s (%s): %s.", name, word, finding);
    if (remedy)
        document_paragraph(doctor->document, NULL, TONE_PLAIN, "%s", remedy);
    doctor->faults += severity == FAULT;
}

void doctor_add_obstacle(Doctor *doctor, const char *message) {
    if (strstr(message, ELF_OF_ANOTHER_BUILD))
        find(doctor, FAULT, "Wrong ELF", "Give the ELF file that was flashed, or flash this one.",
             "%s", message);
    else
        find(doctor, FAULT, "No events", NULL, "%s", message);
}

static double fact_number(const Doctor *doctor, const char *key) {
    const char *text = catalog_fact(doctor->machine->catalog, key);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

static bool is_in_mode(const Doctor *doctor, const char *mode) {
    return g_strcmp0(catalog_fact(doctor->machine->catalog, "mode"), mode) == 0;
}

/* `pace` is how much time the trace shows for each true second. */
static void find_rate(Doctor *doctor, Severity severity, double pace, const char *evidence) {
    double stated = fact_number(doctor, "clock");
    g_autofree char *remedy =
        stated > 0 ? g_strdup_printf("The trace says %s, and the clock seems to run at %s. Correct "
                                     "clock_hz, and call tks_clock_rate when the rate changes.",
                                     units_rate(stated).text, units_rate(stated * pace).text)
                   : g_strdup_printf("Multiply the rate that the target states by %.3f.", pace);
    bool is_absurd = stated * pace > FASTEST_CLOCK_HZ;
    find(doctor, severity, "Clock rate wrong",
         is_absurd ? "No clock runs that fast. Check its width and direction: TKS_CLOCK_BITS and "
                     "TKS_CLOCK_DOWN."
                   : remedy,
         "%s", evidence);
}

/* The usual tick rate that is nearest to this one. */
static double usual_tick_rate(double hertz) {
    static const double usual[] = {1000, 100, 10,  20,   50,   64,   128,  200,  250,   256,
                                   400,  500, 512, 1024, 2000, 2500, 4000, 5000, 10000, 20000};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (fabs(hertz / usual[i] - 1) < RATE_TOLERANCE)
            return usual[i];
    return usual[0];
}

static bool check_tick(Doctor *doctor) {
    const Histogram *periods = doctor->tick_records.periods.count
                                   ? &doctor->tick_records.periods
                                   : &doctor->tick_interrupts.periods;
    if (periods->count < ENOUGH) {
        if (doctor->tick_hz)
            find(doctor, DOUBT, "No tick", "Record the tick's interrupt, and name it SysTick.",
                 "--tick has no ticks to compare");
        return false;
    }
    int64_t period = MAX(histogram_percentile(periods, 0.5), 1);
    double hertz =
        doctor->tick_hz ? (double)doctor->tick_hz : usual_tick_rate(1e9 / (double)period);
    double pace = (double)period * hertz / 1e9;
    g_autofree char *evidence = g_strdup_printf(
        "the kernel's tick comes every %s by this clock, but %s %s", units_time(period).text,
        doctor->tick_hz ? "its rate is" : "--tick was not given, and the likeliest rate is",
        units_rate(hertz).text);
    if (fabs(pace - 1) > RATE_TOLERANCE)
        find_rate(doctor, doctor->tick_hz ? FAULT : DOUBT, pace, evidence);
    return doctor->tick_hz;
}

static void check_pace(Doctor *doctor) {
    const char *text = catalog_fact(doctor->machine->catalog, FACT_PACE);
    const char *margin = text ? strrchr(text, ' ') : NULL;
    double pace = fact_number(doctor, FACT_PACE);
    g_autofree char *evidence = g_strdup_printf(
        "%.3f s passed in the trace for each second on the host, as only an emulator should show",
        pace);
    if (margin && fabs(pace - 1) > g_ascii_strtod(margin, NULL) + RATE_TOLERANCE)
        find_rate(doctor, FAULT, pace, evidence);
}

static void check_clock(Doctor *doctor) {
    int64_t events = doctor->machine->events;
    doctor->is_stuck = events >= ENOUGH && doctor->moves == 0;
    if (doctor->is_stuck) {
        find(doctor, FAULT, "Clock stuck",
             "Start the timer before tks_start. Many Cortex-M parts and emulators have no cycle "
             "counter: name a free-running timer in TKS_CLOCK_ADDRESS, or set TKS_CLOCK_SYSTICK.",
             "all %s events have the same time", units_count(events).text);
        return;
    }
    if (doctor->losses[LOSS_CLOCK].count)
        find(doctor, FAULT, "Clock stops",
             "Call tks_keep_time from a periodic interrupt, and use a timer that runs in sleep or "
             "tell tks_wake how long the sleep was.",
             "at %s place(s), the time that passed is not known",
             units_count(doctor->losses[LOSS_CLOCK].count).text);
    if (events >= ENOUGH && doctor->moves < events / 4 && fact_number(doctor, "clock") > 0)
        find(doctor, DOUBT, "Clock coarse", "Use a faster timer, or short times will read as 0.",
             "the clock moves between only %s of events",
             units_share((double)doctor->moves / (double)events).text);
    if (!check_tick(doctor))
        check_pace(doctor);
}

static void check_pairs(Doctor *doctor, EventKind begin, EventKind end, const char *what,
                        const char *remedy) {
    int64_t begins = doctor->counts[begin], ends = doctor->counts[end], gaps = 1;
    for (int cause = 0; cause < LOSS_CAUSES; cause++)
        gaps += doctor->losses[cause].count;
    /* Each context may have a few open at each edge of the trace. */
    int64_t slack = ENOUGH * gaps + doctor->machine->context_count;
    int64_t excused = end == EVENT_ISR_EXIT ? doctor->yields : 0;
    if (begins - ends > slack || ends - excused - begins > slack)
        find(doctor, FAULT, "Hooks missing", remedy, "%s %s begin, but %s end",
             units_count(begins).text, what, units_count(ends).text);
}

static void check_names(Doctor *doctor) {
    const Catalog *catalog = doctor->machine->catalog;
    int64_t unnamed = 0;
    for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++) {
        const char *name = catalog->contexts[id].name;
        unnamed += g_str_has_prefix(name, "task ") && g_ascii_isdigit(name[strlen("task ")]);
    }
    if (unnamed)
        find(doctor, DOUBT, "Names missing",
             "Call tks_task_create for each task. If an adapter does, raise TKS_NAME_BYTES and the "
             "buffer's size.",
             "%s task(s) have only a number", units_count(unnamed).text);
}

static void check_hooks(Doctor *doctor) {
    const Machine *machine = doctor->machine;
    const int64_t *counts = doctor->counts;
    const char *adapter =
        "Include the kernel's adapter in its configuration header, after anything "
        "else that defines trace hooks, and rebuild the kernel itself.";
    bool has_cores = false, has_idle = false;
    for (Id id = 1; id < machine->lane_count; id++)
        has_cores |= machine->lanes[id].is_core;
    for (Id id = 1; id < machine->catalog->counts[LIST_CONTEXTS]; id++)
        has_idle |= machine->catalog->contexts[id].kind == CONTEXT_IDLE;
    check_pairs(doctor, EVENT_SPAN_BEGIN, EVENT_SPAN_END, "spans",
                "Look for a return between TKS_BEGIN and TKS_END, or use TKS_SCOPE.");
    if (!has_cores || machine->events < ENOUGH)
        return;
    check_pairs(
        doctor, EVENT_ISR_ENTER, EVENT_ISR_EXIT, "interrupts",
        "Call TKS_ISR_ENTER first in each handler, and TKS_ISR_EXIT on every way out of it.");
    if (!counts[EVENT_SWITCH])
        find(doctor, counts[EVENT_READY] >= ENOUGH ? FAULT : DOUBT, "Hooks missing", adapter,
             "no task switch was recorded, as is right only with no kernel");
    if (counts[EVENT_SWITCH] >= ENOUGH && !counts[EVENT_READY])
        find(doctor, DOUBT, "Hooks missing", adapter,
             "no task is ever made ready, so waits and latencies are not known");
    if (counts[EVENT_SWITCH] >= ENOUGH && !has_idle)
        find(doctor, DOUBT, "Hooks missing",
             "Unless it is that busy, call tks_idle, or create the idle task with "
             "tks_idle_task_create.",
             "the processor is never idle, so its load may be wrong");
    if (!counts[EVENT_ISR_ENTER])
        find(doctor, DOUBT, "Hooks missing", "Put TKS_ISR_ENTER and TKS_ISR_EXIT in the handlers.",
             "no interrupt was recorded, so their time counts as that of what they interrupt");
    check_names(doctor);
}

static void check_drops(Doctor *doctor) {
    const Machine *machine = doctor->machine;
    const Losses *drops = &doctor->losses[LOSS_DROPPED];
    double produced = (double)(drops->events + machine->events);
    double share = (double)drops->events / produced;
    double seconds = (double)(machine->now - machine->start) / 1e9;
    double needed = fact_number(doctor, "link") / (double)machine->events * produced / seconds;
    g_autofree char *loss = g_strdup_printf(
        "%s events (%s) were dropped", units_count(drops->events).text, units_share(share).text);
    g_autofree char *need =
        needed > 0 && needed < 1e12
            ? g_strdup_printf(" All of them need about %s a second, or %s baud.",
                              units_bytes((int64_t)needed).text,
                              units_count((int64_t)needed * BITS_PER_SERIAL_BYTE).text)
            : NULL;
    g_autofree char *faster =
        g_strconcat("Use a faster link, drain more often, or switch categories off.", need, NULL);
    if (catalog_fact(machine->catalog, "program"))
        find(doctor, FAULT, "Buffer too small", "Give record a larger --buffer, or --wait.", "%s",
             loss);
    else if (is_in_mode(doctor, "stream") && !catalog_fact(machine->catalog, "link"))
        find(doctor, FAULT, "Buffer too small",
             "A stream must be drained: call tks_drain often, or use TKS_RING for a copy of the "
             "buffer.",
             "%s", loss);
    else if (is_in_mode(doctor, "one-shot"))
        find(doctor, DOUBT, "Buffer too small",
             "Give it more room, call tks_stop once it holds enough, or use TKS_RING.",
             "%s after it filled", loss);
    else if (share > STEADY_LOSS && drops->count > 2)
        find(doctor, FAULT, "Link too slow", faster, "%s, in %s gaps", loss,
             units_count(drops->count).text);
    else
        find(doctor, FAULT, "Buffer too small",
             "The link keeps up but for bursts or pauses: enlarge the buffer, or drain more often.",
             "%s, in %s gap(s)", loss, units_count(drops->count).text);
}

static void check_damage(Doctor *doctor) {
    const Catalog *catalog = doctor->machine->catalog;
    bool has_link = catalog_fact(catalog, "link"), has_bad_block = false;
    /* Of a copy of the buffer, that is what the reader says when its parts do not agree. */
    for (guint i = 0; i < catalog->problems->len; i++)
        has_bad_block |= strstr(catalog->problems->pdata[i], " block") ||
                         strstr(catalog->problems->pdata[i], "a record ");
    if (has_bad_block && catalog_fact(catalog, "mode"))
        find(doctor, FAULT, "Stale cache",
             "Define TKS_CACHE_CLEAN, or put the buffer in memory that is not cached. With no data "
             "cache, halt the target while it is copied.",
             "parts of the buffer are older than others");
    else if (has_link && doctor->losses[LOSS_DAMAGED].count)
        find(doctor, FAULT, "Link loses bytes",
             "Send every byte that tks_drain yields. On a serial port, check the baud rate and "
             "wiring; with DMA or RTT, keep the bytes out of the data cache.",
             "the stream is damaged in %s place(s)",
             units_count(doctor->losses[LOSS_DAMAGED].count).text);
    if (doctor->losses[LOSS_RESET].count)
        find(doctor, DOUBT, "Target restarts",
             "If that was not meant, tks_recover shows what led to it.",
             "a new recording began during this one");
    for (guint i = 0; i < catalog->problems->len; i++)
        if (!doctor->is_stuck || !strstr(catalog->problems->pdata[i], " is stuck"))
            find(doctor, catalog->is_damaged ? FAULT : DOUBT, "In reading", NULL, "%s",
                 (const char *)catalog->problems->pdata[i]);
}

static bool has_only_switches(const Doctor *doctor) {
    uint64_t kinds = 0;
    for (int kind = 0; kind < EVENT_KINDS; kind++)
        kinds |= doctor->counts[kind] ? KIND_BIT(kind) : 0;
    return !(kinds & ~(KIND_BIT(EVENT_SWITCH) | KIND_BIT(EVENT_BLOCK) | KIND_BIT(EVENT_CREATE) |
                       KIND_BIT(EVENT_EXIT)));
}

static const char *remedy_for_nothing(const Doctor *doctor) {
    if (doctor->losses[LOSS_DROPPED].count)
        return "Every event was dropped. If the clock counts down, define TKS_CLOCK_DOWN.";
    if (is_in_mode(doctor, "ring") && catalog_fact(doctor->machine->catalog, "link"))
        return "A ring is sent only after tks_stop. For a live trace, use TKS_STREAM.";
    return "Call tks_start first, and check that TKS_ENABLED is not 0.";
}

Document *doctor_conclude(Doctor *doctor, size_t *faults) {
    static const Column columns[] = {{"events", "events", CELL_COUNT},
                                     {"duration_ns", "over", CELL_TIME},
                                     {"faults", "faults", CELL_COUNT},
                                     {"doubts", "doubts", CELL_COUNT},
                                     {0}};
    const Machine *machine = doctor->machine;
    if (machine->events == 0 && doctor->faults == 0)
        find(doctor, FAULT, "No events", remedy_for_nothing(doctor), "the recording is empty");
    else if (catalog_fact(machine->catalog, "program") && has_only_switches(doctor))
        find(doctor, DOUBT, "No probes",
             "Link the program with libtickscope, and check that TKS_ENABLED is not 0.",
             "the trace has only what the kernel told");
    check_clock(doctor);
    check_hooks(doctor);
    if (doctor->losses[LOSS_SWITCHES].count)
        find(doctor, FAULT, "Switches dropped",
             "Give record a processor to itself or a higher priority, or use --no-switches.",
             "the kernel's buffer filled while record was kept from running");
    if (doctor->losses[LOSS_DROPPED].count && machine->events)
        check_drops(doctor);
    check_damage(doctor);
    if (doctor->findings->row_count == 0)
        document_paragraph(doctor->document, NULL, TONE_GOOD,
                           "Nothing is wrong with the clock, the hooks, the buffer or the link.");
    *faults = doctor->faults;
    TABLE_ROW(document_record(doctor->document, "", "", columns), cell_int(machine->events),
              cell_int(machine->now - machine->start), cell_int((int64_t)*faults),
              cell_int((int64_t)(doctor->findings->row_count - *faults)));
    return g_steal_pointer(&doctor->document);
}
