#include "timing/runner.h"

#include "analyse/diff/diff.h"
#include "support/script.h"

#include <math.h>

enum {
    INSTANCES = 500,
    WORK_NS = 100000,
    PAUSE_NS = 300000,
    DEADLINE_NS = 5000000,
    MEAN_STALL_NS = 4000000,
    MEAN_SPELL = 60 /* instances */
};

typedef struct {
    const Runner *runner;
    Side side;
    uint32_t seed;
} OneRun;

static double normal(GRand *random) {
    double radius = sqrt(-2 * log1p(-g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

static bool happens(GRand *random, double chance) {
    return g_rand_double(random) < chance;
}

static double stall_chance_of_run(Tenants tenants, GRand *random) {
    return tenants == TENANTS_NONE     ? 0
           : tenants == TENANTS_UNEVEN ? 0.01 * exp(1.5 * normal(random))
           : tenants == TENANTS_ON_OFF ? 0.05 * g_rand_boolean(random)
                                       : 1.0 / INSTANCES;
}

static bool blocks(const OneRun *run, int instance, GRand *random) {
    int every = run->side == SIDE_AFTER ? run->runner->blocks_every : 0;
    return every &&
           (run->runner->blocks_at_random ? happens(random, 1.0 / every) : instance % every == 5);
}

static void play(Catalog *catalog, Batch *batch, void *data) {
    const OneRun *run = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(run->seed);
    Id thread = catalog_add_context(catalog, CONTEXT_THREAD, "main", 1);
    Id lane = catalog_add_lane(catalog, "main", thread);
    Id span = catalog_label(catalog, "work", -1);
    Id job = catalog_job(catalog, catalog_label(catalog, "control", -1));
    catalog->jobs[job].deadline = DEADLINE_NS;
    double speed = exp(0.01 * normal(random));
    double stall_chance = stall_chance_of_run(run->runner->tenants, random);
    bool is_in_spell = false;
    int64_t time = 0;
    batch_add(batch, EVENT_SWITCH, time, lane, thread);
    for (int i = 0; i < INSTANCES; i++, time += PAUSE_NS) {
        if (run->runner->tenants == TENANTS_BURSTY)
            is_in_spell ^= happens(random, is_in_spell ? 1.0 / MEAN_SPELL : 0.7 / INSTANCES);
        batch_add(batch, EVENT_JOB_BEGIN, time, lane, job);
        batch_add(batch, EVENT_SPAN_BEGIN, time, lane, span);
        time += llround(WORK_NS * speed * exp(0.02 * normal(random)));
        if (happens(random, is_in_spell ? 0.3 : stall_chance)) {
            if (!run->runner->hides_stalls)
                batch_add(batch, EVENT_SWITCH, time, lane, 0);
            time += llround(-MEAN_STALL_NS * log1p(-g_rand_double(random)));
            batch_add(batch, EVENT_SWITCH, time, lane, thread);
        }
        if (blocks(run, i, random)) {
            batch_add(batch, EVENT_BLOCK, time, lane, 0)->detail = WAIT_SLEEP;
            time += run->runner->block_us * INT64_C(1000);
            batch_add(batch, EVENT_SWITCH, time, lane, thread);
        }
        batch_add(batch, EVENT_SPAN_END, time, lane, 0);
        batch_add(batch, EVENT_JOB_END, time, lane, job);
    }
}

Verdicts runner_compare(Runner runner, int comparisons) {
    Verdicts verdicts = {0};
    uint32_t seed = 0;
    for (int i = 0; i < comparisons; i++) {
        g_autoptr(Comparison) comparison = comparison_new();
        for (int run = 0; run < SIDES * runner.runs_a_side; run++) {
            OneRun one = {&runner, run < runner.runs_a_side ? SIDE_BEFORE : SIDE_AFTER, seed++};
            g_autoptr(Trace) trace = script_trace(play, &one);
            comparison_add_run(comparison, one.side, trace, NULL);
        }
        Verdict verdict = VERDICT_PASS;
        g_autoptr(Document) document = comparison_tabulate(comparison, 0.05, &verdict);
        verdicts.worse += verdict == VERDICT_FAIL;
        verdicts.alarms +=
            verdict == VERDICT_FAIL || table_cell(document_find(document, ""), 0, "better")->value;
        verdicts.silent += !document_find(document, "changes")->row_count;
    }
    return verdicts;
}
