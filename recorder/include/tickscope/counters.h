/* Counters: cycles, cache misses, bus traffic or anything else that only counts up. Stopwatches,
 * counted spans and the overlay all read those that are registered here. See docs/stopwatch.md.
 *
 * Register from one context, before others read. On Linux a count is the calling thread's. */
#ifndef TICKSCOPE_COUNTERS_H
#define TICKSCOPE_COUNTERS_H

#include "port.h"

#include <stdbool.h>

/* How many can be registered. The Linux library is built with its own number. */
#ifdef TKS_LINUX_
#undef TKS_COUNTERS
#define TKS_COUNTERS 12
#elif !defined(TKS_COUNTERS)
#define TKS_COUNTERS 4
#endif
#define TKS_RATIOS 8

/* How far a difference can be trusted; a larger number is worse. */
typedef enum {
    TKS_COUNTED,
    TKS_MULTIPLEXED, /* it counted only part of the time, so the value is too low */
    TKS_WRAPPED,     /* it may have gone all the way round, so the value may be too low */
    TKS_MISSING      /* there is no value */
} tks_count_state;

typedef struct {
    uint64_t value;
    /* A source may leave these 0. A difference is multiplexed if `absent` has changed, and may
     * have wrapped if `bound`, which never counts more slowly than the value, went a whole turn. */
    uint32_t absent, bound;
    bool is_present;
} tks_reading;

typedef struct tks_counter_source {
    const char *name;
    /* Sets reading->value and returns true, or returns false if there is none now. */
    bool (*read)(const struct tks_counter_source *source, tks_reading *reading);
    uintptr_t context;
    unsigned bits; /* the counter's width; 0 means 64 */
} tks_counter_source;

typedef struct {
    uint64_t value;
    tks_count_state state;
} tks_count;

/* Each returns the counter's number, or -1 if there is no room. A name that is registered already
 * keeps its number. The source and the name must outlive their use. A built-in counter that this
 * machine lacks is still registered, and reads as missing. */
TKS_API_(int tks_counter_add(const tks_counter_source *source), (void)source; return -1)
TKS_API_(int tks_counter_use(const char *built_in), (void)built_in; return -1)
/* Cycles, instructions and what gives miss rates; without those, the kernel's software counters. */
TKS_API_(void tks_counter_use_defaults(void), )

/* Counters are numbered from 0. */
TKS_API_(unsigned tks_counter_count(void), return 0)
TKS_API_(const char *tks_counter_name(unsigned counter), (void)counter; return "")

TKS_API_(void tks_counter_read(unsigned counter, tks_reading *reading), (void)counter;
         reading->is_present = false)
/* Reads again, gives what was counted since `*last`, and leaves the new reading there. */
TKS_API_(void tks_counter_advance(unsigned counter, tks_reading *last, tks_count *count),
         (void)counter;
         (void)last; count->value = 0; count->state = TKS_MISSING)

/* Shows one registered counter divided by another, wherever counts are shown. False if either is
 * not registered, or there is no room. Instructions per cycle and miss rates add themselves. */
TKS_API_(bool tks_ratio_add(const char *name, const char *numerator, const char *denominator),
         (void)name;
         (void)numerator; (void)denominator; return true)

#endif
