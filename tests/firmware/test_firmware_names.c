/* Tasks keep their own names through a late start, an overwritten ring and a reused handle. */
#include "firmware/mock/mock.h"

#include <stdio.h>

static void start(size_t size, tks_mode mode) {
    mock_start(size, mode, 1000000);
    mock.ticks_per_read = 1;
}

static void overwrite_the_ring(void) {
    for (size_t i = 0; i < mock_size / 2; i++)
        TKS_INSTANT("filler");
}

static void exit_tasks(tks_handle count) {
    for (tks_handle task = 0; task < count; task++)
        tks_task_exit(task);
}

TEST(names_from_before_the_start_need_no_elf) {
    tks_task_create(1, "early", 3);
    tks_idle_task_create(0, "IDLE", 0);
    tks_isr_name(15, "tick");
    start(2048, TKS_RING);
    overwrite_the_ring();
    tks_task_switch(1);
    tks_isr_enter(15);
    tks_task_switch(0);
    g_autoptr(Decoded) decoded = decode_bytes(mock_buffer, mock_size, NULL);
    assert_int_equal(decoded_count(decoded, EVENT_SWITCH, "early"), 1);
    assert_int_equal(decoded_count(decoded, EVENT_ISR_ENTER, "tick"), 1);
    const Event *last = &decoded->recorded.events[decoded->recorded.count - 1];
    assert_int_equal(decoded->catalog->contexts[last->id].kind, CONTEXT_IDLE);
    assert_int_equal(decoded->catalog->contexts[last[-2].id].priority, 3);
    assert_contains(decoded->catalog->problems->pdata[0], "--elf");
    exit_tasks(2);
}

/* Each generation runs, and says which it is. */
static void assert_generations_keep_their_names(tks_mode mode, bool exits) {
    for (uint32_t padding = 0; padding < 20; padding++) {
        start(2048, mode);
        for (uint32_t i = 0; i < (padding ? 100 : 10000); i++) {
            char name[32];
            snprintf(name, sizeof name, "worker %u%.*s", i, (int)(i % 3 * 8), "                ");
            tks_task_create(0x20001000, name, 1);
            for (uint32_t j = 0; j <= padding; j++) {
                tks_task_switch(0x20001000);
                TKS_COUNTER("generation", i);
            }
            if (exits)
                tks_task_exit(0x20001000);
        }
        g_autoptr(Decoded) decoded = mock_decode();
        const char *running = NULL;
        size_t checked = 0;
        for (const Event *event = decoded->recorded.events;
             event < decoded->recorded.events + decoded->recorded.count; event++) {
            if (event->kind == EVENT_SWITCH)
                running = decoded_name(decoded, event);
            if (event->kind == EVENT_COUNTER && running) {
                assert_true(g_str_has_prefix(running, "worker "));
                assert_int_equal(g_ascii_strtoll(running + 7, NULL, 10), event->value);
                checked++;
            }
        }
        assert_true(checked > 5);
        assert_int_equal(((tks_image *)(void *)mock_buffer)->names_lost, 0);
        tks_task_exit(0x20001000);
    }
}

TEST(ten_thousand_creates_at_one_address) {
    assert_generations_keep_their_names(TKS_RING, true);
    assert_generations_keep_their_names(TKS_RING, false);
    assert_generations_keep_their_names(TKS_ONE_SHOT, true);
}

static Decoded *run_many_tasks(size_t size) {
    start(size, TKS_RING);
    for (tks_handle task = 0; task < 200; task++) {
        g_autofree char *name = g_strdup_printf("job %u", task);
        tks_task_create(task, name, 1);
    }
    overwrite_the_ring();
    for (tks_handle task = 0; task < 200; task++)
        tks_task_switch(task);
    Decoded *decoded = mock_decode();
    exit_tasks(200);
    return decoded;
}

TEST(two_hundred_tasks) {
    g_autoptr(Decoded) decoded = run_many_tasks(65536);
    for (unsigned task = 0; task < 200; task++) {
        g_autofree char *name = g_strdup_printf("job %u", task);
        assert_int_equal(decoded_count(decoded, EVENT_SWITCH, name), 1);
    }
    assert_int_equal(decoded->catalog->problem_count, 0);
}

TEST(a_full_table_is_reported_and_misnames_nothing) {
    g_autoptr(Decoded) decoded = run_many_tasks(8192);
    assert_int_equal(decoded_count(decoded, EVENT_SWITCH, "job 20"), 1);
    assert_int_equal(decoded_count(decoded, EVENT_SWITCH, "task 150"), 1);
    assert_contains(decoded->catalog->problems->pdata[0], "names did not fit");
}

TEST(a_name_of_255_bytes_and_a_rename) {
    g_autoptr(GString) name = g_string_new("");
    while (name->len < TKS_MAX_TEXT)
        g_string_append(name, "制");
    start(8192, TKS_RING);
    tks_task_create(0, "short", 9);
    tks_task_name(0, name->str);
    overwrite_the_ring();
    tks_task_switch(0);
    g_autoptr(Decoded) decoded = mock_decode();
    assert_int_equal(decoded_count(decoded, EVENT_SWITCH, name->str), 1);
    assert_int_equal(
        decoded->catalog->contexts[decoded->recorded.events[decoded->recorded.count - 1].id]
            .priority,
        9);
    exit_tasks(1);
}

TEST(the_idle_task_finds_room_in_a_full_table) {
    start(4096, TKS_RING);
    for (uintptr_t task = 0; task < 100; task++)
        tks_task_create(task, "worker", 1);
    tks_idle_task_create(100, "IDLE", 0);
    overwrite_the_ring();
    tks_task_switch(100);
    g_autoptr(Decoded) decoded = mock_decode();
    Id last = decoded->recorded.events[decoded->recorded.count - 1].id;
    assert_int_equal(decoded->catalog->contexts[last].kind, CONTEXT_IDLE);
    exit_tasks(101);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_from_before_the_start_need_no_elf),
        cmocka_unit_test(ten_thousand_creates_at_one_address),
        cmocka_unit_test(a_name_of_255_bytes_and_a_rename),
        cmocka_unit_test(two_hundred_tasks),
        cmocka_unit_test(a_full_table_is_reported_and_misnames_nothing),
        cmocka_unit_test(the_idle_task_finds_room_in_a_full_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
