/* The overlay as a whole: which frame it shows, its heading, the history and the frame's bar. */
#include "sketch.h"

#define TKS_HISTORY_HEIGHT 30
#define TKS_WIDEST 4096
#define TKS_USUAL_RATE 60
/* How many frames back to look for one whose engines have all answered. */
#define TKS_MOST_LAG 8
#define TKS_MOST_RULES 16

TKS_INLINE_ tks_frame_time tks_length_of(const tks_frame *frame) {
    return frame->end - frame->begin;
}

static TKS_UNTRACED_ const tks_frame *tks_frame_to_show(const tks_overlay *overlay) {
    if (overlay->shows_worst && tks_history_worst())
        return tks_history_worst();
    for (unsigned age = 0; age < TKS_MOST_LAG && age < tks_history.kept; age++)
        if (!TKS_GET(tks_history_frame(age)->results_awaited))
            return tks_history_frame(age);
    return tks_history_frame(0);
}

/* To within 1%, by halving, which needs no memory. */
static TKS_UNTRACED_ tks_frame_time tks_median_frame(tks_frame_time longest) {
    tks_frame_time low = 0;
    while (longest - low > 1 + (longest >> 7)) {
        tks_frame_time middle = low + (longest - low) / 2;
        unsigned within = 0;
        for (unsigned age = 0; age < tks_history.kept; age++)
            within += tks_length_of(tks_history_frame(age)) <= middle;
        *(2 * within >= tks_history.kept ? &longest : &low) = middle;
    }
    return longest;
}

static TKS_UNTRACED_ void tks_sketch_heading(tks_sketch *sketch) {
    const tks_frame *frame = sketch->frame;
    int x = sketch->right;
    sketch->ink = TKS_INK_TEXT;
    tks_say(sketch, sketch->overlay->shows_worst ? "worst " : "");
    tks_say(sketch, tks_after_frame.set->name);
    tks_say(sketch, " ");
    tks_say_number(sketch, frame->number);
    tks_add_entry(sketch, &x, TKS_MARGIN, 0);
    sketch->ink = tks_length_of(frame) > sketch->budget ? TKS_INK_BAD : TKS_INK_GOOD;
    tks_say_time(sketch, tks_length_of(frame));
    tks_add_entry(sketch, &x, TKS_MARGIN, 0);
    sketch->ink = TKS_INK_DIM;
    tks_say(sketch, "budget ");
    tks_say_time(sketch, sketch->budget);
    tks_add_entry(sketch, &x, TKS_MARGIN, 0);
    sketch->ink = TKS_INK_LATE;
    tks_say(sketch, tks_history.is_paused ? "paused" : "");
    if (sketch->length)
        tks_add_entry(sketch, &x, TKS_MARGIN, 0);
}

/* Over all the frames that are kept, so that a brief shortage stays long enough to be read. */
static TKS_UNTRACED_ void tks_sketch_shortages(tks_sketch *sketch, uint32_t shapes) {
    static const char *const names[] = {" spans dropped", " queries dropped", " samples merged",
                                        " shapes dropped"};
    uint32_t counts[4];
    counts[0] = counts[1] = counts[2] = 0;
    counts[3] = shapes;
    for (unsigned age = 0; age < tks_history.kept; age++) {
        counts[0] += tks_history_frame(age)->spans_dropped;
        counts[1] += tks_history_frame(age)->queries_dropped;
        counts[2] += tks_history_frame(age)->samples_merged;
    }
    int x = sketch->right;
    sketch->ink = TKS_INK_BAD;
    for (unsigned i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (!counts[i])
            continue;
        tks_say_number(sketch, counts[i]);
        tks_say(sketch, names[i]);
        tks_add_entry(sketch, &x, TKS_MARGIN, 0);
    }
}

static TKS_UNTRACED_ void tks_sketch_history(tks_sketch *sketch) {
    tks_frame_time longest = 0;
    for (unsigned age = 0; age < tks_history.kept; age++)
        if (tks_length_of(tks_history_frame(age)) > longest)
            longest = tks_length_of(tks_history_frame(age));
    tks_frame_time median = tks_median_frame(longest);
    tks_frame_time top = 2 * (median > sketch->budget ? median : sketch->budget);
    tks_ruler up;
    tks_ruler across;
    tks_set_ruler(&up, top, TKS_HISTORY_HEIGHT);
    tks_set_ruler(&across, tks_history.frame_room, sketch->right - TKS_PLOT_LEFT);
    for (unsigned age = 0; age < tks_history.kept; age++) {
        const tks_frame *frame = tks_history_frame(age);
        int left = sketch->right - tks_measure(&across, age + 1);
        int width = sketch->right - tks_measure(&across, age) - left;
        int height = 1 + tks_measure(&up, tks_length_of(frame));
        bool is_hitch = tks_length_of(frame) > TKS_HITCH_FACTOR * median;
        bool is_late = tks_length_of(frame) > sketch->budget;
        width = width > 2 ? width - 1 : width + (!width && (is_hitch || is_late));
        sketch->ink = is_hitch ? TKS_INK_BAD : is_late ? TKS_INK_LATE : TKS_INK_GOOD;
        height -= height > TKS_HISTORY_HEIGHT;
        tks_add_box(sketch, left, sketch->y - height, width, height);
        sketch->ink = TKS_INK_TEXT;
        if (frame == sketch->frame)
            tks_add_box(sketch, left - 1, sketch->y + 1, width + 2, 1);
    }
    sketch->ink = TKS_INK_RULE;
    tks_add_box(sketch, TKS_PLOT_LEFT, sketch->y - 1 - tks_measure(&up, sketch->budget),
                sketch->right - TKS_PLOT_LEFT, 1);
    sketch->ink = TKS_INK_DIM;
    tks_write(sketch, TKS_MARGIN, sketch->y + 1 - 2 * TKS_LINE_HEIGHT, TKS_PLOT_LEFT, "median");
    sketch->ink = TKS_INK_TEXT;
    tks_say_time(sketch, median);
    tks_write_words(sketch, TKS_MARGIN, sketch->y + 1 - TKS_LINE_HEIGHT, TKS_PLOT_LEFT);
}

