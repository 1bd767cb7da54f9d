/* What the scheduler did with the program's threads, as events on their lanes. */
#ifndef LINK_RECORD_SWITCHES_H
#define LINK_RECORD_SWITCHES_H

#include "link/record/perf.h"
#include "link/record/roster.h"
#include "trace/batch.h"

extern const struct perf_event_attr switches_event;

/* Records of other types are ignored. */
void switches_decode(Roster *roster, const PerfRecord *record, int64_t time, Batch *batch);

#endif
