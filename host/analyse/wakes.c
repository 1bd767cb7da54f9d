/* Who woke whom, and from which wait. */
#include "analyse/analyses.h"
#include "base/id_map.h"
#include "base/per_id.h"

typedef struct {
    Id task, waker, object;
    WaitCause cause;
    int64_t count;
    Id next; /* with the same task and waker */
} Wake;

typedef struct {
    GArray *wakes; /* entry 0 is unused */
    IdMap firsts;
} Wakes;

/* A task that waits on a new object each time would otherwise have a row for each. */
#define MOST_WAITS_PER_PAIR 8

static Wake *find_wake(Wakes *all, Wake wanted) {
    uint64_t key = (uint64_t)wanted.task << 32 | wanted.waker;
    wanted.next = id_map_get(&all->firsts, key);
    int seen = 0;
    for (Id id = wanted.next; id; seen++) {
        Wake *wake = per_id(all->wakes, Wake, id);
        if (wake->object == wanted.object && wake->cause == wanted.cause)
            return wake;
        id = wake->next;
    }
    if (seen >= MOST_WAITS_PER_PAIR && wanted.object) {
        wanted.object = 0;
        return find_wake(all, wanted);
    }
    Id id = MAX(all->wakes->len, 1);
    id_map_set(&all->firsts, key, id);
    *per_id(all->wakes, Wake, id) = wanted;
    return per_id(all->wakes, Wake, id);
}

static void add_wake(void *all, G_GNUC_UNUSED const Machine *machine, Id context,
                     const Status *before, const Status *after) {
    if (!after->is_woken || !after->waker || before->state != STATE_BLOCKED)
        return;
    Wake wake = {
        .task = context, .waker = after->waker, .object = before->object, .cause = before->cause};
    find_wake(all, wake)->count++;
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    Wakes *all = g_new0(Wakes, 1);
    all->wakes = per_id_new(Wake);
    machine_observe(machine, (Observer){.data = all, .on_state = add_wake});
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
        TABLE_ROW(table, cell_text(catalog->contexts[wake->task].name),
                  cell_text(catalog->contexts[wake->waker].name),
                  cell_text(wake->object ? catalog->objects[wake->object].name
                                         : event_detail_name(&block)),
                  cell_int(wake->count));
    }
    table_sort(table, "count");
}

static void free_wakes(void *data) {
    Wakes *all = data;
    g_array_unref(all->wakes);
    id_map_clear(&all->firsts);
    g_free(all);
}

const Analysis wake_analysis = {start, tabulate, free_wakes};
