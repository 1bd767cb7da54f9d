/* Constructed rusEFI buffers; no real one is public. rusEFI's own parser gives the times of the
 * first. */
#include "reading.h"

static char *names[2];
static ReadOptions options = {.format = "rusefi", .names = names, .clock_hz = 168000000};

static int write_header(G_GNUC_UNUSED void **state) {
    names[0] = (char *)scratch_file(
        "perf_trace.h",
        "enum\u00A0class PE : uint8_t {\r\n\t// enum_start_tag\r\n\tINVALID,\r\n"
        "\tISR, // a comment, with commas,\r\n\tContextSwitch,\r\n"
        "\tFast = 5, /* } */\r\n\tSlow,\r\n\tExecuteAll = 0xA\r\n};\r\n",
        -1);
    return 0;
}

TEST(threads_interrupts_and_spans_are_told_apart) {
    assert_story(hex_file("buffer", "05 00 F0 03 00 00 00 10  01 00 32 00 A8 00 00 10 "
                                    "0A 00 32 00 FC 00 00 10  0A 01 32 00 48 03 00 10 "
                                    "01 01 32 00 F0 03 00 10  02 03 F0 03 90 06 00 10 "
                                    "05 01 F0 03 20 0D 00 10  00 00 00 00 00 00 00 00"),
                 &options,
                 "0 switch thread 3 *\n0 begin Fast\n1000 isr_enter IRQ 50\n1500 begin ExecuteAll\n"
                 "5000 end ExecuteAll\n6000 isr_exit\n10000 instant ContextSwitch (global)\n"
                 "20000 end Fast\n");
}

TEST(the_clock_may_wrap_and_an_entry_may_be_late) {
    const char *path = hex_file("buffer", "06 00 F0 01 58 FF FF FF  01 00 FF 00 A8 00 00 00 "
                                          "01 01 FF 00 50 01 00 00  06 01 F0 01 00 00 00 00 "
                                          "07 03 F0 02 F8 01 00 00  05 00 F0 01 00 00 00 C0  05");
    assert_story(path, &options,
                 "0 switch thread 1 *\n0 begin Slow\n1000 end Slow\n2000 isr_enter SysTick\n"
                 "3000 isr_exit\n4000 switch thread 2 *\n4000 instant event 7 (global)\n");
    assert_problem(path, &options, "byte 40: the rest is left over");
    assert_problem(path, &options, "byte 48: the last entry is cut short");
}

TEST(the_older_and_newer_layouts_are_recognised) {
    assert_story(hex_file("older", "05 00 09 00 A8 00 00 00  01 00 00 0F 50 01 00 00"), &options,
                 "0 switch threads *\n0 begin Fast data=9\n1000 isr_enter SysTick\n");
    assert_story(
        hex_file("newer",
                 "05 00 00 02 00 00 00 00  06 00 00 00 07 00 00 00  06 01 00 00 09 00 00 00"),
        &(ReadOptions){.format = "rusefi", .names = names},
        "0 switch thread 2 *\n0 begin Fast\n7 isr_enter IRQ 0 *\n7 begin Slow\n9 end Slow\n9 "
        "isr_exit *\n");
}

TEST(what_is_missing_is_asked_for) {
    const char *path = hex_file("buffer", "05 00 F0 03 00 00 00 10");
    assert_refused(path, NULL, "--from");
    assert_refused(path, &(ReadOptions){.format = "rusefi"}, "--clock 168MHz");
    char *wrong[] = {(char *)scratch_file("other.h", "enum Other { A };", -1), NULL};
    assert_refused(path, &(ReadOptions){.format = "rusefi", .names = wrong}, "no 'enum class PE'");
    scratch_file("other.h", "enum class PE { A\n B, C };", -1);
    assert_refused(path, &(ReadOptions){.format = "rusefi", .names = wrong}, "is a comma missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_interrupts_and_spans_are_told_apart),
        cmocka_unit_test(the_clock_may_wrap_and_an_entry_may_be_late),
        cmocka_unit_test(the_older_and_newer_layouts_are_recognised),
        cmocka_unit_test(what_is_missing_is_asked_for),
    };
    return cmocka_run_group_tests(tests, write_header, NULL);
}
