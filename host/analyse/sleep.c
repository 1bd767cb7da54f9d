/* What wakes the processor: from sleep where that is recorded, and from idling. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

/* Code that sleeps with interrupts masked records the wake first, and takes the interrupt just
 * after. One that comes later than this was not the cause. */
#define UNMASKED_WITHIN_NS 100000

typedef struct {
    int64_t sleeps, asleep_ns;               /* that it ended */
    int64_t idle_interruptions, task_starts; /* from the machine */
} Cause;

typedef struct {
    bool lacks_cause; /* of the last sleep */
    bool is_awake;
    int64_t fell_asleep, woke;
} Sleep;

typedef struct {
    Machine *machine;
    GArray *causes; /* by context; 0 is "not traced" */
    GArray *sleeps; /* by lane */
} Sleeps;

static void credit_sleep(Sleeps *all, Sleep *sleep, Id context, int64_t now) {
    if (!sleep->lacks_cause)
        return;
    if (sleep->is_awake && now - sleep->woke > UNMASKED_WITHIN_NS)
        context = 0;
    Cause *cause = per_id(all->causes, Cause, context);
    cause->sleeps++;
    cause->asleep_ns =
        sum_ns(cause->asleep_ns, (sleep->is_awake ? sleep->woke : now) - sleep->fell_asleep);
    sleep->lacks_cause = false;
}

static void follow_sleep(void *data, const Machine *machine, const Event *event) {
    Sleeps *all = data;
    Sleep *sleep = per_id(all->sleeps, Sleep, event->lane);
    if (event->flags & EVENT_RESTATED)
        return;
    switch (event->kind) {
    case EVENT_WAKE:
        sleep->is_awake = true;
        sleep->woke = event->time;
        break;
    case EVENT_ISR_ENTER:
        credit_sleep(all, sleep, event->id, event->time);
        break;
    case EVENT_SWITCH:
        if (!event->flags)
            credit_sleep(all, sleep, 0, event->time);
        break;
    case EVENT_LOST:
        sleep->lacks_cause = false;
        break;
    default: /* what an interrupt did, though its entry is not traced */
        if (event->other && machine->catalog->contexts[event->other].kind == CONTEXT_ISR)
            credit_sleep(all, sleep, event->other, event->time);
    }
}

/* Most traces have no sleep, so what ends one is watched for only from the first on. */
static void begin_sleep(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    Sleeps *all = data;
    uint64_t kinds = KIND_BIT(EVENT_WAKE) | KIND_BIT(EVENT_ISR_ENTER) | KIND_BIT(EVENT_SWITCH) |
                     KIND_BIT(EVENT_LOST) | KIND_BIT(EVENT_READY) | KIND_BIT(EVENT_PUT) |
                     KIND_BIT(EVENT_GET);
    if (event->flags & EVENT_RESTATED)
        return;
    if (!all->sleeps->len)
        machine_observe(all->machine,
                        (Observer){.data = all, .kinds = kinds, .on_event = follow_sleep});
    Sleep *sleep = per_id(all->sleeps, Sleep, event->lane);
    credit_sleep(all, sleep, 0, event->time);
    *sleep = (Sleep){.lacks_cause = true, .fell_asleep = event->time};
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Sleeps *all = g_new0(Sleeps, 1);
    *all = (Sleeps){machine, per_id_new(Cause), per_id_new(Sleep)};
    machine_observe(
        machine, (Observer){.data = all, .kinds = KIND_BIT(EVENT_SLEEP), .on_event = begin_sleep});
    return all;
}

static void add_idle_ends(const Machine *machine, Document *document) {
    static const Column columns[] = {
        {"name", "task", CELL_TEXT}, {"count", "times", CELL_COUNT}, {0}};
    Table *table = document_table(document, "idle_ends", "Who ends idle time", columns);
    const Context *contexts = machine->catalog->contexts;
    for (Id id = 1; id < machine->context_count; id++)
        if (machine->contexts[id].idle_ends && contexts[id].kind != CONTEXT_ISR)
            TABLE_ROW(table, cell_text(contexts[id].name),
                      cell_int(machine->contexts[id].idle_ends));
    table_sort(table, "count");
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "cause", CELL_TEXT},
                                     {"idle_interruptions", "interrupts idle", CELL_COUNT},
                                     {"task_starts", "starts a task", CELL_COUNT},
                                     {"sleeps", "ends a sleep", CELL_COUNT},
                                     {"asleep_ns", "asleep for", CELL_TIME},
                                     {0}};
    Sleeps *all = data;
    g_autofree Id *rows = context_rows(machine->catalog);
    g_autoptr(GArray) sums = per_id_new(Cause);
    for (Id id = 0; id < machine->context_count; id++) {
        const Cause *cause = per_id(all->causes, Cause, id);
        const ContextState *state = &machine->contexts[id];
        Cause *sum = per_id(sums, Cause, rows[id]);
        sum->sleeps += cause->sleeps;
        sum->asleep_ns = sum_ns(sum->asleep_ns, cause->asleep_ns);
        if (machine->catalog->contexts[id].kind == CONTEXT_ISR)
            sum->idle_interruptions += state->idle_ends;
        sum->task_starts += id ? state->idle_ends_caused : 0;
    }
    Table *table = document_table(document, "processor_wakes", "What wakes the processor", columns);
    for (Id id = 0; id < sums->len; id++) {
        const Cause *sum = per_id(sums, Cause, id);
        if (sum->sleeps || sum->idle_interruptions || sum->task_starts)
            TABLE_ROW(table, cell_text(id ? machine->catalog->contexts[id].name : "(not traced)"),
                      cell_int(sum->idle_interruptions), cell_int(sum->task_starts),
                      cell_int(sum->sleeps), cell_if(sum->sleeps, cell_int(sum->asleep_ns)));
    }
    table_sort(table, "idle_interruptions");
    add_idle_ends(machine, document);
}

static void free_sleeps(void *data) {
    Sleeps *all = data;
    g_array_unref(all->causes);
    g_array_unref(all->sleeps);
    g_free(all);
}

const Analysis sleep_analysis = {start, tabulate, free_sleeps};
