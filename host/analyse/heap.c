/* Each heap's peak, and who allocated the blocks that were not freed.
 *
 * Only blocks that the trace saw allocated are counted. A gap may hide frees, so the blocks from
 * before one are set aside as of unknown fate, and no figure overstates. Blocks that a window
 * restates have no owner, and count only toward the level of their heap. */
#include "analyse/analyses.h"
#include "analyse/histogram.h"
#include "analyse/peak_mark.h"
#include "base/id_map.h"
#include "base/per_id.h"

#include <stdlib.h>

typedef struct {
    int64_t allocations, failures;
    int64_t bytes, blocks;                 /* not freed */
    int64_t earlier_bytes, earlier_blocks; /* restated, and not freed */
    int64_t peak_bytes, peak_at;
    PeakMark mark; /* an owner has none */
    int64_t unknown_blocks;
    uint64_t gaps; /* Heaps.gaps, when this was last brought up to date */
} Usage;

typedef struct {
    Usage usage;
    int64_t frees;
    int64_t growth, most_growth; /* since the last mark, counting only the frees of known blocks */
    IdMap blocks;                /* by address */
    IdMap owners;                /* by context */
} Heap;

typedef struct {
    Usage usage;
    Id heap, context;
} Owner;

typedef struct {
    uint32_t bytes;
    Id owner; /* in a free entry, the next free one */
    uint64_t gaps;
} Block;

/* Entry 0 of each array is unused. */
typedef struct {
    GArray *heaps, *owners, *blocks;
    Id free_block;
    uint64_t gaps;
    uint32_t open_gaps; /* in which a block may have been freed, so no peak is taken */
    bool has_untaken_peak;
} Heaps;

static Usage *up_to_date(const Heaps *all, Usage *usage) {
    if (usage->gaps != all->gaps) {
        usage->unknown_blocks += usage->blocks + usage->earlier_blocks;
        usage->bytes = usage->blocks = usage->earlier_bytes = usage->earlier_blocks = 0;
        usage->gaps = all->gaps;
    }
    return usage;
}

static void count_allocation(Heaps *all, Usage *usage, const Event *event) {
    up_to_date(all, usage);
    if (!event->value) {
        usage->failures++;
    } else if (event->flags & EVENT_RESTATED) {
        usage->earlier_blocks++;
        usage->earlier_bytes += event->other;
    } else {
        usage->allocations++;
        usage->blocks++;
        usage->bytes += event->other;
    }
    if (usage->bytes + usage->earlier_bytes <= usage->peak_bytes)
        return;
    if (all->open_gaps) {
        all->has_untaken_peak = true;
        return;
    }
    usage->peak_bytes = usage->bytes + usage->earlier_bytes;
    usage->peak_at = event->time;
}

static void count_free(const Heaps *all, Usage *usage, const Block *block) {
    up_to_date(all, usage);
    if (block->gaps != all->gaps) {
        usage->unknown_blocks--;
    } else if (block->owner) {
        usage->blocks--;
        usage->bytes -= block->bytes;
    } else {
        usage->earlier_blocks--;
        usage->earlier_bytes -= block->bytes;
    }
}

static void release(Heaps *all, Heap *heap, uint64_t address) {
    Id id = id_map_set(&heap->blocks, address, 0);
    if (!id)
        return;
    Block *block = per_id(all->blocks, Block, id);
    count_free(all, &heap->usage, block);
    heap->growth -= block->bytes;
    if (block->owner)
        count_free(all, &per_id(all->owners, Owner, block->owner)->usage, block);
    block->owner = all->free_block;
    all->free_block = id;
}

static Id owner_of(Heaps *all, Heap *heap, Id context, const Event *event) {
    Id owner = id_map_get(&heap->owners, context);
    if (!owner) {
        owner = MAX(all->owners->len, 1);
        id_map_set(&heap->owners, context, owner);
        *per_id(all->owners, Owner, owner) = (Owner){.heap = event->id, .context = context};
    }
    return owner;
}

