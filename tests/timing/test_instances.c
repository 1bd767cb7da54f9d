/* The report's jobs, frames, flows and data age, on traces whose figures can be worked by hand. */
#include "sim/shapes.h"
#include "timing/story.h"

#define US(count) ((count)*INT64_C(1000))
#define REPORT(steps) TOOL_JSON("report", story_trace(steps))

static void assert_job(const char *steps, int64_t count, int64_t misses, int64_t longest_us) {
    g_autoptr(Json) report = REPORT(steps);
    Json *job = json_named(report, "jobs", "j");
    assert_int_equal(json_int(job, "count"), count);
    assert_int_equal(json_int(job, "misses"), misses);
    assert_int_equal(json_int(job, "response_max_ns"), US(longest_us));
}

TEST(the_metrics_follow_their_definitions) {
    g_autoptr(Json) report = REPORT(
        "0 deadline j 25; 0 period j 40; 0 run b; 10 release j; 10 ready a; 14 run a; 14 begin j;"
        "20 run b; 27 run a; 31 end j; 31 done; 31 run b; 50 release j; 50 ready a; 51 run a; 51 "
        "begin j; 53 isr i; 54 iret; 60 end j");
    Json *job = json_named(report, "jobs", "j");
    static const struct {
        const char *key;
        int64_t us;
    } figures[] = {{"response_max_ns", 21},
                   {"response_min_ns", 10},
                   {"start_delay_max_ns", 4},
                   {"net_max_ns", 10},
                   {"net_min_ns", 8},
                   {"ready_max_ns", 7},
                   {"gross_max_ns", 17},
                   {"lateness_max_ns", -4},
                   {"slack_min_ns", 4},
                   {"end_to_release_min_ns", 19},
                   {"release_to_release_max_ns", 40},
                   {"start_to_start_max_ns", 37},
                   {"end_to_end_max_ns", 29},
                   {"end_to_start_max_ns", 20},
                   {"jitter_ns", 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        assert_int_equal(json_int(job, figures[i].key), US(figures[i].us));
    assert_int_equal(json_int(job, "preemptions"), 2);
    assert_int_equal(json_length(report, "jobs"), 1);
    assert_int_equal(json_int(json_member(report, "frames"), "count"), 0);
}

/* So many that another thread tallies them, in several parcels. */
TEST(hundreds_of_jobs_have_the_figures_of_their_instances) {
    const char *path = scratch_path("jobs.tks");
    assert_true(shape_save("jobs", 100000, 600, path, NULL));
    g_autoptr(Json) report = TOOL_JSON("report", path);
    const char *query =
        "select name, count(*) n, sum(missed) missed, max(response_ns) worst from jobs group by 1";
    g_autoptr(Json) sums = TOOL_JSON("sql", path, query);
    assert_int_equal(json_length(report, "jobs"), 600);
    for (size_t i = 0; i < 600; i++) {
        Json *job = json_item(report, "jobs", i);
        Json *sum = json_named(sums, "rows", json_text(job, "name"));
        assert_int_equal(json_int(job, "count"), json_int(sum, "n"));
        assert_int_equal(json_int(job, "misses"), json_int(sum, "missed"));
        assert_int_equal(json_int(job, "response_max_ns"), json_int(sum, "worst"));
    }
}

TEST(nothing_counts_as_running_while_switches_are_dropped) {
    const char *path = story_trace("0 thread t; 0 deadline j 10; 0 run t; 5 blind; 10 open s; 20 "
                                   "close; 30 release j; 30 begin j;"
                                   "50 end j; 60 done; 70 run t; 70 open s; 73 close; 74 done");
    g_autoptr(Json) report = TOOL_JSON("report", path);
    Json *span = json_named(report, "spans", "s");
    assert_int_equal(json_int(span, "cpu_ns"), US(3));
    assert_true(json_int(span, "count") == 1 && json_int(span, "cut_by_gaps") == 1);
    assert_int_equal(json_int(json_named(report, "contexts", "t"), "run_ns"), US(9));
    Json *job = json_named(report, "jobs", "j");
    assert_true(json_int(job, "count") == 0 && json_int(job, "misses") == 1);
    g_autoptr(Json) part = TOOL_JSON("report", path, "--since", "15us");
    assert_int_equal(json_int(json_named(part, "contexts", "t"), "run_ns"), US(4));
    assert_int_equal(json_length(part, "unmatched"), 0);
}

TEST(a_response_equal_to_the_deadline_meets_it) {
    assert_job("0 deadline j 10; 0 release j; 1 begin j; 10 end j", 1, 0, 10);
    assert_job("0 deadline j 10; 0 release j; 1 begin j; 11 end j", 1, 1, 11);
}

TEST(a_job_that_never_starts_or_ends_misses) {
    assert_job("0 deadline j 10; 0 release j; 11 tick", 0, 1, 0);
    assert_job("0 deadline j 10; 0 release j; 1 begin j; 11 tick", 0, 1, 0);
    assert_job("0 deadline j 10; 0 release j; 1 begin j; 10 tick", 0, 0, 0);
    assert_job("0 period j 100; 0 run a; 0 begin j; 10 end j; 1050 tick", 1, 9, 10);
    assert_job("0 period j 100; 0 run a; 0 release j; 0 begin j; 10 end j; 1050 tick", 1, 9, 10);
    assert_job("0 deadline j 10; 0 run a; 0 release j; 0 begin j; 5 end j; 6 exit; 6 run b; 100 "
               "release j; 111 tick",
               1, 1, 5);
    assert_job("0 period j 100; 0 run a; 0 begin j; 10 end j; 210 summary j 0; 220 cut", 1, 0, 10);
    assert_job("0 period j 100; 0 run a; 0 begin j; 10 end j; 210 summary j 1; 220 cut", 1, 1, 10);
    assert_job("0 period j 100; 0 run a; 0 begin j; 10 end j; 1050 cut; 9000 tick", 1, 9, 10);
    assert_job("0 period j 100; 0 run a; 0 begin j; 10 end j; 11 exit; 1050 tick", 1, 0, 10);
}

TEST(releases_queue_up_or_merge_during_an_overrun) {
#define OVERRUN                                                                                  \
    "0 period j 100; 0 run a; 0 release j; 0 begin j; 100 release j; 200 release j; 250 end j; " \
    "250 begin j; 260 end j;"
    assert_job(OVERRUN
               "260 begin j; 270 end j; 270 done; 300 release j; 300 run a; 300 begin j; 310 end j",
               4, 2, 250);
    g_autoptr(Json) report =
        REPORT(OVERRUN "260 done; 300 release j; 300 run a; 300 begin j; 305 end j");
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "skipped"), 1);
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "response_min_ns"), US(5));
}

