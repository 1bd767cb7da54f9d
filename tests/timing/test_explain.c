/* What explain says of each kind of trouble. */
#include "timing/story.h"

#include <stdio.h>

/* Three tasks, and one good instance of the job, whose second is released at 1000. */
#define CALM                                                                                       \
    "0 task high 3; 0 task mid 2; 0 task low 1; 0 period control 1000; 0 deadline control 800; 0 " \
    "run idle;"                                                                                    \
    "0 release control; 0 ready high; 0 run high; 0 begin control; 0 open filter; 100 close; 100 " \
    "end control; 100 done; 100 run low;"
#define SECOND "1000 release control; 1000 ready high; 1000 run high; 1000 begin control;"
#define INVERTED                                                                              \
    "1010 blocked bus; 1010 run low; 1020 ready mid; 1020 run mid; 1020 open pack; 1500 log " \
    "packing; 1920 close; 1920 sleep;"                                                        \
    "1920 run low; 1930 unlock bus; 1930 ready high; 1930 run high; 1930 lock bus; 1950 end " \
    "control;"

static Json *explained(const char *steps, const char *cause, const char *words) {
    const char *path = story_trace(steps);
    Json *json = TOOL_JSON("explain", path);
    g_auto(Run) text = RUN_TOOL("explain", path);
    if (g_getenv("SHOW_EXPLANATIONS"))
        puts(text.out);
    assert_int_equal(text.status, 0);
    assert_string_equal(json_text(json_item(json, "causes", 0), "kind"), cause);
    assert_contains(json_text(json, "summary"), words);
    int64_t sum = 0;
    for (size_t i = 0; i < json_length(json, "parts"); i++)
        sum += json_int(json_item(json, "parts", i), "ns");
    assert_int_equal(sum, json_int(json, "response_ns"));
    return json;
}

static void assert_explained(const char *steps, const char *cause, const char *words) {
    yajl_tree_free(explained(steps, cause, words));
}

TEST(an_inversion_names_the_mutex_the_holder_and_the_task_between) {
    g_autoptr(Json) json =
        explained(CALM "900 lock bus;" SECOND INVERTED, "priority_inversion",
                  "control missed its 800 us deadline by 150 us: instance 1, released at 0.001000 "
                  "s, took 950 us, where a typical one takes 100 us. "
                  "Priority inversion: high (priority 3) waited 920 us for mutex bus, held by low "
                  "(priority 1), which could not run for 900 us "
                  "because mid (priority 2) had the processor, in pack (pack.c:7).");
    Json *part = json_item(json, "parts", 0);
    assert_string_equal(json_text(part, "kind"), "blocking");
    assert_string_equal(json_text(part, "by"), "bus");
    assert_string_equal(json_text(part, "holder"), "low");
    assert_string_equal(json_text(json_item(json, "breakdown", 0), "by"), "mid");
    assert_string_equal(json_text(json_item(json, "logs", 0), "text"), "packing");
}

TEST(the_logs_nearest_the_release_are_shown) {
    g_autoptr(GString) steps = g_string_new(CALM "900 lock bus;");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(steps, "%d log note%d;", 900 + i / 4, i);
    g_autoptr(Json) json =
        explained(g_string_append(steps, SECOND INVERTED)->str, "priority_inversion", "mutex bus");
    Json *logs = json_member(json, "logs");
    assert_string_equal(json_text(logs->u.array.values[logs->u.array.len - 1], "text"), "packing");
    g_auto(Run) text = RUN_TOOL("explain", story_trace(steps->str));
    assert_contains(text.out, "note299");
    assert_null(strstr(text.out, "note200"));
}

TEST(one_window_is_enough_though_the_lock_was_taken_before_it) {
    assert_explained(
        "0 task high 3; 0 task mid 2; 0 task low 1; 0 deadline control 800; 0 cut; 990 run "
        "mid;" SECOND "1010 blocked bus; 1010 run mid; 1920 sleep; 1920 run low; 1930 unlock bus; "
        "1930 ready high; 1930 run high; 1950 end control; 1951 summary control 2",
        "priority_inversion",
        "mutex bus, held by low (priority 1), which could not run for 910 us because mid");
}

