/* The stopwatch on the mock processor, where a tick is a nanosecond and a probe costs just so much.
 */
#include "firmware/mock/mock.h"

static GString *output;
static tks_watch_node nodes[8];

/* With runs of spaces as one. */
static void write_text(G_GNUC_UNUSED void *context, const char *text, size_t size) {
    assert_int_equal(strlen(text), size);
    for (; *text; text++)
        if (*text != ' ' || !g_str_has_suffix(output->str, " "))
            g_string_append_c(output, *text);
}

static void start(tks_watch *watch, size_t node_count, unsigned options) {
    mock.ticks = UINT32_MAX - 3000; /* so that the clock wraps */
    mock_start(8192, TKS_RING, 1000000000);
    mock.ticks_per_read = 7;
    g_string_truncate(output, 0);
    tks_watch_start(watch, &(tks_watch_config){.name = "root",
                                               .options = options,
                                               .nodes = nodes,
                                               .node_count = node_count,
                                               .min_weight = TKS_WEIGHT_EQUAL,
                                               .write = write_text});
}

static void work(uint64_t ticks) {
    mock.ticks += ticks;
}

static void leaf(uint64_t ticks) {
    TKS_SCOPE("leaf");
    work(ticks);
}

static void branch(void) {
    TKS_BEGIN_WITH("branch", mock.core);
    work(100);
    leaf(200);
    leaf(400);
    TKS_END();
}

TEST(probes_are_taken_out_of_every_ancestor) {
    tks_watch root;
    start(&root, 8, 0);
    assert_int_equal(tks_watch_total(&root), -1);
    branch();
    assert_int_equal(tks_watch_elapsed(&root), 700);
    branch();
    leaf(600);
    leaf(0);
    tks_watch_stop(&root);
    tks_watch_stop(&root);
    assert_int_equal(tks_watch_total(&root), 2000);
    assert_string_equal(output->str, "scope calls total self share min max\n"
                                     "root 1 2.000 us 0 ns 100.0% 2.000 us 2.000 us\n"
                                     " branch 2 1.400 us 200 ns 70.0% 700 ns 700 ns\n"
                                     " leaf 4 1.200 us 1.200 us 60.0% 200 ns 400 ns\n"
                                     " leaf 2 600 ns 600 ns 30.0% 0 ns 600 ns\n"
                                     "A probe costs 28 ns, which is taken out.\n");
    g_autoptr(Json) report = TOOL_JSON(
        "report", scratch_file("ram", mock_buffer, (gssize)mock_size), "--elf", mock_elf());
    assert_int_equal(json_int(report, "events"), 16); /* and none of calibration */
}

TEST(raw_and_silent) {
    tks_watch root;
    start(&root, 8, TKS_WATCH_RAW | TKS_WATCH_SILENT);
    leaf(100); /* the trace's first record takes longer */
    tks_watch_mark(&root);
    leaf(100);
    tks_watch_stop(&root);
    assert_int_equal(tks_watch_total(&root), 100 + 28 + 7);
    assert_int_equal(output->len, 0);
    tks_watch_print(&root);
    assert_contains(output->str, "Raw");
}

TEST(results_are_never_negative) {
    tks_watch root;
    start(&root, 8, 0);
    mock.ticks_per_read = 0;
    branch();
    leaf(1);
    tks_watch_stop(&root);
    assert_contains(output->str, " leaf ~ 1 0 ns 0 ns 0.0% 0 ns 0 ns\n");
    assert_contains(output->str, "Too short to trust");
}

TEST(a_child_pauses_its_ancestors_and_stops_once) {
    tks_watch root;
    start(&root, 8, 0);
    mock.ticks_per_read = 7;
    {
        TKS_WATCH(child, .name = "child");
        work(500);
        tks_watch_suspend(&child);
        tks_watch_suspend(&child);
        work(90000);
        int64_t frozen = tks_watch_elapsed(&child);
        leaf(90000);
        assert_int_equal(tks_watch_elapsed(&child), frozen);
        tks_watch_resume(&child);
        work(100);
        tks_watch_stop(&child);
        assert_int_equal(tks_watch_total(&child), 600);
        work(300);
    }
    tks_watch_stop(&root);
    assert_in_range(tks_watch_total(&root), 900 - 28, 900);
    assert_contains(output->str, " child 1 600 ns");
}

TEST(mark_and_restart_forget) {
    tks_watch watch;
    start(&watch, 0, TKS_WATCH_HIGH_PRIORITY | TKS_WATCH_COLD_CACHE);
    assert_true(mock.is_masked);
    work(5000);
    tks_watch_mark(&watch);
    work(UINT64_C(3) << 30);
    tks_watch_elapsed(&watch);
    work(UINT64_C(3) << 30);
    tks_watch_stop(&watch);
    assert_false(mock.is_masked);
    assert_int_equal(tks_watch_total(&watch), UINT64_C(6) << 30);
    assert_contains(output->str, "root 1 6.442 s");
    assert_contains(output->str, "The caches could not be emptied");
    tks_watch_restart(&watch);
    work(5000);
    tks_watch_restart(&watch);
    work(70);
    tks_watch_stop(&watch);
    assert_int_equal(tks_watch_total(&watch), 70);
    assert_false(mock.is_masked);
}