TEST(numbered_instances_may_overlap) {
    assert_job("0 thread a; 0 release j 1; 1 release j 2; 2 begin j 1; 3 thread b; 3 begin j 2; 5 "
               "end j 2; 9 on a; 9 end j 1",
               2, 0, 9);
}

TEST(the_period_implies_releases) {
#define FIRST "0 period j 100; 0 run a; 0 begin j; 10 end j;"
    assert_job(FIRST "130 begin j; 150 end j; 200 begin j; 210 end j", 3, 0, 50);
    assert_job(FIRST "100 begin j; 320 end j; 320 begin j; 330 end j; 330 begin j; 340 end j; 400 "
                     "begin j; 410 end j",
               5, 2, 220);
    assert_job(FIRST "100 begin j; 320 end j; 400 begin j; 410 end j; 500 begin j; 510 end j", 4, 3,
               220);
    assert_job(FIRST "20 cut; 5000 run a; 5030 begin j; 5040 end j", 2, 0, 40);
}

TEST(a_timer_that_drifts_misses_nothing) {
    g_autoptr(GString) steps = g_string_new("0 period j 10000; 0 deadline j 2000; 0 run a;");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(steps, "%d begin j; %d end j;", i * 10002, i * 10002 + 1000);
    g_autoptr(Json) report = REPORT(steps->str);
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "misses"), 0);
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "count"), 3000);
}

TEST(an_instance_cut_by_the_start_or_a_gap_is_left_out) {
    assert_job("0 run a; 0 begin j; 90 end j; 100 release j; 101 begin j; 110 end j", 1, 0, 10);
    assert_job("0 period j 100; 0 run a; 0 release j; 1 begin j; 2 lost 9; 905 run a; 910 end j;"
               "1000 release j; 1001 begin j; 1020 end j",
               1, 0, 20);
}

TEST(a_period_keeps_its_phase_over_gaps_but_not_over_a_reset) {
#define ACROSS(loss)                                                              \
    "0 period j 100; 0 run a; 0 begin j; 10 end j; 20 lost 1; 30 run a; 40 " loss \
    "; 50 run a; 1040 begin j; 1050 end j"
    assert_job(ACROSS("lost 1"), 2, 0, 50);
    assert_job(ACROSS("reset"), 2, 0, 10);
}

