#include "analyse/check/budgets.h"

#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"
#include "read/text_input.h"

#include <glib/gstdio.h>
#include <ini.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

enum {
    FILE_LIMIT = 4 << 20,
    DEADLINE_TERM = 1
};

static const struct {
    const char *key;
    size_t offset;
} terms[] = {{"period", offsetof(Contract, period)},
             {"deadline", offsetof(Contract, deadline)},
             {"budget", offsetof(Contract, budget)}};

static int64_t *term_of(Contract *contract, size_t index) {
    return (int64_t *)((char *)contract + terms[index].offset);
}

typedef struct {
    Budgets *budgets;
    char *rest; /* of the text */
    int line;
    Budget *section;
    GError *error;
} Parser;

static void free_budget(void *data) {
    Budget *budget = data;
    g_free(budget->name);
    g_array_unref(budget->limits);
    g_free(budget);
}

static char *unquoted(char *text) {
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = 0;
    return text + 1;
}

static const Subject *find_subject(const char *word, GError **error) {
    Spelling spelling = {.typed = word};
    for (const Subject *subject = subjects; subject < subjects + SUBJECTS; subject++) {
        if (!g_ascii_strcasecmp(word, subject->name) ||
            (subject->alias && !g_ascii_strcasecmp(word, subject->alias)))
            return subject;
        spelling_offer(&spelling, subject->name);
    }
    g_autofree char *advice = spelling_advice(&spelling);
    error_set(error, "there is no kind of section called '%s'%s", word, advice);
    return NULL;
}

/* A name may hold brackets, so the heading ends at the last one that only a comment follows. */
static char *heading_end(char *line) {
    for (char *end = strchr(line, ']'); end; end = strchr(end + 1, ']'))
        if (strchr(";#", end[1 + strspn(end + 1, " \t")]))
            return end;
    return NULL;
}

static bool open_section(Parser *parser, char *line) {
    char *end = heading_end(line);
    if (!end)
        return error_set(&parser->error, "a heading must end with ']'");
    *end = 0;
    char *word = g_strchug(line + 1);
    char *name = word + strcspn(word, " \t");
    if (*name)
        *name++ = 0;
    name = unquoted(name);
    const Subject *subject = find_subject(word, &parser->error);
    if (!subject)
        return false;
    /* [core 0] is the lane called "core 0". */
    bool is_numbered = subject == &subjects[SUBJECT_CORE] && g_ascii_isdigit(*name);
    parser->section = g_new(Budget, 1);
    *parser->section =
        (Budget){.subject = subject,
                 .name = g_strconcat(is_numbered ? "core " : "", *name ? name : "*", NULL),
                 .line = parser->line,
                 .limits = g_array_new(false, false, sizeof(Limit))};
    g_ptr_array_add(parser->budgets->sections, parser->section);
    return true;
}

