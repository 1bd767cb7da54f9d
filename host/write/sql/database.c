#include "write/sql/database.h"

#include "base/error.h"

enum {
    SCHEMA_VERSION = 1,
    SORTED_PAGES = 64
};

static const char views[] =
    "CREATE VIEW instants AS SELECT time_ns, name, context, lane, args, context_id"
    " FROM events WHERE kind = 'instant';"
    "CREATE VIEW counters AS SELECT time_ns, name, value, context, lane, context_id"
    " FROM events WHERE kind IN ('counter', 'gauge');"
    "CREATE VIEW logs AS SELECT time_ns, detail AS level, value AS text, name AS format, context,"
    " lane, context_id FROM events WHERE kind = 'log';";

bool database_fail(Database *database, GError **error) {
    return error_set(error, "SQLite: %s", sqlite3_errmsg(database));
}

bool database_execute(Database *database, const char *sql, GError **error) {
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

const char *database_type(Field field) {
    if (field == FIELD_VALUE)
        return "";
    return TEXT_FIELDS & FIELD_BIT(field) ? " TEXT" : " INTEGER";
}

void database_append_columns(GString *sql, const RowSchema *table) {
    for (int i = 0; i < table->column_count; i++)
        g_string_append_printf(sql, "%s%s%s", i ? ", " : "", table->columns[i].name,
                               database_type(table->columns[i].field));
}

Database *database_create(const char *path, const char *tables, GError **error) {
    /* No lock around each allocation, and sorting in runs that fit the processor's cache. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_PMASZ, SORTED_PAGES);
    g_autoptr(Database) database = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &database, flags, NULL) != SQLITE_OK) {
        database_fail(database, error);
        return NULL;
    }
    /* The file is put in place only when it is whole, so it needs no journal. */
    g_autofree char *sql = g_strdup_printf("PRAGMA page_size = 16384; PRAGMA cache_size = -1024;"
                                           "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                           "BEGIN; PRAGMA user_version = %d; %s %s COMMIT",
                                           SCHEMA_VERSION, tables, views);
    return database_execute(database, sql, error) ? g_steal_pointer(&database) : NULL;
}