TEST(without_marks_a_task_is_a_job_from_ready_to_blocked) {
    assert_job("0 run b; 1 lock m; 5 ready j; 7 run j; 8 blocked m; 8 run b; 20 unlock m; 20 ready "
               "j; 21 run j; 30 sleep; 30 run b;"
               "50 ready j; 51 run j; 55 wait q; 55 run b",
               2, 0, 25);
}

TEST(frames_have_lows_and_hitches) {
    g_autoptr(GString) steps = g_string_new("0 thread game;");
    for (int i = 0, time = 0; i <= 200; time += i == 50 ? 50000 : i == 90 ? 30000 : 10000, i++)
        g_string_append_printf(steps, "%d frame;", time);
    g_autoptr(Json) report = REPORT(steps->str);
    Json *frames = json_member(report, "frames");
    assert_int_equal(json_int(frames, "count"), 200);
    assert_int_equal(json_int(frames, "max_ns"), US(50000));
    assert_int_equal(json_int(frames, "hitches"), 2);
    assert_float_equal(json_number(frames, "low_fps"), 25, 0.3);
    assert_float_equal(json_number(frames, "fps"), 200 / 2.06, 0.01);
    assert_int_equal(json_length(report, "jobs"), 0);
}

TEST(flows_are_timed_hop_by_hop_and_signals_by_age) {
    g_autoptr(Json) report = REPORT(
        "0 run a; 0 flow f 1; 1 flow g 1; 2 write s; 3 write s; 4 run b; 5 step f 1; 6 read s; 7 "
        "run c; 12 arrive f 1;"
        "13 read s; 21 arrive g 1; 30 flow f 2; 31 lost 1; 90 run c; 91 arrive f 2; 92 read s");
    assert_int_equal(json_int(json_named(report, "flows", "f"), "max_ns"), US(12));
    assert_int_equal(json_int(json_named(report, "flows", "f"), "cut_by_gaps"), 1);
    assert_int_equal(json_int(json_named(report, "flows", "g"), "max_ns"), US(20));
    Json *hop = json_item(report, "flow_hops", 1);
    assert_string_equal(json_text(hop, "from"), "b");
    assert_string_equal(json_text(hop, "to"), "c");
    assert_int_equal(json_int(hop, "max_ns"), US(7));
    Json *signal = json_named(report, "data_age", "s");
    assert_int_equal(json_int(signal, "min_ns"), US(3));
    assert_int_equal(json_int(signal, "max_ns"), US(10));
    assert_int_equal(json_int(signal, "unread_writes"), 1);
}

TEST(a_job_with_no_instance_shows_no_time) {
    g_auto(Run) run = RUN_TOOL(
        "report", story_trace("0 deadline j 10; 0 deadline k 10; 0 release k; 0 begin k; 5 end k"));
    assert_true(g_regex_match_simple("\n  j +0 +0 +10.0 us +- +- ", run.out, 0, 0));
}

TEST(a_report_says_when_only_part_of_the_run_was_kept) {
    g_auto(Run) part = RUN_TOOL("report", story_trace("0 cut; 5 run a; 6 alloc ram 8"));
    g_auto(Run) whole = RUN_TOOL("report", story_trace("5 run a; 6 alloc ram 8"));
    assert_contains(part.out, "Only part of the run was kept");
    assert_null(strstr(whole.out, "Only part"));
}

#define WAKE_AND_WORK(wake, begin, end)                                                      \
#wake " ready a;" #begin " run a;" #begin " begin j;" #end " end j;" #end " sleep;" #end \
          " run b;"

TEST(a_wake_corrects_a_period_that_only_begins_had_placed) {
    assert_job("0 period j 1000; 600 run a; 600 begin j; 610 end j; 610 sleep; 610 run b;" //
               WAKE_AND_WORK(1000, 1600, 1610) WAKE_AND_WORK(2000, 2600, 2610),
               3, 0, 610);
}

TEST(a_wake_before_a_gap_is_no_release_after_it) {
    assert_job("0 period j 1000; 0 run a; 0 sleep; 0 run b;" WAKE_AND_WORK(1000, 1100, 1110) //
               "2000 ready a; 2001 cut; 9100 run a; 9100 begin j; 9120 end j",
               2, 0, 120);
}

TEST(flows_that_do_not_pair_are_told_of) {
    g_autoptr(GString) steps = g_string_new("0 run a; 0 flow f 99; 1 arrive f 99;");
    for (int i = 1; i < 20; i++)
        g_string_append_printf(steps, "%d arrive f %d; %d flow f %d;", 10 * i, i, 10 * i + 1, i);
    g_auto(Run) run = RUN_TOOL("report", story_trace(steps->str));
    assert_contains(run.out, "do not pair");
}

