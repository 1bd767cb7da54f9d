/* A Cortex-M3 that draws a 320 x 240 display, with the overlay on it and a planted hitch.
 *
 * QEMU's board has no display, DMA or event counters. So a timer stands in for the DMA channel that
 * sends each band to the panel, the program counts its own bytes, and the last picture goes to
 * display.ppm on the host, with the trace in display.bin. */
#include "board.h"

#include <tickscope.h>

#define WIDTH 320
#define HEIGHT 240
#define BANDS 2
#define BAND_HEIGHT (HEIGHT / BANDS)
#define FRAMES 70
#define HITCH_AT 44

#define FRAMES_KEPT 64
#define SPANS 16
#define SAMPLES 48
#define ROWS 3

#define TICKS_PER_MS (BOARD_CLOCK_HZ / 1000)
#define SEND_TICKS (10 * TICKS_PER_MS) /* for a band */
#define DMA_TIMER 0
#define RGB(r, g, b) (uint16_t)((r) >> 3 << 11 | (g) >> 2 << 5 | (b) >> 3)

static uint16_t screen[HEIGHT][WIDTH];
static volatile uint32_t bytes_drawn, bytes_loaded;

/* The DMA channel, as an engine. It has no clock, so its start and its interrupt read ours. */

static struct {
    tks_engine_query queries[4];
    volatile tks_frame_time begins[4], ends[4];
    volatile unsigned query;
    volatile bool is_busy;
    volatile uint32_t busy_ticks;
} channel;

static void start_sending(tks_engine *engine, const tks_engine_mark *mark) {
    (void)engine;
    if (!mark->is_end)
        return;
    channel.query = mark->query;
    channel.begins[mark->query] = tks_frame_now();
    channel.is_busy = true;
    board_start_timer(DMA_TIMER, SEND_TICKS, 0);
}

void Timer0_Handler(void) {
    board_acknowledge_timer(DMA_TIMER);
    board_stop_timer(DMA_TIMER);
    channel.ends[channel.query] = tks_frame_now();
    channel.busy_ticks += channel.ends[channel.query] - channel.begins[channel.query];
    channel.is_busy = false;
}

static bool read_result(tks_engine *engine, unsigned query, tks_engine_result *result) {
    (void)engine;
    if (channel.is_busy && query == channel.query)
        return false;
    result->begin = channel.begins[query];
    result->end = channel.ends[query];
    return true;
}

static tks_engine dma = {.name = "DMA",
                         .mark = start_sending,
                         .result = read_result,
                         .queries = channel.queries,
                         .query_count = 4};

/* Counters, whose names choose their panels. */

static bool read_word(const tks_counter_source *source, tks_reading *reading) {
    reading->value = *(const volatile uint32_t *)source->context;
    return true;
}

static bool read_clocks(const tks_counter_source *source, tks_reading *reading) {
    (void)source;
    reading->value = tks_frame_now();
    return true;
}

/* The time that the channel has been busy, times the source's context. */
static bool read_channel(const tks_counter_source *source, tks_reading *reading) {
    uint32_t so_far = channel.is_busy ? tks_frame_now() - channel.begins[channel.query] : 0;
    uint64_t ticks = channel.busy_ticks + so_far;
    reading->value = ticks * source->context / SEND_TICKS;
    return true;
}

static const tks_counter_source counters[] = {
    {"bus:draw", read_word, (uintptr_t)&bytes_drawn, 32},
    {"bus:flash", read_word, (uintptr_t)&bytes_loaded, 32},
    {"bus:DMA", read_channel, sizeof screen / BANDS, 32},
    {"stage:SPI", read_channel, SEND_TICKS, 32},
    {"stage-clocks", read_clocks, 0, 32}};

void SysTick_Handler(void) {
    tks_sample_counters();
}

/* The application: a level meter. */

static void fill(int x, int y, int width, int height, uint16_t colour) {
    for (int line = y; line < y + height; line++) {
        for (int at = x; at < x + width; at++)
            screen[line][at] = colour;
        bytes_drawn += 2 * (uint32_t)width;
    }
}

