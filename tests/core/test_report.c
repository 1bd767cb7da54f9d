/* The report and the dump of a trace small enough to work out on paper. */
#include "support/script.h"
#include "support/whole_report.h"
#include "table/render.h"
#include "write/dump.h"

#define HOSTILE_NAME \
    "\033[2J漢字 and a name that is far too long to fit in any table of one hundred columns"

/* low runs 0-30 and 70-100, under an interrupt for 10-20 with another inside it for 12-15. high is
 * woken at 18 and runs 30-70. A gap lasts from 100 to 150. */
static void two_tasks(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id core = catalog_add_lane(catalog, "core 0", 0);
    Id low = catalog_add_context(catalog, CONTEXT_TASK, "low", 1);
    Id high = catalog_add_context(catalog, CONTEXT_TASK, "high", 2);
    Id outer = catalog_add_context(catalog, CONTEXT_ISR, "outer", 16);
    Id inner = catalog_add_context(catalog, CONTEXT_ISR, "inner", 17);
    Id parent = catalog_label(catalog, "parent", -1);
    Id child = catalog_label(catalog, HOSTILE_NAME, -1);
    Id level = catalog_label(catalog, "level", -1);
    batch_add(batch, EVENT_SWITCH, 0, core, low);
    batch_add(batch, EVENT_SPAN_END, 1, core, 0);
    batch_add(batch, EVENT_SPAN_BEGIN, 5, core, parent);
    batch_add(batch, EVENT_ISR_ENTER, 10, core, outer);
    batch_add(batch, EVENT_ISR_ENTER, 12, core, inner);
    batch_add(batch, EVENT_ISR_EXIT, 15, core, 0);
    batch_add(batch, EVENT_READY, 18, core, high);
    batch_add(batch, EVENT_ISR_EXIT, 20, core, 0);
    batch_add(batch, EVENT_SPAN_BEGIN, 25, core, child);
    batch_add(batch, EVENT_SWITCH, 30, core, high);
    batch_add(batch, EVENT_COUNTER, 40, core, level)->value = INT64_MAX;
    batch_add(batch, EVENT_GAUGE, 41, core, level)->real = -0.5;
    batch_add(batch, EVENT_LOG, 42, core, catalog_label(catalog, "two\nlines", -1))->detail =
        LOG_LEVEL_ERROR;
    batch_add(batch, EVENT_BLOCK, 70, core, 0)->detail = WAIT_SLEEP;
    batch_add(batch, EVENT_SWITCH, 70, core, low);
    batch_add(batch, EVENT_SPAN_END, 80, core, 0);
    batch_add(batch, EVENT_SPAN_END, 90, core, 0);
    batch_add(batch, EVENT_SPAN_BEGIN, 100, core, parent);
    batch_add(batch, EVENT_LOST, 100, core, 0)->value = 7;
    batch_add(batch, EVENT_SWITCH, 150, core, low)->flags = EVENT_RESTATED;
    batch_add(batch, EVENT_SPAN_END, 160, core, 0);
}

static void in_two_places(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id left = catalog_add_lane(catalog, "core 0", 0);
    Id right = catalog_add_lane(catalog, "core 1", 0);
    Id timer = catalog_add_context(catalog, CONTEXT_ISR, "timer", 16);
    batch_add(batch, EVENT_ISR_ENTER, 0, left, timer);
    batch_add(batch, EVENT_ISR_ENTER, 10, right, timer);
    batch_add(batch, EVENT_SWITCH, 20, right, timer);
    batch_add(batch, EVENT_ISR_EXIT, 100, left, 0);
}

TEST(nothing_runs_in_two_places_at_once) {
    g_autoptr(Trace) trace = script_trace(in_two_places, NULL);
    g_autoptr(Json) report = json_of_report(trace);
    assert_int_equal(json_int(json_named(report, "contexts", "timer"), "run_ns"), 100);
}

TEST(the_figures_are_exact) {
    g_autoptr(Trace) trace = script_trace(two_tasks, NULL);
    g_autoptr(Json) report = json_of_report(trace);
    assert_int_equal(json_int(report, "duration_ns"), 160);
    assert_int_equal(json_int(report, "events"), 19);
    assert_int_equal(json_int(report, "lost_events"), 7);
    assert_int_equal(json_int(json_item(report, "cores", 0), "unknown_ns"), 50);
    assert_int_equal(json_int(json_named(report, "contexts", "low"), "run_ns"), 20 + 30 + 10);
    assert_int_equal(json_int(json_named(report, "contexts", "outer"), "run_ns"), 7);
    assert_int_equal(json_int(json_named(report, "interrupts", "outer"), "max_ns"), 10);
    assert_int_equal(json_int(json_named(report, "interrupts", "inner"), "nested"), 1);
    assert_int_equal(json_int(json_named(report, "ready_latency", "high"), "max_ns"), 12);
    Json *parent = json_named(report, "spans", "parent");
    assert_int_equal(json_int(parent, "count"), 1);
    assert_int_equal(json_int(parent, "total_ns"), 85);
    assert_int_equal(json_int(parent, "self_ns"), 30);
    assert_int_equal(json_int(parent, "cpu_ns"), 35);
    assert_int_equal(json_int(parent, "cut_by_gaps"), 1);
    assert_int_equal(json_int(json_named(report, "counters", "level"), "max"), INT64_MAX);
    assert_true(json_number(json_named(report, "counters", "level"), "min") == -0.5);
    assert_int_equal(json_int(json_member(report, "log_totals"), "error"), 1);
    assert_int_equal(json_int(json_item(report, "unmatched", 0), "first_at_ns"), 1);
}

