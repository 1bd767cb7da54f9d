/* The drop-in, built by the cross compilers and run on QEMU's boards. */
#include "firmware/decoded.h"
#include "support/qemu.h"

#include <stdlib.h>

#define MPS2 "mps2-an385"
#define INSTRUCTION_NS 128
#define MPS2_TICK_NS 40

typedef struct {
    const char *image, *board;
} Target;

static Decoded *decode_trace(const char *image) {
    g_autoptr(GError) error = NULL;
    Decoded *decoded = decode_file(scratch_path("trace.bin"), firmware_path(image), &error);
    assert_no_error(error);
    return decoded;
}

static Decoded *run_and_decode(const Target *target) {
    g_free(qemu_run(target->board, target->image));
    return decode_trace(target->image);
}

static void port_keeps_time(void **state) {
    const Target *target = *state;
    g_autoptr(Decoded) decoded = run_and_decode(target);
    assert_int_equal(decoded->catalog->problem_count, 0);
    int64_t last_tick = 0, due = 0, begin = 0;
    size_t spans = 0;
    for (const Event *event = decoded->recorded.events;
         event < decoded->recorded.events + decoded->recorded.count; event++) {
        /* The recorder can hold a tick off, or stamp it late, but the error must not add up. */
        if (event->kind == EVENT_ISR_ENTER) {
            due = due ? due + 1000000 : event->time;
            assert_in_range(llabs(event->time - due), 0, 300 * INSTRUCTION_NS);
        }
        if (event->kind == EVENT_SPAN_END && begin > last_tick && spans++)
            assert_in_range(event->time - begin, 2000 * INSTRUCTION_NS, 2400 * INSTRUCTION_NS);
        last_tick = event->kind == EVENT_ISR_ENTER ? event->time : last_tick;
        begin = event->kind == EVENT_SPAN_BEGIN ? event->time : begin;
    }
    assert_int_equal(decoded_count(decoded, EVENT_SPAN_BEGIN, "work"), 100);
    assert_in_range(decoded_count(decoded, EVENT_INSTANT, "tick"), 25, 28);
    assert_true(spans > 70);
}

/* QEMU's cycle counter reads 0. */
TEST(the_self_test_finds_a_clock_that_does_not_run) {
    g_autoptr(GStrvBuilder) command = qemu_command(MPS2, "port-no-clock");
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(Run) run = run_program((const char *const *)words);
    assert_contains(run.err, "the clock does not run");
}

static bool flash_contains(const char *image, const char *text) {
    const char *objcopy =
        strstr(image, "rv32") ? "riscv64-unknown-elf-objcopy" : "arm-none-eabi-objcopy";
    g_auto(Run) run = RUN(objcopy, "-O", "binary", firmware_path(image), scratch_path("flash.bin"));
    assert_int_equal(run.status, 0);
    g_autofree char *flash = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(scratch_path("flash.bin"), &flash, &size, NULL));
    return memmem(flash, size, text, strlen(text)) != NULL;
}

static void sites_survive_the_toolchain(void **state) {
    const Target *target = *state;
    g_autoptr(Decoded) decoded = run_and_decode(target);
    g_autofree char *listing = decoded_listing(decoded);
    assert_string_equal(listing, "restated switch main\n"
                                 "begin first\nbegin inline\nend\ncounter template 1\ngauge "
                                 "template 2.5\ninstant member\nend\n"
                                 "meta category radio=0\n"
                                 "begin inline\nend\ncounter template -3\nlog info lambda text\n"
                                 "log info C++ 0x10 bytes\n"
                                 "log info 100% \"ffffffff\" {-2|1099511627776}\t0.5 0x1234\n"
                                 "log info C 0x10 bytes\n"
                                 "instant sample channel=0\ninstant sample channel=1\n");
    const Label *first = &decoded->catalog->labels[decoded->recorded.events[0].id];
    assert_true(g_str_has_suffix(first->file, "sites_first.cpp"));
    assert_int_equal(first->line, 5);
    assert_int_equal(flash_contains(target->image, "lambda %s"),
                     !g_str_has_suffix(target->image, "-elf"));

    if (strstr(target->image, "clang")) /* GCC may pool a file's strings in one section */
        assert_false(flash_contains(target->image, "never called"));

    g_autoptr(GError) error = NULL;
    assert_null(decode_file(scratch_path("trace.bin"), firmware_path("preempt"), &error));
    assert_contains(error->message, "another build");
}

