/* `report --compensate` on a model of a processor that hides part of each probe behind the work. */
#include "support/script.h"
#include "support/whole_report.h"

enum {
    WORK_NS = 40,
    READ_NS = 10,
    FENCED_NS = 36,
    DRAIN_NS = 2,    /* what work takes longer between fences */
    BACKLOG_NS = 25, /* where it hides both probes */
    CALLS = 20000,
    CALLS_PER_FENCED_RUN = 500,
    FENCED_IN_RUN = 8
};

static void play(Catalog *catalog, Batch *batch, void *data) {
    const int hidden_ns = *(int *)data; /* of a span's two plain probes */
    Id lane = catalog_add_lane(catalog, "", catalog_add_context(catalog, CONTEXT_THREAD, "t", 1));
    Id step = catalog_label(catalog, "step", -1);
    int64_t now = 0;
    bool was_fenced = false;
    catalog->probe_cost_ps = READ_NS * 1000;
    batch_add(batch, EVENT_SPAN_BEGIN, now, lane, catalog_label(catalog, "parent", -1));
    for (int call = 0; call < CALLS; call++) {
        bool is_fenced = (call + CALLS_PER_FENCED_RUN - 64) % CALLS_PER_FENCED_RUN < FENCED_IN_RUN;
        now += is_fenced ? FENCED_NS : READ_NS;
        batch_add(batch, EVENT_SPAN_BEGIN, now, lane, step)->value = is_fenced * FENCED_NS * 1000;
        now += WORK_NS + (is_fenced ? FENCED_NS + DRAIN_NS : READ_NS - hidden_ns);
        now += hidden_ns == 2 * READ_NS ? (is_fenced - was_fenced) * BACKLOG_NS : 0;
        was_fenced = is_fenced;
        batch_add(batch, EVENT_SPAN_END, now, lane, 0)->value = is_fenced * FENCED_NS * 1000;
    }
    batch_add(batch, EVENT_SPAN_END, now + READ_NS, lane, 0);
}

TEST(what_is_hidden_is_not_taken_out) {
    int hidden_ns[] = {0, 7, 12, 2 * READ_NS};
    for (size_t i = 0; i < G_N_ELEMENTS(hidden_ns); i++) {
        g_autoptr(Trace) trace = script_trace(play, &hidden_ns[i]);
        g_autoptr(Document) document = report_trace(trace, &(ReportOptions){.compensate = true});
        g_autoptr(Json) report = json_of_document(document);
        assert_in_range(json_int(json_named(report, "spans", "parent"), "total_ns"),
                        CALLS * WORK_NS * 92 / 100, CALLS * WORK_NS * 108 / 100);
        assert_in_range(json_int(json_named(report, "spans", "step"), "p50_ns"), WORK_NS - 2,
                        WORK_NS + 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_hidden_is_not_taken_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
