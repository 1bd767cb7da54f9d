/* A scene with a planted hitch, and the overlay, in a window or headless.
 * Keys: space pauses, W shows the worst frame, R forgets it, F1 to F12 switch the parts. */
#define GLFW_INCLUDE_NONE
#include "game.h"
#include "headless.h"
#include "scene_text.h"

#include <GLFW/glfw3.h>
#include <tickscope/opengl.h>

static Game *game;
static tks_opengl gpu;
static tks_opengl_renderer renderer;

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers) {
    static bool is_paused;
    (void)code;
    (void)modifiers;
    if (action != GLFW_PRESS)
        return;
    if (key == GLFW_KEY_SPACE)
        tks_history_pause(is_paused = !is_paused);
    else if (key == GLFW_KEY_W)
        game->overlay.shows_worst = !game->overlay.shows_worst;
    else if (key == GLFW_KEY_R)
        tks_history_forget_worst();
    else if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F12)
        game->overlay.hidden ^= 1U << (key - GLFW_KEY_F1);
    else if (key == GLFW_KEY_ESCAPE)
        glfwSetWindowShouldClose(window, true);
}

static GLFWwindow *open_window(void) {
    if (!glfwInit())
        give_up("there is no display; try --headless");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_RESIZABLE, false);
    GLFWwindow *window = glfwCreateWindow(WIDTH, HEIGHT, "tickscope", NULL, NULL);
    if (!window)
        give_up("cannot open a window with OpenGL 4.5");
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    glfwSetKeyCallback(window, on_key);
    return window;
}

/* This state is set once: drawing the overlay leaves it as it is. */
static void set_up_scene(void) {
    GLuint pipeline = 0;
    GLuint array = 0;
    GLuint buffer = 0;
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
                       glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &scene_vert));
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT,
                       glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &scene_frag));
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glEnable(GL_DEPTH_TEST);
}

/* A tiled renderer, as llvmpipe is, notes the time along with the draws that it has gathered. The
 * flush keeps a span's begin apart from them, and other renderers do not need it. */
static void draw_pass(GLint first, GLsizei vertices) {
    glFlush();
    glDrawArrays(GL_TRIANGLES, first, vertices);
}

static void draw_scene(void) {
    TKS_ZONE("draw", 0x9FB2CF);
    glBufferData(GL_UNIFORM_BUFFER, sizeof game->world, &game->world, GL_STREAM_DRAW);
    game->bytes_uploaded += sizeof game->world;
    glClear(GL_DEPTH_BUFFER_BIT);
    TKS_LINKED_BEGIN(&gpu.engine, NULL, "sky", SKY_COLOUR);
    draw_pass(0, SKY_VERTICES);
    TKS_LINKED_END(&gpu.engine, NULL);
    TKS_LINKED_BEGIN(&gpu.engine, NULL, "columns", COLUMN_COLOUR);
    draw_pass(SKY_VERTICES, COLUMN_VERTICES);
    TKS_LINKED_END(&gpu.engine, NULL);
    TKS_LINKED_BEGIN(&gpu.engine, NULL, "sparks", SPARK_COLOUR);
    draw_pass(SKY_VERTICES + COLUMN_VERTICES, SPARK_VERTICES);
    TKS_LINKED_END(&gpu.engine, NULL);
}

static void draw_overlay(void) {
    TKS_ZONE("overlay", OVERLAY_COLOUR);
    tks_overlay_build(&game->overlay);
    tks_opengl_draw(&renderer, &game->overlay, WIDTH, HEIGHT);
}

static void save_picture(void) {
    static uint8_t pixels[HEIGHT][4 * WIDTH];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    game_save_picture(game, pixels[HEIGHT - 1], -(ptrdiff_t)sizeof *pixels);
}

static void present(GLFWwindow *window) {
    TKS_ZONE("present", WAIT_COLOUR);
    if (window) {
        glfwSwapBuffers(window);
        glfwPollEvents();
    } else {
        glFinish();
    }
}

int main(int argc, char **argv) {
    game = game_start(argc, argv);
    GLFWwindow *window = game->is_headless ? NULL : open_window();
    if (!window && !headless_open(WIDTH, HEIGHT))
        give_up("EGL gives no OpenGL 4.5 context");
    if (!tks_opengl_init(&gpu, "GPU") || !tks_opengl_renderer_init(&renderer))
        give_up("this OpenGL lacks timers or cannot build the overlay's shaders");
    set_up_scene();

    unsigned frames = game->frames || window ? game->frames : HEADLESS_FRAMES;
    for (unsigned frame = 0;
         (!frames || frame < frames) && !(window && glfwWindowShouldClose(window)); frame++) {
        if (frame >= WARM_UP_FRAMES)
            TKS_FRAME();
        tks_engine_collect(&gpu.engine);
        game_update(game, frame);
        draw_scene();
        draw_overlay();
        if (game->picture && frame + 1 == frames)
            save_picture();
        present(window);
    }
    glFinish();
    tks_engine_collect(&gpu.engine);
    game_finish();
    tks_opengl_renderer_destroy(&renderer);
    tks_opengl_destroy(&gpu);
    (window ? glfwTerminate : headless_close)();
    return 0;
}
