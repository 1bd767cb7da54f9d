/* A trace in an SQLite database, with the schema of docs/sql.md. */
#ifndef WRITE_DATABASE_H
#define WRITE_DATABASE_H

#include "write/rows.h"

#include <sqlite3.h>

typedef sqlite3 Database;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, sqlite3_close)
typedef sqlite3_stmt Statement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, sqlite3_finalize)

/* With empty tables. A path of "" gives a private one, which goes to disk only if it is large. */
Database *database_create(const char *path, GError **error);
/* Reads the trace of a prepared export into those tables, given as bits. */
bool database_fill(Database *database, Export *export, unsigned tables, GError **error);
/* Sets the error from SQLite's last, and returns false. */
bool database_fail(Database *database, GError **error);

#endif
