/* Loads Perfetto and Chrome exports in Perfetto's own trace processor, which must find no error
 * and the figures of the report. */
#include "read/open.h"
#include "support/qemu.h"
#include "write/exports.h"

#include <inttypes.h>
#include <stdio.h>

/* In hexadecimal, since a name may hold the separator. The keys of arguments differ by format. */
static const char slices[] =
    "select 'slice', hex(name), count(*), sum(dur) from slice where dur >= 0"
    " and coalesce(extract_arg(arg_set_id, 'debug.incomplete'), extract_arg(arg_set_id, "
    "'args.incomplete')) is null"
    " and coalesce(category, '') not in ('tickscope.event', 'tickscope.log') group by name";
static const char runs[] = "select 'run', hex(name), 0, sum(dur) from sched join thread using "
                           "(utid) where dur >= 0 group by name";
static const char others[] =
    "select 'flows', count(*) from flow union all select 'counters', count(*) from counter"
    " union all select 'lost', coalesce(sum(coalesce(extract_arg(arg_set_id, 'debug.events'),"
    " extract_arg(arg_set_id, 'args.events'))), 0) from slice where category = 'tickscope.lost'";

static const char *query_tool(void) {
    return corpus_path("../tools/perfetto-query");
}

typedef struct {
    int64_t count, ns;
} Figures;

static Figures figures_of(const char *answer, const char *kind, const char *name) {
    g_autoptr(GString) start = g_string_new(kind);
    g_string_append_c(start, '|');
    for (; *name; name++)
        g_string_append_printf(start, "%02X", (uint8_t)*name);
    char *line = strstr(answer, g_string_append_c(start, '|')->str);
    if (!line)
        return (Figures){0};
    int64_t count = g_ascii_strtoll(line + start->len, &line, 10);
    return (Figures){count, g_ascii_strtoll(line + 1, NULL, 10)};
}

/* Over the rows of that name; an absent key counts as 0. */
static int64_t total(Json *report, const char *list, const char *name, const char *key) {
    int64_t sum = 0;
    for (size_t i = 0; i < json_length(report, list); i++) {
        Json *row = json_item(report, list, i);
        Json *value = yajl_tree_get(row, (const char *[]){key, NULL}, yajl_t_number);
        if (value && g_str_equal(json_text(row, "name"), name))
            sum += YAJL_GET_INTEGER(value);
    }
    return sum;
}

static void assert_slices_agree(Json *report, const char *answer) {
    static const char *const lists[] = {"spans", "async_spans", "instants"};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < json_length(report, lists[list]); i++) {
            const char *name = json_text(json_item(report, lists[list], i), "name");
            Figures expected = {0};
            for (size_t other = 0; other < G_N_ELEMENTS(lists); other++) {
                expected.count += total(report, lists[other], name, "count");
                expected.ns += total(report, lists[other], name, "total_ns");
            }
            Figures found = figures_of(answer, "slice", name);
            if (found.count != expected.count || found.ns != expected.ns)
                fail_msg("%s: %" PRId64 " for %" PRId64 " ns, not %" PRId64 " for %" PRId64, name,
                         found.count, found.ns, expected.count, expected.ns);
        }
    }
}

static void assert_runs_agree(Json *report, const char *answer, bool is_chrome) {
    for (size_t i = 0; i < json_length(report, "contexts"); i++) {
        const char *name = json_text(json_item(report, "contexts", i), "name");
        const char *kind = json_text(json_item(report, "contexts", i), "kind");
        g_autofree char *title = g_strjoin(" ", kind, name, NULL);
        int64_t found = figures_of(answer, "slice", title).ns + figures_of(answer, "run", name).ns;
        bool is_idle = g_str_equal(kind, "idle"); /* Perfetto has one idle thread, with no name */
        bool is_unscheduled = !found && !json_length(report, "cores");
        if ((is_chrome || !is_idle) && !is_unscheduled)
            assert_int_equal(found, total(report, "contexts", name, "run_ns") +
                                        total(report, "contexts", name, "spin_ns"));
    }
}

