#include "../timing/arithmetic.h"
#include "../timing/backend.h"

#define TKS_RATIO_BITS 16

tks_job_clock tks_job_clocks[TKS_CORES];
static uint32_t tks_first_hz;

/* With the lock held. */
TKS_INLINE_ uint32_t tks_read_job_clock(tks_job_clock *clock) {
    uint32_t ticks = tks_now();
    uint32_t passed = ticks - clock->ticks;
    if (clock->ratio) {
        uint64_t scaled = tks_multiply(passed, clock->ratio) + clock->fraction;
        clock->offset += (uint32_t)(scaled >> TKS_RATIO_BITS) - passed;
        clock->fraction = (uint32_t)scaled & ((1U << TKS_RATIO_BITS) - 1);
    }
    clock->ticks = ticks;
    return ticks + clock->offset;
}

uint32_t tks_locked_job_now(void) {
    uint32_t key = tks_lock();
    uint32_t now = tks_read_job_clock(&tks_job_clocks[tks_core_number()]);
    tks_unlock(key);
    return now;
}

TKS_INLINE_ void tks_job_clock_rate(uint32_t hz) {
    uint64_t first = ((uint64_t)tks_first_hz << TKS_RATIO_BITS) + hz / 2;
    uint32_t ratio = hz == tks_first_hz ? 0 : (uint32_t)tks_divide(&first, hz);
    uint32_t key = tks_lock();
    tks_job_clock *clock = &tks_job_clocks[tks_core_number()];
    tks_read_job_clock(clock);
    clock->ratio = ratio;
    tks_unlock(key);
}

TKS_INLINE_ void tks_job_clock_skip(uint32_t ticks) {
    uint32_t key = tks_lock();
    tks_job_clock *clock = &tks_job_clocks[tks_core_number()];
    clock->offset +=
        clock->ratio ? (uint32_t)(tks_multiply(ticks, clock->ratio) >> TKS_RATIO_BITS) : ticks;
    tks_unlock(key);
}

/* A fault handler may stop the recorder, but cannot record. */
TKS_PRIVATE_ void tks_tell_jobs(tks_notice notice, uint32_t value) {
    bool can_record = tks_can_lock() && tks_recording(&tks_cores[0]);
    if (notice == TKS_CLOCK_SKIPPED) {
        tks_job_clock_skip(value);
    } else if (notice == TKS_RATE_CHANGES) {
        tks_job_clock_rate(value);
    } else {
        tks_close_standings();
        tks_close_jobs(can_record);
    }
}

uint32_t tks_job_clock_start(void) {
    if (!tks_first_hz && tks_current.starts) {
        tks_first_hz = tks_current.config.clock_hz;
        tks_current.tell_jobs = tks_tell_jobs;
    }
    return tks_first_hz;
}