static void imbalance(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id core = catalog_add_lane(catalog, "core 0", 0);
    Id giver = catalog_add_context(catalog, CONTEXT_TASK, "giver", 1);
    Id taker = catalog_add_context(catalog, CONTEXT_TASK, "taker", 2);
    batch_add(batch, EVENT_SWITCH, 0, core, giver);
    batch_add(batch, EVENT_SPAN_BEGIN, 1, core, catalog_label(catalog, "moves", -1));
    batch_add(batch, EVENT_ISR_EXIT, 2, core, 0);
    batch_add(batch, EVENT_SWITCH, 3, core, taker);
    batch_add(batch, EVENT_SPAN_END, 4, core, 0);
    batch_add(batch, EVENT_SPAN_BEGIN, 5, core, catalog_label(catalog, "later", -1));
    batch_add(batch, EVENT_SPAN_END, 9, core, 0);
    batch_add(batch, EVENT_ISR_ENTER, 10, core,
              catalog_add_context(catalog, CONTEXT_ISR, "dma", 3));
    batch_add(batch, EVENT_SPAN_BEGIN, 11, core, catalog_label(catalog, "left open", -1));
    batch_add(batch, EVENT_ISR_EXIT, 12, core, 0);
}

TEST(imbalance_is_located_and_spoils_nothing_after_it) {
    g_autoptr(Trace) trace = script_trace(imbalance, NULL);
    g_autoptr(Json) report = json_of_report(trace);
    Json *exits = json_named(report, "unmatched", "interrupt exit with no entry");
    assert_int_equal(json_int(exits, "first_at_ns"), 2);
    Json *ends = json_named(report, "unmatched", "span end with no begin");
    assert_int_equal(json_int(ends, "first_at_ns"), 4);
    assert_int_equal(json_int(report, "spans_unfinished"), 2);
    assert_int_equal(json_int(json_named(report, "spans", "later"), "total_ns"), 4);
}

TEST(text_fits_and_holds_no_control_character) {
    g_autoptr(Trace) trace = script_trace(two_tasks, NULL);
    g_autoptr(Document) document = report_trace(trace, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Output) output = output_to_string(text);
    render_text(document, output, (TextStyle){.width = 100});
    output_flush(output);
    assert_null(strchr(text->str, '\033'));
    assert_contains(text->str, "\\x1b[2J漢字");
    assert_contains(text->str, "two\\nlines");
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; *line; line++)
        assert_in_range(text_width(*line), 0, 100);
}

static char *dumped(DumpOptions options) {
    g_autoptr(Trace) trace = script_trace(two_tasks, NULL);
    GString *text = g_string_new(NULL);
    g_autoptr(Output) output = output_to_string(text);
    assert_true(dump_trace(trace, &options, output));
    output_flush(output);
    return g_string_free(text, false);
}

TEST(a_dump_is_filtered_and_always_shows_gaps) {
    g_autofree char *text =
        dumped((DumpOptions){.since = 6, .until = 100, .names = (char *[]){"par*", NULL}});
    assert_string_equal(
        text, "   0.000000090  core 0  low              end         parent  took 0.085 us\n"
              "   0.000000100  core 0  low              begin       parent\n"
              "   0.000000100  core 0  low              lost        dropped events=7\n");
    g_autofree char *listed =
        dumped((DumpOptions){.until = 99, .contexts = (char *[]){"high", NULL}, .is_json = true});
    g_autoptr(Json) json = json_parse(listed);
    assert_int_equal(json_length(json, "events"), 7);
    assert_string_equal(json_text(json_item(json, "events", 0), "context"), "outer");
    assert_string_equal(json_text(json_item(json, "events", 4), "text"), "two\nlines");
}

TEST(a_byte_that_does_not_show_is_found_at_any_place) {
    for (size_t size = 1; size < 20; size++) {
        for (size_t at = 0; at < size; at++) {
            char text[] = "~ a line of plain text";
            for (int byte = 0; byte < 256; byte++) {
                text[at] = (char)byte;
                assert_int_equal(text_is_plain(text, size), byte >= ' ' && byte <= '~');
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_figures_are_exact),
        cmocka_unit_test(nothing_runs_in_two_places_at_once),
        cmocka_unit_test(imbalance_is_located_and_spoils_nothing_after_it),
        cmocka_unit_test(text_fits_and_holds_no_control_character),
        cmocka_unit_test(a_dump_is_filtered_and_always_shows_gaps),
        cmocka_unit_test(a_byte_that_does_not_show_is_found_at_any_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
