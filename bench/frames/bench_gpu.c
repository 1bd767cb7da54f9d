/* What GPU spans and drawing the overlay cost a program, on this machine's drivers. */
#include "device.h"
#include "game.h"
#include "headless.h"
#include "support/bench.h"

#include <tickscope/opengl.h>
#include <tickscope/vulkan.h>

#define SPANS 50
#define FRAMES 120

typedef struct {
    const char *name;
    tks_engine *engine;
    void *(*begin)(void); /* returns the commands */
    void (*finish)(void); /* submits them and waits */
} Queue;

typedef struct {
    double ask_us, finish_us, collect_us;
} FrameCost;

static Device device;

static double lap_us(tks_frame_time *since) {
    tks_frame_time before = *since;
    *since = tks_frame_now();
    return (double)tks_frame_ns(*since - before) / 1e3;
}

/* Means, since the clocks are not read in every frame. */
static FrameCost play_frames(const Queue *queue, int spans) {
    FrameCost cost = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        TKS_FRAME();
        void *commands = queue->begin();
        tks_frame_time since = tks_frame_now();
        for (int i = 0; i < spans; i++) {
            TKS_LINKED_BEGIN(queue->engine, commands, "pass", 0);
            TKS_LINKED_END(queue->engine, commands);
        }
        cost.ask_us += lap_us(&since) / FRAMES;
        queue->finish();
        cost.finish_us += lap_us(&since) / FRAMES;
        tks_engine_collect(queue->engine);
        cost.collect_us += lap_us(&since) / FRAMES;
    }
    return cost;
}

static void measure_spans(const Queue *queue, bool has_statistics) {
    g_autofree char *title = g_strdup_printf("%s: %d empty spans a frame, %s statistics",
                                             queue->name, SPANS, has_statistics ? "with" : "no");
    bench_heading(title);
    play_frames(queue, SPANS);
    FrameCost one = play_frames(queue, 1);
    FrameCost all = play_frames(queue, SPANS);
    bench_figure("a span's begin and end", all.ask_us / SPANS, "us", NO_TARGET, 0);
    bench_figure("the GPU finishes later, for each span",
                 (all.finish_us - one.finish_us) / (SPANS - 1), "us", NO_TARGET, 0);
    bench_figure("collecting them all", all.collect_us, "us", NO_TARGET, 0);
    bench_figure("collecting a frame of one span", one.collect_us, "us", NO_TARGET, 0);
}

static void *begin_opengl(void) {
    return NULL;
}

static void measure_overlay(void) {
    static tks_opengl_renderer renderer;
    static tks_shape shapes[1024];
    tks_overlay overlay = {
        .shapes = shapes, .room = G_N_ELEMENTS(shapes), .width = WIDTH, .height = HEIGHT};
    if (!tks_opengl_renderer_init(&renderer))
        give_up("the overlay's shaders do not build");
    tks_overlay_build(&overlay);
    double draw_us = 0;
    for (int frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
        tks_frame_time since = tks_frame_now();
        tks_opengl_draw(&renderer, &overlay, WIDTH, HEIGHT);
        draw_us += frame < 0 ? 0 : lap_us(&since) / FRAMES;
        glFinish();
    }
    bench_figure("drawing their overlay", draw_us, "us", NO_TARGET, 0);
    tks_opengl_renderer_destroy(&renderer);
}

static void measure_opengl(void) {
    static tks_opengl gpu;
    if (!headless_open(WIDTH, HEIGHT) || !tks_opengl_init(&gpu, "GPU"))
        give_up("EGL gives no OpenGL 4.5 context with a timer");
    g_autofree char *name = g_strdup_printf("OpenGL on %s", glGetString(GL_RENDERER));
    const Queue queue = {name, &gpu.engine, begin_opengl, glFinish};
    measure_spans(&queue, gpu.has_statistics);
    gpu.has_statistics = false;
    measure_spans(&queue, false);
    measure_overlay();
    tks_opengl_destroy(&gpu);
    headless_close();
}

static void *begin_vulkan(void) {
    check(vkBeginCommandBuffer(device.commands,
                               &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    return device.commands;
}

static void finish_vulkan(void) {
    device_submit(&device);
    check(vkWaitForFences(device.device, 1, &device.done, true, UINT64_MAX));
}

static void measure_vulkan(bool has_statistics) {
    static tks_vulkan gpu;
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device.physical, &properties);
    if (!tks_vulkan_init(
            &gpu, &(tks_vulkan_config){"GPU", device.physical, device.device, 0, has_statistics}))
        give_up("the queue has no timer");
    g_autofree char *name = g_strdup_printf("Vulkan on %s", properties.deviceName);
    measure_spans(&(Queue){name, &gpu.engine, begin_vulkan, finish_vulkan}, has_statistics);
    tks_vulkan_destroy(&gpu);
}

int main(void) {
    static char history[TKS_HISTORY_BYTES(FRAMES, 2 * SPANS, 0, 4)];
    tks_history_start(history, sizeof history,
                      &(tks_history_config){FRAMES, 2 * SPANS, 0, 4, NULL});
    measure_opengl();
    device_open(&device);
    measure_vulkan(device.has_statistics);
    measure_vulkan(false);
    device_close(&device);
    return 0;
}
