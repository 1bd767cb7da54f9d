#include "analyse/check/measures.h"
#include "sim/sim.h"
#include "timing/story.h"

#include <string.h>

#define RUN_OF_TWO                                                                             \
    "0 run idle; 0 release control; 0 run a; 0 begin control; 0 open filter; 40 isr adc; 50 "  \
    "iret; 100 close; 100 end control; 100 stack a 600;"                                       \
    "100 alloc ram 2048; 100 run idle; 1000 release control; 1000 run a; 1000 begin control; " \
    "1300 end control; 1300 run idle; 2000 tick;"

static void assert_check(const char *trace, const char *budgets, int status, const char *words) {
    g_auto(Run) run = RUN_TOOL("check", trace, "--budgets",
                               scratch_file("b.ini", *budgets ? budgets : "# none", -1));
    if (run.status != status)
        fail_msg("status %d for %s\n%s%s", run.status, budgets, run.out, run.err);
    assert_contains(status == 2 ? run.err : run.out, words);
}

TEST(each_limit_holds_at_its_figure_and_fails_below) {
    static const char *const limits[][3] = {
        {"[job control]\ndeadline = ", "300us", "299999ns"},
        {"[job control]\nbudget = ", "0.3ms", "299us"},
        {"[job a*]\n[job control]\np99 = ", NULL, "299us"},
        {"[job control]\ndeadline = 200us\nmisses = ", "1", "0"},
        {"[span filter]\nmax = ", "100us", "99us"},
        {"[span filter]\nmin_count = ", "1", "2"},
        {"[interrupt adc]\nmax = ", "10us", "9us"},
        {"[interrupt adc]\nload = ", "0.5%", "0.4%"},
        {"[core 0]\nload = ", "20%", "19.9%"},
        {"[core]\ninterrupt_load = ", "0.5%", "0.4%"},
        {"[task a]\nload = ", "19.5%", "19%"},
        {"[task *]\nstack = ", "600", "599"},
        {"[task a]\nstack_fill = ", "60%", "59%"},
        {"[heap]\npeak = ", "2K", "2047"}};
    const char *trace = story_trace(RUN_OF_TWO);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autofree char *enough = g_strconcat(limits[i][0], limits[i][1], NULL);
        g_autofree char *too_little = g_strconcat(limits[i][0], limits[i][2], NULL);
        if (limits[i][1])
            assert_check(trace, enough, 0, "PASS");
        assert_check(trace, too_little, 1, "FAIL");
    }
    const char *frames =
        story_trace("0 thread game; 0 frame; 10000 frame; 20000 frame; 50000 frame");
    assert_check(frames, "[frames]\nmax = 30ms\nhitches = 1\nfps = 60", 0, "3 of 3");
    assert_check(frames, "[frames]\np99 = 20ms", 1, "over by 10.0 ms");
}

TEST(what_cannot_be_known_never_passes) {
    const char *lossy = story_trace(RUN_OF_TWO "2100 lost 5; 2200 tick");
    assert_check(lossy, "[job control]\ndeadline = 1ms", 3, "because 5 events");
    assert_check(lossy, "[job control]\ndeadline = 200us", 1, "missed 1 time");
    assert_check(story_trace(RUN_OF_TWO), "[job steering]\ndeadline = 1ms", 3, "never appears");
    assert_check(story_trace(RUN_OF_TWO), "[frames]\nmax = 1ms", 3, "never appears");
    assert_check(story_trace("0 deadline brake 50;" RUN_OF_TWO), "", 3, "no instance ran");
    assert_check(story_trace(RUN_OF_TWO), "", 3, "nothing to check");
    assert_check(story_trace(RUN_OF_TWO), "[job control]\nperiod = 400us", 1,
                 "a release came late or never");
}

TEST(kept_windows_are_judged_by_the_whole_run) {
#define WINDOW "0 deadline control 800; 0 cut;" RUN_OF_TWO
    assert_check(story_trace(WINDOW "2000 summary control 0"), "", 0, "PASS");
    assert_check(story_trace(WINDOW "2000 summary control 3"), "", 1, "missed 3 times");
    assert_check(story_trace(WINDOW "2000 summary control 0; 2001 cut; 3000 tick"), "", 3,
                 "not kept");
    assert_check(story_trace(WINDOW), "", 3, "not kept");
    assert_check(story_trace("0 deadline j 950; 0 run a; 0 begin j; 9 end j; 9 summary j 1"), "", 1,
                 " -  missed 1 time");
}

