/* Any events that a reader may yield, with times and values at the ends of their ranges. Changing
 * the bytes of a real file seldom gets that far. */
#include "target.h"
#include "trace/args.h"
#include "write/tks.h"

enum {
    ENTRIES = 4 /* of each list */
};

typedef struct {
    uint8_t kind, detail, flags, lane, id, other, step, value;
} Step;

static int64_t magnitude(uint8_t code) {
    static const int64_t edges[] = {INT64_MAX, INT64_MIN, -1, TIME_LIMIT, UINT32_MAX, INT32_MIN};
    return code < 192 ? code % 8 : edges[code % G_N_ELEMENTS(edges)];
}

static int64_t time_step(uint8_t code) {
    return code < 224 ? code % 32 : INT64_C(1) << (code < 248 ? code - 212 : code - 194);
}

static void fill_catalog(Catalog *catalog, const uint8_t *bytes) {
    for (Id i = 0; i < ENTRIES; i++) {
        Id label = catalog_label(catalog, catalog_printf(catalog, "name %u %%s %%d", i), -1);
        Id context = catalog_add_context(catalog, (bytes[i] + i) % CONTEXT_KINDS, "context", i);
        catalog->contexts[context].priority = (int32_t)magnitude(bytes[i]);
        catalog_add_lane(catalog, "lane", bytes[i] & 16 ? context : 0);
        Id object = catalog_add_object(catalog, bytes[i] % OBJECT_KINDS, "object", i);
        catalog->objects[object].capacity = (uint64_t)magnitude(bytes[i]);
        catalog_call(catalog, label, i);
        Id job = catalog_job(catalog, label);
        catalog->jobs[job] = (Job){label, i == 3, time_step(bytes[ENTRIES + i]),
                                   time_step(bytes[i]), time_step(bytes[ENTRIES + i] / 2)};
    }
}

static const uint8_t *args_of(GByteArray *args, Step step) {
    static const char *const keys[] = {"count", "misses", "min_ns", "max_ns", "up_to_ns", "bucket"};
    args_reset(args);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        args_add_integer(args, keys[i], (step.other >> 4) % ARG_TEXT,
                         magnitude(step.value + 9 * i));
    return args->data;
}

static void run_events(uint8_t *bytes, size_t size) {
    if (size < sizeof(Step))
        return;
    g_autoptr(Catalog) catalog = catalog_new();
    fill_catalog(catalog, bytes);
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(Output) output = output_to_string(file);
    g_autoptr(TksWriter) writer = tks_writer_new(output, catalog);
    g_autoptr(GByteArray) args = g_byte_array_new();
    int64_t time = bytes[0] % 2 ? -TIME_LIMIT : 0;
    for (const Step *step = (Step *)bytes + 1; step < (Step *)bytes + size / sizeof *step; step++) {
        time = MIN(time + time_step(step->step), TIME_LIMIT);
        Event event = {time, .value = magnitude(step->value), .kind = step->kind % EVENT_KINDS};
        const EventShape *shape = &event_shapes[event.kind];
        event.lane = 1 + step->lane % (1 + bytes[1] % ENTRIES);
        event.id = shape->id ? step->id % (ENTRIES + 1) : 0;
        event.other = shape->other ? step->other % (ENTRIES + 1) : (Id)magnitude(step->other);
        event.detail = shape->detail_count ? step->detail % shape->detail_count : 0;
        event.flags = step->flags < 32 ? step->flags % 4 : 0;
        event.args = step->flags >= 160 ? args_of(args, *step) : NULL;
        tks_writer_write(writer, &event, 1);
    }
    tks_writer_finish(writer);
    output_flush(output);
    read_bytes_soundly(file->str, file->len, NULL);
}

/* Each seed keeps to a few kinds, so that they meet often. */
static void add_events_seeds(GPtrArray *seeds) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t seed = 0; seed < 72; seed++) {
        size_t count = 100 + seed;
        Step *steps = g_new(Step, count);
        for (uint8_t *byte = (uint8_t *)steps; byte < (uint8_t *)(steps + count); byte++)
            *byte = (uint8_t)g_rand_int(random);
        for (Step *step = steps + 1; step < steps + count; step++) {
            step->kind =
                step->kind < 24 ? EVENT_SWITCH : seed / 2 + step->kind % (3 + seed % 2 * 9);
            step->step %= seed % 3 ? 256 : 248;
        }
        g_ptr_array_add(seeds, g_bytes_new_take(steps, count * sizeof *steps));
    }
}

const FuzzTarget events_target = {"events", run_events, add_events_seeds};
