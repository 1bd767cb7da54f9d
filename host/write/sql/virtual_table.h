/* Shows SQLite a store of rows as a table, whose column f0 is field 0 and so on. It has no index,
 * but gives rows in the order of any repeating fields, which spares GROUP BY a slow sort. */
#ifndef WRITE_SQL_VIRTUAL_TABLE_H
#define WRITE_SQL_VIRTUAL_TABLE_H

#include "write/sql/database.h"
#include "write/sql/row_store.h"

typedef struct {
    /* Compiling a statement adds to these. */
    bool is_read;
    unsigned fields_read;
    /* These are to be set before it runs. */
    RowStore *rows;
    unsigned steady_fields; /* whose text holds as long as the statement needs it */
} VirtualTable;

/* The table is not part of the schema. It must last until the database's last statement. */
void virtual_table_add(Database *database, const char *name, VirtualTable *table);

#endif
