/* The tables of docs/sql.md for one query, with just the columns that it reads. */
#ifndef WRITE_SQL_QUERY_TABLES_H
#define WRITE_SQL_QUERY_TABLES_H

#include "write/sql/virtual_table.h"

typedef struct {
    Database *database;
    VirtualTable virtual[ROW_TABLES];
} QueryTables;

/* It must start zeroed, and stay where it is. */
bool query_tables_open(QueryTables *tables, GError **error);
/* Reads the trace of a prepared export, for a compiled statement. That must be compiled again
 * before it runs, since the schema may change. */
bool query_tables_fill(QueryTables *tables, Statement *statement, Export *export, GError **error);
void query_tables_clear(QueryTables *tables);

#endif