TEST(a_chain_of_holders_is_followed) {
    assert_explained(
        CALM "800 lock flash; 800 open erase; 810 ready mid; 810 run mid; 820 lock bus; 830 "
             "blocked flash; 830 run low;" SECOND
             "1010 blocked bus; 1010 run low; 1900 close; 1900 unlock flash; 1900 ready mid; 1900 "
             "run mid; 1910 unlock bus; 1910 ready high; 1910 run high; 1950 end control",
        "blocking",
        "mutex bus, held by mid (priority 2), which was waiting for mutex flash, held by low "
        "(priority 1), which ran for 890 us in erase");
}

TEST(deadlock_is_named) {
    assert_explained(
        CALM "900 lock b;" SECOND "1005 lock a; 1010 blocked b; 1010 run low; 1020 blocked a; 1020 "
             "run idle; 2000 release control; 9000 tick",
        "deadlock",
        "for mutex b, held by low (priority 1), which was waiting for mutex a, held by high");
}

TEST(deadlock_is_found_with_no_marks_or_deadline) {
    assert_explained("0 run idle; 1 ready a; 1 run a; 2 lock m; 3 ready b; 3 run b; 4 lock n; 5 "
                     "blocked m; 5 run a; 6 blocked n; 6 run idle;"
                     "10 ready c; 10 run c; 90 sleep; 90 run idle; 500 tick",
                     "deadlock", "Deadlock: a waited 494 us for mutex n, held by b");
}

TEST(starvation_is_named) {
    assert_explained(
        CALM "900 task hog 9; 900 run hog; 1000 release control; 1000 ready high; 6000 tick",
        "starvation",
        "had still not started 5.00 ms later; a typical one takes 100 us. Starvation: high "
        "(priority 3) was ready, but hog (priority 9) kept the processor");
}

TEST(an_interrupt_storm_is_named) {
    g_autoptr(GString) steps = g_string_new(CALM SECOND);
    for (int time = 1002; time < 1900; time += 20)
        g_string_append_printf(steps, "%d isr uart; %d iret;", time, time + 18);
    assert_explained(g_string_append(steps, "1910 end control")->str, "interrupt_storm",
                     "uart fired 45 times (typically 0) and took 810 us");
}

TEST(slow_work_is_placed_in_its_span) {
    assert_explained(CALM SECOND "1000 open filter; 1900 close; 1900 end control", "own_work",
                     "in filter (filter.c:7) took 900 us (typically 100 us)");
}

TEST(a_main_loop_that_oversleeps_or_is_busy_starts_late) {
#define LOOP "0 period j 100; 0 run main; 0 begin j; 10 end j;"
    assert_explained(LOOP "11 doze; 195 wake; 196 begin j; 206 end j", "sleep",
                     "still asleep for 95.0 us");
    assert_explained(LOOP "11 open menu; 195 close; 196 begin j; 206 end j", "late_start",
                     "main first ran for 95.0 us (typically none) in menu");
}

TEST(lost_time_is_unknown) {
    assert_explained(CALM SECOND "1010 lost 40; 1800 run high; 1850 end control", "unknown",
                     "For 790 us events are missing");
}

TEST(a_hitch_is_explained_with_its_samples) {
    g_autoptr(Json) json =
        explained("0 thread game; 0 run game 1; 0 frame; 16000 frame; 32000 frame; 33000 open "
                  "load; 34000 sample inflate; 35000 sample inflate;"
                  "36000 yield; 36000 thread audio; 36000 run audio 1; 76000 sleep; 76000 on game; "
                  "76000 run game 1; 77000 close; 90000 frame; 106000 frame",
                  "preemption",
                  "Frame 2, at 0.032000 s, took 58.0 ms, where a typical one takes 16.0 ms. It "
                  "lost 40.0 ms (typically none) to preemption by audio");
    assert_int_equal(json_int(json_named(json, "samples", "inflate"), "count"), 2);
}

