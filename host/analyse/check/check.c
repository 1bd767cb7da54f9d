#include "analyse/check/check.h"

#include "analyse/check/row_index.h"
#include "analyse/jobs/tracker.h"
#include "base/error.h"
#include "base/spelling.h"
#include "base/units.h"

#include <string.h>

const char *const verdict_names[VERDICTS] = {"pass", "inconclusive", "fail"};
static const Tone verdict_tones[VERDICTS] = {TONE_GOOD, TONE_WARNING, TONE_BAD};

/* clang-format off */
static const Column columns[] = {
    {"result", "result", CELL_TEXT}, {"kind", NULL, CELL_TEXT}, {"name", NULL, CELL_TEXT},
    {"subject", "what", CELL_TEXT}, {"key", "check", CELL_TEXT},
    {"limit", NULL, CELL_REAL}, {"measured", NULL, CELL_REAL},
    {"limit_text", "limit", CELL_COUNT}, {"measured_text", "measured", CELL_COUNT},
    {"note", "", CELL_TEXT}, {"line", NULL, CELL_NUMBER}, {"severity", NULL, CELL_NUMBER}, {0}};
/* clang-format on */

typedef struct {
    const Document *report;
    const Catalog *catalog;
    const Budgets *budgets;
    char *shortfall;
    Table *table;
    RowIndex *index;
    GHashTable *judged_jobs; /* the names of those that have a check */
    int64_t counts[VERDICTS];
} Checker;

typedef struct {
    const Subject *subject;
    const char *name;
    Limit limit;
    Cell measured;
    const char *note; /* with nothing measured, why; else in place of the margin */
    bool is_breached; /* whatever was measured */
    bool is_whole;    /* the figure covers the whole run, though the trace does not */
    bool is_partial;  /* the reverse, unless it is also whole */
} Check;

static char *text_of(CellType type, const Cell *cell) {
    GString *text = g_string_new(NULL);
    cell_append_text(text, type, cell);
    return g_string_free(text, FALSE);
}

/* How far the figure is beyond its limit, in the figure's own form. */
static Cell excess_of(const Check *check) {
    const Cell *limit = &check->limit.value;
    int sign = check->limit.measure->sense == LIMIT_FLOOR ? -1 : 1;
    if (limit->content == HOLDS_INTEGER && check->measured.content == HOLDS_INTEGER)
        return cell_int(sign * (check->measured.value - limit->value));
    return cell_real(sign * (cell_number(&check->measured) - cell_number(limit)));
}

static Verdict judge(const Checker *checker, const Check *check) {
    Cell excess = excess_of(check);
    bool is_sure = (!checker->shortfall && !check->is_partial) || check->is_whole;
    if (check->is_breached)
        return VERDICT_FAIL;
    if (check->measured.content == HOLDS_NOTHING)
        return VERDICT_INCONCLUSIVE;
    if (cell_number(&excess) > 0 && (is_sure || check->limit.measure->sense == LIMIT_PEAK))
        return VERDICT_FAIL;
    return is_sure ? VERDICT_PASS : VERDICT_INCONCLUSIVE;
}

static char *note_on(const Check *check, Verdict verdict) {
    const Measure *measure = check->limit.measure;
    double limit = cell_number(&check->limit.value);
    Cell excess = excess_of(check);
    if (check->note)
        return g_strdup(check->note);
    if (verdict == VERDICT_INCONCLUSIVE)
        return g_strdup("of only part of the run");
    if (verdict == VERDICT_PASS)
        return limit > 0 && measure->type != CELL_COUNT
                   ? g_strdup_printf("%.0f%% to spare", ABS(cell_number(&excess)) / limit * 100)
                   : g_strdup("");
    g_autofree char *amount = text_of(measure->type, &excess);
    return g_strdup_printf("%s by %s", measure->sense == LIMIT_FLOOR ? "under" : "over", amount);
}

