/* Turns the arguments of a call into their types, known at compile time, and their words. */
#ifndef TICKSCOPE_ARGUMENTS_H
#define TICKSCOPE_ARGUMENTS_H

#include "format.h"
#include "options.h"

/* Text is packed as a pointer here. payload.h follows it. */
#define TKS_POINTER_WORDS_ (sizeof(void *) / 4)
#define TKS_ARG_LONG_ (sizeof(long) == 8 ? TKS_ARG_I64 : TKS_ARG_I32)
#define TKS_ARG_ULONG_ (sizeof(long) == 8 ? TKS_ARG_U64 : TKS_ARG_U32)
#define TKS_ARG_POINTER_ (sizeof(void *) == 8 ? TKS_ARG_U64 : TKS_ARG_U32)

TKS_INLINE_ uint32_t *tks_pack_bits_(uint32_t *out, uint64_t bits, unsigned bytes) {
    *out++ = (uint32_t)bits;
    if (bytes == 8)
        *out++ = (uint32_t)(bits >> 32);
    return out;
}

TKS_INLINE_ uint32_t *tks_pack_32_(uint32_t *out, int64_t value) {
    return tks_pack_bits_(out, (uint64_t)value, 4);
}

TKS_INLINE_ uint32_t *tks_pack_long_(uint32_t *out, long value) {
    return tks_pack_bits_(out, (uint64_t)value, sizeof value);
}

TKS_INLINE_ uint32_t *tks_pack_ulong_(uint32_t *out, unsigned long value) {
    return tks_pack_bits_(out, value, sizeof value);
}

TKS_INLINE_ uint32_t *tks_pack_i64_(uint32_t *out, int64_t value) {
    return tks_pack_bits_(out, (uint64_t)value, 8);
}

TKS_INLINE_ uint32_t *tks_pack_u64_(uint32_t *out, uint64_t value) {
    return tks_pack_bits_(out, value, 8);
}

TKS_INLINE_ uint32_t *tks_pack_float_(uint32_t *out, float value) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return tks_pack_bits_(out, bits, 4);
}

TKS_INLINE_ uint32_t *tks_pack_double_(uint32_t *out, double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return tks_pack_bits_(out, bits, 8);
}

TKS_INLINE_ uint32_t *tks_pack_long_double_(uint32_t *out, long double value) {
    return tks_pack_double_(out, (double)value);
}

TKS_INLINE_ uint32_t *tks_pack_pointer_(uint32_t *out, const volatile void *value) {
    return tks_pack_bits_(out, (uintptr_t)value, sizeof value);
}

/* Every type that an argument can have after promotion. Any other is taken for a pointer. */
#define TKS_C_TYPES_(X)                                \
    X(int, TKS_ARG_I32, tks_pack_32_)                  \
    X(unsigned, TKS_ARG_U32, tks_pack_32_)             \
    X(long, TKS_ARG_LONG_, tks_pack_long_)             \
    X(unsigned long, TKS_ARG_ULONG_, tks_pack_ulong_)  \
    X(long long, TKS_ARG_I64, tks_pack_i64_)           \
    X(unsigned long long, TKS_ARG_U64, tks_pack_u64_)  \
    X(float, TKS_ARG_F32, tks_pack_float_)             \
    X(double, TKS_ARG_F64, tks_pack_double_)           \
    X(long double, TKS_ARG_F64, tks_pack_long_double_) \
    X(char *, TKS_ARG_TEXT, tks_pack_pointer_)         \
    X(const char *, TKS_ARG_TEXT, tks_pack_pointer_)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements */
#ifdef __cplusplus
extern "C++" {
#define TKS_OVERLOAD_(type, code, pack)                          \
    char(&tks_type_of_(type))[code];                             \
    TKS_INLINE_ uint32_t *tks_pack_(uint32_t *out, type value) { \
        return pack(out, value);                                 \
    }
TKS_C_TYPES_(TKS_OVERLOAD_)
TKS_OVERLOAD_(const volatile void *, TKS_ARG_POINTER_, tks_pack_pointer_)
}
#define TKS_TYPE_OF_(x) ((int)sizeof(tks_type_of_(x)))
#define TKS_PACKER_(x) tks_pack_
#else
#define TKS_CODE_CASE_(type, code, pack) \
    type:                                \
    (code),
