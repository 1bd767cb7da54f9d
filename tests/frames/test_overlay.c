/* The overlay's shapes, and the software renderer. */
#include "frames/simulated.h"

#include <stdio.h>

#define WIDTH 320
#define HEIGHT 300
#define ROOM 1024
#define SLOW_COLOUR 0xFF102030U

static Simulated gpu;
static tks_shape shapes[ROOM];
static tks_overlay overlay;

static const struct {
    const char *name;
    uint64_t per_ms;
} rates[] = {{"cycles", 1000},  {"instructions", 1250},   {"miss-cycles", 200}, {"bus:cpu", 3000},
             {"bus:video", 45}, {"stage:raster", 750000}, {"faults", 7},        {"absent", 0}};
static uint64_t counts[G_N_ELEMENTS(rates)];

static void pass_ms(int ms) {
    while (ms--) {
        mock.ticks += MS(1);
        for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
            counts[i] += rates[i].per_ms;
        tks_sample_counters();
    }
}

static void play_frame(int ms) {
    TKS_LINKED_BEGIN(&gpu.engine, NULL, "scene", 0x445566);
    simulated_work(&gpu, MS(6));
    TKS_LINKED_END(&gpu.engine, NULL);
    TKS_ZONE_BEGIN("slow part", SLOW_COLOUR & 0xFFFFFF);
    pass_ms(ms);
    TKS_ZONE_END();
    pass_ms(2);
    TKS_FRAME();
    tks_engine_collect(&gpu.engine);
}

static int play(G_GNUC_UNUSED void **state) {
    static tks_counter_source sources[G_N_ELEMENTS(rates)];
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        sources[i] = (tks_counter_source){rates[i].name, play_read,
                                          rates[i].per_ms ? (uintptr_t)&counts[i] : 0, 0};
        tks_counter_add(&sources[i]);
    }
    tks_frame_budget(TKS_MS(20));
    play_start(4096, TKS_RING, (tks_history_config){30, 8, 60, 2, NULL});
    simulated_start(&gpu, 0, MS(15));
    tks_sample_counters();
    TKS_FRAME();
    for (int i = 0; i < 40; i++)
        play_frame(i == 20 ? 48 : 10);
    overlay = (tks_overlay){.shapes = shapes, .room = ROOM, .width = WIDTH, .height = HEIGHT};
    return 0;
}

/* Each text is followed by a bar. The result lasts until the next call. */
static const char *build(void) {
    static char texts[4096];
    char *at = texts;
    tks_overlay_build(&overlay);
    for (const tks_shape *shape = shapes; shape < shapes + overlay.count; shape++) {
        assert_in_range(MIN(shape->x, shape->x2), overlay.x, overlay.x + overlay.width);
        assert_in_range(MAX(shape->x, shape->x2), overlay.x, overlay.x + overlay.width);
        assert_in_range(MAX(shape->y, shape->y2), overlay.y, overlay.y + overlay.height);
        if (shape->kind == TKS_TEXT)
            at += sprintf(at, "%.*s|", shape->length, shape->text);
    }
    *at = '\0';
    return texts;
}

static const tks_shape *first_in(uint32_t colour) {
    for (size_t i = 0; i < overlay.count; i++)
        if (shapes[i].colour == colour)
            return &shapes[i];
    fail_msg("nothing is drawn in %X", colour);
    return shapes;
}