TEST(a_mistake_has_its_line_and_a_suggestion) {
    static const char *const mistakes[][2] = {
        {"[job control]\n\ndedline = 1ms",
         "b.ini:3: [job] has no key 'dedline'; did you mean 'deadline'?"},
        {"# x\n[job contorl]\ndeadline = 1ms",
         "b.ini:2: the trace has no job called 'contorl'; did you mean 'control'?"},
        {"[spam filter]",
         "b.ini:1: there is no kind of section called 'spam'; did you mean 'span'?"},
        {"[job control]\ndeadline = 1 mss", "b.ini:2: '1 mss' has an unknown unit; write it like"},
        {"[job control]\ndeadline = 800", "b.ini:2: '800' has no unit"},
        {"[job control]\ndeadline = 1,5ms", "b.ini:2: '1,5ms' has a comma"},
        {"[job control]\ndeadline = 1ms\ndeadline = 2ms", "b.ini:3: 'deadline' is given twice"},
        {"[job control]\ndeadline 1ms\nx = 1", "b.ini:2: expected 'key = value'"},
        {"[core]\nload = 0.7", "b.ini:2: '0.7' has no unit"},
        {"\n", "b.ini is empty"},
        {"max = 1ms", "b.ini:1: 'max' comes before any heading"}};
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        assert_check(story_trace(RUN_OF_TWO), mistakes[i][0], 2, mistakes[i][1]);
}

TEST(a_file_may_be_typed_loosely) {
    assert_check(story_trace(RUN_OF_TWO),
                 "\xEF\xBB\xBF; ours\r\n  [ JOB  \"control\" ]  # loop\r\n\r\n\tDeadline: 299 US # "
                 "tight\r\n  Start-Delay=1ms;x\r",
                 1, "1 of 2");
}

TEST(every_key_of_every_section_has_a_figure) {
    const char *trace = story_trace(
        "0 deadline j 9; 0 deadline frame 9; 0 run idle; 0 frame; 0 ready a; 1 run a; 1 begin j; 1 "
        "flow f 1; 1 write "
        "s; 2 open x; 3 isr i; 4 iret;"
        "5 close; 5 read s; 5 arrive f 1; 6 end j; 6 stack a 1; 6 alloc ram 1; 7 frame");
    static const char *const values[] = {[CELL_TIME] = "1s",
                                         [CELL_SHARE] = "100%",
                                         [CELL_COUNT] = "9",
                                         [CELL_BYTES] = "9",
                                         [CELL_REAL] = "9"};
    for (const Subject *subject = subjects; subject < subjects + SUBJECTS; subject++) {
        for (const Measure *measure = subject->measures; measure->key; measure++) {
            g_autofree char *budgets =
                g_strdup_printf("[%s]\n%s = %s", subject->name, measure->key,
                                measure->sense == LIMIT_FLOOR ? "0" : values[measure->type]);
            assert_check(trace, budgets, 0, measure->key);
        }
    }
}

TEST(a_first_budgets_file_passes_its_run_and_fails_a_slower_one) {
    const char *good = scratch_path("good.tks");
    const char *slow = scratch_path("slow.tks");
    const char *budgets = scratch_path("first.ini");
    assert_true(sim_save((SimOptions){.seed = 1, .cores = 2}, good, NULL));
    assert_true(sim_save((SimOptions){.seed = 1, .cores = 2, .slowdown = 50}, slow, NULL));
    g_auto(Run) first = RUN_TOOL("check", good, "--write-budgets", budgets);
    g_auto(Run) again = RUN_TOOL("check", slow, "--write-budgets", budgets);
    g_auto(Run) passed = RUN_TOOL("check", good, "--budgets", budgets);
    g_auto(Run) failed = RUN_TOOL("check", slow, "--budgets", budgets);
    assert_int_equal(first.status, 0);
    assert_int_equal(again.status, 2);
    assert_int_equal(passed.status, 0);
    assert_int_equal(failed.status, 1);
}

