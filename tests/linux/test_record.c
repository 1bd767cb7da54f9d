/* `tickscope record` on real processes: loss, the missing end and the process life cycle. */
#include "link/record/roster.h"
#include "machine/machine.h"
#include "read/open.h"
#include "recorded.h"

#include <signal.h>
#include <tickscope/arena.h>

#define TRACE scratch_path("run.tks")
#define RECORD(status, ...)    \
    recorded_by(TRACE, status, \
                (const char *[]){TOOL_PATH, "record", "-o", TRACE, __VA_ARGS__, NULL})

static void assert_whole(const Recorded *recorded, int64_t spans) {
    assert_int_equal(span_figure(recorded, "work", "count"), spans);
    assert_int_equal(json_int(recorded->report, "lost_events"), 0);
}

/* Some sandboxes forbid perf events. */
#define NEED_SWITCHES(recorded)                              \
    if (strstr((recorded).run.err, "no context switches")) { \
        recorded_clear(&(recorded));                         \
        skip();                                              \
    }

TEST(threads_are_named_and_the_status_is_passed_on) {
    const char *const options[] = {"--", "--monotonic", "--no-switches"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_auto(Recorded) recorded = RECORD(7, options[i], SUBJECT, "threads");
        assert_whole(&recorded, 100000);
        assert_string_equal(json_text(json_named(recorded.report, "contexts", "first"), "kind"),
                            "thread");
        json_named(recorded.report, "contexts", "second");
    }
}

TEST(few_probes_are_fenced) {
    if (!tks_cycles_are_trusted())
        skip();
    g_auto(Recorded) recorded = RECORD(7, SUBJECT, "threads");
    assert_whole(&recorded, 100000);
    g_autoptr(Trace) trace = trace_open((const char *[]){TRACE, NULL}, NULL, NULL);
    int64_t fenced = 0;
    const Event *events;
    for (size_t count; (count = trace_next(trace, &events));)
        for (const Event *event = events; event < events + count; event++)
            fenced += event->kind == EVENT_SPAN_END && event->value;
    assert_in_range(fenced, 100000 / 500, 100000 / 200);
}

TEST(cpp_sites_work_through_the_shared_library) {
    g_auto(Recorded) recorded = RECORD(0, (BUILD_DIR "/tests/linux/linux-templates"));
    assert_int_equal(span_figure(&recorded, "template", "count"), 3);
    assert_int_equal(span_figure(&recorded, "static object", "count"), 1);
    assert_int_equal(span_figure(&recorded, "made at run time", "count"), 1);
    g_auto(Run) dump = RUN_TOOL("dump", TRACE);
    assert_contains(dump.out, "log -5 0.5");
    assert_contains(dump.out, "unreadable at 0x10");
    assert_contains(dump.out, "value=2.5");
}

TEST(text_of_every_length_is_kept_up_to_the_limit) {
    g_auto(Recorded) recorded = RECORD(0, SUBJECT, "texts");
    assert_int_equal(json_int(recorded.report, "lost_events"), 0);
    g_auto(Run) dump = RUN_TOOL("dump", TRACE);
    char text[301] = "";
    for (int length = 0; length < 300; length++) {
        g_autofree char *line = g_strdup_printf("<%.255s|%d|%s>", text, length, text + length / 2);
        assert_contains(dump.out, line);
        text[length] = (char)('a' + length % 26);
    }
}

TEST(threads_come_and_go_in_a_small_buffer) {
    g_auto(Recorded) recorded = RECORD(0, "--buffer=1M", "--wait", SUBJECT, "churn", "3000");
    assert_whole(&recorded, 9000);
}

