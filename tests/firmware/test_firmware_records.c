/* Every call of the API, through the recorder and the RAM image reader. */
#include "firmware/mock/mock.h"

#include <inttypes.h>

static void assert_listing(const char *expected) {
    g_autoptr(Decoded) decoded = mock_decode();
    g_autofree char *listing = decoded_listing(decoded);
    assert_true(g_str_has_prefix(listing, "restated switch "));
    assert_string_equal(strchr(listing, '\n') + 1, expected);
    assert_false(decoded->catalog->is_damaged);
}

static int start(G_GNUC_UNUSED void **state) {
    mock_start(8192, TKS_RING, 1000000);
    mock.ticks_per_read = 1;
    return 0;
}

static int leave_scope_early(int early) {
    TKS_SCOPE("scope");
    if (early)
        return 1;
    TKS_INSTANT("late");
    return 0;
}

TEST(spans_instants_and_counters) {
    int channel = -3;
    TKS_BEGIN("outer");
    leave_scope_early(1);
    TKS_END();
    TKS_GLOBAL_INSTANT("reset");
    TKS_INSTANT_WITH("sample", channel, MAX(1U, 2U), "a, b");
    TKS_BEGIN_WITH("read", 1.5F);
    TKS_END();
    TKS_COUNTER("small", (int8_t)-5);
    TKS_COUNTER("large", INT64_MIN);
    TKS_COUNTER("real", 0.25);
    assert_listing("begin outer\nbegin scope\nend\nend\ninstant reset global\n"
                   "instant sample channel=-3 (((1U) > (2U)) ? (1U) : (2U))=2 \"a, b\"=a, b\n"
                   "begin read 1.5F=1.5\nend\n"
                   "counter small -5\ncounter large -9223372036854775808\ngauge real 0.25\n");
}

TEST(a_site_knows_its_place) {
    const uint32_t line = __LINE__ + 1;
    TKS_INSTANT(__func__);
    g_autoptr(Decoded) decoded = mock_decode();
    const Label *label = &decoded->catalog->labels[decoded->recorded.events[0].id];
    assert_string_equal(label->name, __func__);
    assert_string_equal(label->file, __FILE__);
    assert_int_equal(label->line, line);
}

TEST(names_made_at_run_time) {
    char name[] = "first";
    TKS_BEGIN_NAMED(name);
    name[0] = 'F';
    TKS_COUNTER_NAMED(name, 7);
    TKS_END();
    assert_listing("begin first\ncounter First 7\nend\n");
}

TEST(flows_and_async_spans) {
    TKS_ASYNC_BEGIN("dma", 4);
    TKS_FLOW_BEGIN("packet", 9);
    TKS_FLOW_STEP("packet", 9);
    TKS_FLOW_END("packet", 9);
    TKS_ASYNC_END("dma", 4);
    assert_listing("async_begin dma 4\nflow packet 9\nflow packet step 9\nflow packet end 9\n"
                   "async_end dma 4\n");
}

/* The C library's printf is the truth. */
#define LOG_BOTH(expected, ...)                        \
    do {                                               \
        TKS_LOG(__VA_ARGS__);                          \
        g_string_append(expected, "log info ");        \
        g_string_append_printf(expected, __VA_ARGS__); \
        g_string_append_c(expected, '\n');             \
    } while (0)

TEST(logs_read_as_printf_would_write_them) {
    g_autoptr(GString) expected = g_string_new("");
    struct {
        unsigned bits : 3;
    } field = {5};
    g_autofree char *longest = g_strnfill(TKS_MAX_TEXT, 'x');
    LOG_BOTH(expected, "plain, 100%%");
    LOG_BOTH(expected, "adc %u = %d", 3U, -250);
    LOG_BOTH(expected, "%x %c %hhd %u", -1, 'q', (signed char)-2, field.bits);
    LOG_BOTH(expected, "%" PRId64 " %" PRIu64, INT64_MIN, UINT64_MAX);
    LOG_BOTH(expected, "%.3f %g %*d", 1.5F, 1e100, 6, 42);
    LOG_BOTH(expected, "%p", (void *)&field);
    LOG_BOTH(expected, "[%s] [%s] [%s] %d [%s]", "", "abc", "abcd", 7, longest);
    LOG_BOTH(expected, "%d %d %d %d %d %d %d %d %d %lld", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10LL);
    TKS_LOG_WARNING("warm");
    TKS_LOG_ERROR("hot");
    tks_log_text(TKS_ERROR, "made by %s");
    g_string_append(expected, "log warning warm\nlog error hot\nlog error made by %s\n");
    assert_listing(expected->str);
}