static void allocate(Heaps *all, Heap *heap, Id context, const Event *event) {
    Id owner = event->flags & EVENT_RESTATED ? 0 : owner_of(all, heap, context, event);
    count_allocation(all, &heap->usage, event);
    if (owner)
        count_allocation(all, &per_id(all->owners, Owner, owner)->usage, event);
    if (!event->value)
        return;
    heap->growth += owner ? event->other : 0;
    heap->most_growth = MAX(heap->most_growth, heap->growth);
    Id id = all->free_block ? all->free_block : MAX(all->blocks->len, 1);
    Block *block = per_id(all->blocks, Block, id);
    all->free_block = block->owner;
    *block = (Block){event->other, owner, all->gaps};
    id_map_set(&heap->blocks, (uint64_t)event->value, id);
}

/* An address that is handed out again has been freed, whether or not that was recorded. */
__attribute__((flatten)) static void add_event(void *data, const Machine *machine,
                                               const Event *event) {
    Heaps *all = data;
    Heap *heap = per_id(all->heaps, Heap, event->id);
    if (event->kind == EVENT_PEAK) {
        peak_mark_take(&heap->usage.mark, machine, event);
        heap->growth = heap->most_growth = 0;
        return;
    }
    release(all, heap, (uint64_t)event->value);
    if (event->kind == EVENT_ALLOC)
        allocate(all, heap, machine_actor(machine, event), event);
    else
        heap->frees++;
}

/* A loss of the clock or of switches leaves the program's own events whole. */
static bool hides_frees(LossCause cause) {
    return cause != LOSS_CLOCK && cause != LOSS_SWITCHES;
}

static void begin_gap(void *data, G_GNUC_UNUSED const Machine *machine, const Event *event) {
    ((Heaps *)data)->open_gaps += hides_frees(event->detail);
}

static void end_gap(void *data, const Machine *machine, const Gap *gap) {
    Heaps *all = data;
    all->open_gaps -= hides_frees(gap->cause);
    all->gaps += !machine->is_finishing && hides_frees(gap->cause);
}

static void clear_heap(void *entry) {
    id_map_clear(&((Heap *)entry)->blocks);
    id_map_clear(&((Heap *)entry)->owners);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Heaps *all = g_new0(Heaps, 1);
    *all = (Heaps){
        .heaps = per_id_new(Heap), .owners = per_id_new(Owner), .blocks = per_id_new(Block)};
    g_array_set_clear_func(all->heaps, clear_heap);
    machine_observe(machine, (Observer){.data = all,
                                        .kinds = KIND_BIT(EVENT_ALLOC) | KIND_BIT(EVENT_FREE) |
                                                 KIND_BIT(EVENT_PEAK),
                                        .objects = KIND_BIT(OBJECT_HEAP),
                                        .on_event = add_event});
    machine_observe(
        machine, (Observer){all, KIND_BIT(EVENT_LOST), .on_event = begin_gap, .on_gap = end_gap});
    return all;
}

/* clang-format off */
#define USAGE_COLUMNS                                                                              \
    {"allocations", "allocations", CELL_COUNT}, {"failures", "failed", CELL_COUNT},                \
    {"peak_bytes", "peak", CELL_BYTES}, {"peak_at_ns", "peak at", CELL_MOMENT},                    \
    {"unfreed_bytes", "unfreed", CELL_BYTES}, {"unfreed_blocks", "blocks", CELL_COUNT},            \
    {"unknown_blocks", NULL, CELL_COUNT}
#define USAGE_CELLS(usage, sees_frees)                                                             \
    cell_int((usage)->allocations),                                                                \
    cell_toned((usage)->failures ? TONE_BAD : TONE_PLAIN, cell_int((usage)->failures)),            \
    cell_if(sees_frees, cell_int(MAX((usage)->peak_bytes, (usage)->mark.level))),                  \
    cell_if((sees_frees) && (usage)->peak_bytes >= MAX((usage)->mark.level, 1),                    \
            cell_int((usage)->peak_at)),                                                           \
    cell_if(sees_frees, cell_int((usage)->bytes)), cell_if(sees_frees, cell_int((usage)->blocks)), \
    cell_int((usage)->unknown_blocks)
/* clang-format on */

