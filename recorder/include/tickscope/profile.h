/* What code costs, in the trace: probe cost, counters and samples. See docs/profiling.md. */
#ifndef TICKSCOPE_PROFILE_H
#define TICKSCOPE_PROFILE_H

#include "counters.h"
#include "events.h"

/* Measures a probe and stores its cost in the trace. Call it after tks_start, and again when the
 * clock's rate has changed. Linux does so by itself. */
TKS_FIRMWARE_API_(void tks_calibrate(void), )

/* Where every registered counter stood. */
typedef struct {
    tks_reading readings[TKS_COUNTERS];
    unsigned count;
} tks_baseline;

TKS_API_(void tks_take_baseline(tks_baseline *baseline), (void)baseline)
/* Records each counter and ratio since the baseline, as a counter of the trace, and moves it on. */
TKS_API_(void tks_record_counters(tks_baseline *baseline), (void)baseline)
TKS_API_(void tks_end_counting_(tks_baseline *baseline), (void)baseline)

TKS_INLINE_ void tks_end_counted_scope_(tks_baseline *baseline) {
    if (baseline->count)
        tks_end_counting_(baseline);
}

/* A scope whose span carries every registered counter and ratio. */
#define TKS_SCOPE_COUNTED(name) \
    TKS_SCOPE(name);            \
    TKS_COUNT_SCOPE_(TKS_JOIN_(tks_baseline_, __COUNTER__))
#define TKS_COUNT_SCOPE_(baseline)                                          \
    tks_baseline baseline __attribute__((cleanup(tks_end_counted_scope_))); \
    TKS_ON_() ? tks_take_baseline(&(baseline)) : (void)((baseline).count = 0)

/* Records that a timer interrupt found the program at this address. */
TKS_FIRMWARE_API_(void tks_sample(uintptr_t address), (void)address)
/* From now on, samples count only while a watch with TKS_WATCH_SAMPLED runs; or again at any time.
 */
TKS_FIRMWARE_API_(void tks_sample_watches_only(bool is_so), (void)is_so)

/* Begins a timer's handler, which takes a sample and then runs its body:
 *
 *     TKS_SAMPLE_HANDLER(TIM7_IRQHandler) { TIM7->SR = 0; }
 *
 * On Cortex-M it must be the vector itself. On RV32 the trap handler calls it. */
#define TKS_SAMPLE_HANDLER(handler)       \
    static void tks_then_##handler(void); \
    TKS_EXTERN_ void handler(void);       \
    TKS_SAMPLE_ENTRY_(handler)            \
    TKS_UNTRACED_ static void tks_then_##handler(void)

#if defined(TKS_FIRMWARE_) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
/* Bit 2 of the link register tells which stack has the frame, whose seventh word is the address. */
#define TKS_SAMPLE_ENTRY_(handler)                                                         \
    TKS_EXTERN_ void tks_sample_##handler(const uint32_t *frame);                          \
    TKS_UNTRACED_ __attribute__((used)) void tks_sample_##handler(const uint32_t *frame) { \
        tks_sample(frame[6]);                                                              \
        tks_then_##handler();                                                              \
    }                                                                                      \
    TKS_UNTRACED_ __attribute__((naked)) void handler(void) {                              \
        __asm__(".syntax unified\n movs r0, #4\n mov r1, lr\n tst r0, r1\n mrs r0, msp\n"  \
                "beq 1f\n mrs r0, psp\n1: ldr r1, 2f\n bx r1\n .balign 4\n"                \
                "2: .long tks_sample_" #handler);                                          \
    }
#else
#define TKS_SAMPLE_ENTRY_(handler)     \
    TKS_UNTRACED_ void handler(void) { \
        tks_sample_interrupted_();     \
        tks_then_##handler();          \
    }
TKS_INLINE_ void tks_sample_interrupted_(void) {
#ifdef TKS_CSR_READ_
    uint32_t mepc;
    TKS_CSR_READ_(0x341, mepc);
    tks_sample(mepc);
#endif
}
#endif

#endif
