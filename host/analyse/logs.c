/* How many logs each format gave, with the first as an example. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"
#include "trace/log_text.h"

typedef struct {
    int64_t count[LOG_LEVELS], first_at[LOG_LEVELS];
    char *first_text[LOG_LEVELS];
} Logs;

static void add_log(void *all, const Machine *machine, const Event *event) {
    Logs *logs = per_id(all, Logs, event->id);
    LogLevel level = MIN(event->detail, LOG_LEVEL_ERROR);
    if (logs->count[level]++)
        return;
    GString *text = g_string_new(NULL);
    log_append_text(text, machine->catalog->labels[event->id].name, event->args);
    logs->first_text[level] = g_strchomp(g_string_free(text, false));
    logs->first_at[level] = event->time;
}

static void clear_logs(void *logs) {
    for (int level = 0; level < LOG_LEVELS; level++)
        g_free(((Logs *)logs)->first_text[level]);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = per_id_new(Logs);
    g_array_set_clear_func(all, clear_logs);
    machine_observe(machine, (Observer){.data = all,
                                        .kinds = KIND_BIT(EVENT_LOG),
                                        .ignores_args = true,
                                        .on_event = add_log});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column total_columns[] = {{"info", "info", CELL_COUNT},
                                           {"warning", "warnings", CELL_COUNT},
                                           {"error", "errors", CELL_COUNT},
                                           {0}};
    static const Column columns[] = {{"level", "level", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {"first_at_ns", "first at", CELL_MOMENT},
                                     {"first", "first message", CELL_TEXT},
                                     {"format", NULL, CELL_TEXT},
                                     SOURCE_COLUMNS,
                                     {0}};
    static const Tone tones[LOG_LEVELS] = {TONE_PLAIN, TONE_WARNING, TONE_BAD};
    GArray *all = data;
    Table *totals =
        document_record(document, "log_totals", all->len ? "Logs" : NULL, total_columns);
    Table *table = document_table(document, "logs", "", columns);
    int64_t counts[LOG_LEVELS] = {0};
    for (int level = LOG_LEVELS; level--;) {
        for (Id id = 0; id < all->len; id++) {
            const Logs *logs = per_id(all, Logs, id);
            const Label *label = &machine->catalog->labels[id];
            counts[level] += logs->count[level];
            if (logs->count[level])
                TABLE_ROW(
                    table,
                    cell_toned(tones[level], cell_text(event_shapes[EVENT_LOG].details[level])),
                    cell_int(logs->count[level]), cell_int(logs->first_at[level]),
                    cell_text(logs->first_text[level]), cell_text(label->name),
                    SOURCE_CELLS(label));
        }
    }
    TABLE_ROW(totals, cell_int(counts[LOG_LEVEL_INFO]), cell_int(counts[LOG_LEVEL_WARNING]),
              cell_int(counts[LOG_LEVEL_ERROR]));
}

const Analysis log_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
