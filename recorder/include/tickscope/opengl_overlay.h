/* The overlay's OpenGL renderer; part of opengl.h. Each rectangle, line or glyph is an instance of
 * one quad. A glyph carries its own 40 bits, so there is no texture. */
#ifndef TICKSCOPE_OPENGL_OVERLAY_H
#define TICKSCOPE_OPENGL_OVERLAY_H

#define TKS_OPENGL_BATCH_ 2048
#define TKS_OPENGL_IS_LINE_ 0x80000000U

typedef struct {
    int16_t corners[4];
    uint32_t colour;
    uint32_t pattern[2]; /* four lines of a glyph in each, a byte to a line */
} tks_opengl_quad_;

typedef struct {
    GLuint program_, array_, buffer_;
    GLint size_;
    bool is_indexed_;
    unsigned count_;
    tks_opengl_quad_ quads_[TKS_OPENGL_BATCH_];
} tks_opengl_renderer;

static inline void tks_opengl_attach_(GLuint program, GLenum kind, const char *source) {
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static inline GLuint tks_opengl_program_(void) {
    GLuint program = glCreateProgram();
    tks_opengl_attach_(
        program, GL_VERTEX_SHADER,
        "#version 330 core\n"
        "layout(location = 0) in vec4 corners;\n"
        "layout(location = 1) in uvec3 look;\n"
        "uniform vec2 size;\n"
        "out vec2 cell;\n"
        "flat out uvec3 ink;\n"
        "void main() {\n"
        "    vec2 at = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
        "    vec2 pixel = mix(corners.xy, corners.zw, at);\n"
        "    if (look.y >= 0x80000000u) {\n"
        "        vec2 way = corners.zw - corners.xy;\n"
        "        vec2 along = way == vec2(0) ? vec2(1, 0) : way / max(abs(way.x), abs(way.y));\n"
        "        vec2 across = abs(along.x) > abs(along.y) ? vec2(0, 1) : vec2(1, 0);\n"
        "        pixel = corners.xy + 0.5 + way * at.x + along * (at.x - 0.5) + across * (at.y - "
        "0.5);\n"
        "    }\n"
        "    cell = at * vec2(5, 8);\n"
        "    ink = look;\n"
        "    gl_Position = vec4(2.0 * pixel.x / size.x - 1.0, 1.0 - 2.0 * pixel.y / size.y, 0, "
        "1);\n"
        "}\n");
    tks_opengl_attach_(
        program, GL_FRAGMENT_SHADER,
        "#version 330 core\n"
        "in vec2 cell;\n"
        "flat in uvec3 ink;\n"
        "out vec4 colour;\n"
        "void main() {\n"
        "    ivec2 at = clamp(ivec2(cell), ivec2(0), ivec2(4, 7));\n"
        "    if (((at.y < 4 ? ink.y : ink.z) >> uint(at.y % 4 * 8 + 4 - at.x) & 1u) == 0u)\n"
        "        discard;\n"
        "    colour = vec4(uvec4(ink.x) >> uvec4(16, 8, 0, 24) & 255u) / 255.0;\n"
        "}\n");
    glLinkProgram(program);
    return program;
}

/* False if the shaders do not build. */
static inline bool tks_opengl_renderer_init(tks_opengl_renderer *renderer) {
    GLint array = tks_opengl_get_(GL_VERTEX_ARRAY_BINDING);
    GLint buffer = tks_opengl_get_(GL_ARRAY_BUFFER_BINDING);
    GLint is_linked = 0;
    renderer->count_ = 0;
    renderer->is_indexed_ = tks_opengl_version_() >= 41;
    renderer->program_ = tks_opengl_program_();
    glGetProgramiv(renderer->program_, GL_LINK_STATUS, &is_linked);
    renderer->size_ = is_linked ? glGetUniformLocation(renderer->program_, "size") : -1;
    glGenVertexArrays(1, &renderer->array_);
    glGenBuffers(1, &renderer->buffer_);
    glBindVertexArray(renderer->array_);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->buffer_);
    glVertexAttribPointer(0, 4, GL_SHORT, GL_FALSE, sizeof(tks_opengl_quad_), NULL);
    glVertexAttribIPointer(1, 3, GL_UNSIGNED_INT, sizeof(tks_opengl_quad_),
                           (const void *)offsetof(tks_opengl_quad_, colour));
    for (GLuint i = 0; i < 2; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, 1);
    }
    glBindVertexArray((GLuint)array);
    glBindBuffer(GL_ARRAY_BUFFER, (GLuint)buffer);
    return is_linked != 0;
}

