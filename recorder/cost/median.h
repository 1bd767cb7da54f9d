/* Calibration takes the median of its rounds, since any one may be interrupted. */
#ifndef TICKSCOPE_COST_MEDIAN_H
#define TICKSCOPE_COST_MEDIAN_H

#include <tickscope.h>

#define TKS_RUN_OF_PROBES 8
/* With no loop, whose cost would count as the probes'. */
#define TKS_RUN_OF_(probe) \
    probe;                 \
    probe;                 \
    probe;                 \
    probe;                 \
    probe;                 \
    probe;                 \
    probe;                 \
    probe

TKS_INLINE_ uint32_t tks_median(const uint32_t *values, unsigned count) {
    uint32_t median = UINT32_MAX;
    for (unsigned i = 0; i < count; i++) {
        unsigned not_above = 0;
        for (unsigned other = 0; other < count; other++)
            not_above += values[other] <= values[i];
        if (not_above > count / 2 && values[i] < median)
            median = values[i];
    }
    return median;
}

#endif