#define TKS_PACK_CASE_(type, code, pack) \
    type:                                \
    pack,
/* The conditional promotes small integers and bit-fields, and leaves floats and pointers be. */
#define TKS_TYPE_OF_(x) \
    _Generic(0 ? 0 : (x), TKS_C_TYPES_(TKS_CODE_CASE_) default : TKS_ARG_POINTER_)
#define TKS_PACKER_(x) \
    _Generic(0 ? 0 : (x), TKS_C_TYPES_(TKS_PACK_CASE_) default : tks_pack_pointer_)
#endif

/* TKS_EACH_(F, x, a, b) is F(x, a, 1) F(x, b, 0): the number is of the arguments still to come. */
#define TKS_EACH_0_(F, x)
#define TKS_EACH_1_(F, x, a) F(x, a, 0)
#define TKS_EACH_2_(F, x, a, ...) F(x, a, 1) TKS_EACH_1_(F, x, __VA_ARGS__)
#define TKS_EACH_3_(F, x, a, ...) F(x, a, 2) TKS_EACH_2_(F, x, __VA_ARGS__)
#define TKS_EACH_4_(F, x, a, ...) F(x, a, 3) TKS_EACH_3_(F, x, __VA_ARGS__)
#define TKS_EACH_5_(F, x, a, ...) F(x, a, 4) TKS_EACH_4_(F, x, __VA_ARGS__)
#define TKS_EACH_6_(F, x, a, ...) F(x, a, 5) TKS_EACH_5_(F, x, __VA_ARGS__)
#define TKS_EACH_7_(F, x, a, ...) F(x, a, 6) TKS_EACH_6_(F, x, __VA_ARGS__)
#define TKS_EACH_8_(F, x, a, ...) F(x, a, 7) TKS_EACH_7_(F, x, __VA_ARGS__)
#define TKS_EACH_9_(F, x, a, ...) F(x, a, 8) TKS_EACH_8_(F, x, __VA_ARGS__)
#define TKS_EACH_10_(F, x, a, ...) F(x, a, 9) TKS_EACH_9_(F, x, __VA_ARGS__)
#define TKS_TWELFTH_(x, a, b, c, d, e, f, g, h, i, j, n, ...) n
#define TKS_COUNT_(...) TKS_TWELFTH_(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define TKS_EACH_(F, ...) \
    TKS_JOIN_(TKS_JOIN_(TKS_EACH_, TKS_COUNT_(__VA_ARGS__)), _)(F, __VA_ARGS__)
#define TKS_FIRST_(first, ...) first

#define TKS_NEST_ + (TKS_ARG_MASK + 1) * (
#define TKS_NEST_TYPE_(first, x, to_come) (int)TKS_TYPE_OF_(x) TKS_NEST_
#define TKS_UNNEST_(first, x, to_come) )
#define TKS_PACK_(first, x, to_come) tks_end_ = TKS_PACKER_(x)(tks_end_, x);
/* NOLINTEND(bugprone-macro-parentheses) */

/* The types of all arguments but the first, as an integer constant. */
#define TKS_TYPES_(...) TKS_TYPES_BY_(TKS_NEST_TYPE_, __VA_ARGS__)
#define TKS_TYPES_BY_(nest_type, ...) \
    (TKS_EACH_(nest_type, __VA_ARGS__) 0 TKS_EACH_(TKS_UNNEST_, __VA_ARGS__))

/* Text is the type with all three bits set. */
#define TKS_HAS_TEXT_(types) (((types) & (types) >> 1 & (types) >> 2 & 01111111111) != 0)

#endif