/* Each log carries its count and the clock's reading a little before it was stamped. */
static void an_interrupt_at_every_instruction_harms_nothing(void **state) {
    const Target *target = *state;
    g_autofree char *output = qemu_run(MPS2, target->image);
    const int64_t rounds = g_ascii_strtoll(strstr(output, "rounds ") + 7, NULL, 10);
    g_autoptr(Decoded) decoded = decode_trace(target->image);
    int64_t last_count[2] = {0}, logs[2] = {0}, handler_first = 0;
    for (const Event *event = decoded->recorded.events;
         event < decoded->recorded.events + decoded->recorded.count; event++) {
        if (event->kind != EVENT_LOG)
            continue;
        bool is_handler = g_str_has_prefix(decoded_name(decoded, event), "handler");
        Arg count = {0}, clock = {0};
        ArgCursor cursor = args_first(event->args);
        assert_true(args_next(&cursor, &count) && args_next(&cursor, &clock));
        assert_true(count.value > last_count[is_handler]);
        assert_in_range(event->time - clock.value * MPS2_TICK_NS, 1, 2000 * INSTRUCTION_NS);
        handler_first += is_handler && count.value > last_count[0];
        last_count[is_handler] = count.value;
        logs[is_handler]++;
    }
    assert_int_equal(logs[0], rounds);
    assert_int_equal(logs[1] + decoded->lost, rounds);
    assert_int_equal(decoded->lost > 0, g_str_has_suffix(target->image, "nmi"));
    assert_in_range(handler_first, 100, rounds - 100);
    assert_false(decoded->catalog->is_damaged);
}

static void unprivileged_code_is_counted_and_a_fault_is_recorded(void **state) {
    g_autoptr(Decoded) decoded = run_and_decode(*state);
    g_autofree char *listing = decoded_listing(decoded);
    assert_string_equal(listing, "restated switch main\ninstant privileged\ninstant "
                                 "masked\ninstant system call\nlog error fault handler\nlost 3\n");
    assert_contains(decoded->catalog->problems->pdata[0], "unprivileged");
}

TEST(an_nmi_inside_the_recorder_is_counted_on_rv32) {
    g_autoptr(Decoded) decoded = run_and_decode(&(Target){"reentry", "riscv-virt"});
    assert_int_equal(decoded->lost, 6);
    assert_int_equal(decoded->recorded.count, 3);
    assert_int_equal(decoded_count(decoded, EVENT_INSTANT, "masked"), 1);
}

static void assert_sleeps_last(Target target, int64_t ns) {
    g_free(qemu_run(target.board, target.image));
    g_autoptr(Json) report =
        TOOL_JSON("report", scratch_path("trace.bin"), "--elf", firmware_path(target.image));
    Json *span = json_named(report, "spans", "three ticks");
    assert_int_equal(json_int(span, "count"), 3);
    assert_in_range(json_int(span, "min_ns"), ns - 1000 * INSTRUCTION_NS, ns);
    assert_in_range(json_int(span, "max_ns"), ns - 1000 * INSTRUCTION_NS, ns);
}

TEST(rv32_is_exact_through_any_silence) {
    assert_sleeps_last((Target){"asleep-rv32", "riscv-virt"}, 3 * INT64_C(4295017300));
}

TEST(systick_is_exact_if_its_handler_keeps_time_and_else_flagged) {
    assert_sleeps_last((Target){"asleep-systick-kept", "microbit"}, 3000000);
    g_autoptr(Decoded) decoded = run_and_decode(&(Target){"asleep-systick", "microbit"});
    assert_int_equal(decoded->gaps[LOSS_CLOCK], 3);
    assert_int_equal(decoded->recorded.count, 12);
    assert_contains(decoded->catalog->problems->pdata[0], "in its handler");
}