/* Headings are taken here, since inih cuts long ones short and does not tell their lines. */
static char *next_line(char *buffer, int size, void *data) {
    Parser *parser = data;
    if (parser->error || !*parser->rest)
        return NULL;
    char *line = parser->rest;
    char *end = line + strcspn(line, "\r\n");
    parser->rest = end + (end[0] != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    parser->line++;
    for (char *at = line; *line != '[' && (at = strstr(at, "\u00A0"));)
        at[0] = at[1] = ' '; /* a no-break space, pasted from a page */
    bool is_setting = !strchr("[;#", *g_strstrip(line));
    if (*line == '[')
        open_section(parser, line);
    if (is_setting)
        line[strcspn(line, ";#")] = 0;
    if (g_strlcpy(buffer, is_setting ? line : "", (size_t)size) >= (size_t)size)
        error_set(&parser->error, "the line is too long");
    return parser->error ? NULL : buffer;
}

static bool parse_plain(const char *text, CellType type, Cell *cell, GError **error) {
    char *rest = NULL;
    double number = g_ascii_strtod(text, &rest);
    bool has_digits = rest != text && fabs(number) < 0x1p61;
    if (!has_digits || *rest || (type == CELL_COUNT && number != floor(number)))
        return error_set(error, "'%s' is not a %snumber; write it like 1200", text,
                         type == CELL_COUNT ? "whole " : "");
    *cell = type == CELL_COUNT ? cell_int((int64_t)number) : cell_real(number);
    return true;
}

static bool parse_value(const char *text, CellType type, Cell *cell, GError **error) {
    *cell = cell_int(0);
    if (!*text)
        return error_set(error, "the value is missing");
    if (*text == '-')
        return error_set(error, "'%s' is below zero", text);
    if (type == CELL_TIME)
        return units_parse_time(text, &cell->value, error);
    if (type == CELL_BYTES)
        return units_parse_bytes(text, &cell->value, error);
    if (type == CELL_SHARE) {
        *cell = cell_real(0);
        return units_parse_share(text, &cell->real, error);
    }
    return parse_plain(text, type, cell, error);
}

static bool set_term(Parser *parser, size_t index, const char *text) {
    int64_t *term = term_of(&parser->section->contract, index);
    Cell cell;
    if (*term)
        return error_set(&parser->error, "'%s' is given twice", terms[index].key);
    if (!parse_value(text, CELL_TIME, &cell, &parser->error))
        return false;
    *term = cell.value;
    return *term || error_set(&parser->error, "a %s must be above 0", terms[index].key);
}

static bool add_limit(Parser *parser, const Measure *measure, const char *text) {
    GArray *limits = parser->section->limits;
    Limit limit = {.measure = measure, .line = parser->line};
    for (guint i = 0; i < limits->len; i++)
        if (g_array_index(limits, Limit, i).measure == measure)
            return error_set(&parser->error, "'%s' is given twice", measure->key);
    if (!parse_value(text, measure->type, &limit.value, &parser->error))
        return false;
    g_array_append_val(limits, limit);
    return true;
}

static int take_setting(void *data, G_GNUC_UNUSED const char *section, const char *typed,
                        const char *value) {
    Parser *parser = data;
    if (!parser->section)
        return error_set(&parser->error, "'%s' comes before any heading, such as [job NAME]",
                         typed);
    const Subject *subject = parser->section->subject;
    g_autofree char *key = g_strdelimit(g_ascii_strdown(typed, -1), "- ", '_');
    g_autofree char *copy = g_strdup(value);
    const char *text = unquoted(copy);
    if (g_str_has_suffix(key, "<") || g_str_has_suffix(key, ">"))
        return error_set(&parser->error,
                         "write a limit as 'key = value'; the key tells which way it holds");
    Spelling spelling = {.typed = key};
    for (size_t i = 0; subject == &subjects[SUBJECT_JOB] && i < G_N_ELEMENTS(terms); i++) {
        if (!strcmp(key, terms[i].key))
            return set_term(parser, i, text);
        spelling_offer(&spelling, terms[i].key);
    }
    if (subject == &subjects[SUBJECT_FRAMES] &&
        (!strcmp(key, "budget") || !strcmp(key, "deadline")))
        return set_term(parser, DEADLINE_TERM, text);
    for (const Measure *measure = subject->measures; measure->key; measure++) {
        if (!strcmp(key, measure->key))
            return add_limit(parser, measure, text);
        spelling_offer(&spelling, measure->key);
    }
    g_autofree char *advice = spelling_advice(&spelling);
    return error_set(&parser->error, "[%s] has no key '%s'%s", subject->name, typed, advice);
}

static char *read_text(const char *path, GError **error) {
    GStatBuf status;
    if (g_stat(path, &status) != 0 || status.st_size <= FILE_LIMIT)
        return text_of_file(path, error);
    error_set(error, "%s is too large for a budgets file: the limit is %d MiB", path,
              FILE_LIMIT >> 20);
    return NULL;
}

Budgets *budgets_read(const char *path, GError **error) {
    g_autofree char *text = read_text(path, error);
    if (!text)
        return NULL;
    if (!text_trim(text_from(text)).size) { /* as a failed step leaves it: it must not pass */
        error_set(error, "%s is empty; expected a heading such as [job NAME]", path);
        return NULL;
    }
    g_autoptr(Budgets) budgets = g_new(Budgets, 1);
    *budgets = (Budgets){g_strdup(path), g_ptr_array_new_with_free_func(free_budget)};
    Parser parser = {.budgets = budgets, .rest = text};
    int bad_line = ini_parse_stream(next_line, &parser, take_setting, &parser);
    if (bad_line && (!parser.error || bad_line < parser.line)) {
        g_clear_error(&parser.error);
        parser.line = bad_line;
        error_set(&parser.error, "expected 'key = value', a [heading] or a comment after '#'");
    }
    if (!parser.error)
        return g_steal_pointer(&budgets);
    g_propagate_prefixed_error(error, parser.error, "%s:%d: ", path, parser.line);
    return NULL;
}

void budgets_free(Budgets *budgets) {
    if (!budgets)
        return;
    g_free(budgets->path);
    g_ptr_array_unref(budgets->sections);
    g_free(budgets);
}

bool budget_covers(const Budget *budget, const char *name) {
    return !strcmp(budget->name, name) ||
           (strpbrk(budget->name, "*?") && text_matches(budget->name, name));
}

/* The more of a name that a section spells out, the more it says of that job alone. */
static size_t precision_of(const Budget *budget, const char *name) {
    size_t letters = 0;
    for (const char *at = budget->name; *at; at++)
        letters += *at != '*' && *at != '?';
    return strcmp(budget->name, name) ? letters : SIZE_MAX;
}

bool budgets_amend_contract(const Budgets *budgets, const char *job, bool is_frame,
                            Contract *contract) {
    bool is_covered = false;
    size_t precisions[G_N_ELEMENTS(terms)] = {0};
    for (guint i = 0; i < budgets->sections->len; i++) {
        Budget *budget = budgets->sections->pdata[i];
        bool is_of_kind = budget->subject == &subjects[SUBJECT_JOB] ||
                          (is_frame && budget->subject == &subjects[SUBJECT_FRAMES]);
        if (!is_of_kind || !budget_covers(budget, job))
            continue;
        is_covered = true;
        size_t precision = precision_of(budget, job);
        for (size_t term = 0; term < G_N_ELEMENTS(terms); term++) {
            if (*term_of(&budget->contract, term) && precision >= precisions[term]) {
                *term_of(contract, term) = *term_of(&budget->contract, term);
                precisions[term] = precision;
            }
        }
    }
    return is_covered;
}
