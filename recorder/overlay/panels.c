/* Graphs of the frame's samples. A counter's name decides which panel it feeds. */
#include "sketch.h"

#define TKS_PANEL_HEIGHT 20
#define TKS_SMALL_PANEL 12
#define TKS_NO_COUNTER TKS_COUNTERS
#define TKS_BY_TIME (TKS_COUNTERS + 1) /* in place of a counter: nanoseconds */

/* What follows the prefix in the counter's name; null if it has another. */
static TKS_UNTRACED_ const char *tks_after_prefix(unsigned counter, const char *prefix) {
    const char *name = tks_counter_name(counter);
    while (*prefix)
        if (*name++ != *prefix++)
            return NULL;
    return name;
}

/* The counters are sets of bits. These leave `left` without the ones that they return. */
static TKS_UNTRACED_ uint32_t tks_take_counters(uint32_t *left, const char *prefix) {
    uint32_t taken = 0;
    for (unsigned i = 0; i < TKS_COUNTERS; i++)
        taken |= (uint32_t)(*left >> i & 1 && tks_after_prefix(i, prefix)) << i;
    *left &= ~taken;
    return taken;
}

static TKS_UNTRACED_ unsigned tks_take_counter(uint32_t *left, const char *name) {
    for (unsigned i = 0; i < TKS_COUNTERS; i++) {
        const char *rest = *left >> i & 1 ? tks_after_prefix(i, name) : NULL;
        if (rest && !*rest) {
            *left &= ~(1U << i);
            return i;
        }
    }
    return TKS_NO_COUNTER;
}

/* A counter over another, or over time. */
typedef struct {
    unsigned counter, per;
} tks_plotted;

TKS_INLINE_ bool tks_is_sure(const tks_frame_sample *sample, const tks_plotted *what) {
    return !((sample->unsure >> what->counter | sample->unsure >> what->per) & 1);
}

static TKS_UNTRACED_ uint64_t tks_divisor(const tks_frame_sample *sample, unsigned per) {
    return per == TKS_BY_TIME ? tks_frame_ns(sample->end - sample->begin) : sample->counts[per];
}

/* Over the whole frame, times `unit`. */
static TKS_UNTRACED_ uint64_t tks_mean(const tks_frame *frame, const tks_plotted *what,
                                       uint32_t unit) {
    uint64_t count = 0;
    uint64_t divisor = 0;
    for (const tks_frame_sample *at = frame->samples; at < frame->samples + frame->sample_count;
         at++) {
        count += tks_is_sure(at, what) ? at->counts[what->counter] : 0;
        divisor += tks_is_sure(at, what) ? tks_divisor(at, what->per) : 0;
    }
    return tks_share_of(count, unit, divisor);
}

static TKS_UNTRACED_ void tks_add_tile(tks_sketch *sketch, const tks_frame_sample *sample, int y,
                                       int height) {
    int left = tks_x_of(sketch, sample->begin);
    tks_add_box(sketch, left, y, tks_x_of(sketch, sample->end) - left, height);
}

/* In the part just begun. A quotient of 1 is `unit` high; a negative unit hangs from the top. */
static TKS_UNTRACED_ void tks_graph(tks_sketch *sketch, const tks_plotted *what, int height,
                                    int unit) {
    const tks_frame *frame = sketch->frame;
    for (const tks_frame_sample *at = frame->samples; at < frame->samples + frame->sample_count;
         at++) {
        uint64_t twice =
            tks_share_of(at->counts[what->counter], 2 * (uint64_t)(unit < 0 ? -unit : unit),
                         tks_divisor(at, what->per));
        int size = twice < 2 * (uint64_t)height ? (int)((twice + 1) >> 1) : height;
        if (tks_is_sure(at, what))
            tks_add_tile(sketch, at, sketch->y - (unit < 0 ? height : size), size);
    }
}

static TKS_UNTRACED_ void tks_say_percent(tks_sketch *sketch, const tks_plotted *what) {
    tks_say(sketch, " ");
    tks_say_number(sketch, (uint32_t)(tks_mean(sketch->frame, what, 200) + 1) / 2);
    tks_say(sketch, "%");
}

static TKS_UNTRACED_ void tks_add_legend(tks_sketch *sketch, int *x, uint32_t swatch) {
    sketch->ink = TKS_INK_DIM;
    if (tks_shows(sketch, TKS_SHOW_KEY))
        tks_add_entry(sketch, x, TKS_PLOT_LEFT, swatch);
    sketch->length = 0;
}

