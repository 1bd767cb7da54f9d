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
    return TKS_GUARDED ? key ^ tks_cpu_primask_() : key;
}
#define TKS_CPU_FAST_PATH TKS_GUARDED

TKS_INLINE_ uint32_t tks_cpu_interrupt(void) {
    uint32_t number;
    __asm__ volatile("mrs %0, ipsr" : "=r"(number));
    if (number >= 512)
        __builtin_unreachable();
    return number;
}

TKS_INLINE_ bool tks_cpu_can_lock(void) {
    const uint32_t nmi = 2, unprivileged = 1;
    uint32_t number = tks_cpu_interrupt(), control;
    if (number)
        return number != nmi || !tks_cpu_primask_();
    __asm__ volatile("mrs %0, control" : "=l"(control));
    return !(control & unprivileged);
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

/* Copies 32 bytes between addresses that are multiples of 4, and moves both on. */
#define TKS_CPU_COPY_32(to, from)                                \
    __asm__ volatile("ldmia %1!, {r0-r3}\n stmia %0!, {r0-r3}\n" \
                     "ldmia %1!, {r0-r3}\n stmia %0!, {r0-r3}"   \
                     : "+r"(to), "+r"(from)::"r0", "r1", "r2", "r3", "memory")

/* Loads four words, and moves on. The instruction needs its registers in rising order. */
#define TKS_CPU_LOAD_FOUR(a, b, c, d, at)                                                    \
    do {                                                                                     \
        register uint32_t first __asm__("r4"), second __asm__("r5"), third __asm__("r6"),    \
            fourth __asm__("r8");                                                            \
        __asm__("ldmia %4!, {r4, r5, r6, r8}"                                                \
                : "=r"(first), "=r"(second), "=r"(third), "=r"(fourth), "+r"(at)::"memory"); \
        (a) = first, (b) = second, (c) = third, (d) = fourth;                                \
    } while (0)

/* tks_append for up to two words, where compilers spend two or three instructions more. */
#define TKS_CPU_APPENDS 1

/* clang-format off */
#define TKS_ASM_DELTA_BITS_ "30 - " TKS_STRING_(TKS_ID_BITS)
#define TKS_APPEND_ASM_(count, last, delta, test, store)                     \
    "ldm %[block], {" last ", " delta ", ip}\n"                              \
    "ldr ip, [ip]\n"                                                         \
    "subs " delta ", ip, " delta "\n"                                        \
    "adds " last ", #4 * (" #count " + 1)\n"                                 \
    test(last, delta) store "strd " last ", ip, [%[block]]"
#define TKS_ADD_ID_(delta) "add " delta ", " delta ", %[id], lsl #" TKS_ASM_DELTA_BITS_ "\n"
#define TKS_STORE_ONE_ "str r2, [%[block], r1]\n"
#define TKS_STORE_TWO_(count) \
    TKS_ADD_ID_("r5") "add lr, %[block], r4\n strd r5, %[a], [lr, #-4 * " #count "]\n"

/* The key, the top of the delta, and the carry that a full block has just made, must all be 0. */
#define TKS_TEST_WITH_KEY_(last, delta) \
    "adcs lr, %[key], " delta ", lsr #" TKS_ASM_DELTA_BITS_ "\n bne %l[no_room]\n"
#define TKS_TEST_ALONE_(last, delta) \
    "cmp " delta ", " last ", lsr #2 + " TKS_STRING_(TKS_ID_BITS) "\n bcs %l[no_room]\n"
/* clang-format on */

/* The path for tks_cpu_append, which tests the key itself. */
TKS_INLINE_ uint32_t tks_cpu_path_but_for_key(void) {
    return TKS_GUARDED ? tks_cpu_primask_() : TKS_CPU_FAST_PATH;
}

#define TKS_APPEND_(count, last, delta, store, ...)                                         \
    __asm__ goto(                                                                           \
        TKS_APPEND_ASM_(count, last, delta, TKS_TEST_WITH_KEY_, store)::[block] "r"(block), \
        [key] "r"(key), __VA_ARGS__                                                         \
        : last, delta, "ip", "lr", "cc", "memory"                                           \
        : no_room)

/* `id` has the size above it. */
TKS_INLINE_ bool tks_cpu_append(void *block, uint32_t key, uint32_t id, uint32_t count, uint32_t a,
                                uint32_t b) {
    if (count == 2)
        TKS_APPEND_(2, "r4", "r5",
                    TKS_STORE_TWO_(2) "str %[b], [lr]\n", [id] "r"(id), [a] "r"(a), [b] "r"(b));
    else if (count == 1)
        TKS_APPEND_(1, "r4", "r5", TKS_STORE_TWO_(1), [id] "r"(id), [a] "r"(a));
    else if (__builtin_constant_p(id) && id == 0)
        TKS_APPEND_(0, "r1", "r2", TKS_STORE_ONE_, "i"(0));
    else
        TKS_APPEND_(0, "r1", "r2", TKS_ADD_ID_("r2") TKS_STORE_ONE_, [id] "r"(id));
    return true;
no_room:
    return false;
}

#define TKS_APPEND_HEAD_(store, ...)                                                         \
    __asm__ goto(TKS_APPEND_ASM_(0, "r1", "r2", TKS_TEST_ALONE_, store)::[block] "r"(block), \
                 __VA_ARGS__                                                                 \
                 : "r1", "r2", "ip", "cc", "memory"                                          \
                 : no_room)

/* For a block from tks_cpu_path. It takes two registers fewer, so a function need save none. */
TKS_INLINE_ bool tks_cpu_append_head(void *block, uint32_t id) {
    if (__builtin_constant_p(id) && id == 0)
        TKS_APPEND_HEAD_(TKS_STORE_ONE_, "i"(0));
    else
        TKS_APPEND_HEAD_(TKS_ADD_ID_("r2") TKS_STORE_ONE_, [id] "r"(id));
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
