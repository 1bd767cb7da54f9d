#include "base/spelling.h"

#include <string.h>

enum {
    COMPARED_BYTES = 255
};

/* The insertions, deletions, changes and swaps that turn one into the other, in any letter case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, COMPARED_BYTES);
    size_t b_length = strnlen(b, COMPARED_BYTES);
    size_t rows[3][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            row[j] = i + j;
            if (!i || !j)
                continue;
            size_t change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(above[j - 1] + change, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void spelling_offer(Spelling *spelling, const char *word) {
    for (size_t i = 0; i < MIN(spelling->offered, G_N_ELEMENTS(spelling->first)); i++)
        if (!strcmp(spelling->first[i], word))
            return;
    if (spelling->offered < G_N_ELEMENTS(spelling->first))
        spelling->first[spelling->offered] = word;
    spelling->offered++;
    size_t distance = edit_distance(spelling->typed, word);
    size_t length = strlen(spelling->typed);
    if (distance > length / 3 + 1 && !(length > 2 && strcasestr(word, spelling->typed)))
        return;
    if (!spelling->best || distance < spelling->distance) {
        spelling->best = word;
        spelling->distance = distance;
    }
}

char *spelling_advice(const Spelling *spelling) {
    if (spelling->best)
        return g_strdup_printf("; did you mean '%s'?", spelling->best);
    GString *advice = g_string_new(NULL);
    size_t shown = MIN(spelling->offered, G_N_ELEMENTS(spelling->first));
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(advice, "%s%s",
                               !i                           ? "; try "
                               : i + 1 == spelling->offered ? " or "
                                                            : ", ",
                               spelling->first[i]);
    g_string_append(advice, shown < spelling->offered ? ", ..." : "");
    return g_string_free(advice, FALSE);
}
