/* The frame's spans: a row for each thread and engine, the lines between them, and the key. */
#include "sketch.h"

#define TKS_ROWS_SHOWN 32
#define TKS_KEY_ENTRIES 12
#define TKS_KEY_NAME_CELLS 16
#define TKS_LEAST_CUT_LABEL 5 /* fewer letters would only puzzle */

typedef struct {
    int16_t top; /* 0 if it is not shown */
    uint8_t levels;
    int16_t drawn_to[TKS_ZONE_DEPTH];
} tks_row_layout;

static TKS_UNTRACED_ uint32_t tks_colour_of(const tks_frame_span *span) {
    if (span->colour)
        return TKS_OPAQUE | span->colour;
    uint32_t hash = 0;
    for (const char *at = span->name; *at; at++)
        hash = (hash + (uint8_t)*at) * 2654435761U;
    return tks_palette(hash >> 24);
}

TKS_INLINE_ bool tks_is_light(uint32_t colour) {
    return 2 * (colour >> 16 & 0xFF) + 5 * (colour >> 8 & 0xFF) + (colour & 0xFF) > 8 * 110;
}

TKS_INLINE_ bool tks_label_fits(const char *name, int width) {
    for (int i = 0; i < TKS_LEAST_CUT_LABEL && name[i] && width >= 0; i++)
        width -= TKS_GLYPH_PITCH;
    return width >= 0;
}

TKS_INLINE_ bool tks_is_drawable(const tks_frame_span *span) {
    return TKS_GET(span->name) && span->row < TKS_ROWS_SHOWN;
}

static TKS_UNTRACED_ void tks_place_rows(tks_sketch *sketch, tks_row_layout *rows, bool engines) {
    for (unsigned i = 0; i < TKS_ROWS_SHOWN; i++) {
        int height = rows[i].levels * TKS_LINE_HEIGHT;
        if (!height || tks_history.rows[i].is_engine != engines)
            continue;
        /* Room for the lines to slant in. */
        int gap = engines && tks_shows(sketch, TKS_SHOW_LINKS) ? 2 * TKS_PART_GAP : 0;
        sketch->y += gap;
        if (tks_begin_part(sketch, tks_history.rows[i].name, height))
            rows[i].top = (int16_t)(sketch->y - height);
        else
            sketch->y -= gap;
    }
}

TKS_INLINE_ int tks_top_of(const tks_row_layout *rows, const tks_frame_span *span) {
    return rows[span->row].top + span->depth * TKS_LINE_HEIGHT;
}

/* A level's spans come in order. One that falls in a pixel already drawn adds no shape. */
static TKS_UNTRACED_ bool tks_sketch_span(tks_sketch *sketch, tks_row_layout *rows,
                                          const tks_frame_span *span) {
    int16_t *drawn_to = &rows[span->row].drawn_to[span->depth];
    int left = tks_x_of(sketch, span->begin);
    int right = tks_x_of(sketch, span->end);
    right += right == left;
    if (right == *drawn_to && right - left == 1)
        return false;
    *drawn_to = (int16_t)right;
    int y = tks_top_of(rows, span);
    uint32_t colour = sketch->ink = tks_colour_of(span);
    tks_add_box(sketch, left, y, right - left - (right - left > 2), TKS_LINE_HEIGHT - 1);
    sketch->ink = tks_is_light(colour) ? TKS_INK_DARK : TKS_INK_TEXT;
    if (tks_label_fits(span->name, right - left - 1) && tks_shows(sketch, TKS_SHOW_LABELS))
        tks_write(sketch, left + 1, y + 1, right - 1, span->name);
    return true;
}

static TKS_UNTRACED_ void tks_sketch_link(tks_sketch *sketch, const tks_row_layout *rows,
                                          const tks_frame_span *span) {
    const tks_frame_span *zone = &sketch->frame->spans[span->link];
    if (!tks_is_drawable(zone) || !rows[zone->row].top)
        return;
    int from = tks_top_of(rows, zone) + TKS_LINE_HEIGHT - 1;
    int to = tks_top_of(rows, span) - 1;
    sketch->ink = tks_colour_of(span) & 0xC0FFFFFFU;
    tks_add_shape(sketch, TKS_LINE, tks_x_of(sketch, zone->begin), from,
                  tks_x_of(sketch, span->begin), to);
    tks_add_shape(sketch, TKS_LINE, tks_x_of(sketch, zone->end), from, tks_x_of(sketch, span->end),
                  to);
}

