#include "base/units.h"
#include "table/render.h"

/* Anything that could begin a link, tag, mention, emoji or style is escaped, so text stays text.
 * GitHub finds addresses and mentions even so, unless something invisible breaks them. */
static void put_escaped(Output *output, const char *text) {
    g_autoptr(GString) shown = g_string_new(NULL);
    text_append_printable(shown, text);
    const char *at = shown->str;
    for (; *at == ' '; at++)
        output_text(output, "&nbsp;");
    for (const char *first = at; *at; at++) {
        bool is_inside_word = at > first && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*[]<>|&~$#!", *at) || (*at == '_' && !is_inside_word))
            output_char(output, '\\');
        output_char(output, *at);
        if (*at == '@' || (*at == ':' && at[1] == '/') ||
            (*at == 'w' && g_str_has_prefix(at + 1, "w.")))
            output_text(output, "&#8203;");
    }
}

static void put_cell(Output *output, const Column *column, const Cell *cell) {
    g_autoptr(GString) text = g_string_new(NULL);
    cell_append_text(text, column->type, cell);
    const char *emphasis = cell->tone == TONE_BAD && text->len && *text->str != ' ' ? "**" : "";
    output_text(output, emphasis);
    put_escaped(output, text->str);
    output_text(output, emphasis);
}

static bool is_shown(const Table *table, size_t column, size_t rows) {
    for (size_t row = 0; table->columns[column].title && row < rows; row++) {
        const Cell *cell = &table_row(table, row)[column];
        if (cell->content != HOLDS_NOTHING && (cell->content != HOLDS_TEXT || *cell->text))
            return true;
    }
    return false;
}

static void put_table(Output *output, const Table *table, size_t row_limit) {
    enum {
        TITLE_LINE,
        RULE_LINE,
        HEAD_LINES
    };
    size_t rows = table_rows_shown(table, row_limit);
    g_autofree bool *shown = g_new(bool, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        shown[i] = is_shown(table, i, rows);
    for (size_t line = 0; line < HEAD_LINES + rows; line++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const Column *column = &table->columns[i];
            if (!shown[i])
                continue;
            output_text(output, "| ");
            if (line == TITLE_LINE)
                put_escaped(output, column->title);
            else if (line == RULE_LINE)
                output_text(output, column->type == CELL_TEXT ? "---" : "--:");
            else
                put_cell(output, column, &table_row(table, line - HEAD_LINES)[i]);
            output_char(output, ' ');
        }
        output_text(output, "|\n");
    }
    if (rows < table->row_count)
        output_printf(output, "\nand %s more\n",
                      units_count((int64_t)(table->row_count - rows)).text);
}

/* Indented, and not fenced, so that nothing in it can end the block. */
static void put_diagram(Output *output, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        output_printf(output, "    %s\n", *line);
}

void render_markdown(const Document *document, Output *output, size_t row_limit) {
    const char *separator = "";
    for (guint i = 0; i < document->sections->len; i++) {
        const Table *section = document->sections->pdata[i];
        if (!section->title || (section->kind != SECTION_PARAGRAPH && !section->row_count))
            continue;
        output_text(output, separator);
        separator = "\n";
        if (*section->title) {
            output_text(output, "### ");
            put_escaped(output, section->title);
            output_text(output, "\n\n");
        }
        if (section->kind != SECTION_PARAGRAPH) {
            put_table(output, section, row_limit);
        } else if (section->tone == TONE_DIAGRAM) {
            put_diagram(output, section->text);
        } else {
            put_escaped(output, section->text);
            output_char(output, '\n');
        }
    }
}
