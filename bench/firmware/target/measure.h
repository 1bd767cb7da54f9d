/* Counts instructions under QEMU, where each takes exactly 128 ns of emulated time. */
#ifndef MEASURE_H
#define MEASURE_H

#include <board.h>

#define ROUNDS 4000
#define SPIN_ROUNDS 15 /* about 100 ticks of the 25 MHz clock between events */

/* Two events, each followed by other work. A function of its own, so that the compiler cannot
 * hoist any part of a call site out of the measuring loop. */
#define PAIR(name, first, second)                                \
    __attribute__((noinline)) static void name(uint32_t value) { \
        __asm__ volatile("" : "+r"(value));                      \
        first;                                                   \
        board_spin(SPIN_ROUNDS);                                 \
        second;                                                  \
        board_spin(SPIN_ROUNDS);                                 \
        __asm__ volatile("" ::"r"(value));                       \
    }

PAIR(nothing, (void)0, (void)0)

static uint32_t elapsed_ns(void (*pair)(uint32_t)) {
    uint32_t before, after;
#ifdef __riscv
#define READ_NS(ns) __asm__ volatile(".insn i 0x73, 2, %0, x0, -1280" : "=r"(ns))
#else
#define READ_NS(ns) ((ns) = BOARD_REGISTER(0x40028018) * 40)
#endif
    __asm__ volatile("" : "+r"(pair));
    READ_NS(before);
    for (uint32_t round = 0; round < ROUNDS; round++)
        pair(round % 8);
    READ_NS(after);
    return after - before;
}

static void print_figure(const char *name, const char *unit, uint32_t hundredths) {
    board_print(name);
    board_print(unit);
    board_print_number(hundredths);
    board_print("\n");
}

static void print_instructions(const char *name, void (*pair)(uint32_t)) {
    uint32_t ns = elapsed_ns(pair) - elapsed_ns(nothing);
    print_figure(name, " instructions=", ns / (128 * 2 * ROUNDS / 100));
}

#endif