static void add_check(Checker *checker, const Check *check) {
    const Measure *measure = check->limit.measure;
    Verdict verdict = judge(checker, check);
    Tone tone = verdict_tones[verdict];
    bool is_plain = !strcmp(check->name, "*") ||
                    g_str_has_prefix(check->name, check->subject->name) ||
                    (check->subject == &subjects[SUBJECT_FRAMES] && !strcmp(check->name, "frame"));
    g_autofree char *subject = g_strjoin(" ", check->subject->name, check->name, NULL);
    g_autofree char *limit = text_of(measure->type, &check->limit.value);
    g_autofree char *measured = text_of(measure->type, &check->measured);
    g_autofree char *note = note_on(check, verdict);
    const char *plain =
        strlen(check->name) > strlen(check->subject->name) ? check->name : check->subject->name;
    TABLE_ROW(checker->table, cell_toned(tone, cell_text(verdict_names[verdict])),
              cell_text(check->subject->name), cell_text(check->name),
              cell_text(is_plain ? plain : subject), cell_text(measure->key), check->limit.value,
              check->measured, cell_text(limit),
              cell_toned(verdict ? tone : TONE_PLAIN, cell_text(measured)), cell_text(note),
              cell_if(check->limit.line, cell_int(check->limit.line)), cell_int(verdict));
    checker->counts[verdict]++;
    if (check->subject == &subjects[SUBJECT_JOB] || check->subject == &subjects[SUBJECT_FRAMES])
        g_hash_table_add(checker->judged_jobs, (char *)check->name);
}

/* Whether the name is that of anything, even of something that never ran. */
static bool is_in_catalog(const Catalog *catalog, const char *name) {
    for (List list = LIST_LABELS; list <= LIST_OBJECTS; list++)
        for (Id id = 1; id < catalog->counts[list]; id++)
            if (!strcmp(catalog_name(catalog, list, id), name))
                return true;
    return false;
}

static bool check_spelling(const Checker *checker, const Budget *budget, GError **error) {
    const Table *table = document_find(checker->report, budget->subject->table);
    Spelling spelling = {.typed = budget->name};
    g_autoptr(GArray) rows = row_index_find(checker->index, table, budget);
    if (rows->len || strpbrk(budget->name, "*?") || is_in_catalog(checker->catalog, budget->name))
        return true;
    for (size_t row = 0; row < table->row_count; row++)
        spelling_offer(&spelling, table_cell(table, row, "name")->text);
    if (!spelling.best)
        return true;
    return error_set(error, "%s:%d: the trace has no %s called '%s'; did you mean '%s'?",
                     checker->budgets->path, budget->line, budget->subject->name, budget->name,
                     spelling.best);
}

static bool is_job_table(const Table *table) {
    return !strcmp(table->key, subjects[SUBJECT_JOB].table);
}

static int64_t figure(const Table *table, size_t row, const char *key) {
    return table_cell(table, row, key)->value;
}

static const Cell *deadline_of(const Table *table, size_t row) {
    return table_cell(table, row, is_job_table(table) ? "deadline_ns" : "budget_ns");
}

static bool keeps_its_deadline(const Checker *checker, const Table *jobs, size_t row) {
    const Catalog *catalog = checker->catalog;
    for (Id job = 1; job < catalog->counts[LIST_JOBS]; job++)
        if (!strcmp(catalog_name(catalog, LIST_JOBS, job), table_cell(jobs, row, "name")->text))
            return job_contract(catalog, NULL, job).deadline == deadline_of(jobs, row)->value;
    return false;
}

/* The target's own figures also cover what it chose not to keep. They do not excuse events that
 * were lost. */
static bool is_up_to_date(const Checker *checker, const Table *table, size_t row) {
    const Table *totals = document_find(checker->report, "");
    g_autofree char *failure = catalog_failure(checker->catalog);
    return !figure(table, row, "gap_follows") && !figure(totals, 0, "gaps") &&
           !figure(totals, 0, "damaged") && !failure;
}

