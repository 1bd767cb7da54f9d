#include "base/json.h"
#include "table/render.h"

static void put_key(Output *output, const char **separator, const char *next, const char *key) {
    output_text(output, *separator);
    *separator = next;
    json_string(output, key);
    output_text(output, ": ");
}

static void put_cell(Output *output, CellType type, const Cell *cell) {
    if (cell->content == HOLDS_NOTHING)
        output_text(output, "null");
    else if (cell->content == HOLDS_TEXT)
        json_string(output, cell->text);
    else if (cell->content == HOLDS_REAL)
        json_real(output, cell->real);
    else if (type == CELL_BOOL)
        output_text(output, cell->value ? "true" : "false");
    else
        output_int(output, cell->value);
}

static void put_members(Output *output, const Table *table, size_t row, const char **separator,
                        const char *next) {
    for (size_t i = 0; i < table->column_count && row < table->row_count; i++) {
        if (table->columns[i].key) {
            put_key(output, separator, next, table->columns[i].key);
            put_cell(output, table->columns[i].type, &table_row(table, row)[i]);
        }
    }
}

static void put_object(Output *output, const Table *table, size_t row) {
    const char *separator = "";
    output_char(output, '{');
    put_members(output, table, row, &separator, ", ");
    output_char(output, '}');
}

static void put_section(Output *output, const Table *section) {
    if (section->kind == SECTION_PARAGRAPH) {
        json_string(output, section->text);
    } else if (section->kind == SECTION_RECORD) {
        put_object(output, section, 0);
    } else {
        output_char(output, '[');
        for (size_t row = 0; row < section->row_count; row++) {
            output_text(output, row ? ",\n    " : "\n    ");
            put_object(output, section, row);
        }
        output_text(output, section->row_count ? "\n  ]" : "]");
    }
}

void render_json(const Document *document, Output *output) {
    const char *separator = "\n  ";
    output_char(output, '{');
    for (guint i = 0; i < document->sections->len; i++) {
        const Table *section = document->sections->pdata[i];
        if (section->key && !*section->key) {
            put_members(output, section, 0, &separator, ",\n  ");
        } else if (section->key) {
            put_key(output, &separator, ",\n  ", section->key);
            put_section(output, section);
        }
    }
    output_text(output, "\n}\n");
}
