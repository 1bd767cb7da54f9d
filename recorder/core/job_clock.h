/* Firmware's clock and atomics for jobs: see timing/backend.h. */
#ifndef TICKSCOPE_JOB_CLOCK_H
#define TICKSCOPE_JOB_CLOCK_H

#include "core.h"

/* A recorder that is stopped may be started again, with empty windows. */
#define TKS_WINDOWS_MAY_COME (tks_current.pass_kept_blocks && !tks_recording(&tks_cores[0]))
#define TKS_SUMMARY_INTERVAL 1024U

/* The job clock keeps the rate that the recorder's had at the first mark. */
typedef struct {
    uint32_t offset; /* to add to the recorder's clock */
    uint32_t ratio;  /* of the first rate to the present one, in 65536ths; 0 while they are equal */
    uint32_t ticks, fraction; /* while they are not: the last reading, and what it left over */
} tks_job_clock;

extern tks_job_clock tks_job_clocks[TKS_CORES];

TKS_UNTRACED_ uint32_t tks_locked_job_now(void);

TKS_INLINE_ uint32_t tks_job_now(void) {
    if (TKS_CORES > 1 || TKS_CLOCK_IS_EXTENDED_ ||
        __builtin_expect(tks_job_clocks[0].ratio != 0, 0))
        return tks_locked_job_now();
    return tks_now() + tks_job_clocks[0].offset;
}

#define TKS_GET(field) (*(const volatile __typeof__(field) *)&(field))
#define TKS_SET(field, value) (*(volatile __typeof__(field) *)&(field) = (value))
#define tks_put_mark(site, number) tks_put_here_(TKS_SIZED_(1, site), 1, number, 0)
#define tks_job_fence tks_publish

/* Under the lock, so that a stop cannot give the buffer back in between. */
TKS_INLINE_ void tks_put_end_mark(tks_job_state *state, uint32_t site, uint32_t number) {
    uint32_t key = tks_cpu_lock();
    volatile uint32_t *latest = TKS_GET(state->latest_end);
    *latest = number;
    TKS_CACHE_CLEAN((const void *)(uintptr_t)latest, sizeof *latest);
    tks_put_locked_(key, TKS_SIZED_(1, site), 1, number, 0);
}

/* Whether a ring could lose count of the job's instances, for want of a standing to mark. */
#define tks_lacks_standing(state) (TKS_GET((state)->latest_end) == &(state)->unseen_end)

/* Until the next recording, no job writes to its standing. */
TKS_UNTRACED_ void tks_close_standings(void);

/* Cores with no atomic instructions have the lock, which holds against their own interrupts. */
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
#define tks_swap(word, from, to) __sync_bool_compare_and_swap(word, from, to)
#else
#define tks_swap(word, from, to)              \
    __extension__({                           \
        uint32_t tks_key = tks_cpu_lock();    \
        bool tks_is_same = *(word) == (from); \
        if (tks_is_same)                      \
            *(word) = (to);                   \
        tks_cpu_unlock(tks_key);              \
        tks_is_same;                          \
    })
#endif

#endif
