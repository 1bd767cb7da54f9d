/* How long each mutex was held, and how long tasks were blocked on it. */
#include "analyse/analyses.h"
#include "analyse/figures.h"
#include "base/per_id.h"

typedef struct {
    Durations durations;
    Id longest_by;
} Spells;

typedef struct {
    Spells holds, waits;
    int64_t locks, failures;
    bool is_hold_timed;
} Contention;

/* A Linux program's libraries have many mutexes that nobody waits for. These few are shown. */
enum {
    LONGEST_HELD_SHOWN = 3
};

static bool is_mutex(const Machine *machine, Id object) {
    return machine->catalog->objects[object].kind == OBJECT_MUTEX;
}

static void add_spell(Spells *spells, Id context, int64_t begin, int64_t end) {
    const Histogram *histogram = &spells->durations.histogram;
    if (!histogram->count || end - begin > histogram->max)
        spells->longest_by = context;
    durations_add(&spells->durations, begin, end - begin);
}

static void add_use(void *all, const Machine *machine, const Event *event) {
    Contention *mutex = per_id(all, Contention, event->id);
    bool is_timed = !(event->flags & EVENT_RESTATED);
    Id holder = machine_holder(machine, event->id);
    if (event->kind == EVENT_GET) {
        mutex->locks += is_timed;
        mutex->is_hold_timed = is_timed;
    } else if (event->kind == EVENT_FAIL) {
        mutex->failures++;
    } else if (holder && mutex->is_hold_timed && is_timed) {
        add_spell(&mutex->holds, holder, machine->objects[event->id].held_since, event->time);
    }
}

static void add_wait(void *all, const Machine *machine, Id context, const Status *before,
                     const Status *after) {
    if (is_mutex(machine, before->object) && before->is_timed && after->is_timed)
        add_spell(&per_id(all, Contention, before->object)->waits, context, before->since,
                  after->since);
}

static void clear_contention(void *entry) {
    Contention *mutex = entry;
    histogram_clear(&mutex->holds.durations.histogram);
    histogram_clear(&mutex->waits.durations.histogram);
}

static void *start(Machine *machine, G_GNUC_UNUSED const ReportOptions *options) {
    GArray *all = per_id_new(Contention);
    g_array_set_clear_func(all, clear_contention);
    uint64_t kinds = KIND_BIT(EVENT_PUT) | KIND_BIT(EVENT_GET) | KIND_BIT(EVENT_FAIL);
    machine_observe(machine,
                    (Observer){.data = all,
                               .kinds = kinds,
                               .objects = KIND_BIT(OBJECT_MUTEX),
                               .leaves = KIND_BIT(STATE_BLOCKED) | KIND_BIT(STATE_SPINNING),
                               .on_event = add_use,
                               .on_state = add_wait});
    return all;
}

static Cell spell_cell(const Spells *spells, Cell cell) {
    return cell_if(spells->durations.histogram.count, cell);
}

/* clang-format off */
#define SPELL_COLUMNS(key)                                                                         \
    {key "_total_ns", NULL, CELL_TIME}, {key "_p50_ns", "median " key, CELL_TIME},                 \
    {key "_p99_ns", NULL, CELL_TIME}, {key "_max_ns", "max " key, CELL_TIME},                      \
    {key "_max_by", "by", CELL_TEXT}, {key "_max_at_ns", NULL, CELL_MOMENT}
#define SPELL_CELLS(catalog, spells)                                                               \
    cell_int((spells)->durations.histogram.sum),                                                   \
    spell_cell(spells, cell_int(histogram_percentile(&(spells)->durations.histogram, 0.5))),       \
    spell_cell(spells, cell_int(histogram_percentile(&(spells)->durations.histogram, 0.99))),      \
    spell_cell(spells, cell_int((spells)->durations.histogram.max)),                               \
    spell_cell(spells, cell_text((catalog)->contexts[(spells)->longest_by].name)),                 \
    spell_cell(spells, cell_int((spells)->durations.longest_at))
/* clang-format on */

static void tabulate(void *data, const Machine *machine, Document *document) {
    static const Column columns[] = {{"name", "mutex", CELL_TEXT},
                                     {"locks", "locks", CELL_COUNT},
                                     SPELL_COLUMNS("hold"),
                                     {"waits", "waits", CELL_COUNT},
                                     SPELL_COLUMNS("wait"),
                                     {"failures", "failed", CELL_COUNT},
                                     {0}};
    GArray *all = data;
    const Catalog *catalog = machine->catalog;
    Table *table = document_table(document, "mutexes", "Mutexes", columns);
    size_t contended = 0;
    bool has_threads = false;
    for (Id id = 1; id < all->len; id++) {
        const Contention *mutex = per_id(all, Contention, id);
        int64_t waits = mutex->waits.durations.histogram.count;
        contended += waits || mutex->failures;
        has_threads |= catalog->contexts[mutex->holds.longest_by].kind == CONTEXT_THREAD;
        if (mutex->locks || waits || mutex->failures)
            TABLE_ROW(table, cell_text(catalog->objects[id].name),
                      cell_if(mutex->locks, cell_int(mutex->locks)),
                      SPELL_CELLS(catalog, &mutex->holds), cell_int(waits),
                      SPELL_CELLS(catalog, &mutex->waits), cell_int(mutex->failures));
    }
    table_sort(table, "hold_max_ns");
    table_sort(table, "failures");
    table_sort(table, "wait_total_ns");
    table->rows_that_matter = has_threads ? contended + LONGEST_HELD_SHOWN : 0;
}

const Analysis mutex_analysis = {start, tabulate, (GDestroyNotify)g_array_unref};
