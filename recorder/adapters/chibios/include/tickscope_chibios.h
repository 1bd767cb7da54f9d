/* ChibiOS/RT 8: include this at the end of chconf.h. See docs/chibios.md.
 *
 * It takes the place of the kernel's own trace buffer, and so leaves the CH_CFG_*_HOOK macros to
 * the application. A thread's handle is its address. */
#ifndef TICKSCOPE_CHIBIOS_H
#define TICKSCOPE_CHIBIOS_H

#if !defined(_FROM_ASM_) && !defined(__ASSEMBLER__)
#include "tickscope.h"

#if TKS_ENABLED
#undef CH_DBG_TRACE_MASK
#define CH_DBG_TRACE_MASK CH_DBG_TRACE_MASK_DISABLED

#if defined(CORTEX_ENABLE_WFI_IDLE) && CORTEX_ENABLE_WFI_IDLE && TKS_CLOCK_STOPS_IN_WFI_
#error \
    "The cycle counter may stop in idle: name a timer with TKS_CLOCK_ADDRESS, or set TKS_CLOCK_SLEEPS=0"
#endif

#if CH_CFG_USE_REGISTRY
#define TKS_CHIBIOS_NAME_(thread) ((thread)->name)
#else
#define TKS_CHIBIOS_NAME_(thread) ""
#endif
#define TKS_CHIBIOS_MEET_(thread) \
    tks_chibios_meet_(thread, TKS_CHIBIOS_NAME_(thread), (int32_t)(thread)->hdr.pqueue.prio)

#if CH_CFG_USE_MUTEXES
#define TKS_CHIBIOS_HOLDER_(thread) \
    ((thread)->state == CH_STATE_WTMTX ? (uintptr_t)(thread)->u.wtmtxp->owner : TKS_NO_TASK)
#else
#define TKS_CHIBIOS_HOLDER_(thread) TKS_NO_TASK
#endif

/* Comes before the state changes, and also for a thread that is being preempted. */
#define __trace_ready(thread, message)           \
    do {                                         \
        if ((thread)->state == CH_STATE_WTSTART) \
            TKS_CHIBIOS_MEET_(thread);           \
        if ((thread)->state != CH_STATE_CURRENT) \
            tks_task_ready((uintptr_t)(thread)); \
    } while (0)

/* Threads name themselves once they run, so the name is looked at in each switch. A thread that
 * wakes a more urgent one may switch straight to it, with no ready hook. */
#define __trace_switch(next, last)                                                               \
    do {                                                                                         \
        const tstate_t tks_state_ = (last)->state;                                               \
        TKS_CHIBIOS_MEET_(last);                                                                 \
        TKS_CHIBIOS_MEET_(next);                                                                 \
        if (tks_state_ == CH_STATE_FINAL)                                                        \
            tks_chibios_end_(last);                                                              \
        else if (tks_state_ >= CH_STATE_WTSEM && tks_state_ <= CH_STATE_WTCOND)                  \
            tks_object_wait((uintptr_t)(last)->u.wtobjp, TKS_CHIBIOS_HOLDER_(last));             \
        else if (tks_state_ == CH_STATE_READY)                                                   \
            tks_task_ready((uintptr_t)(next));                                                   \
        else                                                                                     \
            tks_task_block((uintptr_t)(last),                                                    \
                           tks_state_ == CH_STATE_SLEEPING ? TKS_BLOCK_DELAY : TKS_BLOCK_OTHER); \
        tks_task_switch((uintptr_t)(next));                                                      \
    } while (0)

#define __trace_isr_enter(name) TKS_ISR_ENTER()
#define __trace_isr_leave(name) tks_chibios_isr_exit_(name)

/* A halt freezes the buffer, with its reason last. */
#define __trace_halt(reason) (tks_log_text(TKS_ERROR, reason), tks_stop())
#endif
#endif

#endif
