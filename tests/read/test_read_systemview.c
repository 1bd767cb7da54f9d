/* SystemView packets that the corpus lacks. The bytes of the first test are what SEGGER's V3.60
 * recorder writes. */
#include "reading.h"

#define SYNC "00 00 00 00 00 00 00 00 00 00 0A 05 "
/* 1 GHz, RAM at 0x20000000, ids shifted by 2. */
#define START SYNC "18 0C 80 94 EB DC 03 01 80 80 80 80 02 02 00 "
#define FREERTOS "0E 0A 4F 3D 46 72 65 65 52 54 4F 53 00 "
/* Task 1 is "lo" with priority 1, and task 2 is "hi" with priority 5. */
#define TASKS "09 01 01 02 6C 6F 00 09 02 05 02 68 69 00 "

static void assert_packets(const char *hex, const ReadOptions *options, const char *story) {
    assert_story(hex_file("packets", hex), options, story);
}

TEST(each_kind_of_packet_becomes_its_event) {
    assert_packets(
        START "09 80 02 03 03 6C 65 64 07  15 80 02 80 A0 80 80 02 80 04 00 00 "
              "04 80 02 AC 02  07 80 02 04 14  02 25 64  03 09  28 00 01 "
              "81 04 03 07 C8 01 02  1C 06 28 FF FF FF FF 0F 03 "
              "1A 0C 04 76 3D 25 64 01 01 FE FF FF FF 0F 04  1A 07 04 76 3D 46 46 00 00 04 "
              "1F 02 00 05 01  1F 05 01 05 02 72 78 01  1F 07 02 40 80 10 80 08 08 01 "
              "1F 05 03 40 82 10 07 01  1F 04 05 40 82 10 01  1F 05 06 02 01 56 02 01 "
              "17 02 80 80 80 FE 03 01  0F 05 01  10 05 01  13 80 04 01  14 01 "
              "19 04 80 04 01 71 06  15 80 02 00 80 04 30 00  1E 01 07 00  1D 02 80 02 01  0B 02",
        NULL,
        "307 switch led\n327 block led 4\n427 isr_enter ISR 37\n436 isr_exit\n"
        "437 begin event 40\n439 instant event 513 arg0=7 arg1=200\n"
        "442 end event 40 result=-1\n446 log v=-2 (warning)\n450 log v=FF\n451 instant rx\n"
        "454 alloc heap 0x20000100 536879112 <28>\n455 free heap 0x20000100 536879112\n"
        "457 gauge V 1.5\n458 begin rx\n459 end rx\n460 begin q\n461 end q\n"
        "467 stack led 48 <512>\n468 exit led\n");
}

/* Channel 2 is signed, with an offset of -40 and a scale of 0.1. Channel 3 has only an offset. */
TEST(samples_are_scaled_and_offset_as_registered) {
    assert_packets(START "1F 11 06 02 01 54 01 D8 FF FF FF 0F 00 00 CD 99 B3 EE 03 00 "
                         "1F 06 06 03 01 4E 00 07 00  17 02 8F 05 01  17 03 05 01",
                   NULL, "1 gauge T 25.5\n2 counter N 12\n");
}

TEST(a_call_keeps_all_its_arguments) {
    g_autoptr(GString) hex = g_string_new(START "28 28");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(hex, " %02X", i);
    g_autoptr(Trace) trace = OPEN(NULL, hex_file("packets", g_string_append(hex, " 01")->str));
    g_autofree char *story = story_of(trace);
    assert_contains(story, "arg38=38 arg39=39\n");
}

TEST(a_packet_that_repeats_follows_new_names_and_tasks) {
    assert_packets(START "1F 04 01 05 01 61 00  0F 05 01  0F 05 01  1F 04 01 05 01 62 00  0F 05 01 "
                         "09 01 01 02 6C 6F 00  04 01 01  04 01 01  08 01 00  04 01 01",
                   NULL,
                   "1 begin a\n2 begin a\n3 begin b\n4 switch lo\n5 switch lo\n"
                   "5 create task 0x20000004\n6 switch task 0x20000004\n");
}

