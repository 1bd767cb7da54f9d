/* What the files that build the overlay share. They work in the font's pixels, from the overlay's
 * top left, and each adds its part below the last. */
#ifndef TICKSCOPE_OVERLAY_SKETCH_H
#define TICKSCOPE_OVERLAY_SKETCH_H

#include "../frames/history.h"

#define TKS_MARGIN 4
#define TKS_LINE_HEIGHT 10
#define TKS_PART_GAP 3
#define TKS_TITLE_CELLS 8
#define TKS_PLOT_LEFT (TKS_MARGIN + TKS_TITLE_CELLS * TKS_GLYPH_PITCH + 2)

#define TKS_OPAQUE 0xFF000000U
#define TKS_INK_BACK 0xE0101319U
#define TKS_INK_WELL 0x14FFFFFFU
#define TKS_INK_RULE 0x90FFFFFFU
#define TKS_INK_TEXT 0xFFF0F2F5U
#define TKS_INK_DIM 0xFF9AA4B2U
#define TKS_INK_DARK 0xFF101319U
#define TKS_INK_GOOD 0xFF4CC38AU
#define TKS_INK_LATE 0xFFF5B942U
#define TKS_INK_BAD 0xFFFF5D5DU

/* Maps 0..range to 0..size with a shift and a multiplication. */
typedef struct {
    tks_frame_time range;
    uint32_t shift, factor;
} tks_ruler;

typedef struct {
    tks_overlay *overlay;
    int scale;
    int right, bottom; /* inside the margin */
    int y;
    uint32_t ink; /* the colour of what is added next */
    char *texts;  /* they grow down from the end of the shapes */
    char words[48];
    unsigned length; /* of the words being put together */
    const tks_frame *frame;
    tks_frame_time budget;
    tks_ruler time;
} tks_sketch;

/* sketch.c */
TKS_UNTRACED_ void tks_set_ruler(tks_ruler *ruler, tks_frame_time range, int size);
TKS_UNTRACED_ void tks_add_shape(tks_sketch *sketch, tks_shape_kind kind, int x, int y, int x2,
                                 int y2);
/* Both give the x after what they wrote, which is cut short at `right`. */
TKS_UNTRACED_ int tks_write(tks_sketch *sketch, int x, int y, int right, const char *text);
TKS_UNTRACED_ int tks_write_words(tks_sketch *sketch, int x, int y, int right);
TKS_UNTRACED_ void tks_say(tks_sketch *sketch, const char *text);
TKS_UNTRACED_ void tks_say_number(tks_sketch *sketch, uint32_t number);
/* To three figures, such as 1.25M. */
TKS_UNTRACED_ void tks_say_amount(tks_sketch *sketch, uint64_t amount);
TKS_UNTRACED_ void tks_say_time(tks_sketch *sketch, tks_frame_time ticks);
/* Writes the words, after a swatch unless its colour is 0, at `*x` or else on a new line. */
TKS_UNTRACED_ void tks_add_entry(tks_sketch *sketch, int *x, int left, uint32_t swatch);
TKS_UNTRACED_ uint32_t tks_palette(unsigned index);
/* Starts a part with its title and its well. False if there is no room for it. */
TKS_UNTRACED_ bool tks_begin_part(tks_sketch *sketch, const char *title, int height);

/* timeline.c */
TKS_UNTRACED_ void tks_sketch_rows(tks_sketch *sketch);
TKS_UNTRACED_ void tks_sketch_key(tks_sketch *sketch);
/* panels.c */
TKS_UNTRACED_ void tks_sketch_panels(tks_sketch *sketch);

TKS_INLINE_ bool tks_shows(const tks_sketch *sketch, tks_overlay_part part) {
    return !(sketch->overlay->hidden & (unsigned)part);
}

TKS_INLINE_ int tks_measure(const tks_ruler *ruler, tks_frame_time value) {
    value = value < ruler->range ? value : ruler->range;
    return (int)((uint32_t)(value >> ruler->shift) * ruler->factor >> 19);
}

TKS_INLINE_ int tks_x_of(const tks_sketch *sketch, tks_frame_time time) {
    tks_frame_time since = time - sketch->frame->begin;
    return TKS_PLOT_LEFT + tks_measure(&sketch->time, since > TKS_HALF_TURN ? 0 : since);
}

TKS_INLINE_ void tks_add_box(tks_sketch *sketch, int x, int y, int width, int height) {
    if (width > 0 && height > 0)
        tks_add_shape(sketch, TKS_RECTANGLE, x, y, x + width, y + height);
}

#endif
