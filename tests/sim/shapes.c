#include "sim/shapes.h"

#include "base/error.h"
#include "trace/batch.h"
#include "write/tks.h"

enum {
    MOST_CORES = 256,
    MOST_LEVELS = 60000
};

/* Entries of each list are made in order, so the one numbered n has the id n + 1. */
typedef struct {
    Catalog *catalog;
    GRand *random;
    GByteArray *args;
    Batch batch;
    uint32_t width;
    int64_t now, round;
    bool is_in_span[MOST_CORES + 1];
} Maker;

static Id any_of(Maker *maker, uint32_t count) {
    return (Id)g_rand_int_range(maker->random, 0, (gint32)count) + 1;
}

static Event *add(Maker *maker, EventKind kind, Id lane, Id id) {
    maker->now += any_of(maker, 2000);
    return batch_add(&maker->batch, kind, maker->now, lane, id);
}

static void name_up_to(Maker *maker, List list, Id last, int kind) {
    Catalog *catalog = maker->catalog;
    for (Id id = catalog->counts[list]; id <= last; id++) {
        if (list == LIST_LABELS)
            catalog_label(catalog, catalog_printf(catalog, "work%u", id), -1);
        else if (list == LIST_CONTEXTS)
            catalog_add_context(catalog, kind, catalog_printf(catalog, "task%u", id), id);
        else if (list == LIST_OBJECTS)
            catalog_add_object(catalog, kind, catalog_printf(catalog, "object%u", id), id);
        else
            catalog_add_lane(catalog, catalog_printf(catalog, "lane%u", id), kind ? id : 0);
    }
}

static Id label(Maker *maker, Id id) {
    name_up_to(maker, LIST_LABELS, id, 0);
    return id;
}

static Id task(Maker *maker, Id id) {
    name_up_to(maker, LIST_CONTEXTS, id, CONTEXT_TASK);
    return id;
}

static Id core(Maker *maker, Id id) {
    name_up_to(maker, LIST_LANES, id, false);
    return id;
}

/* Its lane. */
static Id thread(Maker *maker, Id id) {
    name_up_to(maker, LIST_CONTEXTS, id, CONTEXT_THREAD);
    name_up_to(maker, LIST_LANES, id, true);
    return id;
}

static void add_span(Maker *maker, Id lane, Id name) {
    add(maker, EVENT_SPAN_BEGIN, lane, label(maker, name));
    add(maker, EVENT_SPAN_END, lane, 0);
}

static void names(Maker *maker) {
    add_span(maker, thread(maker, 1), any_of(maker, maker->width));
}

static void nesting(Maker *maker) {
    Id lane = thread(maker, 1);
    uint32_t levels = MIN(maker->width, MOST_LEVELS);
    for (uint32_t i = 0; i < levels; i++)
        add(maker, EVENT_SPAN_BEGIN, lane, label(maker, i % 7 + 1));
    for (uint32_t i = 0; i < levels; i++)
        add(maker, EVENT_SPAN_END, lane, 0);
}

static void threads(Maker *maker) {
    add_span(maker, thread(maker, any_of(maker, maker->width)), any_of(maker, 20));
}

/* Threads that all run at once. */
static void parallel(Maker *maker) {
    Id lane = thread(maker, any_of(maker, MIN(maker->width, MOST_CORES)));
    maker->is_in_span[lane] ^= true;
    if (maker->is_in_span[lane])
        add(maker, EVENT_SPAN_BEGIN, lane, label(maker, any_of(maker, 20)));
    else
        add(maker, EVENT_SPAN_END, lane, 0);
}

static void logs(Maker *maker) {
    Id site = any_of(maker, maker->width);
    for (Id id = maker->catalog->counts[LIST_LABELS]; id <= site; id++)
        catalog_label(maker->catalog, catalog_printf(maker->catalog, "%u: %%s %%d %%f", id), -1);
    args_reset(maker->args);
    args_add_text(maker->args, "", site % 2 ? "left motor" : "right motor", -1);
    args_add_integer(maker->args, "", ARG_INT, any_of(maker, 100000));
    args_add_real(maker->args, "", any_of(maker, 1000) / 8.0);
    add(maker, EVENT_LOG, thread(maker, 1), site)->args =
        batch_keep_args(&maker->batch, maker->args->data);
}

