/* The counters that processors have: the Cortex-M's DWT, and RISC-V's cycles and instructions. */
#include "../cost/registry.h"
#include "core.h"

#if defined(TKS_CPU_CYCLE_ADDRESS) && !defined(TKS_PROCESSOR_HEADER)

#define TKS_DWT_ ((volatile uint32_t *)0xE0001000U)
#define TKS_DWT_NO_PROFILING (1U << 24)
#define TKS_DWT_FIRST_ENABLE 15 /* plus the register's number */

/* In the order of their registers, which follow the control register. */
static const char *const tks_dwt_names[] = {"cycles",       "extra-cycles",      "exception-cycles",
                                            "sleep-cycles", "load-store-cycles", "folded"};

/* Unprivileged code, which cannot mask interrupts, would fault on these registers. */
TKS_PRIVATE_ bool tks_read_dwt(const tks_counter_source *source, tks_reading *reading) {
    uint32_t key = tks_cpu_lock();
    bool is_privileged = tks_cpu_primask_() != 0;
    if (is_privileged) {
        reading->value = TKS_DWT_[source->context];
        reading->bound = TKS_DWT_[1];
    }
    tks_cpu_unlock(key);
    return is_privileged;
}

TKS_PRIVATE_ bool tks_dwt_counts(void) {
    tks_cpu_start_cycles();
    uint32_t first = TKS_DWT_[1];
    for (unsigned tries = 0; tries < 8; tries++)
        if (TKS_DWT_[1] != first)
            return true;
    return false;
}

void tks_port_open_counter(tks_counter_source *source) {
    for (unsigned i = 0; i < sizeof tks_dwt_names / sizeof *tks_dwt_names; i++) {
        if (!tks_same_text(source->name, tks_dwt_names[i]) || !tks_dwt_counts() ||
            (i > 0 && TKS_DWT_[0] & TKS_DWT_NO_PROFILING))
            continue;
        if (i > 0)
            TKS_DWT_[0] = TKS_DWT_[0] | 1U << (TKS_DWT_FIRST_ENABLE + i + 1);
        source->read = tks_read_dwt;
        source->context = i + 1;
        source->bits = i == 0 ? 32 : 8;
    }
}

#elif defined(TKS_CSR_READ_)

#define TKS_CSR_READER_(function, low, high)                                             \
    TKS_PRIVATE_ bool function(const tks_counter_source *source, tks_reading *reading) { \
        uint32_t upper, lower, again;                                                    \
        (void)source;                                                                    \
        do {                                                                             \
            TKS_CSR_READ_(high, upper);                                                  \
            TKS_CSR_READ_(low, lower);                                                   \
            TKS_CSR_READ_(high, again);                                                  \
        } while (upper != again);                                                        \
        reading->value = (uint64_t)upper << 32 | lower;                                  \
        return true;                                                                     \
    }
TKS_CSR_READER_(tks_read_mcycle, -1280, -1152)
TKS_CSR_READER_(tks_read_minstret, -1278, -1150)

void tks_port_open_counter(tks_counter_source *source) {
    tks_reading before, after;
    if (tks_same_text(source->name, "cycles"))
        source->read = tks_read_mcycle;
    else if (tks_same_text(source->name, "instructions"))
        source->read = tks_read_minstret;
    else
        return;
    /* A core may wire a counter to zero, or start with it inhibited. */
    if (source->read(source, &before) && source->read(source, &after) &&
        before.value == after.value)
        source->read = 0;
}

#else

void tks_port_open_counter(tks_counter_source *source) {
    source->read = 0;
}

#endif

void tks_counter_use_defaults(void) {
    tks_counter_use("cycles");
#ifdef TKS_CSR_READ_
    tks_counter_use("instructions");
#endif
}
