#include "base/units.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    int64_t size;
} Unit;

#define SECOND INT64_C(1000000000)

/* Three significant digits in the largest unit that leaves a whole part. */
static Quantity scaled(double value, const Unit *units) {
    while (units[1].name && fabs(value) >= (double)units[1].size * 0.9995)
        units++;
    double amount = value / (double)units->size;
    int decimals = units->size == 1 || fabs(amount) >= 99.95 ? 0 : fabs(amount) >= 9.995 ? 1 : 2;
    Quantity quantity;
    g_snprintf(quantity.text, sizeof quantity.text, "%.*f %s", decimals, amount, units->name);
    return quantity;
}

Quantity units_time(int64_t ns) {
    static const Unit units[] = {{"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", SECOND}, {0}};
    return scaled((double)ns, units);
}

Quantity units_bytes(int64_t bytes) {
    static const Unit units[] = {
        {"B", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {0}};
    return scaled((double)bytes, units);
}

Quantity units_rate(double hertz) {
    static const Unit units[] = {{"Hz", 1}, {"kHz", 1000}, {"MHz", 1000000}, {"GHz", SECOND}, {0}};
    return scaled(hertz, units);
}

Quantity units_count(int64_t count) {
    char digits[TEXT_NUMBER_SIZE];
    const char *end = text_put_int(digits, count);
    Quantity quantity = {{0}};
    char *at = quantity.text;
    for (const char *digit = digits; digit < end; digit++) {
        *at++ = *digit;
        if (*digit != '-' && end - digit > 1 && (end - digit) % 3 == 1)
            *at++ = ',';
    }
    return quantity;
}

Quantity units_share(double share) {
    Quantity quantity = {"<0.1%"};
    if (share <= 0 || share >= 0.0005)
        g_snprintf(quantity.text, sizeof quantity.text, "%.1f%%", share * 100);
    return quantity;
}

static bool parse(const char *text, const Unit *units, const char *examples, int64_t *result,
                  GError **error) {
    char *rest = NULL;
    long double amount = strtold(text, &rest); /* 64 bits of mantissa keep every nanosecond */
    if (rest == text || !isfinite(amount))
        return error_set(error, "'%s' is not a number; write it like %s", text, examples);
    if (*rest == ',')
        return error_set(error, "'%s' has a comma; write it like %s", text, examples);
    g_autofree char *name = g_strstrip(g_strdup(rest));
    while (units->name && g_ascii_strcasecmp(units->name, name) != 0)
        units++;
    if (!units->name && (*name || amount != 0))
        return error_set(error, "'%s' has %s unit; write it like %s", text,
                         *name ? "an unknown" : "no", examples);
    amount *= (long double)units->size;
    if (fabsl(amount) > 0x1p61L)
        return error_set(error, "'%s' is too large", text);
    *result = llroundl(amount);
    return true;
}

bool units_parse_time(const char *text, int64_t *ns, GError **error) {
    static const Unit units[] = {
        {"ns", 1},     {"us", 1000},         {"µs", 1000},         {"μs", 1000}, {"ms", 1000000},
        {"s", SECOND}, {"min", 60 * SECOND}, {"h", 3600 * SECOND}, {0}};
    return parse(text, units, "250ns, 800us, 1.5ms or 2s", ns, error);
}

bool units_parse_bytes(const char *text, int64_t *bytes, GError **error) {
    static const Unit units[] = {{"", 1},         {"B", 1},         {"K", 1 << 10},
                                 {"KB", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20},
                                 {"MB", 1 << 20}, {"MiB", 1 << 20}, {"G", 1 << 30},
                                 {"GB", 1 << 30}, {"GiB", 1 << 30}, {0}};
    return parse(text, units, "512, 64K or 1.5M", bytes, error);
}

bool units_parse_share(const char *text, double *share, GError **error) {
    static const Unit units[] = {{"%", SECOND / 100}, {0}};
    int64_t billionths = 0;
    if (!parse(text, units, "70% or 2.5%", &billionths, error))
        return false;
    *share = (double)billionths / (double)SECOND;
    return true;
}

bool units_parse_rate(const char *text, int64_t *hertz, GError **error) {
    static const Unit units[] = {{"", 1},       {"Hz", 1},       {"k", 1000},
                                 {"kHz", 1000}, {"M", 1000000},  {"MHz", 1000000},
                                 {"G", SECOND}, {"GHz", SECOND}, {0}};
    return parse(text, units, "32768 or 168MHz", hertz, error);
}
