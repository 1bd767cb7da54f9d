/* What the stopwatch's files share, and what they need of a back end.
 *
 * A root keeps a clock for time and one for each counter. At every probe they are put back by what
 * that probe cost, and they stand still while it is suspended. So every scope, however deep and
 * whoever asks, is the plain difference of two readings. One may be below 0 by chance; sums keep
 * the sign, so that they have no bias, and only results are clamped. */
#ifndef TICKSCOPE_COST_WATCH_H
#define TICKSCOPE_COST_WATCH_H

#include "../timing/arithmetic.h"
#include "median.h"
#include "registry.h"

#define TKS_WATCH_FRACTION_BITS 8

/* Each has tks_running_root(), the root of the calling thread or task, and tks_watch_ticks(watch),
 * which reads the clock; tks_watch_fence() lets earlier instructions end before later ones begin.
 * For calibration it has the number of rounds, and of runs of probes in each. Its tks_overlap_
 * calls learn how far each node's probes cost less than that found. */
#ifdef TKS_FIRMWARE_
#include "../core/watch_port.h"
#else
#include "../ports/linux/watch_port.h"
#endif

/* Starts the clock and sets its scale, which stays 0 if not known. It may supply a writer. */
TKS_UNTRACED_ void tks_port_prepare_watch(tks_watch *watch);
TKS_UNTRACED_ void tks_port_add_root(tks_watch *watch);
TKS_UNTRACED_ void tks_port_remove_root(tks_watch *watch);
/* These return false if refused. */
TKS_UNTRACED_ bool tks_port_raise_priority(tks_watch *watch);
TKS_UNTRACED_ bool tks_port_empty_caches(void);
TKS_UNTRACED_ void tks_port_restore_priority(const tks_watch *watch);
TKS_UNTRACED_ void tks_port_sample_watch(bool is_running);
TKS_UNTRACED_ bool tks_port_rate_has_changed(const tks_watch *watch);

/* Among the options in `refused`. */
#define TKS_WATCH_STEADY_CLOCK (1U << 16)

/* watch_tree.c. Reads the root's clocks, less the part of a probe that has passed since last time.
 */
TKS_UNTRACED_ uint64_t tks_watch_read(tks_watch *root, bool is_end);
/* Each call of a node lies between these two, at the times that tks_watch_read gave. */
TKS_UNTRACED_ void tks_open_node(const tks_watch *root, tks_watch_node *node, uint64_t now);
TKS_UNTRACED_ void tks_close_node(const tks_watch *root, tks_watch_node *node, uint64_t now);
TKS_UNTRACED_ void tks_clear_node(tks_watch_node *node);
/* Gives the root an empty tree in those nodes. */
TKS_UNTRACED_ void tks_plant_tree(tks_watch *root, tks_watch_node *nodes, size_t count);
/* Takes a free node, which the caller links in. */
TKS_UNTRACED_ tks_watch_node *tks_add_node(tks_watch *root, tks_watch_node *parent,
                                           const char *name);

/* watch_calibration.c. The watch must be the running root. It is left busy, with an empty tree. */
TKS_UNTRACED_ void tks_calibrate_watch(tks_watch *root);

/* An interrupt or signal handler that finds the root busy finds it so at both ends of a scope. */
TKS_INLINE_ void tks_set_busy(tks_watch *root, bool is_busy) {
    __asm__ volatile("" ::: "memory");
    root->is_busy = is_busy;
    __asm__ volatile("" ::: "memory");
}

TKS_INLINE_ uint64_t tks_whole_units(int64_t fine) {
    return fine > 0 ? ((uint64_t)fine + 128) >> TKS_WATCH_FRACTION_BITS : 0;
}

TKS_INLINE_ bool tks_watch_has_time(const tks_watch *watch) {
    return watch->ns_per && !(watch->config.options & TKS_WATCH_NO_TIME);
}

TKS_INLINE_ uint64_t tks_watch_ns(const tks_watch *watch, int64_t fine) {
    uint64_t scaled = tks_scale(fine > 0 ? (uint64_t)fine : 0, watch->ns_times, watch->ns_per);
    return tks_whole_units((int64_t)scaled);
}

#endif
