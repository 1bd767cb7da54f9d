#include "analyse/histogram.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    SPARE_BUCKETS = 8,
    PER_DOUBLING = 1 << HISTOGRAM_BITS
};

static int width_shift(uint32_t bucket) {
    return bucket < PER_DOUBLING ? 0 : (int)(bucket / PER_DOUBLING) - 1;
}

int64_t histogram_bucket_start(uint32_t bucket) {
    int shift = width_shift(bucket);
    return (int64_t)(bucket - (uint32_t)shift * PER_DOUBLING) << shift;
}

void histogram_widen(Histogram *histogram, int64_t value) {
    bool is_first = !histogram->buckets;
    histogram->min = is_first ? value : MIN(histogram->min, value);
    histogram->max = MAX(histogram->max, value);
    uint32_t bucket = histogram_bucket(value);
    if (bucket - histogram->first_bucket < histogram->bucket_count)
        return;
    uint32_t first = bucket - MIN(bucket, SPARE_BUCKETS);
    uint32_t end = bucket + SPARE_BUCKETS;
    if (!is_first) {
        first = MIN(first, histogram->first_bucket);
        end = MAX(end, histogram->first_bucket + histogram->bucket_count);
    }
    uint64_t *buckets = g_new0(uint64_t, end - first);
    if (!is_first)
        memcpy(buckets + (histogram->first_bucket - first), histogram->buckets,
               histogram->bucket_count * sizeof *buckets);
    g_free(histogram->buckets);
    histogram->buckets = buckets;
    histogram->first_bucket = first;
    histogram->bucket_count = end - first;
}

/* What stands for the values in the bucket at that index. */
static int64_t middle_of(const Histogram *histogram, uint32_t at) {
    uint32_t bucket = histogram->first_bucket + at;
    int64_t middle = histogram_bucket_start(bucket) + (INT64_C(1) << width_shift(bucket)) / 2;
    return CLAMP(middle, histogram->min, histogram->max);
}

int64_t histogram_percentile(const Histogram *histogram, double share) {
    /* The small step keeps 0.99 of 100 at 99, whichever way the product rounds. */
    int64_t rank = (int64_t)ceil(share * (double)histogram->count - 1e-7);
    if (rank <= 1 || rank >= histogram->count)
        return rank <= 1 ? histogram->min : histogram->max;
    uint32_t at = 0;
    for (; rank > (int64_t)histogram->buckets[at]; at++)
        rank -= (int64_t)histogram->buckets[at];
    return middle_of(histogram, at);
}

double histogram_mean_of_top(const Histogram *histogram, double share) {
    int64_t wanted = (int64_t)ceil(share * (double)histogram->count - 1e-7);
    if (wanted >= histogram->count)
        return (double)histogram->sum / (double)MAX(histogram->count, 1);
    double sum = 0;
    for (int64_t left = wanted, at = histogram->bucket_count - 1; left; at--) {
        int64_t taken = MIN(left, (int64_t)histogram->buckets[at]);
        sum += taken ? (double)taken * (double)middle_of(histogram, (uint32_t)at) : 0;
        left -= taken;
    }
    return wanted > 1 ? sum / (double)wanted : (double)histogram->max;
}

int64_t histogram_count_above(const Histogram *histogram, int64_t value) {
    int64_t count = 0;
    for (uint32_t at = 0; at < histogram->bucket_count; at++)
        if (histogram->buckets[at] && middle_of(histogram, at) > value)
            count += (int64_t)histogram->buckets[at];
    return count;
}

void histogram_merge(Histogram *into, const Histogram *from) {
    if (!from->count)
        return;
    histogram_widen(into, from->min);
    histogram_widen(into, from->max);
    for (uint32_t bucket = histogram_bucket(from->min); bucket <= histogram_bucket(from->max);
         bucket++)
        into->buckets[bucket - into->first_bucket] += from->buckets[bucket - from->first_bucket];
    into->count += from->count;
    into->sum = sum_ns(into->sum, from->sum);
}

void histogram_clear(Histogram *histogram) {
    g_free(histogram->buckets);
    *histogram = (Histogram){0};
}
