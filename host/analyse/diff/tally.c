#include "analyse/diff/tally.h"

#include <math.h>

void tally_join_pairs(Tally *tally) {
    for (size_t i = 0; i < TALLY_STRETCHES; i++)
        tally->sums[i] = 2 * i < TALLY_STRETCHES ? tally->sums[2 * i] + tally->sums[2 * i + 1] : 0;
    tally->length_bits++;
}

Estimate tally_total(const Tally *tally) {
    int64_t length = INT64_C(1) << tally->length_bits;
    int64_t stretches = (tally->count + length - 1) / length;
    Estimate total = {.freedom = (double)MAX(stretches - 1, 0)};
    for (int64_t i = 0; i < stretches; i++)
        total.value += tally->sums[i];
    for (int64_t i = 0; stretches > 1 && i < stretches; i++) {
        double share = (double)MIN(length, tally->count - i * length) / (double)tally->count;
        total.variance +=
            pow(tally->sums[i] - share * total.value, 2) * (double)stretches / total.freedom;
    }
    return total;
}
