/* One question about a trace. report.c lists those that make up the report. */
#ifndef ANALYSE_ANALYSIS_H
#define ANALYSE_ANALYSIS_H

#include "analyse/check/budgets.h"
#include "machine/machine.h"
#include "table/document.h"

typedef struct {
    const Budgets *budgets;     /* optional: contracts for jobs */
    struct JobTracker *tracker; /* optional: one with those budgets, to share */
    GPtrArray *only;            /* optional: the analyses to run */
    bool compensate;            /* take the cost of the probes out of spans */
    bool has_tree;              /* add the call trees */
} ReportOptions;

typedef struct {
    /* Makes the state and has it observe the machine. The options outlive it. */
    void *(*start)(Machine *machine, const ReportOptions *options);
    /* Adds the figures so far. A live view calls it again and again. */
    void (*tabulate)(void *state, const Machine *machine, Document *document);
    void (*free)(void *state); /* optional */
} Analysis;

#endif
