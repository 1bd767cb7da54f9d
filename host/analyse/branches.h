/* A call tree laid out to be shown: depth first, with the heaviest branch first. */
#ifndef ANALYSE_BRANCHES_H
#define ANALYSE_BRANCHES_H

#include "analyse/call_tree.h"

typedef enum {
    WEIGH_SAMPLES,
    WEIGH_SPANS /* by their self time, so that a span which never ended still holds its children */
} Weighing;

typedef struct {
    const CallNode *node;
    const char *name;
    uint32_t depth; /* 0 for a context */
    int64_t self, total;
    int64_t before; /* the weight to its left, in a flame graph */
} Branch;

/* Those with no weight, and no calls beneath them, are left out. `*whole` is the weight of all. */
GArray *branches_of(const CallTree *tree, const Catalog *catalog, Weighing weighing,
                    int64_t *whole);

#endif
