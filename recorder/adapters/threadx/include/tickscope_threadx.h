/* ThreadX 6: include this in tx_user.h. See docs/threadx.md. */
#ifndef TICKSCOPE_THREADX_H
#define TICKSCOPE_THREADX_H

#ifdef TX_EXECUTION_PROFILE_ENABLE
#error "The execution profile kit uses the same hooks: remove TX_EXECUTION_PROFILE_ENABLE"
#endif

#ifndef __ASSEMBLER__
#include "tickscope.h"
#endif

/* Assembly files see TKS_ENABLED only if it is given with -D. */
#if !defined(TKS_ENABLED) || TKS_ENABLED
#ifndef TX_ENABLE_EXECUTION_CHANGE_NOTIFY
#define TX_ENABLE_EXECUTION_CHANGE_NOTIFY
#endif

#ifndef __ASSEMBLER__
#if (defined(TX_ENABLE_WFI) || defined(TX_LOW_POWER)) && TKS_CLOCK_STOPS_IN_WFI_
#error \
    "The cycle counter may stop in idle: name a timer with TKS_CLOCK_ADDRESS, or set TKS_CLOCK_SLEEPS=0"
#endif
struct TX_THREAD_STRUCT;
TKS_API_(void tks_threadx_state_(const struct TX_THREAD_STRUCT *thread, unsigned state), )
#define TX_THREAD_STATE_CHANGE(thread, state) tks_threadx_state_(thread, state);
#endif
#endif

#endif
