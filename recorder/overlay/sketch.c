/* Shapes and words. */
#include "sketch.h"

#define TKS_SWATCH 6

TKS_INLINE_ bool tks_ends_name(char character) {
    return !character || character == TKS_LABELS_MARK[0];
}

void tks_set_ruler(tks_ruler *ruler, tks_frame_time range, int size) {
    ruler->range = range;
    for (ruler->shift = 0; range >> 13; range >>= 1)
        ruler->shift++;
    ruler->factor =
        range ? tks_divide_32(((uint32_t)size << 19) + (uint32_t)range - 1, (uint32_t)range) : 0;
}

static TKS_UNTRACED_ bool tks_has_room(tks_sketch *sketch, unsigned text_bytes) {
    tks_overlay *overlay = sketch->overlay;
    bool has_room = (size_t)(sketch->texts - (char *)(overlay->shapes + overlay->count)) >=
                    sizeof(tks_shape) + text_bytes;
    overlay->shapes_dropped += !has_room;
    return has_room;
}

void tks_add_shape(tks_sketch *sketch, tks_shape_kind kind, int x, int y, int x2, int y2) {
    tks_overlay *overlay = sketch->overlay;
    if (!tks_has_room(sketch, 0))
        return;
    tks_shape *shape = &overlay->shapes[overlay->count++];
    shape->kind = (uint8_t)kind;
    shape->length = 0;
    shape->x = (int16_t)(overlay->x + x * sketch->scale);
    shape->y = (int16_t)(overlay->y + y * sketch->scale);
    shape->x2 = (int16_t)(overlay->x + x2 * sketch->scale);
    shape->y2 = (int16_t)(overlay->y + y2 * sketch->scale);
    shape->colour = sketch->ink;
    shape->text = NULL;
}

int tks_write(tks_sketch *sketch, int x, int y, int right, const char *text) {
    int end = x;
    uint8_t length = 0;
    for (; !tks_ends_name(text[length]) && length < UINT8_MAX && end + TKS_GLYPH_WIDTH <= right;
         length++)
        end += TKS_GLYPH_PITCH;
    if (!length || !tks_has_room(sketch, 0))
        return end;
    tks_add_shape(sketch, TKS_TEXT, x, y, end, y + TKS_GLYPH_HEIGHT);
    sketch->overlay->shapes[sketch->overlay->count - 1].length = length;
    sketch->overlay->shapes[sketch->overlay->count - 1].text = text;
    return end;
}

int tks_write_words(tks_sketch *sketch, int x, int y, int right) {
    unsigned length = sketch->length;
    sketch->length = 0;
    if (!tks_has_room(sketch, length + 1))
        return x;
    *--sketch->texts = '\0';
    while (length)
        *(volatile char *)--sketch->texts = sketch->words[--length];
    return tks_write(sketch, x, y, right, sketch->texts);
}

void tks_say(tks_sketch *sketch, const char *text) {
    while (!tks_ends_name(*text) && sketch->length < sizeof sketch->words)
        sketch->words[sketch->length++] = *text++;
}

void tks_say_number(tks_sketch *sketch, uint32_t number) {
    char digits[11];
    *tks_put_decimal(digits, number) = '\0';
    tks_say(sketch, digits);
}

/* Says the figures, and returns the power of 1,000 that they count. */
static TKS_UNTRACED_ unsigned tks_say_figures(tks_sketch *sketch, uint64_t amount) {
    unsigned dropped = 0;
    for (uint64_t rest; amount >= 1000; dropped++) {
        rest = amount + (amount < 10000 ? 5 : 0);
        amount = tks_divide(&rest, 10);
    }
    unsigned power = tks_divide_32(dropped + 2, 3);
    unsigned decimals = 3 * power - dropped;
    char digits[5];
    char *end = tks_put_decimal(digits, (uint32_t)amount);
    if (decimals) {
        end[0] = end[-1];
        end[-1] = end[-(int)decimals];
        end++ [-(int) decimals] = '.';
    }
    *end = '\0';
    tks_say(sketch, digits);
    return power;
}

void tks_say_amount(tks_sketch *sketch, uint64_t amount) {
    static const char units[][2] = {"", "k", "M", "G", "T", "P", "E"};
    tks_say(sketch, units[tks_say_figures(sketch, amount)]);
}

void tks_say_time(tks_sketch *sketch, tks_frame_time ticks) {
    static const char units[][4] = {" ns", " us", " ms", " s", " ks", " Ms", " Gs"};
    tks_say(sketch, units[tks_say_figures(sketch, tks_frame_ns(ticks))]);
}

void tks_add_entry(tks_sketch *sketch, int *x, int left, uint32_t swatch) {
    int indent = swatch ? TKS_SWATCH + 3 : 0;
    if (*x + indent + (int)sketch->length * TKS_GLYPH_PITCH > sketch->right + 1) {
        if (sketch->y + TKS_LINE_HEIGHT > sketch->bottom) {
            sketch->length = 0;
            return;
        }
        *x = left;
        sketch->y += TKS_LINE_HEIGHT;
    }
    int y = sketch->y - TKS_LINE_HEIGHT + 1;
    uint32_t ink = sketch->ink;
    sketch->ink = swatch;
    tks_add_box(sketch, *x, y + 1, swatch ? TKS_SWATCH : 0, TKS_SWATCH);
    sketch->ink = ink;
    *x = tks_write_words(sketch, *x + indent, y, sketch->right) + TKS_GLYPH_PITCH + 2;
}

uint32_t tks_palette(unsigned index) {
    static const uint32_t colours[] = {0x5B9CF5, 0xF2994A, 0x56C2B6, 0xC58AF9,
                                       0xE5D352, 0xF28BB1, 0x8FCB5C, 0x9FB2CF};
    return TKS_OPAQUE | colours[index % (sizeof colours / sizeof *colours)];
}

bool tks_begin_part(tks_sketch *sketch, const char *title, int height) {
    if (sketch->y + TKS_PART_GAP + height > sketch->bottom)
        return false;
    sketch->y += TKS_PART_GAP;
    sketch->ink = TKS_INK_DIM;
    tks_write(sketch, TKS_MARGIN, sketch->y + 1, TKS_PLOT_LEFT - 2, title);
    sketch->ink = TKS_INK_WELL;
    tks_add_box(sketch, TKS_PLOT_LEFT, sketch->y, sketch->right - TKS_PLOT_LEFT, height);
    sketch->y += height;
    return true;
}
