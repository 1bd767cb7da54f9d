#include "write/btf_lines.h"

#include "read/btf/btf.h"

enum {
    NAME_LIMIT = 1024,
    BLOCK = 32,
    LINE_LIMIT = 4 * NAME_LIMIT
};

static const List lists[ENTITY_ROLES] = {LIST_LANES,  LIST_CONTEXTS, LIST_CONTEXTS, LIST_LABELS,
                                         LIST_LABELS, LIST_LABELS,   LIST_OBJECTS,  LIST_NONE};

/* No two entities may share a name, so one that comes again gets a number. */
static const char *claim(BtfLines *lines, GString *name) {
    size_t stem = name->len;
    void *first = NULL, *copies = NULL;
    if (g_hash_table_lookup_extended(lines->names, name->str, &first, &copies)) {
        unsigned copy = GPOINTER_TO_UINT(copies);
        while (g_hash_table_contains(lines->names, name->str))
            g_string_append_printf(g_string_truncate(name, stem), "_%u", ++copy + 1);
        g_hash_table_steal(lines->names, first);
        g_hash_table_insert(lines->names, first, GUINT_TO_POINTER(copy));
    }
    char *kept = memcpy(g_malloc0(MAX(name->len + 1, BLOCK)), name->str, name->len);
    g_hash_table_insert(lines->names, kept, NULL);
    return kept;
}

/* BTF has no quoting, and readers trim blanks. */
static void append_legal(GString *name, const char *text) {
    size_t start = name->len;
    for (; *text && (name->len < NAME_LIMIT || ((uint8_t)*text & 0xC0) == 0x80); text++) {
        bool is_edge = name->len == start || !text[1];
        bool is_illegal = *text == ',' || *text == '"' || g_ascii_iscntrl(*text) ||
                          (*text == ' ' && is_edge) ||
                          (!name->len && strchr("=+-@", *text)); /* a formula, to a spreadsheet */
        g_string_append_c(name, is_illegal ? '_' : *text);
    }
    if (name->len == start)
        g_string_append(name, "unnamed");
}

void btf_name_entity(BtfLines *lines, EntityRole role, Id id) {
    static const char *const types[ENTITY_ROLES] = {",C,",   ",T,",   ",STI,", ",R,",
                                                    ",STI,", ",SIG,", ",SIG,", ",STI,"};
    const Catalog *catalog = lines->catalog;
    const char *text = catalog_name(catalog, lists[role], id);
    const char *type = types[role];
    g_autoptr(GString) name = g_string_new(role == ENTITY_ACTIVATOR ? "ACTIVATE_" : "");
    if (role == ENTITY_PROCESS) {
        ContextKind kind = catalog->contexts[id].kind;
        const char *prefix = kind == CONTEXT_ISR    ? BTF_ISR_PREFIX
                             : kind == CONTEXT_IDLE ? BTF_IDLE_PREFIX
                                                    : BTF_TASK_PREFIX;
        g_string_assign(name, prefix);
        type = kind == CONTEXT_ISR ? ",I," : type;
    } else if (role == ENTITY_OBJECT && catalog->objects[id].kind == OBJECT_MUTEX) {
        type = ",SEM,";
    }
    size_t prefix_size = name->len;
    if (role == ENTITY_CORE)
        g_string_printf(name, "Core_%u", id - 1);
    else
        append_legal(name, role == ENTITY_LOSS ? BTF_LOSS_STIMULUS : text);
    const char *kept = claim(lines, name);
    lines->changed_names += role != ENTITY_CORE && role != ENTITY_LOSS &&
                            role != ENTITY_ACTIVATOR && strcmp(kept + prefix_size, text) != 0;
    lines->entities[role][id] = (Entity){kept, name->len, .type_size = strlen(type)};
    memcpy(lines->entities[role][id].type, type, strlen(type));
}

void btf_lines_init(BtfLines *lines, Output *output, const Catalog *catalog) {
    *lines = (BtfLines){output, catalog,
                        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (int role = 0; role < ENTITY_ROLES; role++)
        lines->entities[role] = g_new0(Entity, MAX(catalog->counts[lists[role]], 1));
    /* These names have a meaning, so nothing else may take them first. */
    btf_name_entity(lines, ENTITY_LOSS, 0);
    for (Id lane = 1; lane < catalog->counts[LIST_LANES]; lane++)
        btf_name_entity(lines, ENTITY_CORE, lane);
    output_text(output, "#version 2.3.0\n#creator " BTF_OWN_CREATOR " " TICKSCOPE_VERSION
                        "\n#timeScale ns\n");
}

void btf_lines_clear(BtfLines *lines) {
    for (int role = 0; role < ENTITY_ROLES; role++)
        g_free(lines->entities[role]);
    g_hash_table_unref(lines->names);
}

void btf_set_time(BtfLines *lines, int64_t time) {
    char *end = text_put_int(lines->time, time);
    *end++ = ',';
    lines->time_size = (size_t)(end - lines->time);
}

static inline char *put_party(char *at, Party party) {
    size_t size = party.entity->size;
    memcpy(at, party.entity->name, BLOCK);
    if (G_UNLIKELY(size > BLOCK))
        memcpy(at, party.entity->name, size);
    at[size] = ',';
    at[size + 1] = '0';
    return party.instance ? text_put_uint(at + size + 1, (uint64_t)party.instance) : at + size + 2;
}

void btf_open_line(BtfLines *lines, Party source, Party target) {
    char *at = output_reserve(lines->output, LINE_LIMIT);
    memcpy(at, lines->time, sizeof lines->time);
    at = put_party(at + lines->time_size, source);
    memcpy(at, target.entity->type, sizeof target.entity->type);
    at = put_party(at + target.entity->type_size, target);
    *at = ',';
    lines->output->at = at + 1;
}