TEST(a_stray_wake_does_not_move_a_loop_that_polls) {
    assert_job("0 period j 1000; 0 run a; 0 begin j; 10 end j; 10 sleep; 10 run b; 20 ready a; 20 "
               "run a; 1000 begin j; 1010 end j; 2000 begin j; 2010 end j",
               3, 0, 10);
}

TEST(the_tree_has_the_time_of_spans_that_never_end) {
    g_autoptr(Json) report = TOOL_JSON(
        "report", "--tree", story_trace("0 run a; 0 open run; 70 open leaf; 90 close; 100 tick"));
    assert_int_equal(json_int(json_named(report, "hot_spans", "run"), "self_ns"), US(80));
}

TEST(a_span_that_outlasts_another_is_not_its_child) {
    const char *events = "[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":100},"
                         "{\"ph\":\"X\",\"name\":\"b\",\"pid\":1,\"tid\":1,\"ts\":90,\"dur\":900}]";
    g_autoptr(Json) report = TOOL_JSON("report", "--tree", scratch_file("t.json", events, -1));
    assert_int_equal(json_int(json_named(report, "hot_spans", "a"), "total_ns"), US(90));
    assert_int_equal(json_int(json_named(report, "hot_spans", "b"), "total_ns"), US(900));
}

TEST(each_file_has_its_own_instances_and_its_own_whole_run) {
    g_autoptr(Json) report =
        TOOL_JSON("report", story_trace("0 run a; 0 begin j 1; 160 end j 1; 160 summary j 2"),
                  story_trace("70 run b; 70 begin j 1; 90 end j 1; 170 summary j 0"));
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "response_max_ns"), US(160));
    Json *whole = json_named(report, "whole_run", "j");
    assert_int_equal(json_int(whole, "misses"), 2);
    assert_int_equal(json_int(whole, "response_max_ns"), US(900));
    assert_int_equal(json_int(whole, "response_p50_at_most_ns"), US(900));
}

TEST(one_program_may_release_what_another_does) {
    g_autoptr(Json) report =
        TOOL_JSON("report", story_trace("0 run a; 0 release j 1; 1 release j 2"),
                  story_trace("5 run b; 5 begin j 1; 9 end j 1; 9 begin j 2; 21 end j 2"));
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "count"), 2);
    assert_int_equal(json_int(json_named(report, "jobs", "j"), "response_max_ns"), US(20));
}

TEST(a_part_shows_only_the_levels_that_it_can_know) {
    const char *trace = story_trace("0 run a; 0 send q 5; 1 alloc ram 64; 100 send q 7; 200 tick");
    g_autoptr(Json) range = TOOL_JSON("report", trace, "--since", "50us", "--until", "150us");
    assert_true(json_number(json_named(range, "queues", "q"), "level_mean") == 6);
    g_autoptr(Json) one = TOOL_JSON("report", trace, "--context", "a");
    assert_true(YAJL_IS_NULL(json_member(json_named(one, "queues", "q"), "level_mean")));
    assert_true(YAJL_IS_NULL(json_member(json_named(one, "heaps", "ram"), "unfreed_bytes")));
}

TEST(the_peak_of_a_heap_in_a_range_counts_earlier_blocks) {
    const char *trace = story_trace("0 run a; 1 alloc ram 64; 2 alloc ram 32; 100 alloc ram 8; "
                                    "110 alloc ram 32; 200 tick");
    g_autoptr(Json) range = TOOL_JSON("report", trace, "--since", "50us");
    Json *heap = json_named(range, "heaps", "ram");
    assert_int_equal(json_int(heap, "peak_bytes"), 104);
    assert_int_equal(json_int(heap, "allocations"), 2);
    assert_int_equal(json_int(heap, "unfreed_bytes"), 40);
    assert_int_equal(json_int(json_named(range, "heap_owners", "a"), "peak_bytes"), 40);
    const char *part = scratch_path("part.tks");
    g_auto(Run) cut = RUN_TOOL("cut", trace, "--since", "105us", "-o", part);
    assert_int_equal(cut.status, 0);
    g_autoptr(Json) later = TOOL_JSON("report", part);
    assert_int_equal(json_int(json_named(later, "heaps", "ram"), "peak_bytes"), 104);
    const char *exported = scratch_path("part.SVDat");
    g_auto(Run) export = RUN_TOOL("export", part, "-o", exported);
    assert_int_equal(export.status, 0);
    g_autoptr(Json) read_back = TOOL_JSON("report", exported);
    assert_int_equal(json_int(json_named(read_back, "heaps", "ram"), "allocations"), 1);
    g_autoptr(Json) unused = TOOL_JSON("report", trace, "--since", "150us");
    assert_int_equal(json_length(unused, "heaps"), 0);
}

