/* Most queries pass over each table once, and read it from a virtual table. SQLite neither indexes
 * those nor weighs their filters when it orders a join, so nested loops get real tables. */
#include "write/sql/query_tables.h"

#include "write/sql/inserter.h"

enum {
    IS_A_PLAN = 2 /* from sqlite3_stmt_isexplain() */
};

static void define_view(GString *sql, const RowSchema *table) {
    g_string_append_printf(sql, "CREATE VIEW %s AS SELECT", table->name);
    for (int i = 0; i < table->column_count; i++)
        g_string_append_printf(sql, "%s f%d AS %s", i ? "," : "", table->columns[i].field,
                               table->columns[i].name);
    g_string_append_printf(sql, " FROM _%s;", table->name);
}

bool query_tables_open(QueryTables *tables, GError **error) {
    g_autoptr(GString) views = g_string_new(NULL);
    for (int table = 0; table < ROW_TABLES; table++)
        define_view(views, &row_schemas[table]);
    tables->database = database_create("", views->str, error);
    for (int table = 0; tables->database && table < ROW_TABLES; table++) {
        g_autofree char *name = g_strconcat("_", row_schemas[table].name, NULL);
        virtual_table_add(tables->database, name, &tables->virtual[table]);
    }
    return tables->database;
}

void query_tables_clear(QueryTables *tables) {
    sqlite3_close(tables->database);
    for (int table = 0; table < ROW_TABLES; table++)
        row_store_free(tables->virtual[table].rows);
}

/* In SQLite's plan, the loops of a join have one parent. */
static bool has_nested_loops(Statement *statement) {
    const char *prefix =
        sqlite3_stmt_isexplain(statement) == IS_A_PLAN ? "" : "EXPLAIN QUERY PLAN ";
    g_autofree char *sql = g_strconcat(prefix, sqlite3_sql(statement), NULL);
    g_autoptr(Statement) plan = NULL;
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    bool is_nested = sqlite3_prepare_v2(sqlite3_db_handle(statement), sql, -1, &plan, NULL);
    while (!is_nested && sqlite3_step(plan) == SQLITE_ROW) {
        const char *step = (const char *)sqlite3_column_text(plan, 3);
        if (g_str_has_prefix(step, "SCAN") || g_str_has_prefix(step, "SEARCH"))
            is_nested = !g_hash_table_add(parents, GINT_TO_POINTER(sqlite3_column_int(plan, 1)));
        else
            is_nested = g_str_has_prefix(step, "CORRELATED");
    }
    return is_nested;
}

static void store_row(void *virtual, RowTable table, Cell *row) {
    row_store_add(((VirtualTable *)virtual)[table].rows, row);
}

static void insert_row(void *inserters, RowTable table, Cell *row) {
    inserter_add(((Inserter **)inserters)[table], row);
}

static bool fill_real_tables(QueryTables *tables, unsigned wanted, unsigned fields, Export *export,
                             GError **error) {
    g_autoptr(GString) sql = g_string_new(NULL);
    for (int table = 0; table < ROW_TABLES; table++) {
        const RowSchema *schema = &row_schemas[table];
        if (!(wanted & 1U << table))
            continue;
        g_string_append_printf(sql, "DROP VIEW %s; CREATE TABLE %s (", schema->name, schema->name);
        database_append_columns(sql, schema);
        g_string_append(sql, ");");
    }
    if (!database_execute(tables->database, sql->str, error))
        return false;
    Inserting *inserting = inserting_start(tables->database);
    Inserter *inserters[ROW_TABLES] = {0};
    for (int table = 0; table < ROW_TABLES; table++)
        if (wanted & 1U << table)
            inserters[table] =
                inserter_new(inserting, &row_schemas[table], tables->virtual[table].fields_read);
    rows_produce(export, wanted, fields, insert_row, inserters);
    return inserting_finish(inserting, error);
}

bool query_tables_fill(QueryTables *tables, Statement *statement, Export *export, GError **error) {
    unsigned wanted = 0, fields = 0;
    for (int table = 0; table < ROW_TABLES; table++) {
        VirtualTable *virtual = &tables->virtual[table];
        wanted |= (unsigned)virtual->is_read << table;
        fields |= virtual->fields_read;
        virtual->rows = row_store_new(virtual->fields_read, NAMING_FIELDS);
        virtual->steady_fields = NAMING_FIELDS;
    }
    if (has_nested_loops(statement))
        return fill_real_tables(tables, wanted, fields, export, error);
    rows_produce(export, wanted, fields, store_row, tables->virtual);
    return true;
}
