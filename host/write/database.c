/* SQLite's cost goes with the columns that it stores. So each table of the schema is a view of two:
 * _NAME has the times, and points at a row of _NAME_keys for the columns that repeat. */
#include "write/database.h"

#include "base/error.h"
#include "write/inserter.h"

enum {
    SCHEMA_VERSION = 1,
    KEY_LIMIT = 6, /* columns */
    CACHE_BITS = 15
};

#define BIT(field) (1U << (field))
#define NAMING_FIELDS                                                           \
    (BIT(FIELD_LANE) | BIT(FIELD_CONTEXT) | BIT(FIELD_NAME) | BIT(FIELD_KIND) | \
     BIT(FIELD_DETAIL) | BIT(FIELD_INCOMPLETE))
#define KEY_FIELDS (NAMING_FIELDS | BIT(FIELD_DEPTH) | BIT(FIELD_DEADLINE) | BIT(FIELD_MISSED))

static const char views[] =
    "CREATE VIEW instants AS SELECT time_ns, name, context, lane, args"
    " FROM events WHERE kind = 'instant';"
    "CREATE VIEW counters AS SELECT time_ns, name, value, context, lane"
    " FROM events WHERE kind IN ('counter', 'gauge');"
    "CREATE VIEW logs AS SELECT time_ns, detail AS level, value AS text, name AS format, context,"
    " lane FROM events WHERE kind = 'log';";

typedef struct {
    int64_t values[KEY_LIMIT]; /* a number, or the address of lasting text */
    int64_t id;
} CachedKey;

typedef struct {
    Field own[FIELDS], shared[FIELDS];
    int own_count, shared_count;
    Inserter *rows, *keys;
    int64_t key_count;
    CachedKey *cache; /* a key that has dropped out of it is just stored again */
} Loader;

bool database_fail(Database *database, GError **error) {
    return error_set(error, "SQLite: %s", sqlite3_errmsg(database));
}

static bool execute(Database *database, const char *sql, GError **error) {
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

static const char *column_name(const RowSchema *table, Field field) {
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].field == field)
            return table->columns[i].name;
    return NULL;
}

/* The end is stored as a length, which takes fewer bytes. */
static void append_table(GString *sql, const RowSchema *table) {
    g_autoptr(GString) rows = g_string_new("key_id INTEGER");
    g_autoptr(GString) keys = g_string_new(NULL);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (int i = 0; i < table->column_count; i++) {
        const RowColumn *column = &table->columns[i];
        const char *type = BIT(column->field) & (NAMING_FIELDS | BIT(FIELD_ARGS)) ? " TEXT"
                           : column->field == FIELD_VALUE                         ? ""
                                                                                  : " INTEGER";
        g_string_append(shown, i ? ", " : "");
        if (column->field == FIELD_END) {
            g_string_append(rows, ", length_ns INTEGER");
            g_string_append_printf(shown, "%s + length_ns AS ", column_name(table, FIELD_START));
        } else if (column->field == FIELD_DURATION) {
            g_string_append(shown, column_name(table, FIELD_INCOMPLETE)
                                       ? "CASE WHEN incomplete IS NULL THEN length_ns END AS "
                                       : "length_ns AS ");
        } else {
            g_string_append_printf(BIT(column->field) & KEY_FIELDS ? keys : rows, ", %s%s",
                                   column->name, type);
        }
        g_string_append(shown, column->name);
    }
    const char *name = table->name;
    g_string_append_printf(
        sql,
        "CREATE TABLE _%s (%s);"
        "CREATE TABLE _%s_keys (id INTEGER PRIMARY KEY%s);"
        "CREATE VIEW %s AS SELECT %s FROM _%s CROSS JOIN _%s_keys ON id = key_id;",
        name, rows->str, name, keys->str, name, shown->str, name, name);
}

