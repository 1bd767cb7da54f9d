/* Logs formatted on the host, against the C library's printf. */
#include "support/test.h"
#include "trace/args.h"
#include "trace/log_text.h"

#include <stdio.h>

static void assert_log(const char *format, Arg arg, const char *expected) {
    g_autoptr(GByteArray) args = g_byte_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    args_reset(args);
    if (arg.type == ARG_TEXT)
        args_add_text(args, "", arg.text, -1);
    else
        args_add_integer(args, "", arg.type, arg.value);
    assert_true(args_valid(args->data, args->len));
    assert_false(args_valid(args->data, args->len - 1));
    log_append_text(text, format, args->data);
    assert_string_equal(text->str, expected);
}

#define AS_PRINTF(format, kind, member, given)                                  \
    do {                                                                        \
        char expected[100];                                                     \
        snprintf(expected, sizeof expected, format, given);                     \
        assert_log(format, (Arg){.type = (kind), .member = (given)}, expected); \
    } while (0)

TEST(conversions_agree_with_printf) {
    AS_PRINTF("%d%%", ARG_INT, value, -5);
    AS_PRINTF("%u", ARG_INT, value, -5);
    AS_PRINTF("[%+06d]", ARG_INT, value, 42);
    AS_PRINTF("%#-10X|", ARG_UINT, value, 0xBEEFU);
    AS_PRINTF("%hhd", ARG_INT, value, (signed char)-3);
    AS_PRINTF("%.5o", ARG_UINT, value, 8U);
    AS_PRINTF("%lld", ARG_INT, value, (long long)INT64_MIN);
    AS_PRINTF("%3c", ARG_INT, value, 'x');
    AS_PRINTF("%8.2f", ARG_REAL, real, -3.14159);
    AS_PRINTF("%G", ARG_REAL, real, 1e-20);
    AS_PRINTF("%-6.3s|", ARG_TEXT, text, "abcdef");
}

TEST(numbers_round_and_pad_as_printf_has_it) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        int whole = (int)g_rand_int(random) >> i % 32;
        /* Exact halves, and decimal ones that are only near. */
        double real = whole / (i % 3 == 0 ? 1024.0 : i % 3 == 1 ? 2000.0 : 1e7);
        AS_PRINTF("%f", ARG_REAL, real, real);
        AS_PRINTF("%.0f", ARG_REAL, real, real);
        AS_PRINTF("%09.3f", ARG_REAL, real, real);
        AS_PRINTF("%14.9f", ARG_REAL, real, real);
        AS_PRINTF("%06d", ARG_INT, value, whole);
        AS_PRINTF("%08X", ARG_INT, value, whole);
        AS_PRINTF("%3x", ARG_INT, value, whole);
    }
    AS_PRINTF("%.1f", ARG_REAL, real, -0.0);
    AS_PRINTF("%05f", ARG_REAL, real, 1e30);
}

TEST(a_format_that_does_not_fit_its_arguments_is_harmless) {
    assert_log("%s", (Arg){ARG_UINT, .value = 0x20000000}, "0x20000000");
    assert_log("%d", (Arg){ARG_TEXT, .text = "text"}, "text");
    assert_log("%n %d %d %", (Arg){ARG_INT, .value = 1}, "%n 1 %d %");
    assert_log("%.1s", (Arg){ARG_TEXT, .text = "é"}, "\xEF\xBF\xBD");
    g_autofree char *widest = g_strdup_printf("%1024d", 1);
    assert_log("%99999999999999999999d", (Arg){ARG_INT, .value = 1}, widest);
}

TEST(arguments_may_be_chosen_by_their_place) {
    g_autoptr(GByteArray) args = g_byte_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    args_reset(args);
    args_add_integer(args, "", ARG_INT, 1234);
    args_add_text(args, "", "two", -1);
    log_append_text(text, "%2$s %1$'6d %3$d", args->data);
    assert_string_equal(text->str, "two   1234 %3$d");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conversions_agree_with_printf),
        cmocka_unit_test(numbers_round_and_pad_as_printf_has_it),
        cmocka_unit_test(a_format_that_does_not_fit_its_arguments_is_harmless),
        cmocka_unit_test(arguments_may_be_chosen_by_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
