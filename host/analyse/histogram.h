/* A distribution of values that are not negative. Count, sum, min and max are exact, and
 * percentiles are within 0.8%. A zeroed histogram is empty. */
#ifndef ANALYSE_HISTOGRAM_H
#define ANALYSE_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

/* Each doubling of the value is cut into 2^HISTOGRAM_BITS buckets. */
#define HISTOGRAM_BITS 6

typedef struct {
    int64_t count, sum, min, max;
    /* The newest values are only listed, by their buckets. For few values that is far smaller than
     * the counts, and among many histograms it touches far less memory. */
    uint16_t *list;
    uint32_t listed, list_room;
    struct BucketCounts *older;
} Histogram;

static inline uint32_t histogram_bucket(int64_t value) {
    int shift = 63 - HISTOGRAM_BITS - __builtin_clzll((uint64_t)value | 1U << HISTOGRAM_BITS);
    return ((uint32_t)shift << HISTOGRAM_BITS) + (uint32_t)(value >> shift);
}

/* A sum of durations, which stops at the largest value and does not wrap. */
static inline int64_t sum_ns(int64_t a, int64_t b) {
    int64_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* False, with nothing done, for a new extreme or when the list is full. */
static inline bool histogram_try_add(Histogram *histogram, int64_t value) {
    if (__builtin_expect(value < histogram->min || value > histogram->max ||
                             histogram->listed == histogram->list_room,
                         0))
        return false;
    histogram->list[histogram->listed++] = (uint16_t)histogram_bucket(value);
    histogram->count++;
    histogram->sum = sum_ns(histogram->sum, value);
    return true;
}

void histogram_add(Histogram *histogram, int64_t value);

/* All 0 when it is empty. */
typedef struct {
    int64_t count, min, mean, p50, p90, p95, p99, p999, max;
} Spread;

Spread histogram_spread(const Histogram *histogram);
/* The least value that `share` of all values do not exceed; 0 when empty. */
int64_t histogram_percentile(const Histogram *histogram, double share);
/* The mean of the largest `share` of the values; 0 when empty. */
double histogram_mean_of_top(const Histogram *histogram, double share);
int64_t histogram_count_above(const Histogram *histogram, int64_t value);
void histogram_merge(Histogram *into, const Histogram *from);
void histogram_clear(Histogram *histogram);

#endif
