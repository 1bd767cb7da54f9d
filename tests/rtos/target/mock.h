/* For the mock kernels. Each plays one story through its kernel's hooks, in that kernel's order:
 *
 *   "high" waits for a semaphore, which an interrupt gives while "low" runs. It then waits for the
 *   mutex "bus", which low holds. It ends, and "second" is made at its address. Low sleeps. */
#ifndef TARGET_MOCK_H
#define TARGET_MOCK_H

#include "drained.h"

#define MOCK_INTERRUPT 16

static inline void mock_interrupt(void) {
    board_enable_interrupt(MOCK_INTERRUPT);
    board_pend(MOCK_INTERRUPT);
}

#endif
