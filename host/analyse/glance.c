/* The figures are the report's own: a load is the difference between two reports. */
#include "analyse/glance.h"

#include "analyse/figures.h"
#include "analyse/report.h"
#include "analyse/ticks.h"
#include "base/per_id.h"
#include "trace/log_text.h"

enum {
    LOAD_WINDOW_NS = 1000000000,
    MOST_EARLIER_REPORTS = 16,
    LATEST_LOGS = 5
};

typedef struct {
    bool is_counted; /* the kernel tells its count; else tick interrupts are counted */
    int64_t count;
} Ticks;

struct Glance {
    const Machine *machine;
    Report *report;
    GQueue earlier; /* Documents, oldest first */
    GArray *ticks;  /* by lane */
    GArray *jobs;   /* int64_t by context: how often it has run until it had to wait */
    Batch logs;     /* the latest are at the end */
};

static void keep_log(Glance *glance, const Event *event) {
    if (glance->logs.count == BATCH_EVENTS) {
        Batch latest = {0};
        for (size_t i = BATCH_EVENTS - LATEST_LOGS; i < BATCH_EVENTS; i++)
            batch_add_copy(&latest, &glance->logs.events[i]);
        batch_clear(&glance->logs);
        glance->logs = latest;
    }
    batch_add_copy(&glance->logs, event);
}

static void note_event(void *data, const Machine *machine, const Event *event) {
    Glance *glance = data;
    Ticks *ticks = per_id(glance->ticks, Ticks, event->lane);
    Arg arg;
    if (event->kind == EVENT_LOG)
        keep_log(glance, event);
    else if (event->kind == EVENT_ISR_ENTER)
        ticks->count += !ticks->is_counted && is_tick_interrupt(machine->catalog, event->id);
    else if (is_tick_record(machine->catalog, event) && args_find(event->args, "count", &arg))
        *ticks = (Ticks){true, arg.value};
}

static void count_job(void *data, G_GNUC_UNUSED const Machine *machine, Id context,
                      const Status *before, const Status *after) {
    *per_id(((Glance *)data)->jobs, int64_t, context) +=
        before->state == STATE_RUNNING && after->state == STATE_BLOCKED;
}

Glance *glance_start(Machine *machine, const ReportOptions *options) {
    Glance *glance = g_new(Glance, 1);
    *glance = (Glance){.machine = machine,
                       .report = report_start(machine, options),
                       .ticks = per_id_new(Ticks),
                       .jobs = per_id_new(int64_t)};
    machine_observe(machine, (Observer){.data = glance,
                                        .kinds = KIND_BIT(EVENT_LOG) | KIND_BIT(EVENT_META) |
                                                 KIND_BIT(EVENT_ISR_ENTER),
                                        .on_event = note_event,
                                        .on_state = count_job});
    return glance;
}

void glance_free(Glance *glance) {
    if (!glance)
        return;
    report_free(glance->report);
    g_queue_clear_full(&glance->earlier, (GDestroyNotify)document_free);
    g_array_unref(glance->ticks);
    g_array_unref(glance->jobs);
    batch_clear(&glance->logs);
    g_free(glance);
}

static int64_t total(const Document *report, const char *key) {
    return report ? table_cell(document_find(report, ""), 0, key)->value : 0;
}

static int64_t core_ns(const Document *report, size_t row, const char *key) {
    const Table *cores = report ? document_find(report, "cores") : NULL;
    return cores && row < cores->row_count ? table_cell(cores, row, key)->value : 0;
}

static int64_t busy_ns(const Document *report, size_t row) {
    return core_ns(report, row, "task_ns") + core_ns(report, row, "isr_ns") +
           core_ns(report, row, "scheduler_ns");
}

static const char *running_name(const Machine *machine, const LaneState *lane) {
    if (lane->task)
        return machine->catalog->contexts[lane->task].name;
    return lane->idle_activity == ACTIVITY_SCHEDULER ? "(scheduler)" : "(not known)";
}