/* Time lost to misses if a counter tells that, and otherwise the share of references that miss. */
static TKS_UNTRACED_ void tks_find_misses(uint32_t *left, unsigned cycles, tks_plotted *misses) {
    static const char *const stalls[] = {"miss-cycles", "backend-stalls", "load-store-cycles"};
    misses->counter = TKS_NO_COUNTER;
    misses->per = cycles;
    for (unsigned i = 0; i < 3 && cycles != TKS_NO_COUNTER && misses->counter == TKS_NO_COUNTER;
         i++)
        misses->counter = tks_take_counter(left, stalls[i]);
    uint32_t rest = *left;
    if (misses->counter != TKS_NO_COUNTER ||
        (misses->per = tks_take_counter(&rest, "cache-references")) == TKS_NO_COUNTER)
        return;
    misses->counter = tks_take_counter(&rest, "cache-misses");
    *left = misses->counter == TKS_NO_COUNTER ? *left : rest;
}

static TKS_UNTRACED_ void tks_sketch_processor(tks_sketch *sketch, uint32_t *left) {
    uint32_t rest = *left;
    tks_plotted work;
    tks_plotted misses;
    work.per = tks_take_counter(&rest, "cycles");
    work.counter = work.per == TKS_NO_COUNTER ? work.per : tks_take_counter(&rest, "instructions");
    tks_find_misses(&rest, work.per, &misses);
    if (work.counter == TKS_NO_COUNTER && misses.counter == TKS_NO_COUNTER)
        return;
    *left = rest;
    if (!tks_shows(sketch, TKS_SHOW_PROCESSOR) || !tks_begin_part(sketch, "cpu", TKS_PANEL_HEIGHT))
        return;
    int x = sketch->right;
    uint32_t hundredths = 0;
    if (work.counter != TKS_NO_COUNTER) {
        hundredths = (uint32_t)tks_mean(sketch->frame, &work, 100);
        int unit = TKS_PANEL_HEIGHT >> (hundredths > 150 ? 2 : 1);
        sketch->ink = tks_palette(0);
        tks_graph(sketch, &work, TKS_PANEL_HEIGHT, unit);
        sketch->ink = TKS_INK_RULE;
        tks_add_box(sketch, TKS_PLOT_LEFT, sketch->y - unit - 1, sketch->right - TKS_PLOT_LEFT, 1);
    }
    sketch->ink = tks_palette(1);
    if (misses.counter != TKS_NO_COUNTER)
        tks_graph(sketch, &misses, TKS_PANEL_HEIGHT, -TKS_PANEL_HEIGHT);
    if (work.counter != TKS_NO_COUNTER) {
        uint32_t whole = tks_divide_32(hundredths, 100);
        tks_say(sketch, "IPC ");
        tks_say_number(sketch, whole);
        tks_say(sketch, hundredths - 100 * whole < 10 ? ".0" : ".");
        tks_say_number(sketch, hundredths - 100 * whole);
        tks_add_legend(sketch, &x, tks_palette(0));
    }
    if (misses.counter != TKS_NO_COUNTER) {
        tks_say(sketch, tks_counter_name(misses.counter));
        tks_say_percent(sketch, &misses);
        tks_add_legend(sketch, &x, tks_palette(1));
    }
}

/* The counters' sum in a sample, for each second. */
static TKS_UNTRACED_ uint64_t tks_rate(const tks_frame_sample *sample, uint32_t counters) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < TKS_COUNTERS; i++)
        sum += (counters & ~sample->unsure) >> i & 1 ? sample->counts[i] : 0;
    return sum ? tks_share_of(sum, tks_job_clock_start(), sample->end - sample->begin) : 0;
}

/* The rates of some counters, one above another. The highest stack fills the panel, unless it is
 * a sliver, in which a small count makes a great rate. */
