/* The processor port for RV32 in machine mode. recorder/ports/template.h explains each item. */
#ifndef TICKSCOPE_PORTS_RISCV_H
#define TICKSCOPE_PORTS_RISCV_H

#include "../options.h"

#include <stdbool.h>
#include <stdint.h>

/* Spelt with .insn, so that -march need not list Zicsr. The operand is the register's number as
 * a signed 12-bit value. */
#define TKS_CSR_READ_(number, value) \
    __asm__ volatile(".insn i 0x73, 2, %0, x0, " #number : "=r"(value))

TKS_INLINE_ uint32_t tks_cpu_lock(void) {
    uint32_t mstatus;
    __asm__ volatile(".insn i 0x73, 7, %0, x8, 0x300" : "=r"(mstatus)::"memory"); /* clear MIE */
    return mstatus;
}

/* Nothing else changes mstatus under the lock, so setting its old bits restores MIE alone. */
TKS_INLINE_ void tks_cpu_unlock(uint32_t key) {
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" ::"r"(key) : "memory");
}

/* Nothing tells an NMI from another trap, so the core marks its lock in memory. */
TKS_INLINE_ bool tks_cpu_can_lock(void) {
    return true;
}

TKS_INLINE_ uint32_t tks_cpu_interrupt(void) {
    uint32_t mcause;
    TKS_CSR_READ_(0x342, mcause);
    return mcause;
}

TKS_INLINE_ void tks_cpu_fence(void) {
    __asm__ volatile("fence rw, rw" ::: "memory");
}

TKS_INLINE_ uint32_t tks_cpu_hart_(void) {
    uint32_t mhartid;
    TKS_CSR_READ_(-236, mhartid);
    return mhartid;
}
#ifndef TKS_CORE_ID
#define TKS_CORE_ID() tks_cpu_hart_()
#endif

TKS_INLINE_ uint32_t tks_cpu_cycles(void) {
    uint32_t mcycle;
    TKS_CSR_READ_(-1280, mcycle);
    return mcycle;
}

#define TKS_CPU_COUNTS_TURNS 1
TKS_INLINE_ uint32_t tks_cpu_turns(void) {
    uint32_t mcycleh;
    TKS_CSR_READ_(-1152, mcycleh);
    return mcycleh;
}

/* mcycle counts from reset. mcountinhibit is optional, and touching it can trap. */
TKS_INLINE_ void tks_cpu_start_cycles(void) {
}

#define TKS_CPU_ASM_LOAD_ID(symbol) "lui %0, %%hi(" symbol ")\n addi %0, %0, %%lo(" symbol ")\n"
#define TKS_CPU_ASM_REGISTER "r"
#define TKS_CPU_ASM_CONSTANT(operand) "%" #operand
#define TKS_CPU_ASM_KEEP(symbol) ".reloc ., R_RISCV_NONE, " symbol "\n"
#define TKS_CPU_ASM_LIMIT(start, bytes) \
    ".reloc ., R_RISCV_JAL, " start " - 0x100000 + " bytes "\n .long 0x6F\n"

#endif
