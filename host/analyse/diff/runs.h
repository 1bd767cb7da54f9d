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
    FIGURE_MISSES,
    FIGURE_HITCHES,
    FIGURE_BYTES,
    FIGURE_KINDS
} FigureKind;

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
