/* Masking, the context switch and the tick. */
#include "board.h"
#include "inner.h"

#define ICSR BOARD_REGISTER(0xE000ED04U)
#define SYSTICK_RELOAD BOARD_REGISTER(0xE000E014U)
#define SYSTICK_VALUE BOARD_REGISTER(0xE000E018U)
#define TICK_PERIOD (BOARD_CLOCK_HZ / KERNEL_TICK_HZ)

enum {
    PENDSV = 14,
    SYSTICK = 15,
    SYSTICK_IS_PENDING = 1 << 26,
    PENDSV_IS_PENDING = 1 << 28,
    LEAST_URGENT = 0xFF
};

uint32_t kernel_mask(void) {
    uint32_t key;
    __asm__ volatile("mrs %0, basepri\n msr basepri, %1\n isb"
                     : "=&r"(key)
                     : "r"(KERNEL_INTERRUPT_PRIORITY)
                     : "memory");
    return key;
}

void kernel_unmask(uint32_t key) {
    __asm__ volatile("msr basepri, %0\n isb" ::"r"(key) : "memory");
}

void kernel_yield(void) {
    board_pend(PENDSV);
}

static bool kernel_switch_is_due(void) {
    return ICSR & PENDSV_IS_PENDING;
}

void kernel_yield_from_isr(void) {
    if (kernel_switch_is_due()) /* NOLINT(bugprone-branch-clone): the adapter treats them alike */
        traceISR_EXIT_TO_SCHEDULER();
    else
        traceISR_EXIT();
}

void SysTick_Handler(void) {
    MASKED();
    traceISR_ENTER();
    xTaskIncrementTick();
    kernel_yield_from_isr();
}

/* r4 to r11, then what the processor stacks: r0 to r3, r12, lr, pc and the status. */
uint32_t *kernel_first_frame(uint32_t *top, void (*entry)(void), void (*on_return)(void)) {
    const uint32_t thumb_state = 1U << 24;
    top[-1] = thumb_state;
    top[-2] = (uintptr_t)entry & ~1U;
    top[-3] = (uintptr_t)on_return;
    return top - 16;
}

#define RESUME_CURRENT_TASK                                               \
    "ldr r0, =pxCurrentTCB\n ldr r0, [r0]\n ldr r0, [r0]\n"               \
    "ldmia r0!, {r4-r11}\n msr psp, r0\n movs r0, #0\n msr basepri, r0\n" \
    "mvn lr, #2\n bx lr\n .ltorg"

__attribute__((naked)) void PendSV_Handler(void) {
    __asm__ volatile("mrs r0, psp\n stmdb r0!, {r4-r11}\n"
                     "ldr r1, =pxCurrentTCB\n ldr r1, [r1]\n str r0, [r1]\n"
                     "bl kernel_mask\n bl kernel_choose\n" RESUME_CURRENT_TASK);
}

__attribute__((naked)) void SVC_Handler(void) {
    __asm__ volatile(RESUME_CURRENT_TASK);
}

void kernel_run_first_task(void) {
    board_set_priority(PENDSV, LEAST_URGENT);
    board_set_priority(SYSTICK, LEAST_URGENT);
    board_start_tick(TICK_PERIOD);
    __asm__ volatile("svc 0");
    __builtin_unreachable();
}

/* The next period is `first`, and those after it are a tick. */
static void restart_tick(uint32_t first) {
    SYSTICK_RELOAD = first;
    SYSTICK_VALUE = 0;
    while (!SYSTICK_VALUE) {
    }
    SYSTICK_RELOAD = TICK_PERIOD - 1;
}

uint32_t kernel_sleep(uint32_t ticks) {
    const uint32_t most = 0xFFFFFF / TICK_PERIOD;
    uint32_t skipped = (ticks < most ? ticks : most) - 1;
    __asm__ volatile("cpsid i" ::: "memory");
    if (ICSR & (SYSTICK_IS_PENDING | PENDSV_IS_PENDING)) {
        skipped = 0;
    } else {
        restart_tick(SYSTICK_VALUE + skipped * TICK_PERIOD);
        __asm__ volatile("wfi");
        uint32_t left = SYSTICK_VALUE;
        if (!(ICSR & SYSTICK_IS_PENDING)) {
            skipped -= left / TICK_PERIOD;
            restart_tick(left % TICK_PERIOD + 2);
        }
    }
    __asm__ volatile("cpsie i\n isb" ::: "memory");
    return skipped;
}
