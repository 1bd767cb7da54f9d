/* Counters in the trace. Each record has its own name, so that it survives in a ring. */
#include "registry.h"

void tks_take_baseline(tks_baseline *baseline) {
    baseline->count = tks_counters.count;
    for (unsigned i = 0; i < baseline->count; i++)
        tks_counter_read(i, &baseline->readings[i]);
}

void tks_put_count(uint32_t flags, uint64_t value, uint64_t divisor, const char *name) {
    TKS_PUT_(TKS_KIND_COUNT, flags, value, divisor, name);
}

static TKS_UNTRACED_ void tks_put_counts(tks_baseline *baseline, uint32_t flags) {
    tks_count counts[TKS_COUNTERS];
    const unsigned count = baseline->count;
    for (unsigned i = 0; i < count; i++)
        tks_counter_advance(i, &baseline->readings[i], &counts[i]);
    for (unsigned i = 0; i < count; i++)
        tks_put_count(flags | counts[i].state, counts[i].value, 0, tks_counter_name(i));
    for (const tks_ratio *ratio = tks_counters.ratios;
         ratio < tks_counters.ratios + tks_counters.ratio_count; ratio++) {
        if (ratio->numerator >= count || ratio->denominator >= count)
            continue;
        const tks_count *above = &counts[ratio->numerator], *below = &counts[ratio->denominator];
        uint32_t state = above->state > below->state ? above->state : below->state;
        tks_put_count(flags | TKS_COUNT_IS_RATIO | state, above->value, below->value, ratio->name);
    }
}

void tks_end_counting_(tks_baseline *baseline) {
    tks_put_counts(baseline, 0);
}

void tks_record_counters(tks_baseline *baseline) {
    tks_put_counts(baseline, TKS_COUNT_IS_ALONE);
    if (baseline->count != tks_counters.count)
        tks_take_baseline(baseline);
}