TEST(overflow_counts_run_on_and_gaps_start_at_the_last_packet) {
    assert_packets(START "11 0A  01 02 28 11 00  01 03 1E 11 00  0B 01"
                         " " SYNC "11 00",
                   NULL,
                   "10 switch idle\n10 lost 3\n50 switch idle\n50 lost 2\n80 switch idle\n"
                   "81 lost (not kept)\n86 switch idle\n");
}

TEST(a_percent_sign_takes_no_argument) {
    assert_packets(START "1A 0C 06 35 25 25 20 25 75 00 03 09 55 55 01  1A 06 03 35 25 64 42 00 01",
                   NULL, "1 log 5% 9\n2 log 5%d (error)\n");
}

TEST(long_texts_are_read_in_either_byte_order) {
    for (int is_newer = 0; is_newer < 2; is_newer++) {
        g_autoptr(GString) hex = g_string_new(START "09 01 01 FF ");
        g_string_append(hex, is_newer ? "01 2C" : "2C 01");
        for (int i = 0; i < 300; i++)
            g_string_append(hex, " 61");
        g_string_append(hex, " 00  09 02 01 FF 00 01 62 00  04 01 01  04 02 01");
        g_autofree char *name = g_strnfill(300, 'a');
        g_autofree char *story = g_strdup_printf("1 switch %s\n2 switch b\n", name);
        assert_packets(hex->str, NULL, story);
    }
}

TEST(an_id_that_is_used_again_is_another_task) {
    assert_packets(START
                   "08 01 01 09 01 01 01 61 00  1D 01 01 01  08 01 01 09 01 01 01 62 00  04 01 01",
                   NULL, "1 create a\n2 exit a\n3 create b\n4 switch b\n");
}

TEST(inheritance_shows_the_mutex_that_a_task_blocks_on) {
    g_autoptr(Trace) trace =
        OPEN(NULL, hex_file("inversion", START FREERTOS TASKS
                            "04 01 01  5C 04 09 00 00 00 01  04 02 01  49 05 84 80 80 80 02 01 "
                            "07 02 1B 01  04 01 01  5A 01 09 01  4A 05 84 80 80 80 02 01  06 02 01 "
                            "04 02 01  5C 04 09 00 00 00 01  23 01 05 01  07 02 04 01 "
                            "04 01 01  5C 04 09 00 00 00 01"));
    g_autofree char *story = story_of(trace);
    assert_contains(story, "4 priority lo (inherited) 5 *\n4 get 0x20000024 <lo> *\n"
                           "5 block hi (object) 27 <0x20000024>\n");
    assert_contains(story, "8 priority lo 1 *\n");
    assert_contains(story, "13 block hi (sleep) 4\n");
    assert_contains(story, "15 fail 0x20000024 *\n");
    assert_int_equal(trace->catalog->objects[1].kind, OBJECT_MUTEX);
}

TEST(calls_that_record_their_return_take_effect_then) {
    assert_packets(START FREERTOS TASKS
                   "04 02 01  98 01 03 01 00 01 01  1C 03 98 01 09 01 "
                   "A5 01 02 09 05 01  07 02 04 01  04 02 01  1C 03 A5 01 00 01",
                   NULL,
                   "1 switch hi\n2 begin xQueueGenericCreate arg0=1 arg1=0 arg2=1\n"
                   "3 end xQueueGenericCreate result=9\n4 begin xQueueSemaphoreTake arg0=9 arg1=5\n"
                   "5 block hi (object) 4 <0x20000024>\n6 switch hi\n"
                   "7 end xQueueSemaphoreTake result=0\n7 fail 0x20000024 *\n");
}

