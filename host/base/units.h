/* Quantities as people read and type them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that `units_time(ns).text` can be an argument of printf. */
typedef struct {
    char text[32];
} Quantity;

Quantity units_time(int64_t ns);     /* "1.25 ms" */
Quantity units_count(int64_t count); /* "12,345" */
Quantity units_bytes(int64_t bytes); /* "1.5 KiB" */
Quantity units_share(double share);  /* "12.5%" */
Quantity units_rate(double hertz);   /* "168 MHz" */

/* "800us", "1.5 ms", "2s", "3min", "1h", in any letter case. Only 0 needs no unit. */
bool units_parse_time(const char *text, int64_t *ns, GError **error);
/* "4096", "64K", "8 KiB", "1MB": all multiples are of 1024. */
bool units_parse_bytes(const char *text, int64_t *bytes, GError **error);
/* "168000000", "168MHz", "32.768k". */
bool units_parse_rate(const char *text, int64_t *hertz, GError **error);

/* "70%", "2.5 %": as a share, in which 1 is the whole. */
bool units_parse_share(const char *text, double *share, GError **error);

/* Rounded down, and exact for any count of ticks. Stops at 2^61. */
static inline int64_t units_ticks_to_ns(uint64_t ticks, uint64_t hertz) {
    __extension__ unsigned __int128 ns = (unsigned __int128)ticks * 1000000000U / hertz;
    return (int64_t)MIN(ns, UINT64_C(1) << 61);
}

#endif
