/* A first budgets file, from the report of a good run. */
#include "analyse/check/check.h"

#include <math.h>

typedef struct {
    const Document *report;
    double headroom;
    Output *output;
    bool has_threads;
} Writer;

/* Rounded up to two significant digits. */
static int64_t with_headroom(const Writer *writer, double value) {
    value = MIN(value * (1 + writer->headroom), 0x1p60);
    double step = value < 100 ? 1 : pow(10, floor(log10(value)) - 1);
    return (int64_t)ceil(value / step) * (int64_t)step;
}

static void put_time(Output *output, const char *key, int64_t ns) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int unit = 0;
    for (int64_t rest = ns; unit < 3 && rest >= 1000; rest /= 1000)
        unit++;
    char digits[TEXT_NUMBER_SIZE];
    const char *end = text_put_fixed(digits, ns, unit * 3);
    while (unit && end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    output_printf(output, "%s = %.*s%s\n", key, (int)(end - digits), digits, units[unit]);
}

static void put_limit(const Writer *writer, const Measure *measure, double value) {
    if (measure->type == CELL_TIME)
        put_time(writer->output, measure->key, with_headroom(writer, value));
    else if (measure->type == CELL_SHARE)
        output_printf(writer->output, "%s = %d%%\n", measure->key,
                      (int)MIN(with_headroom(writer, value * 100), 100));
    else
        output_printf(writer->output, "%s = %" G_GINT64_FORMAT "\n", measure->key,
                      with_headroom(writer, value));
}

/* A character that would not be read back becomes a wildcard. */
static void put_heading(Output *output, const Subject *subject, const char *name) {
    bool says_core =
        subject == &subjects[SUBJECT_CORE] && g_regex_match_simple("^core [0-9]", name, 0, 0);
    g_autofree char *safe = g_strdup(name + (says_core ? strlen("core ") : 0));
    for (char *at = safe; *at; at++) {
        bool is_at_edge = at == safe || !at[1];
        if (g_ascii_iscntrl(*at) || (is_at_edge && strchr(" \"'", *at)) ||
            (strchr(";#", *at) && memchr(safe, ']', (size_t)(at - safe))))
            *at = '?';
    }
    output_printf(output, "\n[%s %s]\n", subject->name, safe);
}

/* A term that the contract states is kept as it is. */
static void put_term(const Writer *writer, const char *key, double stated, double worst) {
    if (stated > 0 || worst > 0)
        put_time(writer->output, key, stated > 0 ? (int64_t)stated : with_headroom(writer, worst));
}

/* For each name, the largest figure in a column: several tasks may have one name. */
static GHashTable *largest_by_name(const Writer *writer, const Subject *subject, const char *key,
                                   const char *column) {
    GHashTable *largest = g_hash_table_new(g_str_hash, g_str_equal);
    const Table *table = document_find(writer->report, key);
    for (size_t row = 0; table && row < table->row_count; row++) {
        char *name = (char *)table_cell(table, row, "name")->text;
        const Cell *cell = table_cell(table, row, column);
        const Cell *known = g_hash_table_lookup(largest, name);
        if (cell->content != HOLDS_NOTHING && subject_owns_row(subject, table, row) &&
            (!known || cell_number(cell) > cell_number(known)))
            g_hash_table_insert(largest, name, (Cell *)cell);
    }
    return largest;
}

static double figure_of(GHashTable *figures, const char *name) {
    const Cell *cell = g_hash_table_lookup(figures, name);
    return cell ? cell_number(cell) : 0;
}

static GList *sorted_names(GHashTable *figures) {
    return g_list_sort(g_hash_table_get_keys(figures), (GCompareFunc)strcmp);
}

static void put_jobs(const Writer *writer) {
    enum {
        RESPONSE,
        NET,
        PERIOD,
        DEADLINE,
        BUDGET,
        FIGURES
    };
    static const char *const keys[FIGURES] = {"longest_seen_ns", "net_max_ns", "period_ns",
                                              "deadline_ns", "budget_ns"};
    const Subject *subject = &subjects[SUBJECT_JOB];
    GHashTable *figures[FIGURES];
    for (int i = 0; i < FIGURES; i++)
        figures[i] = largest_by_name(writer, subject, subject->table, keys[i]);
    g_autoptr(GList) names = sorted_names(figures[NET]);
    for (const GList *link = names; link; link = link->next) {
        const char *name = link->data;
        put_heading(writer->output, subject, name);
        put_term(writer, "period", figure_of(figures[PERIOD], name), 0);
        put_term(writer, "deadline", figure_of(figures[DEADLINE], name),
                 figure_of(figures[RESPONSE], name));
        put_term(writer, "budget", figure_of(figures[BUDGET], name), figure_of(figures[NET], name));
    }
    for (int i = 0; i < FIGURES; i++)
        g_hash_table_unref(figures[i]);
}

/* A general-purpose kernel may stall a thread for any time, so no later run would keep to a max. */
static const Measure *suggested_for(const Writer *writer, const Measure *measure) {
    if (writer->has_threads && !strcmp(measure->key, "max"))
        while (strcmp(measure->key, "p95") != 0)
            measure++;
    return measure;
}

static void put_subject(const Writer *writer, const Subject *subject) {
    g_autoptr(GPtrArray) measures = g_ptr_array_new();
    g_autoptr(GPtrArray) figures =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (const Measure *each = subject->measures; each->key; each++) {
        if (!each->is_suggested)
            continue;
        const Measure *measure = suggested_for(writer, each);
        g_ptr_array_add(measures, (Measure *)measure);
        const char *column =
            measure_includes_unfinished(subject, measure) ? "longest_seen_ns" : measure->column;
        g_ptr_array_add(figures,
                        largest_by_name(writer, subject, measure_table(subject, measure), column));
    }
    g_autoptr(GList) names = sorted_names(figures->pdata[0]);
    for (const GList *link = names; link; link = link->next) {
        if (!*(const char *)link->data) /* its heading would stand for every name */
            continue;
        put_heading(writer->output, subject, link->data);
        for (guint i = 0; i < measures->len; i++)
            put_limit(writer, measures->pdata[i], figure_of(figures->pdata[i], link->data));
    }
}

void budgets_suggest(const Document *report, double headroom, Output *output) {
    Writer writer = {report, headroom, output, false};
    const Table *contexts = document_find(report, subjects[SUBJECT_TASK].table);
    for (size_t row = 0; row < contexts->row_count; row++)
        writer.has_threads |=
            !strcmp(table_cell(contexts, row, "kind")->text, context_kind_names[CONTEXT_THREAD]);
    output_printf(output,
                  "# Timing budgets for 'tickscope check': a good run's figures, plus %g%%.\n"
                  "# Put real requirements in their place, and delete what does not matter.\n",
                  headroom * 100);
    put_jobs(&writer);
    for (int subject = SUBJECT_JOB + 1; subject < SUBJECTS; subject++)
        put_subject(&writer, &subjects[subject]);
}