static void count_failure(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          G_GNUC_UNUSED const char **names, G_GNUC_UNUSED const char **values,
                          void *failures, G_GNUC_UNUSED GError **error) {
    *(int *)failures += !strcmp(element, "failure");
}

TEST(names_stay_text_in_junit_and_markdown) {
    const char *trace =
        story_trace("0 deadline <b>|\"&@x 5; 0 run a; 0 begin <b>|\"&@x; 9 end <b>|\"&@x");
    g_auto(Run) junit = RUN_TOOL("check", trace, "--junit", "-");
    int failures = 0;
    g_autoptr(GMarkupParseContext) xml = g_markup_parse_context_new(
        &(GMarkupParser){.start_element = count_failure}, 0, &failures, NULL);
    assert_true(g_markup_parse_context_parse(xml, junit.out, -1, NULL) &&
                g_markup_parse_context_end_parse(xml, NULL));
    assert_int_equal(failures, 1);
    assert_contains(junit.out, "missed its 5.00 us deadline by 4.00 us");
    g_auto(Run) markdown = RUN_TOOL("check", trace, "--markdown");
    assert_int_equal(markdown.status, 1);
    assert_contains(
        markdown.out,
        "| **fail** | job \\<b\\>\\|\"\\&@&#8203;x | deadline | 5.00 us | **9.00 us** |");
}

TEST(the_longest_response_of_the_whole_run_bounds_other_figures) {
    const char *trace =
        story_trace("0 cut; 10 run a; 10 release j; 10 begin j; 110 end j; 110 summary j 0");
    assert_check(trace, "[job j]\nbudget = 300us", 0, "in the whole run too");
    assert_check(trace, "[job j]\nbudget = 299us", 3, "not kept");
    assert_check(trace, "[job j]\nbudget = 99us", 1, "over by 1.00 us");
    assert_check(trace, "[job j]\nmedian = 150us\np99 = 300us", 0, "2 of 2");
    assert_check(trace, "[job j]\np99 = 299us", 3, "not kept");
}

TEST(a_stack_mark_covers_what_was_not_kept_before_it) {
    assert_check(story_trace("0 cut;" RUN_OF_TWO), "[task a]\nstack = 600", 0, "PASS");
    assert_check(story_trace(RUN_OF_TWO "2001 cut; 3000 tick"), "[task a]\nstack = 600", 3,
                 "not kept");
}

TEST(first_budgets_allow_for_an_unfinished_job_and_for_stalled_threads) {
    const char *trace =
        story_trace(RUN_OF_TWO "2000 release control; 2000 run a; 2000 begin control; 2900 tick");
    g_auto(Run) tasks = RUN_TOOL("check", trace, "--write-budgets", "-");
    g_auto(Run) threads =
        RUN_TOOL("check", story_trace("0 thread t; 0 open x; 8 close"), "--write-budgets", "-");
    assert_check(trace, tasks.out, 0, "PASS");
    assert_contains(tasks.out, "[span filter]\nmax = 130us");
    assert_contains(threads.out, "[span x]\np95 = 10us");
}

TEST(a_frame_budget_in_the_trace_is_checked) {
#define FRAMES "0 deadline frame 800; 0 thread game; 0 frame; 300 frame;"
    assert_check(story_trace(FRAMES), "", 0, "1 of 1");
    assert_check(story_trace(FRAMES "1200 frame"), "", 1, "missed 1 time");
    assert_check(story_trace(FRAMES "1200 frame"), "[frames]\nmisses = 1", 0, "1 of 1");
    assert_check(story_trace(FRAMES "301 cut; 900 summary frame 0"), "", 0, "1 of 1");
    assert_check(story_trace(FRAMES "301 cut; 900 summary frame 2"), "", 1, "missed 2 times");
}

TEST(a_pause_is_no_missing_release) {
#define RESTS(rest)                                                   \
    "0 period j 100; 0 run a; 0 release j; 0 begin j; 10 end j;" rest \
    "900 release j; 900 begin j; 910 end j"
    assert_check(story_trace(RESTS("")), "", 1, "late or never");
    assert_check(story_trace(RESTS("11 pause j;")), "", 0, "PASS");
}

