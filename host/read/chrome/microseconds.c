#include "read/chrome/microseconds.h"

#include "trace/event.h"

enum {
    EXPONENT_LIMIT = 400
};

static bool parse_any_form(Text text, int64_t *ns) {
    text = text_trim(text);
    if (!text.size)
        return false;
    bool is_negative = text.text[0] == '-';
    const char *first = text.text + is_negative, *end = text.text + text.size;
    const char *point = NULL, *last = first;
    for (; last < end && (g_ascii_isdigit(*last) || (*last == '.' && !point)); last++)
        point = *last == '.' ? last : point;
    double exponent = 0;
    if (last - first == (point != NULL) ||
        (last < end && ((*last | 0x20) != 'e' ||
                        !text_to_real((Text){last + 1, (size_t)(end - last - 1)}, &exponent))))
        return false;
    int64_t places = (point ? point : last) - first + 3 +
                     (int64_t)CLAMP(exponent, -EXPONENT_LIMIT, EXPONENT_LIMIT);
    uint64_t value = 0;
    for (; places >= 0; places--) {
        first += first == point;
        unsigned digit = first < last ? (unsigned)(*first++ - '0') : 0;
        if (places && value > TIME_LIMIT / 10)
            return false;
        value = places ? value * 10 + digit : value + (digit >= 5);
    }
    *ns = is_negative ? -(int64_t)value : (int64_t)value;
    return value < TIME_LIMIT;
}

bool microseconds_to_ns(Text text, int64_t *ns) {
    static const uint64_t scales[] = {0, 100, 10, 1};
    Text rest = text;
    uint64_t whole = 0, part = 0;
    /* Nearly every time is plain digits with at most three decimals. */
    if (!text_take_digits(&rest, &whole) || whole >= TIME_LIMIT / 1000 || rest.size > 4)
        return parse_any_form(text, ns);
    Text decimals = text_after(rest, 1);
    size_t places = decimals.size;
    if (rest.size && (rest.text[0] != '.' || !text_take_digits(&decimals, &part) || decimals.size))
        return parse_any_form(text, ns);
    *ns = (int64_t)(whole * 1000 + part * scales[places]);
    return true;
}
