/* The report of a trace in one call, for tests and benchmarks. */
#ifndef SUPPORT_WHOLE_REPORT_H
#define SUPPORT_WHOLE_REPORT_H

#include "analyse/report.h"

/* Reads the rest of the trace. */
static inline Document *report_trace(Trace *trace, const ReportOptions *options) {
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(Report) report = report_start(machine, options);
    machine_run(machine, trace);
    return report_tabulate(report);
}

#endif
