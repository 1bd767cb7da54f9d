/* The report's tables of queues, mutexes, heaps, stacks and wake-ups, on traces worked by hand. */
#include "analyse/report.h"
#include "rows.h"
#include "support/script.h"

/* The ids that `play` gives, in each of the catalog's lists. */
enum {
    LOW = 1,
    HIGH,
    IDLE,
    RADIO,
    TICK
};
enum {
    QUEUE = 1,
    MUTEX,
    HEAP
};

#define AT(time_, kind_, ...) \
    { .time = (time_), .kind = EVENT_##kind_, .lane = 1, __VA_ARGS__ }
#define WAITS_FOR(object) .other = (object), .detail = WAIT_OBJECT

static void play(Catalog *catalog, Batch *batch, void *events) {
    catalog_add_lane(catalog, "core", 0);
    catalog_add_context(catalog, CONTEXT_TASK, "low", 0);
    catalog_add_context(catalog, CONTEXT_TASK, "high", 0);
    catalog_add_context(catalog, CONTEXT_IDLE, "idle", 0);
    catalog_add_context(catalog, CONTEXT_ISR, "radio", 0);
    catalog_add_context(catalog, CONTEXT_ISR, "tick", 0);
    catalog_add_object(catalog, OBJECT_QUEUE, "queue", 0);
    catalog_add_object(catalog, OBJECT_MUTEX, "mutex", 0);
    catalog_add_object(catalog, OBJECT_HEAP, "heap", 0);
    catalog->objects[QUEUE].capacity = 8;
    for (const Event *event = events; event->lane; event++)
        batch_add_copy(batch, event);
}

static Json *report_of(Event *events) {
    g_autoptr(Trace) trace = script_trace(play, events);
    return json_of_report(trace);
}
#define REPORT(...) report_of((Event[]){__VA_ARGS__, {0}})

TEST(the_mean_level_is_over_time_and_leaves_out_gaps) {
    g_autoptr(Json) report =
        REPORT(AT(0, PUT, .id = QUEUE, .value = 1), AT(300, PUT, .id = QUEUE, .value = 6),
               AT(400, GET, .id = QUEUE, .value = 5), AT(400, LOST, .value = 9),
               AT(9000, GET, .id = QUEUE, .value = 1), AT(9100, FAIL, .id = QUEUE));
    Json *queue = json_named(report, "queues", "queue");
    assert_float_equal(json_number(queue, "level_mean"), (300 + 600 + 100) / 500.0, 1e-6);
    assert_float_equal(json_number(queue, "fill_max"), 0.75, 1e-6);
    assert_int_equal(json_int(queue, "level_max_at_ns"), 300);
    assert_int_equal(json_int(queue, "failures"), 1);
}

TEST(holds_and_waits_are_timed_only_when_seen_whole) {
    g_autoptr(Json) report = REPORT(
        AT(0, SWITCH, .id = LOW), AT(0, GET, .id = MUTEX, .flags = EVENT_RESTATED),
        AT(500, PUT, .id = MUTEX), AT(600, GET, .id = MUTEX), AT(610, SWITCH, .id = HIGH),
        AT(620, BLOCK, WAITS_FOR(MUTEX)), AT(621, SWITCH, .id = LOW), AT(700, PUT, .id = MUTEX),
        AT(705, READY, .id = HIGH), AT(710, SWITCH, .id = HIGH), AT(720, GET, .id = MUTEX),
        AT(730, SWITCH, .id = LOW), AT(740, BLOCK, WAITS_FOR(MUTEX)), AT(750, LOST, .value = 1),
        AT(5000, SWITCH, .id = HIGH), AT(5010, PUT, .id = MUTEX), AT(5020, READY, .id = LOW));
    assert_int_equal(FIGURE(report, "mutexes", "mutex", "locks"), 2);
    assert_int_equal(FIGURE(report, "mutexes", "mutex", "hold_total_ns"), 100);
    assert_int_equal(FIGURE(report, "mutexes", "mutex", "wait_total_ns"), 85);
    assert_string_equal(WORDS(report, "mutexes", "mutex", "hold_max_by"), "low");
    assert_string_equal(WORDS(report, "mutexes", "mutex", "wait_max_by"), "high");
}

#define ALLOC(time, address, bytes) \
    AT(time, ALLOC, .id = HEAP, .value = (address), .other = (bytes))
#define FREE(time, address) AT(time, FREE, .id = HEAP, .value = (address))

TEST(a_block_belongs_to_whoever_allocated_it) {
    g_autoptr(Json) report =
        REPORT(AT(0, SWITCH, .id = LOW), FREE(1, 99), ALLOC(2, 16, 100), ALLOC(3, 32, 20),
               AT(4, SWITCH, .id = HIGH), ALLOC(5, 48, 7), FREE(6, 16), ALLOC(7, 0, 5000),
               ALLOC(8, 48, 9), AT(9, LOST, .value = 3));
    assert_int_equal(FIGURE(report, "heaps", "heap", "peak_bytes"), 127);
    assert_int_equal(FIGURE(report, "heaps", "heap", "peak_at_ns"), 5);
    assert_int_equal(FIGURE(report, "heaps", "heap", "failures"), 1);
    assert_int_equal(FIGURE(report, "heap_owners", "low", "unfreed_bytes"), 20);
    assert_int_equal(FIGURE(report, "heap_owners", "high", "unfreed_bytes"), 9);
}

TEST(a_gap_invents_no_leak) {
    g_autoptr(Json) report = REPORT(ALLOC(0, 16, 100), ALLOC(1, 32, 100), AT(2, LOST, .value = 1),
                                    ALLOC(9, 48, 150), FREE(10, 32));
    assert_int_equal(FIGURE(report, "heaps", "heap", "peak_bytes"), 200);
    assert_int_equal(FIGURE(report, "heaps", "heap", "unfreed_bytes"), 150);
    assert_int_equal(FIGURE(report, "heaps", "heap", "unknown_blocks"), 1);
}

TEST(the_deepest_stack_mark_stands) {
    g_autoptr(Json) report = REPORT(AT(0, STACK, .id = LOW, .value = 300, .other = 512),
                                    AT(1, STACK, .id = LOW, .value = 200, .other = 512),
                                    AT(2, STACK, .id = HIGH, .other = 512));
    assert_int_equal(json_length(report, "stacks"), 1);
    assert_int_equal(FIGURE(report, "stacks", "low", "headroom_bytes"), 212);
}

TEST(a_timeout_is_not_credited_to_an_earlier_signal) {
    g_autoptr(Json) report =
        REPORT(AT(0, SWITCH, .id = HIGH), AT(1, BLOCK, WAITS_FOR(QUEUE)), AT(2, SWITCH, .id = LOW),
               AT(3, PUT, .id = QUEUE, .other = RADIO), AT(10, ISR_ENTER, .id = TICK),
               AT(11, READY, .id = HIGH), AT(12, ISR_EXIT, .id = TICK));
    assert_int_equal(wakes(report, "high", "tick", "queue"), 1);
}

TEST(a_sleep_is_credited_to_the_interrupt_before_or_just_after_the_wake) {
    g_autoptr(Json) report =
        REPORT(AT(0, SWITCH, .id = IDLE), AT(10, SLEEP, .id = 0), AT(110, ISR_ENTER, .id = TICK),
               AT(120, ISR_EXIT, .id = TICK), AT(130, WAKE, .id = 0), AT(200, SLEEP, .id = 0),
               AT(500, WAKE, .id = 0), AT(510, ISR_ENTER, .id = RADIO), AT(515, READY, .id = LOW),
               AT(520, ISR_EXIT, .id = RADIO), AT(530, SWITCH, .id = LOW), AT(600, SLEEP, .id = 0),
               AT(650, WAKE, .id = 0), AT(9000000, ISR_ENTER, .id = TICK));
    assert_int_equal(FIGURE(report, "processor_wakes", "tick", "asleep_ns"), 100);
    assert_int_equal(FIGURE(report, "processor_wakes", "tick", "idle_interruptions"), 1);
    assert_int_equal(FIGURE(report, "processor_wakes", "radio", "asleep_ns"), 300);
    assert_int_equal(FIGURE(report, "processor_wakes", "radio", "task_starts"), 1);
    assert_int_equal(FIGURE(report, "idle_ends", "low", "count"), 1);
    assert_int_equal(json_length(report, "idle_ends"), 1);
    assert_int_equal(FIGURE(report, "processor_wakes", "(not traced)", "asleep_ns"), 50);
}

TEST(a_peak_from_before_the_trace_began_counts) {
    g_autoptr(Json) report =
        REPORT(AT(0, SWITCH, .id = LOW), AT(10, PUT, .id = QUEUE, .value = 1),
               AT(20, PEAK, .id = QUEUE, .value = 7), AT(30, GET, .id = QUEUE));
    assert_int_equal(FIGURE(report, "queues", "queue", "level_max"), 7);
}

enum {
    CROWD = 300
};

/* Each task wakes every other, and hands it a flow. */
static void all_pairs(Catalog *catalog, Batch *batch, G_GNUC_UNUSED void *data) {
    Id core = catalog_add_lane(catalog, "core", 0), flow = catalog_label(catalog, "item", -1);
    for (int i = 0; i < CROWD; i++)
        catalog_add_context(catalog, CONTEXT_TASK, catalog_printf(catalog, "task%d", i), 0);
    int64_t now = 0;
    for (Id from = 1; from <= CROWD; from++) {
        for (Id to = 1; to <= CROWD; to++, now++) {
            if (from == to)
                continue;
            batch_add(batch, EVENT_SWITCH, now, core, from);
            batch_add(batch, EVENT_BLOCK, now, core, to);
            batch_add(batch, EVENT_FLOW, now, core, flow)->value = now;
            batch_add(batch, EVENT_READY, now, core, to);
            batch_add(batch, EVENT_SWITCH, now, core, to);
            Event *end = batch_add(batch, EVENT_FLOW, now, core, flow);
            end->value = now;
            end->detail = FLOW_END;
        }
    }
}

TEST(rows_for_pairs_of_tasks_are_bounded_and_lose_no_count) {
    g_autoptr(Trace) trace = script_trace(all_pairs, NULL);
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    g_autoptr(Report) report = report_start(machine, NULL);
    machine_run(machine, trace);
    g_autoptr(Document) document = report_tabulate(report);
    for (const char *const *key = (const char *[]){"wakes", "flow_hops", NULL}; *key; key++) {
        const Table *table = document_find(document, *key);
        int64_t count = 0;
        for (size_t row = 0; row < table->row_count; row++)
            count += table_cell(table, row, "count")->value;
        assert_int_equal(count, CROWD * (CROWD - 1));
        assert_in_range(table->row_count, 32768, 32768 + CROWD);
    }
    assert_string_equal(table_cell(document_find(document, "wakes"), 0, "by")->text, "(others)");
    const Table *hops = document_find(document, "flow_hops");
    assert_string_equal(table_cell(hops, hops->row_count - 1, "to")->text, "(others)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mean_level_is_over_time_and_leaves_out_gaps),
        cmocka_unit_test(holds_and_waits_are_timed_only_when_seen_whole),
        cmocka_unit_test(a_block_belongs_to_whoever_allocated_it),
        cmocka_unit_test(a_gap_invents_no_leak),
        cmocka_unit_test(the_deepest_stack_mark_stands),
        cmocka_unit_test(a_timeout_is_not_credited_to_an_earlier_signal),
        cmocka_unit_test(a_sleep_is_credited_to_the_interrupt_before_or_just_after_the_wake),
        cmocka_unit_test(a_peak_from_before_the_trace_began_counts),
        cmocka_unit_test(rows_for_pairs_of_tasks_are_bounded_and_lose_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
