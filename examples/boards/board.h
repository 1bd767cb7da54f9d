/* Just enough support for QEMU's boards to run the examples, tests and benchmarks. A program
 * defines `int main(void)`, whose result is QEMU's exit status, and whichever handlers it needs. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BOARD_REGISTER(address) (*(volatile uint32_t *)(address))

/* The rate of the clock that the recorder uses on each board. */
#if defined(BOARD_MICROBIT)
#define BOARD_CLOCK_HZ 16000000
#elif defined(BOARD_MPS2_AN521)
#define BOARD_CLOCK_HZ 20000000
#elif defined(BOARD_RISCV_VIRT)
#define BOARD_CLOCK_HZ 1000000000 /* QEMU's mcycle counts emulated nanoseconds */
#else
#define BOARD_CLOCK_HZ 25000000
#endif

/* Every board, by semihosting. Files are on the host, relative to QEMU's working folder. */
void board_print(const char *text);
void board_print_number(uint32_t value);
void board_write_file(const char *name, const void *data, size_t size);
int board_create_file(const char *name);
void board_append(int file, const void *data, size_t size);
__attribute__((noreturn)) void board_exit(int status);

/* Runs exactly 2 * `rounds` instructions, plus the call. `rounds` is at least 1. */
void board_spin(uint32_t rounds);

/* Calls SysTick_Handler every `period` ticks; on RISC-V, ticks of the 10 MHz machine timer. */
void board_start_tick(uint32_t period);
void SysTick_Handler(void);

/* Every Cortex-M. `number` is the exception number: 16 + n for IRQ n. Priority 0 is the most
 * urgent. */
void board_set_priority(unsigned number, uint8_t priority);
void board_enable_interrupt(unsigned number);
void board_pend(unsigned number); /* an IRQ, NMI (2) or PendSV (14) */
__attribute__((noreturn)) void board_warm_reset(void);
void NMI_Handler(void);
void HardFault_Handler(void);
void SVC_Handler(void);
void PendSV_Handler(void);
void IRQ_Handler(void); /* every IRQ that has no handler of its own below */

/* mps2-an385, an386 and an500: two timers at 25 MHz, and UART 0. */
#define BOARD_TIMER_INTERRUPT(timer) (24U + (timer))
void board_start_timer(unsigned timer, uint32_t period, uint8_t priority);
void board_stop_timer(unsigned timer);
void board_acknowledge_timer(unsigned timer);
void Timer0_Handler(void);
void Timer1_Handler(void);
void board_uart_write(const void *data, size_t size);
bool board_uart_read(uint8_t *byte); /* false if nothing has arrived */

/* mps2-an521 and riscv-virt. */
void board_start_second_core(void (*entry)(void));

/* For the start-up code. */
__attribute__((noreturn)) void board_run_main(void);
int main(void);

#ifdef __cplusplus
}
#endif

#endif
