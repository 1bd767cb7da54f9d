/* A root's tree of scopes, and the probes that fill it. */
#include "watch.h"

#define TKS_APART_ static __attribute__((noinline)) TKS_UNTRACED_

TKS_INLINE_ uint64_t tks_read_time(tks_watch *root, bool is_end) {
    root->left_out += is_end ? root->time_cost.inner : root->time_cost.outer;
    return (tks_watch_ticks(root) << TKS_WATCH_FRACTION_BITS) - root->left_out;
}

TKS_APART_ void tks_read_counts(tks_watch *root, bool is_end) {
    for (unsigned i = 0; i < root->counters; i++) {
        const tks_probe_cost_ *cost = &root->count_costs[i];
        tks_count count;
        tks_counter_advance(i, &root->readings[i], &count);
        root->counts[i] +=
            (count.value << TKS_WATCH_FRACTION_BITS) - (is_end ? cost->inner : cost->outer);
        if (count.state > root->open->states[i])
            root->open->states[i] = (uint8_t)count.state;
    }
}

/* The clock is read nearest to the measured code, since counters can be slow to read. */
uint64_t tks_watch_read(tks_watch *root, bool is_end) {
    if (root->suspensions)
        return root->frozen;
    const bool is_fenced = root->config.options & TKS_WATCH_FENCED;
    if (is_fenced)
        tks_watch_fence();
    if (!is_end)
        tks_read_counts(root, false);
    uint64_t now = tks_watch_has_time(root) ? tks_read_time(root, is_end) : 0;
    if (is_end)
        tks_read_counts(root, true);
    if (is_fenced)
        tks_watch_fence();
    return now;
}

void tks_clear_node(tks_watch_node *node) {
    volatile tks_watch_node *plain = node; /* or a compiler may call memset */
    plain->calls = 0;
    plain->total = plain->most = 0;
    plain->least = INT64_MAX;
    tks_overlap_restart(node);
    for (unsigned i = 0; i < TKS_COUNTERS; i++) {
        plain->counts[i] = 0;
        plain->states[i] = TKS_COUNTED;
    }
}

void tks_open_node(const tks_watch *root, tks_watch_node *node, uint64_t now) {
    node->began = now;
    for (unsigned i = 0; i < root->counters; i++)
        node->counts[i] -= root->counts[i];
}

TKS_INLINE_ void tks_add_call(tks_watch_node *node, uint64_t now) {
    int64_t time = (int64_t)(now - node->began);
    node->calls++;
    node->total += time;
    if (time < node->least)
        node->least = time;
    if (time > node->most)
        node->most = time;
}

void tks_close_node(const tks_watch *root, tks_watch_node *node, uint64_t now) {
    tks_add_call(node, now);
    for (unsigned i = 0; i < root->counters; i++) {
        node->counts[i] += root->counts[i];
        if (node->parent && node->states[i] > node->parent->states[i])
            node->parent->states[i] = node->states[i];
    }
}

TKS_INLINE_ void tks_make_node(tks_watch_node *node, const char *name, tks_watch_node *parent) {
    volatile tks_watch_node *plain = node;
    plain->name = name;
    plain->parent = parent;
    plain->child = plain->sibling = plain->first = plain->follower = 0;
    tks_overlap_forget(node);
    tks_clear_node(node);
}

void tks_plant_tree(tks_watch *root, tks_watch_node *nodes, size_t count) {
    root->config.nodes = nodes;
    root->config.node_count = count;
    root->nodes_used = root->unlisted = 0;
    root->overflows = 0;
    tks_make_node(&root->top, root->config.name, 0);
    root->open = &root->top;
    root->guess = &root->top.first;
}

tks_watch_node *tks_add_node(tks_watch *root, tks_watch_node *parent, const char *name) {
    tks_watch_node *node = &root->config.nodes[root->nodes_used++];
    tks_make_node(node, name, parent);
    return node;
}

/* Null, and counted, if there is no room. */
TKS_APART_ tks_watch_node *tks_find_node(tks_watch *root, const char *name) {
    tks_watch_node **link = &root->open->child;
    while (*link && (*link)->name != name && !tks_same_text((*link)->name, name))
        link = &(*link)->sibling;
    if (root->unlisted || (!*link && root->nodes_used == root->config.node_count)) {
        root->unlisted++;
        root->overflows++;
        return *root->guess = 0;
    }
    if (!*link)
        *link = tks_add_node(root, root->open, name);
    return *root->guess = *link;
}

TKS_INLINE_ void tks_descend(tks_watch *root, tks_watch_node *node) {
    root->open = node;
    root->guess = &node->first;
}

TKS_INLINE_ void tks_ascend(tks_watch *root, tks_watch_node *node) {
    root->open = node->parent;
    root->guess = &node->follower;
}

TKS_APART_ bool tks_enter_carefully(tks_watch *root, const char *name) {
    tks_watch_node *node = *root->guess;
    if (!node || node->name != name)
        node = tks_find_node(root, name);
    if (node) {
        tks_open_node(root, node, tks_watch_read(root, false));
        tks_descend(root, node);
        if (!root->is_careful)
            tks_overlap_begin(root, node);
    }
    tks_set_busy(root, false);
    return true;
}

TKS_APART_ void tks_leave_carefully(tks_watch *root) {
    tks_watch_node *node = root->open;
    if (root->unlisted) {
        root->unlisted--;
    } else if (node->parent) {
        tks_close_node(root, node, tks_watch_read(root, true));
        tks_ascend(root, node);
    }
    tks_set_busy(root, false);
}

/* Scopes mostly come in the order of last time, so a probe needs no search and its cost is even. */
bool tks_watch_enter_(const char *name, uint32_t weight) {
    tks_watch *root = tks_running_root();
    if (!root || root->is_busy || weight < root->config.min_weight)
        return false;
    tks_set_busy(root, true);
    tks_watch_node *node = *root->guess;
    if (__builtin_expect(!node || node->name != name || root->is_careful, 0))
        return tks_enter_carefully(root, name);
    tks_descend(root, node);
    node->began = tks_read_time(root, false);
    tks_overlap_begin(root, node);
    tks_set_busy(root, false);
    return true;
}

void tks_watch_leave_(void) {
    tks_watch *root = tks_running_root();
    if (!root || root->is_busy)
        return;
    tks_set_busy(root, true);
    tks_watch_node *node = root->open;
    if (__builtin_expect(root->unlisted || root->is_careful || !node->parent, 0)) {
        tks_leave_carefully(root);
        return;
    }
    if (tks_overlap_is_fenced(root, node)) {
        tks_add_call(node, tks_end_fenced_call(root, node));
    } else {
        root->left_out += (uint64_t)tks_overlap_correction(node);
        uint64_t now = tks_read_time(root, true);
        tks_overlap_note(node, now);
        tks_add_call(node, now);
    }
    tks_ascend(root, node);
    tks_set_busy(root, false);
}
