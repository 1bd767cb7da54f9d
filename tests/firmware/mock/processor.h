/* A processor port that runs the firmware recorder in an x86-64 test program, under sanitizers.
 * The test sets the clock and the core, and may take interrupts whenever the lock is released. */
#ifndef MOCK_PROCESSOR_H
#define MOCK_PROCESSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t ticks;          /* the true time */
    uint32_t ticks_per_read; /* added after each reading of the clock */
    unsigned core;
    uint32_t interrupt; /* what TKS_THIS_ISR() gives */
    bool is_masked;
    bool is_unsafe;          /* as in an NMI */
    void (*on_unmask)(void); /* an interrupt that is always pending; it does not nest */
} MockProcessor;

extern MockProcessor mock;

uint32_t mock_read_clock(void);
void tks_cpu_unlock(uint32_t key);
/* For a test that names it as TKS_CACHE_CLEAN to define. */
void mock_clean_cache(const volatile void *address, size_t bytes);

#define TKS_CLOCK_READ() mock_read_clock()
#define TKS_CORE_ID() mock.core

static inline uint32_t tks_cpu_lock(void) {
    bool was_masked = mock.is_masked;
    mock.is_masked = true;
    return was_masked;
}

/* As on Cortex-M, an unsafe context finds the lock taken, which leads to the careful path. */
#define TKS_CPU_KEY_IS_PATH 1
#define TKS_CPU_FAST_PATH 0
#define tks_cpu_path(key) (key)
#define tks_cpu_can_lock() (!(mock.is_masked && mock.is_unsafe))
#define tks_cpu_interrupt() mock.interrupt
#define tks_cpu_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define TKS_CPU_ASM_LOAD_ID(symbol) "movl $" symbol ", %0\n"
#define TKS_CPU_ASM_REGISTER "r"
#define TKS_CPU_ASM_CONSTANT(operand) "%c" #operand
#define TKS_CPU_ASM_KEEP(symbol) ".reloc ., R_X86_64_NONE, " symbol "\n"

#endif