/* Logs whose text differs each time. */
static void lines(Maker *maker) {
    char text[64];
    g_snprintf(text, sizeof text, "request %u from port %u took %u us", (unsigned)maker->round,
               any_of(maker, maker->width), any_of(maker, 5000));
    args_reset(maker->args);
    args_add_text(maker->args, "", text, -1);
    add(maker, EVENT_LOG, thread(maker, 1), catalog_label(maker->catalog, "%s", -1))->args =
        batch_keep_args(&maker->batch, maker->args->data);
}

static void arguments(Maker *maker) {
    args_reset(maker->args);
    args_add_text(maker->args, "path", "assets/levels/harbour/terrain.mesh", -1);
    args_add_integer(maker->args, "bytes", ARG_INT, any_of(maker, 100000));
    args_add_integer(maker->args, "buffer", ARG_POINTER, 64 * (int64_t)any_of(maker, 1 << 20));
    args_add_real(maker->args, "load", any_of(maker, 1000) / 8.0);
    add_span(maker, thread(maker, 1), any_of(maker, 20));
    maker->batch.events[0].args = batch_keep_args(&maker->batch, maker->args->data);
}

static void counters(Maker *maker) {
    Id name = label(maker, any_of(maker, maker->width));
    add(maker, EVENT_COUNTER, thread(maker, 1), name)->value = any_of(maker, 100000);
}

/* A task is woken, always by the same other one, works and waits again. */
static void add_run(Maker *maker, Id lane, Id id) {
    add(maker, EVENT_READY, lane, task(maker, id))->other = id / 2 + 1;
    add(maker, EVENT_SWITCH, lane, id);
    add_span(maker, lane, any_of(maker, 20));
    add(maker, EVENT_BLOCK, lane, 0)->detail = WAIT_SLEEP;
}

static void tasks(Maker *maker) {
    add_run(maker, core(maker, 1), any_of(maker, maker->width));
}

/* Two tasks take turns, each deep in its spans. */
static void preemption(Maker *maker) {
    add(maker, EVENT_SWITCH, core(maker, 1), task(maker, 1 + (Id)(maker->round % 2)));
    for (uint32_t i = 0; maker->round <= 2 && i < MIN(maker->width, MOST_LEVELS); i++)
        add(maker, EVENT_SPAN_BEGIN, 1, label(maker, i % 7 + 1));
    add_span(maker, 1, any_of(maker, 20));
}

static void cores(Maker *maker) {
    uint32_t count = MIN(maker->width, MOST_CORES);
    add_run(maker, core(maker, any_of(maker, count)), any_of(maker, 4 * count));
}

static void jobs(Maker *maker) {
    Id lane = core(maker, 1);
    Id job = any_of(maker, maker->width);
    for (Id id = maker->catalog->counts[LIST_JOBS]; id <= job; id++) {
        catalog_job(maker->catalog, label(maker, id));
        maker->catalog->jobs[id].deadline = 5000;
    }
    add(maker, EVENT_JOB_RELEASE, lane, job);
    add(maker, EVENT_SWITCH, lane, task(maker, job));
    add(maker, EVENT_JOB_BEGIN, lane, job);
    add(maker, EVENT_JOB_END, lane, job);
}

static void gaps(Maker *maker) {
    jobs(maker);
    if (maker->round % 8 == 0)
        add(maker, EVENT_LOST, 1, 0)->value = any_of(maker, 100);
}

static void mutexes(Maker *maker) {
    Id lane = core(maker, 1);
    Id mutex = any_of(maker, maker->width);
    Id waiter = task(maker, 1 + any_of(maker, 8));
    name_up_to(maker, LIST_OBJECTS, mutex, OBJECT_MUTEX);
    add(maker, EVENT_SWITCH, lane, 1);
    add(maker, EVENT_GET, lane, mutex);
    add(maker, EVENT_SWITCH, lane, waiter);
    Event *block = add(maker, EVENT_BLOCK, lane, 0);
    block->other = mutex;
    block->detail = WAIT_OBJECT;
    add(maker, EVENT_SWITCH, lane, 1);
    add(maker, EVENT_PUT, lane, mutex);
    add(maker, EVENT_READY, lane, waiter);
}

