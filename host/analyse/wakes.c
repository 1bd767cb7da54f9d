/* Who woke whom, and from which wait. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/id_map.h"
#include "base/per_id.h"

typedef struct {
    Wake wake;
    int64_t count;
} WakeCount;

typedef struct {
    GArray *counts; /* entry 0 is unused */
    IdMap index, waits_per_pair;
} Wakes;

/* A task that waits on a new object each time would otherwise have a row for each. */
#define MOST_WAITS_PER_PAIR 8

static uint64_t pair_of(Wake wake) {
    return (uint64_t)wake.context << 32 | wake.waker;
}

static uint64_t key_of(Wake wake) {
    return id_map_mix(id_map_mix(0, pair_of(wake)),
                      wake.object ? WAIT_CAUSES + wake.object : wake.cause);
}

static G_NO_INLINE Id add_row(Wakes *all, Wake wake) {
    uint32_t waits = id_map_get(&all->waits_per_pair, pair_of(wake));
    if (!waits && all->counts->len > MOST_PAIR_ROWS) {
        wake.waker = OTHER_CONTEXTS;
        waits = id_map_get(&all->waits_per_pair, pair_of(wake));
    }
    if (waits >= MOST_WAITS_PER_PAIR)
        wake.object = 0;
    Id id = id_map_get(&all->index, key_of(wake));
    if (id)
        return id;
    id = MAX(all->counts->len, 1);
    id_map_set(&all->waits_per_pair, pair_of(wake), waits + 1);
    id_map_set(&all->index, key_of(wake), id);
    per_id(all->counts, WakeCount, id)->wake = wake;
    return id;
}

static void add_wakes(void *data, G_GNUC_UNUSED const Machine *machine, const Wake *wakes,
                      size_t count) {
    Wakes *all = data;
    for (const Wake *wake = wakes; wake < wakes + count; wake++) {
        Id id = id_map_get(&all->index, key_of(*wake));
        per_id(all->counts, WakeCount, id ? id : add_row(all, *wake))->count++;
    }
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Wakes *all = g_new0(Wakes, 1);
    all->counts = per_id_new(WakeCount);
    machine_observe(machine, (Observer){.data = all, .on_wakes = add_wakes});
    return all;
}

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "task", CELL_TEXT},
                                     {"by", "woken by", CELL_TEXT},
                                     {"from", "from waiting for", CELL_TEXT},
                                     {"count", "count", CELL_COUNT},
                                     {0}};
    Wakes *all = data;
    const Catalog *catalog = machine->catalog;
    Table *table = document_table(document, "wakes", "Who woke whom", columns);
    for (Id id = 1; id < all->counts->len; id++) {
        const WakeCount *row = per_id(all->counts, WakeCount, id);
        const Wake *wake = &row->wake;
        Event block = {.kind = EVENT_BLOCK, .detail = (uint8_t)wake->cause};
        TABLE_ROW(
            table, cell_text(catalog->contexts[wake->context].name),
            cell_if(wake->waker != wake->context, cell_text(name_in_pair(catalog, wake->waker))),
            cell_text(wake->object ? catalog->objects[wake->object].name
                                   : event_detail_name(&block)),
            cell_int(row->count));
    }
    table_sort(table, "count");
}

static void free_wakes(void *data) {
    Wakes *all = data;
    g_array_unref(all->counts);
    id_map_clear(&all->index);
    id_map_clear(&all->waits_per_pair);
    g_free(all);
}

const Analysis wake_analysis = {start, tabulate, free_wakes};
