/* What the SQLite export and the `sql` command share. */
#ifndef WRITE_SQL_DATABASE_H
#define WRITE_SQL_DATABASE_H

#include "write/rows.h"

#include <sqlite3.h>

typedef sqlite3 Database;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, sqlite3_close)
typedef sqlite3_stmt Statement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, sqlite3_finalize)

/* With the schema of docs/sql.md, given the statements that make each of `row_schemas`. A path of
 * "" gives a private one, which goes to disk only if it is large. */
Database *database_create(const char *path, const char *tables, GError **error);
bool database_execute(Database *database, const char *sql, GError **error);
/* Sets the error from SQLite's last, and returns false. */
bool database_fail(Database *database, GError **error);

/* What follows a column's name where it is declared. */
const char *database_type(Field field);
/* Declares the table's columns, with commas between. */
void database_append_columns(GString *sql, const RowSchema *table);

#endif