/* Returns the time for which the cores were watched, of which a task's load is a share. */
static int64_t add_cores(Glance *glance, const Document *now, const Document *before,
                         Document *document) {
    static const Column columns[] = {{"name", "core", CELL_TEXT},
                                     {"running", "running", CELL_TEXT},
                                     {"tick", "tick", CELL_COUNT},
                                     {"load", "load", CELL_BAR},
                                     {0}};
    const Machine *machine = glance->machine;
    Table *table = document_table(document, "cores", "", columns);
    int64_t watched = 0;
    for (Id id = 1; id < machine->lane_count; id++) {
        if (!machine->lanes[id].is_core)
            continue;
        size_t row = table->row_count;
        int64_t busy = busy_ns(now, row) - busy_ns(before, row);
        int64_t idle = core_ns(now, row, "idle_ns") - core_ns(before, row, "idle_ns");
        bool is_known = table_cell(document_find(now, "cores"), row, "load")->content;
        int64_t ticks = per_id(glance->ticks, Ticks, id)->count;
        TABLE_ROW(table, cell_text(machine->catalog->lanes[id].name),
                  cell_text(running_name(machine, &machine->lanes[id])),
                  cell_if(ticks, cell_int(ticks)),
                  cell_if(is_known, cell_share(busy, busy + idle)));
        watched = MAX(watched, is_known ? busy + idle : 0);
    }
    return watched ? watched : total(now, "duration_ns") - total(before, "duration_ns");
}

/* All the contexts of one name, so that a task keeps its row through resets. */
typedef struct {
    Cell kind, priority, stack, fill;
    int64_t run_ns, runs, jobs;
} Row;

static Row *row_named(GHashTable *rows, const char *name) {
    if (!g_hash_table_contains(rows, name))
        g_hash_table_insert(rows, (void *)name, g_new0(Row, 1));
    return g_hash_table_lookup(rows, name);
}

static void sum_contexts(GHashTable *rows, const Document *report, int sign) {
    const Table *contexts = report ? document_find(report, "contexts") : NULL;
    for (size_t i = 0; contexts && i < contexts->row_count; i++) {
        Row *row = row_named(rows, table_cell(contexts, i, "name")->text);
        row->run_ns += sign * table_cell(contexts, i, "run_ns")->value;
        if (sign < 0)
            continue;
        row->runs += table_cell(contexts, i, "runs")->value;
        row->kind = *table_cell(contexts, i, "kind");
        row->priority = *table_cell(contexts, i, "priority");
    }
}

static void add_contexts(Glance *glance, const Document *now, const Document *before,
                         int64_t watched_ns, Document *document) {
    static const Column columns[] = {
        {"name", "task", CELL_TEXT},           {"kind", "kind", CELL_TEXT},
        {"priority", "priority", CELL_NUMBER}, {"load", "load", CELL_BAR},
        {"run_ns", NULL, CELL_TIME},           {"runs", "runs", CELL_COUNT},
        {"jobs", "jobs", CELL_COUNT},          {"stack_bytes", "stack", CELL_BYTES},
        {"stack_fill", "full", CELL_SHARE},    {0}};
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    sum_contexts(rows, now, 1);
    sum_contexts(rows, before, -1);
    for (Id id = 1; id < glance->jobs->len; id++)
        row_named(rows, glance->machine->catalog->contexts[id].name)->jobs +=
            *per_id(glance->jobs, int64_t, id);
    const Table *stacks = document_find(now, "stacks");
    for (size_t i = 0; i < stacks->row_count; i++) {
        Row *row = row_named(rows, table_cell(stacks, i, "name")->text);
        row->stack = *table_cell(stacks, i, "used_bytes");
        row->fill = cell_toned(table_cell(stacks, i, "headroom_bytes")->tone,
                               *table_cell(stacks, i, "fill"));
    }
    Table *table = document_table(document, "contexts", "", columns);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(rows), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const Row *row = row_named(rows, name->data);
        if (row->kind.content)
            TABLE_ROW(table, cell_text(name->data), row->kind, row->priority,
                      cell_share(CLAMP(row->run_ns, 0, watched_ns), watched_ns),
                      cell_int(row->run_ns), cell_int(row->runs),
                      cell_if(row->jobs, cell_int(row->jobs)), row->stack, row->fill);
    }
    table_sort(table, "run_ns");
}

