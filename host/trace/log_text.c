#include "trace/log_text.h"

#include "base/text.h"
#include "trace/args.h"

#include <stdlib.h>

/* A width comes from the trace, so it must not be able to ask for gigabytes. */
enum {
    WIDTH_LIMIT = 1024,
    NO_PRECISION = -1
};

typedef struct {
    char flags[8];
    int width, precision;
    int bits;
    char letter;
} Conversion;

#define LETTER(c) (UINT64_C(1) << ((c) - 'A'))
#define BOTH_CASES(c) (LETTER(c) | LETTER((c) - 'a' + 'A'))
#define INTEGER_LETTERS (LETTER('d') | LETTER('i') | LETTER('o') | LETTER('u') | BOTH_CASES('x'))
#define REAL_LETTERS (BOTH_CASES('f') | BOTH_CASES('e') | BOTH_CASES('g') | BOTH_CASES('a'))
#define ANY_LETTER (INTEGER_LETTERS | REAL_LETTERS | LETTER('c') | LETTER('s') | LETTER('p'))

static bool has_letter(char letter, uint64_t letters) {
    return letter >= 'A' && letter <= 'z' && letters & LETTER(letter);
}

static int parse_amount(const char **at, ArgCursor *args) {
    Arg arg;
    int64_t amount = 0;
    if (**at == '*') {
        ++*at;
        if (args_next(args, &arg) && arg.type != ARG_TEXT)
            amount = (int32_t)arg.value;
    }
    for (; g_ascii_isdigit(**at); ++*at)
        amount = CLAMP(amount * 10 + (**at - '0'), -WIDTH_LIMIT, WIDTH_LIMIT);
    return (int)CLAMP(amount, -WIDTH_LIMIT, WIDTH_LIMIT);
}

/* Takes the "2$" that chooses an argument, if it is there. */
static const char *parse_position(const char *at, const uint8_t *args, ArgCursor *cursor) {
    const char *end = at + strspn(at, "0123456789");
    if (end == at || *end != '$')
        return at;
    Arg arg;
    *cursor = args_first(args);
    for (long skipped = strtol(at, NULL, 10) - 1; skipped > 0 && args_next(cursor, &arg);)
        skipped--;
    return end + 1;
}

/* `at` follows the percent sign. Returns the position of the conversion letter. */
static const char *parse_conversion(const char *at, ArgCursor *args, Conversion *conversion) {
    *conversion = (Conversion){.precision = NO_PRECISION, .bits = 32};
    if (has_letter(*at, ANY_LETTER)) {
        conversion->letter = *at;
        return at;
    }
    for (size_t count = 0; *at && strchr("-+ #0'", *at); at++)
        if (*at != '\'' && !strchr(conversion->flags, *at))
            conversion->flags[count++] = *at;
    conversion->width = parse_amount(&at, args);
    if (*at == '.') {
        at++;
        conversion->precision = parse_amount(&at, args);
    }
    for (; *at && strchr("hljztL", *at); at++)
        conversion->bits = *at == 'h' ? MAX(conversion->bits / 2, 8) : 64;
    conversion->letter = *at;
    return at;
}

static void append_padded(GString *text, const Conversion *conversion, const char *value,
                          int precision) {
    int width = strchr(conversion->flags, '-') ? -abs(conversion->width) : conversion->width;
    g_autofree char *padded = g_strdup_printf("%*.*s", width, precision, value);
    g_autofree char *whole = g_utf8_make_valid(padded, -1); /* a precision can split a character */
    g_string_append(text, whole);
}

static int64_t narrowed(const Conversion *conversion, int64_t value, bool is_signed) {
    int spare = 64 - conversion->bits;
    uint64_t top = (uint64_t)value << spare;
    return is_signed ? (int64_t)top >> spare : (int64_t)(top >> spare);
}

/* Null for the rarer forms, which are left to printf. */
static char *put_plain_number(char *at, const Conversion *conversion, Arg arg) {
    char letter = conversion->letter;
    if (conversion->flags[conversion->flags[0] == '0'] || conversion->width < 0)
        return NULL;
    if (letter == 'f')
        return text_put_rounded(at, arg.real,
                                conversion->precision < 0 ? 6 : conversion->precision);
    if (arg.type == ARG_REAL || conversion->precision >= 0 || letter == 'o')
        return NULL;
    return letter == 'u'                    ? text_put_uint(at, (uint64_t)arg.value)
           : letter == 'x' || letter == 'X' ? text_put_hex(at, (uint64_t)arg.value, letter == 'X')
                                            : text_put_int(at, arg.value);
}

static char *pad_number(char *start, const char *end, const Conversion *conversion) {
    bool has_zeros = conversion->flags[0];
    size_t padding = (size_t)(conversion->width - (end - start));
    char *digits = start + (has_zeros && *start == '-');
    memmove(digits + padding, digits, (size_t)(end - digits));
    memset(digits, has_zeros ? '0' : ' ', padding);
    return start + conversion->width;
}

static void append_number(GString *text, const Conversion *conversion, Arg arg) {
    if (arg.type != ARG_REAL)
        arg.value =
            narrowed(conversion, arg.value, conversion->letter == 'd' || conversion->letter == 'i');
    char *start = text_room(text, TEXT_NUMBER_SIZE + (size_t)MAX(conversion->width, 0));
    char *end = put_plain_number(start, conversion, arg);
    if (end) {
        text_end_at(text,
                    end - start < conversion->width ? pad_number(start, end, conversion) : end);
        return;
    }
    char format[24];
    g_snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags,
               arg.type == ARG_REAL ? "" : G_GINT64_MODIFIER, conversion->letter);
    if (arg.type == ARG_REAL)
        g_string_append_printf(text, format, conversion->width, conversion->precision, arg.real);
    else
        g_string_append_printf(text, format, conversion->width, conversion->precision, arg.value);
}

static void append_argument(GString *text, const Conversion *conversion, Arg arg) {
    bool is_integer = arg.type != ARG_REAL && arg.type != ARG_TEXT;
    if (arg.type != ARG_TEXT &&
        has_letter(conversion->letter, is_integer ? INTEGER_LETTERS : REAL_LETTERS)) {
        append_number(text, conversion, arg);
        return;
    }
    char character[2] = {0};
    if (is_integer && conversion->letter == 'c') {
        character[0] = (char)arg.value;
        append_padded(text, conversion, character, NO_PRECISION);
        return;
    }
    if (is_integer && (conversion->letter == 'p' || conversion->letter == 's'))
        arg.type = ARG_POINTER;
    if (!conversion->width && conversion->precision < 0) {
        arg_append_value(text, &arg);
        return;
    }
    g_autoptr(GString) value = g_string_new(NULL);
    arg_append_value(value, &arg);
    append_padded(text, conversion, value->str,
                  arg.type == ARG_TEXT ? conversion->precision : NO_PRECISION);
}

void log_append_text(GString *text, const char *format, const uint8_t *args) {
    ArgCursor cursor = args_first(args);
    for (const char *percent; *(percent = text_append_until(text, format, '%'));) {
        Conversion conversion;
        Arg arg;
        format = parse_conversion(
            g_ascii_isdigit(percent[1]) ? parse_position(percent + 1, args, &cursor) : percent + 1,
            &cursor, &conversion);
        bool is_known = conversion.letter == '%' || has_letter(conversion.letter, ANY_LETTER);
        format += is_known;
        if (conversion.letter == '%')
            g_string_append_c(text, '%');
        else if (is_known && args_next(&cursor, &arg))
            append_argument(text, &conversion, arg);
        else
            g_string_append_len(text, percent, format - percent);
    }
}
