/* Event groups. */
#include "inner.h"

typedef struct Flags {
    uint32_t uxEventBits;
} EventGroup_t;

Flags *flags_create(void) {
    Flags *flags = heap_alloc(sizeof *flags);
    flags->uxEventBits = 0;
    traceEVENT_GROUP_CREATE(flags);
    return flags;
}

void flags_set(Flags *flags, uint32_t bits) {
    MASKED();
    traceEVENT_GROUP_SET_BITS(flags, bits);
    flags->uxEventBits |= bits;
    for (Task *waiter; (waiter = kernel_first_waiter(flags));)
        kernel_wake(waiter);
}

bool flags_wait(Flags *flags, uint32_t bits, uint32_t timeout) {
    MASKED();
    while (!(flags->uxEventBits & bits) && timeout) {
        traceEVENT_GROUP_WAIT_BITS_BLOCK(flags, bits);
        kernel_wait(flags, &timeout);
    }
    bool is_set = flags->uxEventBits & bits;
    flags->uxEventBits &= ~bits;
    traceEVENT_GROUP_WAIT_BITS_END(flags, bits, !is_set);
    return is_set;
}
