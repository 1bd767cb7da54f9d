/* Who woke whom, and from which wait. */
#include "analyse/analyses.h"
#include "base/id_map.h"
#include "base/per_id.h"

typedef struct {
    Id task, waker, object;
    WaitCause cause;
    int64_t count;
} Wake;

typedef struct {
    GArray *wakes; /* entry 0 is unused */
    IdMap index, waits_per_pair;
} Wakes;

/* A task that waits on a new object each time would otherwise have a row for each. */
#define MOST_WAITS_PER_PAIR 8

static uint64_t pair_of(Wake wake) {
    return (uint64_t)wake.task << 32 | wake.waker;
}

static uint64_t key_of(Wake wake) {
    return id_map_mix(id_map_mix(0, pair_of(wake)),
                      wake.object ? WAIT_CAUSES + wake.object : wake.cause);
}

static Id find_wake(Wakes *all, Wake wanted) {
    Id id = id_map_get(&all->index, key_of(wanted));
    if (id)
        return id;
    uint32_t waits = id_map_get(&all->waits_per_pair, pair_of(wanted));
    if (waits >= MOST_WAITS_PER_PAIR && wanted.object) {
        wanted.object = 0;
        return find_wake(all, wanted);
    }
    id = MAX(all->wakes->len, 1);
    id_map_set(&all->waits_per_pair, pair_of(wanted), waits + 1);
    id_map_set(&all->index, key_of(wanted), id);
    *per_id(all->wakes, Wake, id) = wanted;
    return id;
}

static void add_wake(void *data, G_GNUC_UNUSED const Machine *machine, Id context,
                     const Status *before, const Status *after) {
    Wakes *all = data;
    if (!after->is_woken || !after->waker)
        return;
    Id id = find_wake(all, (Wake){context, after->waker, before->object, before->cause, 0});
    per_id(all->wakes, Wake, id)->count++;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Wakes *all = g_new0(Wakes, 1);
    all->wakes = per_id_new(Wake);
    machine_observe(machine, (Observer){.data = all,
                                        .leaves = KIND_BIT(STATE_BLOCKED),
                                        .enters = KIND_BIT(STATE_READY),
                                        .on_state = add_wake});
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
    for (Id id = 1; id < all->wakes->len; id++) {
        const Wake *wake = per_id(all->wakes, Wake, id);
        Event block = {.kind = EVENT_BLOCK, .detail = (uint8_t)wake->cause};
        TABLE_ROW(
            table, cell_text(catalog->contexts[wake->task].name),
            cell_if(wake->waker != wake->task, cell_text(catalog->contexts[wake->waker].name)),
            cell_text(wake->object ? catalog->objects[wake->object].name
                                   : event_detail_name(&block)),
            cell_int(wake->count));
    }
    table_sort(table, "count");
}

static void free_wakes(void *data) {
    Wakes *all = data;
    g_array_unref(all->wakes);
    id_map_clear(&all->index);
    id_map_clear(&all->waits_per_pair);
    g_free(all);
}

const Analysis wake_analysis = {start, tabulate, free_wakes};
