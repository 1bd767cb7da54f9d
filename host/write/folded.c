/* Folded stacks for flame graphs: "context;span;span weight". The weight is nanoseconds on a
 * processor, or for a trace with sampled call stacks the number of samples. */
#include "analyse/call_tree.h"
#include "analyse/histogram.h"
#include "base/per_id.h"
#include "write/export.h"

enum {
    DEPTH_LIMIT = 1024 /* each line repeats its stack, so the size goes with the depth squared */
};

typedef struct {
    Output *output;
    const Catalog *catalog;
    GString *frame;
    GArray *lost_ns; /* int64_t for each lane; at least 1 if it has a gap */
} Folded;

static void put_frame(Folded *folded, const char *name, char separator) {
    text_append_printable(g_string_truncate(folded->frame, 0), *name ? name : "(unnamed)");
    output_text(folded->output, g_strdelimit(folded->frame->str, ";", ':'));
    output_char(folded->output, separator);
}

static void put_weight(Folded *folded, int64_t weight) {
    output_int(folded->output, weight);
    output_char(folded->output, '\n');
}

/* False if it is too deep. */
static bool put_stack(Folded *folded, const CallTree *tree, const CallNode *node, int64_t weight) {
    Id labels[DEPTH_LIMIT];
    size_t depth = 0;
    for (; node->parent; node = call_tree_node(tree, node->parent)) {
        if (depth == DEPTH_LIMIT)
            return false;
        labels[depth++] = node->label;
    }
    put_frame(folded,
              node->context ? catalog_name(folded->catalog, LIST_CONTEXTS, node->context)
                            : catalog_name(folded->catalog, LIST_LANES, node->lane),
              depth ? ';' : ' ');
    while (depth--)
        put_frame(folded, folded->catalog->labels[labels[depth]].name, depth ? ';' : ' ');
    put_weight(folded, weight);
    return true;
}

static void on_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Gap *gap) {
    *per_id(((Folded *)data)->lost_ns, int64_t, gap->lane) += MAX(gap->end - gap->begin, 1);
}

static void put_time_outside_spans(Folded *folded, const Machine *machine, const GArray *in_spans) {
    for (Id id = 1; id < machine->context_count; id++) {
        int64_t ns = machine_cpu_ns(machine, id) - g_array_index(in_spans, int64_t, id);
        if (ns > 0 && machine->lanes[machine->contexts[id].lane].is_scheduled) {
            put_frame(folded, folded->catalog->contexts[id].name, ' ');
            put_weight(folded, ns);
        }
    }
}

static bool write_folded(Export *export, G_GNUC_UNUSED GError **error) {
    g_autoptr(GString) frame = g_string_new(NULL);
    g_autoptr(GArray) lost_ns = per_id_new(int64_t);
    g_autoptr(GArray) in_spans = per_id_new(int64_t);
    g_array_set_size(in_spans, export->catalog->counts[LIST_CONTEXTS]);
    Folded folded = {export->output, export->catalog, frame, lost_ns};
    g_autoptr(CallTree) tree = call_tree_start(export->machine);
    machine_observe(export->machine, (Observer){.data = &folded, .on_gap = on_gap});
    EXPORT_PREFETCH(export, LIST_LABELS, export->catalog->labels, name);
    export_run(export);

    bool is_sampled = tree->sampled.count > 0;
    int64_t spans = 0;
    int64_t deep_stacks = 0;
    for (uint32_t index = 1; index < tree->nodes->len; index++) {
        const CallNode *node = call_tree_node(tree, index);
        int64_t weight = is_sampled ? node->samples : node->self_cpu_ns;
        spans += node->count;
        int64_t *in_span = per_id(in_spans, int64_t, node->context);
        *in_span = sum_ns(*in_span, node->self_cpu_ns);
        deep_stacks += weight > 0 && !put_stack(&folded, tree, node, weight);
    }
    if (!is_sampled)
        put_time_outside_spans(&folded, export->machine, in_spans);
    for (Id lane = 1; lane < lost_ns->len; lane++) {
        if (g_array_index(lost_ns, int64_t, lane)) {
            put_frame(&folded, "(lost)", ';');
            put_frame(&folded, catalog_name(export->catalog, LIST_LANES, lane), ' ');
            put_weight(&folded, is_sampled ? 1 : g_array_index(lost_ns, int64_t, lane));
        }
    }
    export_omit(export, is_sampled ? spans : 0, "spans beside the samples");
    export_omit(export, deep_stacks, "stacks more than 1,024 deep");
    return true;
}

const WriteFormat folded_writer = {
    .name = "folded",
    .suffixes = ".folded",
    .is_text = true,
    .dropped_kinds = ~(KIND_BIT(EVENT_SPAN_BEGIN) | KIND_BIT(EVENT_SPAN_END) |
                       KIND_BIT(EVENT_SAMPLE) | SCHEDULING_KINDS),
    .kinds_without_args = KIND_BIT(EVENT_SPAN_BEGIN),
    .write = write_folded,
};
