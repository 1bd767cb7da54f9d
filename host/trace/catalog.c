#include "trace/catalog.h"

#include "base/id_map.h"
#include "base/text.h"

#include <string.h>

enum {
    PROBLEMS_KEPT = 20
};

const char *const context_kind_names[CONTEXT_KINDS] = {"task", "isr", "idle", "thread", "gpu"};
const char *const object_kind_names[OBJECT_KINDS] = {
    "object",       "queue",     "mutex", "semaphore", "event group", "stream buffer",
    "notification", "condition", "timer", "heap",      "signal"};

struct CatalogIndex {
    GStringChunk *texts;
    GString *scratch;
    GHashTable *plain_labels; /* name -> label with no site */
    GHashTable *sites;        /* Label -> label */
    IdMap groups;             /* address of a name -> its first label */
    IdMap jobs;               /* label group -> job */
    IdMap calls;              /* label and caller -> call */
    IdMap facts;              /* address of a key -> position + 1 */
};

static guint hash_site(gconstpointer key) {
    const Label *site = key;
    return (g_direct_hash(site->name) * 31 + g_direct_hash(site->file)) * 31 + site->line +
           g_direct_hash(site->category) * 17 + site->colour;
}

static gboolean same_site(gconstpointer left, gconstpointer right) {
    const Label *a = left;
    const Label *b = right;
    return a->name == b->name && a->file == b->file && a->category == b->category &&
           a->line == b->line && a->colour == b->colour;
}

/* Adds the entry to the list at `*items`, whose room doubles at each power of two. */
static Id append(Catalog *catalog, List list, void *items, const void *entry, size_t size) {
    char **bytes = items;
    Id id = catalog->counts[list];
    if (id == CATALOG_LIMIT) {
        if (!catalog->is_full)
            catalog_damage(catalog, "more than %u names of one kind: the rest is not read", id);
        catalog->is_full = true;
        return id - 1;
    }
    if ((id & (id - 1)) == 0)
        *bytes = g_realloc_n(*bytes, MAX((size_t)id * 2, 1), size);
    memcpy(*bytes + id * size, entry, size);
    catalog->counts[list]++;
    return id;
}

Catalog *catalog_new(void) {
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->facts = g_array_new(false, false, sizeof(Fact));
    catalog->problems = g_ptr_array_new_with_free_func(g_free);
    catalog->index = g_new(struct CatalogIndex, 1);
    *catalog->index = (struct CatalogIndex){
        .texts = g_string_chunk_new(4096),
        .scratch = g_string_new(NULL),
        .plain_labels = g_hash_table_new(g_str_hash, g_str_equal),
        .sites = g_hash_table_new_full(hash_site, same_site, g_free, NULL),
    };
    catalog_add_label(catalog, "");
    catalog_add_context(catalog, CONTEXT_TASK, "", 0);
    catalog_add_lane(catalog, "", 0);
    catalog_add_object(catalog, OBJECT_OTHER, "", 0);
    append(catalog, LIST_JOBS, &catalog->jobs, &(Job){0}, sizeof(Job));
    append(catalog, LIST_CALLS, &catalog->calls, &(Call){0}, sizeof(Call));
    return catalog;
}

void catalog_free(Catalog *catalog) {
    if (!catalog)
        return;
    struct CatalogIndex *index = catalog->index;
    g_string_chunk_free(index->texts);
    g_string_free(index->scratch, true);
    g_hash_table_unref(index->plain_labels);
    g_hash_table_unref(index->sites);
    id_map_clear(&index->groups);
    id_map_clear(&index->jobs);
    id_map_clear(&index->calls);
    id_map_clear(&index->facts);
    g_free(index);
    g_array_unref(catalog->facts);
    g_ptr_array_unref(catalog->problems);
    g_free(catalog->labels);
    g_free(catalog->contexts);
    g_free(catalog->lanes);
    g_free(catalog->objects);
    g_free(catalog->jobs);
    g_free(catalog->calls);
    g_free(catalog);
}

/* The text with a terminator, or null if it holds a zero byte. Valid until the next call. */
static const char *terminated(Catalog *catalog, const char *text, gssize length) {
    if (!text || length < 0)
        return text ? text : "";
    if (memchr(text, 0, (size_t)length))
        return NULL;
    return g_string_append_len(g_string_truncate(catalog->index->scratch, 0), text, length)->str;
}