TEST(a_job_span_task_or_instance_can_be_named) {
    const char *path = story_trace(CALM "900 lock bus;" SECOND INVERTED);
    g_autoptr(Json) first = TOOL_JSON("explain", path, "--job", "control", "--instance", "0");
    g_autoptr(Json) timed = TOOL_JSON("explain", path, "--at", "50us");
    g_autoptr(Json) span = TOOL_JSON("explain", path, "--span", "pack");
    g_autoptr(Json) task = TOOL_JSON("explain", path, "--job", "mid");
    assert_int_equal(json_int(first, "response_ns"), 100000);
    assert_int_equal(json_int(timed, "response_ns"), 100000);
    assert_int_equal(json_int(span, "response_ns"), 900000);
    assert_int_equal(json_int(task, "release_ns"), 1020000);
    g_auto(Run) misspelt = RUN_TOOL("explain", path, "--job", "contorl");
    assert_int_equal(misspelt.status, 2);
    assert_contains(misspelt.err, "did you mean 'control'?");
}

TEST(a_wake_up_that_is_held_back_names_who_had_the_core) {
#define NAPS(wait)                                                                                \
    "0 task flash 1; 0 period j 1000; 0 deadline j 500; 0 run idle; 0 ready a; 0 run a; 0 begin " \
    "j; 10 end j; 10 " wait "; 10 run flash; 900 open erase;"                                     \
    "1900 close; 1900 isr timer; 1901 ready a; 1902 iret; 1902 run a; 1902 begin j; 1912 end j"
    assert_explained(
        NAPS("sleep"), "late_wake",
        "after it was due, while flash (priority 1) had the processor, in erase (erase.c:7).");
    assert_explained(NAPS("wait q"), "late_wake",
                     "to be signalled by interrupt timer, for 900 us (typically none) after it was "
                     "due, while flash (priority 1)");
}

TEST(a_task_that_hangs_outranks_those_that_finished) {
#define HANG                                                                                     \
    "0 task feed 1; 0 task io 3; 0 run idle; 10 ready io; 10 run io; 20 sleep; 20 run idle; 30 " \
    "ready feed; 30 run feed; 90 sleep; 90 run idle;"                                            \
    "100 ready io; 100 run io; 101 open read; 102 open poll; 200 ready feed; 5000 tick;"
    assert_explained(HANG, "own_work",
                     "io, made ready at 0.000100 s, had still not finished 4.90 ms later");
}

TEST(the_end_of_a_trace_says_who_ran_and_who_waited) {
    g_autoptr(Json) json = TOOL_JSON("explain", "--end", story_trace(HANG "5000 cut"));
    assert_string_equal(
        json_text(json, "summary"),
        "The last event is at 0.005000 s. On core 0, io (priority 3) had been running for 4.90 ms, "
        "in poll (poll.c:7). feed (priority 1) had been ready to run for 4.80 ms.");
    assert_string_equal(json_text(json_named(json, "contexts", "io"), "spans"), "read > poll");
    assert_int_equal(json_int(json_named(json, "contexts", "feed"), "state_ns"), 4800000);
}

TEST(the_end_is_at_the_last_reset) {
    g_autoptr(Json) json =
        TOOL_JSON("explain", "--end",
                  story_trace("0 run a; 2 lock m; 3 run b; 4 lock n; 5 blocked m; 5 run a; 6 "
                              "blocked n; 6 run idle; 90 isr i; 90 reset; 91 run c; 500 tick"));
    assert_string_equal(json_text(json, "summary"),
                        "The last event before the reset is at 0.000090 s. Deadlock: a was waiting "
                        "for mutex n, held by b, which was waiting for mutex m, held by a. On core "
                        "0, no task had run for 84.0 us; interrupt i had not returned.");
}

