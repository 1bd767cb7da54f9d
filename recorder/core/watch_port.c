/* Firmware's part of the stopwatch. */
#include "../cost/watch.h"

tks_watch *tks_roots[TKS_CORES];

void tks_port_prepare_watch(tks_watch *watch) {
    tks_clock_start();
    watch->first_hz = tks_current.config.clock_hz;
    watch->ns_times = 1000000000;
    watch->ns_per = watch->config.clock_hz ? watch->config.clock_hz : watch->first_hz;
}

bool tks_port_rate_has_changed(const tks_watch *watch) {
    return watch->first_hz && watch->first_hz != tks_current.config.clock_hz;
}

void tks_port_add_root(tks_watch *watch) {
    uint32_t key = tks_cpu_lock();
    watch->task = tks_this_core()->task;
    watch->next = tks_roots[tks_core_number()];
    tks_roots[tks_core_number()] = watch;
    tks_cpu_unlock(key);
}

void tks_port_remove_root(tks_watch *watch) {
    uint32_t key = tks_cpu_lock();
    tks_watch **link = &tks_roots[tks_core_number()];
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link)
        *link = watch->next;
    tks_cpu_unlock(key);
}

/* The highest priority there is: nothing that can be masked gets in. */
bool tks_port_raise_priority(tks_watch *watch) {
    bool can_lock = tks_cpu_can_lock();
    watch->old_priority[0] = tks_cpu_lock();
    return can_lock;
}

void tks_port_restore_priority(const tks_watch *watch) {
    tks_cpu_unlock(watch->old_priority[0]);
}

bool tks_port_empty_caches(void) {
#ifdef TKS_CACHE_EMPTY
    TKS_CACHE_EMPTY();
    return true;
#else
    return false;
#endif
}
