/* A processor port, to copy and fill in. Name the copy with -DTKS_PROCESSOR_HEADER='"my_cpu.h"',
 * and check it with self_test.c. See docs/porting.md.
 *
 * The processor must be little-endian with 32-bit addresses, and the toolchain GCC or Clang making
 * ELF files. So that it is known to work, the template is filled in for QEMU's mps2-an385. */
#ifndef MY_PROCESSOR_H
#define MY_PROCESSOR_H

#include <stdbool.h>
#include <stdint.h>

/* Masks every interrupt that may record, and returns what tks_cpu_unlock needs to undo that. They
 * nest, and both are compiler barriers. */
TKS_INLINE_ uint32_t tks_cpu_lock(void) {
    uint32_t key;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(key)::"memory");
    return key;
}

TKS_INLINE_ void tks_cpu_unlock(uint32_t key) {
    __asm__ volatile("msr primask, %0" ::"r"(key) : "memory");
}

/* False where the lock would not protect, such as in user mode. The record is then dropped and
 * counted. Only the slow path asks; cortex_m.h shows how to guard the fast one too. The core itself
 * catches an NMI that has interrupted it. */
TKS_INLINE_ bool tks_cpu_can_lock(void) {
    return true;
}

/* The number of the interrupt being handled, for TKS_ISR_ENTER and TKS_ISR_EXIT. */
TKS_INLINE_ uint32_t tks_cpu_interrupt(void) {
    uint32_t number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    return number;
}

/* Orders this core's loads and stores as other cores see them. Used if TKS_CORES is above 1. */
TKS_INLINE_ void tks_cpu_fence(void) {
    __asm__ volatile("dmb" ::: "memory");
}

/* The default clock, a 32-bit up-counter. */
TKS_INLINE_ void tks_cpu_start_cycles(void) {
}

TKS_INLINE_ uint32_t tks_cpu_cycles(void) {
    return *(volatile uint32_t *)0x40028018U;
}

/* Assembly that loads the value of a symbol, which is below 65536, into operand 0; and the
 * constraint for that register. Local labels 4 to 6 are taken. */
#define TKS_CPU_ASM_LOAD_ID(symbol) "movw %0, #:lower16:(" symbol ")\n"
#define TKS_CPU_ASM_REGISTER "r"

/* How to write a constant operand with no prefix. */
#define TKS_CPU_ASM_CONSTANT(operand) "%c" #operand

/* A relocation that does nothing but keep the symbol's section from --gc-sections. */
#define TKS_CPU_ASM_KEEP(symbol) ".reloc ., R_ARM_NONE, " symbol "\n"

/* Optional: TKS_CPU_ASM_LIMIT(start, bytes) is one word whose relocation overflows if it lies more
 * than `bytes` after `start`, so that too many sites fail the link. Without it, tks_start fails. */

#endif
