/* A trace as rows of the tables in docs/sql.md, for SQLite and CSV. */
#ifndef WRITE_ROWS_H
#define WRITE_ROWS_H

#include "table/document.h"
#include "write/export.h"

/* Every table takes its columns from these. */
typedef enum {
    FIELD_START,
    FIELD_END,
    FIELD_DURATION,
    FIELD_LANE,
    FIELD_CONTEXT,
    FIELD_NAME,
    FIELD_KIND,
    FIELD_VALUE,
    FIELD_DETAIL,
    FIELD_INCOMPLETE,
    FIELD_ARGS,
    FIELD_DEPTH,
    FIELD_SELF,
    FIELD_CPU,
    FIELD_BEGIN,
    FIELD_DEADLINE,
    FIELD_MISSED,
    FIELDS
} Field;

typedef enum {
    ROWS_SPANS,
    ROWS_ASYNC_SPANS,
    ROWS_RUNS,
    ROWS_INTERRUPTS,
    ROWS_WAITS,
    ROWS_JOBS,
    ROWS_EVENTS,
    ROWS_GAPS,
    ROWS_CONTEXTS,
    ROWS_FACTS,
    ROW_TABLES
} RowTable;

#define ALL_ROW_TABLES ((1U << ROW_TABLES) - 1)

typedef struct {
    const char *name;
    Field field;
} RowColumn;

typedef struct {
    const char *name;
    const RowColumn *columns;
    int column_count;
} RowSchema;

extern const RowSchema row_schemas[ROW_TABLES];

/* The row has a cell for each Field, and only the table's own are set. Text lasts as long as the
 * trace, but for that of FIELD_ARGS and FIELD_VALUE. An interval is told when it ends. */
typedef void RowListener(void *data, RowTable table, const Cell *row);

/* The tables are bits, 1 << RowTable. Reads the whole trace. */
void rows_produce(Export *export, unsigned tables, RowListener *listener, void *data);

#define ROWS_KINDS_WITHOUT_ARGS (SCHEDULING_KINDS | JOB_MARK_KINDS | KIND_BIT(EVENT_ASYNC_END))

#endif