/* The number of rows if there is none that may be used. */
static size_t whole_run_row(const Checker *checker, const Table *run, const char *job) {
    size_t row = catalog_fact(checker->catalog, FACT_SINCE) ? run->row_count : 0;
    while (row < run->row_count && strcmp(table_cell(run, row, "name")->text, job) != 0)
        row++;
    return row;
}

/* With no release marks, the target cannot see the part of a start delay that never varies. */
static int64_t unseen_delay(const Table *jobs, size_t row) {
    return is_job_table(jobs) && figure(jobs, row, "releases_implied")
               ? figure(jobs, row, "start_delay_min_ns")
               : 0;
}

static bool covers_the_run(const Checker *checker, const Table *run, size_t row) {
    return is_up_to_date(checker, run, row) && !figure(run, row, "stops_short");
}

/* The target's misses are of the deadline that it was built with. */
static bool add_whole_run(const Checker *checker, const Table *jobs, size_t row, Check *check) {
    const Table *run = document_find(checker->report, "whole_run");
    const char *column = check->limit.measure->column;
    column = strcmp(column, "max_ns") ? column : "response_max_ns";
    size_t at = whole_run_row(checker, run, check->name);
    if (at == run->row_count ||
        (strcmp(column, "count") != 0 && strcmp(column, "response_max_ns") != 0 &&
         (strcmp(column, "misses") != 0 || !keeps_its_deadline(checker, jobs, row))))
        return false;
    check->measured.value = MAX(check->measured.value, figure(run, at, column));
    int64_t longest = figure(run, at, "response_max_ns");
    int64_t most =
        strcmp(column, "misses") ? check->limit.value.value : deadline_of(jobs, row)->value;
    bool may_hide_breach =
        strcmp(column, "count") != 0 && longest <= most && longest + unseen_delay(jobs, row) > most;
    check->is_whole = covers_the_run(checker, run, at) && !may_hide_breach;
    if (checker->shortfall && may_hide_breach && check->measured.value <= check->limit.value.value)
        check->note = "add a release mark to be sure";
    else if (checker->shortfall && figure(run, at, "stops_short") &&
             check->measured.value <= check->limit.value.value)
        check->note = "it seems to have stopped";
    return figure(run, at, "count") > 0;
}

/* The target's figure that a job's cannot exceed, or null. No instance runs, or waits to start,
 * for longer than its response. */
static const char *whole_run_bound(const char *column) {
    static const char *const bounds[][2] = {{"response_p50_ns", "response_p50_at_most_ns"},
                                            {"response_p90_ns", "response_p99_at_most_ns"},
                                            {"response_p95_ns", "response_p99_at_most_ns"},
                                            {"response_p99_ns", "response_p99_at_most_ns"},
                                            {"response_p999_ns", "response_max_ns"},
                                            {"response_mean_ns", "response_max_ns"},
                                            {"net_max_ns", "response_max_ns"},
                                            {"start_delay_max_ns", "response_max_ns"}};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        if (!strcmp(bounds[i][0], column))
            return bounds[i][1];
    return NULL;
}

static bool is_bounded_by_whole_run(const Checker *checker, const Check *check, int64_t unseen_ns) {
    const char *column = whole_run_bound(check->limit.measure->column);
    const Table *run = document_find(checker->report, "whole_run");
    size_t row = column ? whole_run_row(checker, run, check->name) : run->row_count;
    return row < run->row_count && covers_the_run(checker, run, row) &&
           table_cell(run, row, column)->content != HOLDS_NOTHING &&
           MAX(figure(run, row, column) + unseen_ns, check->measured.value) <=
               check->limit.value.value;
}

