/* Unmodified source, built with -finstrument-functions. */
#include "calls.h"

static int fibonacci(int n) { /* NOLINT(misc-no-recursion) */
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void slow_part(void) {
    for (int i = 0; i < 2000000; i++)
        __asm__ volatile("");
}

int make_calls(void) {
    slow_part();
    return fibonacci(10);
}
