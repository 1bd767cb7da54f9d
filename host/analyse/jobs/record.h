/* A target's own figures for a job, from its summaries. A child process starts with its parent's,
 * so those of several programs cannot be added up, and the most extreme stand. */
#ifndef ANALYSE_JOBS_RECORD_H
#define ANALYSE_JOBS_RECORD_H

#include "trace/catalog.h"
#include "trace/event.h"

/* Zeroed, it is empty. */
typedef struct {
    int64_t count, misses, min_ns, max_ns;
    bool never_pauses;
    uint64_t program; /* of the latest */
    bool is_known;
    bool is_mixed; /* they came from several programs, or a figure went back as at a reset */
} JobRecord;

void job_record_take(JobRecord *record, const Catalog *catalog, const Event *summary);

#endif