#define TWO_FRAMES "0 thread game; 0 frame; 10000 frame; 20000 frame;"
#define FRAME_BUDGET "[frames]\nbudget = 17ms"

TEST(the_last_frame_misses_only_if_the_program_hung_in_it) {
    assert_check(story_trace(TWO_FRAMES "99000 tick; 0 killed Terminated"), FRAME_BUDGET, 1,
                 "missed 1 time");
    assert_check(story_trace(TWO_FRAMES "21000 open path; 99000 tick"), FRAME_BUDGET, 1,
                 "had still not finished");
    assert_check(story_trace(TWO_FRAMES "21000 open path; 99000 tick"), "[frames]\nmax = 20ms", 1,
                 "79.0 ms");
    assert_check(story_trace(TWO_FRAMES "21000 open quit; 99000 tick; 0 exited 0"), FRAME_BUDGET, 0,
                 "PASS");
    assert_check(story_trace(TWO_FRAMES "21000 open save; 99000 close"), FRAME_BUDGET, 0, "PASS");
    assert_check(story_trace(TWO_FRAMES), "[job frame]\ndeadline = 17ms", 0, "1 of 1");
    assert_check(story_trace(RUN_OF_TWO), FRAME_BUDGET, 3, "never appears");
}

TEST(a_crash_passes_nothing) {
    assert_check(story_trace(TWO_FRAMES "0 crashed Aborted"), FRAME_BUDGET, 3, "crashed (Aborted)");
}

TEST(a_range_is_not_judged_by_the_figures_of_the_whole_run) {
    const char *trace = story_trace("0 deadline control 800;" RUN_OF_TWO "2000 summary control 1");
    g_auto(Run) whole = RUN_TOOL("check", trace);
    g_auto(Run) part = RUN_TOOL("check", trace, "--since", "500us");
    assert_true(whole.status == 1 && part.status == 0);
}

TEST(a_count_of_none_holds_for_what_never_appears) {
    assert_check(story_trace(RUN_OF_TWO), "[zone panic]\nmax_count = 0", 0, "PASS");
    assert_check(story_trace(RUN_OF_TWO), "[span filter]\nmax_count = 0", 1, "FAIL");
}

/* The target counted at most 300 us from each begin, which came 600 us after its wake. */
TEST(a_start_delay_that_the_target_cannot_see_may_hide_a_miss) {
#define DELAYED                                                                               \
    "0 period j 2000; 0 cut; 0 run a; 0 sleep; 0 run b; 10 ready a; 610 run a; 610 begin j; " \
    "700 end j; 700 summary j 0;"
    assert_check(story_trace("0 deadline j 899;" DELAYED), "", 3, "add a release mark");
    assert_check(story_trace("0 deadline j 900;" DELAYED), "", 0, "PASS");
}

TEST(what_never_ended_still_counts) {
    const char *trace = story_trace("0 run a; 0 open work; 10 close; 20 open work; 30 open panic; "
                                    "40 flow retry 1; 50 isr fault; 900 tick");
    assert_check(trace, "[span work]\nmax = 879us", 1, "over by 1.00 us");
    assert_check(trace, "[span]\nmax = 10us", 0, "PASS");
    assert_check(trace, "[span panic]\nmax = 869us", 1, "it never ended");
    assert_check(trace, "[span panic]\nmax = 870us", 3, "it never ended");
    assert_check(trace, "[span p*]\nmax_count = 0", 1, "it never ended");
    assert_check(trace, "[flow retry]\nmax_count = 0", 1, "it never ended");
    assert_check(trace, "[interrupt fault]\nmax_count = 0", 1, "it never ended");
    assert_check(trace, "[interrupt fault]\nmax = 1us", 1, "it never ended");
    assert_check(trace, "[span fault]\nmax_count = 0", 0, "PASS");
}

static int status_of_range(const char *steps, const char *option, const char *time) {
    g_auto(Run) run = RUN_TOOL("check", story_trace(steps), option, time);
    return run.status;
}

