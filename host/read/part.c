#include "read/part.h"

#include "read/late.h"
enum {
    BATCHES_PER_TRIM = 64
};

typedef struct {
    Source source;
    Source *reader;
    const Part *part;
    Catalog *catalog;
    char *name; /* null when it is alone */
    uint64_t batches;
} PartSource;

/* How far the catalog had got before the reader was called. */
typedef struct {
    Id lanes;
    guint problems;
} Progress;

static Progress progress_of(const Catalog *catalog) {
    return (Progress){catalog->counts[LIST_LANES], catalog->problems->len};
}

static void sign_additions(const PartSource *source, Progress before) {
    Catalog *catalog = source->catalog;
    if (source->name) /* it would be taken for that of every file */
        catalog->probe_cost_ps = 0;
    for (Id lane = before.lanes; source->name && lane < catalog->counts[LIST_LANES]; lane++)
        catalog->lanes[lane].name = catalog_printf(catalog, "%s" LANE_FILE_SEPARATOR "%s",
                                                   source->name, catalog->lanes[lane].name);
    for (guint i = before.problems; source->name && i < catalog->problems->len; i++) {
        g_autofree char *message = catalog->problems->pdata[i];
        catalog->problems->pdata[i] = g_strdup_printf("%s: %s", source->name, message);
    }
}

/* Flows keep their keys, so that they join across files. Asynchronous spans must not. */
static void place(const Part *part, Event *events, size_t count) {
    for (Event *event = events; event < events + count; event++) {
        event->time = alignment_apply(&part->alignment, event->time);
        if (event->kind == EVENT_ASYNC_BEGIN || event->kind == EVENT_ASYNC_END)
            event->value ^= (int64_t)((uint64_t)part->index << 48);
    }
}

static size_t part_next(Source *base, Event **events) {
    PartSource *source = (PartSource *)base;
    const Part *part = source->part;
    /* Keeps the memory that a mapped file takes from growing with its size. */
    for (guint i = 0; source->batches % BATCHES_PER_TRIM == 0 && i < part->inputs->len; i++)
        input_trim(part->inputs->pdata[i]);
    source->batches++;
    Progress before = progress_of(source->catalog);
    size_t count = source->reader->next(source->reader, events);
    sign_additions(source, before);
    if (count && (part->index || part->alignment.offset))
        place(part, *events, count);
    base->progress = source->reader->progress;
    return count;
}

static void part_seek(Source *base, int64_t time) {
    PartSource *source = (PartSource *)base;
    const Alignment *alignment = &source->part->alignment;
    bool is_moved = alignment->offset || source->part->is_fitted;
    source->reader->seek(source->reader, is_moved ? alignment_undo(alignment, time) : time);
}

static void part_omit_args(Source *base, uint64_t kinds) {
    Source *reader = ((PartSource *)base)->reader;
    if (reader->omit_args)
        reader->omit_args(reader, kinds);
}

static void part_close(Source *base) {
    PartSource *source = (PartSource *)base;
    source->reader->close(source->reader);
    g_free(source->name);
    g_free(source);
}

static void state_facts(const Part *part, Catalog *catalog) {
    const char *title = part->format->title;
    const char *others = catalog_fact(catalog, "format");
    if (!others || !strstr(others, title))
        catalog_set_fact(catalog, "format",
                         others ? catalog_printf(catalog, "%s, %s", others, title) : title);
    if (part->is_fitted || part->alignment.offset) {
        g_autofree char *text = alignment_describe(&part->alignment, part->is_fitted);
        catalog_set_fact(catalog, catalog_printf(catalog, "clock of %s", part_file(part)), text);
    }
}

Source *part_open(const Part *part, bool is_among_others, Catalog *catalog,
                  const ReadOptions *options, GError **error) {
    Input **inputs = (Input **)part->inputs->pdata;
    Progress before = progress_of(catalog);
    state_facts(part, catalog);
    for (guint i = 0; i < part->inputs->len; i++)
        if (inputs[i]->damage)
            catalog_damage(catalog, "%s", inputs[i]->damage);
    Source *reader = part->inputs->len > 1 ? part->format->open_together(inputs, part->inputs->len,
                                                                         catalog, options, error)
                                           : part->format->open(inputs[0], catalog, options, error);
    if (!reader) {
        g_prefix_error(error, "%s: ", part_file(part));
        return NULL;
    }
    if (!reader->seek)
        reader = late_source(reader, catalog);
    PartSource *source = g_new(PartSource, 1);
    *source =
        (PartSource){.source = {.next = part_next,
                                .seek = reader->seek ? part_seek : NULL,
                                .omit_args = part_omit_args,
                                .close = part_close},
                     .reader = reader,
                     .part = part,
                     .catalog = catalog,
                     .name = is_among_others ? g_filename_display_basename(part_file(part)) : NULL};
    sign_additions(source, before);
    return &source->source;
}
