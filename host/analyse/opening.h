/* The state in which a part of a trace begins, as restated events. */
#ifndef ANALYSE_OPENING_H
#define ANALYSE_OPENING_H

#include "machine/machine.h"

/* Who runs, open spans and instances, and counters are always restated. These are on request, since
 * they need every event from the start of the trace. */
enum {
    OPENING_QUEUES = 1,
    OPENING_PERIODS = 2,
    OPENING_HEAPS = 4
};

typedef struct Opening Opening;

/* Observes the machine, which is then fed what comes before the part. */
Opening *opening_start(Machine *machine, unsigned extras);
/* False if a gap may hide some of the heap blocks in use. */
bool opening_restate(const Opening *opening, int64_t time, Batch *batch);
void opening_free(Opening *opening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opening, opening_free)

/* Whether an event can be made up for the lane, without ending a gap or reviving a thread. */
static inline bool can_restate_on(const Machine *machine, Id id) {
    const LaneState *lane = &machine->lanes[id];
    return lane->is_open && machine->contexts[lane->last_task].status.state != STATE_GONE;
}

#endif