TEST(ended_threads_keep_their_own_names_and_events) {
    const char *const options[] = {"--", "--no-switches"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_auto(Recorded) recorded = RECORD(0, options[i], SUBJECT, "slow_churn");
        int workers = 0; /* beside them are main, and a thread of the leak sanitizer's */
        for (size_t at = 0; at < json_length(recorded.report, "contexts"); at++)
            workers += g_str_has_prefix(
                json_text(json_item(recorded.report, "contexts", at), "name"), "worker ");
        assert_int_equal(workers, 300);
        assert_in_range(json_length(recorded.report, "contexts"), 300, 302);
        g_autoptr(Trace) trace = trace_open((const char *[]){TRACE, NULL}, NULL, NULL);
        int64_t seen = 0;
        const Event *events;
        for (size_t count; (count = trace_next(trace, &events));) {
            for (const Event *event = events; event < events + count; event++) {
                if (event->kind != EVENT_COUNTER)
                    continue;
                g_autofree char *name = g_strdup_printf("worker %d", (int)seen);
                assert_int_equal(event->value, seen++);
                assert_string_equal(catalog_name(trace->catalog, LIST_LANES, event->lane), name);
            }
        }
        assert_int_equal(seen, 300);
    }
}

TEST(nothing_is_kept_of_an_ended_thread) {
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(Output) output = output_open(TRACE, NULL);
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    Roster roster = roster_new(catalog, writer);
    for (uint32_t tid = 1; tid <= 1000; tid++) {
        Id lane = roster_add(&roster, 1, tid);
        Id context = catalog->lanes[lane].context;
        tks_writer_write(
            writer, &(Event){.time = tid, .lane = lane, .kind = EVENT_CREATE, .id = context}, 1);
        roster_forget(&roster, lane);
        if (tid % 10 == 0)
            roster_flush(&roster);
    }
    roster_clear(&roster);
    assert_int_equal(catalog->counts[LIST_LANES], 1 + 10);
    tks_writer_finish(writer);
    assert_true(output_commit(output, NULL));

    g_autoptr(Trace) trace = trace_open((const char *[]){TRACE, NULL}, NULL, NULL);
    const Event *events;
    size_t seen = 0;
    for (size_t count; (count = trace_next(trace, &events)); seen += count) {
        for (const Event *event = events; event < events + count; event++) {
            assert_int_equal(trace->catalog->lanes[event->lane].context, event->id);
            assert_int_equal(trace->catalog->contexts[event->id].handle, event->time);
        }
    }
    assert_int_equal(seen, 1000);
}

TEST(constructors_and_destructors_record) {
    g_auto(Recorded) recorded = RECORD(0, SUBJECT, "early_and_late");
    assert_int_equal(instant_count(&recorded, "constructor"), 1);
    assert_int_equal(instant_count(&recorded, "thread destructor"), 1);
    assert_int_equal(instant_count(&recorded, "atexit"), 1);
}

TEST(signal_handlers_record_in_the_middle_of_a_record) {
    g_auto(Recorded) recorded = RECORD(0, "--wait", SUBJECT, "signals");
    assert_whole(&recorded, recorded.printed - span_figure(&recorded, "handler", "count"));
}

TEST(long_jumps_out_of_a_record_do_no_lasting_harm) {
    g_auto(Recorded) recorded = RECORD(0, "--wait", SUBJECT, "long_jumps");
    assert_whole(&recorded, 1000);
}

TEST(children_are_followed_through_fork_and_exec) {
    g_auto(Recorded) recorded = RECORD(0, SUBJECT, "forks");
    assert_whole(&recorded, recorded.printed);
    g_auto(Recorded) orphaned = RECORD(0, SUBJECT, "orphan");
    assert_whole(&orphaned, 10);
}

TEST(a_plugin_with_its_own_copy_shares_the_thread_and_its_categories) {
    g_auto(Recorded) recorded = RECORD(0, "--buffer=256K", "--wait", SUBJECT, "plugins");
    assert_int_equal(span_figure(&recorded, "in plugin", "count"), 1000);
    assert_int_equal(span_figure(&recorded, "around plugin", "total_ns"),
                     span_figure(&recorded, "around plugin", "self_ns") +
                         span_figure(&recorded, "in plugin", "total_ns"));
    assert_int_equal(recorded.printed, 1); /* mappings of the arena */
}

