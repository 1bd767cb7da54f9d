/* The registered counters and ratios, and what a back end supplies to them. */
#ifndef TICKSCOPE_COST_REGISTRY_H
#define TICKSCOPE_COST_REGISTRY_H

#include "../core/same_text.h"

typedef struct {
    const char *name;
    uint8_t numerator, denominator;
} tks_ratio;

typedef struct {
    tks_counter_source sources[TKS_COUNTERS]; /* one that is missing has no `read` */
    tks_ratio ratios[TKS_RATIOS];
    unsigned count, ratio_count;
} tks_counter_registry;

extern tks_counter_registry tks_counters;

/* counted.c. A record of TKS_KIND_COUNT. */
TKS_UNTRACED_ void tks_put_count(uint32_t flags, uint64_t value, uint64_t divisor,
                                 const char *name);

/* From the back end. Completes a source that has only its name, if this machine has the counter. */
TKS_UNTRACED_ void tks_port_open_counter(tks_counter_source *source);

#endif
