/* The software renderer. Everything comes down to rectangles, clipped to the canvas. */
#include <tickscope.h>

/* A colour in the canvas's format, ready to be blended. */
typedef struct {
    const tks_canvas *canvas;
    uint32_t pixel;
    uint32_t opacity; /* of 256 */
} tks_ink;

/* An RGB565 pixel with room above each field, so that one multiplication scales all three. */
#define TKS_SPREAD_565 0x07E0F81FU
#define TKS_EVEN_BYTES 0x00FF00FFU

TKS_INLINE_ uint32_t tks_swap_bytes(uint32_t pixel) {
    return (pixel << 8 | pixel >> 8) & 0xFFFF;
}

TKS_INLINE_ uint32_t tks_pixel_of(tks_pixel_format format, uint32_t colour) {
    if (format == TKS_BGRA8888)
        return colour | 0xFF000000U;
    if (format == TKS_RGBA8888)
        return (colour >> 16 & 0xFF) | (colour & 0xFF00) | (colour & 0xFF) << 16 | 0xFF000000U;
    return (colour >> 8 & 0xF800) | (colour >> 5 & 0x07E0) | (colour >> 3 & 0x001F);
}

static TKS_UNTRACED_ void tks_fill_16(const tks_ink *ink, uint16_t *at, const uint16_t *end) {
    bool is_swapped = ink->canvas->format == TKS_RGB565_SWAPPED;
    uint32_t opacity = ink->opacity >> 3;
    uint32_t own = ((ink->pixel | ink->pixel << 16) & TKS_SPREAD_565) * opacity;
    for (; at < end; at++) {
        uint32_t pixel = ink->pixel;
        if (opacity < 32) {
            pixel = is_swapped ? tks_swap_bytes(*at) : *at;
            pixel = (((pixel | pixel << 16) & TKS_SPREAD_565) * (32 - opacity) + own) >> 5 &
                    TKS_SPREAD_565;
            pixel = (pixel | pixel >> 16) & 0xFFFF;
        }
        *at = (uint16_t)(is_swapped ? tks_swap_bytes(pixel) : pixel);
    }
}

static TKS_UNTRACED_ void tks_fill_32(const tks_ink *ink, uint32_t *at, const uint32_t *end) {
    uint32_t even = (ink->pixel & TKS_EVEN_BYTES) * ink->opacity;
    uint32_t odd = (ink->pixel >> 8 & TKS_EVEN_BYTES) * ink->opacity;
    uint32_t rest = 256 - ink->opacity;
    for (; at < end; at++)
        *at = (((*at & TKS_EVEN_BYTES) * rest + even) >> 8 & TKS_EVEN_BYTES) |
              (((*at >> 8 & TKS_EVEN_BYTES) * rest + odd) & ~TKS_EVEN_BYTES);
}

static TKS_UNTRACED_ void tks_fill(const tks_ink *ink, int x, int y, int x2, int y2) {
    const tks_canvas *canvas = ink->canvas;
    int stride = canvas->stride ? canvas->stride : canvas->width;
    x = x > 0 ? x : 0;
    x2 = x2 < canvas->width ? x2 : canvas->width;
    y = y > canvas->top ? y - canvas->top : 0;
    y2 = y2 - canvas->top < canvas->height ? y2 - canvas->top : canvas->height;
    for (; x < x2 && y < y2; y++) {
        ptrdiff_t line = (ptrdiff_t)y * stride;
        if (canvas->format <= TKS_RGB565_SWAPPED)
            tks_fill_16(ink, (uint16_t *)canvas->pixels + line + x,
                        (uint16_t *)canvas->pixels + line + x2);
        else
            tks_fill_32(ink, (uint32_t *)canvas->pixels + line + x,
                        (uint32_t *)canvas->pixels + line + x2);
    }
}

static TKS_UNTRACED_ void tks_paint_line(const tks_ink *ink, const tks_shape *line) {
    int step_x = line->x < line->x2 ? 1 : -1;
    int step_y = line->y < line->y2 ? 1 : -1;
    int across = (line->x2 - line->x) * step_x;
    int down = (line->y2 - line->y) * step_y;
    for (int x = line->x, y = line->y, error = across - down;;) {
        tks_fill(ink, x, y, x + 1, y + 1);
        if (x == line->x2 && y == line->y2)
            return;
        int twice = 2 * error;
        if (twice >= -down) {
            error -= down;
            x += step_x;
        }
        if (twice <= across) {
            error += across;
            y += step_y;
        }
    }
}

static TKS_UNTRACED_ void tks_paint_glyph(const tks_ink *ink, const uint8_t *glyph, int left, int y,
                                          int scale) {
    for (int line = 0; line < TKS_GLYPH_HEIGHT; line++, y += scale) {
        unsigned bits = glyph[line];
        for (int x = left + TKS_GLYPH_WIDTH * scale; bits; bits >>= 1, x -= scale) {
            int right = x;
            for (; bits & 1; bits >>= 1)
                x -= scale;
            if (x < right)
                tks_fill(ink, x, y, right, y + scale);
        }
    }
}

void tks_overlay_paint(const tks_overlay *overlay, const tks_canvas *canvas) {
    for (size_t i = 0; i < overlay->count; i++) {
        const tks_shape *shape = &overlay->shapes[i];
        uint32_t alpha = shape->colour >> 24;
        tks_ink ink = {canvas, tks_pixel_of(canvas->format, shape->colour), alpha + (alpha >> 7)};
        int scale = (int)((unsigned)(shape->y2 - shape->y) / TKS_GLYPH_HEIGHT);
        if (shape->kind == TKS_LINE)
            tks_paint_line(&ink, shape);
        else if (shape->kind == TKS_RECTANGLE)
            tks_fill(&ink, shape->x, shape->y, shape->x2, shape->y2);
        else if (shape->y2 > canvas->top && shape->y < canvas->top + canvas->height)
            for (int at = 0; at < shape->length; at++)
                tks_paint_glyph(&ink, tks_glyph(shape->text[at]),
                                shape->x + at * TKS_GLYPH_PITCH * scale, shape->y, scale);
    }
}