/* A whole number of budgets, so that the picture holds still and an overrun adds a division. */
static TKS_UNTRACED_ void tks_choose_time_scale(tks_sketch *sketch) {
    const tks_frame *frame = sketch->frame;
    tks_frame_time end = frame->end;
    for (uint32_t i = 0; i < frame->span_count; i++)
        if (TKS_GET(frame->spans[i].name))
            end = tks_later(end, frame->spans[i].end);
    uint64_t rest = end - frame->begin;
    tks_divide(&rest, sketch->budget);
    tks_frame_time range = end - frame->begin - (tks_frame_time)rest + sketch->budget;
    tks_set_ruler(&sketch->time, range, sketch->right - TKS_PLOT_LEFT);
}

static TKS_UNTRACED_ void tks_sketch_frame_bar(tks_sketch *sketch) {
    int y = sketch->y - TKS_LINE_HEIGHT;
    int end = tks_measure(&sketch->time, tks_length_of(sketch->frame));
    int budget = tks_measure(&sketch->time, sketch->budget);
    sketch->ink = TKS_INK_GOOD;
    tks_add_box(sketch, TKS_PLOT_LEFT, y + 2, end < budget ? end : budget, TKS_LINE_HEIGHT - 4);
    sketch->ink = TKS_INK_BAD;
    tks_add_box(sketch, TKS_PLOT_LEFT + budget, y + 2, end - budget, TKS_LINE_HEIGHT - 4);
    sketch->ink = TKS_INK_TEXT;
    tks_frame_time at = sketch->budget;
    for (int i = 0; i < TKS_MOST_RULES && at <= sketch->time.range; i++, at += sketch->budget)
        tks_add_box(sketch, TKS_PLOT_LEFT + tks_measure(&sketch->time, at) - 1, y, 1,
                    TKS_LINE_HEIGHT);
}

static TKS_UNTRACED_ void tks_sketch_statistics(tks_sketch *sketch) {
    static const char *const names[TKS_PIPELINE_STATISTICS] = {
        " vertices", " primitives", " vertex runs", " drawn", " fragments", " compute runs"};
    int x = sketch->right;
    sketch->ink = TKS_INK_DIM;
    for (unsigned i = 0; i < TKS_PIPELINE_STATISTICS; i++) {
        if (!sketch->frame->statistics[i])
            continue;
        tks_say_amount(sketch, sketch->frame->statistics[i]);
        tks_say(sketch, names[i]);
        tks_add_entry(sketch, &x, TKS_MARGIN, 0);
    }
}

static TKS_UNTRACED_ void tks_sketch_frame(tks_sketch *sketch, uint32_t shapes_dropped) {
    tks_frame_time deadline = tks_after_frame.set->state.deadline;
    sketch->budget = deadline && deadline != TKS_HALF_TURN
                         ? deadline
                         : tks_divide_32(tks_job_clock_start(), TKS_USUAL_RATE) + 1;
    tks_choose_time_scale(sketch);
    tks_sketch_heading(sketch);
    tks_sketch_shortages(sketch, shapes_dropped);
    if (tks_shows(sketch, TKS_SHOW_HISTORY) &&
        tks_begin_part(sketch, "history", TKS_HISTORY_HEIGHT))
        tks_sketch_history(sketch);
    if (tks_shows(sketch, TKS_SHOW_FRAME_BAR) && tks_begin_part(sketch, "frame", TKS_LINE_HEIGHT))
        tks_sketch_frame_bar(sketch);
    tks_sketch_rows(sketch);
    tks_sketch_panels(sketch);
    if (tks_shows(sketch, TKS_SHOW_KEY))
        tks_sketch_key(sketch);
    if (tks_shows(sketch, TKS_SHOW_STATISTICS))
        tks_sketch_statistics(sketch);
}

void tks_overlay_build(tks_overlay *overlay) {
    uint32_t shapes_dropped =
        overlay->shapes_dropped; /* last time, since now is too soon to tell */
    uint32_t scale = overlay->scale ? overlay->scale : 1;
    int width = overlay->width > 0 ? (int)tks_divide_32((uint32_t)overlay->width, scale) : 0;
    int height = overlay->height > 0 ? (int)tks_divide_32((uint32_t)overlay->height, scale) : 0;
    tks_sketch sketch;
    sketch.frame = tks_frame_to_show(overlay);
    overlay->count = overlay->shapes_dropped = 0;
    if (!sketch.frame || !overlay->room || width < 2 * TKS_PLOT_LEFT ||
        height < 2 * TKS_LINE_HEIGHT)
        return;
    width = width < TKS_WIDEST ? width : TKS_WIDEST - 1;
    sketch.overlay = overlay;
    sketch.scale = (int)scale;
    sketch.right = width - TKS_MARGIN;
    sketch.bottom = height - TKS_PART_GAP;
    sketch.y = TKS_PART_GAP;
    sketch.texts = (char *)(overlay->shapes + overlay->room);
    sketch.length = 0;
    sketch.ink = TKS_INK_BACK;
    tks_add_box(&sketch, 0, 0, width, height);
    tks_sketch_frame(&sketch, shapes_dropped);
    overlay->shapes[0].y2 = (int16_t)(overlay->y + (sketch.y + TKS_PART_GAP) * sketch.scale);
}
