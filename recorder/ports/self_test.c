#include "self_test.h"

#include <tickscope.h>

#define PATIENCE 100000 /* readings in which even a 32 kHz clock must tick */
#define TICKS_TO_WATCH 100

static uint32_t read_clock(void) {
    uint32_t key = tks_cpu_lock();
    uint32_t now = tks_now();
    tks_cpu_unlock(key);
    return now;
}

static const char *check_lock(void) {
    bool holds = tks_cpu_can_lock();
    uint32_t outer = tks_cpu_lock();
    uint32_t inner = tks_cpu_lock();
    tks_cpu_unlock(inner);
    uint32_t still = tks_cpu_lock();
    tks_cpu_unlock(still);
    tks_cpu_unlock(outer);
    uint32_t after = tks_cpu_lock();
    tks_cpu_unlock(after);
    if (!holds || inner == outer)
        return "tks_cpu_lock does not mask: is this code privileged, with interrupts enabled?";
    if (still != inner)
        return "tks_cpu_unlock ends an outer critical section";
    return after == outer ? NULL : "tks_cpu_unlock does not restore the mask";
}

static const char *check_clock(void) {
    const uint32_t half_a_turn = 1U << (TKS_CLOCK_BITS - 1);
    uint32_t before = read_clock();
    uint32_t ticks = 0;
    for (uint32_t i = 0; i < PATIENCE && ticks < TICKS_TO_WATCH; i++) {
        uint32_t now = read_clock();
        if (now - before >= half_a_turn)
            return "the clock runs backwards: see TKS_CLOCK_DOWN and TKS_CLOCK_BITS";
        ticks += now != before;
        before = now;
    }
    return ticks ? NULL : "the clock does not run";
}

static const tks_block *open_block(void) {
    return tks_this_core()->path[TKS_CPU_FAST_PATH];
}

static const uint32_t *last_word(void) {
    return (const uint32_t *)(const void *)((const char *)open_block() + open_block()->last);
}

static bool is_listed(uint32_t head, tks_kind kind) {
    uint32_t id = head >> TKS_DELTA_BITS & ((1U << TKS_ID_BITS) - 1);
    for (const tks_site_entry *site = tks_first_site; tks_is_site(site); site = tks_next_site(site))
        if (site->id == id)
            return !TKS_NAMES_IN_FLASH || (site->kind_and_line & 0xFF) == kind;
    return false;
}

/* Enough rounds to change blocks and go round the ring. */
static const char *check_records(void) {
    for (uint32_t round = 0; round < 100; round++) {
        TKS_INSTANT("self-test");
        uint32_t instant = *last_word();
        uint32_t before = read_clock();
        TKS_COUNTER("self-test", round);
        const uint32_t *counter = last_word() - 1;
        if (open_block()->ticks - before > read_clock() - before)
            return "a record's time is not the clock's";
        if (instant >> TKS_SIZE_SHIFT != 0 || counter[0] >> TKS_SIZE_SHIFT != 1 ||
            counter[1] != round)
            return "a record is not stored as it was given";
        if (!is_listed(instant, TKS_KIND_INSTANT) || !is_listed(counter[0], TKS_KIND_COUNTER))
            return "a site is not listed: try TKS_SITES_SECTION=1, and check TKS_CPU_ASM_LOAD_ID";
    }
    return NULL;
}

const char *tks_self_test(void) {
    static uint32_t buffer[128 * TKS_CORES];
    if (!tks_start(&(tks_config){
            .buffer = buffer, .size = sizeof buffer, .clock_hz = 1, .mode = TKS_RING}))
        return "tks_start failed: there are too many sites, or .tks_ids is not at address 0";
    const char *fault = check_lock();
    if (!fault)
        fault = check_clock();
    if (!fault)
        fault = check_records();
    tks_stop();
    return fault;
}
