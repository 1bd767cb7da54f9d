#include "base/text.h"

#include <math.h>

static const uint64_t powers_of_ten[] = {1ULL,
                                         10ULL,
                                         100ULL,
                                         1000ULL,
                                         10000ULL,
                                         100000ULL,
                                         1000000ULL,
                                         10000000ULL,
                                         100000000ULL,
                                         1000000000ULL,
                                         10000000000ULL,
                                         100000000000ULL,
                                         1000000000000ULL,
                                         10000000000000ULL,
                                         100000000000000ULL,
                                         1000000000000000ULL,
                                         10000000000000000ULL,
                                         100000000000000000ULL,
                                         1000000000000000000ULL,
                                         10000000000000000000ULL};

/* clang-format off */
#define ONES(s) s "0" s "1" s "2" s "3" s "4" s "5" s "6" s "7" s "8" s "9"
#define TENS(s) ONES(s "0") ONES(s "1") ONES(s "2") ONES(s "3") ONES(s "4") \
                ONES(s "5") ONES(s "6") ONES(s "7") ONES(s "8") ONES(s "9")
#define HUNDREDS(s) TENS(s "0") TENS(s "1") TENS(s "2") TENS(s "3") TENS(s "4") \
                    TENS(s "5") TENS(s "6") TENS(s "7") TENS(s "8") TENS(s "9")
/* "0000", "0001" and so on. */
static const char fours[] = HUNDREDS("0") HUNDREDS("1") HUNDREDS("2") HUNDREDS("3") HUNDREDS("4")
                            HUNDREDS("5") HUNDREDS("6") HUNDREDS("7") HUNDREDS("8") HUNDREDS("9");
/* clang-format on */

static inline uint64_t four_digits(size_t value) {
    uint32_t digits = 0;
    memcpy(&digits, fours + 4 * value, sizeof digits);
    return GUINT32_FROM_LE(digits);
}

/* The digits of a number below 10^8, first in the lowest byte. */
static inline uint64_t eight_digits(uint32_t value) {
    return four_digits(value / 10000) | four_digits(value % 10000) << 32;
}

static inline char *put_short(char *at, uint64_t value, int count) {
    uint64_t digits = GUINT64_TO_LE(eight_digits((uint32_t)value) >> 8 * (8 - count));
    memcpy(at, &digits, sizeof digits);
    return at + count;
}

/* May scribble on the seven bytes after them. */
static inline __attribute__((always_inline)) char *put_digits(char *at, uint64_t value, int count) {
    const uint64_t eight = 100000000;
    if (count <= 8)
        return put_short(at, value, count);
    if (G_UNLIKELY(count > 16)) {
        at = put_short(at, value / (eight * eight), count - 16);
        value %= eight * eight;
        count = 16;
    }
    return put_short(put_short(at, value / eight, count - 8), value % eight, 8);
}

char *text_put_uint(char *at, uint64_t value) {
    int at_least = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* 1233/4096 is log10(2) */
    return put_digits(at, value, at_least + ((value | 1) >= powers_of_ten[at_least]));
}

static uint64_t put_sign(char **at, int64_t value) {
    if (value >= 0)
        return (uint64_t)value;
    *(*at)++ = '-';
    return -(uint64_t)value;
}

char *text_put_int(char *at, int64_t value) {
    uint64_t size = put_sign(&at, value);
    return text_put_uint(at, size);
}

__attribute__((always_inline)) static inline char *put_fixed(char *at, int64_t value,
                                                             int decimals) {
    uint64_t size = put_sign(&at, value);
    at = text_put_uint(at, size / powers_of_ten[decimals]);
    if (!decimals)
        return at;
    *at++ = '.';
    return put_digits(at, size % powers_of_ten[decimals], decimals);
}

/* The common cases divide by a constant, which is several times quicker. */
char *text_put_fixed(char *at, int64_t value, int decimals) {
    return decimals == 3   ? put_fixed(at, value, 3)
           : decimals == 6 ? put_fixed(at, value, 6)
           : decimals == 9 ? put_fixed(at, value, 9)
                           : put_fixed(at, value, decimals);
}

