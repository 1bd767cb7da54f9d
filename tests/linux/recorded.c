#include "recorded.h"

#include "read/open.h"

Recorded recorded_by(const char *trace, int status, const char *const *words) {
    Recorded recorded = {.run = run_program(words)};
    if (recorded.run.status != status)
        fail_msg("status %d: %s", recorded.run.status, recorded.run.err);
    recorded.printed = g_ascii_strtoll(recorded.run.out, NULL, 10);
    recorded.report = TOOL_JSON("report", trace);
    return recorded;
}

void recorded_clear(Recorded *recorded) {
    run_clear(&recorded->run);
    yajl_tree_free(recorded->report);
}

int64_t span_figure(const Recorded *recorded, const char *span, const char *key) {
    return json_int(json_named(recorded->report, "spans", span), key);
}

int64_t instant_count(const Recorded *recorded, const char *name) {
    return json_int(json_named(recorded->report, "instants", name), "count");
}

void assert_nothing_finished_is_missing(const char *path, const Recorded *recorded) {
    g_autoptr(Trace) trace = trace_open((const char *[]){path, NULL}, NULL, NULL);
    int64_t last = 0;
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));) {
        for (const Event *event = events; event < events + count; event++) {
            if (event->kind != EVENT_COUNTER)
                continue;
            assert_true(!last || event->value == last + 1);
            last = event->value;
        }
    }
    assert_in_range(last, recorded->printed, recorded->printed + 1);
    assert_int_equal(instant_count(recorded, "last words"), 1);
    assert_false(trace->catalog->is_damaged);
}