Database *database_create(const char *path, GError **error) {
    g_autoptr(Database) database = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &database, flags, NULL) != SQLITE_OK) {
        database_fail(database, error);
        return NULL;
    }
    /* The file is put in place only when it is whole, so it needs no journal. */
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql,
                    "PRAGMA page_size = 16384; PRAGMA cache_size = -1024;"
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                    "BEGIN; PRAGMA user_version = %d;",
                    SCHEMA_VERSION);
    for (int table = 0; table < ROW_TABLES; table++)
        append_table(sql, &row_schemas[table]);
    g_string_append(g_string_append(sql, views), "COMMIT");
    return execute(database, sql->str, error) ? g_steal_pointer(&database) : NULL;
}

static Loader loader_of(Inserting *inserting, const RowSchema *table) {
    Loader loader = {.cache = g_new0(CachedKey, 1 << CACHE_BITS)};
    for (int i = 0; i < table->column_count; i++) {
        Field field = table->columns[i].field;
        if (BIT(field) & KEY_FIELDS)
            loader.shared[loader.shared_count++] = field;
        else if (field != FIELD_DURATION)
            loader.own[loader.own_count++] = field;
    }
    g_assert(loader.shared_count <= KEY_LIMIT);
    g_autofree char *rows = g_strdup_printf("_%s", table->name);
    g_autofree char *keys = g_strdup_printf("_%s_keys", table->name);
    loader.rows = inserter_new(inserting, rows, 1 + loader.own_count);
    loader.keys = inserter_new(inserting, keys, 1 + loader.shared_count);
    return loader;
}

static int64_t key_of(Loader *loader, const Cell *row) {
    CachedKey key = {0};
    uint64_t hash = 0;
    for (int i = 0; i < loader->shared_count; i++) {
        const Cell *cell = &row[loader->shared[i]];
        key.values[i] = cell->content == HOLDS_TEXT ? (intptr_t)cell->text : cell->value;
        hash = (hash + (uint64_t)key.values[i]) * UINT64_C(0x9E3779B97F4A7C15);
    }
    CachedKey *cached = &loader->cache[hash >> (64 - CACHE_BITS)];
    if (cached->id && memcmp(cached->values, key.values, sizeof key.values) == 0)
        return cached->id;
    key.id = ++loader->key_count;
    *cached = key;
    Cell cells[1 + KEY_LIMIT] = {0}; /* SQLite counts the id likewise, and then need not seek it */
    for (int i = 0; i < loader->shared_count; i++)
        cells[1 + i] = row[loader->shared[i]];
    inserter_add(loader->keys, cells);
    return key.id;
}

static void add_row(void *loaders, RowTable table, const Cell *row) {
    Loader *loader = (Loader *)loaders + table;
    Cell cells[1 + FIELDS];
    cells[0] = cell_int(key_of(loader, row));
    for (int i = 0; i < loader->own_count; i++) {
        cells[1 + i] = row[loader->own[i]];
        if (loader->own[i] == FIELD_END)
            cells[1 + i].value -= row[FIELD_START].value;
    }
    inserter_add(loader->rows, cells);
}

bool database_fill(Database *database, Export *export, unsigned tables, GError **error) {
    if (!execute(database, "BEGIN", error))
        return false;
    Inserting *inserting = inserting_start(database);
    Loader loaders[ROW_TABLES] = {0};
    for (int table = 0; table < ROW_TABLES; table++)
        if (tables & BIT(table))
            loaders[table] = loader_of(inserting, &row_schemas[table]);
    rows_produce(export, tables, add_row, loaders);
    for (int table = 0; table < ROW_TABLES; table++)
        g_free(loaders[table].cache);
    return inserting_finish(inserting, error) && execute(database, "COMMIT", error);
}

static bool write_sqlite(Export *export, GError **error) {
    const char *path = output_temporary_path(export->output);
    if (!path)
        return error_set(error, "an SQLite database must go to a file; name one with -o");
    /* A name that begins with "file:" would be taken for a URI. */
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    g_autoptr(Database) database = database_create(full_path, error);
    return database && database_fill(database, export, ALL_ROW_TABLES, error);
}

const WriteFormat sqlite_writer = {
    .name = "sqlite",
    .suffixes = ".sqlite .sqlite3 .db",
    .kinds_without_args = ROWS_KINDS_WITHOUT_ARGS,
    .write = write_sqlite,
};
