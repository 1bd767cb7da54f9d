/* What the probes add to the time from each to the next. It is the calibrated cost, until fenced
 * probes in the trace have shown better: see tickscope/overlap.h. */
#ifndef ANALYSE_PROBE_COSTS_H
#define ANALYSE_PROBE_COSTS_H

#include "machine/machine.h"

typedef struct ProbeCosts ProbeCosts;

ProbeCosts *probe_costs_new(void);
void probe_costs_free(ProbeCosts *costs);

/* Call for every probe, before it takes effect. Nanoseconds since its context's last probe that
 * were not the program's own; a little below 0 where the work hid more than one probe. */
double probe_costs_before(ProbeCosts *costs, const Machine *machine, const Event *event);

#endif