TEST(a_range_keeps_the_phase_of_a_period) {
    const char *overrun =
        "0 period j 100; 0 deadline j 50; 0 run a; 0 begin j; 10 end j; 100 begin "
        "j; 260 end j; 260 begin j; 270 end j; 300 begin j; 310 end j";
    assert_int_equal(status_of_range(overrun, "--since", "150us"), 1);
    assert_int_equal(status_of_range(overrun, "--since", "250us"), 0);
    const char *stall = "0 period j 100; 0 run a; 0 begin j; 10 end j; 100 begin j; 660 end j; 700 "
                        "begin j; 710 end j; 800 begin j; 810 end j";
    assert_int_equal(status_of_range(stall, "--since", "350us"), 1);
}

TEST(a_range_may_end_in_a_frame_that_hangs) {
#define SLOW_END "0 deadline frame 17000;" TWO_FRAMES "21000 open path; 99000 close; 0 exited 0;"
    assert_int_equal(status_of_range(SLOW_END "99000 frame", "--until", "90ms"), 1);
    assert_int_equal(status_of_range(SLOW_END, "--until", "90ms"), 0);
}

TEST(a_set_of_frames_that_gave_way_to_another_did_not_hang) {
    assert_check(story_trace("0 run a; 0 frame menu; 10 frame menu; 40000 frame; 40010 frame; "
                             "40020 open path; 40030 tick; 0 killed Interrupt"),
                 FRAME_BUDGET, 0, "2 of 2");
    assert_check(story_trace(TWO_FRAMES), "[frames render]\nbudget = 1ms", 3, "never appears");
}

TEST(a_span_from_before_a_range_is_no_breach_in_it) {
    g_auto(Run) run = RUN_TOOL(
        "check", story_trace("0 run a; 0 open work; 500 close; 600 open work; 610 close"),
        "--since", "100us", "--budgets", scratch_file("b.ini", "[span work]\nmax=10us", -1));
    assert_int_equal(run.status, 0);
}

TEST(first_budgets_allow_for_a_span_that_never_ended) {
    const char *trace = story_trace("0 run a; 0 open work; 10 close; 20 open work; 900 tick");
    g_auto(Run) written = RUN_TOOL("check", trace, "--write-budgets", scratch_path("open.ini"));
    assert_int_equal(written.status, 0);
    g_auto(Run) run = RUN_TOOL("check", trace, "--budgets", scratch_path("open.ini"));
    assert_int_equal(run.status, 0);
}

#define LOOP_STOPS(release)                                                               \
    "0 period j 10000; 0 thread main; 0 run main 1; 0 thread loop; 0 run loop 2;" release \
    "0 begin j; 10 end j; 11 off;"
#define LOOP_EXITS(time) time " on loop;" time " run loop 2;" time " exit;"
#define MAIN_EXITS(time) time " on main;" time " summary j 0;" time " exit;"

TEST(a_loop_that_is_stuck_until_its_process_ends_misses) {
    assert_check(story_trace(LOOP_STOPS("") MAIN_EXITS("205000") LOOP_EXITS("205010") "0 exited 0"),
                 "", 1, "missed 19 times");
    assert_check(story_trace(LOOP_STOPS("0 release j;") MAIN_EXITS("205000")
                                 LOOP_EXITS("205010") "0 exited 0"),
                 "", 1, "missed 19 times");
    assert_check(story_trace(LOOP_STOPS("") LOOP_EXITS("205000") "0 killed Terminated"), "", 1,
                 "missed 19 times");
    assert_check(story_trace(LOOP_STOPS("") LOOP_EXITS("205000") "0 exited 124"), "", 1,
                 "missed 19 times");
}

TEST(a_thread_that_ends_by_itself_was_done_with_its_loop) {
    assert_check(story_trace(LOOP_STOPS("") LOOP_EXITS("205000") MAIN_EXITS("205010") "0 exited 1"),
                 "", 0, "PASS");
    assert_check(story_trace(LOOP_STOPS(
                     "") "205000 run loop 2; 205000 summary j 0; 205010 exit; 0 exited 1"),
                 "", 0, "PASS");
    assert_check(story_trace(LOOP_STOPS("") LOOP_EXITS(
                     "205000") "900000 on main; 900000 exit; 0 killed Terminated"),
                 "", 0, "PASS");
}

