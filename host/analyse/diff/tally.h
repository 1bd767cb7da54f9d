/* Exact sums over stretches of a run, for what is too rare to show in a sample. */
#ifndef ANALYSE_DIFF_TALLY_H
#define ANALYSE_DIFF_TALLY_H

#include "analyse/diff/estimate.h"

enum {
    TALLY_STRETCHES = 16
};

/* Zeroed, it is empty. Stretches are joined in pairs whenever all are full. */
typedef struct {
    double sums[TALLY_STRETCHES];
    int64_t count;
    int length_bits;
} Tally;

void tally_join_pairs(Tally *tally);
static inline void tally_add(Tally *tally, int64_t value) {
    if (G_UNLIKELY(tally->count >> tally->length_bits == TALLY_STRETCHES))
        tally_join_pairs(tally);
    tally->sums[tally->count++ >> tally->length_bits] += (double)value;
}

/* The variance is judged from the scatter among stretches, with none left out. */
Estimate tally_total(const Tally *tally);

#endif