const char *catalog_text(Catalog *catalog, const char *text, gssize length) {
    g_autofree char *mended = text ? text_mend(text, length) : NULL;
    return g_string_chunk_insert_const(catalog->index->texts,
                                       mended ? mended : terminated(catalog, text, length));
}

const char *catalog_printf(Catalog *catalog, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return catalog_text(catalog, text, -1);
}

Id catalog_label(Catalog *catalog, const char *name, gssize length) {
    const char *key = terminated(catalog, name, length);
    Id id = key ? GPOINTER_TO_UINT(g_hash_table_lookup(catalog->index->plain_labels, key)) : 0;
    if (!id) {
        key = catalog_text(catalog, name, length);
        id = catalog_site(catalog, (Label){.name = key});
        g_hash_table_insert(catalog->index->plain_labels, (char *)key, GUINT_TO_POINTER(id));
    }
    return id;
}

static Label interned(Catalog *catalog, Label label) {
    label.name = catalog_text(catalog, label.name, -1);
    label.file = catalog_text(catalog, label.file, -1);
    label.category = catalog_text(catalog, label.category, -1);
    label.group = catalog->counts[LIST_LABELS];
    return label;
}

Id catalog_site(Catalog *catalog, Label site) {
    struct CatalogIndex *index = catalog->index;
    site = interned(catalog, site);
    Id id = GPOINTER_TO_UINT(g_hash_table_lookup(index->sites, &site));
    if (id)
        return id;
    Id group = id_map_get(&index->groups, (uintptr_t)site.name);
    site.group = group ? group : site.group;
    id = append(catalog, LIST_LABELS, &catalog->labels, &site, sizeof site);
    id_map_set(&index->groups, (uintptr_t)site.name, catalog->labels[id].group);
    g_hash_table_insert(index->sites, g_memdup2(&site, sizeof site), GUINT_TO_POINTER(id));
    return id;
}

Id catalog_job(Catalog *catalog, Id label) {
    Id group = catalog->labels[label].group;
    Id id = id_map_get(&catalog->index->jobs, group);
    if (!id) {
        id = append(catalog, LIST_JOBS, &catalog->jobs, &(Job){.label = label}, sizeof(Job));
        id_map_set(&catalog->index->jobs, group, id);
    }
    return id;
}

Id catalog_call(Catalog *catalog, Id label, Id caller) {
    uint64_t key = (uint64_t)caller << 32 | label;
    Id id = id_map_get(&catalog->index->calls, key);
    if (!id) {
        id = append(catalog, LIST_CALLS, &catalog->calls, &(Call){label, caller}, sizeof(Call));
        id_map_set(&catalog->index->calls, key, id);
    }
    return id;
}

Id catalog_add_label(Catalog *catalog, const char *name) {
    Label label = interned(catalog, (Label){.name = name});
    return append(catalog, LIST_LABELS, &catalog->labels, &label, sizeof label);
}

Id catalog_add_context(Catalog *catalog, ContextKind kind, const char *name, uint64_t handle) {
    Context context = {.name = catalog_text(catalog, name, -1),
                       .kind = kind,
                       .priority = PRIORITY_UNKNOWN,
                       .handle = handle,
                       .process_name = catalog_text(catalog, "", -1)};
    return append(catalog, LIST_CONTEXTS, &catalog->contexts, &context, sizeof context);
}

Id catalog_add_lane(Catalog *catalog, const char *name, Id context) {
    Lane lane = {catalog_text(catalog, name, -1), context};
    return append(catalog, LIST_LANES, &catalog->lanes, &lane, sizeof lane);
}

Id catalog_add_object(Catalog *catalog, ObjectKind kind, const char *name, uint64_t handle) {
    Object object = {.name = catalog_text(catalog, name, -1), .kind = kind, .handle = handle};
    return append(catalog, LIST_OBJECTS, &catalog->objects, &object, sizeof object);
}

bool catalog_is_site(const Catalog *catalog, Id label) {
    const Label *it = &catalog->labels[label];
    return id_map_get(&catalog->index->groups, (uintptr_t)it->name) == it->group;
}

