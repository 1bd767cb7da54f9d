#include "write/inserter.h"

#include "base/background.h"

enum {
    ROWS_PER_STATEMENT = 64,
    ROWS_PER_LOAD = 64 * ROWS_PER_STATEMENT,
    TEXT_PER_LOAD = 1 << 18
};

/* Rows on their way to the thread. */
typedef struct {
    Inserter *inserter;
    GStringChunk *texts;
    size_t text_size;
    int row_count;
    Cell cells[];
} Load;

struct Inserter {
    Inserting *inserting;
    char *table;
    int column_count;
    Load *load;
    Statement *many, *one; /* the thread's */
};

struct Inserting {
    Database *database;
    GPtrArray *inserters;
    Background *thread;
    GError *error; /* the thread's */
};

static Statement *prepare(const Inserter *inserter, int row_count) {
    g_autoptr(GString) sql = g_string_new(NULL);
    /* Unlike the default, OR FAIL needs no journal of the statement's own. */
    g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES (?", inserter->table);
    for (int i = 1; i < row_count * inserter->column_count; i++)
        g_string_append(sql, i % inserter->column_count ? ",?" : "),(?");
    Statement *statement = NULL;
    sqlite3_prepare_v2(inserter->inserting->database, g_string_append_c(sql, ')')->str, -1,
                       &statement, NULL);
    return statement;
}

static bool run(Statement *statement, const Cell *cells, int count) {
    for (int i = 0; i < count; i++) {
        if (cells[i].content == HOLDS_INTEGER)
            sqlite3_bind_int64(statement, i + 1, cells[i].value);
        else if (cells[i].content == HOLDS_REAL)
            sqlite3_bind_double(statement, i + 1, cells[i].real);
        else if (cells[i].content == HOLDS_TEXT)
            sqlite3_bind_text(statement, i + 1, cells[i].text, -1, SQLITE_STATIC);
        else
            sqlite3_bind_null(statement, i + 1);
    }
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

static void insert_load(void *data, void *shared) {
    Load *load = data;
    Inserting *inserting = shared;
    Inserter *inserter = load->inserter;
    for (int row = 0; row < load->row_count && !inserting->error;) {
        int rows = load->row_count - row >= ROWS_PER_STATEMENT ? ROWS_PER_STATEMENT : 1;
        Statement **statement = rows > 1 ? &inserter->many : &inserter->one;
        if (!*statement)
            *statement = prepare(inserter, rows);
        if (!*statement || !run(*statement, load->cells + row * inserter->column_count,
                                rows * inserter->column_count))
            database_fail(inserting->database, &inserting->error);
        row += rows;
    }
    g_string_chunk_free(load->texts);
    g_free(load);
}

static void send_load(Inserter *inserter) {
    background_give(inserter->inserting->thread, g_steal_pointer(&inserter->load));
}

void inserter_add(Inserter *inserter, const Cell *cells) {
    int count = inserter->column_count;
    if (!inserter->load) {
        inserter->load = g_malloc(sizeof(Load) + sizeof(Cell) * ROWS_PER_LOAD * (size_t)count);
        *inserter->load = (Load){inserter, .texts = g_string_chunk_new(4096)};
    }
    Load *load = inserter->load;
    Cell *kept = load->cells + load->row_count * count;
    for (int i = 0; i < count; i++) {
        kept[i] = cells[i];
        if (cells[i].content == HOLDS_TEXT) {
            size_t size = strlen(cells[i].text);
            kept[i].text = g_string_chunk_insert_len(load->texts, cells[i].text, (gssize)size);
            load->text_size += size;
        }
    }
    if (++load->row_count == ROWS_PER_LOAD || load->text_size > TEXT_PER_LOAD)
        send_load(inserter);
}

Inserter *inserter_new(Inserting *inserting, const char *table, int column_count) {
    Inserter inserter = {inserting, g_strdup(table), .column_count = column_count};
    g_ptr_array_add(inserting->inserters, g_memdup2(&inserter, sizeof inserter));
    return inserting->inserters->pdata[inserting->inserters->len - 1];
}

static void free_inserter(void *data) {
    Inserter *inserter = data;
    sqlite3_finalize(inserter->many);
    sqlite3_finalize(inserter->one);
    g_free(inserter->table);
    g_free(inserter);
}

Inserting *inserting_start(Database *database) {
    Inserting *inserting = g_new(Inserting, 1);
    *inserting = (Inserting){database, g_ptr_array_new_with_free_func(free_inserter),
                             background_new(insert_load, inserting), NULL};
    return inserting;
}

bool inserting_finish(Inserting *inserting, GError **error) {
    for (guint i = 0; i < inserting->inserters->len; i++)
        if (((Inserter *)inserting->inserters->pdata[i])->load)
            send_load(inserting->inserters->pdata[i]);
    background_free(inserting->thread);
    g_ptr_array_unref(inserting->inserters);
    GError *failure = inserting->error;
    g_free(inserting);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