static inline void tks_opengl_renderer_destroy(tks_opengl_renderer *renderer) {
    glDeleteProgram(renderer->program_);
    glDeleteVertexArrays(1, &renderer->array_);
    glDeleteBuffers(1, &renderer->buffer_);
}

static inline void tks_opengl_flush_(tks_opengl_renderer *renderer) {
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(renderer->count_ * sizeof(tks_opengl_quad_)),
                 renderer->quads_, GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)renderer->count_);
    renderer->count_ = 0;
}

static inline void tks_opengl_add_(tks_opengl_renderer *renderer, const tks_shape *shape, int x,
                                   int x2, const uint8_t *glyph) {
    if (renderer->count_ == TKS_OPENGL_BATCH_)
        tks_opengl_flush_(renderer);
    tks_opengl_quad_ quad = {{(int16_t)x, shape->y, (int16_t)x2, shape->y2},
                             shape->colour,
                             {shape->kind == TKS_LINE ? TKS_OPENGL_IS_LINE_ : 0, 0}};
    for (unsigned line = 0; line < TKS_GLYPH_HEIGHT; line++)
        quad.pattern[line / 4] |= (glyph ? glyph[line] : 0x1FU) << line % 4 * 8;
    renderer->quads_[renderer->count_++] = quad;
}

static inline void tks_opengl_draw_shapes_(tks_opengl_renderer *renderer,
                                           const tks_overlay *overlay) {
    /* Drivers finish shaders at their first use, which should not have to wait for the first frame.
     */
    static const tks_shape nothing = {TKS_RECTANGLE, 0, 0, 0, 1, 1, 0, NULL};
    tks_opengl_add_(renderer, &nothing, 0, 1, NULL);
    for (size_t i = 0; i < overlay->count; i++) {
        const tks_shape *shape = &overlay->shapes[i];
        int scale = (shape->y2 - shape->y) / TKS_GLYPH_HEIGHT;
        if (shape->kind != TKS_TEXT)
            tks_opengl_add_(renderer, shape, shape->x, shape->x2, NULL);
        for (int at = 0, x = shape->x; at < shape->length; at++, x += TKS_GLYPH_PITCH * scale)
            tks_opengl_add_(renderer, shape, x, x + TKS_GLYPH_WIDTH * scale,
                            tks_glyph(shape->text[at]));
    }
    tks_opengl_flush_(renderer);
}

/* From 4.1, each draw buffer and viewport has state of its own, and the plain calls set all. */
#ifdef GL_VERSION_4_1
#define TKS_OPENGL_FIRST_(renderer, indexed, plain) ((renderer)->is_indexed_ ? (indexed) : (plain))
#else
#define TKS_OPENGL_FIRST_(renderer, indexed, plain) ((void)(renderer), (plain))
#endif

/* All that drawing depends on, but for the switches. */
typedef struct {
    GLint program, array, buffer;
    GLfloat viewport[4];
    GLint polygon_mode[2];
    GLenum blend[6]; /* factors, then equations */
    GLboolean colour_mask[4];
} tks_opengl_state_;

static inline void tks_opengl_save_(tks_opengl_state_ *state) {
    static const GLenum blend[] = {GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                   GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                   GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};
    state->program = tks_opengl_get_(GL_CURRENT_PROGRAM);
    state->array = tks_opengl_get_(GL_VERTEX_ARRAY_BINDING);
    state->buffer = tks_opengl_get_(GL_ARRAY_BUFFER_BINDING);
    glGetFloatv(GL_VIEWPORT, state->viewport);
    glGetIntegerv(GL_POLYGON_MODE, state->polygon_mode);
    glGetBooleanv(GL_COLOR_WRITEMASK, state->colour_mask);
    for (unsigned i = 0; i < sizeof blend / sizeof *blend; i++)
        state->blend[i] = (GLenum)tks_opengl_get_(blend[i]);
}

