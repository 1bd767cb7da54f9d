/* Inserts rows into SQLite tables in bulk, on a thread of its own. */
#ifndef WRITE_INSERTER_H
#define WRITE_INSERTER_H

#include "write/database.h"

typedef struct Inserting Inserting;
typedef struct Inserter Inserter;

/* Nothing else may use the database until inserting_finish(). */
Inserting *inserting_start(Database *database);
/* Waits for the last row, and frees it and its inserters. */
bool inserting_finish(Inserting *inserting, GError **error);

Inserter *inserter_new(Inserting *inserting, const char *table, int column_count);
/* Copies one cell for each column. */
void inserter_add(Inserter *inserter, const Cell *cells);

#endif