/* Both answers must also hold the text. */
static void assert_loads(Trace *trace, const char *text) {
    g_autoptr(Json) report = json_of_report(trace);
    for (int is_chrome = 0; is_chrome <= 1; is_chrome++) {
        g_auto(Run) run = RUN(query_tool(), export_as(trace, is_chrome ? "chrome" : "perfetto"),
                              slices, runs, others);
        assert_int_equal(run.status, 0);
        if (strstr(run.out, "error|"))
            fail_msg("%s", strstr(run.out, "error|"));
        assert_slices_agree(report, run.out);
        assert_runs_agree(report, run.out, is_chrome);
        g_autofree char *lost =
            g_strdup_printf("lost|%" PRId64 "\n", json_int(report, "lost_events"));
        assert_contains(run.out, lost);
        assert_contains(run.out, text);
    }
}

TEST(a_simulated_schedule_with_loss) {
    g_autoptr(Trace) trace = sim_trace(varied_schedule(3, true), NULL);
    assert_loads(trace, "slice|");
}

TEST(threads_with_awkward_names) {
    g_autoptr(Trace) trace = script_trace(busy_threads, "a,\"|\n\xff");
    assert_loads(trace, "flows|10\ncounters|40\n");
}

TEST(a_firmware_trace) {
    g_autoptr(GStrvBuilder) command = qemu_command("mps2-an385", "demo");
    g_strv_builder_add_many(command, "-serial", "null", "-icount", "shift=5", NULL); /* its speed */
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(Run) run = run_program((const char *const *)words);
    assert_int_equal(run.status, 0);
    ReadOptions options = {.elf = (char *)firmware_path("demo")};
    g_autoptr(Trace) trace =
        trace_open((const char *[]){scratch_path("demo.bin"), NULL}, &options, NULL);
    assert_loads(trace, "slice|");
}

TEST(a_linux_trace) {
    g_auto(Run) demo = RUN_TOOL("demo", "-o", scratch_path("demo.tks"));
    assert_int_equal(demo.status, 0);
    g_autoptr(Trace) trace = open_path(scratch_path("demo.tks"));
    assert_loads(trace, "slice|");
}

static void flows_as_spans_end(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id lane =
        catalog_add_lane(catalog, "main", catalog_add_context(catalog, CONTEXT_THREAD, "main", 1));
    Id label = catalog_label(catalog, "send", -1);
    for (int64_t step = 0; step < 2; step++) {
        batch_add(batch, EVENT_SPAN_BEGIN, step * 9000, lane, label);
        Event *flow = batch_add(batch, EVENT_FLOW, step * 9000 + 5000, lane, label);
        flow->value = 1;
        flow->detail = step ? FLOW_END : FLOW_BEGIN;
        batch_add(batch, EVENT_SPAN_END, step * 9000 + 5000, lane, 0);
    }
}

TEST(a_flow_at_the_very_end_of_its_span) {
    g_autoptr(Trace) trace = script_trace(flows_as_spans_end, NULL);
    assert_loads(trace, "slice|");
}

TEST(corpus_files) {
    static const char *const files[] = {"systemview/esp32-2025-offsets.svdat",
                                        "btf/ta-simulator-2core.btf",
                                        "chrome-json/chrome30-flow.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Trace) trace = open_path(corpus_path(files[i]));
        assert_loads(trace, "lost|");
    }
}

int main(void) {
    g_auto(Run) probe = RUN(query_tool(), scratch_file("empty.json", "{\"traceEvents\":[]}", -1));
    if (probe.status) {
        printf("skipped: Perfetto's trace processor does not run here: %s\n", probe.err);
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_simulated_schedule_with_loss),
                                       cmocka_unit_test(threads_with_awkward_names),
                                       cmocka_unit_test(a_linux_trace),
                                       cmocka_unit_test(corpus_files),
                                       cmocka_unit_test(a_flow_at_the_very_end_of_its_span),
                                       cmocka_unit_test(a_firmware_trace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
