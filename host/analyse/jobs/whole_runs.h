/* A target's own figures for each job, which cover the run and not only what the trace kept. A
 * child process starts with its parent's, so those of several programs cannot be added up, and the
 * most extreme stand. */
#ifndef ANALYSE_JOBS_WHOLE_RUNS_H
#define ANALYSE_JOBS_WHOLE_RUNS_H

#include "machine/machine.h"

typedef struct {
    bool is_known;
    int64_t count, misses, min_ns, max_ns;
    int64_t as_of;
    uint8_t *args; /* of the latest summary; they last until the machine is fed again */
    bool is_mixed; /* they came from several programs, or a figure went back as at a reset */
    bool gap_follows;
    bool stops_short; /* it ran too seldom for the time that passed */
    /* It was first seen to have missed at this time, in a stretch of the trace in which it never
     * ended. */
    bool has_unseen_miss;
    int64_t unseen_miss_at;
} WholeRun;

typedef struct WholeRuns WholeRuns;

/* Observes the machine. */
WholeRuns *whole_runs_start(Machine *machine);
WholeRun whole_run_of(const WholeRuns *runs, const Machine *machine, Id job);
void whole_runs_free(WholeRuns *runs);

#endif
