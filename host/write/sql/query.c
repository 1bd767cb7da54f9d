#include "write/sql/query.h"

#include "base/error.h"
#include "write/sql/percentile.h"
#include "write/sql/query_tables.h"

struct Query {
    QueryTables tables;
    Statement *statement;
    bool is_refused;
    Column *columns;
    GStringChunk *names;
};

static int authorise(void *data, int action, G_GNUC_UNUSED const char *subject,
                     G_GNUC_UNUSED const char *detail, G_GNUC_UNUSED const char *database,
                     G_GNUC_UNUSED const char *view) {
    Query *query = data;
    /* Statements that write are refused as a whole. These claim not to, yet do more than read. */
    bool is_allowed = action != SQLITE_ATTACH && action != SQLITE_DETACH &&
                      action != SQLITE_PRAGMA && action != SQLITE_TRANSACTION &&
                      action != SQLITE_SAVEPOINT;
    query->is_refused |= !is_allowed;
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

static bool compile(Query *query, const char *sql, GError **error) {
    sqlite3_set_authorizer(query->tables.database, authorise, query);
    int status = sqlite3_prepare_v2(query->tables.database, sql, -1, &query->statement, &sql);
    g_autoptr(Statement) second = NULL;
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(query->tables.database, sql, -1, &second, NULL);
    if (query->is_refused || !sqlite3_stmt_readonly(query->statement))
        return error_set(error,
                         "only queries are allowed; export to SQLite for a database to change");
    if (status != SQLITE_OK)
        return database_fail(query->tables.database, error);
    sqlite3_set_authorizer(query->tables.database, NULL, NULL);
    return (query->statement && !second) || error_set(error, "give exactly one query");
}

Query *query_new(const char *sql, GError **error) {
    g_autoptr(Query) query = g_new0(Query, 1);
    query->names = g_string_chunk_new(256);
    if (!query_tables_open(&query->tables, error))
        return NULL;
    percentile_add_to(query->tables.database);
    return compile(query, sql, error) ? g_steal_pointer(&query) : NULL;
}

void query_free(Query *query) {
    sqlite3_finalize(query->statement);
    query_tables_clear(&query->tables);
    g_string_chunk_free(query->names);
    g_free(query->columns);
    g_free(query);
}

/* JSON needs the keys to differ, and SQL does not. */
static void name_columns(Query *query, int count) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    query->columns = g_new0(Column, count + 1);
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_utf8_make_valid(sqlite3_column_name(query->statement, i), -1);
        g_autoptr(GString) key = g_string_new(name);
        for (int copy = 2; g_hash_table_contains(taken, key->str); copy++)
            g_string_printf(key, "%s_%d", name, copy);
        char *kept = g_string_chunk_insert(query->names, key->str);
        g_hash_table_add(taken, kept);
        query->columns[i] = (Column){kept, kept, CELL_NUMBER};
    }
}

static Cell read_cell(Query *query, int i, GPtrArray *mended_texts) {
    Statement *statement = query->statement;
    switch (sqlite3_column_type(statement, i)) {
    case SQLITE_NULL:
        return (Cell){0};
    case SQLITE_INTEGER:
        return cell_int(sqlite3_column_int64(statement, i));
    case SQLITE_FLOAT:
        query->columns[i].type = query->columns[i].type == CELL_TEXT ? CELL_TEXT : CELL_REAL;
        return cell_real(sqlite3_column_double(statement, i));
    default:
        query->columns[i].type = CELL_TEXT;
        const char *text = (const char *)sqlite3_column_text(statement, i);
        char *mended = text ? text_mend(text, sqlite3_column_bytes(statement, i)) : NULL;
        if (mended)
            g_ptr_array_add(mended_texts, mended);
        return cell_text(mended ? mended : text);
    }
}

static bool add_rows(Query *query, Document *document, GError **error) {
    int count = sqlite3_column_count(query->statement);
    name_columns(query, count);
    Table *table = document_table(document, "rows", "", query->columns);
    g_autofree Cell *cells = g_new(Cell, count);
    g_autoptr(GPtrArray) mended_texts = g_ptr_array_new_with_free_func(g_free);
    int status = 0;
    while ((status = sqlite3_step(query->statement)) == SQLITE_ROW) {
        for (int i = 0; i < count; i++)
            cells[i] = read_cell(query, i, mended_texts);
        table_add_row(table, cells, (size_t)count);
        g_ptr_array_set_size(mended_texts, 0);
    }
    if (!table->row_count)
        document_paragraph(document, NULL, TONE_PLAIN, "No rows.");
    return status == SQLITE_DONE || database_fail(query->tables.database, error);
}

Document *query_run(Query *query, Export *export, GError **error) {
    static const Column loss_columns[] = {
        {"gaps", NULL, CELL_COUNT}, {"lost_events", NULL, CELL_COUNT}, {0}};
    g_autoptr(Document) document = document_new();
    g_autoptr(Statement) first = g_steal_pointer(&query->statement);
    if (!query_tables_fill(&query->tables, first, export, error) ||
        !compile(query, sqlite3_sql(first), error) || !add_rows(query, document, error))
        return NULL;
    TABLE_ROW(document_record(document, "", NULL, loss_columns), cell_int(export->gaps),
              cell_int(export->lost_events));
    if (export->gaps)
        document_paragraph(document, NULL, TONE_WARNING,
                           "Events were lost, so rows may be missing: see the table gaps.");
    return g_steal_pointer(&document);
}
