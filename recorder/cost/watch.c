/* Starting, pausing and stopping a watch. While one of these uses a root it keeps the root busy,
 * so that the scopes of an interrupt or signal handler leave it alone. */
#include "watch.h"

#define TKS_CONTROL_ static TKS_UNTRACED_

/* The root whose clocks a running watch goes by. Null if it has stopped, or its root has. */
TKS_CONTROL_ tks_watch *tks_take_root(tks_watch *watch) {
    tks_watch *root = watch->root;
    if (!watch->is_running || !root || (root != watch && root != tks_running_root()))
        return 0;
    tks_set_busy(root, true);
    return root;
}

TKS_CONTROL_ void tks_choose_path(tks_watch *root) {
    root->is_careful = root->counters || root->suspensions || !tks_watch_has_time(root) ||
                       root->config.options & TKS_WATCH_FENCED;
}

TKS_CONTROL_ void tks_take_readings(tks_watch *root) {
    for (unsigned i = 0; i < root->counters; i++)
        tks_counter_read(i, &root->readings[i]);
}

TKS_CONTROL_ void tks_tell_of_sampling(const tks_watch *watch, bool is_running) {
    if (!(watch->config.options & TKS_WATCH_SAMPLED))
        return;
    tks_port_sample_watch(is_running);
    TKS_PUT_(TKS_KIND_WATCH, (uint32_t)is_running, watch->config.name);
}

/* Also for a child's next call: `top` then has its figures, apart from those in the tree. */
TKS_CONTROL_ void tks_begin_anew(tks_watch *watch, tks_watch *root) {
    for (size_t i = 0; i < watch->nodes_used; i++)
        tks_clear_node(&watch->config.nodes[i]);
    watch->overflows = 0;
    if (watch->config.options & TKS_WATCH_COLD_CACHE && !tks_port_empty_caches())
        watch->refused |= TKS_WATCH_COLD_CACHE;
    if (watch == root)
        tks_take_readings(root);
    tks_clear_node(&watch->top);
    tks_watch_node *node = watch == root ? root->open : &watch->top;
    for (uint64_t now = tks_watch_read(root, false); node; node = node->parent)
        tks_open_node(root, node, now);
    tks_set_busy(root, false);
}

TKS_CONTROL_ void tks_start_child(tks_watch *watch, tks_watch *root) {
    watch->root = root;
    watch->config.options = root->config.options & TKS_WATCH_NO_TIME;
    watch->ns_times = root->ns_times;
    watch->ns_per = root->ns_per;
    watch->counters = root->counters;
    tks_plant_tree(watch, 0, 0);
    tks_watch_enter_(watch->config.name, TKS_UNWEIGHTED_);
    tks_set_busy(root, true);
    watch->node = root->open;
    watch->unlisted = root->unlisted;
    tks_open_node(root, &watch->top,
                  root->unlisted ? tks_watch_read(root, false) : root->open->began);
    tks_set_busy(root, false);
}

TKS_CONTROL_ void tks_start_root(tks_watch *watch) {
    watch->root = watch;
    watch->counters = tks_counter_count();
    tks_port_prepare_watch(watch);
    if (watch->config.options & TKS_WATCH_HIGH_PRIORITY && !tks_port_raise_priority(watch))
        watch->refused |= TKS_WATCH_HIGH_PRIORITY;
    tks_choose_path(watch);
    tks_plant_tree(watch, watch->config.nodes, watch->config.node_count);
    tks_take_readings(watch);
    tks_port_add_root(watch);
    if (!(watch->config.options & TKS_WATCH_RAW))
        tks_calibrate_watch(watch);
    if (!watch->config.node_count)
        tks_port_remove_root(watch);
    tks_set_busy(watch, true);
    tks_tell_of_sampling(watch, true);
    tks_begin_anew(watch, watch);
}

/* Through volatile bytes, or a compiler may call memset and memcpy. */
TKS_CONTROL_ void tks_launch_watch(tks_watch *watch, const tks_watch_config *config) {
    const size_t config_at = offsetof(tks_watch, config);
    for (size_t at = 0; at < sizeof *watch; at++)
        ((volatile char *)watch)[at] =
            at - config_at < sizeof *config ? ((const char *)config)[at - config_at] : 0;
    if (!watch->config.name)
        watch->config.name = "stopwatch";
    if (!watch->config.nodes)
        watch->config.node_count = 0;
    watch->is_running = true;
}

void tks_watch_start(tks_watch *watch, const tks_watch_config *config) {
    if (tks_running_root() == watch) /* it cannot be its own child */
        tks_watch_stop(watch);
    tks_watch *root = tks_running_root();
    tks_launch_watch(watch, config);
    if (root && !root->is_busy)
        tks_start_child(watch, root);
    else
        tks_start_root(watch);
}

