/* Figures with their noise. Durations are compared as logarithms, so a difference is a ratio. */
#ifndef ANALYSE_DIFF_ESTIMATE_H
#define ANALYSE_DIFF_ESTIMATE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A sample of a series of durations, spread evenly over it and in its order. Zeroed, it is empty.
 */
typedef struct {
    GArray *values; /* double */
    int64_t count, next;
    int stride_bits;
} Series;

void series_keep(Series *series, int64_t ns, GRand *random);
static inline void series_add(Series *series, int64_t ns, GRand *random) {
    if (series->count++ == series->next)
        series_keep(series, ns, random);
}

typedef struct {
    double value, variance; /* the variance is that of the value itself */
    double freedom;         /* the variance's degrees of freedom; 0 when it is not known */
} Estimate;

/* Neighbouring durations are alike, so the noise is judged between stretches of the run, and not
 * between single durations. Extreme stretches are left out. */
Estimate series_typical(const Series *series);
bool series_is_long(const Series *series);  /* enough for these two */
Estimate series_tail(const Series *series); /* p95 */
Estimate series_mean(const Series *series); /* which slow ones raise if they recur, however rare */

/* The mean of several runs, with the scatter among them as its variance. */
Estimate estimate_mean(const Estimate *runs, size_t count);

/* For sorting doubles, smallest first. */
int compare_reals(const void *left, const void *right);

/* The chance of a difference this many standard errors from zero, either way, by noise alone. */
double chance_of(double errors, double freedom);

#endif
