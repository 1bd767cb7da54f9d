/* RAM images as they really arrive: inside a larger dump, cut, corrupt, or not images at all. */
#include "firmware/mock/mock.h"

static int record_a_little_of_everything(G_GNUC_UNUSED void **state) {
    mock_start(1024, TKS_RING, 1000000);
    mock.ticks_per_read = 3;
    for (uint32_t i = 0; i < 20; i++) {
        tks_task_create(i % 2, "task", 1);
        tks_task_switch(i % 2);
        TKS_SCOPE_WITH("work", i);
        tks_isr_enter(15);
        TKS_LOG("%s %f", "a text of more than one piece", 1.5);
        tks_isr_exit(15);
        tks_object_wait(0x100, 1);
        mock.ticks += 1000000;
    }
    return 0;
}

TEST(the_buffer_is_found_anywhere_in_a_dump) {
    g_autoptr(Decoded) alone = mock_decode();
    g_autofree char *expected = decoded_listing(alone);
    static const size_t offsets[] = {1, 4096, 300000};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        size_t size = offsets[i] + mock_size + 100;
        g_autofree uint8_t *dump = g_malloc0(size);
        memcpy(dump + offsets[i], mock_buffer, mock_size);
        if (offsets[i] > 100) /* the magic alone, as among a program's constants */
            memcpy(dump, mock_buffer, 8);
        g_autoptr(Decoded) decoded = decode_bytes(dump, size, mock_elf());
        g_autofree char *listing = decoded_listing(decoded);
        assert_string_equal(listing, expected);
    }
}

TEST(cold_ram_is_refused) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    uint32_t ram[2048];
    for (size_t i = 0; i < G_N_ELEMENTS(ram); i++)
        ram[i] = g_rand_int(random);
    memcpy(ram, mock_buffer, 8);
    g_auto(Run) run =
        RUN_TOOL("report", scratch_file("cold.bin", ram, sizeof ram), "--from", "ram");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "no recorder's buffer");
}

TEST(a_cut_copy_gives_its_whole_blocks_and_says_where_it_ends) {
    size_t most = 0;
    for (size_t size = 1; size < mock_size; size++) {
        g_autoptr(Decoded) decoded =
            decode_file(scratch_file("cut.bin", mock_buffer, (gssize)size), NULL, NULL);
        assert_int_equal(decoded != NULL, size >= sizeof(tks_image));
        if (!decoded)
            continue;
        g_autofree char *position = g_strdup_printf("byte %zu:", size);
        assert_contains(decoded->catalog->problems->pdata[0], position);
        most = MAX(most, decoded->recorded.count);
    }
    assert_true(most > 10);
}

TEST(corruption_never_crashes_or_disorders_time) {
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    size_t opened = 0, damaged = 0;
    for (int round = 0; round < 1500; round++) {
        g_autofree uint8_t *copy = g_memdup2(mock_buffer, mock_size);
        for (int flips = g_rand_int_range(random, 1, 20); flips--;)
            copy[g_rand_int_range(random, 8, (int)mock_size)] ^= 1
                                                                 << g_rand_int_range(random, 0, 8);
        g_autoptr(Decoded) decoded =
            decode_file(scratch_file("bad.bin", copy, (gssize)mock_size), mock_elf(), NULL);
        opened += decoded != NULL;
        damaged += decoded && decoded->catalog->is_damaged;
    }
    assert_true(opened > 750 && damaged > 300);
}

TEST(another_file_is_not_taken_for_the_elf) {
    const char *image = scratch_file("good.bin", mock_buffer, (gssize)mock_size);
    g_auto(Run) other = RUN_TOOL("report", image, "--elf", TOOL_PATH);
    assert_int_equal(other.status, 2);
    assert_contains(other.err, "another build");
    g_auto(Run) text = RUN_TOOL("report", image, "--elf", (SOURCE_DIR "/LICENSE"));
    assert_int_equal(text.status, 2);
    assert_contains(text.err, "not an ELF file");
}

TEST(kinds_from_a_later_version_are_skipped) {
    mock_start(1024, TKS_RING, 1000000);
    TKS_PUT_(123, 1, 2, 3, 4, 5, 6, 7, 8);
    TKS_SITE_(122, "future", 1);
    TKS_INSTANT("after");
    g_autoptr(Decoded) decoded = mock_decode();
    g_autofree char *listing = decoded_listing(decoded);
    assert_true(
        g_str_has_suffix(listing, "meta unknown kind kind=123\nmeta future\ninstant after\n"));
    assert_false(decoded->catalog->is_damaged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_buffer_is_found_anywhere_in_a_dump),
        cmocka_unit_test(cold_ram_is_refused),
        cmocka_unit_test(a_cut_copy_gives_its_whole_blocks_and_says_where_it_ends),
        cmocka_unit_test(corruption_never_crashes_or_disorders_time),
        cmocka_unit_test(another_file_is_not_taken_for_the_elf),
        cmocka_unit_test(kinds_from_a_later_version_are_skipped),
    };
    return cmocka_run_group_tests(tests, record_a_little_of_everything, NULL);
}