TEST(no_period_reaches_from_one_process_to_the_next) {
#define TWO_RUNS(release, first_ends)                                                            \
    "0 period j 10000; 0 process a 1; 0 run a 1; 0 " release "; 0 begin j; 10 end j;" first_ends \
    "300000 process b 2; 300000 run b 1; 300000 " release "; 300000 begin j; 300010 end j"
    assert_check(story_trace(TWO_RUNS("tick", "20 exit;")), "", 0, "PASS");
    assert_check(story_trace(TWO_RUNS("release j", "20 exit;")), "", 0, "PASS");
    assert_check(story_trace(TWO_RUNS("tick", "205000 exit;")), "", 1, "missed 19 times");
}

TEST(a_name_outranks_a_pattern_in_either_order) {
    const char *trace = story_trace(RUN_OF_TWO);
    assert_check(trace, "[job control]\ndeadline = 200us\n[job]\ndeadline = 1s", 1,
                 "missed 1 time");
    assert_check(trace, "[job c*]\ndeadline = 200us\n[job *]\ndeadline = 1s", 1, "missed 1 time");
    assert_check(trace, "[job control]\ndeadline = 1s\n[job con*]\ndeadline = 1us", 0, "PASS");
}

TEST(a_flow_that_never_arrives_has_taken_that_long) {
    const char *trace =
        story_trace("0 run a; 0 flow m 1; 5 run b; 10 arrive m 1; 20 run a; 20 flow m 2; "
                    "100 flow m 2; 900 tick");
    assert_check(trace, "[flow m]\nmax = 799us", 1, "over by 1.00 us");
    assert_check(trace, "[flow m]\nmax = 800us", 0, "PASS");
    g_autoptr(Json) json = TOOL_JSON("explain", trace, "--flow", "m");
    assert_contains(json_text(json, "summary"), "had still not finished 800 us later");
    assert_contains(json_text(json, "summary"), "for b");
}

TEST(what_a_context_that_is_left_out_ends_is_not_taken_to_hang) {
    const char *trace = story_trace(
        "0 thread a; 0 start load 1; 0 flow m 1; 1 arrive m 1; 2 flow m 2; 5 thread b; "
        "5 start other 2; 10 finish load 1; 10 arrive m 2; 20 on a; 20 finish other 2; 900 tick");
    g_autoptr(Json) report = TOOL_JSON("report", trace, "--context", "a");
    assert_int_equal(json_length(report, "async_spans"), 1);
    assert_int_equal(json_int(json_named(report, "async_spans", "load"), "max_ns"), 10000);
    assert_int_equal(json_int(json_named(report, "flows", "m"), "longest_seen_ns"), 1000);
    assert_int_equal(json_int(json_named(report, "contexts", "b"), "run_ns"), 0);
}

TEST(a_heap_may_have_passed_its_last_mark) {
    const char *trace =
        story_trace("0 run a; 10 cut; 100 run a; 110 peak ram 5000; 120 alloc ram 2000; 130 tick");
    assert_check(trace, "[heap]\npeak = 7000", 0, "PASS");
    assert_check(trace, "[heap]\npeak = 6999", 3, "grown since");
    assert_check(trace, "[heap]\npeak = 4999", 1, "FAIL");
}

TEST(a_chosen_task_keeps_its_stack_whoever_measured_it) {
    g_autoptr(Json) report =
        TOOL_JSON("report", story_trace("0 run a; 5 run b; 10 stack a 600; 10 stack b 100"),
                  "--context", "a");
    assert_int_equal(json_length(report, "stacks"), 1);
    assert_int_equal(json_int(json_named(report, "stacks", "a"), "used_bytes"), 600);
}

TEST(a_loop_that_is_always_too_slow_does_not_restart_for_ever) {
    assert_check(
        story_trace(
            "0 period j 20; 0 deadline j 40; 0 run a; 0 begin j; 21 end j; 32 begin j; 53 end j; "
            "64 begin j; 85 end j; 96 begin j; 117 end j"),
        "", 1, "missed");
}

