/* Where each core's time went, and how long each context ran. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

/* The first two are the Activities that have no context. */
typedef enum {
    UNKNOWN = ACTIVITY_UNKNOWN,
    SCHEDULER = ACTIVITY_SCHEDULER,
    TASKS,
    INTERRUPTS,
    IDLE,
    USES
} Use;

typedef struct {
    int64_t ns[USES], switches;
} CoreTime;

typedef struct {
    int64_t run_ns, spin_ns, runs;
} ContextTime;

typedef struct {
    GArray *cores, *contexts;
} Load;

/* With no branch, since what a core does next cannot be predicted. Context 0 is never shown. */
static void add_slice(void *data, const Machine *machine, const Slice *slice) {
    static const uint8_t beyond_tasks[CONTEXT_KINDS] = {
        [CONTEXT_ISR] = INTERRUPTS - TASKS, [CONTEXT_IDLE] = IDLE - TASKS};
    Load *load = data;
    int64_t ns = slice->end - slice->begin;
    Use use = MIN((Use)slice->activity, TASKS) +
              beyond_tasks[machine->catalog->contexts[slice->context].kind];
    per_id(load->cores, CoreTime, slice->lane)->ns[use] += ns;
    ContextTime *context = per_id(load->contexts, ContextTime, slice->context);
    *(G_UNLIKELY(slice->activity == ACTIVITY_SPINNING) ? &context->spin_ns : &context->run_ns) +=
        ns * (slice->context != 0); /* all cores share context 0, whose sum could overflow */
}

static void count_run(void *data, const Machine *machine, Id context,
                      G_GNUC_UNUSED const Status *before, const Status *after) {
    Load *load = data;
    per_id(load->contexts, ContextTime, context)->runs++;
    per_id(load->cores, CoreTime, machine->contexts[context].lane)->switches += after->is_timed;
}

static void count_entry(void *data, G_GNUC_UNUSED const Machine *machine,
                        const Interrupt *interrupt) {
    per_id(((Load *)data)->contexts, ContextTime, interrupt->context)->runs++;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Load *load = g_new(Load, 1);
    *load = (Load){per_id_new(CoreTime), per_id_new(ContextTime)};
    machine_observe(machine, (Observer){.data = load,
                                        .leaves = ~(uint32_t)KIND_BIT(STATE_SPINNING),
                                        .enters = KIND_BIT(STATE_RUNNING),
                                        .on_slice = add_slice,
                                        .on_state = count_run,
                                        .on_interrupt = count_entry});
    return load;
}

/* Adds what no ended slice holds: the slices still open, and the threads whose switches are not
 * in the trace. Those count as running while they are inside a span. */
static void add_the_rest(Load *load, const Machine *machine) {
    for (Id id = 1; id < machine->lane_count; id++) {
        const LaneState *lane = &machine->lanes[id];
        Id thread = machine->catalog->lanes[id].context;
        Slice open = lane->slice;
        open.end = machine->now;
        if (lane->is_scheduled && !machine->is_finishing)
            add_slice(load, machine, &open);
        if (lane->is_seen && !lane->is_scheduled)
            *per_id(load->contexts, ContextTime, thread) =
                (ContextTime){.run_ns = machine->contexts[thread].outermost_ns,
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
        int64_t busy_ns = core->ns[TASKS] + core->ns[INTERRUPTS] + core->ns[SCHEDULER];
        /* With no task and no idle time on record, the load is known only if nothing is hidden. */
        bool is_known = core->ns[TASKS] || core->ns[IDLE] || !core->ns[UNKNOWN];
        if (machine->lanes[id].is_core)
            TABLE_ROW(
                table, cell_text(machine->catalog->lanes[id].name),
                cell_if(is_known, cell_share(busy_ns, busy_ns + core->ns[IDLE])),
                cell_int(core->ns[TASKS]), cell_int(core->ns[INTERRUPTS]),
                cell_int(core->ns[SCHEDULER]), cell_int(core->ns[IDLE]),
                cell_int(core->ns[UNKNOWN]), cell_int(core->switches),
                cell_if(is_known, cell_share(core->ns[INTERRUPTS], busy_ns + core->ns[IDLE])));
    }
}

/* The time of which a context's load is a share: that for which the cores were watched. */
static int64_t watched_ns(const Load *load, const Machine *machine) {
    int64_t least_unknown_ns = -1;
    for (Id id = 1; id < machine->lane_count; id++) {
        const CoreTime *core = per_id(load->cores, CoreTime, id);
        if (machine->lanes[id].is_core && (core->ns[TASKS] || core->ns[IDLE]) &&
            (least_unknown_ns < 0 || core->ns[UNKNOWN] < least_unknown_ns))
            least_unknown_ns = core->ns[UNKNOWN];
    }
    return machine->now - machine->start - MAX(least_unknown_ns, 0);
}

static void add_contexts(const Load *load, const Machine *machine, Document *document) {
    static const Column columns[] = {
        {"name", "name", CELL_TEXT},           {"kind", "kind", CELL_TEXT},
        {"priority", "priority", CELL_NUMBER}, {"load", "load", CELL_BAR},
        {"run_ns", "run time", CELL_TIME},     {"spin_ns", "spinning", CELL_TIME},
        {"runs", "runs", CELL_COUNT},          {"process", "process", CELL_NUMBER},
        {"handle", NULL, CELL_NUMBER},         {0}};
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
                      cell_int((int64_t)context->handle));
    }
    table_sort(table, "run_ns");
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    g_autoptr(GArray) cores = per_id_new(CoreTime);
    g_autoptr(GArray) contexts = per_id_new(ContextTime);
    const Load *ended = data;
    Load load = {g_array_append_vals(cores, ended->cores->data, ended->cores->len),
                 g_array_append_vals(contexts, ended->contexts->data, ended->contexts->len)};
    add_the_rest(&load, machine);
    add_cores(&load, machine, document);
    add_contexts(&load, machine, document);
}

static void free_load(void *data) {
    g_array_unref(((Load *)data)->cores);
    g_array_unref(((Load *)data)->contexts);
    g_free(data);
}

const Analysis load_analysis = {start, tabulate, free_load};