TEST(the_conversion_decides_whether_characters_are_read) {
    g_autoptr(GString) expected = g_string_new("");
    char *unreadable = (char *)16;
    const char *text = "text";
    unsigned char bytes[] = "bytes";
    LOG_BOTH(expected, "%p", unreadable);
    LOG_BOTH(expected, "%s at %p, %-20p|%5s", text, text, unreadable, text);
    LOG_BOTH(expected, "%%p %s %%s%%%%%% %p", text, unreadable);
    LOG_BOTH(expected, "%*.*f %.*s %*p", 6, 1, 0.5, 2, text, 8, unreadable);
    LOG_BOTH(expected, "%d%d%d%d%d%d%d%-+12.10lld%s%p", 1, 2, 3, 4, 5, 6, 7, 8LL, text, unreadable);
    LOG_BOTH(expected, "%s. %-8s.%*s %p", bytes, (const uint8_t *)bytes, 7, bytes, bytes);
    assert_listing(expected->str);
}

TEST(the_type_decides_where_the_conversion_cannot) {
    const uint8_t *unended = (const uint8_t *)16;
    TKS_LOG("%.4s %.*s", unended, 4, unended);
    TKS_LOG("%2$s %1$p", unended, "text");
    TKS_LOG("%%%%%%%%%%p %s %p", "text", unended);
    assert_listing("log info 0x10 0x10\nlog info text 0x10\nlog info %%%%%p text 0x10\n");
}

TEST(text_is_cut_at_its_limit) {
    g_autofree char *text = g_strnfill(1000, 'y');
    TKS_LOG("%s %d", text, 5);
    g_autofree char *expected = g_strdup_printf("log info %.*s 5\n", TKS_MAX_TEXT, text);
    assert_listing(expected);
}

TEST(scheduling) {
    const uintptr_t large = 0x20001000;
    tks_task_create(1, "control", 5);
    tks_task_create(large, "logger", 1);
    tks_isr_name(15, "tick");
    tks_task_switch(large);
    tks_isr_enter(15);
    mock.interrupt = 300;
    TKS_ISR_ENTER();
    TKS_ISR_EXIT();
    tks_scheduler_tick(8);
    tks_task_notify(1);
    tks_task_ready(1);
    tks_isr_exit_to_scheduler(15);
    tks_task_switch(1);
    tks_task_priority(1, 6);
    tks_task_inherit(large, 6);
    tks_task_block(1, TKS_BLOCK_DELAY);
    tks_idle();
    tks_stack_use(1, 100, 512);
    tks_task_exit(large);
    assert_listing(
        "create control\ncreate logger\nmeta name\nswitch logger\nisr_enter tick\n"
        "isr_enter interrupt 300\nisr_exit interrupt 300\nmeta tick count=8\n"
        "put control notification -1\nready control\nisr_exit tick to scheduler\n"
        "switch control\npriority control 6\npriority logger inherited 6\n"
        "block control sleep\nswitch idle\nstack control 100 512\nmeta name\nexit logger\n");
}

TEST(objects_and_memory) {
    tks_object_create(0x100, TKS_TYPE_QUEUE, NULL, 8);
    tks_object_name(0x100, "samples");
    tks_object_create(0x200, TKS_TYPE_TIMER, "blink", TKS_NO_DETAIL);
    tks_object_give(0x100, 3);
    tks_object_take(0x100, 2);
    tks_object_fail(0x100);
    tks_object_wait(0x300, 7);
    tks_mutex_unlock(0x300);
    tks_mutex_lock(0x300);
    tks_timer_begin(0x200);
    tks_timer_end();
    tks_heap_alloc(4096, 32);
    tks_heap_free(4096);
    assert_listing(
        "meta create\nmeta name\nmeta create\nput samples 3\nget samples 2\nfail samples\n"
        "restated get object 768 task 7\nblock object object 768\nput object 768 1\n"
        "get object 768\nbegin blink\nend\nalloc heap 4096 32\nfree heap 4096\n");
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded->catalog->objects[1].kind, OBJECT_QUEUE);
    assert_int_equal(decoded->catalog->objects[1].capacity, 8);
}

static void log_from_interrupt(void) {
    TKS_LOG("%s", "a text that is stored in several pieces");
}

