/* Categories. A site belongs to the one that TKS_CATEGORY names where the site is written:
 *
 *     #define TKS_CATEGORY net        or -DTKS_CATEGORY=net for a whole library
 *
 * -DTKS_CATEGORY_net=0 then compiles its sites away, and tks_set_category("net", false) silences
 * them at run time. Nothing else declares a category. A site outside any is always on. */
#ifndef TICKSCOPE_CATEGORY_H
#define TICKSCOPE_CATEGORY_H

#include "options.h"

/* TKS_PICK_(probe, yes, no) is `yes` if the probe is one of the macros that expand to a comma. */
#define TKS_SECOND_(a, b, ...) b
#define TKS_APPLY_SECOND_(...) TKS_SECOND_(__VA_ARGS__)
#define TKS_PICK_(probe, yes, no) TKS_APPLY_SECOND_(probe yes, no, ~)
#define TKS_UNSET_TKS_CATEGORY ~,
#define TKS_ZERO_0 ~,

/* Chooses between two token sequences, which must hold no bare comma. */
#define TKS_IF_CATEGORY_(inside, outside) \
    TKS_PICK_(TKS_JOIN_(TKS_UNSET_, TKS_CATEGORY), outside, inside)

/* A string literal; empty outside any category. */
#define TKS_CATEGORY_NAME_ TKS_IF_CATEGORY_(TKS_STRING_(TKS_CATEGORY), "")

#define TKS_CATEGORY_BUILT_ \
    TKS_PICK_(TKS_JOIN_(TKS_ZERO_, TKS_JOIN_(TKS_CATEGORY_, TKS_CATEGORY)), 0, 1)

#endif
