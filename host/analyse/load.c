/* Where each core's time went, and how long each context ran. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

typedef struct {
    int64_t task_ns, isr_ns, scheduler_ns, idle_ns, unknown_ns;
} CoreTime;

typedef struct {
    int64_t run_ns, spin_ns, runs;
} ContextTime;

typedef struct {
    GArray *cores, *contexts;
} Load;

static CoreTime core_time(const Catalog *catalog, const LaneState *lane, int64_t open_ns) {
    int64_t ns[USES];
    memcpy(ns, lane->use_ns, sizeof ns);
    ns[slice_use(catalog, &lane->slice)] += open_ns;
    return (CoreTime){ns[USE_BY(CONTEXT_TASK)] + ns[USE_BY(CONTEXT_THREAD)] +
                          ns[USE_BY(CONTEXT_GPU)],
                      ns[USE_BY(CONTEXT_ISR)], ns[ACTIVITY_SCHEDULER], ns[USE_BY(CONTEXT_IDLE)],
                      ns[ACTIVITY_UNKNOWN]};
}

/* To the machine's totals it adds the slices still open, and the threads whose switches are not in
 * the trace. Those count as running while they are inside a span. */
static void add_up(Load *load, const Machine *machine) {
    for (Id id = 1; id < machine->context_count; id++) {
        const ContextState *state = &machine->contexts[id];
        *per_id(load->contexts, ContextTime, id) = (ContextTime){
            state->cpu_ns - state->spin_ns - state->unscheduled_ns, state->spin_ns, state->runs};
    }
    for (Id id = 1; id < machine->lane_count; id++) {
        const LaneState *lane = &machine->lanes[id];
        Id thread = machine->catalog->lanes[id].context;
        int64_t open_ns =
            lane->is_scheduled && !machine->is_finishing ? machine->now - lane->slice.begin : 0;
        *per_id(load->cores, CoreTime, id) = core_time(machine->catalog, lane, open_ns);
        ContextTime *running = per_id(load->contexts, ContextTime, lane->slice.context);
        int64_t *sum =
            lane->slice.activity == ACTIVITY_SPINNING ? &running->spin_ns : &running->run_ns;
        *sum = sum_ns(*sum, open_ns);
        if (lane->is_seen && !lane->is_scheduled)
            *per_id(load->contexts, ContextTime, thread) =
                (ContextTime){.run_ns = machine->contexts[thread].outermost.ns,
                              .runs = machine->contexts[thread].outermost_count};
    }
}

static void add_cores(const Load *load, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "core", CELL_TEXT},
                                     {"load", "load", CELL_BAR},
                                     {"task_ns", "tasks", CELL_TIME},
                                     {"isr_ns", "interrupts", CELL_TIME},
                                     {"scheduler_ns", "scheduler", CELL_TIME},
                                     {"idle_ns", "idle", CELL_TIME},
                                     {"unknown_ns", "unknown", CELL_TIME},
                                     {"switches", "switches", CELL_COUNT},
                                     {"isr_load", NULL, CELL_SHARE},
                                     {0}};
    Table *table = document_table(document, "cores", "Cores", columns);
    for (Id id = 1; id < machine->lane_count; id++) {
        const CoreTime *core = per_id(load->cores, CoreTime, id);
        int64_t busy_ns = core->task_ns + core->isr_ns + core->scheduler_ns;
        /* With no task and no idle time on record, the load is known only if nothing is hidden. */
        bool is_known = core->task_ns || core->idle_ns || !core->unknown_ns;
        if (machine->lanes[id].is_core)
            TABLE_ROW(table, cell_text(machine->catalog->lanes[id].name),
                      cell_if(is_known, cell_share(busy_ns, busy_ns + core->idle_ns)),
                      cell_int(core->task_ns), cell_int(core->isr_ns), cell_int(core->scheduler_ns),
                      cell_int(core->idle_ns), cell_int(core->unknown_ns),
                      cell_int(machine->lanes[id].switches),
                      cell_if(is_known, cell_share(core->isr_ns, busy_ns + core->idle_ns)));
    }
}

/* The time of which a context's load is a share: that for which the cores were watched. */
static int64_t watched_ns(const Load *load, const Machine *machine) {
    int64_t least_unknown_ns = -1;
    for (Id id = 1; id < machine->lane_count; id++) {
        const CoreTime *core = per_id(load->cores, CoreTime, id);
        if (machine->lanes[id].is_core && (core->task_ns || core->idle_ns) &&
            (least_unknown_ns < 0 || core->unknown_ns < least_unknown_ns))
            least_unknown_ns = core->unknown_ns;
    }
    return machine->now - machine->start - MAX(least_unknown_ns, 0);
}

static void add_contexts(const Load *load, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "name", CELL_TEXT},
                                     {"kind", "kind", CELL_TEXT},
                                     {"priority", "priority", CELL_NUMBER},
                                     {"load", "load", CELL_BAR},
                                     {"run_ns", "run time", CELL_TIME},
                                     {"spin_ns", "spinning", CELL_TIME},
                                     {"runs", "runs", CELL_COUNT},
                                     {"process", "process", CELL_NUMBER},
                                     {"thread", "thread", CELL_NUMBER},
                                     {"handle", NULL, CELL_NUMBER},
                                     {0}};
    const Catalog *catalog = machine->catalog;
    Table *table = document_table(document, "contexts", "Tasks, threads and interrupts", columns);
    g_autofree Id *rows = context_rows(catalog);
    int64_t whole_ns = watched_ns(load, machine);
    for (Id id = catalog->counts[LIST_CONTEXTS]; --id;) {
        ContextTime time = *per_id(load->contexts, ContextTime, id);
        ContextTime *row = per_id(load->contexts, ContextTime, rows[id]);
        if (rows[id] != id)
            *row = (ContextTime){sum_ns(row->run_ns, time.run_ns), row->spin_ns,
                                 row->runs + time.runs};
    }
    for (Id id = 1; id < catalog->counts[LIST_CONTEXTS]; id++) {
        const Context *context = &catalog->contexts[id];
        const ContextTime *time = per_id(load->contexts, ContextTime, id);
        if (rows[id] == id &&
            (time->runs || (context->kind != CONTEXT_ISR && context->kind != CONTEXT_IDLE)))
            TABLE_ROW(table, cell_text(context->name), cell_text(context_kind_names[context->kind]),
                      cell_if(context->priority != PRIORITY_UNKNOWN, cell_int(context->priority)),
                      cell_share(sum_ns(time->run_ns, time->spin_ns), whole_ns),
                      cell_int(time->run_ns), cell_if(time->spin_ns, cell_int(time->spin_ns)),
                      cell_int(time->runs),
                      cell_if(context->process, cell_int((int64_t)context->process)),
                      cell_if(context->kind == CONTEXT_THREAD && context->handle,
                              cell_int((int64_t)context->handle)),
                      cell_int((int64_t)context->handle));
    }
    table_sort(table, "run_ns");
}

static void tabulate(G_GNUC_UNUSED void *data, const Machine *machine, Document *document) {
    g_autoptr(GArray) cores = per_id_new(CoreTime);
    g_autoptr(GArray) contexts = per_id_new(ContextTime);
    Load load = {cores, contexts};
    add_up(&load, machine);
    add_cores(&load, machine, document);
    add_contexts(&load, machine, document);
}

/* The machine keeps the totals itself. */
static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    return machine;
}

const Analysis load_analysis = {start, tabulate, NULL};
