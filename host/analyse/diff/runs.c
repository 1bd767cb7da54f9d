/* Reads one run into a comparison. */
#include "analyse/diff/runs.h"

#include "analyse/analyses.h"
#include "analyse/diff/tally.h"
#include "analyse/jobs/tracker.h"
#include "analyse/report.h"
#include "base/id_map.h"
#include "base/per_id.h"

#include <math.h>

typedef struct {
    Series whole, cpu;
    Tally elapsed;
    double lost_ns; /* by which its durations exceed its time on a processor */
    Id loser;       /* the last context that lost some */
    Instance last;  /* of a job */
    Tally own_misses;
} Timed;

typedef struct {
    Comparison *comparison;
    Side side;
    const Machine *machine;
    GRand *random;
    GArray *spans, *async_spans, *interrupts, *jobs; /* Timed */
    GHashTable *own_misses;                          /* Tally, by the name of the job */
    IdMap thread_series;                             /* by name */
} Reading;

static void free_figure(void *data) {
    Figure *figure = data;
    g_free(figure->name);
    for (Side side = 0; side < SIDES; side++)
        g_array_unref(figure->runs[side]);
    g_free(figure);
}

Comparison *comparison_new(void) {
    Comparison *comparison = g_new0(Comparison, 1);
    comparison->figures = g_ptr_array_new_with_free_func(free_figure);
    comparison->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return comparison;
}

void comparison_free(Comparison *comparison) {
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->figures);
    g_hash_table_unref(comparison->index);
    g_free(comparison->shortfall);
    g_free(comparison);
}

/* Things of one name, such as an interrupt on each core, are told apart by their order. */
static void add_figure(const Reading *reading, const char *subject, const char *name,
                       FigureKind kind, Estimate estimate, int64_t count) {
    Comparison *comparison = reading->comparison;
    g_autofree char *key = g_strdup_printf("%s %d %s", subject, kind, name);
    Figure *first = g_hash_table_lookup(comparison->index, key);
    Figure *figure = first;
    if (first && first->last_run == comparison->runs[SIDE_BEFORE] + comparison->runs[SIDE_AFTER]) {
        g_autofree char *numbered = g_strdup_printf("%s #%d", name, ++first->namesakes + 1);
        add_figure(reading, subject, numbered, kind, estimate, count);
        return;
    }
    if (!figure) {
        figure = g_new(Figure, 1);
        *figure = (Figure){subject, g_strdup(name), kind,
                           .runs = {per_id_new(Estimate), per_id_new(Estimate)}};
        g_ptr_array_add(comparison->figures, figure);
        g_hash_table_insert(comparison->index, g_steal_pointer(&key), figure);
    }
    figure->last_run = comparison->runs[SIDE_BEFORE] + comparison->runs[SIDE_AFTER];
    figure->namesakes = 0;
    g_array_append_val(figure->runs[reading->side], estimate);
    figure->counts[reading->side] += count;
}

static Timed *add_time(Reading *reading, GArray *all, Id id, Id context, int64_t ns,
                       int64_t cpu_ns) {
    Timed *timed = per_id(all, Timed, id);
    series_add(&timed->whole, ns, reading->random);
    series_add(&timed->cpu, cpu_ns, reading->random);
    tally_add(&timed->elapsed, ns);
    if (ns != cpu_ns) {
        timed->lost_ns += (double)(ns - cpu_ns);
        timed->loser = context;
    }
    return timed;
}

static void take_spans(void *data, const Machine *machine, const Span *spans, size_t count) {
    for (const Span *span = spans; span < spans + count; span++)
        if (span->outcome == OUTCOME_COMPLETE)
            add_time(data, ((Reading *)data)->spans, machine->catalog->labels[span->label].group,
                     span->context, span->end - span->begin, span->cpu_ns);
}

static void take_async_span(void *data, const Machine *machine, const AsyncSpan *span) {
    if (span->outcome == OUTCOME_COMPLETE)
        add_time(data, ((Reading *)data)->async_spans, machine->catalog->labels[span->label].group,
                 0, span->end - span->begin, span->end - span->begin);
}

