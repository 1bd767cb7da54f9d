#include "game.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define FRAMES_KEPT 120
#define SPANS 64
#define SAMPLES 200
#define ROWS 4

/* The planted fault: every so many frames, terrain is made in the middle of a frame. */
#define HITCH_EVERY 100
#define HITCH_AT 60
#define TERRAIN_NS 19000000

#define VOICES 48
#define AUDIO_SAMPLES 800

static sem_t audio_due;
static pthread_t audio_thread;
static bool is_over;
static uint64_t processors;
static volatile float sink;

void give_up(const char *why) {
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, why);
    exit(2);
}

static uint64_t clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *mix_audio(void *unused) {
    pthread_setname_np(pthread_self(), "audio");
    while (sem_wait(&audio_due) == 0 && !__atomic_load_n(&is_over, __ATOMIC_ACQUIRE)) {
        TKS_ZONE("mix", 0xE5D352);
        for (int i = 0; i < VOICES * AUDIO_SAMPLES; i++)
            sink = sinf(0.01F * (float)i) * expf(-1e-5F * (float)i);
    }
    return unused;
}

static bool read_bytes(const tks_counter_source *source, tks_reading *reading) {
    reading->value = *(const volatile uint64_t *)source->context;
    return true;
}

/* Software rendering runs on the driver's own threads, so their time is a measure of it. */
static bool read_other_threads(const tks_counter_source *source, tks_reading *reading) {
    static uint64_t most;
    uint64_t own = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t others = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own;
    most = others > most ? others : most;
    reading->value = source->context ? own : most / processors;
    return true;
}

static void start_measuring(Game *game) {
    static char history[TKS_HISTORY_BYTES(FRAMES_KEPT, SPANS, SAMPLES, ROWS)];
    static tks_shape shapes[4096];
    static tks_counter_source sources[4];
    processors = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    sources[0] =
        (tks_counter_source){"bus:upload", read_bytes, (uintptr_t)&game->bytes_uploaded, 0};
    sources[1] = (tks_counter_source){"bus:load", read_bytes, (uintptr_t)&game->bytes_loaded, 0};
    sources[2] = (tks_counter_source){"stage:game", read_other_threads, true, 0};
    sources[3] = (tks_counter_source){"stage:workers", read_other_threads, false, 0};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        tks_counter_add(&sources[i]);

    tks_frame_budget(TKS_MS(18)); /* 60 Hz, and room for jitter */
    tks_history_start(history, sizeof history,
                      &(tks_history_config){FRAMES_KEPT, SPANS, SAMPLES, ROWS, NULL});
    tks_sample_counters_every(TKS_MS(1));
    game->overlay = (tks_overlay){.shapes = shapes,
                                  .room = sizeof shapes / sizeof *shapes,
                                  .x = 8,
                                  .y = 8,
                                  .width = WIDTH * 3 / 5,
                                  .height = HEIGHT - 16,
                                  .scale = 2};
}

Game *game_start(int argc, char **argv) {
    static const struct option options[] = {{"headless", no_argument, NULL, 'h'},
                                            {"frames", required_argument, NULL, 'f'},
                                            {"picture", required_argument, NULL, 'p'},
                                            {"worst", no_argument, NULL, 'w'},
                                            {0}};
    static Game game;
    pthread_setname_np(pthread_self(), "main");
    start_measuring(&game);
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        game.is_headless |= option == 'h';
        game.overlay.shows_worst |= option == 'w';
        game.frames = option == 'f' ? (unsigned)strtoul(optarg, NULL, 10) : game.frames;
        game.picture = option == 'p' ? optarg : game.picture;
        if (option == '?')
            give_up("takes --headless, --frames N, --picture FILE.ppm and --worst");
    }
    sem_init(&audio_due, 0, 0);
    pthread_create(&audio_thread, NULL, mix_audio, NULL);
    return &game;
}

static void make_waves(World *world) {
    TKS_ZONE("waves", 0x8FCB5C);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        float x = (float)(i % SIDE) - 0.5F * SIDE;
        float y = (float)row - 0.5F * SIDE;
        float height = 1 + 0.9F * sinf(0.6F * hypotf(x, y) - 2 * world->seconds);
        for (int ripple = 1; ripple < 200; ripple++)
            height += 0.4F / (float)(ripple * ripple) *
                      sinf(0.3F * (float)ripple * (x + y * sinf((float)ripple)) + world->seconds);
        world->heights[i] = height;
    }
}

/* It takes as long on any machine, so that the hitch is always one. */
static void load_terrain(Game *game) {
    TKS_ZONE("load terrain", 0xFF5D5D);
    static float tile[4096];
    for (uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + TERRAIN_NS;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end; game->bytes_loaded += sizeof tile)
        for (size_t i = 0; i < sizeof tile / sizeof *tile; i++)
            sink = tile[i] = sinf(tile[i] + (float)i);
}

void game_update(Game *game, unsigned frame) {
    TKS_ZONE("update", 0x9FB2CF);
    sem_post(&audio_due);
    game->world.seconds = (float)frame / 60;
    game->world.aspect = (float)WIDTH / HEIGHT;
    make_waves(&game->world);
    if (frame % HITCH_EVERY == HITCH_AT)
        load_terrain(game);
}

void game_finish(void) {
    tks_sample_counters_every(0);
    __atomic_store_n(&is_over, true, __ATOMIC_RELEASE);
    sem_post(&audio_due);
    pthread_join(audio_thread, NULL);
}

void game_save_picture(const Game *game, const uint8_t *top_line, ptrdiff_t stride) {
    FILE *file = fopen(game->picture, "wb");
    if (!file)
        give_up("cannot create the picture");
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (ptrdiff_t y = 0; y < HEIGHT; y++)
        for (ptrdiff_t x = 0; x < WIDTH; x++)
            fwrite(top_line + y * stride + 4 * x, 3, 1, file);
    if (fclose(file) != 0)
        give_up("cannot write the picture");
}