TEST(pieces_of_long_records_may_interleave) {
    const char *text = "the interrupted text is also stored in several pieces";
    mock.on_unmask = log_from_interrupt;
    TKS_INSTANT_NAMED(text);
    mock.on_unmask = NULL;
    g_autoptr(Decoded) decoded = mock_decode();
    g_autofree char *listing = decoded_listing(decoded);
    assert_int_equal(decoded_count(decoded, EVENT_INSTANT, text), 1);
    assert_true(decoded_count(decoded, EVENT_LOG, "%s") > 3);
    assert_contains(listing, "log info a text that is stored in several pieces\n");
    assert_int_equal(decoded->all.count, decoded->recorded.count + 1);
}

#define TKS_CATEGORY net
static void use_net(int *evaluated) {
    TKS_COUNTER("packets", ++*evaluated);
}

#undef TKS_CATEGORY
#define TKS_CATEGORY disk
static void begin_disk(void) {
    TKS_BEGIN("seek");
}

static void end_disk(void) {
    TKS_END();
}

#undef TKS_CATEGORY
#define TKS_CATEGORY unbuilt
#define TKS_CATEGORY_unbuilt 0
static void use_unbuilt(void) {
    TKS_INSTANT("never");
}
#undef TKS_CATEGORY

TEST(categories_switch_at_build_time_and_run_time) {
    int evaluated = 0;
    use_unbuilt();
    use_net(&evaluated);
    assert_true(tks_set_category("net", false));
    use_net(&evaluated);
    assert_true(tks_set_category("net", true));
    use_net(&evaluated);
    assert_false(tks_set_category("unbuilt", true));
    assert_false(tks_set_category("ne", true));
    assert_listing(
        "counter packets 1\nmeta category net=0\nmeta category net=1\ncounter packets 2\n");
}

TEST(a_category_switched_inside_its_span_spoils_no_other) {
    tks_set_category("disk", false);
    TKS_BEGIN("outer");
    begin_disk();
    tks_set_category("disk", true);
    end_disk();
    TKS_END();
    assert_listing("meta category disk=0\nlost not kept\nrestated switch main\n"
                   "begin outer\nmeta category disk=1\n"
                   "lost not kept\nrestated switch main\nend\nend\n");
}

TEST(stop_freezes_and_rearm_empties) {
    TKS_INSTANT("before");
    tks_stop();
    g_autofree uint8_t *frozen = g_memdup2(mock_buffer, mock_size);
    TKS_LOG("%s", "ignored");
    TKS_INSTANT("ignored");
    tks_task_create(77, "made while stopped", 1);
    tks_keep_time();
    assert_memory_equal(frozen, mock_buffer, mock_size);
    assert_listing("instant before\n");
    tks_rearm();
    tks_task_switch(77);
    assert_listing("switch made while stopped\n");
}

TEST(unusable_settings_are_refused) {
    static uint32_t buffer[256];
    assert_false(tks_start(&(tks_config){.buffer = NULL, .size = sizeof buffer, .clock_hz = 1}));
    assert_false(tks_start(&(tks_config){.buffer = buffer, .size = 508, .clock_hz = 1}));
    assert_false(
        tks_start(&(tks_config){.buffer = (char *)buffer + 2, .size = 600, .clock_hz = 1}));
    assert_false(tks_start(&(tks_config){.buffer = buffer, .size = sizeof buffer}));
    TKS_INSTANT("nowhere");
    assert_memory_equal(buffer, (uint32_t[256]){0}, sizeof buffer);
}

#define STARTED(test) cmocka_unit_test_setup(test, start)

int main(void) {
    const struct CMUnitTest tests[] = {
        STARTED(spans_instants_and_counters),
        STARTED(a_site_knows_its_place),
        STARTED(names_made_at_run_time),
        STARTED(flows_and_async_spans),
        STARTED(logs_read_as_printf_would_write_them),
        STARTED(the_conversion_decides_whether_characters_are_read),
        STARTED(the_type_decides_where_the_conversion_cannot),
        STARTED(text_is_cut_at_its_limit),
        STARTED(scheduling),
        STARTED(objects_and_memory),
        STARTED(pieces_of_long_records_may_interleave),
        STARTED(categories_switch_at_build_time_and_run_time),
        STARTED(a_category_switched_inside_its_span_spoils_no_other),
        STARTED(stop_freezes_and_rearm_empties),
        STARTED(unusable_settings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