TEST(the_figures_are_those_of_the_frame) {
    const char *texts = build();
    static const char *const expected[] = {
        "|12.0 ms|budget 20.0 ms|", "|slow part 10.0 ms|", "|scene 6.00 ms|", "|IPC 1.25|",
        "|miss-cycles 20%|",        "|cpu 3.00M/s|",       "|video 45.0k/s|", "|raster| 75%|",
        "|faults 7.00k/s|",         "|absent: no count|",  "|3 vertices|"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_contains(texts, expected[i]);
    /* The newest frame still waits for its engine. */
    g_autofree char *title = g_strdup_printf("frame %u|", tks_history_frame(1)->number);
    assert_contains(texts, title);
    const int plot = WIDTH - 58;
    const tks_shape *bar = first_in(SLOW_COLOUR);
    assert_in_range(bar->x2 - bar->x, plot / 2 - 2, plot / 2);

    overlay.shows_worst = true;
    tks_history_pause(true);
    assert_contains(build(), "|50.0 ms|budget 20.0 ms|paused|");
    bar = first_in(SLOW_COLOUR);
    assert_in_range(bar->x2 - bar->x, plot * 48 / 60 - 2, plot * 48 / 60);
}

TEST(each_switch_hides_something) {
    build();
    size_t all = overlay.count;
    for (overlay.hidden = 1; overlay.hidden <= TKS_SHOW_LABELS; overlay.hidden <<= 1) {
        build();
        assert_in_range(overlay.count, 10, all - 1);
    }
}

TEST(it_keeps_to_its_place_and_its_room) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 2000; i++) {
        overlay.room = (size_t)g_rand_int_range(random, 0, 400);
        overlay.x = overlay.y = g_rand_int_range(random, 0, 50);
        overlay.width = g_rand_int_range(random, 0, 900);
        overlay.height = g_rand_int_range(random, 0, 500);
        overlay.scale = (unsigned)g_rand_int_range(random, 0, 4);
        overlay.shows_worst = g_rand_boolean(random);
        shapes[overlay.room].colour = 1;
        build();
        assert_int_equal(shapes[overlay.room].colour, 1);
    }
}

TEST(shortages_are_shown) {
    for (int i = 0; i < 20; i++) {
        TKS_ENGINE_BEGIN(&gpu.engine, NULL, "many", 0);
        TKS_ENGINE_END(&gpu.engine, NULL);
        TKS_ENGINE_BEGIN(&gpu.engine, NULL, "more", 0);
        TKS_ENGINE_END(&gpu.engine, NULL);
    }
    play_frame(63);
    overlay.room = 60;
    build();
    assert_contains(build(), "|25 spans dropped|10 queries dropped|5 samples merged|");
    assert_contains(build(), " shapes dropped|");
}

TEST(every_format_and_band_gives_the_same_picture) {
    static uint8_t rgba[HEIGHT][WIDTH][4];
    static uint8_t bgra[HEIGHT][WIDTH][4];
    static uint16_t plain[HEIGHT][WIDTH];
    static uint16_t swapped[HEIGHT][WIDTH + 5];
    build();
    tks_overlay_paint(&overlay, &(tks_canvas){rgba, TKS_RGBA8888, WIDTH, HEIGHT, 0, 0});
    tks_overlay_paint(&overlay, &(tks_canvas){bgra, TKS_BGRA8888, WIDTH, HEIGHT, 0, 0});
    tks_overlay_paint(&overlay, &(tks_canvas){plain, TKS_RGB565, WIDTH, HEIGHT, 0, 0});
    for (int top = 0; top < HEIGHT; top += 15)
        tks_overlay_paint(
            &overlay, &(tks_canvas){swapped[top], TKS_RGB565_SWAPPED, WIDTH, 15, WIDTH + 5, top});
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            assert_int_equal(rgba[y][x][0], bgra[y][x][2]);
            assert_int_equal(plain[y][x], GUINT16_SWAP_LE_BE(swapped[y][x]));
            assert_in_range(abs((plain[y][x] >> 11 << 3) - rgba[y][x][0]), 0, 24);
            assert_in_range(abs((plain[y][x] & 31) * 8 - rgba[y][x][2]), 0, 24);
        }
    }
    const tks_shape *bar = first_in(SLOW_COLOUR);
    assert_memory_equal(rgba[bar->y][bar->x], "\x10\x20\x30\xFF", 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_figures_are_those_of_the_frame, play),
        cmocka_unit_test_setup(each_switch_hides_something, play),
        cmocka_unit_test_setup(it_keeps_to_its_place_and_its_room, play),
        cmocka_unit_test_setup(shortages_are_shown, play),
        cmocka_unit_test_setup(every_format_and_band_gives_the_same_picture, play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
