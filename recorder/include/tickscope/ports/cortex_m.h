/* The processor port for every Cortex-M. recorder/ports/template.h explains each item.
 *
 * The lock is PRIMASK, which holds off every priority but NMI and faults. A record begun with
 * PRIMASK already set takes the careful path, which is where an NMI that may have interrupted the
 * recorder is caught. */
#ifndef TICKSCOPE_PORTS_CORTEX_M_H
#define TICKSCOPE_PORTS_CORTEX_M_H

#include "../options.h"

#include <stdbool.h>
#include <stdint.h>

#if __ARM_ARCH_ISA_THUMB == 2
#define TKS_CPU_CYCLE_ADDRESS 0xE0001004U /* DWT_CYCCNT */
#elif !defined(TKS_CLOCK_ADDRESS) && !defined(TKS_CLOCK_READ) && !defined(TKS_CLOCK_SYSTICK)
#define TKS_CLOCK_SYSTICK 1
#endif

/* 1 checks for unprivileged code in every record, for two instructions. With 0 it is caught only
 * at the end of a block. The processor's own clocks would fault on it before that. */
#ifndef TKS_UNPRIVILEGED
#ifdef TKS_CLOCK_ADDRESS
#define TKS_UNPRIVILEGED 0
#else
#define TKS_UNPRIVILEGED 1
#endif
#endif

TKS_INLINE_ uint32_t tks_cpu_primask_(void) {
    uint32_t primask;
    __asm__ volatile("mrs %0, primask" : "=l"(primask));
    return primask;
}

TKS_INLINE_ uint32_t tks_cpu_lock(void) {
    uint32_t key = tks_cpu_primask_();
    __asm__ volatile("cpsid i" ::: "memory");
    return key;
}

TKS_INLINE_ void tks_cpu_unlock(uint32_t key) {
    if (__builtin_constant_p(key) && key == 0)
        __asm__ volatile("cpsie i" ::: "memory");
    else
        __asm__ volatile("msr primask, %0" ::"r"(key) : "memory");
}

/* Unprivileged code cannot set PRIMASK, and reads it as 0. */
#define TKS_CPU_KEY_IS_PATH 1
TKS_INLINE_ uint32_t tks_cpu_path(uint32_t key) {
    return TKS_UNPRIVILEGED ? key ^ tks_cpu_primask_() : key;
}
#define TKS_CPU_FAST_PATH TKS_UNPRIVILEGED

TKS_INLINE_ uint32_t tks_cpu_interrupt(void) {
    uint32_t number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    if (number >= 512)
        __builtin_unreachable();
    return number;
}

TKS_INLINE_ bool tks_cpu_lock_holds(uint32_t key) {
    const uint32_t nmi = 2;
    return key ? tks_cpu_interrupt() != nmi : tks_cpu_primask_() != 0;
}

TKS_INLINE_ void tks_cpu_fence(void) {
    __asm__ volatile("dmb" ::: "memory");
}

#ifdef TKS_CPU_CYCLE_ADDRESS
TKS_INLINE_ void tks_cpu_start_cycles(void) {
    volatile uint32_t *demcr = (uint32_t *)0xE000EDFCU, *dwt = (uint32_t *)0xE0001000U;
    *demcr = *demcr | 1U << 24;   /* TRCENA */
    dwt[0xFB0 / 4] = 0xC5ACCE55U; /* the lock, which a Cortex-M7 starts with */
    *dwt = *dwt | 1U;             /* CYCCNTENA */
}

/* tks_append for up to two words, where compilers spend two or three instructions more. */
#define TKS_CPU_APPENDS 1
#define TKS_APPEND_ASM_(count, last, delta, store, ...)                                          \
    __asm__ goto("ldm %[block], {" last ", " delta ", ip}\n"                                     \
                 "ldr ip, [ip]\n"                                                                \
                 "adds " last ", #4 * (" #count " + 1)\n"                                        \
                 "subs " delta ", ip, " delta "\n"                                               \
                 "cmp " delta ", " last                                                          \
                 ", lsr #2 + " TKS_STRING_(TKS_ID_BITS) "\n"                                     \
                                                        "bcs %l[no_room]\n" store "strd " last   \
                                                        ", ip, [%[block]]" ::[block] "r"(block), \
                 __VA_ARGS__                                                                     \
                 : last, delta, "ip", TKS_APPEND_SPARE_##count "cc", "memory"                    \
                 : no_room)
#define TKS_APPEND_SPARE_0
#define TKS_APPEND_SPARE_1 "lr",
#define TKS_APPEND_SPARE_2 "lr",
#define TKS_ADD_ID_(delta) \
    "add " delta ", " delta ", %[id], lsl #30 - " TKS_STRING_(TKS_ID_BITS) "\n"
#define TKS_STORE_TWO_(count)                                                                      \
    TKS_ADD_ID_("r5")                                                                              \
    "add r5, r5, #" #count " << 30\n add lr, %[block], r4\n strd r5, %[a], [lr, #-4 * " #count "]" \
    "\n"

TKS_INLINE_ bool tks_cpu_append(void *block, uint32_t id, uint32_t count, uint32_t a, uint32_t b) {
    if (count == 2)
        TKS_APPEND_ASM_(2, "r4", "r5",
                        TKS_STORE_TWO_(2) "str %[b], [lr]\n", [id] "r"(id), [a] "r"(a), [b] "r"(b));
    else if (count == 1)
        TKS_APPEND_ASM_(1, "r4", "r5", TKS_STORE_TWO_(1), [id] "r"(id), [a] "r"(a));
    else if (__builtin_constant_p(id) && id == 0)
        TKS_APPEND_ASM_(0, "r1", "r2", "str r2, [%[block], r1]\n", "i"(0));
    else
        TKS_APPEND_ASM_(0, "r1", "r2", TKS_ADD_ID_("r2") "str r2, [%[block], r1]\n", [id] "r"(id));
    return true;
no_room:
    return false;
}

#define TKS_CPU_ASM_LOAD_ID(symbol) "movw %0, #:lower16:(" symbol ")\n"
#else
#define TKS_CPU_ASM_LOAD_ID(symbol) "ldr %0, 7f\n b 8f\n .balign 4\n7: .long " symbol "\n8:\n"
#endif

#define TKS_CPU_ASM_REGISTER "l"
#define TKS_CPU_ASM_CONSTANT(operand) "%c" #operand
#define TKS_CPU_ASM_KEEP(symbol) ".reloc ., R_ARM_NONE, " symbol "\n"
#define TKS_CPU_ASM_LIMIT(start, bytes) \
    ".reloc ., R_ARM_PREL31, " start "\n .long 0x40000000 + " bytes "\n"

#endif
