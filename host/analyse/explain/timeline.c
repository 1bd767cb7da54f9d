/* The instance and those who held it up, drawn in text. */
#include "analyse/explain/story.h"

#include "base/text.h"

#include <string.h>

enum {
    ROWS_SHOWN = 7,
    NAME_WIDTH = 24,
    BRIEF_DIVISOR = 6 /* a run hides a wait if it fills this share of the column */
};

static const char *const glyphs[SHADES] = {"█", "░", "─", "?"};

/* A short run shows as a thin bar, or it would vanish. */
static const char *glyph_of(const int64_t *ns, int64_t width) {
    Shade most = SHADE_RUNNING;
    for (Shade shade = 0; shade < SHADES; shade++)
        most = ns[shade] > ns[most] ? shade : most;
    if (!ns[most])
        return " ";
    if (ns[SHADE_RUNNING] * 2 >= width)
        return glyphs[SHADE_RUNNING];
    return most == SHADE_RUNNING || ns[SHADE_RUNNING] * BRIEF_DIVISOR >= width ? "│" : glyphs[most];
}

static int columns_of(const Instance *instance) {
    return (int)((instance_response(instance) - 1) / timeline_column_ns(instance)) + 1;
}

static void draw_row(const Story *story, GString *picture, const TimelineRow *row, size_t margin) {
    const Instance *instance = story->instance;
    g_autoptr(GString) name = g_string_new(NULL);
    text_append_printable(name,
                          row->context ? phrase_name(story, row->context) : story->topic->name);
    text_shorten(name, margin);
    g_string_append_printf(picture, "  %s%*s  ", name->str, (int)(margin - text_width(name->str)),
                           "");
    int64_t width = timeline_column_ns(instance);
    for (int column = 0; column < columns_of(instance); column++)
        g_string_append(picture, glyph_of(row->ns[column], width));
    g_string_truncate(picture, strlen(g_strchomp(picture->str)));
    g_string_append_c(picture, '\n');
}

static void draw_axis(const Story *story, GString *picture, size_t margin) {
    const Instance *instance = story->instance;
    const char *end = phrase_time(story, instance_response(instance));
    g_string_append_printf(picture, "%*s0%*s\n", (int)margin + 4, "", columns_of(instance) - 1,
                           end);
    int64_t deadline = instance->contract.deadline;
    if (deadline && deadline < instance_response(instance))
        g_string_append_printf(picture, "%*s^ deadline\n",
                               (int)(margin + 4 + deadline / timeline_column_ns(instance)), "");
    g_string_append_printf(picture, "%*s█ running  │ briefly  ░ ready  ─ waiting", (int)margin + 4,
                           "");
}

/* Holders come before those that merely ran, in the order of the account. */
static size_t choose_rows(const Story *story, const TimelineRow **shown) {
    const GArray *rows = story->account->rows;
    size_t count = 0;
    shown[count++] = &g_array_index(rows, TimelineRow, 0);
    for (guint i = 0; i < story->order->len && count < ROWS_SHOWN; i++) {
        const Part *part = story_part(story, i);
        const TimelineRow *row = NULL;
        for (guint at = 1; at < rows->len; at++)
            if (g_array_index(rows, TimelineRow, at).context == part->context)
                row = &g_array_index(rows, TimelineRow, at);
        for (size_t at = 0; at < count; at++)
            row = shown[at] == row ? NULL : row;
        if (row && part->ns >= instance_response(story->instance) / TIMELINE_COLUMNS / 2)
            shown[count++] = row;
    }
    return count;
}

void story_add_timeline(const Story *story, Document *document) {
    if (!instance_response(story->instance))
        return;
    const TimelineRow *shown[ROWS_SHOWN];
    size_t count = choose_rows(story, shown);
    size_t margin = shown[0]->context ? 1 : NAME_WIDTH;
    for (size_t i = 0; i < count; i++)
        margin = CLAMP(text_width(phrase_name(story, shown[i]->context)), margin, NAME_WIDTH);
    g_autoptr(GString) picture = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        draw_row(story, picture, shown[i], margin);
    draw_axis(story, picture, margin);
    document_paragraph(document, "timeline", TONE_DIAGRAM, "%s", picture->str);
}
