#include "arithmetic.h"

uint64_t tks_multiply(uint32_t a, uint32_t b) {
    uint64_t middle = (uint64_t)((a >> 16) * (b & 0xFFFF)) + (a & 0xFFFF) * (b >> 16);
    return ((uint64_t)((a >> 16) * (b >> 16)) << 32) + (middle << 16) + (a & 0xFFFF) * (b & 0xFFFF);
}

uint64_t tks_divide(uint64_t *value, uint64_t divisor) {
    uint64_t rest = *value;
#if defined(__ARM_FEATURE_IDIV) || defined(__riscv_div)
    if (!((rest | divisor) >> 32)) {
        *value = (uint32_t)rest % (uint32_t)divisor;
        return (uint32_t)rest / (uint32_t)divisor;
    }
#endif
    uint64_t quotient = 0;
    unsigned steps = 1;
    for (; divisor <= rest >> 1; divisor <<= 1)
        steps++;
    for (; steps--; divisor >>= 1) {
        quotient <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            quotient++;
        }
    }
    *value = rest;
    return quotient;
}

uint64_t tks_scale(uint64_t value, uint32_t times, uint32_t per) {
    uint64_t whole = tks_divide(&value, per);
    uint64_t part = tks_multiply((uint32_t)value, times);
    return ((uint64_t)((uint32_t)(whole >> 32) * times) << 32) +
           tks_multiply((uint32_t)whole, times) + tks_divide(&part, per);
}
