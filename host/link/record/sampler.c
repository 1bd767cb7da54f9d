#include "link/record/sampler.h"

#include "read/symbols.h"

typedef struct {
    uint64_t address, size, offset;
    Symbols *symbols;
    const char *path;
} Mapping;

typedef struct {
    uint32_t pid, tid;
    uint64_t address, size, offset;
    char path[];
} MappingBody;

typedef struct {
    GArray *mappings; /* the newest last */
    IdMap labels;     /* by address */
    uint32_t threads;
} AddressSpace;

struct Sampler {
    Roster *roster;
    GHashTable *spaces; /* by pid */
    GHashTable *files;
};

struct perf_event_attr sampler_event(struct perf_event_attr event, int64_t hertz) {
    event.config = PERF_COUNT_SW_CPU_CLOCK;
    event.sample_period = (uint64_t)(1000000000 / hertz);
    event.sample_type = PERF_SAMPLE_CALLCHAIN;
    event.mmap = event.exclude_callchain_kernel = 1;
    return event;
}

static void space_free(void *data) {
    AddressSpace *space = data;
    g_array_unref(space->mappings);
    id_map_clear(&space->labels);
    g_free(space);
}

Sampler *sampler_new(Roster *roster) {
    Sampler sampler = {roster, g_hash_table_new_full(NULL, NULL, NULL, space_free),
                       symbol_files_new()};
    return g_memdup2(&sampler, sizeof sampler);
}

void sampler_free(Sampler *sampler) {
    if (!sampler)
        return;
    g_hash_table_unref(sampler->spaces);
    g_hash_table_unref(sampler->files);
    g_free(sampler);
}

static AddressSpace *space_of(Sampler *sampler, uint32_t pid) {
    AddressSpace *space = g_hash_table_lookup(sampler->spaces, GUINT_TO_POINTER(pid));
    if (!space) {
        space = g_new0(AddressSpace, 1);
        *space = (AddressSpace){g_array_new(false, false, sizeof(Mapping)), .threads = 1};
        g_hash_table_insert(sampler->spaces, GUINT_TO_POINTER(pid), space);
    }
    return space;
}

static void add_mapping(Sampler *sampler, const MappingBody *body) {
    AddressSpace *space = space_of(sampler, body->pid);
    Mapping mapping = {body->address, body->size, body->offset, NULL, g_intern_string(body->path)};
    for (guint i = space->mappings->len; i--;)
        if (g_array_index(space->mappings, Mapping, i).address == mapping.address)
            g_array_remove_index(space->mappings, i);
    g_array_append_val(space->mappings, mapping);
    id_map_clear(&space->labels);
}

static void note_birth(Sampler *sampler, uint32_t pid, uint32_t parent) {
    const GArray *inherited = space_of(sampler, parent)->mappings;
    if (pid == parent)
        space_of(sampler, pid)->threads++;
    else
        g_array_append_vals(space_of(sampler, pid)->mappings, inherited->data, inherited->len);
}

/* Code with no symbol goes by its file's name, in brackets. */
static Id look_up(Sampler *sampler, const AddressSpace *space, uint64_t address) {
    Catalog *catalog = sampler->roster->catalog;
    for (guint i = space->mappings->len; i--;) {
        Mapping *mapping = &g_array_index(space->mappings, Mapping, i);
        if (address - mapping->address >= mapping->size)
            continue;
        if (*mapping->path != '/')
            return catalog_label(catalog, mapping->path, -1);
        if (!mapping->symbols)
            mapping->symbols = symbol_files_get(sampler->files, mapping->path);
        uint64_t offset = address - mapping->address + mapping->offset;
        Id label =
            symbols_label(mapping->symbols, catalog, symbols_address_of(mapping->symbols, offset));
        return label
                   ? label
                   : catalog_label(catalog,
                                   catalog_printf(catalog, "[%s]", strrchr(mapping->path, '/') + 1),
                                   -1);
    }
    return 0;
}

static Id label_of(Sampler *sampler, AddressSpace *space, uint64_t address) {
    Id label = id_map_get(&space->labels, address);
    if (!label && (label = look_up(sampler, space, address)))
        id_map_set(&space->labels, address, label);
    return label;
}

/* The chain is innermost first. It turns to noise past code that keeps no frame pointer, so it ends
 * at the first address that is not code. A return address may lie just past its function. */
static Id call_of(Sampler *sampler, const PerfRecord *record) {
    Catalog *catalog = sampler->roster->catalog;
    AddressSpace *space = space_of(sampler, record->pid);
    Id labels[PERF_MAX_STACK_DEPTH];
    size_t depth = 0;
    for (size_t i = 1; i <= record->body[0] && depth < G_N_ELEMENTS(labels); i++) {
        if (record->body[i] >= PERF_CONTEXT_MAX)
            continue;
        labels[depth] = label_of(sampler, space, record->body[i] - (depth > 0));
        if (!labels[depth])
            break;
        depth++;
    }
    Id call = depth ? 0 : catalog_call(catalog, catalog_label(catalog, "[unknown]", -1), 0);
    while (depth--)
        call = catalog_call(catalog, labels[depth], call);
    return call;
}

static void add_sample(Sampler *sampler, const PerfRecord *record, int64_t time, Batch *batch) {
    Id lane = roster_find(sampler->roster, record->pid, record->tid);
    if (!lane) {
        lane = roster_add(sampler->roster, record->pid, record->tid);
        roster_refresh_name(sampler->roster, lane);
    }
    batch_add(batch, EVENT_SAMPLE, time, lane, call_of(sampler, record));
}

void sampler_decode(Sampler *sampler, const PerfRecord *record, int64_t time, Batch *batch) {
    const uint32_t *pids = (const void *)record->body; /* a task's own, then its parent's */
    bool is_exec = record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
    if (record->type == PERF_RECORD_SAMPLE)
        add_sample(sampler, record, time, batch);
    else if (record->type == PERF_RECORD_MMAP)
        add_mapping(sampler, (const void *)record->body);
    else if (record->type == PERF_RECORD_FORK)
        note_birth(sampler, pids[0], pids[1]);
    else if (is_exec ||
             (record->type == PERF_RECORD_EXIT && --space_of(sampler, pids[0])->threads == 0))
        g_hash_table_remove(sampler->spaces, GUINT_TO_POINTER(pids[0]));
}