static Check check_of_row(const Checker *checker, const Subject *subject, Limit limit,
                          const Table *table, size_t row) {
    Check check = {subject, table_cell(table, row, "name")->text, limit,
                   *table_cell(table, row, limit.measure->column), .note = NULL};
    if (check.measured.content == HOLDS_NOTHING)
        check.note = "the trace does not tell";
    bool is_heap_peak = !strcmp(limit.measure->column, "peak_bytes");
    check.is_partial = is_heap_peak && catalog_fact(checker->catalog, FACT_GAP_BEFORE);
    if (!strcmp(table->key, "stacks") || is_heap_peak)
        check.is_whole = is_up_to_date(checker, table, row);
    if (is_heap_peak && check.is_whole && (checker->shortfall || check.is_partial) &&
        check.measured.value <= limit.value.value &&
        figure(table, row, "mark_and_growth_bytes") > limit.value.value) {
        check.is_whole = false;
        check.note = "it has grown since the target's last mark";
    }
    if (measure_includes_unfinished(subject, limit.measure) && !limit.spares_the_unfinished)
        check.measured.value = MAX(check.measured.value, figure(table, row, "longest_seen_ns"));
    if (subject != &subjects[SUBJECT_JOB] && subject != &subjects[SUBJECT_FRAMES])
        return check;
    bool counts_misses = !strcmp(limit.measure->column, "misses");
    bool has_run = add_whole_run(checker, table, row, &check) || figure(table, row, "count");
    if (checker->shortfall && !check.note &&
        is_bounded_by_whole_run(
            checker, &check,
            strcmp(limit.measure->column, "net_max_ns") ? unseen_delay(table, row) : 0)) {
        check.is_whole = true;
        check.note = "in the whole run too";
    }
    if (!has_run && !(counts_misses && check.measured.value))
        check = (Check){subject, check.name, limit, .note = "no instance ran to its end"};
    else if (counts_misses && !deadline_of(table, row)->value)
        check = (Check){subject, check.name, limit, .note = "it has no deadline"};
    return check;
}

static size_t check_rows(Checker *checker, const Budget *budget, Limit limit, const char *key) {
    const Table *table = document_find(checker->report, key);
    g_autoptr(GArray) rows = row_index_find(checker->index, table, budget);
    for (guint i = 0; i < rows->len; i++) {
        Check check =
            check_of_row(checker, budget->subject, limit, table, g_array_index(rows, size_t, i));
        add_check(checker, &check);
    }
    return rows->len;
}

/* Of what has no row, because it never once ended. */
static size_t check_unended(Checker *checker, const Budget *budget, Limit limit) {
    const Table *table = document_find(checker->report, "never_ended");
    if (!table) /* no analysis that adds to it was needed */
        return 0;
    g_autoptr(GArray) rows = row_index_find(checker->index, table, budget);
    bool counts = !strcmp(limit.measure->key, "max_count");
    size_t found = 0;
    for (guint i = 0; i < rows->len; i++) {
        size_t row = g_array_index(rows, size_t, i);
        const char *name = table_cell(table, row, "name")->text;
        if (strcmp(table_cell(table, row, "kind")->text, budget->subject->name) != 0 ||
            limit.measure->table || (!counts && strcmp(name, budget->name) != 0))
            continue;
        Check check = {budget->subject, name, limit, .note = "it never ended"};
        const Cell *seen = table_cell(table, row, counts ? "count" : "longest_seen_ns");
        if (counts || (!strcmp(limit.measure->key, "max") && seen->value > limit.value.value))
            check.measured = *seen;
        add_check(checker, &check);
        found++;
    }
    return found;
}

static void check_limit(Checker *checker, const Budget *budget, Limit limit) {
    bool is_pattern = strpbrk(budget->name, "*?");
    /* It would always find the main loop, and workers that wait to the end. */
    limit.spares_the_unfinished = is_pattern && budget->subject == &subjects[SUBJECT_SPAN];
    size_t found =
        check_rows(checker, budget, limit, measure_table(budget->subject, limit.measure));
    if (budget->subject == &subjects[SUBJECT_SPAN])
        found += check_rows(checker, budget, limit, "async_spans");
    if (!found || is_pattern)
        found += check_unended(checker, budget, limit);
    if (!found && !strcmp(limit.measure->key, "max_count") && !limit.value.value)
        add_check(checker,
                  &(Check){budget->subject, budget->name, limit, cell_int(0), .note = NULL});
    else if (!found)
        add_check(checker, &(Check){budget->subject, budget->name, limit,
                                    .note = limit.measure->table ||
                                                    budget->subject == &subjects[SUBJECT_CORE]
                                                ? "the trace does not tell"
                                                : "it never appears in the trace"});
}

