/* It has no script, so that it shows wherever an image does. Hovering gives a box's figures. */
#include "write/flame.h"

#include "analyse/branches.h"
#include "base/text.h"
#include "base/units.h"

enum {
    WIDTH = 1200,
    MARGIN = 10,
    HEADING = 34,
    ROW = 18,
    DEEPEST = 200
};
#define CHARACTER_WIDTH 7.3 /* of a 12-pixel monospace font */
#define NARROWEST 0.3

typedef struct {
    Output *output;
    Weighing weighing;
    int64_t whole;
    int height;
} Flame;

/* The tool never sets LC_NUMERIC, so numbers have a point. */
G_GNUC_PRINTF(2, 3) static void put(const Flame *flame, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, values);
    va_end(values);
    output_text(flame->output, text);
}

/* XML has no way to hold the last two code points of the first plane. */
static GString *printable(const char *name) {
    GString *text = g_string_new(NULL);
    text_append_printable(text, *name ? name : "(unnamed)");
    g_string_replace(text, "\xEF\xBF\xBE", "?", 0);
    g_string_replace(text, "\xEF\xBF\xBF", "?", 0);
    return text;
}

static double pixels(const Flame *flame, int64_t weight) {
    return (double)weight / (double)MAX(flame->whole, 1) * (WIDTH - 2 * MARGIN);
}

static bool is_drawn(const Flame *flame, const Branch *branch) {
    return branch->depth < DEEPEST && pixels(flame, branch->total) >= NARROWEST;
}

static Quantity quantity(const Flame *flame, int64_t weight) {
    return flame->weighing == WEIGH_SAMPLES ? units_count(weight) : units_time(weight);
}

/* A name has the same warm colour everywhere, and contexts are grey. */
static unsigned colour_of(const Branch *branch) {
    unsigned hash = g_str_hash(branch->name) * 2654435761U;
    return branch->depth ? (236 + (hash >> 28)) << 16 | (130 + (hash >> 16) % 90) << 8 |
                               (70 + (hash >> 8) % 40)
                         : 0xC9D1D9;
}

static void put_box(const Flame *flame, const Branch *branch) {
    g_autoptr(GString) name = printable(branch->name);
    double x = MARGIN + pixels(flame, branch->before);
    double width = pixels(flame, branch->total);
    int y = flame->height - MARGIN - ROW * ((int)branch->depth + 1);
    put(flame, "<g><title>%s: %s%s, %s; self %s</title>", name->str,
        quantity(flame, branch->total).text, flame->weighing == WEIGH_SAMPLES ? " samples" : "",
        units_share((double)branch->total / (double)flame->whole).text,
        quantity(flame, branch->self).text);
    put(flame, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/>",
        x, y, width > 2 ? width - 1 : width, ROW - 1, colour_of(branch));
    int room = (int)((width - 6) / CHARACTER_WIDTH);
    if (room >= 4) {
        text_shorten(name, (size_t)room);
        put(flame, "<text x=\"%.1f\" y=\"%d\">%s</text>", x + 3, y + ROW - 5, name->str);
    }
    output_text(flame->output, "</g>\n");
}

void flame_write(const CallTree *tree, const Catalog *catalog, const char *title, Output *output) {
    Flame flame = {.output = output, .weighing = tree->sampled.count ? WEIGH_SAMPLES : WEIGH_SPANS};
    g_autoptr(GArray) branches = branches_of(tree, catalog, flame.weighing, &flame.whole);
    uint32_t rows = 0;
    for (guint i = 0; i < branches->len; i++)
        if (is_drawn(&flame, &g_array_index(branches, Branch, i)))
            rows = MAX(rows, g_array_index(branches, Branch, i).depth + 1);
    flame.height = HEADING + ROW * (int)rows + MARGIN;
    g_autoptr(GString) heading = printable(title);
    put(&flame,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
        "%d\" "
        "font-family=\"monospace\" font-size=\"12\" fill=\"#1f2328\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
        "<text x=\"%d\" y=\"22\" font-size=\"15\">%s: %s %s</text>\n",
        WIDTH, flame.height, WIDTH, flame.height, MARGIN, heading->str,
        quantity(&flame, flame.whole).text,
        flame.weighing == WEIGH_SAMPLES ? "samples" : "in spans");
    for (guint i = 0; i < branches->len; i++)
        if (is_drawn(&flame, &g_array_index(branches, Branch, i)))
            put_box(&flame, &g_array_index(branches, Branch, i));
    output_text(output, "</svg>\n");
}
