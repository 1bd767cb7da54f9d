#include "analyse/histogram.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    SPARE_BUCKETS = 16,
    SHORTEST_LIST = 8,
    LONGEST_LIST = 1024,
    PER_DOUBLING = 1 << HISTOGRAM_BITS
};

static int width_shift(uint32_t bucket) {
    return bucket < PER_DOUBLING ? 0 : (int)(bucket / PER_DOUBLING) - 1;
}

int64_t histogram_bucket_start(uint32_t bucket) {
    int shift = width_shift(bucket);
    return (int64_t)(bucket - (uint32_t)shift * PER_DOUBLING) << shift;
}

/* A list and an array of buckets both read as a row of these. */
typedef struct {
    uint32_t bucket;
    int64_t count;
} Entry;

static int64_t entry_count(const Histogram *histogram) {
    return histogram->bucket_count ? histogram->bucket_count : histogram->count;
}

static Entry entry_at(const Histogram *histogram, int64_t at) {
    return histogram->bucket_count
               ? (Entry){histogram->first_bucket + (uint32_t)at, (int64_t)histogram->buckets[at]}
               : (Entry){histogram->list[at], 1};
}

static void spread_out(Histogram *histogram) {
    uint32_t least = histogram_bucket(histogram->min);
    uint32_t first = least - MIN(least, SPARE_BUCKETS);
    uint32_t count = histogram_bucket(histogram->max) + SPARE_BUCKETS - first;
    uint64_t *buckets = g_new0(uint64_t, count);
    for (int64_t at = 0; at < entry_count(histogram); at++) {
        Entry entry = entry_at(histogram, at);
        if (entry.count)
            buckets[entry.bucket - first] += (uint64_t)entry.count;
    }
    g_free(histogram->buckets);
    histogram->buckets = buckets;
    histogram->first_bucket = first;
    histogram->bucket_count = count;
}

void histogram_add_outside(Histogram *histogram, uint32_t bucket, int64_t count) {
    int64_t length = histogram->count;
    if (!histogram->bucket_count && count == 1 && length < LONGEST_LIST) {
        if (!length || (length >= SHORTEST_LIST && !(length & (length - 1))))
            histogram->list = g_renew(uint16_t, histogram->list, MAX(2 * length, SHORTEST_LIST));
        histogram->list[length] = (uint16_t)bucket;
        return;
    }
    if (bucket - histogram->first_bucket >= histogram->bucket_count)
        spread_out(histogram);
    histogram->buckets[bucket - histogram->first_bucket] += (uint64_t)count;
}

/* What stands for the values in the bucket. */
static int64_t middle_of(const Histogram *histogram, uint32_t bucket) {
    int64_t middle = histogram_bucket_start(bucket) + (INT64_C(1) << width_shift(bucket)) / 2;
    return CLAMP(middle, histogram->min, histogram->max);
}

static uint32_t place_of_rank(const uint64_t *counts, int64_t *rank) {
    uint32_t place = 0;
    for (; *rank > (int64_t)counts[place]; place++)
        *rank -= (int64_t)counts[place];
    return place;
}

/* Of the value with that rank, from 1. In a list its doubling is found first, and then its place
 * in that. */
static uint32_t bucket_of_rank(const Histogram *histogram, int64_t rank) {
    if (histogram->bucket_count)
        return histogram->first_bucket + place_of_rank(histogram->buckets, &rank);
    uint32_t bucket = 0;
    for (int shift = HISTOGRAM_BITS; shift >= 0; shift -= HISTOGRAM_BITS) {
        uint64_t counts[PER_DOUBLING] = {0};
        for (int64_t at = 0; at < histogram->count; at++) {
            uint32_t place = (histogram->list[at] - bucket) >> shift;
            if (place < PER_DOUBLING)
                counts[place]++;
        }
        bucket += place_of_rank(counts, &rank) << shift;
    }
    return bucket;
}

/* The small step keeps 0.99 of 100 at 99, whichever way the product rounds. */
static int64_t count_of_share(const Histogram *histogram, double share) {
    return (int64_t)ceil(share * (double)histogram->count - 1e-7);
}

int64_t histogram_percentile(const Histogram *histogram, double share) {
    int64_t rank = count_of_share(histogram, share);
    if (rank <= 1 || rank >= histogram->count)
        return rank <= 1 ? histogram->min : histogram->max;
    return middle_of(histogram, bucket_of_rank(histogram, rank));
}

double histogram_mean_of_top(const Histogram *histogram, double share) {
    int64_t wanted = count_of_share(histogram, share);
    if (wanted >= histogram->count)
        return (double)histogram->sum / (double)MAX(histogram->count, 1);
    if (wanted <= 1)
        return (double)histogram->max;
    uint32_t lowest = bucket_of_rank(histogram, histogram->count - wanted + 1);
    double sum = 0;
    int64_t left = wanted;
    for (int64_t at = 0; at < entry_count(histogram); at++) {
        Entry entry = entry_at(histogram, at);
        if (entry.count && entry.bucket > lowest) {
            sum += (double)entry.count * (double)middle_of(histogram, entry.bucket);
            left -= entry.count;
        }
    }
    return (sum + (double)left * (double)middle_of(histogram, lowest)) / (double)wanted;
}

int64_t histogram_count_above(const Histogram *histogram, int64_t value) {
    int64_t count = 0;
    for (int64_t at = 0; at < entry_count(histogram); at++) {
        Entry entry = entry_at(histogram, at);
        count += entry.count && middle_of(histogram, entry.bucket) > value ? entry.count : 0;
    }
    return count;
}

void histogram_merge(Histogram *into, const Histogram *from) {
    if (!from->count)
        return;
    into->min = into->count ? MIN(into->min, from->min) : from->min;
    into->max = MAX(into->max, from->max);
    for (int64_t at = 0; at < entry_count(from); at++) {
        Entry entry = entry_at(from, at);
        if (entry.count)
            histogram_add_outside(into, entry.bucket, entry.count);
        into->count += entry.count;
    }
    into->sum = sum_ns(into->sum, from->sum);
}

void histogram_clear(Histogram *histogram) {
    g_free(histogram->buckets);
    *histogram = (Histogram){0};
}
