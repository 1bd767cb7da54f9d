/* A text file as people save it: with or without a byte-order mark, in UTF-8 or UTF-16. */
#ifndef READ_TEXT_INPUT_H
#define READ_TEXT_INPUT_H

#include "base/input.h"

#include <stdbool.h>
#include <string.h>

/* Part of an input, with no terminator. */
typedef struct {
    const char *text;
    size_t size;
} Text;

static inline Text text_from(const char *string) {
    return (Text){string, strlen(string)};
}

/* In any letter case. */
static inline bool text_starts(Text text, const char *word) {
    return text.size >= strlen(word) && g_ascii_strncasecmp(text.text, word, strlen(word)) == 0;
}

static inline bool text_is(Text text, const char *word) {
    return text.size == strlen(word) && text_starts(text, word);
}

static inline Text text_after(Text text, size_t count) {
    count = MIN(count, text.size);
    return (Text){text.text + count, text.size - count};
}

static inline Text text_trim(Text text) {
    while (text.size && (uint8_t)text.text[0] <= ' ')
        text = text_after(text, 1);
    while (text.size && (uint8_t)text.text[text.size - 1] <= ' ')
        text.size--;
    return text;
}

/* Takes the digits at the start, if there are 1 to 19 of them. */
static inline bool text_take_digits(Text *text, uint64_t *value) {
    size_t count = 0;
    uint64_t sum = 0;
    if (text->size >= sizeof sum) { /* times are long, so try eight digits at once */
        const uint64_t ones = UINT64_C(0x0101010101010101);
        uint64_t word;
        memcpy(&word, text->text, sizeof word);
        word = GUINT64_FROM_LE(word) ^ ones * '0';
        if (!((word | (word + ones * 6)) & ones * 0xF0)) {
            word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
            word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
            sum = (word * 10000 + (word >> 32)) & UINT32_MAX;
            count = sizeof word;
        }
    }
    for (; count < text->size && (uint8_t)(text->text[count] - '0') < 10; count++)
        sum = sum * 10 + (uint8_t)(text->text[count] - '0');
    *value = sum;
    *text = text_after(*text, count);
    return count && count < 20;
}

/* Whether what follows a number's digits leaves it whole: nothing, or the ".0" of a spreadsheet. */
static inline bool text_is_no_fraction(Text rest) {
    size_t at = rest.size && (rest.text[0] == '.' || rest.text[0] == ',');
    while (at && at < rest.size && rest.text[at] == '0')
        at++;
    return at == rest.size && at != sizeof ",000" - 1; /* which may be thousands */
}

/* Takes the first word, and the blanks after it. */
Text text_take_word(Text *text);
/* A decimal number that is the whole text, with a point or a comma. */
bool text_to_real(Text text, double *real);

/* The bytes as UTF-8 with no mark and no terminator. They may refer to the bytes given. */
GBytes *text_of_bytes(const uint8_t *bytes, size_t size, GError **error);
/* Likewise for an input, which must outlive the result. */
GBytes *text_of_input(Input *input, GError **error);
/* The text of a small file, mended as names are, with a terminator. The caller frees it. */
char *text_of_file(const char *path, GError **error);

#endif