char *text_put_real(char *at, double value) {
    /* Most values have a few decimals, and dividing two exact doubles rounds as strtod does. */
    for (int decimals = 0; decimals <= 6 && fabs(value) < 1e9; decimals++) {
        double scale = (double)powers_of_ten[decimals];
        int64_t scaled = (int64_t)(value * scale + copysign(0.5, value));
        if ((double)scaled / scale == value)
            return text_put_fixed(at, scaled, decimals);
    }
    return at + strlen(g_ascii_dtostr(at, TEXT_NUMBER_SIZE, value));
}

char *text_put_rounded(char *at, double value, int decimals) {
    if (!(fabs(value) < 1e9) || decimals > 9)
        return NULL;
    /* The fused product is exact, so it tells on which side of a half the true value lies. */
    double scale = (double)powers_of_ten[decimals], fraction = fabs(value - trunc(value));
    int64_t part = (int64_t)(fraction * scale);
    int64_t scaled = (int64_t)fabs(value) * (int64_t)scale + part;
    double past_half = fma(fraction, scale, -((double)part + 0.5));
    if (signbit(value))
        *at++ = '-';
    return text_put_fixed(at, scaled + (past_half > 0) + ((past_half == 0) & scaled), decimals);
}

char *text_put_hex(char *at, uint64_t value, bool is_upper_case) {
    const char *digits = is_upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
    for (int shift = (63 - __builtin_clzll(value | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *at++ = digits[value >> shift & 15];
    return at;
}

char *text_mend(const char *text, gssize length) {
    const char *at = text;
    while ((length < 0 || at < text + length) && (uint8_t)(*at - 1) < 0x7F)
        at++;
    if (length < 0 ? !*at : at == text + length)
        return NULL;
    return g_utf8_validate(text, length, NULL) ? NULL : g_utf8_make_valid(text, length);
}

bool text_matches(const char *pattern, const char *name) {
    g_autofree char *mended = text_mend(pattern, -1); /* as names are; GLib would abort */
    return g_pattern_match_simple(mended ? mended : pattern, name);
}

bool text_matches_any(char *const *patterns, const char *name) {
    for (; patterns && *patterns; patterns++)
        if (text_matches(*patterns, name))
            return true;
    return false;
}

/* Controls, and the marks that reorder what a terminal shows. */
static bool is_unprintable(gunichar character) {
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

bool text_is_plain(const char *text, size_t size) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t word = ones * ' ', odd = 0;
    for (size_t at = 0; at < size; at += sizeof word) {
        if (size < sizeof word)
            memcpy(&word, text, size);
        else
            memcpy(&word, text + MIN(at, size - sizeof word), sizeof word);
        odd |= (word - ones * ' ') | (word + ones) | word;
    }
    return !(odd & ones << 7);
}

void text_append_printable(GString *line, const char *text) {
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~')
            text++;
        text_append(line, plain, (size_t)(text - plain));
        if (!*text)
            return;
        gunichar character = g_utf8_get_char_validated(text, -1);
        bool is_stray_byte = character > 0x10FFFF;
        if (character == '\n' || character == '\t' || character == '\r')
            g_string_append(line, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
        else if (is_stray_byte || character < 0x80)
            g_string_append_printf(line, "\\x%02x", (uint8_t)*text);
        else if (is_unprintable(character))
            g_string_append_printf(line, "\\u%04x", character);
        else
            g_string_append_unichar(line, character);
        text = is_stray_byte ? text + 1 : g_utf8_next_char(text);
    }
}

static size_t character_width(const char *at) {
    if ((uint8_t)*at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + (size_t)g_unichar_iswide(character);
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

void text_shorten(GString *text, size_t width) {
    size_t left = text_width(text->str);
    if (left <= width || !width)
        return;
    const char *cut = text->str;
    size_t kept = 0;
    for (; kept + character_width(cut) <= (width - 1) * 2 / 3; cut = g_utf8_next_char(cut))
        kept += character_width(cut);
    const char *resume = cut;
    for (; left >= width; resume = g_utf8_next_char(resume))
        left -= character_width(resume);
    gssize position = cut - text->str;
    g_string_insert(g_string_erase(text, position, resume - cut), position, "…");
}
