/* Call stacks from perf events, named from the files that each process has mapped. */
#ifndef LINK_RECORD_SAMPLER_H
#define LINK_RECORD_SAMPLER_H

#include "link/record/perf.h"
#include "link/record/roster.h"
#include "trace/batch.h"

typedef struct Sampler Sampler;

/* Makes an event take samples too, that many for each second of processor time. */
struct perf_event_attr sampler_event(struct perf_event_attr event, int64_t hertz);

Sampler *sampler_new(Roster *roster);
void sampler_free(Sampler *sampler);

/* Give it every record, in order. */
void sampler_decode(Sampler *sampler, const PerfRecord *record, int64_t time, Batch *batch);

#endif
