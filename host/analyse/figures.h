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

void durations_add_slowly(Durations *durations, int64_t begin, int64_t ns);

/* Quickest as the last thing that a function does. */
static inline void durations_add(Durations *durations, int64_t begin, int64_t ns) {
    if (!histogram_try_add(&durations->histogram, ns))
        durations_add_slowly(durations, begin, ns);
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
#define SPREAD_CELL(spread, figure) cell_or_zero((spread).count, (spread).figure)
#define SPREAD_CELLS(spread)                                                                       \
    SPREAD_CELL(spread, min), SPREAD_CELL(spread, mean), SPREAD_CELL(spread, p50),                 \
    SPREAD_CELL(spread, p90), SPREAD_CELL(spread, p95), SPREAD_CELL(spread, p99),                  \
    SPREAD_CELL(spread, p999), SPREAD_CELL(spread, max)

#define SOURCE_COLUMNS {"file", NULL, CELL_TEXT}, {"line", NULL, CELL_NUMBER}
#define SOURCE_CELLS(label)                                                                        \
    cell_if(*(label)->file, cell_text((label)->file)), cell_if((label)->line, cell_int((label)->line))
/* clang-format on */

/* The one table of what began and has no row of its own. `kind` is as in a budgets file. */
Table *never_ended_table(Document *document);
#define NEVER_ENDED_ROW(document, kind, name, count, longest_seen)                            \
    TABLE_ROW(never_ended_table(document), cell_text(kind), cell_text(name), cell_int(count), \
              cell_if(longest_seen, cell_int(longest_seen)))

/* Many tasks that all deal with one another would have a row for each pair. Past this many rows,
 * OTHER_CONTEXTS stands in for a context. */
#define MOST_PAIR_ROWS 32768
#define OTHER_CONTEXTS UINT32_MAX

static inline const char *name_in_pair(const Catalog *catalog, Id context) {
    return context == OTHER_CONTEXTS ? "(others)" : catalog->contexts[context].name;
}

/* For each context, the one whose row it shares: an interrupt or idle task has a context on
 * every core, and one row. The caller frees it. */
Id *context_rows(const Catalog *catalog);

#endif
