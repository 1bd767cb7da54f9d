#include "serve/worst.h"

enum {
    MISSES_LISTED = 8,
    LISTED_OF_EACH_KIND = 3
};

typedef struct {
    const char *table, *kind, *family;
    const char *max, *median; /* columns */
} Origin;

static const Origin origins[] = {
    {"frame_sets", "frame", "job", "max_ns", "p50_ns"},
    {"jobs", "job", "job", "response_max_ns", "response_p50_ns"},
    {"spans", "span", "span", "max_ns", "p50_ns"},
    {"interrupts", "interrupt", "interrupt", "max_ns", "p50_ns"},
    {"async_spans", "asynchronous span", "async", "max_ns", "p50_ns"},
};

static int weightiest_first(const void *left, const void *right) {
    double a = ((const Worst *)left)->weight;
    double b = ((const Worst *)right)->weight;
    return (a < b) - (a > b);
}

static void add_weightiest(GArray *list, GArray *candidates, guint limit) {
    g_array_sort(candidates, weightiest_first);
    g_array_append_vals(list, candidates->data, MIN(candidates->len, limit));
}

/* The longest of all would always be main(), so it goes by the excess over the median. */
static Worst of_row(const Origin *origin, const Table *table, size_t row) {
    Worst worst = {.kind = origin->kind,
                   .family = origin->family,
                   .name = table_cell(table, row, "name")->text,
                   .at = table_cell(table, row, "max_at_ns")->value,
                   .ns = table_cell(table, row, origin->max)->value,
                   .median = table_cell(table, row, origin->median)->value,
                   .count = table_cell(table, row, "count")->value};
    worst.weight = (double)(worst.ns - worst.median) + (double)worst.ns * 0x1p-40;
    return worst;
}

static GArray *list_misses(const KeptTracks *kept, const Catalog *catalog) {
    GArray *misses = g_array_new(false, false, sizeof(Worst));
    for (guint series = 0; series < kept->jobs->len; series++) {
        const JobTrack *track = kept_job(kept, series);
        if (!track || !track->misses)
            continue;
        Worst worst = {.kind = catalog->jobs[track->last.job].is_frame ? "frame" : "job",
                       .family = "job",
                       .name = instance_name(catalog, &track->last),
                       .at = track->worst_miss_at,
                       .ns = track->worst_miss_ns,
                       .misses = track->misses,
                       .weight = (double)(track->worst_miss_ns - track->last.contract.deadline)};
        g_array_append_val(misses, worst);
    }
    return misses;
}

GArray *worst_list(const Document *report, const KeptTracks *kept, const Catalog *catalog) {
    g_autoptr(GArray) misses = list_misses(kept, catalog);
    g_autoptr(GHashTable) missed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < misses->len; i++) {
        Worst *miss = &g_array_index(misses, Worst, i);
        g_hash_table_insert(missed, (char *)miss->name, miss);
    }
    g_autoptr(GArray) longest = g_array_new(false, false, sizeof(Worst));
    for (size_t i = 0; report && i < G_N_ELEMENTS(origins); i++) {
        const Table *table = document_find(report, origins[i].table);
        g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Worst));
        for (size_t row = 0; table && row < table->row_count; row++) {
            Worst worst = of_row(&origins[i], table, row);
            Worst *miss = g_hash_table_lookup(missed, worst.name);
            if (miss && g_str_equal(miss->family, worst.family)) {
                miss->count = worst.count;
                miss->median = worst.median;
            } else if (worst.count) {
                g_array_append_val(candidates, worst);
            }
        }
        add_weightiest(longest, candidates, LISTED_OF_EACH_KIND);
    }
    GArray *list = g_array_new(false, false, sizeof(Worst));
    add_weightiest(list, misses, MISSES_LISTED);
    return g_array_append_vals(list, longest->data, longest->len);
}
