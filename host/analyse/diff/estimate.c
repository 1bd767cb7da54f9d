#include "analyse/diff/estimate.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLE_LIMIT = 4000,
    STRETCHES = 20,
    TRIM_DIVISOR = 5,  /* this share is left out at each end */
    TAIL_STRETCH = 20, /* the fewest durations that have a p95 */
};

/* One at random from each stride, so that the sample cannot fall in with a cycle of the system. */
void series_keep(Series *series, int64_t ns, GRand *random) {
    if (!series->values)
        series->values = g_array_new(false, false, sizeof(double));
    GArray *values = series->values;
    g_array_append_vals(values, &(double){(double)ns}, 1);
    if (values->len == SAMPLE_LIMIT) {
        for (guint i = 0; i < SAMPLE_LIMIT / 2; i++)
            g_array_index(values, double, i) =
                g_array_index(values, double, 2 * i + g_rand_boolean(random));
        g_array_set_size(values, SAMPLE_LIMIT / 2);
        series->stride_bits++;
    }
    int64_t stride = INT64_C(1) << series->stride_bits;
    series->next = values->len * stride + (stride > 1 ? g_rand_int(random) % stride : 0);
}

int compare_reals(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Moves the values that pass the test to the front, with no branch. Returns their number. */
static inline size_t partition(double *values, size_t count, double pivot, bool takes_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += takes_equal ? value <= pivot : value < pivot;
    }
    return front;
}

/* Puts the value of that rank in its place, with none greater before it and none less after. */
static double place_rank(double *values, size_t count, size_t rank) {
    for (;;) {
        double pivot = values[rank];
        size_t less = partition(values, count, pivot, false);
        if (rank < less) {
            count = less;
            continue;
        }
        size_t passed = less + partition(values + less, count - less, pivot, true);
        if (rank < passed)
            return pivot;
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

/* The trimmed mean, with Yuen's estimate of its variance. It moves the values. */
static Estimate trimmed_mean(double *values, size_t count) {
    size_t cut = count / TRIM_DIVISOR;
    double kept = (double)(count - 2 * cut);
    double least = place_rank(values, count, cut);
    double most = place_rank(values + cut, count - cut, count - 2 * cut - 1);
    double sum = 0;
    for (size_t i = cut; i < count - cut; i++)
        sum += values[i];
    double clamped_mean = (sum + (double)cut * (least + most)) / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(CLAMP(values[i], least, most) - clamped_mean, 2);
    return (Estimate){sum / kept, kept > 1 ? squares / (kept * (kept - 1)) : 0, kept - 1};
}

static double typical_of(double *values, size_t count) {
    return trimmed_mean(values, count).value;
}

static double tail_of(double *values, size_t count) {
    return place_rank(values, count, (count * 95 - 1) / 100);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it stands in for the two above */
static double mean_of(double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static Estimate over_stretches(const Series *series, double (*figure_of)(double *, size_t)) {
    size_t count = series->values->len;
    size_t stretches = MIN(count, STRETCHES);
    g_autofree double *values = g_memdup2(series->values->data, count * sizeof *values);
    double figures[STRETCHES] = {0};
    for (size_t i = 0; i < stretches; i++) {
        double *first = values + count * i / stretches;
        size_t length = count * (i + 1) / stretches - count * i / stretches;
        figures[i] = log1p(figure_of(first, length));
    }
    return trimmed_mean(figures, stretches);
}

Estimate series_typical(const Series *series) {
    return over_stretches(series, typical_of);
}

bool series_is_long(const Series *series) {
    return series->values->len >= STRETCHES * TAIL_STRETCH;
}

Estimate series_tail(const Series *series) {
    return over_stretches(series, tail_of);
}

Estimate series_mean(const Series *series) {
    return over_stretches(series, mean_of);
}

Estimate estimate_mean(const Estimate *runs, size_t count) {
    Estimate mean = {.freedom = (double)count - 1};
    for (size_t i = 0; i < count; i++)
        mean.value += runs[i].value / (double)count;
    for (size_t i = 0; count > 1 && i < count; i++)
        mean.variance += pow(runs[i].value - mean.value, 2) / mean.freedom / (double)count;
    return mean;
}

/* Student's t, by Wallace's normal approximation. */
double chance_of(double errors, double freedom) {
    double z =
        (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log1p(errors * errors / freedom));
    return erfc(z / G_SQRT2);
}
