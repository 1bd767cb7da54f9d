#include "write/tks_names.h"

#include "base/per_id.h"

enum {
    NAMES_CHUNK_SIZE = 256 * 1024,
    TEXT_LIMIT = 1024 * 1024 /* so that any record fits a chunk */
};

struct NameWriter {
    ChunkWriter *chunks;
    const Catalog *catalog;
    GByteArray *pending, *body;
    GArray *written[LISTS], *facts; /* the digest of each as last written */
    GArray *numbers[LISTS];         /* what the file calls each context and lane */
    Id last_numbers[LISTS];
    GArray *renewed; /* lanes, since the last update */
    uint64_t settings;
    guint problems;
    GPtrArray *warnings;
};

NameWriter *name_writer_new(ChunkWriter *chunks, const Catalog *catalog) {
    NameWriter writer = {.chunks = chunks,
                         .catalog = catalog,
                         .pending = g_byte_array_new(),
                         .body = g_byte_array_new(),
                         .warnings = g_ptr_array_new(),
                         .facts = per_id_new(uint64_t),
                         .renewed = per_id_new(Id)};
    for (List list = LIST_LABELS; list < LISTS; list++) {
        writer.written[list] = per_id_new(uint64_t);
        writer.numbers[list] = g_array_set_size(per_id_new(Id), 1);
    }
    return g_memdup2(&writer, sizeof writer);
}

void name_writer_free(NameWriter *writer) {
    for (List list = LIST_LABELS; list < LISTS; list++) {
        g_array_unref(writer->written[list]);
        g_array_unref(writer->numbers[list]);
    }
    g_array_unref(writer->renewed);
    g_array_unref(writer->facts);
    g_ptr_array_unref(writer->warnings);
    g_byte_array_unref(writer->pending);
    g_byte_array_unref(writer->body);
    g_free(writer);
}

Id name_writer_number(NameWriter *writer, List list, Id id) {
    if (list != LIST_CONTEXTS && list != LIST_LANES)
        return id;
    GArray *numbers = writer->numbers[list];
    while (numbers->len <= id)
        g_array_append_vals(numbers, &(Id){++writer->last_numbers[list]}, 1);
    return g_array_index(numbers, Id, id);
}

static void add_varint(GByteArray *bytes, uint64_t value) {
    uint8_t digits[VARINT_SIZE];
    g_byte_array_append(bytes, digits, varint_put(digits, value) - digits);
}

static void write_pending(NameWriter *writer) {
    if (writer->pending->len)
        chunk_writer_add(writer->chunks, (ChunkHeader){.type = CHUNK_NAMES},
                         &(ChunkPart){writer->pending->data, writer->pending->len}, 1);
    g_byte_array_set_size(writer->pending, 0);
}

static void add_record(NameWriter *writer, RecordType type, const NameRecord *record) {
    GByteArray *body = g_byte_array_set_size(writer->body, 0);
    size_t numbers = RECORD_NUMBERS;
    while (numbers && !record->numbers[numbers - 1])
        numbers--;
    add_varint(body, numbers);
    for (size_t i = 0; i < numbers; i++)
        add_varint(body, record->numbers[i]);
    for (size_t i = 0; i < RECORD_TEXTS && record->texts[i]; i++) {
        size_t length = strnlen(record->texts[i], TEXT_LIMIT);
        add_varint(body, length);
        g_byte_array_append(body, (const uint8_t *)record->texts[i], length);
    }
    add_varint(writer->pending, type);
    add_varint(writer->pending, body->len);
    g_byte_array_append(writer->pending, body->data, body->len);
    if (writer->pending->len >= NAMES_CHUNK_SIZE)
        write_pending(writer);
}

/* Equal texts have equal pointers, so it need not follow them. */
static uint64_t digest_of(const NameRecord *record) {
    uint64_t words[sizeof *record / sizeof(uint64_t)];
    memcpy(words, record, sizeof words);
    uint64_t digest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        digest = (digest ^ words[i]) * UINT64_C(0x9E3779B97F4A7C15);
        digest ^= digest >> 32;
    }
    return digest;
}

static void add_if_changed(NameWriter *writer, RecordType type, NameRecord now, uint64_t *written) {
    uint64_t digest = digest_of(&now);
    if (digest == *written)
        return;
    *written = digest;
    add_record(writer, type, &now);
    for (size_t i = 0; i < RECORD_TEXTS && now.texts[i]; i++)
        if (strnlen(now.texts[i], TEXT_LIMIT + 1) > TEXT_LIMIT)
            name_writer_warn(writer, "a .tks file keeps only the first MiB of a name");
}

