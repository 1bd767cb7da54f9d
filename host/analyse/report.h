/* All the analyses of `tickscope report`, run together in one pass. */
#ifndef ANALYSE_REPORT_H
#define ANALYSE_REPORT_H

#include "analyse/analysis.h"

typedef struct Report Report;

/* Observes the machine, which the caller feeds. Null stands for no options. */
Report *report_start(Machine *machine, const ReportOptions *options);
Document *report_tabulate(Report *report);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

#endif
