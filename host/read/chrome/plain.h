/* Cuts out the plainest JSON, which is nearly all of a trace: strings with no escapes, and numbers
 * with no exponent. For all else, valid or not, these return null and leave it to the library.
 * Each may look PLAIN_MARGIN bytes past `limit`. */
#ifndef READ_CHROME_PLAIN_H
#define READ_CHROME_PLAIN_H

#include "read/text_input.h"

enum {
    PLAIN_MARGIN = 64
};

static inline const char *plain_after_blanks(const char *at, const char *limit) {
    while (G_UNLIKELY((uint8_t)*at <= ' ') && at < limit &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

static inline uint64_t plain_word(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return GUINT64_FROM_LE(word);
}

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* The lowest bit that is set is in the first byte below `bound`. */
static inline uint64_t plain_bytes_below(uint64_t word, uint8_t bound) {
    return (word - EACH_BYTE(bound)) & ~word & EACH_BYTE(0x80);
}

/* Returns what follows the closing quote. */
static inline const char *plain_string(const char *at, const char *limit, Text *text) {
    if (*at++ != '"')
        return NULL;
    for (const char *start = at; at < limit; at += sizeof(uint64_t)) {
        uint64_t word = plain_word(at);
        uint64_t stops = plain_bytes_below(word ^ EACH_BYTE('"'), 1) |
                         plain_bytes_below(word ^ EACH_BYTE('\\'), 1) |
                         plain_bytes_below(word, ' ');
        if (stops) {
            at += __builtin_ctzll(stops) / 8;
            *text = (Text){start, (size_t)(at - start)};
            return *at == '"' ? at + 1 : NULL;
        }
    }
    return NULL;
}

/* Null if there are none. */
static inline const char *plain_after_digits(const char *at, const char *limit) {
    for (const char *start = at; at < limit; at += sizeof(uint64_t)) {
        uint64_t word = plain_word(at) ^ EACH_BYTE('0');
        uint64_t others = (word | (word + EACH_BYTE(6))) & EACH_BYTE(0xF0);
        if (others) {
            at += __builtin_ctzll(others) / 8;
            return at > start ? at : NULL;
        }
    }
    return NULL;
}

/* Returns where the value starts. */
static inline const char *plain_key(const char *at, const char *limit, Text *key) {
    at = plain_string(plain_after_blanks(at, limit), limit, key);
    return at && *at == ':' ? plain_after_blanks(at + 1, limit) : NULL;
}

/* Returns what follows the value and its blanks. */
static inline const char *plain_value(const char *at, const char *limit, Text *value) {
    const char *start = at, *digits = at + (*at == '-');
    if (*at == '"') {
        at = plain_string(at, limit, value);
    } else if ((at = plain_after_digits(digits, limit))) {
        if (*digits == '0' && at > digits + 1)
            return NULL;
        at = *at == '.' ? plain_after_digits(at + 1, limit) : at;
        *value = (Text){start, at ? (size_t)(at - start) : 0};
    }
    return at ? plain_after_blanks(at, limit) : NULL;
}

#endif
