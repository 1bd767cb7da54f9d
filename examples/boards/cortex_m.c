/* Start-up and the interrupt controller, for every Cortex-M board. */
#include "board.h"

#define ICSR BOARD_REGISTER(0xE000ED04U)
#define AIRCR BOARD_REGISTER(0xE000ED0CU)
#define CPACR BOARD_REGISTER(0xE000ED88U)
#define FIRST_IRQ 16U

extern char stack_top[];
void Reset_Handler(void);
void unexpected_exception(void);

void Reset_Handler(void) {
#ifdef __ARM_FP
    CPACR |= 0xFU << 20;
#endif
    board_run_main();
}

void unexpected_exception(void) {
    uint32_t number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    board_print("unexpected exception ");
    board_print_number(number);
    board_print("\n");
    board_exit(100);
}

#define HANDLER(name) void name(void) __attribute__((weak, alias("unexpected_exception")))
HANDLER(NMI_Handler);
HANDLER(HardFault_Handler);
HANDLER(SVC_Handler);
HANDLER(PendSV_Handler);
HANDLER(SysTick_Handler);
HANDLER(Timer0_Handler);
HANDLER(Timer1_Handler);
HANDLER(IRQ_Handler);

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[47])(void); /* from exception 1 */
} vectors = {stack_top,
             {Reset_Handler, NMI_Handler, [2 ... 9] = HardFault_Handler,
              SVC_Handler, [13] = PendSV_Handler, SysTick_Handler, [15 ... 22] = IRQ_Handler,
              Timer0_Handler, Timer1_Handler, [25 ... 46] = IRQ_Handler}};

void board_spin(uint32_t rounds) {
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(rounds)::"cc");
}

void board_start_tick(uint32_t period) {
    BOARD_REGISTER(0xE000E014U) = period - 1;
    BOARD_REGISTER(0xE000E018U) = 0;
    BOARD_REGISTER(0xE000E010U) = 7;
}

/* By whole words, which is all that a Cortex-M0 allows. */
void board_set_priority(unsigned number, uint8_t priority) {
    uintptr_t byte = number < FIRST_IRQ ? 0xE000ED14U + number : 0xE000E400U + number - FIRST_IRQ;
    unsigned shift = byte % 4 * 8;
    volatile uint32_t *word = &BOARD_REGISTER(byte - byte % 4);
    *word = (*word & ~(0xFFU << shift)) | (uint32_t)priority << shift;
}

void board_enable_interrupt(unsigned number) {
    BOARD_REGISTER(0xE000E100U) = 1U << (number - FIRST_IRQ);
}

void board_pend(unsigned number) {
    if (number >= FIRST_IRQ)
        BOARD_REGISTER(0xE000E200U) = 1U << (number - FIRST_IRQ);
    else
        ICSR = number == 2 ? 1U << 31 : 1U << 28;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

void board_warm_reset(void) {
    for (;;)
        AIRCR = 0x05FA0004;
}
