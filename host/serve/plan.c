#include "serve/plan.h"

typedef struct {
    const Node *node;
    size_t leaf;
    bool needs_detail;
    Block *details[2]; /* of the replayed tracks and of the kept ones, once asked for */
} Stretch;

static void clear_stretch(void *data) {
    block_release(((Stretch *)data)->details[0]);
    block_release(((Stretch *)data)->details[1]);
}

static void plan_node(Plan *plan, int level, size_t at) {
    const Node *node = index_node(plan->index, level, at);
    bool is_open = node == &plan->index->open;
    bool is_later = node->begin > plan->to;
    if (node->end <= plan->from || (is_later && !is_open && node->summary->earliest > plan->to))
        return;
    /* Of a later node, only what began earlier is wanted, and a leaf's summary has that whole. */
    bool is_enough = is_later ? level == 0 && !is_open : node->shift <= plan->shift;
    /* No zoom could part the pieces of leaf after leaf at one time. */
    is_enough |= at && !is_open && node->end == node->begin + 1;
    if (is_enough || level == 0) {
        g_array_append_vals(plan->stretches, &(Stretch){node, at, !is_enough, {0}}, 1);
        if (!is_enough && !is_open && !index_is_cached(plan->index, at)) {
            plan->replayed_leaves++;
            plan->replayed_events += node->events;
        }
        return;
    }
    for (size_t child = 0; child < NODE_CHILDREN; child++)
        plan_node(plan, level - 1, at * NODE_CHILDREN + child);
}

static void plan_all(Plan *plan) {
    g_array_set_size(plan->stretches, 0);
    plan->replayed_leaves = plan->replayed_events = 0;
    size_t at = 0;
    for (int level = INDEX_LEVELS - 1; level >= 0; level--) {
        size_t count = level ? plan->index->levels[level]->len : index_leaf_count(plan->index);
        for (at *= NODE_CHILDREN; at < count; at++)
            plan_node(plan, level, at);
    }
}

Plan plan_new(Index *index, Cursor *cursor, PictureQuery query) {
    Plan plan = {index, cursor, query.from, query.to, query.shift, 0, 0, NULL};
    plan.stretches = g_array_new(false, false, sizeof(Stretch));
    g_array_set_clear_func(plan.stretches, clear_stretch);
    /* A view within two leaves is always exact, since their summaries would show it as a blur. */
    for (plan_all(&plan); plan.replayed_leaves > 2 && plan.replayed_events > query.replay_limit;
         plan_all(&plan))
        plan.shift++;
    return plan;
}

void plan_clear(Plan *plan) {
    g_array_unref(plan->stretches);
}

const Block *plan_block(const Plan *plan, guint index, bool is_kept) {
    if (index >= plan->stretches->len)
        return NULL;
    Stretch *stretch = &g_array_index(plan->stretches, Stretch, index);
    if (!stretch->needs_detail)
        return stretch->node->summary;
    if (!stretch->details[is_kept] && !cursor_is_abandoned(plan->cursor))
        stretch->details[is_kept] = index_detail(plan->index, plan->cursor, stretch->leaf, is_kept);
    return stretch->details[is_kept];
}

void plan_add_track(const Plan *plan, TrackKey key, int shift, Block *picture) {
    Folding folding = {shift, plan->from, plan->to, INT64_MIN};
    block_add(picture, key, NULL, 0, folding);
    const Block *block = NULL;
    for (guint i = 0; (block = plan_block(plan, i, track_is_kept(key))); i++) {
        size_t count = 0;
        const Piece *pieces = block_find(block, key, &count);
        block_add(picture, key, pieces, count, folding);
    }
}
