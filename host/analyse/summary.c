/* The trace as a whole: its length, what was lost, and what did not fit together. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

#include <string.h>

typedef struct {
    int64_t gaps, events, ns, first_at;
} Loss;

typedef struct {
    Loss by_cause[LOSS_CAUSES];
} LaneLoss;

static void count_gap(void *losses, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    Loss *loss = &per_id(losses, LaneLoss, gap->lane)->by_cause[gap->cause];
    if (!loss->gaps++)
        loss->first_at = gap->begin;
    loss->events = sum_ns(loss->events, gap->events);
    loss->ns += gap->end - gap->begin;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *losses = per_id_new(LaneLoss);
    machine_observe(machine, (Observer){.data = losses, .on_gap = count_gap});
    return losses;
}

/* What was left out on purpose is no loss. */
static Loss total_loss(GArray *losses) {
    Loss total = {0};
    for (Id lane = 0; lane < losses->len; lane++) {
        for (int cause = 0; cause < LOSS_CAUSES; cause++) {
            const Loss *loss = &per_id(losses, LaneLoss, lane)->by_cause[cause];
            total.gaps += cause == LOSS_NOT_KEPT ? 0 : loss->gaps;
            total.events = sum_ns(total.events, cause == LOSS_NOT_KEPT ? 0 : loss->events);
        }
    }
    return total;
}

static void add_totals(const Machine *machine, Loss lost, Document *document) {
    static const Column columns[] = {{"start_ns", NULL, CELL_MOMENT},
                                     {"duration_ns", "duration", CELL_TIME},
                                     {"events", "events", CELL_COUNT},
                                     {"lost_events", "lost", CELL_COUNT},
                                     {"gaps", NULL, CELL_COUNT},
                                     {"damaged", NULL, CELL_BOOL},
                                     {NULL, "", CELL_TEXT},
                                     {0}};
    const Catalog *catalog = machine->catalog;
    TABLE_ROW(document_record(document, "", "", columns), cell_int(machine->start),
              cell_int(machine->now - machine->start), cell_int(machine->events),
              cell_toned(lost.gaps ? TONE_BAD : TONE_PLAIN, cell_int(lost.events)),
              cell_int(lost.gaps), cell_int(catalog->is_damaged),
              cell_text(catalog_fact(catalog, "format")));
}

static void add_facts(const Catalog *catalog, Document *document) {
    static const Column fact_columns[] = {
        {"name", NULL, CELL_TEXT}, {"value", NULL, CELL_TEXT}, {0}};
    static const Column problem_columns[] = {{"message", NULL, CELL_TEXT}, {0}};
    Table *facts = document_table(document, "facts", NULL, fact_columns);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < catalog->facts->len; i++) {
        const Fact *fact = &g_array_index(catalog->facts, Fact, i);
        TABLE_ROW(facts, cell_text(fact->key), cell_text(fact->value));
        if (strcmp(fact->key, "format") != 0)
            g_string_append_printf(line, "%s%s: %s", line->len ? "; " : "", fact->key, fact->value);
    }
    if (line->len)
        document_paragraph(document, NULL, TONE_PLAIN, "%s", line->str);
    Table *problems = document_table(document, "problems", NULL, problem_columns);
    for (guint i = 0; i < catalog->problems->len; i++)
        TABLE_ROW(problems, cell_text(catalog->problems->pdata[i]));
}

static void add_losses(GArray *losses, const Catalog *catalog, Document *document) {
    static const Column columns[] = {{"lane", "where", CELL_TEXT},
                                     {"cause", "cause", CELL_TEXT},
                                     {"gaps", "gaps", CELL_COUNT},
                                     {"events", "events", CELL_COUNT},
                                     {"unknown_ns", "unknown for", CELL_TIME},
                                     {"first_at_ns", "first at", CELL_MOMENT},
                                     {0}};
    Table *table = document_table(document, "loss", "Gaps", columns);
    for (Id lane = 0; lane < losses->len; lane++) {
        for (int cause = 0; cause < LOSS_CAUSES; cause++) {
            const Loss *loss = &per_id(losses, LaneLoss, lane)->by_cause[cause];
            if (loss->gaps)
                TABLE_ROW(table, cell_text(catalog_name(catalog, LIST_LANES, lane)),
                          cell_text(event_shapes[EVENT_LOST].details[cause]), cell_int(loss->gaps),
                          cell_if(loss->events, cell_int(loss->events)), cell_int(loss->ns),
                          cell_int(loss->first_at));
        }
    }
    table_sort(table, "unknown_ns");
}

static void add_unmatched(Table *table, const Catalog *catalog, const char *what,
                          const Unmatched *unmatched) {
    if (unmatched->count)
        TABLE_ROW(table, cell_text(what), cell_int(unmatched->count),
                  cell_int(unmatched->first_time),
                  cell_text(unmatched->first_context
                                ? catalog->contexts[unmatched->first_context].name
                                : catalog_name(catalog, LIST_LANES, unmatched->first_lane)));
}

static void tabulate(void *losses, const Machine *machine, Document *document) {
    static const Column unmatched_columns[] = {{"name", "what", CELL_TEXT},
                                               {"count", "count", CELL_COUNT},
                                               {"first_at_ns", "first at", CELL_MOMENT},
                                               {"first_in", "in", CELL_TEXT},
                                               {0}};
    Loss lost = total_loss(losses);
    add_totals(machine, lost, document);
    add_facts(machine->catalog, document);
    add_losses(losses, machine->catalog, document);
    if (lost.gaps)
        document_paragraph(document, NULL, TONE_WARNING,
                           "Whatever a gap cut is left out of the figures below. Counts and totals "
                           "are therefore lower bounds, and a longer maximum may lie in a gap.");
    else if (document_find(document, "loss")->row_count)
        document_paragraph(document, NULL, TONE_WARNING,
                           "Only part of the run was kept, as when a ring wraps. Counts, peaks and "
                           "maxima are of that part, unless the target kept them itself.");
    Table *unmatched =
        document_table(document, "unmatched", "Unmatched, and left out", unmatched_columns);
    add_unmatched(unmatched, machine->catalog, "span end with no begin", &machine->unmatched_ends);
    add_unmatched(unmatched, machine->catalog, "interrupt exit with no entry",
                  &machine->unmatched_exits);
}

const Analysis summary_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
