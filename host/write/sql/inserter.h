/* Inserts rows into SQLite tables in bulk, on a thread of its own. */
#ifndef WRITE_SQL_INSERTER_H
#define WRITE_SQL_INSERTER_H

#include "write/sql/database.h"

typedef struct Inserting Inserting;
typedef struct Inserter Inserter;

/* Nothing else may use the database until inserting_finish(). */
Inserting *inserting_start(Database *database);
/* Waits for the last row, and frees it and its inserters. */
bool inserting_finish(Inserting *inserting, GError **error);

/* Of a table that exists. A column whose field is not among the bits is left null. */
Inserter *inserter_new(Inserting *inserting, const RowSchema *table, unsigned fields);
/* The row has a cell for each Field. */
void inserter_add(Inserter *inserter, const Cell *row);

#endif
