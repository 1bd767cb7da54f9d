/* Tries diff on simulated systems, for its test and its benchmark. */
#ifndef SIM_TRIALS_H
#define SIM_TRIALS_H

typedef struct {
    int found;        /* the span that was made 10% slower was called worse */
    int false_alarms; /* anything was called worse or better between unchanged runs */
} Trials;

Trials trials_of_diff(int systems, int runs_a_side);

#endif