TEST(modules_and_description_files_name_calls) {
    char *names[] = {
        (char *)scratch_file("SYSVIEW_Os.txt",
                             "\xEF\xBB\xBF# An OS\r\noption ReversePriority\r\n"
                             "NamedType TimeOut *=\"%u ticks\" -1=FOREVER\r\n"
                             "TaskState 0x0F 2=Waiting here, 4=New\r\nNonsense\r\n"
                             "  40\twait  task=%t, for=%TimeOut what=%s | Returns %u\r\n",
                             -1),
        NULL};
    ReadOptions options = {.names = names};
    assert_packets(
        START TASKS
        "28 08 02 FF FF FF FF 0F 01 78 01  07 02 12 01 "
        "16 00 80 04 15 4D 3D 52 2C 20 31 20 52 78 20 61 3D 25 75 2C 20 62 3D 25 64 20 00 "
        "81 04 06 07 FE FF FF FF 0F 01",
        &options,
        "1 instant wait (call) task=hi for=FOREVER what=x\n"
        "2 block hi 18 state=Waiting here\n3 instant Rx a=7 b=-2\n");
    names[0] = (char *)scratch_file("other.txt", "hello\n", -1);
    assert_refused(hex_file("start", START), &options, "not a SystemView description");
}

TEST(a_message_left_in_the_firmware_is_read_from_it) {
    const char *source = scratch_file("formats.c",
                                      "__attribute__((section(\".sv-data\"), used))\n"
                                      "static const char formats[] = \"x\\0%s=%d\";\n",
                                      -1);
    g_auto(Run) run = RUN("cc", "-c", source, "-o", scratch_path("formats.o"));
    assert_int_equal(run.status, 0);
    const char *path = hex_file("elf", START "1F 06 07 02 01 2A 01 6B 01");
    assert_story(path, &(ReadOptions){.elf = (char *)scratch_path("formats.o")},
                 "1 log k=42 (warning)\n");
    assert_problem(path, NULL, "name it with --elf");
}

TEST(a_ring_is_found_and_unwound_in_a_dump_of_ram) {
    g_autofree char *stream = NULL;
    gsize size = 0;
    assert_true(
        g_file_get_contents(hex_file("stream", START "02 0F 01 03 01"), &stream, &size, NULL));
    uint8_t ram[2048];
    memset(ram, 0x11, sizeof ram);
    const uint32_t start = 40, counts[] = {2, 2}, unused[6] = {0};
    const uint32_t channel[6] = {0x08000100, 0x20000400, 64, (start + (uint32_t)size) % 64,
                                 start,      0};
    memcpy(mempcpy(mempcpy(mempcpy(ram + 100, "SEGGER RTT\0\0\0\0\0", 16), counts, 8), unused, 24),
           channel, 24);
    for (size_t i = 0; i < size; i++)
        ram[0x400 + (start + i) % 64] = (uint8_t)stream[i];
    assert_story(scratch_file("ram", ram, sizeof ram), NULL, "1 isr_enter ISR 15\n2 isr_exit\n");
}

TEST(damage_costs_only_what_comes_before_the_next_sync) {
    const char *path = hex_file("damaged", START "11 01  FF FF FF FF FF FF 12 " START "02 0F 01");
    assert_story(path, NULL, "1 switch idle\n1 lost (damaged)\n7 isr_enter ISR 15\n");
    assert_problem(path, NULL, "byte 29: not a SystemView packet");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_packet_becomes_its_event),
        cmocka_unit_test(samples_are_scaled_and_offset_as_registered),
        cmocka_unit_test(a_call_keeps_all_its_arguments),
        cmocka_unit_test(a_packet_that_repeats_follows_new_names_and_tasks),
        cmocka_unit_test(overflow_counts_run_on_and_gaps_start_at_the_last_packet),
        cmocka_unit_test(a_percent_sign_takes_no_argument),
        cmocka_unit_test(long_texts_are_read_in_either_byte_order),
        cmocka_unit_test(an_id_that_is_used_again_is_another_task),
        cmocka_unit_test(inheritance_shows_the_mutex_that_a_task_blocks_on),
        cmocka_unit_test(calls_that_record_their_return_take_effect_then),
        cmocka_unit_test(modules_and_description_files_name_calls),
        cmocka_unit_test(a_message_left_in_the_firmware_is_read_from_it),
        cmocka_unit_test(a_ring_is_found_and_unwound_in_a_dump_of_ram),
        cmocka_unit_test(damage_costs_only_what_comes_before_the_next_sync),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
