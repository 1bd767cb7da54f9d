#include "analyse/histogram.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum {
    SHORTEST_LIST = 8,
    USUAL_LIST = 512,
    PER_DOUBLING = 1 << HISTOGRAM_BITS,
    BUCKETS = (64 - HISTOGRAM_BITS) * PER_DOUBLING
};

typedef struct BucketCounts {
    uint32_t first, length;
    int64_t counts[];
} BucketCounts;

/* What stands for the values in the bucket. */
static int64_t middle_of(const Histogram *histogram, uint32_t bucket) {
    int shift = bucket < PER_DOUBLING ? 0 : (int)(bucket / PER_DOUBLING) - 1;
    int64_t start = (int64_t)(bucket - (uint32_t)shift * PER_DOUBLING) << shift;
    return CLAMP(start + (INT64_C(1) << shift) / 2, histogram->min, histogram->max);
}

static void add_listed(const Histogram *histogram, int64_t *counts, uint32_t first) {
    for (uint32_t i = 0, listed = histogram->listed; i < listed; i++)
        counts[histogram->list[i] - first]++;
}

static void add_older(const Histogram *histogram, int64_t *counts, uint32_t first) {
    const BucketCounts *older = histogram->older;
    for (uint32_t i = 0; older && i < older->length; i++)
        counts[older->first + i - first] += older->counts[i];
}

/* Makes the older counts reach from the least value to the greatest. */
static BucketCounts *widened(Histogram *histogram) {
    uint32_t first = histogram_bucket(histogram->min);
    uint32_t length = histogram_bucket(histogram->max) + 1 - first;
    if (histogram->older && histogram->older->length == length)
        return histogram->older;
    BucketCounts *wider = g_malloc0(sizeof *wider + length * sizeof *wider->counts);
    *wider = (BucketCounts){first, length};
    add_older(histogram, wider->counts, first);
    g_free(histogram->older);
    return histogram->older = wider;
}

static void take_in(Histogram *histogram, int64_t min, int64_t max) {
    histogram->min = histogram->count ? MIN(histogram->min, min) : min;
    histogram->max = MAX(histogram->max, max);
}

/* A list grows until counts would take less room. */
static uint32_t longest_list(const Histogram *histogram) {
    uint32_t buckets = histogram_bucket(histogram->max) + 1 - histogram_bucket(histogram->min);
    return histogram->older
               ? USUAL_LIST
               : MAX(USUAL_LIST, buckets * (sizeof(int64_t) / sizeof *histogram->list) / 2);
}

static void resize_list(Histogram *histogram, uint32_t room) {
    if (room != histogram->list_room)
        histogram->list = g_renew(uint16_t, histogram->list, room);
    histogram->list_room = room;
}

void histogram_add(Histogram *histogram, int64_t value) {
    while (!histogram_try_add(histogram, value)) {
        take_in(histogram, value, value);
        uint32_t room = histogram->list_room;
        if (histogram->listed < room)
            continue;
        if (room >= longest_list(histogram)) {
            BucketCounts *older = widened(histogram);
            add_listed(histogram, older->counts, older->first);
            histogram->listed = 0;
            resize_list(histogram, USUAL_LIST);
        } else {
            resize_list(histogram, MAX(room * (room < USUAL_LIST ? 4 : 2), SHORTEST_LIST));
        }
    }
}

/* All the counts of a histogram, and a place that moves up through them. */
typedef struct {
    const Histogram *histogram;
    uint32_t bucket;
    int64_t below;
    int64_t counts[BUCKETS]; /* set only from the least value to the greatest */
} Walk;

static void walk_start(Walk *walk, const Histogram *histogram) {
    walk->histogram = histogram;
    walk->bucket = histogram_bucket(histogram->min);
    walk->below = 0;
    memset(walk->counts + walk->bucket, 0,
           (histogram_bucket(histogram->max) + 1 - walk->bucket) * sizeof *walk->counts);
    add_older(histogram, walk->counts, 0);
    add_listed(histogram, walk->counts, 0);
}

/* Goes on to the bucket of the value with that rank, from 1. */
static void walk_to(Walk *walk, int64_t rank) {
    while (walk->below + walk->counts[walk->bucket] < rank)
        walk->below += walk->counts[walk->bucket++];
}

/* The small step keeps 0.99 of 100 at 99, whichever way the product rounds. */
static int64_t count_of_share(const Histogram *histogram, double share) {
    return (int64_t)ceil(share * (double)histogram->count - 1e-7);
}

static int64_t walk_to_share(Walk *walk, double share) {
    const Histogram *histogram = walk->histogram;
    int64_t rank = count_of_share(histogram, share);
    if (rank <= 1 || rank >= histogram->count)
        return rank <= 1 ? histogram->min : histogram->max;
    walk_to(walk, rank);
    return middle_of(histogram, walk->bucket);
}

int64_t histogram_percentile(const Histogram *histogram, double share) {
    Walk walk;
    walk_start(&walk, histogram);
    return walk_to_share(&walk, share);
}

Spread histogram_spread(const Histogram *histogram) {
    Walk walk;
    walk_start(&walk, histogram);
    Spread spread = {.count = histogram->count,
                     .min = histogram->min,
                     .mean = histogram->sum / MAX(histogram->count, 1),
                     .max = histogram->max};
    spread.p50 = walk_to_share(&walk, 0.5);
    spread.p90 = walk_to_share(&walk, 0.9);
    spread.p95 = walk_to_share(&walk, 0.95);
    spread.p99 = walk_to_share(&walk, 0.99);
    spread.p999 = walk_to_share(&walk, 0.999);
    return spread;
}

double histogram_mean_of_top(const Histogram *histogram, double share) {
    int64_t wanted = count_of_share(histogram, share);
    if (wanted >= histogram->count)
        return (double)histogram->sum / (double)MAX(histogram->count, 1);
    if (wanted <= 1)
        return (double)histogram->max;
    Walk walk;
    walk_start(&walk, histogram);
    double sum = 0;
    for (int64_t passed = histogram->count - wanted; passed < histogram->count;) {
        walk_to(&walk, passed + 1);
        int64_t taken = walk.below + walk.counts[walk.bucket] - passed;
        sum += (double)taken * (double)middle_of(histogram, walk.bucket);
        passed += taken;
    }
    return sum / (double)wanted;
}

int64_t histogram_count_above(const Histogram *histogram, int64_t value) {
    Walk walk;
    walk_start(&walk, histogram);
    while (walk.below < histogram->count && middle_of(histogram, walk.bucket) <= value)
        walk.below += walk.counts[walk.bucket++];
    return histogram->count - walk.below;
}

void histogram_merge(Histogram *into, const Histogram *from) {
    if (!from->count)
        return;
    take_in(into, from->min, from->max);
    BucketCounts *older = widened(into);
    add_older(from, older->counts, older->first);
    add_listed(from, older->counts, older->first);
    into->count += from->count;
    into->sum = sum_ns(into->sum, from->sum);
}

void histogram_clear(Histogram *histogram) {
    g_free(histogram->list);
    g_free(histogram->older);
    *histogram = (Histogram){0};
}
