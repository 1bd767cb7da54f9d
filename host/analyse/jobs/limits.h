/* Which held each frame back: the processor, a GPU or other engine, or neither. */
#ifndef ANALYSE_JOBS_LIMITS_H
#define ANALYSE_JOBS_LIMITS_H

#include "analyse/jobs/tracker.h"
#include "table/document.h"

typedef struct FrameLimits FrameLimits;

/* Observes the machine. */
FrameLimits *frame_limits_start(Machine *machine);
void frame_limits_add(FrameLimits *limits, const Machine *machine, const Instance *frame);
void frame_limits_tabulate(FrameLimits *limits, const Catalog *catalog, Document *document);
void frame_limits_free(FrameLimits *limits);

#endif
