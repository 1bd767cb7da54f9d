/* What the tables of several analyses have in common. */
#ifndef ANALYSE_FIGURES_H
#define ANALYSE_FIGURES_H

#include "analyse/histogram.h"
#include "table/document.h"
#include "trace/catalog.h"

/* A distribution of durations, and when the longest began. Zeroed, it is empty. */
typedef struct {
    Histogram histogram;
    int64_t longest_at;
} Durations;

static inline void durations_add(Durations *durations, int64_t begin, int64_t ns) {
    if (ns > durations->histogram.max || !durations->histogram.count)
        durations->longest_at = begin;
    histogram_add(&durations->histogram, ns);
}

void durations_merge(Durations *into, const Durations *from);
/* A per_id array of entries that begin with Durations, which it clears when it is freed. */
GArray *durations_per_id(size_t entry_size);

/* clang-format off */
#define SPREAD_COLUMNS_OF(key, min_title, p99_title)                                               \
    {key "min_ns", min_title, CELL_TIME}, {key "mean_ns", NULL, CELL_TIME},                        \
    {key "p50_ns", "median", CELL_TIME}, {key "p90_ns", NULL, CELL_TIME},                          \
    {key "p95_ns", NULL, CELL_TIME}, {key "p99_ns", p99_title, CELL_TIME},                         \
    {key "p999_ns", NULL, CELL_TIME}, {key "max_ns", "max", CELL_TIME}
#define SPREAD_COLUMNS SPREAD_COLUMNS_OF("", "min", "p99")
#define SPREAD_CELL(histogram, ns) cell_or_zero((histogram)->count, ns)
#define PERCENTILE_CELL(histogram, share) SPREAD_CELL(histogram, histogram_percentile(histogram, share))
#define SPREAD_CELLS(histogram)                                                                    \
    SPREAD_CELL(histogram, (histogram)->min),                                                      \
    SPREAD_CELL(histogram, (histogram)->sum / MAX((histogram)->count, 1)),                         \
    PERCENTILE_CELL(histogram, 0.5), PERCENTILE_CELL(histogram, 0.9),                              \
    PERCENTILE_CELL(histogram, 0.95), PERCENTILE_CELL(histogram, 0.99),                            \
    PERCENTILE_CELL(histogram, 0.999), SPREAD_CELL(histogram, (histogram)->max)

#define SOURCE_COLUMNS {"file", NULL, CELL_TEXT}, {"line", NULL, CELL_NUMBER}
#define SOURCE_CELLS(label)                                                                        \
    cell_if(*(label)->file, cell_text((label)->file)), cell_if((label)->line, cell_int((label)->line))
/* clang-format on */

/* For each context, the one whose row it shares: an interrupt or idle task has a context on
 * every core, and one row. The caller frees it. */
Id *context_rows(const Catalog *catalog);

#endif
