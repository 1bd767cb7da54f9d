/* Puts a file's names in the catalog, which may hold those of another file. */
#include "read/tks/file.h"

#include <inttypes.h>

static Id add_blank(TksFile *file, List list, const char *name) {
    Catalog *catalog = file->catalog;
    switch (list) {
    case LIST_LABELS:
        return catalog_add_label(catalog, name);
    case LIST_CONTEXTS:
        return catalog_add_context(catalog, CONTEXT_TASK, name, 0);
    case LIST_LANES:
        return catalog_add_lane(catalog, name, 0);
    case LIST_OBJECTS:
        return catalog_add_object(catalog, OBJECT_OTHER, name, 0);
    case LIST_JOBS:
        return catalog_job(catalog, catalog_add_label(catalog, name));
    default:
        return catalog_call(catalog, catalog_add_label(catalog, name), 0);
    }
}

static void map_id(TksFile *file, List list, uint64_t id, Id own) {
    id_map_set(&file->ids[list], id, own);
    Id *same = &file->same_up_to[list];
    if (id && id - 1 <= *same)
        *same = id == own ? MAX(*same, own) : (Id)id - 1;
}

Id names_entry(TksFile *file, List list, uint64_t id) {
    Id own = id_map_get(&file->ids[list], id);
    if (!own && !file->catalog->is_full) {
        read_ahead_catch_up(file->ahead);
        char name[32];
        g_snprintf(name, sizeof name, "unknown %" PRIu64, id);
        own = add_blank(file, list, name);
        map_id(file, list, id, own);
    }
    return own ? own : file->catalog->counts[list] > 1;
}

static void read_label(TksFile *file, const uint64_t *numbers, const char *const *texts) {
    Label label = {texts[0], texts[1], texts[2], (uint32_t)numbers[1], numbers[2] & 0xFFFFFF, 0};
    bool is_own_group = numbers[3];
    if (!is_own_group && !id_map_get(&file->ids[LIST_LABELS], numbers[0]))
        map_id(file, LIST_LABELS, numbers[0], catalog_site(file->catalog, label));
    Id id = names_entry(file, LIST_LABELS, numbers[0]);
    label.group = file->catalog->labels[id].group;
    file->catalog->labels[id] = label;
}

static int64_t duration(uint64_t ns) {
    return (int64_t)MIN(ns, (uint64_t)TIME_LIMIT);
}

static void read_job(TksFile *file, const uint64_t *numbers) {
    Id id = catalog_job(file->catalog, names_id(file, LIST_LABELS, numbers[1]));
    map_id(file, LIST_JOBS, numbers[0], id);
    Job *job = &file->catalog->jobs[id];
    job->is_frame |= numbers[2] != 0;
    job->period = numbers[3] ? duration(numbers[3]) : job->period;
    job->deadline = numbers[4] ? duration(numbers[4]) : job->deadline;
    job->budget = numbers[5] ? duration(numbers[5]) : job->budget;
}

static void read_entry(TksFile *file, List list, const uint64_t *numbers,
                       const char *const *texts) {
    Catalog *catalog = file->catalog;
    if (list == LIST_LABELS) {
        read_label(file, numbers, texts);
    } else if (list == LIST_JOBS) {
        read_job(file, numbers);
    } else if (list == LIST_CALLS) {
        Id label = names_id(file, LIST_LABELS, numbers[1]);
        Id caller = names_id(file, LIST_CALLS, numbers[2]);
        map_id(file, list, numbers[0], catalog_call(catalog, label, caller));
    } else if (list == LIST_CONTEXTS) {
        Id id = names_entry(file, list, numbers[0]);
        ContextKind kind = numbers[1] < CONTEXT_KINDS ? numbers[1] : CONTEXT_TASK;
        catalog->contexts[id] = (Context){texts[0],   kind,       (int32_t)unzigzag(numbers[2]),
                                          numbers[3], numbers[4], texts[1]};
    } else if (list == LIST_LANES) {
        Id id = names_entry(file, list, numbers[0]);
        catalog->lanes[id] = (Lane){texts[0], names_id(file, LIST_CONTEXTS, numbers[1])};
    } else {
        Id id = names_entry(file, list, numbers[0]);
        ObjectKind kind = numbers[1] < OBJECT_KINDS ? numbers[1] : OBJECT_OTHER;
        catalog->objects[id] = (Object){texts[0], kind, numbers[2], numbers[3]};
    }
}

static void read_settings(TksFile *file, const uint64_t *numbers) {
    Catalog *catalog = file->catalog;
    catalog->low_priority_first |= numbers[0] != 0;
    if (numbers[1])
        catalog->probe_cost_ps = (int64_t)MIN(numbers[1], INT32_MAX);
    catalog->is_damaged |= numbers[2] != 0;
    file->hidden_problems = MIN(numbers[3], (uint64_t)TIME_LIMIT);
}

static bool parse(Catalog *catalog, Bytes body, NameRecord *record) {
    uint64_t count = bytes_varint(&body);
    for (uint64_t i = 0; i < count && !body.has_failed; i++) {
        uint64_t number = bytes_varint(&body);
        if (i < RECORD_NUMBERS)
            record->numbers[i] = number;
    }
    for (size_t i = 0; i < RECORD_TEXTS; i++) {
        Bytes text = bytes_take(&body, body.at < body.end ? bytes_varint(&body) : 0);
        record->texts[i] = catalog_text(catalog, (const char *)text.at, text.end - text.at);
    }
    return !body.has_failed;
}

bool names_read(TksFile *file, Bytes bytes) {
    while (bytes.at < bytes.end && !file->catalog->is_full) {
        uint64_t type = bytes_varint(&bytes);
        NameRecord record = {0};
        if (!parse(file->catalog, bytes_take(&bytes, bytes_varint(&bytes)), &record))
            return false;
        if (type >= RECORD_LABEL && type <= RECORD_CALL)
            read_entry(file, (List)type, record.numbers, record.texts);
        else if (type == RECORD_FACT)
            catalog_set_fact(file->catalog, record.texts[0], record.texts[1]);
        else if (type == RECORD_PROBLEM)
            catalog_warn(file->catalog, "%s", record.texts[0]);
        else if (type == RECORD_SETTINGS)
            read_settings(file, record.numbers);
        else if (type == RECORD_STREAM_LANE && (Id)record.numbers[1] &&
                 file->stream_lanes->len < 4 * CATALOG_LIMIT)
            g_array_append_vals(file->stream_lanes,
                                &(uint64_t){record.numbers[0] << 32 | (Id)record.numbers[1]}, 1);
    }
    return true;
}