static inline void tks_opengl_apply_(const tks_opengl_renderer *renderer,
                                     const tks_opengl_state_ *state) {
    const GLfloat *view = state->viewport;
    const GLenum *blend = state->blend;
    const GLboolean *mask = state->colour_mask;
    glUseProgram((GLuint)state->program);
    glBindVertexArray((GLuint)state->array);
    glBindBuffer(GL_ARRAY_BUFFER, (GLuint)state->buffer);
    glPolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_mode[0]);
    glColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    TKS_OPENGL_FIRST_(
        renderer, glViewportIndexedfv(0, view),
        glViewport((GLint)view[0], (GLint)view[1], (GLsizei)view[2], (GLsizei)view[3]));
    TKS_OPENGL_FIRST_(renderer, glBlendFuncSeparatei(0, blend[0], blend[1], blend[2], blend[3]),
                      glBlendFuncSeparate(blend[0], blend[1], blend[2], blend[3]));
    TKS_OPENGL_FIRST_(renderer, glBlendEquationSeparatei(0, blend[4], blend[5]),
                      glBlendEquationSeparate(blend[4], blend[5]));
}

static inline void tks_opengl_switch_(const tks_opengl_renderer *renderer, GLenum what,
                                      bool is_on) {
    if (what == GL_BLEND || (what == GL_SCISSOR_TEST && renderer->is_indexed_))
        (is_on ? glEnablei : glDisablei)(what, 0);
    else
        (is_on ? glEnable : glDisable)(what);
}

/* Draws into the bound framebuffer, which has that size, and puts back the state that it found. */
static inline void tks_opengl_draw(tks_opengl_renderer *renderer, const tks_overlay *overlay,
                                   int width, int height) {
    /* The first is turned on, and the others off. */
    static const GLenum switches[] = {GL_BLEND,          GL_DEPTH_TEST,
                                      GL_STENCIL_TEST,   GL_SCISSOR_TEST,
                                      GL_CULL_FACE,      GL_RASTERIZER_DISCARD,
                                      GL_COLOR_LOGIC_OP, GL_FRAMEBUFFER_SRGB,
                                      GL_POLYGON_SMOOTH, GL_SAMPLE_ALPHA_TO_COVERAGE,
                                      GL_CLIP_DISTANCE0, GL_CLIP_DISTANCE1,
                                      GL_CLIP_DISTANCE2, GL_CLIP_DISTANCE3,
                                      GL_CLIP_DISTANCE4, GL_CLIP_DISTANCE5,
                                      GL_CLIP_DISTANCE6, GL_CLIP_DISTANCE7};
    const tks_opengl_state_ own = {(GLint)renderer->program_,
                                   (GLint)renderer->array_,
                                   (GLint)renderer->buffer_,
                                   {0, 0, (GLfloat)width, (GLfloat)height},
                                   {GL_FILL, GL_FILL},
                                   {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                                    GL_ONE_MINUS_SRC_ALPHA, GL_FUNC_ADD, GL_FUNC_ADD},
                                   {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}};
    tks_opengl_state_ found;
    tks_opengl_save_(&found);
    unsigned flipped = 0;
    for (unsigned i = 0; i < sizeof switches / sizeof *switches; i++)
        flipped |= (unsigned)(!glIsEnabled(switches[i]) == !i) << i;
    /* All is read before any is set: a driver with a thread of its own catches up at each read. */
    tks_opengl_apply_(renderer, &own);
    for (unsigned i = 0; flipped >> i; i++)
        if (flipped >> i & 1)
            tks_opengl_switch_(renderer, switches[i], i == 0);
    glUniform2f(renderer->size_, (float)width, (float)height);
    tks_opengl_draw_shapes_(renderer, overlay);
    for (unsigned i = 0; flipped >> i; i++)
        if (flipped >> i & 1)
            tks_opengl_switch_(renderer, switches[i], i != 0);
    tks_opengl_apply_(renderer, &found);
}

#endif
