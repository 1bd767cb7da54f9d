/* What the history and the overlay cost a program, with 1,000 spans in a frame. */
#include "support/bench.h"

#include <malloc.h>
#include <tickscope.h>
#include <time.h>

#define SPANS 1000
#define FRAMES 120
#define SAMPLES 32
#define ROUNDS 200
#define WIDTH 1920
#define HEIGHT 1080
#define FRAME_US (1e6 / 60)

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e6 * (double)now.tv_sec + (double)now.tv_nsec / 1e3;
}

static bool read_time(const tks_counter_source *source, tks_reading *reading) {
    reading->value = tks_frame_now() * source->context;
    return true;
}

/* Spans of ten names, three deep, spread over the frame so that each is a bar of its own. */
static void play_frame(uint64_t ns_for_each) {
    static const char *const names[] = {"physics", "animate", "cull",  "sort",
                                        "shadows", "lights",  "audio", "scripts"};
    for (int i = 0; i < SPANS / 4; i++) {
        TKS_ZONE("system", 0);
        TKS_ZONE("job", 0x5B9CF5);
        for (int leaf = 0; leaf < 2; leaf++) {
            tks_history_enter_(names[(2 * i + leaf) % 8], 0);
            for (uint64_t end = ns_for_each ? tks_frame_now() + ns_for_each : 0;
                 end && tks_frame_now() < end;) {
            }
            tks_history_leave_();
        }
        if (ns_for_each && i % 16 == 0)
            tks_sample_counters();
    }
    TKS_FRAME();
}

static tks_shape shapes[8192];
static tks_overlay overlay = {
    .shapes = shapes, .room = G_N_ELEMENTS(shapes), .width = WIDTH, .height = HEIGHT};

static void play_empty_frame(void) {
    play_frame(0);
}

static void build(void) {
    tks_overlay_build(&overlay);
}

static void paint(void) {
    static uint32_t pixels[HEIGHT][WIDTH];
    tks_overlay_paint(&overlay, &(tks_canvas){pixels, TKS_RGBA8888, WIDTH, HEIGHT, 0, 0});
}

static double mean_us(void (*work)(void)) {
    work();
    double start = now_us();
    for (int i = 0; i < ROUNDS; i++)
        work();
    return (now_us() - start) / ROUNDS;
}

int main(void) {
    static char history[TKS_HISTORY_BYTES(FRAMES, SPANS, SAMPLES, 4)];
    static const tks_counter_source sources[] = {
        {"cycles", read_time, 3, 0},      {"instructions", read_time, 4, 0},
        {"miss-cycles", read_time, 1, 0}, {"bus:cpu", read_time, 2, 0},
        {"bus:gpu", read_time, 5, 0},     {"stage:raster", read_time, 1, 0}};
    bench_heading("Frames and the overlay, with 1,000 spans in a frame");
    tks_history_start(history, sizeof history,
                      &(tks_history_config){FRAMES, SPANS, SAMPLES, 4, NULL});
    size_t heap = mallinfo2().uordblks;
    double zone_ns = 1e3 * mean_us(play_empty_frame) / SPANS;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        tks_counter_add(&sources[i]);
    for (int i = 0; i < 3; i++)
        play_frame(30000);
    double build_us = mean_us(build);
    double paint_us = mean_us(paint);
    double allocated = (double)(mallinfo2().uordblks - heap);

    bench_figure("a zone, into the history", zone_ns, "ns", NO_TARGET, 0);
    bench_figure("spans in the frame shown", tks_history_frame(0)->span_count, "", AT_LEAST, SPANS);
    bench_figure("shapes, 1920 pixels wide", (double)overlay.count, "", NO_TARGET, 0);
    bench_figure("building the overlay", build_us, "us", AT_MOST, FRAME_US / 100);
    bench_figure("that, of a 60 Hz frame", 100 * build_us / FRAME_US, "%", AT_MOST, 1);
    bench_figure("painting it in software", paint_us, "us", NO_TARGET, 0);
    bench_figure("allocated over all frames", allocated, "bytes", AT_MOST, 0);
    return 0;
}
