#include "registry.h"

tks_counter_registry tks_counters;

static const char *const tks_usual_ratios[][3] = {
    {"instructions-per-cycle", "instructions", "cycles"},
#ifdef TKS_LINUX_
    {"cache-miss-rate", "cache-misses", "cache-references"},
    {"branch-miss-rate", "branch-misses", "branches"},
    {"l1d-miss-rate", "l1d-load-misses", "l1d-loads"},
    {"dtlb-miss-rate", "dtlb-load-misses", "dtlb-loads"},
#endif
};

static TKS_UNTRACED_ int tks_find_counter(const char *name) {
    for (unsigned i = 0; i < tks_counters.count; i++)
        if (tks_same_text(tks_counters.sources[i].name, name))
            return (int)i;
    return -1;
}

bool tks_ratio_add(const char *name, const char *numerator, const char *denominator) {
    int above = tks_find_counter(numerator), below = tks_find_counter(denominator);
    unsigned at = 0;
    while (at < tks_counters.ratio_count && !tks_same_text(tks_counters.ratios[at].name, name))
        at++;
    if (above < 0 || below < 0 || at == TKS_RATIOS)
        return false;
    tks_counters.ratios[at].name = name;
    tks_counters.ratios[at].numerator = (uint8_t)above;
    tks_counters.ratios[at].denominator = (uint8_t)below;
    tks_counters.ratio_count += at == tks_counters.ratio_count;
    return true;
}

int tks_counter_add(const tks_counter_source *source) {
    int found = tks_find_counter(source->name);
    if (found >= 0 || tks_counters.count == TKS_COUNTERS)
        return found;
    tks_counter_source *copy = &tks_counters.sources[tks_counters.count];
    copy->name = source->name;
    copy->read = source->read;
    copy->context = source->context;
    copy->bits = source->bits;
    tks_counters.count++;
    for (unsigned i = 0; i < sizeof tks_usual_ratios / sizeof *tks_usual_ratios; i++)
        tks_ratio_add(tks_usual_ratios[i][0], tks_usual_ratios[i][1], tks_usual_ratios[i][2]);
    return (int)tks_counters.count - 1;
}

int tks_counter_use(const char *built_in) {
    tks_counter_source source;
    source.name = built_in;
    source.read = 0;
    source.context = source.bits = 0;
    tks_port_open_counter(&source);
    return tks_counter_add(&source);
}

unsigned tks_counter_count(void) {
    return tks_counters.count;
}

const char *tks_counter_name(unsigned counter) {
    return counter < tks_counters.count ? tks_counters.sources[counter].name : "";
}

void tks_counter_read(unsigned counter, tks_reading *reading) {
    const tks_counter_source *source =
        tks_counters.sources + (counter < TKS_COUNTERS ? counter : 0);
    reading->value = reading->absent = reading->bound = 0;
    reading->is_present =
        counter < tks_counters.count && source->read && source->read(source, reading);
}

/* In halves, since a 64-bit shift by a variable needs the compiler's library. */
TKS_INLINE_ uint64_t tks_low_bits(unsigned bits) {
    if (bits == 0 || bits >= 64)
        return UINT64_MAX;
    return bits < 32 ? (1U << bits) - 1 : (uint64_t)((1U << (bits - 32)) - 1) << 32 | UINT32_MAX;
}

void tks_counter_advance(unsigned counter, tks_reading *last, tks_count *count) {
    uint64_t value = last->value;
    uint32_t absent = last->absent, bound = last->bound;
    bool was_present = last->is_present;
    tks_counter_read(counter, last);
    count->value = 0;
    count->state = TKS_MISSING;
    if (!was_present || !last->is_present)
        return;
    uint64_t most = tks_low_bits(tks_counters.sources[counter].bits);
    count->value = (last->value - value) & most;
    count->state = last->bound - bound > most ? TKS_WRAPPED
                   : last->absent != absent   ? TKS_MULTIPLEXED
                                              : TKS_COUNTED;
}
