/* Start-up and the machine timer of QEMU's RISC-V virt board. */
#include "board.h"

#define SOFTWARE_INTERRUPT(hart) BOARD_REGISTER(0x2000000U + 4 * (hart))
#define TIME_COMPARE (*(volatile uint64_t *)0x2004000U)
#define TIME BOARD_REGISTER(0x200BFF8U)
#define MACHINE_TIMER_CAUSE 0x80000007U

/* Instructions for control registers, spelt so that -march need not list Zicsr. */
#define CSR_SET(number, bits) \
    __asm__ volatile(".insn i 0x73, 2, x0, %0, " #number ::"r"(bits) : "memory")
#define CSR_WRITE(number, value) __asm__ volatile(".insn i 0x73, 1, x0, %0, " #number ::"r"(value))
#define CSR_READ(number, value) __asm__ volatile(".insn i 0x73, 2, %0, x0, " #number : "=r"(value))

void board_start_hart(uint32_t hart);

/* Each hart takes 64 KB of stack. */
__asm__(".pushsection .vectors, \"ax\"\n"
        ".globl Reset_Handler\n"
        "Reset_Handler:\n"
        "la sp, stack_top\n"
        "slli t0, a0, 16\n"
        "sub sp, sp, t0\n"
        "j board_start_hart\n"
        ".popsection");

static void (*volatile second_entry)(void);
static uint32_t tick_period;

__attribute__((weak)) void SysTick_Handler(void) {
}

__attribute__((interrupt, aligned(4))) static void trap(void) {
    uint32_t cause;
    CSR_READ(0x342, cause);
    if (cause != MACHINE_TIMER_CAUSE) {
        board_print("unexpected trap\n");
        board_exit(100);
    }
    TIME_COMPARE += tick_period;
    SysTick_Handler();
}

__attribute__((used)) void board_start_hart(uint32_t hart) {
    CSR_WRITE(0x305, trap);
    if (hart == 0) {
        CSR_SET(0x300, 1U << 3); /* mstatus.MIE */
        board_run_main();
    }
    CSR_SET(0x304, 1U << 3); /* a software interrupt ends the wait, without being taken */
    while (!SOFTWARE_INTERRUPT(hart))
        __asm__ volatile("wfi");
    SOFTWARE_INTERRUPT(hart) = 0;
    second_entry();
}

void board_start_second_core(void (*entry)(void)) {
    second_entry = entry;
    __asm__ volatile("fence" ::: "memory");
    SOFTWARE_INTERRUPT(1) = 1;
}

void board_spin(uint32_t rounds) {
    __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(rounds));
}

void board_start_tick(uint32_t period) {
    tick_period = period;
    TIME_COMPARE = (uint64_t)TIME + period;
    CSR_SET(0x304, 1U << 7); /* mie.MTIE */
}
