/* A trace may hold several processes or files, and what never ended lasts only as long as its own.
 */
#ifndef ANALYSE_PROGRAM_ENDS_H
#define ANALYSE_PROGRAM_ENDS_H

#include "machine/machine.h"

/* For each lane, the last time at which its program is known to have lived; for lane 0, the
 * present. The caller frees it. */
int64_t *program_ends_by_lane(const Machine *machine);

#endif
