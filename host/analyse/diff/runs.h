/* The figures of each run, shared by the files of the comparison alone. */
#ifndef ANALYSE_DIFF_RUNS_H
#define ANALYSE_DIFF_RUNS_H

#include "analyse/diff/diff.h"
#include "analyse/diff/estimate.h"

typedef enum {
    FIGURE_TYPICAL,
    FIGURE_CPU,
    FIGURE_TAIL,
    FIGURE_MEAN,
    FIGURE_ELAPSED,
    FIGURE_MISSES,
    FIGURE_HITCHES,
    FIGURE_BYTES,
    FIGURE_KINDS
} FigureKind;

/* The variance of a count of misses over its mean, where nothing shows it to be less. It is 1 for
 * misses that come singly. */
#define USUAL_BURSTINESS 4.0

/* The value of any other is a logarithm. */
static inline bool figure_is_count(FigureKind kind) {
    return kind == FIGURE_MISSES || kind == FIGURE_HITCHES;
}

/* One figure of one named thing, over the runs that have it. */
typedef struct {
    const char *subject;
    char *name;
    FigureKind kind;
    GArray *runs[SIDES]; /* Estimate */
    int64_t counts[SIDES];
    int last_run, namesakes; /* the last run that had it, and how many more there had its name */
} Figure;

struct Comparison {
    GPtrArray *figures;
    GHashTable *index;
    int runs[SIDES];
    char *shortfall; /* of the first run that is not whole */
};

#endif
