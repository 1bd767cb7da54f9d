/* 64-bit arithmetic that needs no helper from the compiler's library, on any processor. */
#ifndef TICKSCOPE_TIMING_ARITHMETIC_H
#define TICKSCOPE_TIMING_ARITHMETIC_H

#include <tickscope.h>

TKS_UNTRACED_ uint64_t tks_multiply(uint32_t a, uint32_t b);
/* Returns the quotient and leaves the remainder in `*value`. The divisor is not 0. */
TKS_UNTRACED_ uint64_t tks_divide(uint64_t *value, uint64_t divisor);
/* value * times / per, rounded down. */
TKS_UNTRACED_ uint64_t tks_scale(uint64_t value, uint32_t times, uint32_t per);

/* A single instruction wherever there is one. */
TKS_INLINE_ uint32_t tks_divide_32(uint32_t dividend, uint32_t divisor) {
#if defined(__arm__) && !defined(__ARM_FEATURE_IDIV)
    uint64_t value = dividend;
    return (uint32_t)tks_divide(&value, divisor);
#else
    return dividend / divisor;
#endif
}

#endif
