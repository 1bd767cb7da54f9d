/* The analyses that make up the report. Each is defined in a file of its own. */
#ifndef ANALYSE_ANALYSES_H
#define ANALYSE_ANALYSES_H

#include "analyse/analysis.h"
#include "trace/batch.h"

extern const Analysis summary_analysis;
extern const Analysis job_analysis;
extern const Analysis flow_analysis;
extern const Analysis data_age_analysis;
extern const Analysis load_analysis;
extern const Analysis interrupt_analysis;
extern const Analysis latency_analysis;
extern const Analysis whole_run_analysis;
extern const Analysis span_analysis;
extern const Analysis span_count_analysis;
extern const Analysis profile_analysis;
extern const Analysis instant_analysis;
extern const Analysis counter_analysis;
extern const Analysis sampled_count_analysis;
extern const Analysis queue_analysis;
extern const Analysis mutex_analysis;
extern const Analysis wake_analysis;
extern const Analysis sleep_analysis;
extern const Analysis heap_analysis;
extern const Analysis stack_analysis;
extern const Analysis log_analysis;

/* By the state of heap_analysis, so far. */
int64_t heap_bytes_in_use(void *state, Id heap);
/* Adds a restated allocation for each block that is known to be in use, unless the lane is 0. False
 * if a gap may have hidden others. */
bool heap_restate(void *state, Id lane, int64_t time, Batch *batch);

#endif
