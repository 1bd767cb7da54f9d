/* In place of strcmp, which firmware may not have. */
#ifndef TICKSCOPE_SAME_TEXT_H
#define TICKSCOPE_SAME_TEXT_H

#include <tickscope.h>

TKS_INLINE_ bool tks_same_text(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

#endif
