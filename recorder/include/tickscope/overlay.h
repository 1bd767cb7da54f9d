/* An overlay of the frame history, which the program draws itself. See docs/overlay.md.
 *
 * Build it where the frames are marked. It yields plain shapes, for tks_overlay_paint, for
 * tks_opengl_draw (opengl.h), or for any other renderer. */
#ifndef TICKSCOPE_OVERLAY_H
#define TICKSCOPE_OVERLAY_H

#include "frames.h"

typedef enum {
    TKS_RECTANGLE, /* from x, y up to but not including x2, y2 */
    TKS_LINE,      /* a pixel wide, with both its ends */
    TKS_TEXT       /* `length` bytes that fill that rectangle, in cells of equal width */
} tks_shape_kind;

/* In pixels, from the top left. Draw them in order, blended by their opacity. */
typedef struct {
    uint8_t kind, length;
    int16_t x, y, x2, y2;
    uint32_t colour;  /* 0xAARRGGBB */
    const char *text; /* with no zero at its end */
} tks_shape;

typedef enum {
    TKS_SHOW_HISTORY = 1 << 0,
    TKS_SHOW_FRAME_BAR = 1 << 1,
    TKS_SHOW_THREADS = 1 << 2,
    TKS_SHOW_ENGINES = 1 << 3,
    TKS_SHOW_LINKS = 1 << 4,
    TKS_SHOW_PROCESSOR = 1 << 5, /* instructions per cycle, and the share of misses */
    TKS_SHOW_BANDWIDTH = 1 << 6,
    TKS_SHOW_STAGES = 1 << 7,
    TKS_SHOW_COUNTERS = 1 << 8, /* those that feed no other panel */
    TKS_SHOW_STATISTICS = 1 << 9,
    TKS_SHOW_KEY = 1 << 10,
    TKS_SHOW_LABELS = 1 << 11
} tks_overlay_part;

typedef struct {
    /* Yours to set, and to change at any time. */
    tks_shape *shapes; /* numbers that it writes out take room here too */
    size_t room;
    int x, y, width, height; /* where it may draw; it is only as high as it needs */
    unsigned scale;          /* pixels for each of the font's; 0 means 1 */
    unsigned hidden;         /* tks_overlay_parts */
    bool shows_worst;        /* and not the newest frame whose results are all in */

    /* Set by tks_overlay_build. */
    size_t count;
    uint32_t shapes_dropped; /* for want of room */
} tks_overlay;

/* The shapes hold until the next call, or until a frame ends. */
TKS_API_(void tks_overlay_build(tks_overlay *overlay), overlay->count = 0)

typedef enum {
    TKS_RGB565,
    TKS_RGB565_SWAPPED, /* with its two bytes exchanged, as most SPI displays want */
    TKS_RGBA8888,       /* bytes in that order */
    TKS_BGRA8888
} tks_pixel_format;

typedef struct {
    void *pixels; /* aligned for a pixel */
    tks_pixel_format format;
    int width, height;
    int stride; /* pixels from one line to the next; 0 means the width */
    int top;    /* the screen's line that the first one is, to paint a band at a time */
} tks_canvas;

TKS_API_(void tks_overlay_paint(const tks_overlay *overlay, const tks_canvas *canvas),
         (void)overlay;
         (void)canvas)

/* The font. A glyph lies at the top left of its cell, with the leftmost pixel of each line in bit
 * 4. A byte that is not printable ASCII gets a box. */
#define TKS_GLYPH_PITCH 6
#define TKS_GLYPH_WIDTH 5
#define TKS_GLYPH_HEIGHT 8
TKS_API_(const uint8_t *tks_glyph(char character), (void)character; return NULL)

#endif
