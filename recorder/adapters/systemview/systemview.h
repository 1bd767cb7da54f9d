/* What the files behind SEGGER_SYSVIEW.h share. */
#ifndef TICKSCOPE_SYSTEMVIEW_H
#define TICKSCOPE_SYSTEMVIEW_H

#include "SEGGER_SYSVIEW.h"
#include "core.h"

/* The ids of the packets that are passed on to the host. */
enum {
    TKS_SYSVIEW_TASK_STOP_READY = 7,
    TKS_SYSVIEW_SYSTIME_US = 13,
    TKS_SYSVIEW_MARK_START = 15,
    TKS_SYSVIEW_MARK_STOP = 16,
    TKS_SYSVIEW_TIMER_ENTER = 19,
    TKS_SYSVIEW_TIMER_EXIT = 20,
    TKS_SYSVIEW_DATA_SAMPLE = 23,
    TKS_SYSVIEW_PRINT = 26,
    TKS_SYSVIEW_END_CALL = 28,
    TKS_SYSVIEW_EXTENDED = 31,
    TKS_SYSVIEW_FIRST_CALL = 32,
    TKS_SYSVIEW_FIRST_MODULE_EVENT = 512
};

enum {
    TKS_SYSVIEW_EX_MARK = 0,
    TKS_SYSVIEW_EX_HEAP_DEFINE = 2,
    TKS_SYSVIEW_EX_HEAP_ALLOC,
    TKS_SYSVIEW_EX_HEAP_ALLOC_EX,
    TKS_SYSVIEW_EX_HEAP_FREE
};

/* The longest text whose size takes one byte is 254. */
#define TKS_SYSVIEW_TEXT (SEGGER_SYSVIEW_MAX_STRING_LEN < 254 ? SEGGER_SYSVIEW_MAX_STRING_LEN : 254)

#define TKS_SYSVIEW_NESTING 16

typedef struct {
    uint32_t depth;
    uint16_t numbers[TKS_SYSVIEW_NESTING];
} tks_sysview_interrupts;

extern uint32_t tks_sysview_muted;
extern tks_sysview_interrupts tks_sysview_entered[TKS_CORES];

TKS_INLINE_ bool tks_sysview_wants(uint32_t id) {
    return id >= TKS_SYSVIEW_FIRST_CALL || !(tks_sysview_muted >> id & 1);
}

TKS_INLINE_ bool tks_sysview_is_in_interrupt(void) {
#ifdef __ARM_ARCH_PROFILE
    return TKS_THIS_ISR() != 0;
#else
    return tks_sysview_entered[tks_core_number()].depth != 0;
#endif
}

#endif