static NameRecord entry_record(NameWriter *writer, List list, Id id) {
    const Catalog *catalog = writer->catalog;
    Id number = name_writer_number(writer, list, id);
    switch (list) {
    case LIST_LABELS: {
        const Label *it = &catalog->labels[id];
        return (NameRecord){{id, it->line, it->colour, !catalog_is_site(catalog, id)},
                            {it->name, it->file, it->category}};
    }
    case LIST_CONTEXTS: {
        const Context *it = &catalog->contexts[id];
        return (NameRecord){{number, it->kind, zigzag(it->priority), it->handle, it->process},
                            {it->name, it->process_name}};
    }
    case LIST_LANES:
        return (NameRecord){
            {number, name_writer_number(writer, LIST_CONTEXTS, catalog->lanes[id].context)},
            {catalog->lanes[id].name}};
    case LIST_OBJECTS: {
        const Object *it = &catalog->objects[id];
        return (NameRecord){{id, it->kind, it->handle, it->capacity}, {it->name}};
    }
    case LIST_JOBS: {
        const Job *it = &catalog->jobs[id];
        return (NameRecord){
            .numbers = {id, it->label, it->is_frame, it->period, it->deadline, it->budget}};
    }
    default:
        return (NameRecord){.numbers = {id, catalog->calls[id].label, catalog->calls[id].caller}};
    }
}

static void add_entry(NameWriter *writer, List list, Id id) {
    add_if_changed(writer, (RecordType)list, entry_record(writer, list, id),
                   per_id(writer->written[list], uint64_t, id));
}

static void add_lane_and_context(NameWriter *writer, Id lane) {
    add_entry(writer, LIST_CONTEXTS, writer->catalog->lanes[lane].context);
    add_entry(writer, LIST_LANES, lane);
}

static void add_notes(NameWriter *writer) {
    const Catalog *catalog = writer->catalog;
    for (guint i = 0; i < catalog->facts->len; i++) {
        Fact fact = g_array_index(catalog->facts, Fact, i);
        if (strcmp(fact.key, "format") != 0)
            add_if_changed(writer, RECORD_FACT, (NameRecord){.texts = {fact.key, fact.value}},
                           per_id(writer->facts, uint64_t, i));
    }
    for (; writer->problems < catalog->problems->len; writer->problems++)
        add_record(writer, RECORD_PROBLEM,
                   &(NameRecord){.texts = {catalog->problems->pdata[writer->problems]}});
    add_if_changed(writer, RECORD_SETTINGS,
                   (NameRecord){.numbers = {catalog->low_priority_first, catalog->probe_cost_ps,
                                            catalog->is_damaged,
                                            catalog->problem_count - catalog->problems->len}},
                   &writer->settings);
}

void name_writer_update(NameWriter *writer, bool finds_changes) {
    for (List list = LIST_LABELS; list < LISTS; list++) {
        GArray *written = writer->written[list];
        for (Id id = finds_changes ? 1 : MAX(written->len, 1); id < writer->catalog->counts[list];
             id++)
            add_entry(writer, list, id);
    }
    for (guint i = 0; i < writer->renewed->len; i++)
        add_lane_and_context(writer, g_array_index(writer->renewed, Id, i));
    g_array_set_size(writer->renewed, 0);
    if (finds_changes)
        add_notes(writer);
    write_pending(writer);
}

void name_writer_renew_lane(NameWriter *writer, Id lane) {
    add_lane_and_context(writer, lane);
    g_array_index(writer->numbers[LIST_CONTEXTS], Id, writer->catalog->lanes[lane].context) =
        ++writer->last_numbers[LIST_CONTEXTS];
    g_array_index(writer->numbers[LIST_LANES], Id, lane) = ++writer->last_numbers[LIST_LANES];
    g_array_append_val(writer->renewed, lane);
}

void name_writer_add_stream_lane(NameWriter *writer, uint32_t stream, Id lane) {
    add_record(writer, RECORD_STREAM_LANE,
               &(NameRecord){.numbers = {stream, name_writer_number(writer, LIST_LANES, lane)}});
}

void name_writer_warn(NameWriter *writer, const char *message) {
    if (g_ptr_array_find(writer->warnings, message, NULL))
        return;
    g_ptr_array_add(writer->warnings, (char *)message);
    add_record(writer, RECORD_PROBLEM, &(NameRecord){.texts = {message}});
}

const GPtrArray *name_writer_warnings(const NameWriter *writer) {
    return writer->warnings;
}