static TKS_UNTRACED_ void tks_sketch_stack(tks_sketch *sketch, uint32_t counters,
                                           const char *prefix, int height) {
    const tks_frame_sample *first = sketch->frame->samples;
    const tks_frame_sample *end = first + sketch->frame->sample_count;
    tks_frame_time longest = 0;
    for (const tks_frame_sample *at = first; at < end - (sketch->frame->samples_merged != 0); at++)
        longest = at->end - at->begin > longest ? at->end - at->begin : longest;
    uint64_t peak = 0;
    for (const tks_frame_sample *at = first; at < end; at++) {
        bool is_sliver = at->end - at->begin < longest / 4;
        uint64_t rate = is_sliver ? 0 : tks_rate(at, counters);
        peak = rate > peak ? rate : peak;
    }
    for (const tks_frame_sample *at = first; at < end; at++) {
        int top = 0;
        for (unsigned i = 0; i < TKS_COUNTERS; i++) {
            if (!(counters >> i & 1) || !at->counts[i])
                continue;
            int below = top;
            uint64_t rate = tks_rate(at, counters & ((2U << i) - 1));
            top = rate < peak ? (int)tks_share_of(rate, (uint64_t)height, peak) : rate ? height : 0;
            top += top == below && top < height && !(at->unsure >> i & 1);
            sketch->ink = tks_palette(i);
            tks_add_tile(sketch, at, sketch->y - top, top - below);
        }
    }
    int x = sketch->right;
    for (unsigned i = 0; i < TKS_COUNTERS; i++) {
        tks_plotted rate = {i, TKS_BY_TIME};
        if (!(counters >> i & 1))
            continue;
        tks_say(sketch, tks_after_prefix(i, prefix));
        tks_say(sketch, " ");
        tks_say_amount(sketch, tks_mean(sketch->frame, &rate, TKS_NS_PER_SECOND));
        tks_say(sketch, "/s");
        tks_add_legend(sketch, &x, tks_palette(i));
    }
}

static TKS_UNTRACED_ void tks_sketch_stages(tks_sketch *sketch, uint32_t *left) {
    unsigned clocks = tks_take_counter(left, "stage-clocks");
    uint32_t stages = tks_take_counters(left, "stage:");
    for (unsigned i = 0; i < TKS_COUNTERS && tks_shows(sketch, TKS_SHOW_STAGES); i++) {
        tks_plotted busy = {i, clocks == TKS_NO_COUNTER ? TKS_BY_TIME : clocks};
        if (!(stages >> i & 1) ||
            !tks_begin_part(sketch, tks_after_prefix(i, "stage:"), TKS_SMALL_PANEL))
            continue;
        sketch->ink = tks_palette(i) & 0xB0FFFFFFU;
        tks_graph(sketch, &busy, TKS_SMALL_PANEL, TKS_SMALL_PANEL);
        sketch->ink = TKS_INK_TEXT;
        tks_say_percent(sketch, &busy);
        tks_write_words(sketch, sketch->right - 1 - (int)sketch->length * TKS_GLYPH_PITCH,
                        sketch->y - TKS_LINE_HEIGHT, sketch->right);
    }
}

void tks_sketch_panels(tks_sketch *sketch) {
    const tks_frame *frame = sketch->frame;
    uint32_t left = 0;
    for (uint32_t i = 0; i < frame->sample_count; i++)
        left |= ~frame->samples[i].unsure & ((1U << tks_counter_count()) - 1);
    uint32_t missing = frame->sample_count ? ((1U << tks_counter_count()) - 1) & ~left : 0;
    tks_sketch_processor(sketch, &left);
    uint32_t clients = tks_take_counters(&left, "bus:");
    if (clients && tks_shows(sketch, TKS_SHOW_BANDWIDTH) &&
        tks_begin_part(sketch, "bus", TKS_PANEL_HEIGHT))
        tks_sketch_stack(sketch, clients, "bus:", TKS_PANEL_HEIGHT);
    tks_sketch_stages(sketch, &left);
    for (unsigned i = 0; i < TKS_COUNTERS && tks_shows(sketch, TKS_SHOW_COUNTERS); i++)
        if (left >> i & 1 && tks_begin_part(sketch, tks_counter_name(i), TKS_SMALL_PANEL))
            tks_sketch_stack(sketch, 1U << i, "", TKS_SMALL_PANEL);
    int x = sketch->right;
    for (unsigned i = 0; i < TKS_COUNTERS && tks_shows(sketch, TKS_SHOW_COUNTERS); i++) {
        if (!(missing >> i & 1))
            continue;
        tks_say(sketch, tks_counter_name(i));
        tks_say(sketch, ": no count");
        tks_add_legend(sketch, &x, 0);
    }
}
