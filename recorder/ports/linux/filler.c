/* A processor that runs instructions out of order hides part of a probe behind the code around it.
 * So half of the probes that calibrate enclose this ordinary work, and half enclose nothing. */
#include "session.h"

void tks_do_filler_work(void) {
    static const volatile char text[] = "Loads, comparisons and a few sums, as most code has them.";
    unsigned hash = 0;
    for (const volatile char *at = text; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    __asm__ volatile("" ::"r"(hash));
}
