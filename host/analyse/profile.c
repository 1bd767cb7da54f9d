/* Which functions the time went to, and who called them. Samples are few, so they are always
 * gathered. A tree of spans costs time for each, so it is made only when asked for. */
#include "analyse/analyses.h"
#include "analyse/branches.h"
#include "analyse/figures.h"
#include "base/per_id.h"

enum {
    DEEPEST_INDENT = 40
};

typedef struct {
    CallTree *tree;
    bool shows_tree;
} Profile;

typedef struct {
    int64_t self, total, calls;
    uint32_t open; /* how often it is among the branches above */
} Heat;

static void *start(Machine *machine, const ReportOptions *options) {
    Profile profile = {
        call_tree_start_with(machine, (CallTreeOptions){.has_only_samples = !options->has_tree,
                                                        .compensates = options->compensate}),
        options->has_tree};
    return g_memdup2(&profile, sizeof profile);
}

/* A function that calls itself counts once in its total. */
static GArray *heat_by_label(const GArray *branches) {
    GArray *heats = per_id_new(Heat);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Id));
    for (guint i = 0; i < branches->len; i++) {
        const Branch *branch = &g_array_index(branches, Branch, i);
        for (; path->len > branch->depth; g_array_set_size(path, path->len - 1))
            per_id(heats, Heat, g_array_index(path, Id, path->len - 1))->open--;
        Heat *heat = per_id(heats, Heat, branch->node->label);
        heat->self = sum_ns(heat->self, branch->self);
        heat->total = sum_ns(heat->total, heat->open++ ? 0 : branch->total);
        heat->calls += branch->node->count;
        g_array_append_val(path, branch->node->label);
    }
    return heats;
}

#define WEIGHT_COLUMNS(self_key, total_key, type)                                              \
    {self_key, "self", type}, {"self_share", "share", CELL_BAR}, {total_key, "total", type}, { \
        "total_share", "share", CELL_SHARE                                                     \
    }
#define WEIGHT_CELLS(weights, whole)                                                           \
    cell_int((weights)->self), cell_share((weights)->self, whole), cell_int((weights)->total), \
        cell_share((weights)->total, whole)
#define SAMPLE_WEIGHTS WEIGHT_COLUMNS("self_samples", "total_samples", CELL_COUNT)
#define SPAN_WEIGHTS WEIGHT_COLUMNS("self_ns", "total_ns", CELL_TIME)
#define SAMPLE_CALLS \
    { "count", NULL, CELL_COUNT }
#define SPAN_CALLS \
    { "count", "calls", CELL_COUNT }
#define TREE_COLUMNS                                           \
    {"name", NULL, CELL_TEXT}, {"depth", NULL, CELL_NUMBER}, { \
        NULL, "name", CELL_TEXT                                \
    }

typedef struct {
    const char *hot_key, *hot_title, *tree_key, *tree_title, *self_key;
    const Column *hot_columns, *tree_columns;
} Layout;

static const Layout layouts[] = {
    [WEIGH_SAMPLES] =
        {"hot_functions", "Hot functions, in samples", "sample_tree", "Call tree, in samples",
         "self_samples",
         (const Column[]){
             {"name", "function", CELL_TEXT}, SAMPLE_CALLS, SAMPLE_WEIGHTS, SOURCE_COLUMNS, {0}},
         (const Column[]){TREE_COLUMNS, SAMPLE_CALLS, SAMPLE_WEIGHTS, {0}}},
    [WEIGH_SPANS] =
        {"hot_spans", "Hot functions and spans", "call_tree", "Call tree", "self_ns",
         (const Column[]){
             {"name", "name", CELL_TEXT}, SPAN_CALLS, SPAN_WEIGHTS, SOURCE_COLUMNS, {0}},
         (const Column[]){TREE_COLUMNS, SPAN_CALLS, SPAN_WEIGHTS, {0}}},
};

static void add_hot(Document *document, const Layout *layout, const Catalog *catalog,
                    const GArray *branches, int64_t whole) {
    g_autoptr(GArray) heats = heat_by_label(branches);
    Table *table =
        document_table(document, layout->hot_key, layout->hot_title, layout->hot_columns);
    for (Id id = 1; id < heats->len; id++) {
        const Heat *heat = per_id(heats, Heat, id);
        const Label *label = &catalog->labels[id];
        if (heat->total || heat->calls)
            TABLE_ROW(table, cell_text(label->name), cell_if(heat->calls, cell_int(heat->calls)),
                      WEIGHT_CELLS(heat, whole), SOURCE_CELLS(label));
    }
    table_sort(table, layout->self_key);
}

static void add_tree(Document *document, const Layout *layout, const GArray *branches,
                     int64_t whole) {
    Table *table =
        document_table(document, layout->tree_key, layout->tree_title, layout->tree_columns);
    for (guint i = 0; i < branches->len; i++) {
        const Branch *branch = &g_array_index(branches, Branch, i);
        g_autofree char *indented =
            g_strdup_printf("%*s%s", (int)MIN(branch->depth, DEEPEST_INDENT), "", branch->name);
        TABLE_ROW(table, cell_text(branch->name), cell_int(branch->depth), cell_text(indented),
                  cell_if(branch->node->count, cell_int(branch->node->count)),
                  WEIGHT_CELLS(branch, whole));
    }
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    const Profile *profile = data;
    for (Weighing by = WEIGH_SAMPLES; by <= (profile->shows_tree ? WEIGH_SPANS : WEIGH_SAMPLES);
         by++) {
        int64_t whole;
        g_autoptr(GArray) branches = branches_of(profile->tree, machine->catalog, by, &whole);
        add_hot(document, &layouts[by], machine->catalog, branches, whole);
        if (profile->shows_tree)
            add_tree(document, &layouts[by], branches, whole);
    }
}

static void free_profile(void *data) {
    call_tree_free(((Profile *)data)->tree);
    g_free(data);
}

const Analysis profile_analysis = {start, tabulate, free_profile};
