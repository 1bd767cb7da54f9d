/* Finds, at compile time, which conversion of a log's format each argument meets. Its type alone
 * cannot say whether a pointer to characters is to be followed.
 *
 * The format is walked by a chain of enumerators, which are offsets into it, using only what both
 * compilers fold even at -O0. A walk that loses its way goes to the end and stays there, and the
 * type alone then decides. */
#ifndef TICKSCOPE_CONVERSIONS_H
#define TICKSCOPE_CONVERSIONS_H

#include "arguments.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are parts of names */

#define TKS_MODIFIERS_ "-+ #'.0123456789hljztL"
#define TKS_IS_INSIDE_(at) ((at) >= 0 && (at) < tks_length_)
#define TKS_IS_AT_(format, at, set) (TKS_IS_INSIDE_(at) && TKS_IS_AMONG_(format, at, set))
/* The offset of the next such character, or else of the end. */
#define TKS_FIND_(format, at, character) \
    (TKS_IS_INSIDE_(at) ? TKS_SEARCH_(format, at, character) : tks_length_)

#ifdef __clang__ /* it folds a subscript and not strspn, and GCC does the opposite */
#define TKS_IS_AMONG_(format, at, set) __builtin_strchr(set, (format)[at])
#define TKS_SEARCH_(format, at, character) \
    (tks_length_ - (int)__builtin_strlen(__builtin_strchr(&(format)[at], *character) ?: ""))
#define TKS_PASS_1_(format, at, further) (TKS_IS_AT_(format, at, TKS_MODIFIERS_) ? further : (at))
#define TKS_PASS_2_(format, at, further) \
    TKS_PASS_1_(format, at, TKS_PASS_1_(format, at + 1, further))
#define TKS_PASS_4_(format, at, further) \
    TKS_PASS_2_(format, at, TKS_PASS_2_(format, at + 2, further))
#define TKS_PAST_MODIFIERS_(format, at) \
    TKS_PASS_4_(format, at, TKS_PASS_4_(format, at + 4, TKS_PASS_4_(format, at + 8, at + 12)))
#else
/* GCC warns of an offset out of bounds even in a branch that is not taken. */
#define TKS_REST_(format, at) (&(format)[TKS_IS_INSIDE_(at) ? (at) : 0])
#define TKS_IS_AMONG_(format, at, set) (__builtin_strspn(TKS_REST_(format, at), set) != 0)
#define TKS_SEARCH_(format, at, character) \
    ((at) + (int)__builtin_strcspn(TKS_REST_(format, at), character))
#define TKS_PAST_MODIFIERS_(format, at) \
    ((at) + (TKS_IS_INSIDE_(at) ? (int)__builtin_strspn(TKS_REST_(format, at), TKS_MODIFIERS_) : 0))
#endif

/* A format that is no literal is read as an empty one. */
#define TKS_LENGTH_(format) (__builtin_constant_p(format) ? (int)__builtin_strlen(format) : 0)

/* These two conversions take no argument. */
#define TKS_PAST_IDLE_(format, at) \
    (TKS_IS_AT_(format, at, "%m") ? TKS_FIND_(format, at + 1, "%") + 1 : (at))

/* From just after what took the argument before, to what takes this one: a letter or a star. */
#define TKS_WALK_(format, x, n)                                                                    \
    tks_from_##n,                                                                                  \
        tks_follows_star_##n = TKS_IS_AT_(format, tks_from_##n - 1, "*"),                          \
        tks_try_a_##n =                                                                            \
            tks_follows_star_##n ? tks_from_##n : TKS_FIND_(format, tks_from_##n, "%") + 1,        \
        tks_try_b_##n = TKS_PAST_IDLE_(format, tks_try_a_##n),                                     \
        tks_try_c_##n = TKS_PAST_IDLE_(format, tks_try_b_##n),                                     \
        tks_try_d_##n = TKS_PAST_IDLE_(format, tks_try_c_##n),                                     \
        tks_start_##n = TKS_PAST_IDLE_(format, tks_try_d_##n),                                     \
        tks_letter_##n = TKS_PAST_MODIFIERS_(format, tks_start_##n),                               \
        tks_meets_address_##n = TKS_IS_AT_(format, tks_letter_##n, "p"),                           \
        tks_meets_whole_text_##n =                                                                 \
            TKS_IS_AT_(format, tks_letter_##n, "s") &&                                             \
            TKS_FIND_(format, tks_start_##n - 2 * tks_follows_star_##n, ".") > tks_letter_##n,     \
        tks_taker_##n = TKS_IS_AT_(format, tks_letter_##n, "*diouxXfFeEgGaAcspn") ? tks_letter_##n \
                                                                                  : tks_length_,

/* Declares what TKS_LOG_TYPES_ needs. An enumerator with no value is one more than the last. */
#define TKS_READ_FORMAT_(...)                                  \
    __extension__ enum {                                       \
        tks_length_ = TKS_LENGTH_(TKS_FIRST_(__VA_ARGS__, ~)), \
        tks_no_taker_ = -1,                                    \
        TKS_EACH_(TKS_WALK_, __VA_ARGS__) tks_walked_          \
    }

#ifdef __cplusplus
extern "C++" {
template <typename Other> char (&tks_is_bytes_(Other))[1];
char (&tks_is_bytes_(unsigned char *))[2];
char (&tks_is_bytes_(const unsigned char *))[2];
}
#define TKS_IS_BYTES_(x) (sizeof(tks_is_bytes_(x)) == 2)
#else
#define TKS_IS_BYTES_(x) \
    _Generic(0 ? 0 : (x), unsigned char * : 1, const unsigned char * : 1, default : 0)
#endif

/* Bytes that are given a precision often have no zero to end them, so they are not followed. */
#define TKS_NEST_LOG_TYPE_(format, x, n)                                                   \
    (TKS_TYPE_OF_(x) == TKS_ARG_TEXT && tks_meets_address_##n != 0 ? (int)TKS_ARG_POINTER_ \
     : TKS_IS_BYTES_(x) && tks_meets_whole_text_##n != 0           ? (int)TKS_ARG_TEXT     \
                                                                   : (int)TKS_TYPE_OF_(x)) TKS_NEST_
/* NOLINTEND(bugprone-macro-parentheses) */

/* As TKS_TYPES_, for a format and its arguments. */
#define TKS_LOG_TYPES_(...) TKS_TYPES_BY_(TKS_NEST_LOG_TYPE_, __VA_ARGS__)

#endif
