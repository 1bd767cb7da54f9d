#include "write/database.h"

#include "base/error.h"

enum {
    ROWS_PER_INSERT = 64,
    SCHEMA_VERSION = 1
};

static const char views[] =
    "CREATE VIEW instants AS SELECT time_ns, name, context, lane, args"
    " FROM events WHERE kind = 'instant';"
    "CREATE VIEW counters AS SELECT time_ns, name, value, context, lane"
    " FROM events WHERE kind IN ('counter', 'gauge');"
    "CREATE VIEW logs AS SELECT time_ns, detail AS level, name AS text, context, lane"
    " FROM events WHERE kind = 'log';";

/* Rows are bound straight into a statement that inserts many at once. */
typedef struct {
    Statement *insert;
    int bound;
    int64_t rows;
} Loader;

typedef struct {
    Loader loaders[ROW_TABLES];
    GError *error;
} Loading;

bool database_fail(Database *database, GError **error) {
    return error_set(error, "SQLite: %s", sqlite3_errmsg(database));
}

static bool execute(Database *database, const char *sql, GError **error) {
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

static const char *type_of(Field field) {
    bool is_text = field == FIELD_LANE || field == FIELD_CONTEXT || field == FIELD_NAME ||
                   field == FIELD_KIND || field == FIELD_DETAIL || field == FIELD_INCOMPLETE ||
                   field == FIELD_ARGS;
    return is_text ? " TEXT" : field == FIELD_VALUE ? "" : " INTEGER";
}

Database *database_create(const char *path, GError **error) {
    g_autoptr(Database) database = NULL;
    if (sqlite3_open_v2(path, &database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        database_fail(database, error);
        return NULL;
    }
    /* The file is put in place only when it is whole, so it needs no journal. */
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql,
                    "PRAGMA page_size = 32768; PRAGMA cache_size = -16000;"
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                    "BEGIN; PRAGMA user_version = %d;",
                    SCHEMA_VERSION);
    for (const RowSchema *table = row_schemas; table < row_schemas + ROW_TABLES; table++) {
        g_string_append_printf(sql, "CREATE TABLE %s", table->name);
        for (int i = 0; i < table->column_count; i++)
            g_string_append_printf(sql, "%s%s%s", i ? ", " : " (", table->columns[i].name,
                                   type_of(table->columns[i].field));
        g_string_append(sql, ");");
    }
    g_string_append(g_string_append(sql, views), "COMMIT");
    return execute(database, sql->str, error) ? g_steal_pointer(&database) : NULL;
}

static bool prepare_insert(Database *database, const RowSchema *table, Loader *loader,
                           GError **error) {
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", table->name);
    for (int i = 1; i < ROWS_PER_INSERT * table->column_count; i++)
        g_string_append(sql, i % table->column_count ? ",?" : "),(?");
    g_string_append_c(sql, ')');
    return sqlite3_prepare_v2(database, sql->str, -1, &loader->insert, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

static void insert(Loading *loading, Loader *loader) {
    if (!loading->error && sqlite3_step(loader->insert) != SQLITE_DONE)
        database_fail(sqlite3_db_handle(loader->insert), &loading->error);
    sqlite3_reset(loader->insert);
    loader->bound = 0;
}

static void add_row(void *data, RowTable table, const Row *row) {
    Loader *loader = &((Loading *)data)->loaders[table];
    const RowSchema *schema = &row_schemas[table];
    for (int i = 0; i < schema->column_count; i++) {
        Field field = schema->columns[i].field;
        const Cell *cell = &row->cells[field];
        bool is_passing = field == FIELD_ARGS || (field == FIELD_NAME && row->has_passing_name);
        int place = ++loader->bound;
        if (cell->content == HOLDS_INTEGER)
            sqlite3_bind_int64(loader->insert, place, cell->value);
        else if (cell->content == HOLDS_REAL)
            sqlite3_bind_double(loader->insert, place, cell->real);
        else if (cell->content == HOLDS_TEXT)
            sqlite3_bind_text(loader->insert, place, cell->text, -1,
                              is_passing ? SQLITE_TRANSIENT : SQLITE_STATIC);
        else
            sqlite3_bind_null(loader->insert, place);
    }
    if (++loader->rows % ROWS_PER_INSERT == 0)
        insert(data, loader);
}

/* Runs the statement though only some of its rows are new, and takes the others out again. */
static void insert_the_rest(Loading *loading, RowTable table) {
    Loader *loader = &loading->loaders[table];
    if (!loader->bound)
        return;
    insert(loading, loader);
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE rowid > %" G_GINT64_FORMAT,
                                           row_schemas[table].name, loader->rows);
    if (!loading->error)
        execute(sqlite3_db_handle(loader->insert), sql, &loading->error);
}

bool database_fill(Database *database, Export *export, unsigned tables, GError **error) {
    Loading loading = {0};
    execute(database, "BEGIN", &loading.error);
    for (int table = 0; table < ROW_TABLES && !loading.error; table++)
        if (tables & 1U << table)
            prepare_insert(database, &row_schemas[table], &loading.loaders[table], &loading.error);
    if (!loading.error)
        rows_produce(export, tables, add_row, &loading);
    for (int table = 0; table < ROW_TABLES; table++) {
        insert_the_rest(&loading, table);
        sqlite3_finalize(loading.loaders[table].insert);
    }
    if (!loading.error)
        return execute(database, "COMMIT", error);
    g_propagate_error(error, loading.error);
    return false;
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
