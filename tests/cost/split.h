/* Work that is 70%, 20% and 10% in three functions, for firmware and Linux. Lengths vary, so that
 * no timer keeps step with it. */
#ifndef COST_SPLIT_H
#define COST_SPLIT_H

#include <stdint.h>

/* They are alike, and aligned alike, but for a mark that keeps a compiler from folding them. */
#define BURNER(name, mark)                                                     \
    static __attribute__((noinline, aligned(64))) void name(uint32_t rounds) { \
        volatile int marked = mark;                                            \
        for (uint32_t state = marked; rounds--;) {                             \
            state *= state + 1;                                                \
            __asm__ volatile("" : "+r"(state));                                \
        }                                                                      \
    }
BURNER(seventy, 7)
BURNER(twenty, 2)
BURNER(ten, 1)
BURNER(elsewhere, 0)

static __attribute__((noinline)) void split(uint32_t turns, uint32_t rounds) {
    for (uint32_t random = 1; turns--;) {
        random = random * 1664525 + 1013904223;
        uint32_t tenth = rounds + (random >> 8) % rounds;
        seventy(7 * tenth);
        twenty(2 * tenth);
        ten(tenth);
        __asm__ volatile("");
    }
}

#endif
