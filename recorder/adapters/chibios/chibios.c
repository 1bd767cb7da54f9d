/* What the hooks of tickscope_chibios.h must remember. It knows no type of the kernel. */
#include "../name_once.h"

#define TKS_CHIBIOS_IDLE_PRIORITY 1

void tks_chibios_meet_(const void *thread, const char *name, int32_t priority) {
    tks_type type = priority == TKS_CHIBIOS_IDLE_PRIORITY ? TKS_TYPE_IDLE_TASK : TKS_TYPE_TASK;
    tks_meet_thread(thread, type, name, priority);
}

void tks_chibios_end_(const void *thread) {
    tks_end_thread(thread);
}

/* An interrupt is named after its handler, once that has done its work for the first time. */
void tks_chibios_isr_exit_(const char *name) {
    static uint32_t named[TKS_INTERRUPTS / 32];
    uint32_t number = TKS_THIS_ISR() % TKS_INTERRUPTS;
    tks_isr_exit(number);
    if (named[number / 32] >> number % 32 & 1)
        return;
    named[number / 32] |= 1U << number % 32; /* if a nested one's bit is lost, it is named again */
    tks_isr_name(number, name);
}
