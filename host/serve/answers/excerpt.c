/* Analyses of the events between `from` and `to`. "statistics": the report's tables. "flame": the
 * call tree, as [parent, name, count, total, self, on the processor, samples] for each node. */
#include "analyse/call_tree.h"
#include "analyse/report.h"
#include "analyse/window.h"
#include "base/json.h"
#include "serve/answers/answers.h"
#include "serve/typed_json.h"

#include <inttypes.h>

enum {
    BATCHES_PER_CHECK = 256
};

typedef struct {
    Machine *checkpoint;
    Trace *trace;
    Machine *machine;
} Excerpt;

static void excerpt_clear(Excerpt *excerpt) {
    machine_free(excerpt->machine);
    trace_free(excerpt->trace);
    machine_free(excerpt->checkpoint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

static bool excerpt_open(Excerpt *excerpt, const Request *request, GError **error) {
    Window window = {.since = request_time(request, "from", INT64_MIN),
                     .until = request_time(request, "to", request->end + 1)};
    if (window.since > request->start && index_leaf_count(request->index)) {
        window.checkpoint = excerpt->checkpoint =
            index_resume_at(request->index, request->cursor, window.since);
        window.checkpoint_time = window.since;
    }
    excerpt->trace = window_open(cursor_lend(request->cursor), window, error);
    excerpt->machine = machine_new(request->catalog);
    return excerpt->trace != NULL;
}

static void excerpt_run(const Excerpt *excerpt, const Request *request) {
    const Event *events = NULL;
    for (size_t count, batches = 1; (count = trace_next(excerpt->trace, &events)); batches++) {
        machine_feed(excerpt->machine, events, count);
        if (batches % BATCHES_PER_CHECK == 0 && cursor_is_abandoned(request->cursor))
            break;
    }
    machine_finish(excerpt->machine);
}

bool answer_statistics(const Request *request, GError **error) {
    g_auto(Excerpt) excerpt = {0};
    if (!excerpt_open(&excerpt, request, error))
        return false;
    g_autoptr(Report) report = report_start(excerpt.machine, &request->session->options);
    excerpt_run(&excerpt, request);
    g_autoptr(Document) document = report_tabulate(report);
    render_typed_json(document, request->start, request->output);
    return true;
}

static const char *node_name(const Catalog *catalog, const CallNode *node) {
    if (node->parent)
        return catalog_name(catalog, LIST_LABELS, node->label);
    return node->context ? catalog_name(catalog, LIST_CONTEXTS, node->context)
                         : catalog_name(catalog, LIST_LANES, node->lane);
}

bool answer_flame(const Request *request, GError **error) {
    g_auto(Excerpt) excerpt = {0};
    if (!excerpt_open(&excerpt, request, error))
        return false;
    g_autoptr(CallTree) tree = call_tree_start(excerpt.machine);
    excerpt_run(&excerpt, request);
    Output *output = request->output;
    output_char(output, '[');
    for (uint32_t i = 1; i < tree->nodes->len; i++) {
        const CallNode *node = call_tree_node(tree, i);
        put_comma(output, i - 1);
        output_printf(output, "[%u,", node->parent);
        json_string(output, node_name(request->catalog, node));
        output_printf(output, ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "]",
                      node->count, node->total_ns, node->self_ns, node->self_cpu_ns, node->samples);
    }
    output_char(output, ']');
    return true;
}
