/* Runs a second machine a little ahead of the first, to learn how each wait will end: on which
 * core a ready task will run, and who will wake a blocked one. */
#ifndef ANALYSE_EXPLAIN_FORESIGHT_H
#define ANALYSE_EXPLAIN_FORESIGHT_H

#include "machine/machine.h"

typedef struct {
    RunState state; /* STATE_UNKNOWN if it lies too far ahead */
    bool is_timed;
    Id lane, waker;
    uint64_t gap_edges;
} NextState;

typedef struct Foresight Foresight;

/* Observes the machine. It reads the trace up to `until`, and no further than it must. */
Foresight *foresight_new(Machine *machine, Trace *trace, int64_t until);
void foresight_free(Foresight *foresight);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Foresight, foresight_free)

/* The machine that runs ahead, for others to observe. */
Machine *foresight_scout(const Foresight *foresight);

/* As trace_next(). The caller feeds all of these events to its machine. */
size_t foresight_next(Foresight *foresight, const Event **events);
/* The context's next state, or with `skipped` above 0 a later one. */
NextState foresight_of(const Foresight *foresight, Id context, guint skipped);

#endif