TEST(a_kill_or_crash_loses_nothing) {
    const int signals[] = {SIGKILL, SIGKILL, SIGKILL, SIGSEGV, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        g_autofree char *number = g_strdup_printf("%d", signals[i]);
        g_auto(Recorded) recorded = RECORD(128 + signals[i], "--wait", SUBJECT, "dies", number);
        json_named(recorded.report, "facts", signals[i] == SIGKILL ? FACT_KILLED : FACT_CRASHED);
        assert_nothing_finished_is_missing(TRACE, &recorded);
    }
}

TEST(an_interrupt_reaches_the_program_and_leaves_a_whole_file) {
    signal(SIGINT, SIG_DFL); /* a shell ignores it for jobs in the background */
    g_auto(Recorded) recorded = RECORD(128 + SIGINT, SUBJECT, "interrupted");
    assert_whole(&recorded, 10);
    g_auto(Run) report = RUN_TOOL("report", TRACE);
    assert_string_equal(report.err, "");
}

typedef struct {
    int64_t begun, counted, whole_spans;
} Numbers;

static void note_number(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    Numbers *numbers = data;
    Arg number;
    if (event->kind == EVENT_COUNTER)
        numbers->counted = event->value;
    else if (args_find(event->args, "number", &number))
        numbers->begun = number.value;
}

static void check_span(void *data, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    Numbers *numbers = data;
    if (span->outcome != OUTCOME_COMPLETE)
        return;
    assert_true(numbers->begun == numbers->counted && span->depth == 0);
    numbers->whole_spans++;
}

TEST(a_starved_collector_drops_and_counts_exactly) {
    g_auto(Recorded) recorded =
        RECORD(0, "--buffer=512K", "--no-switches", SUBJECT, "starves_collector");
    int64_t lost = json_int(recorded.report, "lost_events");
    assert_true(lost > 450000);
    assert_int_equal(json_int(recorded.report, "events") + lost, 900000);
    assert_contains(recorded.run.err, "were dropped");

    g_autoptr(Trace) trace = trace_open((const char *[]){TRACE, NULL}, NULL, NULL);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    Numbers numbers = {0};
    machine_observe(machine,
                    (Observer){.data = &numbers,
                               .kinds = KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_SPAN_BEGIN),
                               .on_event = note_number,
                               .on_span = check_span});
    machine_run(machine, trace);
    assert_true(numbers.whole_spans > 1000);
}

TEST(a_loss_of_context_switches_is_a_gap_from_where_it_began) {
    g_auto(Recorded) recorded = RECORD(0, SUBJECT, "overflows_switches");
    NEED_SWITCHES(recorded);
    assert_contains(recorded.run.err, "the kernel dropped context switches");
    assert_null(strstr(recorded.run.err, "--buffer"));
    assert_true(json_int(recorded.report, "gaps") > 0);
    assert_int_equal(json_length(recorded.report, "spans"), 0);
    g_auto(Run) asleep = RUN_TOOL(
        "sql", TRACE, "select incomplete, cpu_ns from spans where name = 'asleep'", "--json");
    assert_contains(asleep.out, "\"lost\"");
    g_auto(Run) doctor = RUN_TOOL("doctor", TRACE);
    assert_contains(doctor.out, "Switches dropped");
}

static void note_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    if (gap->events > 50000) {
        assert_true(gap->end - gap->begin >= 20000000); /* it slept in the middle of each */
        ++*(int *)data;
    }
}

TEST(a_context_switch_does_not_end_a_gap) {
    g_auto(Recorded) recorded = RECORD(0, "--buffer=512K", SUBJECT, "starves_collector");
    NEED_SWITCHES(recorded)
    g_autoptr(Trace) trace = trace_open((const char *[]){TRACE, NULL}, NULL, NULL);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    int gaps = 0;
    machine_observe(machine, (Observer){.data = &gaps, .on_gap = note_gap});
    machine_run(machine, trace);
    assert_true(gaps >= 1);
}

