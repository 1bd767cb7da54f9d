#include "write/sql/inserter.h"

#include "base/background.h"
#include "write/sql/virtual_table.h"

enum {
    LOAD_SIZE = 1 << 17
};

/* Rows on their way to the thread. */
typedef struct {
    Inserter *inserter;
    RowStore *rows;
} Load;

struct Inserter {
    Inserting *inserting;
    unsigned fields;
    RowStore *rows;
    Statement *statement; /* the thread's */
};

struct Inserting {
    Database *database;
    GPtrArray *inserters;
    Background *thread;
    VirtualTable load; /* the thread's, like the error */
    GError *error;
};

static void insert_load(void *data, void *shared) {
    g_autofree Load *load = data;
    Inserting *inserting = shared;
    g_autoptr(RowStore) rows = load->rows;
    inserting->load.rows = rows;
    if (inserting->error)
        return;
    sqlite3_step(load->inserter->statement);
    if (sqlite3_reset(load->inserter->statement) != SQLITE_OK)
        database_fail(inserting->database, &inserting->error);
}

static void send_load(Inserter *inserter) {
    Load load = {inserter, g_steal_pointer(&inserter->rows)};
    background_give(inserter->inserting->thread, g_memdup2(&load, sizeof load));
}

void inserter_add(Inserter *inserter, const Cell *row) {
    if (!inserter->rows) /* Names are copied too, while this thread has them in its cache. */
        inserter->rows = row_store_new(inserter->fields, 0);
    if (row_store_add(inserter->rows, row) >= LOAD_SIZE)
        send_load(inserter);
}

Inserter *inserter_new(Inserting *inserting, const RowSchema *table, unsigned fields) {
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < table->column_count; i++) {
        Field field = table->columns[i].field;
        g_string_append_printf(names, ",%s", table->columns[i].name);
        if (fields & FIELD_BIT(field))
            g_string_append_printf(values, ",f%d", field);
        else
            g_string_append(values, ",NULL");
    }
    /* Unlike the default, OR FAIL needs no journal of the statement's own. */
    g_autofree char *sql = g_strdup_printf("INSERT OR FAIL INTO %s (%s) SELECT %s FROM _load",
                                           table->name, names->str + 1, values->str + 1);
    Inserter inserter = {inserting, .fields = fields & row_schema_fields(table)};
    if (!inserting->error &&
        sqlite3_prepare_v2(inserting->database, sql, -1, &inserter.statement, NULL) != SQLITE_OK)
        database_fail(inserting->database, &inserting->error);
    g_ptr_array_add(inserting->inserters, g_memdup2(&inserter, sizeof inserter));
    return inserting->inserters->pdata[inserting->inserters->len - 1];
}

static void free_inserter(void *inserter) {
    sqlite3_finalize(((Inserter *)inserter)->statement);
    g_free(inserter);
}

Inserting *inserting_start(Database *database) {
    Inserting *inserting = g_new(Inserting, 1);
    *inserting = (Inserting){database, g_ptr_array_new_with_free_func(free_inserter),
                             .thread = background_new(insert_load, inserting),
                             .load.steady_fields = ALL_FIELDS};
    virtual_table_add(database, "_load", &inserting->load);
    database_execute(database, "BEGIN", &inserting->error);
    return inserting;
}

bool inserting_finish(Inserting *inserting, GError **error) {
    for (guint i = 0; i < inserting->inserters->len; i++)
        if (((Inserter *)inserting->inserters->pdata[i])->rows)
            send_load(inserting->inserters->pdata[i]);
    background_free(inserting->thread);
    g_ptr_array_unref(inserting->inserters);
    if (!inserting->error)
        database_execute(inserting->database, "COMMIT", &inserting->error);
    sqlite3_create_module(inserting->database, "_load", NULL, NULL);
    GError *failure = inserting->error;
    g_free(inserting);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
