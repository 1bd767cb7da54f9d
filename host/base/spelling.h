/* Finds what a misspelt word was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <glib.h>

/* Start with {.typed = word}, and offer each word that it could have been. */
typedef struct {
    const char *typed;
    const char *best; /* null while none is close */
    size_t distance;
    const char *first[12];
    size_t offered;
} Spelling;

void spelling_offer(Spelling *spelling, const char *word);
/* "; did you mean 'x'?", or else "; try a, b or c", or "". The caller frees it. */
char *spelling_advice(const Spelling *spelling);

#endif