TEST(firmware_with_no_sites_takes_only_its_own_elf) {
    static const char *const images[] = {"no-sites", "no-sites-section"};
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        decoded_free(run_and_decode(&(Target){images[i], MPS2}));
        const char *const others[] = {firmware_path(images[!i]), TOOL_PATH};
        for (size_t other = 0; other < G_N_ELEMENTS(others); other++) {
            g_autoptr(GError) error = NULL;
            assert_null(decode_file(scratch_path("trace.bin"), others[other], &error));
            assert_contains(error->message, "another build");
        }
    }
}

static void two_cores_record_at_once(void **state) {
    g_autoptr(Decoded) decoded = run_and_decode(*state);
    size_t spans[3] = {0}, sent = 0, received = 0;
    for (const Event *event = decoded->recorded.events;
         event < decoded->recorded.events + decoded->recorded.count; event++) {
        spans[event->lane] += event->kind == EVENT_SPAN_END;
        sent += g_str_equal(decoded_name(decoded, event), "sync send");
        received += g_str_equal(decoded_name(decoded, event), "sync receive");
        assert_in_range(sent - received, 0, 1);
    }
    assert_int_equal(spans[1], 2000);
    assert_int_equal(spans[2], 2000);
    assert_int_equal(received, 40);
    assert_contains(catalog_fact(decoded->catalog, "clock of core 1"), "error at most");
}

#define ON(test, image, board)                         \
    {                                                  \
#test " " image, test, NULL, NULL, &(Target) { \
            image, board                               \
        }                                              \
    }
#define PORT(board) ON(port_keeps_time, "port-" board, board)
#define SITES(variant, board) ON(sites_survive_the_toolchain, "sites-" variant, board)
#define PREEMPT(image) ON(an_interrupt_at_every_instruction_harms_nothing, image, MPS2)

int main(void) {
    const struct CMUnitTest tests[] = {
        PORT(MPS2),
        PORT("mps2-an386"),
        PORT("mps2-an500"),
        PORT("mps2-an521"),
        PORT("microbit"),
        PORT("riscv-virt"),
        ON(port_keeps_time, "port-systick", MPS2),
        ON(port_keeps_time, "port-template", MPS2),
        cmocka_unit_test(the_self_test_finds_a_clock_that_does_not_run),
        SITES("gcc-O0", MPS2),
        SITES("gcc-lto", MPS2),
        SITES("gcc-elf", MPS2),
        SITES("gcc-section", MPS2),
        SITES("clang", MPS2),
        SITES("clang-lto", MPS2),
        SITES("clang-elf", MPS2),
        SITES("m0", "microbit"),
        SITES("m0-clang", "microbit"),
        SITES("rv32", "riscv-virt"),
        SITES("rv32-elf", "riscv-virt"),
        SITES("rv32-clang", "riscv-virt"),
        PREEMPT("preempt"),
        PREEMPT("preempt-inline"),
        PREEMPT("preempt-m0"),
        PREEMPT("preempt-nmi"),
        ON(unprivileged_code_is_counted_and_a_fault_is_recorded, "unsafe", MPS2),
        ON(unprivileged_code_is_counted_and_a_fault_is_recorded, "unsafe-mapped-clock", MPS2),
        cmocka_unit_test(an_nmi_inside_the_recorder_is_counted_on_rv32),
        cmocka_unit_test(rv32_is_exact_through_any_silence),
        cmocka_unit_test(systick_is_exact_if_its_handler_keeps_time_and_else_flagged),
        cmocka_unit_test(firmware_with_no_sites_takes_only_its_own_elf),
        ON(two_cores_record_at_once, "two-cores-m33", "mps2-an521"),
        ON(two_cores_record_at_once, "two-cores-rv32", "riscv-virt"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