TEST(waiting_drops_nothing_and_ends_with_the_collector) {
    g_auto(Recorded) recorded = RECORD(0, "--buffer=256K", "--wait", SUBJECT, "floods");
    assert_int_equal(span_figure(&recorded, "numbered", "count"), 300000);
    g_auto(Recorded) alone =
        RECORD(128 + SIGKILL, "--buffer=256K", "--wait", SUBJECT, "kills_collector");
    assert_int_equal(alone.printed, 1);
    assert_whole(&alone, 10);
}

TEST(time_agrees_with_the_programs_clock_across_a_long_silence) {
    g_auto(Recorded) recorded = RECORD(0, SUBJECT, "silence");
    int64_t most = g_ascii_strtoll(strchr(recorded.run.out, ' '), NULL, 10);
    const int64_t drift = 22000; /* 10 ppm */
    assert_in_range(span_figure(&recorded, "silence", "total_ns"), recorded.printed - drift,
                    most + drift);
}

typedef struct {
    int64_t preemptions, sleeps, wakes, lock_waits;
} Waits;

static void note_state(void *data, const Machine *machine, Id context,
                       G_GNUC_UNUSED const Status *before, const Status *after) {
    Waits *waits = data;
    const Catalog *catalog = machine->catalog;
    waits->preemptions += after->state == STATE_READY && after->is_timed;
    waits->wakes += after->is_woken;
    waits->sleeps += after->state == STATE_BLOCKED && after->cause == WAIT_SLEEP;
    if (after->state != STATE_BLOCKED ||
        strcmp(catalog->objects[after->object].name, "the lock") != 0)
        return;
    assert_string_equal(catalog->contexts[context].name, "contender");
    assert_string_equal(catalog->contexts[machine_holder(machine, after->object)].name, "holder");
    waits->lock_waits++;
}

static Waits count_waits(void) {
    g_autoptr(Trace) trace = trace_open((const char *[]){TRACE, NULL}, NULL, NULL);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    Waits waits = {0};
    machine_observe(machine, (Observer){.data = &waits, .on_state = note_state});
    machine_run(machine, trace);
    return waits;
}

TEST(preemption_is_left_out_of_processor_time) {
    g_auto(Recorded) recorded = RECORD(0, SUBJECT, "share_a_processor");
    NEED_SWITCHES(recorded)
    assert_true(count_waits().preemptions > 4);
    /* Each thread spun until the kernel had charged it 50 ms. */
    assert_true(span_figure(&recorded, "spin", "cpu_ns") > 90000000);
    assert_true(span_figure(&recorded, "spin", "cpu_ns") <
                span_figure(&recorded, "spin", "total_ns"));
}

TEST(a_wait_for_a_mutex_names_its_holder) {
    g_auto(Recorded) recorded = RECORD(0, "--locks", SUBJECT, "contends");
    Waits waits = count_waits();
    assert_int_equal(waits.lock_waits, 1);
    assert_true(waits.sleeps >= 1 && waits.wakes >= 1);
    assert_int_equal(span_figure(&recorded, "needs the lock", "count"), 1);
}

static int64_t locks_of(const Recorded *recorded, const char *mutex) {
    return json_int(json_named(recorded->report, "mutexes", mutex), "locks");
}

TEST(mutexes_are_named_by_symbol_or_first_use) {
    g_auto(Recorded) recorded = RECORD(0, "--locks", SUBJECT, "unnamed_mutexes");
    assert_int_equal(locks_of(&recorded, "the lock"), 2);
    assert_int_equal(locks_of(&recorded, "lone_mutex"), 1);
    assert_int_equal(locks_of(&recorded, "crowd+8"), 1);
    assert_int_equal(locks_of(&recorded, "mutex in one_locker"), 4);
    assert_int_equal(locks_of(&recorded, "mutex in another_locker"), 3);
    assert_int_equal(locks_of(&recorded, "mutex in one_locker (2)"), 2);
    g_auto(Run) brief = RUN_TOOL("report", TRACE);
    assert_contains(brief.out, "the lock ");
    assert_contains(brief.out, "and 21 more; --all");
}

