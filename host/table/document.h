/* What an analysis yields: tables, records and paragraphs, in order. Each way of showing them
 * (text, JSON, Markdown, HTML) is written once, for any document.
 *
 * Throughout, a `key` names a thing in JSON and a `title` names it for people. With a null key
 * it is left out of JSON, and with a null title it is only in JSON. */
#ifndef TABLE_DOCUMENT_H
#define TABLE_DOCUMENT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CELL_TEXT,
    CELL_COUNT,  /* 12,345 */
    CELL_NUMBER, /* 12345 */
    CELL_TIME,   /* a duration in nanoseconds: 1.25 ms */
    CELL_MOMENT, /* a time in the trace, in nanoseconds: 1.250000300 s */
    CELL_BYTES,
    CELL_BOOL,
    CELL_REAL,
    CELL_SHARE,  /* a real from 0 to 1: 12.5% */
    CELL_BAR,    /* likewise, with a small bar */
    CELL_CHANGE, /* with its sign: nanoseconds as +1.25 ms, or a real as +12.5% */
} CellType;

/* A list of columns ends with {0} and must outlive the document. */
typedef struct {
    const char *key, *title;
    CellType type;
} Column;

typedef enum {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
    TONE_DIAGRAM
} Tone;

typedef enum {
    HOLDS_NOTHING,
    HOLDS_INTEGER,
    HOLDS_REAL,
    HOLDS_TEXT
} CellContent;

/* A CELL_REAL column may hold integers too. An empty cell is null in JSON. */
typedef struct {
    CellContent content : 8;
    bool is_unknown : 1; /* 0 in JSON, where scripts count on a number, and empty for people */
    Tone tone;
    union {
        int64_t value;
        double real;
        const char *text;
    };
} Cell;

typedef enum {
    SECTION_TABLE,
    SECTION_RECORD,
    SECTION_PARAGRAPH
} SectionKind;

typedef struct {
    SectionKind kind;
    const char *key, *title;
    const Column *columns;
    size_t column_count, row_count;
    size_t rows_that_matter; /* if not 0, a lower limit than usual on those that people see */
    GArray *cells;           /* row by row */
    GStringChunk *texts;
    const char *text; /* of a paragraph */
    Tone tone;
} Table;

typedef struct {
    GPtrArray *sections; /* Table */
    GStringChunk *texts;
} Document;

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* In JSON an array of objects. People are not shown an empty table. */
Table *document_table(Document *document, const char *key, const char *title,
                      const Column *columns);
/* A table with one row: in JSON an object, or with the key "" members of the document itself.
 * The title may be "". */
Table *document_record(Document *document, const char *key, const char *title,
                       const Column *columns);
/* In JSON a string. Text is wrapped, unless the tone is TONE_DIAGRAM: that keeps its lines, so
 * any name in it must already be printable. */
void document_paragraph(Document *document, const char *key, Tone tone, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Null when there is no such section. */
Table *document_find(const Document *document, const char *key);

static inline Cell cell_int(int64_t value) {
    return (Cell){.content = HOLDS_INTEGER, .value = value};
}
static inline Cell cell_real(double real) {
    return (Cell){.content = HOLDS_REAL, .real = real};
}
/* The table copies the text. */
static inline Cell cell_text(const char *text) {
    return (Cell){.content = text ? HOLDS_TEXT : HOLDS_NOTHING, .text = text};
}
static inline Cell cell_if(bool is_known, Cell cell) {
    return is_known ? cell : (Cell){0};
}
static inline Cell cell_or_zero(bool is_known, int64_t value) {
    return (Cell){.content = HOLDS_INTEGER, .is_unknown = !is_known, .value = is_known ? value : 0};
}
static inline Cell cell_share(int64_t part, int64_t whole) {
    return whole > 0 ? cell_real((double)part / (double)whole) : (Cell){0};
}
static inline Cell cell_toned(Tone tone, Cell cell) {
    cell.tone = tone;
    return cell;
}

void table_add_row(Table *table, const Cell *cells, size_t count);
#define TABLE_ROW(table, ...) \
    table_add_row(table, (Cell[]){__VA_ARGS__}, G_N_ELEMENTS(((Cell[]){__VA_ARGS__})))

static inline const Cell *table_row(const Table *table, size_t row) {
    return &g_array_index(table->cells, Cell, row * table->column_count);
}
/* The cell in the column with that key, which must exist. */
const Cell *table_cell(const Table *table, size_t row, const char *key);
/* How many rows people see, if there is a limit. */
size_t table_rows_shown(const Table *table, size_t limit);
/* Largest first, by the integer column with that key. Equal rows keep their order. */
void table_sort(Table *table, const char *key);

/* Appends the cell as people read it, with its unit. Text is not escaped. */
void cell_append_text(GString *text, CellType type, const Cell *cell);

#endif