TEST(processes_that_run_at_once_share_a_period) {
    assert_check(story_trace("0 period j 100; 0 process a 1; 0 run a 1; 0 release j; 1 end j; 50 "
                             "process b 2; 50 run b 2; "
                             "50 release j; 51 end j; 500 on a; 500 release j; 501 end j"),
                 "", 1, "late or never");
}

TEST(what_never_ended_lasts_only_as_long_as_its_program) {
    const char *longer = story_trace("0 run other; 90000 tick");
    g_auto(Run) merged = RUN_TOOL(
        "check",
        story_trace("0 period j 100; 0 run a; 0 release j; 10 end j; 100 release j; 110 tick"),
        longer);
    assert_contains(merged.out, "PASS");
    assert_check(story_trace("0 process sh 1; 0 run sh 1; 1 process app 2; 1 run app 2; 1 flow m "
                             "1; 5 arrive m 1; 6 flow m 2; 9 exit; 900 on sh; 900 exit"),
                 "[flow m]\nmax = 4us", 0, "PASS");
}

TEST(without_switches_a_process_s_last_figures_show_that_it_has_exited) {
    assert_check(
        story_trace(
            "0 period j 1000; 0 thread main; 0 release j; 0 begin j; 10 end j; 9000 summary j 0"),
        "", 0, "PASS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_holds_at_its_figure_and_fails_below),
        cmocka_unit_test(what_cannot_be_known_never_passes),
        cmocka_unit_test(kept_windows_are_judged_by_the_whole_run),
        cmocka_unit_test(a_mistake_has_its_line_and_a_suggestion),
        cmocka_unit_test(a_file_may_be_typed_loosely),
        cmocka_unit_test(every_key_of_every_section_has_a_figure),
        cmocka_unit_test(a_first_budgets_file_passes_its_run_and_fails_a_slower_one),
        cmocka_unit_test(names_stay_text_in_junit_and_markdown),
        cmocka_unit_test(the_longest_response_of_the_whole_run_bounds_other_figures),
        cmocka_unit_test(a_stack_mark_covers_what_was_not_kept_before_it),
        cmocka_unit_test(first_budgets_allow_for_an_unfinished_job_and_for_stalled_threads),
        cmocka_unit_test(a_frame_budget_in_the_trace_is_checked),
        cmocka_unit_test(a_pause_is_no_missing_release),
        cmocka_unit_test(the_last_frame_misses_only_if_the_program_hung_in_it),
        cmocka_unit_test(a_crash_passes_nothing),
        cmocka_unit_test(a_range_is_not_judged_by_the_figures_of_the_whole_run),
        cmocka_unit_test(a_count_of_none_holds_for_what_never_appears),
        cmocka_unit_test(a_start_delay_that_the_target_cannot_see_may_hide_a_miss),
        cmocka_unit_test(what_never_ended_still_counts),
        cmocka_unit_test(a_range_keeps_the_phase_of_a_period),
        cmocka_unit_test(a_range_may_end_in_a_frame_that_hangs),
        cmocka_unit_test(a_set_of_frames_that_gave_way_to_another_did_not_hang),
        cmocka_unit_test(a_span_from_before_a_range_is_no_breach_in_it),
        cmocka_unit_test(first_budgets_allow_for_a_span_that_never_ended),
        cmocka_unit_test(a_loop_that_is_stuck_until_its_process_ends_misses),
        cmocka_unit_test(a_thread_that_ends_by_itself_was_done_with_its_loop),
        cmocka_unit_test(no_period_reaches_from_one_process_to_the_next),
        cmocka_unit_test(a_name_outranks_a_pattern_in_either_order),
        cmocka_unit_test(a_flow_that_never_arrives_has_taken_that_long),
        cmocka_unit_test(what_a_context_that_is_left_out_ends_is_not_taken_to_hang),
        cmocka_unit_test(a_heap_may_have_passed_its_last_mark),
        cmocka_unit_test(a_chosen_task_keeps_its_stack_whoever_measured_it),
        cmocka_unit_test(a_loop_that_is_always_too_slow_does_not_restart_for_ever),
        cmocka_unit_test(processes_that_run_at_once_share_a_period),
        cmocka_unit_test(what_never_ended_lasts_only_as_long_as_its_program),
        cmocka_unit_test(without_switches_a_process_s_last_figures_show_that_it_has_exited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
