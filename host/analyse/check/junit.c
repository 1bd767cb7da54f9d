#include "analyse/check/check.h"

static void put_escaped(Output *output, const char *text) {
    g_autoptr(GString) shown = g_string_new(NULL);
    text_append_printable(shown, text);
    g_string_replace(shown, "\xEF\xBF\xBE", "?", 0); /* two characters that XML forbids */
    g_string_replace(shown, "\xEF\xBF\xBF", "?", 0);
    g_autofree char *escaped = g_markup_escape_text(shown->str, -1);
    output_text(output, escaped);
}

static void put_case(Output *output, const char *subject, const char *name, Verdict verdict,
                     const char *message, const char *details) {
    const char *element = verdict == VERDICT_FAIL ? "failure" : "error";
    output_text(output, "    <testcase classname=\"");
    put_escaped(output, subject);
    output_printf(output, "\" name=\"%s\"%s\n", name, verdict ? ">" : "/>");
    if (!verdict)
        return;
    output_printf(output, "      <%s type=\"%s\" message=\"", element, verdict_names[verdict]);
    put_escaped(output, message);
    output_text(output, "\">");
    put_escaped(output, details);
    output_printf(output, "</%s>\n    </testcase>\n", element);
}

static void put_check(Output *output, const Document *document, size_t row) {
    const Table *checks = document_find(document, "checks");
    const Table *worst = document_find(document, "worst_miss");
    const char *key = table_cell(checks, row, "key")->text;
    bool is_explained =
        worst && !strcmp(key, "deadline") &&
        !strcmp(table_cell(worst, 0, "job")->text, table_cell(checks, row, "name")->text);
    g_autofree char *message = g_strdup_printf(
        "measured %s against %s: %s", table_cell(checks, row, "measured_text")->text,
        table_cell(checks, row, "limit_text")->text, table_cell(checks, row, "note")->text);
    put_case(output, table_cell(checks, row, "subject")->text, key,
             (Verdict)table_cell(checks, row, "severity")->value, message,
             is_explained ? table_cell(worst, 0, "summary")->text : message);
}

void check_write_junit(const Document *document, Output *output) {
    const Table *checks = document_find(document, "checks");
    const Table *totals = document_find(document, "");
    output_printf(output,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "  <testsuite name=\"tickscope\" tests=\"%zu\" failures=\"%" G_GINT64_FORMAT
                  "\" errors=\"%" G_GINT64_FORMAT "\">\n",
                  MAX(checks->row_count, 1), table_cell(totals, 0, "failed")->value,
                  table_cell(totals, 0, "inconclusive")->value + !checks->row_count);
    for (size_t row = 0; row < checks->row_count; row++)
        put_check(output, document, row);
    if (!checks->row_count)
        put_case(output, "budgets", "exist", VERDICT_INCONCLUSIVE, "there is nothing to check", "");
    output_text(output, "  </testsuite>\n</testsuites>\n");
}