/* The columns name those of the report's table. */
static void add_part(const Document *report, const char *key, const Column *columns,
                     Document *document) {
    const Table *whole = document_find(report, key);
    Table *part = document_table(document, key, "", columns);
    g_autofree Cell *cells = g_new(Cell, part->column_count);
    for (size_t row = 0; row < whole->row_count; row++) {
        for (size_t i = 0; i < part->column_count; i++)
            cells[i] = *table_cell(whole, row, columns[i].key);
        table_add_row(part, cells, part->column_count);
    }
}

static void add_logs(const Glance *glance, Document *document) {
    static const Column columns[] = {{"time_ns", "time", CELL_MOMENT},
                                     {"level", NULL, CELL_TEXT},
                                     {"text", "log", CELL_TEXT},
                                     {0}};
    static const Tone tones[LOG_LEVELS] = {TONE_PLAIN, TONE_WARNING, TONE_BAD};
    Table *table = document_table(document, "logs", "", columns);
    for (size_t i = MAX(glance->logs.count, LATEST_LOGS) - LATEST_LOGS; i < glance->logs.count;
         i++) {
        const Event *log = &glance->logs.events[i];
        g_autoptr(GString) text = g_string_new(NULL);
        log_append_text(text, glance->machine->catalog->labels[log->id].name, log->args);
        TABLE_ROW(
            table, cell_int(log->time), cell_text(event_detail_name(log)),
            cell_toned(tones[MIN(log->detail, LOG_LEVEL_ERROR)], cell_text(g_strchomp(text->str))));
    }
}

static void forget_old_reports(Glance *glance, const Document *now) {
    for (GQueue *earlier = &glance->earlier;
         earlier->length > MOST_EARLIER_REPORTS ||
         (earlier->length > 1 &&
          total(now, "duration_ns") - total(earlier->head->next->data, "duration_ns") >=
              LOAD_WINDOW_NS);)
        document_free(g_queue_pop_head(earlier));
}

void glance_tabulate(Glance *glance, Document *document) {
    static const Column totals[] = {{"duration_ns", "time", CELL_TIME},
                                    {"events", "events", CELL_COUNT},
                                    {"lost_events", "lost", CELL_COUNT},
                                    {"gaps", "gaps", CELL_COUNT},
                                    {0}};
    static const Column jobs[] = {{"name", "job", CELL_TEXT},
                                  {"count", "count", CELL_COUNT},
                                  {"misses", "misses", CELL_COUNT},
                                  {"response_max_ns", "worst", CELL_TIME},
                                  {0}};
    static const Column whole_run[] = {{"name", "by the target", CELL_TEXT},
                                       {"count", "count", CELL_COUNT},
                                       {"misses", "misses", CELL_COUNT},
                                       {"response_max_ns", "worst", CELL_TIME},
                                       {0}};
    static const Column counters[] = {{"name", "value", CELL_TEXT},
                                      {"last", "now", CELL_REAL},
                                      {"min", "min", CELL_REAL},
                                      {"max", "max", CELL_REAL},
                                      {0}};
    Document *now = report_tabulate(glance->report);
    forget_old_reports(glance, now);
    const Document *before = g_queue_peek_head(&glance->earlier);
    const Table *sums = document_find(now, "");
    Cell lost = *table_cell(sums, 0, "lost_events"), gaps = *table_cell(sums, 0, "gaps");
    for (Id id = 1; id < glance->machine->lane_count; id++) { /* a report counts a gap at its end */
        const LaneState *lane = &glance->machine->lanes[id];
        if (lane->is_seen && !lane->is_open && lane->gap.events) {
            lost = cell_toned(TONE_BAD, cell_int(sum_ns(lost.value, lane->gap.events)));
            gaps.value++;
        }
    }
    TABLE_ROW(document_record(document, "", "", totals), *table_cell(sums, 0, "duration_ns"),
              *table_cell(sums, 0, "events"), lost, gaps);
    add_contexts(glance, now, before, add_cores(glance, now, before, document), document);
    add_part(now, "jobs", jobs, document);
    if (gaps.value)
        add_part(now, "whole_run", whole_run, document);
    add_part(now, "counters", counters, document);
    add_logs(glance, document);
    /* While the trace stands still, so do the loads. */
    if (total(now, "duration_ns") > total(g_queue_peek_tail(&glance->earlier), "duration_ns"))
        g_queue_push_tail(&glance->earlier, now);
    else
        document_free(now);
}
