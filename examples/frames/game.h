/* What the OpenGL and Vulkan examples share: a small game's update, with a planted hitch. */
#ifndef GAME_H
#define GAME_H

#include <tickscope.h>

#define WIDTH 1280
#define HEIGHT 544
#define HEADLESS_FRAMES 120
/* A driver builds shaders when they are first drawn with. That is loading, and not a frame. */
#define WARM_UP_FRAMES 3

/* These must agree with scene.vert. */
#define SIDE 24
#define SKY_VERTICES 3
#define COLUMN_VERTICES (SIDE * SIDE * 36)
#define SPARK_VERTICES (1500 * 6)
typedef struct {
    float seconds, aspect, unused[2];
    float heights[SIDE * SIDE];
} World;

#define SKY_COLOUR 0x5B9CF5
#define COLUMN_COLOUR 0x56C2B6
#define SPARK_COLOUR 0xF2994A
#define COPY_COLOUR 0xC58AF9
#define OVERLAY_COLOUR 0xF28BB1
#define WAIT_COLOUR 0x4A5568

typedef struct {
    unsigned frames; /* 0 for no end */
    bool is_headless;
    const char *picture; /* where to save the last frame */
    tks_overlay overlay;
    World world;
    /* Counters for the overlay's bandwidth panel. */
    uint64_t bytes_uploaded, bytes_loaded;
} Game;

/* Ends the program if the arguments are wrong. */
Game *game_start(int argc, char **argv);
void game_update(Game *game, unsigned frame);
void game_finish(void);
/* As a PPM file. `stride` is in bytes, and negative if the bottom line comes first. */
void game_save_picture(const Game *game, const uint8_t *top_line, ptrdiff_t stride);

__attribute__((noreturn)) void give_up(const char *why);

#endif
