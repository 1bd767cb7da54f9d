/* The highest level that a target says an object has had, perhaps before the trace began. A range
 * that was asked for shows its own peak, unless a gap may have hidden that. */
#ifndef ANALYSE_PEAK_MARK_H
#define ANALYSE_PEAK_MARK_H

#include "machine/machine.h"

typedef struct {
    int64_t level;
    uint64_t gap_edges; /* the machine's, at the last mark */
} PeakMark;

static inline void peak_mark_take(PeakMark *mark, const Machine *machine, const Event *event) {
    const Catalog *catalog = machine->catalog;
    if (machine->gap_edges || !catalog_fact(catalog, FACT_SINCE) ||
        (catalog->objects[event->id].kind == OBJECT_HEAP && catalog_fact(catalog, FACT_GAP_BEFORE)))
        *mark = (PeakMark){MAX(mark->level, event->value), machine->gap_edges};
}

#endif
