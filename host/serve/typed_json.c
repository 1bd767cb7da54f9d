#include "serve/typed_json.h"

#include "base/json.h"
#include "serve/request.h"

static void put_optional(Output *output, const char *before, const char *text) {
    output_text(output, before);
    if (text)
        json_string(output, text);
    else
        output_text(output, "null");
}

static void put_columns(Output *output, const Table *table) {
    static const char *const types[] = {
        [CELL_TEXT] = "text", [CELL_COUNT] = "count",   [CELL_NUMBER] = "number",
        [CELL_TIME] = "time", [CELL_MOMENT] = "moment", [CELL_BYTES] = "bytes",
        [CELL_BOOL] = "bool", [CELL_REAL] = "real",     [CELL_SHARE] = "share",
        [CELL_BAR] = "bar",   [CELL_CHANGE] = "change"};
    for (size_t i = 0; i < table->column_count; i++) {
        put_comma(output, i);
        put_optional(output, "{\"key\":", table->columns[i].key);
        put_optional(output, ",\"title\":", table->columns[i].title);
        put_optional(output, ",\"type\":", types[table->columns[i].type]);
        output_char(output, '}');
    }
}

static void put_cell(Output *output, CellType type, const Cell *cell, int64_t start,
                     GString *text) {
    if (cell->content == HOLDS_NOTHING) {
        output_text(output, "null");
        return;
    }
    cell_append_text(g_string_truncate(text, 0), type == CELL_BAR ? CELL_SHARE : type, cell);
    put_optional(output, "[", text->str);
    output_char(output, ',');
    if (cell->content == HOLDS_INTEGER)
        output_int(output, type == CELL_MOMENT ? cell->value - start : cell->value);
    else
        json_real(output, cell->content == HOLDS_REAL ? cell->real : 0);
    output_char(output, ',');
    output_int(output, cell->tone);
    output_char(output, ']');
}

void render_typed_json(const Document *document, int64_t start, Output *output) {
    static const char *const kinds[] = {
        [SECTION_TABLE] = "table", [SECTION_RECORD] = "record", [SECTION_PARAGRAPH] = "paragraph"};
    g_autoptr(GString) text = g_string_new(NULL);
    output_char(output, '[');
    for (guint i = 0; document && i < document->sections->len; i++) {
        const Table *table = document->sections->pdata[i];
        put_comma(output, i);
        put_optional(output, "{\"kind\":", kinds[table->kind]);
        put_optional(output, ",\"key\":", table->key);
        put_optional(output, ",\"title\":", table->title);
        put_optional(output, ",\"text\":", table->text);
        output_printf(output, ",\"tone\":%d,\"columns\":[", (int)table->tone);
        put_columns(output, table);
        output_text(output, "],\"rows\":[");
        for (size_t row = 0; row < table->row_count; row++) {
            output_text(output, row ? ",[" : "[");
            for (size_t at = 0; at < table->column_count; at++) {
                put_comma(output, at);
                put_cell(output, table->columns[at].type, &table_row(table, row)[at], start, text);
            }
            output_char(output, ']');
        }
        output_text(output, "]}");
    }
    output_char(output, ']');
}