void tks_sketch_rows(tks_sketch *sketch) {
    const tks_frame_span *first = sketch->frame->spans;
    const tks_frame_span *end = first + sketch->frame->span_count;
    tks_row_layout rows[TKS_ROWS_SHOWN];
    tks_wipe(rows, sizeof rows);
    for (const tks_frame_span *span = first; span < end; span++)
        if (tks_is_drawable(span) && span->depth >= rows[span->row].levels)
            rows[span->row].levels = (uint8_t)(span->depth + 1);
    if (tks_shows(sketch, TKS_SHOW_THREADS))
        tks_place_rows(sketch, rows, false);
    if (tks_shows(sketch, TKS_SHOW_ENGINES))
        tks_place_rows(sketch, rows, true);
    for (const tks_frame_span *span = first; span < end; span++)
        if (tks_is_drawable(span) && rows[span->row].top && tks_sketch_span(sketch, rows, span) &&
            span->link != TKS_NO_LINK && tks_shows(sketch, TKS_SHOW_LINKS))
            tks_sketch_link(sketch, rows, span);
}

typedef struct {
    const tks_frame_span *example;
    tks_frame_time zone_time, engine_time;
} tks_key_entry;

static TKS_UNTRACED_ tks_key_entry *tks_find_key_entry(tks_key_entry *entries, unsigned count,
                                                       const tks_frame_span *span) {
    for (tks_key_entry *entry = entries; entry < entries + count; entry++)
        if (entry->example->name == span->name)
            return entry;
    return NULL;
}

TKS_INLINE_ tks_frame_time tks_example_length(const tks_key_entry *entry) {
    return entry->example->end - entry->example->begin;
}

/* Picks the names of the longest spans, and returns how many. */
static TKS_UNTRACED_ unsigned tks_choose_key(const tks_frame *frame, tks_key_entry *entries) {
    unsigned count = 0;
    tks_key_entry *least = entries;
    for (const tks_frame_span *span = frame->spans; span < frame->spans + frame->span_count;
         span++) {
        tks_frame_time length = span->end - span->begin;
        if (!TKS_GET(span->name) ||
            (count == TKS_KEY_ENTRIES && length <= tks_example_length(least)))
            continue;
        tks_key_entry *entry = tks_find_key_entry(entries, count, span);
        if (entry && length <= tks_example_length(entry))
            continue;
        entry = entry ? entry : count < TKS_KEY_ENTRIES ? &entries[count++] : least;
        entry->example = span;
        entry->zone_time = entry->engine_time = 0;
        for (entry = entries; entry < entries + count; entry++)
            least = tks_example_length(entry) < tks_example_length(least) ? entry : least;
    }
    return count;
}

void tks_sketch_key(tks_sketch *sketch) {
    const tks_frame_span *first = sketch->frame->spans;
    const tks_frame_span *end = first + sketch->frame->span_count;
    tks_key_entry entries[TKS_KEY_ENTRIES];
    unsigned count = tks_choose_key(sketch->frame, entries);
    for (const tks_frame_span *span = first; span < end; span++) {
        tks_key_entry *entry = tks_find_key_entry(entries, count, span);
        if (entry)
            *(tks_history.rows[span->row].is_engine ? &entry->engine_time : &entry->zone_time) +=
                span->end - span->begin;
    }
    int x = sketch->right;
    sketch->y += count && sketch->y + TKS_PART_GAP <= sketch->bottom ? TKS_PART_GAP : 0;
    sketch->ink = TKS_INK_TEXT;
    for (const tks_key_entry *entry = entries; entry < entries + count; entry++) {
        tks_say(sketch, entry->example->name);
        sketch->length = sketch->length < TKS_KEY_NAME_CELLS ? sketch->length : TKS_KEY_NAME_CELLS;
        tks_say(sketch, " ");
        if (entry->zone_time || !entry->engine_time)
            tks_say_time(sketch, entry->zone_time);
        tks_say(sketch, entry->zone_time && entry->engine_time ? " > " : "");
        if (entry->engine_time)
            tks_say_time(sketch, entry->engine_time);
        tks_add_entry(sketch, &x, TKS_MARGIN, tks_colour_of(entry->example));
    }
}
