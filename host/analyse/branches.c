#include "analyse/branches.h"

#include "analyse/figures.h"

typedef struct {
    Branch branch;
    bool is_shown;
    uint32_t first_child, next_sibling;
} Twig;

static gint lightest_first(gconstpointer left, gconstpointer right, void *data) {
    const Twig *twigs = data;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (twigs[a].branch.total != twigs[b].branch.total)
        return twigs[a].branch.total > twigs[b].branch.total ? 1 : -1;
    return a < b ? 1 : -1;
}

static const char *name_of(const Catalog *catalog, const CallNode *node) {
    if (node->parent)
        return catalog->labels[node->label].name;
    return node->context ? catalog_name(catalog, LIST_CONTEXTS, node->context)
                         : catalog_name(catalog, LIST_LANES, node->lane);
}

/* Twig 0 is the parent of the contexts. */
static Twig *weigh(const CallTree *tree, const Catalog *catalog, Weighing weighing) {
    Twig *twigs = g_new0(Twig, tree->nodes->len);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t index = tree->nodes->len; --index;) {
        const CallNode *node = call_tree_node(tree, index);
        Branch *branch = &twigs[index].branch;
        branch->node = node;
        branch->name = name_of(catalog, node);
        branch->self = weighing == WEIGH_SAMPLES ? node->samples : MAX(node->self_ns, 0);
        branch->total = sum_ns(branch->total, branch->self);
        if (!twigs[index].is_shown &&
            !(weighing == WEIGH_SAMPLES ? node->samples : node->count || node->total_ns))
            continue;
        twigs[node->parent].is_shown = true;
        twigs[node->parent].branch.total = sum_ns(twigs[node->parent].branch.total, branch->total);
        g_array_append_val(order, index);
    }
    g_array_sort_with_data(order, lightest_first, twigs);
    for (guint i = 0; i < order->len; i++) {
        uint32_t index = g_array_index(order, uint32_t, i);
        Twig *parent = &twigs[twigs[index].branch.node->parent];
        twigs[index].next_sibling = parent->first_child;
        parent->first_child = index;
    }
    return twigs;
}

GArray *branches_of(const CallTree *tree, const Catalog *catalog, Weighing weighing,
                    int64_t *whole) {
    g_autofree Twig *twigs = weigh(tree, catalog, weighing);
    GArray *branches = g_array_new(false, false, sizeof(Branch));
    *whole = twigs[0].branch.total;
    for (uint32_t index = twigs[0].first_child; index;) {
        const Twig *twig = &twigs[index];
        g_array_append_val(branches, twig->branch);
        if (twig->first_child) {
            index = twig->first_child;
            twigs[index].branch.depth = twig->branch.depth + 1;
            twigs[index].branch.before = twig->branch.before;
            continue;
        }
        while (!twig->next_sibling && twig->branch.node->parent)
            twig = &twigs[twig->branch.node->parent];
        index = twig->next_sibling;
        twigs[index].branch.depth = twig->branch.depth;
        twigs[index].branch.before = sum_ns(twig->branch.before, twig->branch.total);
    }
    return branches;
}
