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
    FIELD_CONTEXT_ID,
    FIELD_HANDLE,
    FIELD_KEY, /* this and the next are in no schema, and are the listener's to set */
    FIELD_LENGTH,
    FIELDS
} Field;

#define FIELD_BIT(field) (1U << (field))
#define ALL_FIELDS (FIELD_BIT(FIELDS) - 1)
/* Their text lasts as long as the trace. */
#define NAMING_FIELDS                                                           \
    (FIELD_BIT(FIELD_LANE) | FIELD_BIT(FIELD_CONTEXT) | FIELD_BIT(FIELD_NAME) | \
     FIELD_BIT(FIELD_KIND) | FIELD_BIT(FIELD_DETAIL) | FIELD_BIT(FIELD_INCOMPLETE))
#define TEXT_FIELDS (NAMING_FIELDS | FIELD_BIT(FIELD_VALUE) | FIELD_BIT(FIELD_ARGS))
/* These have few values beside the number of rows. None is both empty and 0, so that a cell's
 * `value` alone tells it from others. */
#define REPEATING_FIELDS                                                  \
    (NAMING_FIELDS | FIELD_BIT(FIELD_DEPTH) | FIELD_BIT(FIELD_DEADLINE) | \
     FIELD_BIT(FIELD_MISSED) | FIELD_BIT(FIELD_CONTEXT_ID))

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

/* The bits of the fields that it has. */
unsigned row_schema_fields(const RowSchema *schema);

/* The row has a cell for each Field, and only the table's own are set. An interval is told when
 * it ends. */
typedef void RowListener(void *data, RowTable table, Cell *row);

/* The tables are bits, 1 << RowTable. A field that is not asked for may be left empty. Reads the
 * whole trace. */
void rows_produce(Export *export, unsigned tables, unsigned fields, RowListener *listener,
                  void *data);

#define ROWS_KINDS_WITHOUT_ARGS (SCHEDULING_KINDS | JOB_MARK_KINDS | KIND_BIT(EVENT_ASYNC_END))

#endif