TEST(a_short_preemption_of_a_brief_task_is_no_starvation) {
    assert_explained("0 run b; 0 ready a; 0 run a; 1 sleep; 1 run b; 1000 ready a; 1000 run a; "
                     "1001 sleep; 1001 run b; 2000 ready a; 2200 run a; 2201 sleep; 2201 run b",
                     "preemption", "It lost 200 us");
}

TEST(a_thread_s_unnamed_waits_are_told_apart_by_span) {
    assert_explained("0 thread t; 0 run t 1; 0 frame; 1 done; 99 run t 1; 100 frame; 101 open "
                     "draw; 102 done; 902 run t 1; 903 close; 904 done; 999 run t 1; 1000 frame",
                     "blocking", "It was blocked for 800 us (typically none) in draw");
}

TEST(a_flow_waits_for_each_receiver_in_turn) {
    const char *steps = "0 thread a; 0 run a 1; 0 thread b; 0 run b 2; 0 on a; 10 flow job 1; 10 "
                        "on b; 12 step job 1; 12 on a; 15 arrive job 1; 100 flow job 2; 100 on b; "
                        "100 open tune; 600 close; 602 step job 2; 602 on a; 605 arrive job 2";
    g_autoptr(Json) json = TOOL_JSON("explain", story_trace(steps), "--flow", "job");
    assert_string_equal(json_text(json, "summary"),
                        "The flow job with id 2, which began at 0.000100 s, took 505 us, where a "
                        "typical one takes 5.00 us. It waited 502 us (typically 2.00 us) for b, "
                        "which ran for 502 us in tune (tune.c:7).");
    assert_string_equal(json_text(json_item(json, "parts", 1), "holder"), "a");
    assert_int_equal(json_int(json_item(json, "parts", 1), "ns"), 3000);
}

TEST(an_asynchronous_span_waits_for_whoever_ends_it) {
    const char *steps = "0 task disk 1; 0 task hog 2; 0 run app; 10 start load 5; 10 ready disk; "
                        "10 run hog; 300 sleep; 300 run disk; 310 finish load 5";
    g_autoptr(Json) json = TOOL_JSON("explain", story_trace(steps), "--span", "load");
    assert_contains(json_text(json, "summary"),
                    "It waited 300 us for disk (priority 1), which could not run for 290 us "
                    "because hog (priority 2) had the processor");
}

TEST(a_semaphore_that_serves_as_a_lock_does_not_end_a_task_s_job) {
#define TAKEN(giver)                                                                            \
    "0 task high 3; 0 task mid 2; 0 task low 1; 0 run low; 1 take s; 2 run " giver              \
    "; 2 give s; 2 run low; 5 take s; 10 ready high; 10 run high; 11 wait s; 11 run low; 12 "   \
    "ready mid; 12 run mid; 912 sleep; 912 run low; 920 give s; 920 ready high; 920 run high; " \
    "921 take s; 930 sleep; 930 run low"
    g_autoptr(Json) lock = TOOL_JSON("explain", story_trace(TAKEN("low")), "--job", "high");
    g_autoptr(Json) signal = TOOL_JSON("explain", story_trace(TAKEN("mid")), "--job", "high");
    assert_int_equal(json_int(lock, "response_ns"), 920000);
    assert_string_equal(json_text(json_item(lock, "causes", 0), "kind"), "priority_inversion");
    assert_int_equal(json_int(signal, "response_ns"), 10000);
}

TEST(a_release_that_comes_after_its_deadline_is_the_miss) {
#define LATE                                                                                  \
    "200 open erase; 2300 close; 2300 release control; 2300 ready high; 2300 run high; 2300 " \
    "begin control; 2400 end control"
    g_autoptr(Json) late = TOOL_JSON("explain", story_trace(CALM LATE));
    assert_contains(json_text(late, "summary"),
                    "missed its 800 us deadline by 600 us: instance 1, due at 0.001000 s");
    assert_string_equal(json_text(json_item(late, "breakdown", 0), "by"), "erase");
    g_auto(Run) paused = RUN_TOOL("explain", story_trace(CALM "150 pause control;" LATE));
    assert_contains(paused.out, "met its 800 us deadline");
}