static void take_interrupt(void *data, G_GNUC_UNUSED const Machine *machine,
                           const Interrupt *interrupt) {
    if (interrupt->outcome == OUTCOME_COMPLETE)
        add_time(data, ((Reading *)data)->interrupts, interrupt->context, 0, interrupt->cpu_ns,
                 interrupt->cpu_ns);
}

/* Threads of one name come in no fixed order, so they count as one. */
static uint32_t series_of(Reading *reading, const Catalog *catalog, const Instance *instance) {
    const Context *context = &catalog->contexts[instance->context];
    if (instance->job || context->kind != CONTEXT_THREAD)
        return instance->series;
    if (!id_map_get(&reading->thread_series, (uintptr_t)context->name))
        id_map_set(&reading->thread_series, (uintptr_t)context->name, instance->series);
    return id_map_get(&reading->thread_series, (uintptr_t)context->name);
}

/* A thread shares its processor with other programs, so what it waits for one may be their doing.
 */
static bool has_neighbours(const Catalog *catalog, Id context) {
    return context && catalog->contexts[context].kind == CONTEXT_THREAD;
}

static bool is_own_miss(const Catalog *catalog, const Instance *instance) {
    return instance_is_miss(instance) &&
           (!has_neighbours(catalog, instance->context) ||
            instance->end - instance->begin - instance->usage.ready_ns >
                instance->contract.deadline);
}

static void take_instance(void *data, const Machine *machine, const Instance *instance) {
    if (instance->fate != FATE_DONE)
        return;
    Timed *timed =
        add_time(data, ((Reading *)data)->jobs, series_of(data, machine->catalog, instance),
                 instance->context, instance_response(instance), instance->usage.net_ns);
    timed->last = *instance;
    tally_add(&timed->own_misses, is_own_miss(machine->catalog, instance));
}

/* A neighbour can stall a thread evenly through a whole run, which no scatter within it shows. So
 * all the time that may have gone that way counts as noise. */
static Estimate estimate_elapsed(const Machine *machine, const Timed *timed) {
    Estimate total = tally_total(&timed->elapsed);
    double ready_ns = has_neighbours(machine->catalog, timed->loser)
                          ? (double)machine->contexts[timed->loser].state_ns[STATE_READY]
                          : 0;
    double count = (double)timed->elapsed.count;
    double variance = total.variance + pow(MIN(timed->lost_ns, ready_ns), 2);
    return (Estimate){log1p(total.value / count), variance / pow(total.value + count, 2),
                      total.freedom};
}

static void add_timed(const Reading *reading, const char *subject, const char *name,
                      const Timed *timed) {
    int64_t count = timed->whole.count;
    if (!count)
        return;
    add_figure(reading, subject, name, FIGURE_TYPICAL, series_typical(&timed->whole), count);
    if (timed->lost_ns != 0)
        add_figure(reading, subject, name, FIGURE_CPU, series_typical(&timed->cpu), count);
    if (count >= TALLY_STRETCHES)
        add_figure(reading, subject, name, FIGURE_ELAPSED,
                   estimate_elapsed(reading->machine, timed), count);
    if (!series_is_long(&timed->whole))
        return;
    add_figure(reading, subject, name, FIGURE_TAIL, series_tail(&timed->whole), count);
    add_figure(reading, subject, name, FIGURE_MEAN, series_mean(&timed->cpu), count);
}

static void add_list(const Reading *reading, const char *subject, GArray *all,
                     const Catalog *catalog, List list) {
    for (Id id = 0; id < all->len; id++)
        add_timed(reading, subject, catalog_name(catalog, list, id), per_id(all, Timed, id));
}

static void add_jobs(const Reading *reading, const Catalog *catalog, const JobTracker *tracker) {
    for (Id id = 0; id < reading->jobs->len; id++) {
        Timed *timed = per_id(reading->jobs, Timed, id);
        if (!timed->whole.count || !job_tracker_counts(tracker, &timed->last))
            continue;
        const char *name = instance_name(catalog, &timed->last);
        add_timed(reading, catalog->jobs[timed->last.job].is_frame ? "frames" : "job", name, timed);
        g_hash_table_insert(reading->own_misses, (char *)name, &timed->own_misses);
    }
}