static bool allows_misses(const Checker *checker, const Check *check) {
    for (guint i = 0; checker->budgets && i < checker->budgets->sections->len; i++) {
        const Budget *budget = checker->budgets->sections->pdata[i];
        for (guint at = 0; at < budget->limits->len; at++)
            if (budget->subject == check->subject && budget_covers(budget, check->name) &&
                !strcmp(g_array_index(budget->limits, Limit, at).measure->key, "misses"))
                return true;
    }
    return false;
}

/* Of a job, or of a set of frames, whose deadline is called its budget. */
static void check_deadline(Checker *checker, const Subject *subject, size_t row) {
    static const Measure of_job = {"deadline", CELL_TIME, "response_max_ns", .sense = LIMIT_PEAK};
    static const Measure of_frames = {"budget", CELL_TIME, "max_ns", .sense = LIMIT_PEAK};
    static const Measure count = {"misses", CELL_COUNT, "misses", .sense = LIMIT_PEAK};
    const Table *table = document_find(checker->report, subject->table);
    Limit limit = {is_job_table(table) ? &of_job : &of_frames, *deadline_of(table, row), .line = 0};
    Check check = check_of_row(checker, subject, limit, table, row);
    int64_t misses =
        check_of_row(checker, subject, (Limit){.measure = &count}, table, row).measured.value;
    g_autofree char *note =
        g_strdup_printf("missed %s time%s", units_count(misses).text, misses == 1 ? "" : "s");
    if (misses) {
        check.measured = cell_int(MAX(check.measured.value, figure(table, row, "longest_miss_ns")));
        /* A miss with no response, such as a release that never came, has no figure. */
        check.measured = cell_if(check.measured.value > limit.value.value, check.measured);
        check.is_breached = true;
        check.note = note;
    }
    if (limit.value.value && !allows_misses(checker, &check))
        add_check(checker, &check);
}

static void check_contract(Checker *checker, const Table *jobs, size_t row) {
    static const Measure budget = {"budget", CELL_TIME, "net_max_ns", .sense = LIMIT_PEAK};
    static const Measure period = {"period", CELL_TIME, "release_to_release_max_ns",
                                   .sense = LIMIT_PEAK};
    const Subject *subject = &subjects[SUBJECT_JOB];
    check_deadline(checker, subject, row);
    Check check =
        check_of_row(checker, subject,
                     (Limit){&budget, *table_cell(jobs, row, "budget_ns"), .line = 0}, jobs, row);
    if (check.limit.value.value)
        add_check(checker, &check);
    /* A release so late that its period's deadline had passed is one that never came. */
    check =
        check_of_row(checker, subject,
                     (Limit){&period, *table_cell(jobs, row, "period_ns"), .line = 0}, jobs, row);
    check.note = "a release came late or never";
    if (check.limit.value.value &&
        check.measured.value > check.limit.value.value + figure(jobs, row, "deadline_ns"))
        add_check(checker, &check);
}

static bool is_judged(const Checker *checker, const Budget *job) {
    const Table *jobs = document_find(checker->report, job->subject->table);
    g_autoptr(GArray) rows = row_index_find(checker->index, jobs, job);
    const char *name =
        rows->len ? table_cell(jobs, g_array_index(rows, size_t, 0), "name")->text : job->name;
    return g_hash_table_contains(checker->judged_jobs, name);
}

/* A section with nothing else to check still asks that its subject appears. */
static void check_section(Checker *checker, const Budget *budget) {
    static const Measure appears = {"appears", CELL_COUNT, "count", .sense = LIMIT_FLOOR};
    for (guint i = 0; i < budget->limits->len; i++)
        check_limit(checker, budget, g_array_index(budget->limits, Limit, i));
    const Table *table = document_find(checker->report, budget->subject->table);
    if ((is_job_table(table) || budget->contract.deadline) && !is_judged(checker, budget))
        check_limit(checker, budget, (Limit){&appears, cell_int(1), .line = budget->line});
}

