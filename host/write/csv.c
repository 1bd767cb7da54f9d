/* CSV as RFC 4180 has it: one table, or all that have times under one set of columns. */
#include "base/background.h"
#include "base/error.h"
#include "write/rows.h"

static const RowColumn shared_columns[] = {{"kind", FIELD_KIND},
                                           {"name", FIELD_NAME},
                                           {"context", FIELD_CONTEXT},
                                           {"lane", FIELD_LANE},
                                           {"start_ns", FIELD_START},
                                           {"duration_ns", FIELD_DURATION},
                                           {"value", FIELD_VALUE},
                                           {"detail", FIELD_DETAIL},
                                           {"incomplete", FIELD_INCOMPLETE},
                                           {"args", FIELD_ARGS},
                                           {"context_id", FIELD_CONTEXT_ID}};

enum {
    CACHE_BITS = 11,
    QUOTED_STRIDE = 256,
    PLAIN_SIZE = 48,
    ROW_SIZE = (FIELDS + 1) * (MAX(PLAIN_SIZE, TEXT_NUMBER_SIZE) + 1) /* but for other text */
};

/* Short lasting text that is known to need no quotes. */
typedef struct {
    const char *text;
    uint8_t size;
    char copy[PLAIN_SIZE];
} PlainText;

typedef struct {
    PlainText plain[1 << CACHE_BITS];
    Output *output;
    RowSchema schema;
    bool is_mixed;
    unsigned fields[ROW_TABLES]; /* the bits of those that each table has */
} Csv;

/* A spreadsheet would run such text as a formula. */
static bool looks_like_a_formula(const char *text) {
    while (*text == ' ')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@' || *text == '\t' ||
           *text == '\r' || *text == '\n';
}

/* Returns its size if it went as it is, else 0. */
static size_t put_text(Output *output, const char *text) {
    size_t size = 0;
    /* Stops at anything that some spreadsheet takes for a separator. */
    while ((uint8_t)text[size] >= ' ' && text[size] != '"' && text[size] != ',' &&
           text[size] != ';')
        size++;
    bool is_formula = looks_like_a_formula(text);
    if (!text[size] && !is_formula) {
        output_bytes(output, text, size);
        return size;
    }
    output_text(output, is_formula ? "\"'" : "\"");
    while (*text) {
        char *at = output_reserve(output, 2 * QUOTED_STRIDE);
        for (size_t count = 0; *text && count < QUOTED_STRIDE; count++) {
            char c = *text++;
            at[0] = G_UNLIKELY((uint8_t)c < ' ') && c != '\n' && c != '\r' && c != '\t' ? '?' : c;
            at[1] = '"';
            at += 1 + (c == '"');
        }
        output->at = at;
    }
    output_char(output, '"');
    return 0;
}

/* Returns the place to go on from, with room for a row again. */
static G_NO_INLINE char *put_other_text(Output *output, char *at, const char *text,
                                        PlainText *to_remember) {
    output->at = at;
    size_t size = put_text(output, text);
    if (to_remember && size && size <= PLAIN_SIZE) {
        *to_remember = (PlainText){.text = text, .size = (uint8_t)size};
        memcpy(to_remember->copy, text, size);
    }
    return output_reserve(output, ROW_SIZE);
}

static inline char *put_lasting_text(Csv *csv, char *at, const char *text) {
    PlainText *known =
        &csv->plain[(uintptr_t)text * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS)];
    if (known->text != text)
        return put_other_text(csv->output, at, text, known);
    memcpy(at, known->copy, PLAIN_SIZE);
    return at + known->size;
}

static void put_row(void *data, RowTable table, Cell *row) {
    Csv *csv = data;
    char *at = output_reserve(csv->output, ROW_SIZE);
    background_claim_ahead(at, 128);
    if (csv->is_mixed) {
        at = put_lasting_text(csv, at, row_schemas[table].name);
        *at++ = ',';
    }
    unsigned fields = csv->fields[table];
    const RowColumn *end = csv->schema.columns + csv->schema.column_count;
    for (const RowColumn *column = csv->schema.columns; column < end; column++) {
        Field field = column->field;
        const Cell *cell = &row[field];
        CellContent content = fields >> field & 1 ? cell->content : HOLDS_NOTHING;
        if (content == HOLDS_TEXT)
            at = field == FIELD_ARGS || field == FIELD_VALUE
                     ? put_other_text(csv->output, at, cell->text, NULL)
                     : put_lasting_text(csv, at, cell->text);
        else if (content == HOLDS_INTEGER)
            at = text_put_int(at, cell->value);
        else if (content == HOLDS_REAL)
            at = text_put_real(at, cell->real);
        *at++ = ',';
    }
    at[-1] = '\n';
    csv->output->at = at;
}

/* The bit of the table with that name, or 0 and an error. */
static unsigned choose_table(Csv *csv, const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (int table = 0; table < ROW_TABLES; table++) {
        csv->schema = row_schemas[table];
        if (g_ascii_strcasecmp(name, csv->schema.name) == 0)
            return 1U << table;
        g_string_append_printf(names, "%s%s", table ? ", " : "", csv->schema.name);
    }
    return error_set(error, "unknown table '%s'; --table takes %s", name, names->str);
}

static bool write_csv(Export *export, GError **error) {
    Csv csv = {.output = export->output,
               .schema = {.columns = shared_columns, G_N_ELEMENTS(shared_columns)},
               .is_mixed = !export->table};
    unsigned tables = export->table ? choose_table(&csv, export->table, error)
                                    : ALL_ROW_TABLES & ~(1U << ROWS_CONTEXTS | 1U << ROWS_FACTS);
    if (!tables)
        return false;
    for (int table = 0; table < ROW_TABLES; table++)
        csv.fields[table] = row_schema_fields(&row_schemas[table]);
    output_text(export->output, csv.is_mixed ? "table," : "");
    for (int i = 0; i < csv.schema.column_count; i++)
        output_printf(export->output, "%s%c", csv.schema.columns[i].name,
                      i + 1 < csv.schema.column_count ? ',' : '\n');
    rows_produce(export, tables, ALL_FIELDS, put_row, &csv);
    if (!(tables & 1U << ROWS_GAPS))
        export_omit(export, export->gaps, "gaps (--table gaps lists them)");
    return true;
}

const WriteFormat csv_writer = {
    .name = "csv",
    .suffixes = ".csv",
    .is_text = true,
    .kinds_without_args = ROWS_KINDS_WITHOUT_ARGS,
    .write = write_csv,
};
