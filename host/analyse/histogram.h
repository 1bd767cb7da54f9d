/* A distribution of values that are not negative. Count, sum, min and max are exact, and
 * percentiles are within 0.8%. A zeroed histogram is empty. */
#ifndef ANALYSE_HISTOGRAM_H
#define ANALYSE_HISTOGRAM_H

#include <stdint.h>

/* Each doubling of the value is cut into 2^HISTOGRAM_BITS buckets. */
#define HISTOGRAM_BITS 6

typedef struct {
    int64_t count, sum, min, max;
    /* It starts as a list of each value's bucket, which for few values is far smaller. */
    union {
        uint16_t *list;
        uint64_t *buckets; /* those between the least and greatest value seen, and some spare */
    };
    uint32_t first_bucket, bucket_count; /* 0 while it is a list */
} Histogram;

static inline uint32_t histogram_bucket(int64_t value) {
    int shift = 63 - HISTOGRAM_BITS - __builtin_clzll((uint64_t)value | 1U << HISTOGRAM_BITS);
    return ((uint32_t)shift << HISTOGRAM_BITS) + (uint32_t)(value >> shift);
}

/* The least value that falls in the bucket. */
int64_t histogram_bucket_start(uint32_t bucket);

/* A sum of durations, which stops at the largest value and does not wrap. */
static inline int64_t sum_ns(int64_t a, int64_t b) {
    int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* The slow way to fill a bucket. The caller sets `min` and `max` first, and `count` after. */
void histogram_add_outside(Histogram *histogram, uint32_t bucket, int64_t count);

static inline void histogram_add(Histogram *histogram, int64_t value) {
    uint32_t bucket = histogram_bucket(value);
    if (__builtin_expect(!histogram->count || value < histogram->min || value > histogram->max,
                         0)) {
        histogram->min = histogram->count && histogram->min < value ? histogram->min : value;
        histogram->max = histogram->max > value ? histogram->max : value;
    }
    if (__builtin_expect(bucket - histogram->first_bucket < histogram->bucket_count, 1))
        histogram->buckets[bucket - histogram->first_bucket]++;
    else
        histogram_add_outside(histogram, bucket, 1);
    histogram->count++;
    histogram->sum = sum_ns(histogram->sum, value);
}

/* The least value that `share` of all values do not exceed; 0 when empty. */
int64_t histogram_percentile(const Histogram *histogram, double share);
/* The mean of the largest `share` of the values; 0 when empty. */
double histogram_mean_of_top(const Histogram *histogram, double share);
int64_t histogram_count_above(const Histogram *histogram, int64_t value);
void histogram_merge(Histogram *into, const Histogram *from);
void histogram_clear(Histogram *histogram);

#endif
