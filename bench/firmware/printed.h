/* Reads the figures that target/measure.h prints. */
#ifndef BENCH_PRINTED_H
#define BENCH_PRINTED_H

#include <glib.h>
#include <stdlib.h>

/* The program prints lines of "EVENT UNIT=HUNDREDTHS". */
static inline double printed(const char *output, const char *event, const char *unit) {
    g_autofree char *key = g_strdup_printf("\n%s %s=", event, unit);
    g_autofree char *lines = g_strconcat("\n", output, NULL);
    const char *found = strstr(lines, key);
    if (!found)
        g_error("no figure for %s in: %s", event, output);
    return strtod(found + strlen(key), NULL) / 100;
}

#endif
