/* Spans with the cost of the probes taken out: half of their own, and all of those inside them. */
#ifndef ANALYSE_COMPENSATE_H
#define ANALYSE_COMPENSATE_H

#include "machine/machine.h"

typedef struct Compensator Compensator;

/* Observes the machine for an observer. With `compensates`, that one's spans are
 * shortened, none below 0, and the result must be freed after the machine's last event. */
Compensator *observe_compensated(Machine *machine, Observer observer, bool compensates);
void compensator_free(Compensator *compensator);

/* Whether a span does less work than its two probes. As measured, it holds the cost of one. */
static inline bool is_too_short_to_trust(const Catalog *catalog, int64_t ns, bool is_compensated) {
    return ns < (is_compensated ? 2 : 3) * catalog->probe_cost_ps / 1000;
}

#endif
