#include "analyse/call_tree.h"

#include "analyse/compensate.h"
#include "analyse/histogram.h"
#include "base/per_id.h"

enum {
    MOST_MOVED = 16
};

/* The nodes of one owner's open spans, outermost first. */
typedef struct {
    uint32_t root;
    uint32_t depth, room;
    uint32_t *nodes;
} Path;

static uint32_t add_node(CallTree *tree, CallNode node) {
    g_array_append_val(tree->nodes, node);
    return tree->nodes->len - 1;
}

static Path *path_of(CallTree *tree, Id lane, Id context) {
    Path *path =
        context ? per_id(tree->context_paths, Path, context) : per_id(tree->lane_paths, Path, lane);
    if (!path->root)
        path->root = add_node(tree, (CallNode){.context = context, .lane = context ? 0 : lane});
    return path;
}

static uint32_t child_of(CallTree *tree, uint32_t parent, Id group) {
    uint64_t key = (uint64_t)parent << 32 | group;
    uint32_t child = id_map_get(&tree->children, key);
    if (!child) {
        const CallNode *above = call_tree_node(tree, parent);
        child = add_node(tree, (CallNode){.parent = parent,
                                          .label = group,
                                          .context = above->context,
                                          .lane = above->lane});
        id_map_set(&tree->children, key, child);
    }
    return child;
}

static void begin_span(CallTree *tree, Path *path, Id group) {
    if (path->depth == path->room) {
        path->room = MAX(path->room * 2, 8);
        path->nodes = g_renew(uint32_t, path->nodes, path->room);
    }
    uint32_t parent = path->depth ? path->nodes[path->depth - 1] : path->root;
    path->nodes[path->depth++] = child_of(tree, parent, group);
}

static void add_sample(CallTree *tree, const Catalog *catalog, uint32_t root, Id call) {
    uint64_t key = (uint64_t)root << 32 | call;
    uint32_t node = id_map_get(&tree->sampled, key);
    if (!node) {
        g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Id));
        for (; call; call = catalog->calls[call].caller)
            g_array_append_val(groups, catalog->labels[catalog->calls[call].label].group);
        node = root;
        for (guint i = groups->len; i--;)
            node = child_of(tree, node, g_array_index(groups, Id, i));
        id_map_set(&tree->sampled, key, node);
    }
    call_tree_node(tree, node)->samples++;
}

static void on_event(void *tree, const Machine *machine, const Event *event) {
    Path *path = path_of(tree, event->lane, machine_actor(machine, event));
    if (event->kind == EVENT_SPAN_BEGIN)
        begin_span(tree, path, machine->catalog->labels[event->id].group);
    else
        add_sample(tree, machine->catalog, path->root, event->id);
}

static void on_span(void *tree, G_GNUC_UNUSED const Machine *machine, const Span *span) {
    Path *path = path_of(tree, span->lane, span->context);
    uint32_t index = path->nodes[span->depth], depth = path->depth;
    /* Those that outlast it were not its children. Each that moves may take a new node. */
    path->depth = span->depth;
    for (uint32_t inner = span->depth + 1; inner < depth; inner++) {
        if (depth - span->depth <= MOST_MOVED)
            begin_span(tree, path, call_tree_node(tree, path->nodes[inner])->label);
        else
            path->nodes[path->depth++] = path->nodes[inner];
    }
    if (span->outcome == OUTCOME_LOST)
        return;
    CallNode *node = call_tree_node(tree, index);
    node->count += span->outcome == OUTCOME_COMPLETE;
    node->total_ns = sum_ns(node->total_ns, span->end - span->begin);
    node->self_ns = sum_ns(node->self_ns, span->self_ns);
    node->self_cpu_ns = sum_ns(node->self_cpu_ns, span->self_cpu_ns);
}

static void clear_path(void *path) {
    g_free(((Path *)path)->nodes);
}

CallTree *call_tree_start_with(Machine *machine, CallTreeOptions options) {
    CallTree *tree = g_new0(CallTree, 1);
    tree->nodes = g_array_new(false, true, sizeof(CallNode));
    add_node(tree, (CallNode){0});
    tree->context_paths = per_id_new(Path);
    tree->lane_paths = per_id_new(Path);
    g_array_set_clear_func(tree->context_paths, clear_path);
    g_array_set_clear_func(tree->lane_paths, clear_path);
    Observer observer = {
        .data = tree, .kinds = KIND_BIT(EVENT_SAMPLE), .ignores_args = true, .on_event = on_event};
    if (!options.has_only_samples) {
        observer.kinds |= KIND_BIT(EVENT_SPAN_BEGIN);
        observer.on_span = on_span;
    }
    tree->compensator =
        observe_compensated(machine, observer, options.compensates && observer.on_span);
    return tree;
}

void call_tree_free(CallTree *tree) {
    if (!tree)
        return;
    g_array_unref(tree->nodes);
    g_array_unref(tree->context_paths);
    g_array_unref(tree->lane_paths);
    compensator_free(tree->compensator);
    id_map_clear(&tree->children);
    id_map_clear(&tree->sampled);
    g_free(tree);
}
