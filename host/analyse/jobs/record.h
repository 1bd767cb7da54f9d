/* A target's own figures for a job, from its summaries. A child process starts with its parent's,
 * so those of several programs cannot be added up, and the most extreme stand. */
#ifndef ANALYSE_JOBS_RECORD_H
#define ANALYSE_JOBS_RECORD_H

#include "trace/event.h"

/* Zeroed, it is empty. */
typedef struct {
    int64_t count, misses, min_ns, max_ns;
    bool never_pauses;
    bool is_mixed; /* a figure went back, which none does in one run of one program */
} JobRecord;

void job_record_take(JobRecord *record, const Event *summary);

#endif
