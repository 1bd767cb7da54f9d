/* The overlay's OpenGL renderer, against the software one. */
#include "headless.h"
#include "support/test.h"

#include <stdio.h>
#include <tickscope/opengl.h>

#define SIZE 128

static tks_opengl_renderer renderer;

/* Lines with no point midway between two pixels, where the renderers may differ. */
static tks_shape shapes[] = {
    {TKS_RECTANGLE, 0, 4, 4, 120, 100, 0x80204060, NULL},
    {TKS_RECTANGLE, 0, -5, 90, 30, 200, 0xFFFF8000, NULL},
    {TKS_TEXT, 6, 8, 8, 44, 16, 0xFFFFFFFF, "Qg1 %\x80"},
    {TKS_TEXT, 4, 8, 20, 80, 44, 0xFF00FF00, "j@W_"},
    {TKS_LINE, 0, 10, 50, 101, 71, 0xFFFF00FF, NULL},
    {TKS_LINE, 0, 110, 120, 100, 47, 0xFF00FFFF, NULL},
    {TKS_LINE, 0, 60, 80, 60, 80, 0xFFFFFF00, NULL},
};
static const tks_overlay overlay = {.shapes = shapes, .count = G_N_ELEMENTS(shapes)};

static GArray *state_now(void) {
    static const GLenum names[] = {GL_CURRENT_PROGRAM,
                                   GL_VERTEX_ARRAY_BINDING,
                                   GL_ARRAY_BUFFER_BINDING,
                                   GL_VIEWPORT,
                                   GL_POLYGON_MODE,
                                   GL_COLOR_WRITEMASK,
                                   GL_BLEND,
                                   GL_BLEND_SRC_RGB,
                                   GL_BLEND_DST_ALPHA,
                                   GL_BLEND_EQUATION_RGB,
                                   GL_DEPTH_TEST,
                                   GL_SCISSOR_TEST,
                                   GL_RASTERIZER_DISCARD,
                                   GL_CULL_FACE,
                                   GL_STENCIL_TEST,
                                   GL_COLOR_LOGIC_OP,
                                   GL_CLIP_DISTANCE7,
                                   GL_POLYGON_SMOOTH};
    static const GLenum indexed[] = {GL_BLEND,           GL_BLEND_SRC_RGB, GL_BLEND_EQUATION_RGB,
                                     GL_COLOR_WRITEMASK, GL_VIEWPORT,      GL_SCISSOR_TEST};
    GArray *values = g_array_new(false, true, 4 * sizeof(GLfloat));
    g_array_set_size(values, G_N_ELEMENTS(names) + G_N_ELEMENTS(indexed));
    GLfloat *at = (GLfloat *)values->data;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++, at += 4)
        glGetFloatv(names[i], at);
    for (size_t i = 0; i < G_N_ELEMENTS(indexed); i++, at += 4)
        if (indexed[i] == GL_BLEND || indexed[i] == GL_SCISSOR_TEST)
            *at = glIsEnabledi(indexed[i], 1);
        else
            glGetFloati_v(indexed[i], 1, at);
    return values;
}

static void set_awkward_state(void) {
    GLuint name = 0;
    glGenVertexArrays(1, &name);
    glBindVertexArray(name);
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glViewportIndexedf(0, 1.5F, 2, 3, 4);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glColorMask(true, false, true, false);
    glBlendFunc(GL_DST_COLOR, GL_SRC_COLOR);
    glBlendEquation(GL_MIN);
    glDepthFunc(GL_NEVER);
    glScissor(0, 0, 1, 1);
    glCullFace(GL_FRONT_AND_BACK);
    glEnable(GL_DEPTH_TEST);
    glEnablei(GL_SCISSOR_TEST, 0);
    glEnable(GL_CULL_FACE);
    glEnable(GL_RASTERIZER_DISCARD);
    glEnable(GL_CLIP_DISTANCE7);
    glEnable(GL_POLYGON_SMOOTH);

    /* A second draw buffer and viewport, unlike the first. */
    glEnablei(GL_BLEND, 1);
    glBlendFunci(1, GL_ZERO, GL_ONE_MINUS_SRC_COLOR);
    glBlendEquationi(1, GL_MAX);
    glViewportIndexedf(1, 5, 6, 7, 8);
}

TEST(it_draws_the_same_whatever_the_state_and_puts_that_back) {
    glClear(GL_COLOR_BUFFER_BIT);
    set_awkward_state();
    g_autoptr(GArray) before = state_now();
    assert_true(tks_opengl_renderer_init(&renderer));
    tks_opengl_draw(&renderer, &overlay, SIZE, SIZE);
    g_autoptr(GArray) after = state_now();
    assert_memory_equal(before->data, after->data, sizeof(GLfloat) * 4 * before->len);
    assert_int_equal(glGetError(), GL_NO_ERROR);

    static uint8_t drawn[SIZE][4 * SIZE];
    static uint8_t painted[SIZE][4 * SIZE];
    glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, drawn);
    tks_overlay_paint(&overlay, &(tks_canvas){painted, TKS_RGBA8888, SIZE, SIZE, 0, 0});
    for (int y = 0; y < SIZE; y++)
        for (int at = 0; at < 4 * SIZE; at++)
            if (abs(drawn[SIZE - 1 - y][at] - painted[y][at]) > 2)
                fail_msg("they differ at %d, %d", at / 4, y);
    tks_opengl_renderer_destroy(&renderer);
}

int main(void) {
    if (!headless_open(SIZE, SIZE)) {
        puts("skipped: EGL gives no context");
        return SKIPPED_STATUS;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_draws_the_same_whatever_the_state_and_puts_that_back)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    headless_close();
    return failed;
}