void tks_watch_mark(tks_watch *watch) {
    tks_watch *root = tks_take_root(watch);
    if (root)
        tks_begin_anew(watch, root);
}

void tks_watch_suspend(tks_watch *watch) {
    tks_watch *root = watch->is_suspended ? 0 : tks_take_root(watch);
    if (!root)
        return;
    root->frozen = tks_watch_read(root, true);
    root->suspensions++;
    watch->is_suspended = true;
    tks_choose_path(root);
    tks_set_busy(root, false);
}

void tks_watch_resume(tks_watch *watch) {
    tks_watch *root = watch->is_suspended ? tks_take_root(watch) : 0;
    if (!root)
        return;
    watch->is_suspended = false;
    if (--root->suspensions == 0) {
        tks_choose_path(root);
        tks_take_readings(root);
        if (tks_watch_has_time(root))
            root->left_out = (tks_watch_ticks(root) << TKS_WATCH_FRACTION_BITS) - root->frozen;
    }
    tks_set_busy(root, false);
}

TKS_CONTROL_ bool tks_is_open_node(const tks_watch *root, const tks_watch_node *node) {
    const tks_watch_node *open = root->open;
    while (open && open != node)
        open = open->parent;
    return open != 0;
}

/* Ends the scopes that are still open beneath `outer`. */
TKS_CONTROL_ void tks_unwind(tks_watch *root, const tks_watch_node *outer, uint64_t now) {
    root->unlisted = 0;
    for (; root->open != outer; root->open = root->open->parent) {
        tks_close_node(root, root->open, now);
        root->guess = &root->open->follower;
    }
}

TKS_CONTROL_ void tks_stop_child(tks_watch *watch, tks_watch *root, uint64_t now) {
    if (watch->unlisted && root->unlisted >= watch->unlisted)
        root->unlisted = watch->unlisted - 1;
    else if (!watch->unlisted && watch->node->parent && tks_is_open_node(root, watch->node))
        tks_unwind(root, watch->node->parent, now);
    for (unsigned i = 0; i < root->counters; i++)
        ((volatile uint8_t *)watch->top.states)[i] = watch->node->states[i];
}

TKS_CONTROL_ void tks_stop_root(tks_watch *watch, uint64_t now) {
    tks_unwind(watch, &watch->top, now);
    tks_port_remove_root(watch);
    tks_tell_of_sampling(watch, false);
    if (watch->config.options & ~watch->refused & TKS_WATCH_HIGH_PRIORITY)
        tks_port_restore_priority(watch);
    if (tks_port_rate_has_changed(watch))
        watch->refused |= TKS_WATCH_STEADY_CLOCK;
}

/* False if it was not running. */
TKS_CONTROL_ bool tks_halt_watch(tks_watch *watch) {
    tks_watch *root = tks_take_root(watch);
    if (root) {
        uint64_t now = tks_watch_read(root, true);
        if (root == watch)
            tks_stop_root(watch, now);
        else
            tks_stop_child(watch, root, now);
        tks_close_node(root, &watch->top, now);
        tks_set_busy(root, false);
        tks_watch_resume(watch);
    }
    watch->is_running = false;
    return root != 0;
}

void tks_watch_stop(tks_watch *watch) {
    if (tks_halt_watch(watch) && watch->root == watch &&
        !(watch->config.options & TKS_WATCH_SILENT))
        tks_watch_print(watch);
}

void tks_watch_restart(tks_watch *watch) {
    if (watch->is_running && watch->root != watch) {
        tks_watch_mark(watch);
        return;
    }
    tks_halt_watch(watch);
    tks_watch_start(watch, &watch->config);
}

int64_t tks_watch_total(const tks_watch *watch) {
    bool is_known = watch->top.calls && tks_watch_has_time(watch);
    return is_known ? (int64_t)tks_watch_ns(watch, watch->top.total) : -1;
}

/* The time that it takes to answer is left out, as a pause is. */
int64_t tks_watch_elapsed(tks_watch *watch) {
    if (!watch->is_running || !tks_watch_has_time(watch))
        return tks_watch_total(watch);
    bool was_suspended = watch->is_suspended;
    tks_watch_suspend(watch);
    if (!watch->is_suspended)
        return -1;
    int64_t ns = (int64_t)tks_watch_ns(watch, (int64_t)(watch->root->frozen - watch->top.began));
    if (!was_suspended)
        tks_watch_resume(watch);
    return ns;
}

void tks_watch_count(const tks_watch *watch, unsigned counter, tks_count *count) {
    bool is_known = watch->top.calls && counter < watch->counters;
    count->state = is_known ? (tks_count_state)watch->top.states[counter] : TKS_MISSING;
    count->value =
        count->state == TKS_MISSING ? 0 : tks_whole_units((int64_t)watch->top.counts[counter]);
}