/* `own` may be null. Those that it lacks are taken to come in bursts. */
static Estimate estimate_count(double count, const Tally *own) {
    Estimate seen = own ? tally_total(own) : (Estimate){0};
    return (Estimate){.value = count,
                      .variance = seen.variance + USUAL_BURSTINESS * MAX(count - seen.value, 0)};
}

static void add_column(const Reading *reading, const char *subject, const Table *table,
                       const char *column, FigureKind kind) {
    const char *limit = strcmp(table->key, "jobs") ? "budget_ns" : "deadline_ns";
    for (size_t row = 0; row < table->row_count; row++) {
        double value = (double)table_cell(table, row, column)->value;
        const char *name = table_cell(table, row, "name")->text;
        const Tally *own =
            kind == FIGURE_MISSES ? g_hash_table_lookup(reading->own_misses, name) : NULL;
        if (!figure_is_count(kind))
            add_figure(reading, subject, name, kind, (Estimate){.value = log1p(value)}, 1);
        else if (kind != FIGURE_MISSES || table_cell(table, row, limit)->value)
            add_figure(reading, subject, name, kind, estimate_count(value, own),
                       table_cell(table, row, "count")->value);
    }
}

static void clear_timed(void *data) {
    Timed *timed = data;
    if (timed->whole.values) {
        g_array_unref(timed->whole.values);
        g_array_unref(timed->cpu.values);
    }
}

static GArray *timed_per_id(void) {
    GArray *array = per_id_new(Timed);
    g_array_set_clear_func(array, clear_timed);
    return array;
}

bool comparison_add_run(Comparison *comparison, Side side, Trace *trace, const Budgets *budgets) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) spans = timed_per_id();
    g_autoptr(GArray) async_spans = timed_per_id();
    g_autoptr(GArray) interrupts = timed_per_id();
    g_autoptr(GArray) jobs = timed_per_id();
    g_autoptr(GHashTable) own_misses = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    Reading reading = {comparison,  side,       machine, random,     spans,
                       async_spans, interrupts, jobs,    own_misses, .thread_series = {0}};
    g_autoptr(JobTracker) tracker = job_tracker_start(machine, budgets, take_instance, &reading);
    g_autoptr(GPtrArray) needs = check_needs(NULL);
    g_ptr_array_add(needs, (Analysis *)&stack_analysis);
    g_ptr_array_add(needs, (Analysis *)&heap_analysis);
    ReportOptions options = {.budgets = budgets, .tracker = tracker, .only = needs};
    g_autoptr(Report) analyses = report_start(machine, &options);
    machine_observe(machine, (Observer){.data = &reading,
                                        .ignores_args = true,
                                        .on_spans = take_spans,
                                        .on_async_span = take_async_span,
                                        .on_interrupt = take_interrupt});
    machine_run(machine, trace);
    job_tracker_finish(tracker, machine);
    g_autoptr(Document) report = report_tabulate(analyses);
    comparison->runs[side]++;
    if (!comparison->shortfall)
        comparison->shortfall = report_shortfall(report, trace->catalog);
    add_jobs(&reading, trace->catalog, tracker);
    add_list(&reading, "span", spans, trace->catalog, LIST_LABELS);
    add_list(&reading, "async span", async_spans, trace->catalog, LIST_LABELS);
    add_list(&reading, "interrupt", interrupts, trace->catalog, LIST_CONTEXTS);
    add_column(&reading, "job", document_find(report, "jobs"), "misses", FIGURE_MISSES);
    add_column(&reading, "frames", document_find(report, "frame_sets"), "misses", FIGURE_MISSES);
    add_column(&reading, "frames", document_find(report, "frame_sets"), "hitches", FIGURE_HITCHES);
    add_column(&reading, "stack", document_find(report, "stacks"), "used_bytes", FIGURE_BYTES);
    add_column(&reading, "heap", document_find(report, "heaps"), "peak_bytes", FIGURE_BYTES);
    id_map_clear(&reading.thread_series);
    return machine->is_started;
}