TEST(a_wait_on_a_condition_names_the_thread_that_signals_it) {
    assert_explained("0 thread game; 0 run game 1; 0 begin j; 1 await cv; 2 off; 2 thread physics; "
                     "2 run physics 2;"
                     "2 open solve; 900 close; 900 give cv; 910 on game; 910 run game 1; 911 run "
                     "game; 912 end j",
                     "blocking", "condition cv, to be signalled by physics, which ran for 908 us");
}

/* A thread's quick instance, and the start of its second. */
#define QUICK_THREAD                                                                          \
    "0 thread a; 0 run a 1; 0 deadline j 100; 0 begin j; 10 end j; 20 begin j; 30 end j; 40 " \
    "begin j;"

static const char *first_advice(Json *json) {
    return json_text(json_item(json, "causes", 0), "advice");
}

TEST(a_sleep_stays_one_though_the_kernel_blocks_the_thread_late) {
    assert_explained(QUICK_THREAD "41 sleep; 42 ready a; 45 off; 900 run a 1; 901 run a; 902 end j",
                     "sleep", "It slept");
    assert_explained(QUICK_THREAD "41 sleep; 42 run a 1; 45 off; 900 run a 1; 901 run a; 902 end j",
                     "sleep", "It slept");
    assert_explained(QUICK_THREAD "41 sleep; 42 run a; 45 off; 900 run a 1; 902 end j", "blocking",
                     "It was blocked");
}

TEST(short_sleeps_and_their_wake_ups_are_counted) {
    g_autoptr(Json) json =
        explained(QUICK_THREAD
                  "40 sleep; 90 ready a; 110 run a; 110 sleep; 160 ready a; 180 run a; 180 end j",
                  "sleep", "over 2 sleeps");
    assert_contains(first_advice(json), "timer slack");
    assert_contains(json_text(json_item(json, "causes", 1), "text"), "for each of 2 wake-ups");
}

TEST(locks_are_recommended_only_to_a_trace_without_them) {
#define UNNAMED_BLOCK QUICK_THREAD "41 off; 900 run a 1; 902 end j;"
    g_autoptr(Json) without = explained(UNNAMED_BLOCK, "blocking", "It was blocked");
    assert_contains(first_advice(without), "--locks");
    assert_contains(first_advice(without), "a wait for a processor");
    g_autoptr(Json) with = explained(UNNAMED_BLOCK "0 locks", "blocking", "It was blocked");
    assert_null(strstr(first_advice(with), "--locks"));
}

#define DEADLOCKED_THREADS                                                                    \
    "0 thread a; 0 run a 1; 0 lock x; 0 thread b; 0 run b 2; 0 lock y; 10 blocked x; 11 off;" \
    "12 on a; 12 open save; 12 blocked y; 13 off; 20 run a 1; 21 off;"                        \
    "90000 run a 1; 90001 exit; 90002 on b; 90002 run b 2; 90003 exit; 0 killed Terminated"

TEST(the_kernel_running_a_thread_does_not_hide_its_wait) {
    const char *path = story_trace(DEADLOCKED_THREADS);
    g_autoptr(Json) end = TOOL_JSON("explain", path, "--end");
    assert_contains(json_text(end, "summary"), "Deadlock: a was waiting for mutex y, held by b");
    assert_int_equal(json_int(end, "end_ns"), 90000000);
    g_autoptr(Json) span = TOOL_JSON("explain", path, "--span", "save");
    assert_contains(json_text(span, "summary"), "had still not finished");
    assert_string_equal(json_text(json_item(span, "causes", 0), "kind"), "deadlock");
}

TEST(sleeps_in_different_spans_are_told_apart) {
    assert_explained(
        "0 run a; 0 begin j; 0 open vsync; 0 sleep; 80 ready a; 80 run a; 80 close; 80 end j;"
        "100 begin j; 100 open audio; 100 sleep; 350 ready a; 350 run a; 350 close; 350 end j",
        "sleep", "slept for 250 us (typically none) in audio");
}

