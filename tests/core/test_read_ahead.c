#include "support/test.h"
#include "trace/args.h"
#include "trace/read_ahead.h"

enum {
    EVENTS = 300000,
    AT_A_TIME = 50,
    CHANGE_EVERY = 40000
};

/* Event i is at time i, and carries i as an argument in storage that is used again. */
typedef struct {
    Source source;
    Source *ahead;
    int64_t next;
    int changes; /* stands for the catalog */
    GByteArray *args;
    Event events[AT_A_TIME];
} Counter;

static size_t count_on(Source *source, Event **events) {
    Counter *counter = (Counter *)source;
    if (counter->next == EVENTS)
        return 0;
    if (counter->next % CHANGE_EVERY == 0) {
        read_ahead_catch_up(counter->ahead);
        counter->changes++;
    }
    args_reset(counter->args);
    args_add_integer(counter->args, "time", ARG_INT, counter->next);
    for (int i = 0; i < AT_A_TIME; i++)
        counter->events[i] =
            (Event){.time = counter->next++, .args = i ? NULL : counter->args->data};
    *events = counter->events;
    return AT_A_TIME;
}

static void go_to(Source *source, int64_t time) {
    ((Counter *)source)->next = time;
}

static void close_counter(Source *source) {
    g_byte_array_unref(((Counter *)source)->args);
}

static void read_range(Counter *counter, int64_t time, int64_t end) {
    Event *events = NULL;
    counter->ahead->seek(counter->ahead, time);
    for (size_t count; time < end && (count = counter->ahead->next(counter->ahead, &events));) {
        int changes = counter->changes;
        g_usleep(count > AT_A_TIME ? 500 : 0); /* lets the thread get as far ahead as it may */
        for (const Event *event = events; event < events + count; event++) {
            Arg arg = {.value = time};
            assert_int_equal(args_find(event->args, "time", &arg), time % AT_A_TIME == 0);
            assert_int_equal(arg.value, time);
            assert_int_equal(event->time, time++);
        }
        assert_int_equal(counter->changes, changes);
    }
    assert_true(time >= end);
}

TEST(events_come_whole_and_in_order_and_names_change_only_between_batches) {
    Counter counter = {.source = {.next = count_on, .seek = go_to, .close = close_counter},
                       .args = g_byte_array_new()};
    counter.ahead = read_ahead_new(&counter.source);
    read_range(&counter, 0, 70000);
    read_range(&counter, 1000, 2000);
    read_range(&counter, 0, EVENTS);
    Event *events = NULL;
    for (int i = 0; i < 3; i++)
        assert_int_equal(counter.ahead->next(counter.ahead, &events), 0);
    read_range(&counter, 100000, 150000);
    counter.ahead->close(counter.ahead);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_whole_and_in_order_and_names_change_only_between_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
