#include "base/units.h"
#include "table/render.h"

#include <math.h>

enum {
    GUTTER = 2,
    BAR_WIDTH = 10,
    NARROWEST_TEXT = 12
};

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define CYAN "\033[36m"

static const char *const tone_colours[] = {[TONE_GOOD] = "\033[32m",
                                           [TONE_WARNING] = "\033[33m",
                                           [TONE_BAD] = "\033[31m",
                                           [TONE_DIAGRAM] = NULL};

typedef struct {
    Output *output;
    TextStyle style;
    size_t column;     /* where the next character goes */
    size_t owed_space; /* written only if something follows on the line */
    GString *scratch, *shown;
} Page;

static void put(Page *page, const char *colour, const char *text) {
    if (!*text)
        return;
    bool is_coloured = colour && page->style.has_colour;
    output_printf(page->output, "%*s%s%s%s", (int)page->owed_space, "", is_coloured ? colour : "",
                  text, is_coloured ? "\033[0m" : "");
    page->column += page->owed_space + text_width(text);
    page->owed_space = 0;
}

static void end_line(Page *page) {
    output_char(page->output, '\n');
    page->column = page->owed_space = 0;
}

static const char *printable(Page *page, const char *text) {
    text_append_printable(g_string_truncate(page->shown, 0), text);
    return page->shown->str;
}

static const char *cell_shown(Page *page, const Column *column, const Cell *cell) {
    cell_append_text(g_string_truncate(page->scratch, 0), column->type, cell);
    return printable(page, page->scratch->str);
}

static void put_bar(Page *page, const Cell *cell) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    long length = cell->content == HOLDS_REAL ? lround(CLAMP(cell->real, 0, 1) * BAR_WIDTH * 8) : 0;
    g_string_truncate(page->scratch, 0);
    for (; length > 0; length -= 8)
        g_string_append(page->scratch, eighths[MIN(length, 8)]);
    page->owed_space++;
    put(page, CYAN, page->scratch->str);
    page->owed_space += BAR_WIDTH - text_width(page->scratch->str);
}

/* Puts `page->shown` in a column: text on the left, figures on the right. */
static void put_aligned(Page *page, const Column *column, size_t width, const char *colour) {
    text_shorten(page->shown, width);
    size_t slack = width - MIN(width, text_width(page->shown->str));
    page->owed_space += GUTTER + (column->type == CELL_TEXT ? 0 : slack);
    put(page, colour, page->shown->str);
    page->owed_space += column->type == CELL_TEXT ? slack : 0;
}

/* A column that is not shown, or holds nothing, has a width of 0. */
static size_t *measure_columns(Page *page, const Table *table, size_t rows) {
    size_t *widths = g_new0(size_t, table->column_count);
    size_t total = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        for (size_t row = 0; column->title && row < rows; row++) {
            const Cell *cell = &table_row(table, row)[i];
            size_t width =
                cell->content == HOLDS_NOTHING ? 0 : text_width(cell_shown(page, column, cell));
            widths[i] = MAX(widths[i], width);
        }
        if (widths[i]) {
            widths[i] = MAX(widths[i], text_width(column->title));
            total += GUTTER + widths[i] + (column->type == CELL_BAR ? 1 + BAR_WIDTH : 0);
        }
    }
    for (; total > page->style.width && !page->style.keeps_names_whole; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].type == CELL_TEXT &&
                widths[i] > (widest ? *widest : NARROWEST_TEXT))
                widest = &widths[i];
        if (!widest)
            break;
        --*widest;
    }
    return widths;
}

/* With no cells, the column titles. */
static void put_row(Page *page, const Table *table, const size_t *widths, const Cell *cells) {
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (!widths[i])
            continue;
        if (cells)
            cell_shown(page, column, &cells[i]);
        else
            printable(page, column->title);
        put_aligned(page, column, widths[i], cells ? tone_colours[cells[i].tone] : DIM);
        if (column->type == CELL_BAR)
            put_bar(page, cells ? &cells[i] : &(Cell){0});
    }
    end_line(page);
}

static void put_table(Page *page, const Table *table) {
    size_t rows = table_rows_shown(table, page->style.row_limit);
    g_autofree size_t *widths = measure_columns(page, table, rows);
    put_row(page, table, widths, NULL);
    for (size_t row = 0; row < rows; row++)
        put_row(page, table, widths, table_row(table, row));
    if (rows < table->row_count) {
        g_string_printf(page->scratch, "  and %s more%s",
                        units_count((int64_t)(table->row_count - rows)).text,
                        page->style.hides_hints ? "" : "; --all shows them");
        put(page, DIM, page->scratch->str);
        end_line(page);
    }
}

/* Leaves a space before the next `width` columns, or starts a new line if they would not fit. */
static void make_room(Page *page, size_t width, size_t space, size_t indent) {
    if (page->column && page->column + space + width > page->style.width)
        end_line(page);
    page->owed_space = page->column ? space : indent;
}

static void put_record(Page *page, const Table *record) {
    for (size_t i = 0; i < record->column_count; i++) {
        const Column *column = &record->columns[i];
        const Cell *cell = &table_row(record, 0)[i];
        if (!column->title || cell->content == HOLDS_NOTHING)
            continue;
        const char *shown = cell_shown(page, column, cell);
        make_room(page, text_width(column->title) + 1 + text_width(shown), 3,
                  *record->title ? GUTTER : 0);
        put(page, DIM, column->title);
        page->owed_space += *column->title != 0;
        put(page, tone_colours[cell->tone], shown);
    }
    end_line(page);
}

/* A number stays on one line with its unit. */
static size_t unit_width(char **words) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    if (!words[1] || !**words || !g_ascii_isdigit(words[0][strlen(*words) - 1]))
        return 0;
    g_autofree char *unit = g_strndup(words[1], strcspn(words[1], ".,:;)"));
    return g_strv_contains(units, unit) ? 1 + text_width(words[1]) : 0;
}

static void put_paragraph(Page *page, const Table *paragraph) {
    bool is_diagram = paragraph->tone == TONE_DIAGRAM;
    g_auto(GStrv) pieces = g_strsplit(paragraph->text, is_diagram ? "\n" : " ", -1);
    for (char **piece = pieces; *piece; piece++) {
        if (is_diagram && piece > pieces && (**piece || piece[1]))
            end_line(page);
        const char *shown = printable(page, *piece);
        if (!is_diagram)
            make_room(page, text_width(shown) + unit_width(piece), 1, 0);
        put(page, tone_colours[paragraph->tone], shown);
    }
    end_line(page);
}

void render_text(const Document *document, Output *output, TextStyle style) {
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) shown = g_string_new(NULL);
    Page page = {.output = output, .style = style, .scratch = scratch, .shown = shown};
    bool is_first = true;
    for (guint i = 0; i < document->sections->len; i++) {
        const Table *section = document->sections->pdata[i];
        if (!section->title || (section->kind != SECTION_PARAGRAPH && !section->row_count))
            continue;
        if (!is_first)
            end_line(&page);
        is_first = false;
        if (*section->title) {
            put(&page, BOLD, printable(&page, section->title));
            end_line(&page);
        }
        if (section->kind == SECTION_TABLE)
            put_table(&page, section);
        else if (section->kind == SECTION_RECORD)
            put_record(&page, section);
        else
            put_paragraph(&page, section);
    }
}
