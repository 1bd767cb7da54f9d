#include "sim/trials.h"

#include "analyse/diff/diff.h"
#include "sim/sim.h"

#include <string.h>

enum {
    EVENTS = 30000
};

static Document *compare(uint32_t seed, int runs_a_side, int slowdown) {
    g_autoptr(Comparison) comparison = comparison_new();
    for (int run = 0; run < 2 * runs_a_side; run++) {
        Side side = run < runs_a_side ? SIDE_BEFORE : SIDE_AFTER;
        SimOptions options = {.seed = seed,
                              .run = (uint32_t)run,
                              .events = EVENTS,
                              .inherits = seed & 1,
                              .migrates = seed & 2,
                              .slowdown = side == SIDE_AFTER ? slowdown : 0};
        g_autoptr(Trace) trace = sim_trace(options, NULL);
        comparison_add_run(comparison, side, trace, NULL);
    }
    Verdict verdict = VERDICT_PASS;
    return comparison_tabulate(comparison, 0.05, &verdict);
}

static bool is_found(const Table *changes) {
    for (size_t row = 0; row < changes->row_count; row++)
        if (!strcmp(table_cell(changes, row, "name")->text, "work0") &&
            !strcmp(table_cell(changes, row, "result")->text, "worse"))
            return true;
    return false;
}

Trials trials_of_diff(int systems, int runs_a_side) {
    Trials trials = {0};
    for (uint32_t seed = 0; seed < (uint32_t)systems; seed++) {
        g_autoptr(Document) slowed = compare(seed, runs_a_side, 10);
        g_autoptr(Document) unchanged = compare(seed, runs_a_side, 0);
        const Table *totals = document_find(unchanged, "");
        trials.found += is_found(document_find(slowed, "changes"));
        trials.false_alarms +=
            table_cell(totals, 0, "worse")->value || table_cell(totals, 0, "better")->value;
    }
    return trials;
}
