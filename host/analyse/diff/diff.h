/* What changed between two sets of runs. */
#ifndef ANALYSE_DIFF_DIFF_H
#define ANALYSE_DIFF_DIFF_H

#include "analyse/check/check.h"
#include "trace/trace.h"

typedef enum {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDES
} Side;

typedef struct Comparison Comparison;

Comparison *comparison_new(void);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Reads the trace, and keeps a few numbers for each name. False if it has no events. The budgets
 * may be null. */
bool comparison_add_run(Comparison *comparison, Side side, Trace *trace, const Budgets *budgets);

/* A change counts if it is beyond the noise and at least `threshold` (0.05 is 5%). The verdict is
 * a failure if anything got worse. */
Document *comparison_tabulate(const Comparison *comparison, double threshold, Verdict *verdict);

#endif