const char *catalog_name(const Catalog *catalog, List list, Id id) {
    switch (list) {
    case LIST_LABELS:
        return catalog->labels[id].name;
    case LIST_CONTEXTS:
        return catalog->contexts[id].name;
    case LIST_LANES:
        return catalog->lanes[id].context ? catalog->contexts[catalog->lanes[id].context].name
                                          : catalog->lanes[id].name;
    case LIST_OBJECTS:
        return catalog->objects[id].name;
    case LIST_JOBS:
        return catalog->labels[catalog->jobs[id].label].name;
    case LIST_CALLS:
        return catalog->labels[catalog->calls[id].label].name;
    default:
        return catalog->labels[0].name;
    }
}

void catalog_set_fact(Catalog *catalog, const char *key, const char *value) {
    Fact fact = {catalog_text(catalog, key, -1), catalog_text(catalog, value, -1)};
    Id position = id_map_get(&catalog->index->facts, (uintptr_t)fact.key);
    if (position) {
        g_array_index(catalog->facts, Fact, position - 1) = fact;
        return;
    }
    g_array_append_val(catalog->facts, fact);
    id_map_set(&catalog->index->facts, (uintptr_t)fact.key, catalog->facts->len);
}

const char *catalog_fact(const Catalog *catalog, const char *key) {
    for (guint i = 0; i < catalog->facts->len; i++)
        if (strcmp(g_array_index(catalog->facts, Fact, i).key, key) == 0)
            return g_array_index(catalog->facts, Fact, i).value;
    return NULL;
}

uint64_t catalog_program_of(const Catalog *catalog, Id lane) {
    const char *name = catalog->lanes[lane].name;
    uint64_t key = catalog->contexts[catalog->lanes[lane].context].process;
    for (const char *end = g_strrstr(name, LANE_FILE_SEPARATOR); end && name < end; name++)
        key = id_map_mix(key, (uint8_t)*name);
    return key;
}

const char *catalog_fact_of_end(const Catalog *catalog, const char *key) {
    return catalog_fact(catalog, FACT_UNTIL) ? NULL : catalog_fact(catalog, key);
}

char *catalog_failure(const Catalog *catalog) {
    const char *crash = catalog_fact_of_end(catalog, FACT_CRASHED);
    const char *failure = catalog_fact_of_end(catalog, FACT_FAILED);
    return crash     ? g_strdup_printf("crashed (%s)", crash)
           : failure ? g_strdup_printf("failed (%s), so a process that it started may have crashed",
                                       failure)
                     : NULL;
}

bool catalog_was_killed(const Catalog *catalog) {
    return catalog_fact_of_end(catalog, FACT_KILLED) || catalog_fact_of_end(catalog, FACT_CRASHED);
}

bool catalog_is_full_name(const Catalog *catalog, Id context, const char *text) {
    const Context *named = &catalog->contexts[context];
    if (!text || !g_str_has_suffix(text, "]"))
        return false;
    g_autofree char *full =
        g_strdup_printf("%s[%" G_GUINT64_FORMAT "]", named->name, named->handle);
    return g_str_equal(full, text);
}

bool catalog_context_matches(const Catalog *catalog, Id context, const char *pattern) {
    return text_matches(pattern, catalog->contexts[context].name) ||
           catalog_is_full_name(catalog, context, pattern);
}

uint32_t catalog_count_cores(const Catalog *catalog) {
    uint32_t count = 0;
    for (Id lane = 1; lane < catalog->counts[LIST_LANES]; lane++)
        count += !catalog->lanes[lane].context;
    return count;
}

G_GNUC_PRINTF(2, 0)
static void add_problem(Catalog *catalog, const char *format, va_list values) {
    g_autofree char *message = g_strdup_vprintf(format, values);
    g_ptr_array_add(catalog->problems, g_utf8_make_valid(message, -1));
}

void catalog_warn(Catalog *catalog, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (catalog->problem_count++ < PROBLEMS_KEPT)
        add_problem(catalog, format, values);
    va_end(values);
}

void catalog_damage(Catalog *catalog, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (catalog->problem_count++ < PROBLEMS_KEPT || !catalog->is_damaged)
        add_problem(catalog, format, values);
    catalog->is_damaged = true;
    va_end(values);
}