TEST(a_thread_with_spans_is_a_job_only_if_it_is_named) {
    const char *path = story_trace("0 thread t; 0 run t 1; 1 off; 10 run t 1; 11 open s; 12 close; "
                                   "13 open s; 18 close; 50 off; 60 run t 1; 61 off");
    g_autoptr(Json) report = TOOL_JSON("report", path);
    assert_int_equal(json_length(report, "jobs"), 0);
    g_autoptr(Json) any = TOOL_JSON("explain", path);
    assert_string_equal(json_text(any, "job"), "s");
    g_autoptr(Json) named = TOOL_JSON("explain", path, "--job", "t[0]");
    assert_int_equal(json_int(named, "response_ns"), 40000);
}

TEST(an_inversion_down_a_chain_is_not_blamed_on_the_inner_mutex) {
    g_auto(Run) run = RUN_TOOL(
        "explain",
        story_trace(CALM "0 task chain 1; 800 lock flash; 810 ready chain; 810 run chain; 820 lock "
                         "bus; 830 blocked flash; 830 run low;" SECOND
                         "1010 blocked bus; 1010 run low; 1020 ready mid; 1020 run mid; 1900 sleep;"
                         "1900 run low; 1900 unlock flash; 1900 ready chain; 1900 run chain; 1910 "
                         "unlock bus; 1910 ready high; 1910 run high; 1950 end control"));
    assert_contains(run.out, "did not pass along the chain to low");
}

TEST(the_end_tells_of_an_interrupt_that_keeps_firing) {
    g_autoptr(GString) steps = g_string_new("0 run main; 5 run a; 10 isr dma; 11 iret;");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(steps, "%d isr dma; %d iret;", 1000 + 10 * i, 1009 + 10 * i);
    g_autoptr(Json) json = TOOL_JSON("explain", "--end", story_trace(steps->str));
    assert_contains(json_text(json, "summary"), "dma had been firing without a pause, 100 times");
    assert_null(strstr(json_text(json, "summary"), "main"));
}

TEST(whoever_has_the_core_at_a_btf_release_is_not_the_waker) {
#define BTF_WAIT(giving)                                                                       \
    "#timeScale us\n0,Core,0,T,A,0,start\n9,A,0,EVENT,go,0,wait_event\n10,Core,0,T,A,0,wait\n" \
    "10,Core,0,T,B,0,start\n" giving "90,Core,0,T,A,0,release\n"
    g_autoptr(Json) untold = TOOL_JSON("report", scratch_file("t.btf", BTF_WAIT(""), -1));
    assert_int_equal(json_length(untold, "wakes"), 0);
    g_autoptr(Json) told =
        TOOL_JSON("report", scratch_file("t.btf", BTF_WAIT("89,B,0,EVENT,go,0,set_event,A\n"), -1));
    assert_string_equal(json_text(json_named(told, "wakes", "A"), "by"), "B");
}

TEST(a_script_that_outlasts_a_crash_does_not_hide_it) {
    g_autoptr(Json) json = TOOL_JSON(
        "explain", "--end",
        story_trace(
            "0 process sh 1; 0 run sh 1; 1 off; 2 process app 2; 2 run app 1; 5 open filter; "
            "9 exit; 20 on sh; 20 run sh 1; 21 off; 22 run sh 1; 23 exit"));
    assert_string_equal(json_text(json_named(json, "contexts", "app"), "spans"), "filter");
}

