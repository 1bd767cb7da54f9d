#include "write/sql/virtual_table.h"

#include "write/sql/row_sort.h"

/* An order is a text with a letter for each field: 'a' up for ascending, 'A' up for descending. */
G_STATIC_ASSERT('a' + FIELDS <= 'z');

typedef struct {
    sqlite3_vtab base;
    VirtualTable *table;
} Connection;

typedef struct {
    sqlite3_vtab_cursor base;
    RowCursor cursor;
    RowStore *sorted;
    int64_t number;
} Scan;

static int connect_table(sqlite3 *database, void *table, G_GNUC_UNUSED int count,
                         G_GNUC_UNUSED const char *const *arguments, sqlite3_vtab **connection,
                         G_GNUC_UNUSED char **message) {
    g_autoptr(GString) sql = g_string_new("CREATE TABLE x (");
    for (int field = 0; field < FIELDS; field++)
        g_string_append_printf(sql, "f%d%s%c", field, database_type(field),
                               field + 1 < FIELDS ? ',' : ')');
    int status = sqlite3_declare_vtab(database, sql->str);
    if (status == SQLITE_OK)
        *connection = g_memdup2(&(Connection){.table = table}, sizeof(Connection));
    return status;
}

static int disconnect_table(sqlite3_vtab *connection) {
    g_free(connection);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *connection, sqlite3_index_info *plan) {
    VirtualTable *table = ((Connection *)connection)->table;
    table->is_read = true;
    table->fields_read |= (unsigned)plan->colUsed;
#if SQLITE_VERSION_NUMBER >= 3038000
    /* DISTINCT is quick without, and then gives values in the order in which they first occur. */
    if (sqlite3_vtab_distinct(plan) > 1)
        return SQLITE_OK;
#endif
    g_autoptr(GString) order = g_string_new(NULL);
    for (int i = 0; i < plan->nOrderBy; i++) {
        int field = plan->aOrderBy[i].iColumn;
        if (field < 0 || !(REPEATING_FIELDS & FIELD_BIT(field)))
            return SQLITE_OK;
        table->fields_read |= FIELD_BIT(field);
        g_string_append_c(order, (char)((plan->aOrderBy[i].desc ? 'A' : 'a') + field));
    }
    plan->idxStr = sqlite3_mprintf("%s", order->str);
    plan->needToFreeIdxStr = plan->orderByConsumed = true;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_scan(G_GNUC_UNUSED sqlite3_vtab *connection, sqlite3_vtab_cursor **scan) {
    *scan = g_malloc0(sizeof(Scan));
    return SQLITE_OK;
}

static void clear_scan(Scan *scan) {
    row_cursor_clear(&scan->cursor);
    g_clear_pointer(&scan->sorted, row_store_free);
    scan->number = 0;
}

static int close_scan(sqlite3_vtab_cursor *scan) {
    clear_scan((Scan *)scan);
    g_free(scan);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, G_GNUC_UNUSED int number, const char *order,
                      G_GNUC_UNUSED int count, G_GNUC_UNUSED sqlite3_value **values) {
    Scan *scan = (Scan *)base;
    clear_scan(scan);
    RowStore *rows = ((Connection *)base->pVtab)->table->rows;
    for (size_t i = order ? strlen(order) : 0; i-- > 0;) {
        RowStore *sorted =
            row_store_sorted(rows, g_ascii_tolower(order[i]) - 'a', g_ascii_isupper(order[i]));
        if (sorted) {
            row_store_free(scan->sorted);
            rows = scan->sorted = sorted;
        }
    }
    scan->cursor = row_cursor_first(rows);
    return row_store_status(scan->cursor.store);
}

static int step_scan(sqlite3_vtab_cursor *base) {
    Scan *scan = (Scan *)base;
    scan->number++;
    row_cursor_next(&scan->cursor);
    return row_store_status(scan->cursor.store);
}

static int is_at_end(sqlite3_vtab_cursor *scan) {
    return !((Scan *)scan)->cursor.row;
}

static __attribute__((flatten)) int give_cell(sqlite3_vtab_cursor *scan, sqlite3_context *result,
                                              int field) {
    Cell cell = row_cursor_cell(&((Scan *)scan)->cursor, field);
    if (cell.content == HOLDS_INTEGER)
        sqlite3_result_int64(result, cell.value);
    else if (cell.content == HOLDS_TEXT)
        sqlite3_result_text(result, cell.text, -1,
                            ((Connection *)scan->pVtab)->table->steady_fields & FIELD_BIT(field)
                                ? SQLITE_STATIC
                                : SQLITE_TRANSIENT);
    else if (cell.content == HOLDS_REAL)
        sqlite3_result_double(result, cell.real);
    return SQLITE_OK;
}

static int give_number(sqlite3_vtab_cursor *scan, sqlite3_int64 *number) {
    *number = ((Scan *)scan)->number;
    return SQLITE_OK;
}

void virtual_table_add(Database *database, const char *name, VirtualTable *table) {
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xDisconnect = disconnect_table,
                                          .xBestIndex = plan_scan,
                                          .xOpen = open_scan,
                                          .xClose = close_scan,
                                          .xFilter = start_scan,
                                          .xNext = step_scan,
                                          .xEof = is_at_end,
                                          .xColumn = give_cell,
                                          .xRowid = give_number};
    sqlite3_create_module(database, name, &module, table);
}
