#include "table/document.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

static void free_section(void *section) {
    g_array_unref(((Table *)section)->cells);
    g_free(section);
}

Document *document_new(void) {
    Document *document = g_new(Document, 1);
    *document = (Document){g_ptr_array_new_with_free_func(free_section), g_string_chunk_new(4096)};
    return document;
}

void document_free(Document *document) {
    if (!document)
        return;
    g_ptr_array_unref(document->sections);
    g_string_chunk_free(document->texts);
    g_free(document);
}

static const char *keep(GStringChunk *texts, const char *text) {
    g_autofree char *mended = text ? text_mend(text, -1) : NULL;
    return text ? g_string_chunk_insert(texts, mended ? mended : text) : NULL;
}

Table *document_table(Document *document, const char *key, const char *title,
                      const Column *columns) {
    Table *table = g_new(Table, 1);
    *table = (Table){.key = keep(document->texts, key),
                     .title = keep(document->texts, title),
                     .columns = columns,
                     .cells = g_array_new(false, false, sizeof(Cell)),
                     .texts = document->texts};
    for (; columns && (columns->key || columns->title); columns++)
        table->column_count++;
    g_ptr_array_add(document->sections, table);
    return table;
}

Table *document_record(Document *document, const char *key, const char *title,
                       const Column *columns) {
    Table *record = document_table(document, key, title, columns);
    record->kind = SECTION_RECORD;
    return record;
}

void document_paragraph(Document *document, const char *key, Tone tone, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    Table *paragraph = document_table(document, key, "", NULL);
    paragraph->kind = SECTION_PARAGRAPH;
    paragraph->text = keep(document->texts, text);
    paragraph->tone = tone;
}

Table *document_find(const Document *document, const char *key) {
    for (guint i = 0; i < document->sections->len; i++)
        if (g_strcmp0(((Table *)document->sections->pdata[i])->key, key) == 0)
            return document->sections->pdata[i];
    return NULL;
}

void table_add_row(Table *table, const Cell *cells, size_t count) {
    g_assert(count == table->column_count);
    for (size_t i = 0; i < count; i++) {
        Cell cell = cells[i];
        if (cell.content == HOLDS_TEXT)
            cell.text = keep(table->texts, cell.text);
        g_array_append_val(table->cells, cell);
    }
    table->row_count++;
}

static size_t column_index(const Table *table, const char *key) {
    size_t index = 0;
    while (index < table->column_count && g_strcmp0(table->columns[index].key, key) != 0)
        index++;
    g_assert(index < table->column_count);
    return index;
}

const Cell *table_cell(const Table *table, size_t row, const char *key) {
    return &table_row(table, row)[column_index(table, key)];
}

static int larger_first(const void *left, const void *right, void *column) {
    int64_t a = ((const Cell *)left)[*(size_t *)column].value;
    int64_t b = ((const Cell *)right)[*(size_t *)column].value;
    return (a < b) - (a > b);
}

size_t table_rows_shown(const Table *table, size_t limit) {
    limit = table->rows_that_matter ? MIN(limit, table->rows_that_matter) : limit;
    return limit && table->row_count > limit + 1 ? limit : table->row_count;
}

void table_sort(Table *table, const char *key) {
    size_t column = column_index(table, key);
    if (table->row_count)
        g_qsort_with_data(table->cells->data, (gint)table->row_count,
                          table->column_count * sizeof(Cell), larger_first, &column);
}

void cell_append_text(GString *text, CellType type, const Cell *cell) {
    char digits[TEXT_NUMBER_SIZE];
    if (type == CELL_CHANGE && cell->content == HOLDS_REAL)
        g_string_append_printf(text, "%+.1f%%", cell->real * 100);
    else if (type == CELL_CHANGE && cell->content == HOLDS_INTEGER)
        g_string_append_printf(text, "%s%s", cell->value > 0 ? "+" : "",
                               units_time(cell->value).text);
    else if (cell->content == HOLDS_NOTHING || cell->is_unknown || cell->content == HOLDS_TEXT)
        g_string_append(text, cell->content == HOLDS_TEXT ? cell->text : "-");
    else if (cell->content == HOLDS_REAL && (type == CELL_SHARE || type == CELL_BAR))
        g_string_append(text, units_share(cell->real).text);
    else if (cell->content == HOLDS_REAL)
        g_string_append_printf(text, "%.6g", cell->real);
    else if (type == CELL_COUNT)
        g_string_append(text, units_count(cell->value).text);
    else if (type == CELL_TIME)
        g_string_append(text, units_time(cell->value).text);
    else if (type == CELL_BYTES)
        g_string_append(text, units_bytes(cell->value).text);
    else if (type == CELL_BOOL)
        g_string_append(text, cell->value ? "yes" : "no");
    else
        g_string_append_len(text, digits,
                            text_put_fixed(digits, cell->value, type == CELL_MOMENT ? 9 : 0) -
                                digits);
    if (type == CELL_MOMENT && cell->content == HOLDS_INTEGER)
        g_string_append(text, " s");
}