/* The heap, flows and asynchronous spans keep `width` open at once. */
static int64_t oldest_key(const Maker *maker) {
    return maker->round - maker->width;
}

static void heap(Maker *maker) {
    Id lane = thread(maker, 1);
    name_up_to(maker, LIST_OBJECTS, 1, OBJECT_HEAP);
    Event *block = add(maker, EVENT_ALLOC, lane, 1);
    block->value = maker->round * 4096;
    block->other = any_of(maker, 4096);
    if (oldest_key(maker) > 0)
        add(maker, EVENT_FREE, lane, 1)->value = oldest_key(maker) * 4096;
}

static void flows(Maker *maker) {
    add(maker, EVENT_FLOW, thread(maker, any_of(maker, 4)), label(maker, 1))->value = maker->round;
    if (oldest_key(maker) <= 0)
        return;
    Event *end = add(maker, EVENT_FLOW, thread(maker, any_of(maker, 4)), 1);
    end->value = oldest_key(maker);
    end->detail = FLOW_END;
}

static void async(Maker *maker) {
    Id lane = thread(maker, any_of(maker, 4));
    add(maker, EVENT_ASYNC_BEGIN, lane, label(maker, any_of(maker, 20)))->value = maker->round;
    if (oldest_key(maker) > 0)
        add(maker, EVENT_ASYNC_END, lane, 0)->value = oldest_key(maker);
}

static void samples(Maker *maker) {
    for (Id id = maker->catalog->counts[LIST_CALLS]; id <= maker->width; id++)
        catalog_call(maker->catalog, label(maker, id), any_of(maker, id) - 1);
    add(maker, EVENT_SAMPLE, thread(maker, 1), any_of(maker, maker->width));
}

/* The clock ticks once in `width` rounds. */
static void stuck(Maker *maker) {
    add_run(maker, core(maker, 1), any_of(maker, 8));
    for (size_t i = 0; i < maker->batch.count; i++)
        maker->batch.events[i].time = maker->round / maker->width * 1000000;
}

typedef struct {
    const char *name;
    void (*add_round)(Maker *maker);
} Shape;

#define SHAPE(name) \
    { #name, name }
static const Shape shapes[] = {SHAPE(names),    SHAPE(nesting), SHAPE(threads),   SHAPE(logs),
                               SHAPE(counters), SHAPE(tasks),   SHAPE(cores),     SHAPE(jobs),
                               SHAPE(gaps),     SHAPE(mutexes), SHAPE(heap),      SHAPE(flows),
                               SHAPE(async),    SHAPE(samples), SHAPE(arguments), SHAPE(preemption),
                               SHAPE(stuck),    SHAPE(lines),   SHAPE(parallel)};

const char *shape_name(size_t index) {
    return index < G_N_ELEMENTS(shapes) ? shapes[index].name : NULL;
}

bool shape_save(const char *name, int64_t events, uint32_t width, const char *path,
                GError **error) {
    size_t index = 0;
    while (shape_name(index) && !g_str_equal(shape_name(index), name))
        index++;
    if (!shape_name(index))
        return error_set(error, "there is no shape called %s", name);
    g_autoptr(Output) output = output_open(path, error);
    if (!output)
        return false;
    g_autoptr(Catalog) catalog = catalog_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) args = g_byte_array_new();
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    Maker maker = {.catalog = catalog, .random = random, .args = args, .width = MAX(width, 1)};
    TksStream *streams[MOST_CORES + 1] = {0};
    while (events > 0) {
        maker.round++;
        shapes[index].add_round(&maker);
        /* Each of those has a stream, as under `record`. */
        TksStream **stream =
            &streams[shapes[index].add_round == parallel ? maker.batch.events->lane : 0];
        *stream = *stream ? *stream : tks_stream_new(writer);
        tks_stream_write(*stream, maker.batch.events, maker.batch.count);
        events -= (int64_t)maker.batch.count;
        batch_empty(&maker.batch);
    }
    batch_clear(&maker.batch);
    tks_writer_finish(writer);
    return output_commit(output, error);
}