static void draw_background(int top) {
    TKS_ZONE("clear", 0x5B9CF5);
    for (int y = top; y < top + BAND_HEIGHT; y++)
        fill(0, y, WIDTH, 1, RGB(12 + y / 8, 20 + y / 12, 56 + y / 6));
}

static int triangle(int phase) {
    return phase & 32 ? 63 - (phase & 63) : phase & 31;
}

static void draw_meters(int frame) {
    TKS_ZONE("meters", 0x56C2B6);
    for (int bar = 0; bar < 20; bar++) {
        int level = 2 + (triangle(5 * bar + 3 * frame) + triangle(13 * bar - 2 * frame)) / 5;
        for (int step = 0; step < level; step++)
            fill(2 + 16 * bar, HEIGHT - 7 - 5 * step, 13, 4,
                 RGB(60 + 14 * step, 210 - 5 * step, 170 - 9 * step));
    }
}

/* The planted fault: an icon is unpacked in the middle of a frame. */
static void unpack_icon(void) {
    TKS_ZONE("unpack icon", 0xFF5D5D);
    for (int i = 0; i < 1400; i++, bytes_loaded += 512)
        board_spin(1500);
}

static void wait_for_channel(void) {
    TKS_ZONE("wait", 0x4A5568);
    while (channel.is_busy)
        __asm__ volatile("wfi");
}

static void draw_band(tks_overlay *overlay, int frame, int top) {
    TKS_ZONE("band", 0x9FB2CF);
    draw_background(top);
    if (top && frame == HITCH_AT)
        unpack_icon();
    if (top)
        draw_meters(frame);
    TKS_ZONE("overlay", 0xF28BB1);
    if (!top)
        tks_overlay_build(overlay);
    tks_overlay_paint(overlay, &(tks_canvas){.pixels = screen[top],
                                             .format = TKS_RGB565,
                                             .width = WIDTH,
                                             .height = BAND_HEIGHT,
                                             .top = top});
}

static void save_picture(void) {
    static const char header[] = "P6 320 240 255\n";
    static uint8_t line[WIDTH][3];
    int file = board_create_file("display.ppm");
    board_append(file, header, sizeof header - 1);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            line[x][0] = (uint8_t)((screen[y][x] >> 11) * 255 / 31);
            line[x][1] = (uint8_t)((screen[y][x] >> 5 & 63) * 255 / 63);
            line[x][2] = (uint8_t)((screen[y][x] & 31) * 255 / 31);
        }
        board_append(file, line, sizeof line);
    }
}

int main(void) {
    static uint32_t trace[32768];
    static char history[TKS_HISTORY_BYTES(FRAMES_KEPT, SPANS, SAMPLES, ROWS)];
    static tks_shape shapes[512];
    static tks_overlay overlay = {
        .shapes = shapes, .room = 512, .width = WIDTH, .height = HEIGHT, .shows_worst = true};
    tks_keep_worst(1);
    tks_start(&(tks_config){
        .buffer = trace, .size = sizeof trace, .clock_hz = BOARD_CLOCK_HZ, .mode = TKS_RING});
    tks_frame_budget(TKS_MS(1000.0 / 30));
    tks_history_start(history, sizeof history,
                      &(tks_history_config){FRAMES_KEPT, SPANS, SAMPLES, ROWS, NULL});
    for (size_t i = 0; i < sizeof counters / sizeof *counters; i++)
        tks_counter_add(&counters[i]);
    board_start_tick(2 * TICKS_PER_MS);

    for (int frame = 0; frame < FRAMES; frame++) {
        TKS_FRAME();
        tks_engine_collect(&dma);
        for (int top = 0; top < HEIGHT; top += BAND_HEIGHT) {
            draw_band(&overlay, frame, top);
            wait_for_channel();
            TKS_LINKED_BEGIN(&dma, NULL, "send", 0xF2994A);
            TKS_LINKED_END(&dma, NULL);
        }
    }
    tks_stop();
    save_picture();
    board_write_file("display.bin", trace, sizeof trace);
    return 0;
}