TEST(weights_leave_scopes_to_their_ancestors) {
    tks_watch root;
    start(&root, 8, 0);
    {
        TKS_SCOPE_WEIGHTED("not built", TKS_WEIGHT_NONE);
        TKS_SCOPE_WEIGHTED("only traced", TKS_WEIGHT_LITTLE);
        TKS_SCOPE_WEIGHTED("heavy", TKS_WEIGHT_EQUAL);
        leaf(300);
    }
    tks_watch_stop(&root);
    assert_contains(output->str, "\n heavy 1 300 ns 0 ns");
    assert_null(strstr(output->str, "traced"));
    g_autoptr(Json) report = TOOL_JSON(
        "report", scratch_file("ram", mock_buffer, (gssize)mock_size), "--elf", mock_elf());
    assert_int_equal(json_length(report, "spans"), 3);
    json_named(report, "spans", "only traced");
}

TEST(overflow_is_counted_and_scopes_stay_paired) {
    tks_watch root;
    start(&root, 1, 0);
    mock.ticks_per_read = 0;
    leaf(1000);
    branch();
    TKS_END(); /* of a span that began before the root */
    leaf(1000);
    TKS_BEGIN("leaf");
    tks_watch_stop(&root);
    assert_contains(output->str, "\n leaf 3 ");
    assert_contains(output->str, "3 calls found no free node");
}

static void interrupt(void) {
    TKS_SCOPE("interrupt");
}

TEST(other_tasks_and_interrupts_do_no_harm) {
    tks_watch root;
    start(&root, 8, TKS_WATCH_SILENT);
    tks_task_switch(5);
    branch();
    tks_task_switch(TKS_NO_TASK);
    mock.on_unmask = interrupt;
    tks_watch_restart(&root);
    for (int i = 0; i < 10; i++)
        leaf(100000);
    tks_watch_stop(&root);
    mock.on_unmask = NULL;
    tks_watch_print(&root);
    assert_null(strstr(output->str, "branch"));
    assert_contains(output->str, "\n leaf 10 ");
}

static uint32_t absent;

/* A counter of half the ticks, which is 12 bits wide. */
static bool read_half(const tks_counter_source *source, tks_reading *reading) {
    reading->value = mock.ticks / 2 % 4096;
    reading->absent = source->context == 1 ? absent : 0;
    reading->bound = source->context == 2 ? (uint32_t)mock.ticks : 0;
    return true;
}

static bool read_ticks(G_GNUC_UNUSED const tks_counter_source *source, tks_reading *reading) {
    reading->value = mock.ticks;
    return true;
}

TEST(counts_are_exact_or_say_why_not) {
    tks_watch root;
    tks_count count;
    tks_counter_add(&(tks_counter_source){"cycles", read_ticks, 0, 0});
    tks_counter_add(&(tks_counter_source){"instructions", read_half, 0, 12});
    tks_counter_add(&(tks_counter_source){"shared", read_half, 1, 12});
    tks_counter_add(&(tks_counter_source){"narrow", read_half, 2, 12});
    assert_int_equal(tks_counter_use("folded"), 4);
    assert_int_equal(tks_counter_use("one too many"), -1);
    assert_false(tks_ratio_add("odd", "cycles", "unheard of"));
    start(&root, 8, TKS_WATCH_NO_TIME);
    branch();
    TKS_BEGIN("long");
    absent++;
    work(6000);
    TKS_END();
    tks_watch_stop(&root);
    assert_string_equal(
        output->str, "scope calls cycles instructions shared narrow folded instructions-per-cycle\n"
                     "root 1 6700 3350 multiplexed wrapped missing 0.500\n"
                     " branch 1 700 350 350 350 missing 0.500\n"
                     " leaf 2 600 300 300 300 missing 0.500\n"
                     " long 1 6000 3000 multiplexed wrapped missing 0.500\n");
    tks_watch_count(&root, 1, &count);
    assert_true(count.state == TKS_COUNTED && count.value == 3350);
    assert_int_equal(tks_watch_total(&root), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_are_taken_out_of_every_ancestor),
        cmocka_unit_test(raw_and_silent),
        cmocka_unit_test(results_are_never_negative),
        cmocka_unit_test(a_child_pauses_its_ancestors_and_stops_once),
        cmocka_unit_test(mark_and_restart_forget),
        cmocka_unit_test(weights_leave_scopes_to_their_ancestors),
        cmocka_unit_test(overflow_is_counted_and_scopes_stay_paired),
        cmocka_unit_test(other_tasks_and_interrupts_do_no_harm),
        cmocka_unit_test(counts_are_exact_or_say_why_not), /* last: counters stay registered */
    };
    output = g_string_new(NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
