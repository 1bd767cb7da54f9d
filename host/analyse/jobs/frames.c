/* The report's figures for frames. */
#include "analyse/jobs/tally.h"
#include "base/per_id.h"

#include <math.h>

/* clang-format off */
static const Column columns[] = {
    {"name", "frames", CELL_TEXT}, {"count", "count", CELL_COUNT}, {"total_ns", NULL, CELL_TIME},
    {"fps", "per second", CELL_REAL}, {"low_fps", "1% low", CELL_REAL},
    {"lowest_fps", "0.1% low", CELL_REAL}, SPREAD_COLUMNS, {"hitches", "hitches", CELL_COUNT},
    {"budget_ns", NULL, CELL_TIME}, {"misses", "over budget", CELL_COUNT},
    {"max_at_ns", "max at", CELL_MOMENT}, {"cut_by_gaps", NULL, CELL_COUNT},
    {"longest_miss_ns", NULL, CELL_TIME}, {"longest_seen_ns", NULL, CELL_TIME}, {0}};
/* clang-format on */

static Cell rate_of(double mean_ns) {
    return mean_ns > 0 ? cell_real(round(1e11 / mean_ns) / 100) : (Cell){0};
}

static void add_row(Table *table, const char *name, const JobTally *tally) {
    const Histogram *times = &tally->responses.histogram;
    int64_t budget = tally->last.contract.deadline;
    Spread spread = histogram_spread(times);
    int64_t hitches = histogram_count_above(times, MIN(spread.p50, TIME_LIMIT) * TKS_HITCH_FACTOR);
    TABLE_ROW(
        table, cell_text(name), cell_int(times->count), cell_int(times->sum),
        rate_of(histogram_mean_of_top(times, 1)), rate_of(histogram_mean_of_top(times, 0.01)),
        rate_of(histogram_mean_of_top(times, 0.001)), SPREAD_CELLS(spread),
        cell_toned(hitches ? TONE_WARNING : TONE_PLAIN, cell_int(hitches)),
        cell_if(budget, cell_int(budget)),
        cell_if(budget, cell_toned(tally->misses ? TONE_BAD : TONE_PLAIN, cell_int(tally->misses))),
        cell_if(times->count, cell_int(tally->responses.longest_at)), cell_int(tally->cut_by_gaps),
        cell_if(tally->longest_miss, cell_int(tally->longest_miss)), cell_int(tally->longest_seen));
}

void frames_tabulate(GArray *tallies, const Catalog *catalog, Document *document) {
    static const JobTally none;
    const JobTally *commonest = &none;
    Table *sets = document_table(document, "frame_sets", "Frames", columns);
    for (guint i = 0; i < tallies->len; i++) {
        const JobTally *tally = per_id(tallies, JobTally, i);
        if (!catalog->jobs[tally->last.job].is_frame ||
            !(tally->responses.histogram.count || tally->misses))
            continue;
        add_row(sets, instance_name(catalog, &tally->last), tally);
        if (tally->responses.histogram.count > commonest->responses.histogram.count)
            commonest = tally;
    }
    table_sort(sets, "count");
    add_row(document_record(document, "frames", NULL, columns),
            instance_name(catalog, &commonest->last), commonest);
}
