/* Tries diff on a job that runs on a shared machine, where other tenants stall it. */
#ifndef TIMING_RUNNER_H
#define TIMING_RUNNER_H

#include <stdbool.h>

/* Each stall takes the processor from one instance. */
typedef enum {
    TENANTS_NONE,
    TENANTS_RARE,   /* about one stall in a run */
    TENANTS_BURSTY, /* spells of many stalls, in about half the runs */
    TENANTS_UNEVEN, /* stalls throughout, at a rate that differs widely from run to run */
    TENANTS_ON_OFF, /* half the runs have stalls throughout, and the rest none */
    TENANT_KINDS
} Tenants;

/* The job takes 100 us, has a deadline of 5 ms, and runs 500 times. */
typedef struct {
    Tenants tenants;
    int runs_a_side;
    /* In the later runs, one instance in so many blocks for this long. 0 changes nothing. */
    int blocks_every, block_us;
    bool blocks_at_random;
    bool hides_stalls; /* as a hypervisor does: they pass for time on a processor */
} Runner;

/* Of comparisons. */
typedef struct {
    int worse;  /* anything was called worse */
    int alarms; /* worse or better */
    int silent; /* everything was called the same */
} Verdicts;

Verdicts runner_compare(Runner runner, int comparisons);

#endif
