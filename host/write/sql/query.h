/* Runs one read-only SQL statement on a trace. */
#ifndef WRITE_SQL_QUERY_H
#define WRITE_SQL_QUERY_H

#include "table/document.h"
#include "write/export.h"

typedef struct Query Query;

/* Fails on any statement but a query, before a trace has been read. */
Query *query_new(const char *sql, GError **error);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

/* Reads the trace of a prepared export. The result is the table "rows" and a count "lost_events",
 * and it must not outlive the query. Call it once. */
Document *query_run(Query *query, Export *export, GError **error);

#endif
