/* SQLite's cost goes with the columns that it stores. So each table of the schema is a view of two:
 * _NAME has the times, and points at a row of _NAME_keys for the columns that repeat. */
#include "base/error.h"
#include "base/id_map.h"
#include "write/sql/inserter.h"

enum {
    KEYED_CORES = 32,
    KEYED_CONTEXTS = 4096,
    KEYS_KEPT = 1 << 17
};

/* The columns of the two tables. */
typedef struct {
    RowColumn own[FIELDS], shared[FIELDS];
    int own_count, shared_count;
} Split;

typedef struct {
    Split split;
    Inserter *rows, *keys;
    uint32_t key_count;
} Loader;

typedef struct {
    Loader loaders[ROW_TABLES];
    IdMap keys; /* one that has been forgotten is just stored again */
} Loading;

/* With many cores or contexts, nearly every row would have a key of its own. */
static unsigned fields_of_keys(const Catalog *catalog) {
    if (catalog->counts[LIST_CONTEXTS] > KEYED_CONTEXTS)
        return REPEATING_FIELDS & ~(FIELD_BIT(FIELD_LANE) | FIELD_BIT(FIELD_CONTEXT) |
                                    FIELD_BIT(FIELD_CONTEXT_ID) | FIELD_BIT(FIELD_DETAIL));
    return REPEATING_FIELDS &
           ~(catalog_count_cores(catalog) > KEYED_CORES ? FIELD_BIT(FIELD_LANE) : 0);
}

/* The end is stored as a length, which takes fewer bytes. */
static Split split_of(const RowSchema *table, unsigned key_fields) {
    Split split = {.own = {{"key_id", FIELD_KEY}}, .own_count = 1};
    for (int i = 0; i < table->column_count; i++) {
        RowColumn column = table->columns[i];
        if (key_fields & FIELD_BIT(column.field))
            split.shared[split.shared_count++] = column;
        else if (column.field == FIELD_END)
            split.own[split.own_count++] = (RowColumn){"length_ns", FIELD_LENGTH};
        else if (column.field != FIELD_DURATION)
            split.own[split.own_count++] = column;
    }
    return split;
}

static const char *column_name(const RowSchema *table, Field field) {
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].field == field)
            return table->columns[i].name;
    return NULL;
}

static void define_table(GString *sql, const RowSchema *table, Split split) {
    const char *name = table->name;
    g_string_append_printf(sql, "CREATE TABLE _%s (", name);
    database_append_columns(sql, &(RowSchema){name, split.own, split.own_count});
    g_string_append_printf(sql, "); CREATE TABLE _%s_keys (id INTEGER PRIMARY KEY, ", name);
    database_append_columns(sql, &(RowSchema){name, split.shared, split.shared_count});
    g_string_append_printf(sql, "); CREATE VIEW %s AS SELECT ", name);
    for (int i = 0; i < table->column_count; i++) {
        const RowColumn *column = &table->columns[i];
        g_string_append(sql, i ? ", " : "");
        if (column->field == FIELD_END)
            g_string_append_printf(sql, "%s + length_ns AS ", column_name(table, FIELD_START));
        else if (column->field == FIELD_DURATION)
            g_string_append(sql, column_name(table, FIELD_INCOMPLETE)
                                     ? "CASE WHEN incomplete IS NULL THEN length_ns END AS "
                                     : "length_ns AS ");
        g_string_append(sql, column->name);
    }
    g_string_append_printf(sql, " FROM _%s CROSS JOIN _%s_keys ON id = key_id;", name, name);
}

static void start_loader(Loader *loader, Inserting *inserting, const char *name) {
    const Split *split = &loader->split;
    g_autofree char *rows = g_strdup_printf("_%s", name);
    g_autofree char *keys = g_strdup_printf("_%s_keys", name);
    loader->rows =
        inserter_new(inserting, &(RowSchema){rows, split->own, split->own_count}, ALL_FIELDS);
    loader->keys =
        inserter_new(inserting, &(RowSchema){keys, split->shared, split->shared_count}, ALL_FIELDS);
}

static uint32_t key_of(Loading *loading, RowTable table, const Cell *row) {
    Loader *loader = &loading->loaders[table];
    uint64_t key = id_map_mix(0, table + 1);
    for (int i = 0; i < loader->split.shared_count; i++)
        key = id_map_mix(key, (uint64_t)row[loader->split.shared[i].field].value);
    uint32_t id = id_map_get(&loading->keys, key);
    if (id)
        return id;
    if (loading->keys.count == KEYS_KEPT)
        id_map_clear(&loading->keys);
    id_map_set(&loading->keys, key, ++loader->key_count); /* as SQLite counts */
    inserter_add(loader->keys, row);
    return loader->key_count;
}

static void add_row(void *data, RowTable table, Cell *row) {
    Loading *loading = data;
    row[FIELD_KEY] = cell_int(key_of(loading, table, row));
    row[FIELD_LENGTH] = cell_int(row[FIELD_END].value - row[FIELD_START].value);
    inserter_add(loading->loaders[table].rows, row);
}

static bool write_sqlite(Export *export, GError **error) {
    const char *path = output_temporary_path(export->output);
    if (!path)
        return error_set(error, "an SQLite database must go to a file; name one with -o");
    /* A name that begins with "file:" would be taken for a URI. */
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    Loading loading = {0};
    g_autoptr(GString) tables = g_string_new(NULL);
    unsigned key_fields = fields_of_keys(export->catalog);
    for (int table = 0; table < ROW_TABLES; table++) {
        loading.loaders[table].split = split_of(&row_schemas[table], key_fields);
        define_table(tables, &row_schemas[table], loading.loaders[table].split);
    }
    g_autoptr(Database) database = database_create(full_path, tables->str, error);
    if (!database)
        return false;
    Inserting *inserting = inserting_start(database);
    for (int table = 0; table < ROW_TABLES; table++)
        start_loader(&loading.loaders[table], inserting, row_schemas[table].name);
    rows_produce(export, ALL_ROW_TABLES, ALL_FIELDS, add_row, &loading);
    id_map_clear(&loading.keys);
    return inserting_finish(inserting, error);
}

const WriteFormat sqlite_writer = {
    .name = "sqlite",
    .suffixes = ".sqlite .sqlite3 .db",
    .kinds_without_args = ROWS_KINDS_WITHOUT_ARGS,
    .write = write_sqlite,
};
