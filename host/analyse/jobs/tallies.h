/* The tallies of all jobs. With very many they would crowd all else out of the cache, so then
 * another thread keeps them. */
#ifndef ANALYSE_JOBS_TALLIES_H
#define ANALYSE_JOBS_TALLIES_H

#include "analyse/jobs/tally.h"

typedef struct JobTallies JobTallies;

JobTallies *job_tallies_new(void);
void job_tallies_add(JobTallies *tallies, const Instance *instance);
/* JobTally, indexed by series. It may be read until the next instance is added. */
GArray *job_tallies_so_far(JobTallies *tallies);
void job_tallies_free(JobTallies *tallies);

#endif