static void tabulate_owners(Heaps *all, const Catalog *catalog, Document *document) {
    static const Column columns[] = {
        {"name", "owner", CELL_TEXT}, {"heap", "heap", CELL_TEXT}, USAGE_COLUMNS, {0}};
    Table *table = document_table(document, "heap_owners", "Heap use by owner", columns);
    bool sees_frees = !catalog_fact(catalog, FACT_CONTEXTS);
    for (Id id = 1; id < all->owners->len; id++) {
        Owner *owner = per_id(all->owners, Owner, id);
        const Usage *usage = up_to_date(all, &owner->usage);
        TABLE_ROW(table,
                  cell_text(owner->context ? catalog->contexts[owner->context].name : "(no task)"),
                  cell_text(catalog->objects[owner->heap].name), USAGE_CELLS(usage, sees_frees));
    }
    table_sort(table, "unfreed_bytes");
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "heap", CELL_TEXT},
                                     USAGE_COLUMNS,
                                     {"frees", "frees", CELL_COUNT},
                                     {"capacity_bytes", NULL, CELL_BYTES},
                                     {"gap_follows", NULL, CELL_BOOL},
                                     {"mark_and_growth_bytes", NULL, CELL_BYTES},
                                     {0}};
    Heaps *all = data;
    Table *table = document_table(document, "heaps", "Heaps", columns);
    bool sees_frees = !catalog_fact(machine->catalog, FACT_CONTEXTS);
    bool has_gap_before = catalog_fact(machine->catalog, FACT_GAP_BEFORE);
    int64_t unknown_blocks = 0;
    bool is_understated = all->has_untaken_peak;
    for (Id id = 0; id < all->heaps->len; id++) {
        Heap *heap = per_id(all->heaps, Heap, id);
        const Usage *usage = up_to_date(all, &heap->usage);
        const Object *object = &machine->catalog->objects[id];
        unknown_blocks += usage->unknown_blocks;
        bool lacks_earlier = !usage->mark.level && has_gap_before;
        is_understated |= lacks_earlier && usage->allocations;
        /* One that was only restated may be that of a program which has ended. */
        if (usage->allocations || usage->failures || heap->frees || usage->mark.level)
            TABLE_ROW(
                table, cell_text(object->name), USAGE_CELLS(usage, sees_frees),
                cell_int(heap->frees),
                cell_if(object->capacity, cell_int((int64_t)object->capacity)),
                cell_int(usage->mark.gap_edges != machine->gap_edges || lacks_earlier),
                cell_if(usage->mark.level, cell_int(sum_ns(usage->mark.level, heap->most_growth))));
    }
    if (unknown_blocks)
        document_paragraph(document, NULL, TONE_WARNING,
                           "Blocks left out, because a gap may hide their frees: %" G_GINT64_FORMAT
                           ". Peaks and unfreed bytes are at least those shown.",
                           unknown_blocks);
    else if (is_understated)
        document_paragraph(document, NULL, TONE_WARNING,
                           "A gap may hide blocks, so peaks are at least those shown.");
    tabulate_owners(all, machine->catalog, document);
}

static void free_heaps(void *data) {
    Heaps *all = data;
    g_array_unref(all->heaps);
    g_array_unref(all->owners);
    g_array_unref(all->blocks);
    g_free(all);
}

int64_t heap_bytes_in_use(void *state, Id heap) {
    Heaps *all = state;
    const Usage *usage = up_to_date(all, &per_id(all->heaps, Heap, heap)->usage);
    return usage->bytes + usage->earlier_bytes;
}

static int compare_addresses(const void *a, const void *b) {
    int64_t first = ((const Event *)a)->value, second = ((const Event *)b)->value;
    return (first > second) - (first < second);
}

bool heap_restate(void *state, Id lane, int64_t time, Batch *batch) {
    Heaps *all = state;
    size_t first = batch->count;
    bool is_complete = !all->gaps && !all->open_gaps;
    if (!lane || all->open_gaps)
        return is_complete;
    for (Id id = 0; id < all->heaps->len; id++) {
        const IdMap *blocks = &per_id(all->heaps, Heap, id)->blocks;
        for (size_t i = 0; i < blocks->size; i++) {
            const Block *block = per_id(all->blocks, Block, blocks->slots[i].id);
            if (!blocks->slots[i].id || block->gaps != all->gaps)
                continue;
            Event *event = batch_add(batch, EVENT_ALLOC, time, lane, id);
            event->value = (int64_t)blocks->slots[i].key;
            event->other = block->bytes;
            event->flags = EVENT_RESTATED;
        }
    }
    /* In the order of their hashes, they would pile up in the next map. */
    if (batch->count > first)
        qsort(batch->events + first, batch->count - first, sizeof(Event), compare_addresses);
    return is_complete;
}

const Analysis heap_analysis = {start, tabulate, free_heaps};
