/* Holds a report against contracts and budgets. */
#ifndef ANALYSE_CHECK_CHECK_H
#define ANALYSE_CHECK_CHECK_H

#include "analyse/check/budgets.h"
#include "base/output.h"
#include "trace/catalog.h"

/* The later ones outweigh the earlier. */
typedef enum {
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_FAIL,
    VERDICTS
} Verdict;

extern const char *const verdict_names[VERDICTS];

/* The analyses whose tables a check needs, for ReportOptions.only. The budgets may be null. */
GPtrArray *check_needs(const Budgets *budgets);

/* The report must have been made with the same budgets, which may be null. Null and an error for a
 * name that looks misspelt. */
Document *check_report(const Document *report, const Catalog *catalog, const Budgets *budgets,
                       Verdict *verdict, GError **error);

/* Why the report's trace is not the whole run; null if it is. The caller frees it. */
char *report_shortfall(const Document *report, const Catalog *catalog);

/* junit.c. A document from check_report(). An inconclusive check is an error, and not a skip,
 * which CI servers would show as green. */
void check_write_junit(const Document *document, Output *output);

/* suggest.c. A budgets file that the report passes with `headroom` (0.25 is 25%) to spare. */
void budgets_suggest(const Document *report, double headroom, Output *output);

#endif