TEST(a_program_that_cannot_run_leaves_the_old_trace) {
    const char *path = scratch_file("old.tks", "precious", -1);
    g_auto(Run) run = RUN_TOOL("record", "-o", path, "--", scratch_path("no such program"));
    assert_int_equal(run.status, 127);
    g_autofree char *contents = NULL;
    assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    assert_string_equal(contents, "precious");
}

TEST(a_full_disk_gives_an_error_and_a_partial_trace) {
    g_auto(Recorded) recorded =
        recorded_by(TRACE, 2,
                    (const char *[]){"sh", "-c", "ulimit -f 128; exec \"$@\"", "sh", TOOL_PATH,
                                     "record", "-o", TRACE, SUBJECT, "floods", NULL});
    assert_contains(recorded.run.err, "cannot write");
    assert_in_range(span_figure(&recorded, "numbered", "count"), 1, 299999);
}

TEST(the_demo_records_and_reports) {
    g_auto(Recorded) recorded =
        recorded_by(TRACE, 0, (const char *[]){TOOL_PATH, "demo", "-o", TRACE, NULL});
    assert_contains(recorded.run.out, "control");
    json_named(recorded.report, "contexts", "sqlite");
    json_named(recorded.report, "contexts", "zstd");
}

TEST(a_crash_behind_a_script_passes_nothing) {
    const char *budgets = scratch_file("b.ini", "[span none]\nmax_count = 0", -1);
    const char *const signals[] = {"11", "15"};
    for (int i = 0; i < 2; i++) {
        g_auto(Recorded) recorded = RECORD(i ? 143 : 139, "--wait", "sh", "-c",
                                           "\"$0\" dies $1; exit $?", SUBJECT, signals[i]);
        json_named(recorded.report, "facts", FACT_EXITED);
        g_auto(Run) check = RUN_TOOL("check", TRACE, "--budgets", budgets);
        assert_contains(check.out, i ? "PASS" : "failed (exit status 139)");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_named_and_the_status_is_passed_on),
        cmocka_unit_test(few_probes_are_fenced),
        cmocka_unit_test(cpp_sites_work_through_the_shared_library),
        cmocka_unit_test(text_of_every_length_is_kept_up_to_the_limit),
        cmocka_unit_test(threads_come_and_go_in_a_small_buffer),
        cmocka_unit_test(ended_threads_keep_their_own_names_and_events),
        cmocka_unit_test(nothing_is_kept_of_an_ended_thread),
        cmocka_unit_test(constructors_and_destructors_record),
        cmocka_unit_test(signal_handlers_record_in_the_middle_of_a_record),
        cmocka_unit_test(long_jumps_out_of_a_record_do_no_lasting_harm),
        cmocka_unit_test(children_are_followed_through_fork_and_exec),
        cmocka_unit_test(a_plugin_with_its_own_copy_shares_the_thread_and_its_categories),
        cmocka_unit_test(a_kill_or_crash_loses_nothing),
        cmocka_unit_test(an_interrupt_reaches_the_program_and_leaves_a_whole_file),
        cmocka_unit_test(a_starved_collector_drops_and_counts_exactly),
        cmocka_unit_test(a_loss_of_context_switches_is_a_gap_from_where_it_began),
        cmocka_unit_test(a_context_switch_does_not_end_a_gap),
        cmocka_unit_test(waiting_drops_nothing_and_ends_with_the_collector),
        cmocka_unit_test(time_agrees_with_the_programs_clock_across_a_long_silence),
        cmocka_unit_test(preemption_is_left_out_of_processor_time),
        cmocka_unit_test(a_wait_for_a_mutex_names_its_holder),
        cmocka_unit_test(mutexes_are_named_by_symbol_or_first_use),
        cmocka_unit_test(a_program_that_cannot_run_leaves_the_old_trace),
        cmocka_unit_test(a_full_disk_gives_an_error_and_a_partial_trace),
        cmocka_unit_test(the_demo_records_and_reports),
        cmocka_unit_test(a_crash_behind_a_script_passes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