char *report_shortfall(const Document *report, const Catalog *catalog) {
    const Table *totals = document_find(report, "");
    const Table *gaps = document_find(report, "loss");
    int64_t lost = figure(totals, 0, "lost_events");
    g_autofree char *failure = catalog_failure(catalog);
    if (failure)
        return g_strconcat("the program ", failure, NULL);
    if (lost)
        return g_strdup_printf("%s event%s lost", units_count(lost).text,
                               lost == 1 ? " was" : "s were");
    if (figure(totals, 0, "damaged"))
        return g_strdup("part of the trace could not be read");
    if (figure(totals, 0, "gaps"))
        return g_strdup("events were lost");
    return gaps->row_count ? g_strdup("part of the run was not kept") : NULL;
}

static Verdict conclude(const Checker *checker, Document *document) {
    static const Column total_columns[] = {{"verdict", NULL, CELL_TEXT},
                                           {"passed", NULL, CELL_COUNT},
                                           {"inconclusive", NULL, CELL_COUNT},
                                           {"failed", NULL, CELL_COUNT},
                                           {0}};
    const int64_t *counts = checker->counts;
    int64_t all = (int64_t)checker->table->row_count;
    Verdict verdict = counts[VERDICT_FAIL]                   ? VERDICT_FAIL
                      : counts[VERDICT_INCONCLUSIVE] || !all ? VERDICT_INCONCLUSIVE
                                                             : VERDICT_PASS;
    TABLE_ROW(document_record(document, "", NULL, total_columns), cell_text(verdict_names[verdict]),
              cell_int(counts[VERDICT_PASS]), cell_int(counts[VERDICT_INCONCLUSIVE]),
              cell_int(counts[VERDICT_FAIL]));
    static const char *const headings[] = {"PASS", "INCONCLUSIVE", "FAIL"};
    static const char *const outcomes[] = {"passed", "could not be decided", "failed"};
    g_autoptr(GString) text = g_string_new(headings[verdict]);
    if (all)
        g_string_append_printf(text, ": %s of %s check%s %s.", units_count(counts[verdict]).text,
                               units_count(all).text, all == 1 ? "" : "s", outcomes[verdict]);
    else
        g_string_append(text, ": there is nothing to check. Give --budgets FILE, or make a first "
                              "one with --write-budgets FILE.");
    if (checker->shortfall && counts[VERDICT_INCONCLUSIVE])
        g_string_append_printf(text, " A breach could be hidden, because %s.", checker->shortfall);
    document_paragraph(document, "summary", verdict_tones[verdict], "%s", text->str);
    return verdict;
}

Document *check_report(const Document *report, const Catalog *catalog, const Budgets *budgets,
                       Verdict *verdict, GError **error) {
    g_autoptr(Document) document = document_new();
    g_autofree char *shortfall = report_shortfall(report, catalog);
    g_autoptr(RowIndex) index = row_index_new();
    g_autoptr(GHashTable) judged_jobs = g_hash_table_new(g_str_hash, g_str_equal);
    Checker checker = {
        report, catalog,     budgets, shortfall, document_table(document, "checks", "", columns),
        index,  judged_jobs, {0}};
    const Table *jobs = document_find(report, subjects[SUBJECT_JOB].table);
    for (size_t row = 0; row < jobs->row_count; row++)
        check_contract(&checker, jobs, row);
    const Subject *frames = &subjects[SUBJECT_FRAMES];
    for (size_t row = 0; row < document_find(report, frames->table)->row_count; row++)
        check_deadline(&checker, frames, row);
    for (guint i = 0; budgets && i < budgets->sections->len; i++) {
        if (!check_spelling(&checker, budgets->sections->pdata[i], error))
            return NULL;
        check_section(&checker, budgets->sections->pdata[i]);
    }
    table_sort(checker.table, "severity");
    *verdict = conclude(&checker, document);
    return g_steal_pointer(&document);
}