TEST(a_miss_that_only_the_target_saw_is_told_by_who_ran_instead) {
    const char *trace = story_trace(
        "0 deadline feed 50; 0 run idle; 10 cut; 1000 run ping; 1000 open send; 1010 close; "
        "1060 run pong; 1100 summary feed 1; 1100 cut; 5000 run idle; 5100 summary feed 1");
    g_autoptr(Json) json = TOOL_JSON("explain", trace);
    assert_string_equal(json_text(json, "job"), "feed");
    assert_contains(json_text(json, "summary"), "Busiest in its last 100 us: ping 60%, pong 40%.");
    g_autoptr(Json) named = TOOL_JSON("explain", trace, "--job", "feed");
    assert_int_equal(json_int(named, "end_ns"), 1100000);
    g_autoptr(Json) span = TOOL_JSON("explain", trace, "--span", "send");
    assert_int_equal(json_int(span, "response_ns"), 10000);
}

TEST(a_miss_from_before_a_range_is_not_explained_in_it) {
    const char *trace = story_trace("0 deadline boot 5; 0 run a; 0 begin boot; 10 end boot; 200 "
                                    "begin j; 220 end j; 300 summary boot 1");
    g_autoptr(Json) json = TOOL_JSON("explain", trace, "--since", "100us");
    assert_string_equal(json_text(json, "job"), "j");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inversion_names_the_mutex_the_holder_and_the_task_between),
        cmocka_unit_test(the_logs_nearest_the_release_are_shown),
        cmocka_unit_test(one_window_is_enough_though_the_lock_was_taken_before_it),
        cmocka_unit_test(a_chain_of_holders_is_followed),
        cmocka_unit_test(deadlock_is_named),
        cmocka_unit_test(deadlock_is_found_with_no_marks_or_deadline),
        cmocka_unit_test(starvation_is_named),
        cmocka_unit_test(an_interrupt_storm_is_named),
        cmocka_unit_test(slow_work_is_placed_in_its_span),
        cmocka_unit_test(a_main_loop_that_oversleeps_or_is_busy_starts_late),
        cmocka_unit_test(lost_time_is_unknown),
        cmocka_unit_test(a_hitch_is_explained_with_its_samples),
        cmocka_unit_test(a_job_span_task_or_instance_can_be_named),
        cmocka_unit_test(a_wake_up_that_is_held_back_names_who_had_the_core),
        cmocka_unit_test(a_task_that_hangs_outranks_those_that_finished),
        cmocka_unit_test(the_end_of_a_trace_says_who_ran_and_who_waited),
        cmocka_unit_test(the_end_is_at_the_last_reset),
        cmocka_unit_test(a_short_preemption_of_a_brief_task_is_no_starvation),
        cmocka_unit_test(a_thread_s_unnamed_waits_are_told_apart_by_span),
        cmocka_unit_test(a_flow_waits_for_each_receiver_in_turn),
        cmocka_unit_test(an_asynchronous_span_waits_for_whoever_ends_it),
        cmocka_unit_test(a_semaphore_that_serves_as_a_lock_does_not_end_a_task_s_job),
        cmocka_unit_test(a_release_that_comes_after_its_deadline_is_the_miss),
        cmocka_unit_test(a_wait_on_a_condition_names_the_thread_that_signals_it),
        cmocka_unit_test(a_sleep_stays_one_though_the_kernel_blocks_the_thread_late),
        cmocka_unit_test(short_sleeps_and_their_wake_ups_are_counted),
        cmocka_unit_test(locks_are_recommended_only_to_a_trace_without_them),
        cmocka_unit_test(the_kernel_running_a_thread_does_not_hide_its_wait),
        cmocka_unit_test(sleeps_in_different_spans_are_told_apart),
        cmocka_unit_test(a_thread_with_spans_is_a_job_only_if_it_is_named),
        cmocka_unit_test(an_inversion_down_a_chain_is_not_blamed_on_the_inner_mutex),
        cmocka_unit_test(the_end_tells_of_an_interrupt_that_keeps_firing),
        cmocka_unit_test(whoever_has_the_core_at_a_btf_release_is_not_the_waker),
        cmocka_unit_test(a_script_that_outlasts_a_crash_does_not_hide_it),
        cmocka_unit_test(a_miss_that_only_the_target_saw_is_told_by_who_ran_instead),
        cmocka_unit_test(a_miss_from_before_a_range_is_not_explained_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