TEST(a_heap_is_neither_overstated_nor_passed_around_a_gap) {
    const char *trace = story_trace("0 thread a; 0 tick; 1 thread b; 1 alloc ram 900; 2 lost 5; "
                                    "3 on a; 60 alloc ram 8; 70 on b; 70 tick; 90 alloc ram 16");
    g_autoptr(Json) whole = TOOL_JSON("report", trace);
    assert_int_equal(json_int(json_named(whole, "heaps", "ram"), "peak_bytes"), 900);
    g_autoptr(Json) inside = TOOL_JSON("report", trace, "--since", "50us");
    assert_in_range(json_int(json_named(inside, "heaps", "ram"), "peak_bytes"), 16, 24);
    const char *budgets = scratch_file("heap.ini", "[heap]\npeak = 100\n", -1);
    g_auto(Run) after = RUN_TOOL("check", trace, "--since", "80us", "--budgets", budgets);
    assert_int_equal(after.status, 3);
}

TEST(figures_of_several_programs_are_told_apart_although_they_rise) {
    g_auto(Run) run = RUN_TOOL("report", story_trace("0 run a; 1 summary j 0"),
                               story_trace("0 run b; 2 summary j 3"));
    assert_contains(run.out, "j ran in several processes or boots");
}

TEST(top_adds_the_misses_that_the_target_counted_once_events_are_lost) {
    g_autoptr(Json) top =
        TOOL_JSON("top", story_trace("0 run a; 1 lost 900; 5000 run a; 5001 summary j 3"));
    assert_int_equal(json_int(json_named(top, "whole_run", "j"), "misses"), 3);
}

TEST(dump_refuses_a_context_that_is_not_there) {
    const char *trace = story_trace("0 run a; 1 tick");
    g_auto(Run) wrong = RUN_TOOL("dump", trace, "--context", "b");
    assert_int_equal(wrong.status, 2);
    assert_contains(wrong.err, "nothing is named 'b'");
    g_auto(Run) core = RUN_TOOL("dump", trace, "--context", "core *");
    assert_int_equal(core.status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_metrics_follow_their_definitions),
        cmocka_unit_test(hundreds_of_jobs_have_the_figures_of_their_instances),
        cmocka_unit_test(nothing_counts_as_running_while_switches_are_dropped),
        cmocka_unit_test(a_response_equal_to_the_deadline_meets_it),
        cmocka_unit_test(a_job_that_never_starts_or_ends_misses),
        cmocka_unit_test(releases_queue_up_or_merge_during_an_overrun),
        cmocka_unit_test(numbered_instances_may_overlap),
        cmocka_unit_test(the_period_implies_releases),
        cmocka_unit_test(a_timer_that_drifts_misses_nothing),
        cmocka_unit_test(an_instance_cut_by_the_start_or_a_gap_is_left_out),
        cmocka_unit_test(a_period_keeps_its_phase_over_gaps_but_not_over_a_reset),
        cmocka_unit_test(without_marks_a_task_is_a_job_from_ready_to_blocked),
        cmocka_unit_test(frames_have_lows_and_hitches),
        cmocka_unit_test(flows_are_timed_hop_by_hop_and_signals_by_age),
        cmocka_unit_test(a_job_with_no_instance_shows_no_time),
        cmocka_unit_test(a_report_says_when_only_part_of_the_run_was_kept),
        cmocka_unit_test(a_wake_corrects_a_period_that_only_begins_had_placed),
        cmocka_unit_test(a_wake_before_a_gap_is_no_release_after_it),
        cmocka_unit_test(flows_that_do_not_pair_are_told_of),
        cmocka_unit_test(a_stray_wake_does_not_move_a_loop_that_polls),
        cmocka_unit_test(the_tree_has_the_time_of_spans_that_never_end),
        cmocka_unit_test(a_span_that_outlasts_another_is_not_its_child),
        cmocka_unit_test(each_file_has_its_own_instances_and_its_own_whole_run),
        cmocka_unit_test(one_program_may_release_what_another_does),
        cmocka_unit_test(a_part_shows_only_the_levels_that_it_can_know),
        cmocka_unit_test(the_peak_of_a_heap_in_a_range_counts_earlier_blocks),
        cmocka_unit_test(a_heap_is_neither_overstated_nor_passed_around_a_gap),
        cmocka_unit_test(figures_of_several_programs_are_told_apart_although_they_rise),
        cmocka_unit_test(top_adds_the_misses_that_the_target_counted_once_events_are_lost),
        cmocka_unit_test(dump_refuses_a_context_that_is_not_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
