/* OpenGL 3.3 and later: a driver for engine.h, and a renderer for the overlay. See docs/gpu.md.
 *
 * Include it after your OpenGL header or loader. It is compiled as part of your program, so the
 * recorder links to no graphics library. Every call needs the context to be current. */
#ifndef TICKSCOPE_OPENGL_H
#define TICKSCOPE_OPENGL_H

#include <stddef.h>
#include <string.h>
#include <tickscope.h>

/* How many spans can be under way: those of a frame, times the frames that results lag by. */
#ifndef TKS_GPU_QUERIES
#define TKS_GPU_QUERIES 256
#endif

/* Give `&gpu.engine` to the macros of engine.h, with NULL for the commands. */
typedef struct {
    tks_engine engine;
    bool has_statistics; /* clear it, between spans, if your program makes such queries itself */
    GLuint names_[TKS_GPU_QUERIES][2 + TKS_PIPELINE_STATISTICS];
    bool is_counted_[TKS_GPU_QUERIES];
    tks_engine_query queries_[TKS_GPU_QUERIES];
} tks_opengl;

static inline void tks_opengl_mark_(tks_engine *engine, const tks_engine_mark *mark) {
    /* Of ARB_pipeline_statistics_query, which a loader may not know. */
    static const GLenum targets[TKS_PIPELINE_STATISTICS] = {0x82EE, 0x82EF, 0x82F0,
                                                            0x82F7, 0x82F4, 0x82F5};
    tks_opengl *gpu = (tks_opengl *)engine;
    const GLuint *names = gpu->names_[mark->query];
    if (!mark->is_end)
        gpu->is_counted_[mark->query] = mark->is_outermost && gpu->has_statistics;
    for (unsigned i = 0; gpu->is_counted_[mark->query] && i < TKS_PIPELINE_STATISTICS; i++) {
        if (mark->is_end)
            glEndQuery(targets[i]);
        else
            glBeginQuery(targets[i], names[2 + i]);
    }
    glQueryCounter(names[mark->is_end], GL_TIMESTAMP);
}

static inline bool tks_opengl_result_(tks_engine *engine, unsigned query,
                                      tks_engine_result *result) {
    tks_opengl *gpu = (tks_opengl *)engine;
    result->has_statistics = gpu->is_counted_[query];
    for (unsigned i = result->has_statistics ? 2 + TKS_PIPELINE_STATISTICS : 2; i--;) {
        GLuint is_there = 0;
        GLuint64 value = 0;
        glGetQueryObjectuiv(gpu->names_[query][i], GL_QUERY_RESULT_AVAILABLE, &is_there);
        if (!is_there)
            return false;
        glGetQueryObjectui64v(gpu->names_[query][i], GL_QUERY_RESULT, &value);
        *(i == 0 ? &result->begin : i == 1 ? &result->end : &result->statistics[i - 2]) = value;
    }
    return true;
}

static inline bool tks_opengl_now_(tks_engine *engine, uint64_t *ticks) {
    GLint64 now = 0;
    (void)engine;
    glGetInteger64v(GL_TIMESTAMP, &now);
    *ticks = (uint64_t)now;
    return now != 0;
}

static inline GLint tks_opengl_get_(GLenum what) {
    GLint value = 0;
    glGetIntegerv(what, &value);
    return value;
}

static inline GLint tks_opengl_version_(void) {
    return 10 * tks_opengl_get_(GL_MAJOR_VERSION) + tks_opengl_get_(GL_MINOR_VERSION);
}

/* The name must outlive it. False if the context has no timer; its spans are then all dropped. */
static inline bool tks_opengl_init(tks_opengl *gpu, const char *name) {
    GLint bits = 0;
    memset(gpu, 0, sizeof *gpu);
    gpu->engine.name = name;
    if (TKS_ENABLED)
        glGetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    if (!bits)
        return !TKS_ENABLED;
    gpu->has_statistics = tks_opengl_version_() >= 46;
    for (GLint i = tks_opengl_get_(GL_NUM_EXTENSIONS); i--;)
        gpu->has_statistics |= strcmp((const char *)glGetStringi(GL_EXTENSIONS, (GLuint)i),
                                      "GL_ARB_pipeline_statistics_query") == 0;
    glGenQueries(sizeof gpu->names_ / sizeof(GLuint), gpu->names_[0]);
    gpu->engine.mark = tks_opengl_mark_;
    gpu->engine.result = tks_opengl_result_;
    gpu->engine.now = tks_opengl_now_;
    gpu->engine.hz = 1000000000;
    gpu->engine.bits = (unsigned)bits;
    gpu->engine.queries = gpu->queries_;
    gpu->engine.query_count = TKS_GPU_QUERIES;
    return true;
}

static inline void tks_opengl_destroy(tks_opengl *gpu) {
    glDeleteQueries(sizeof gpu->names_ / sizeof(GLuint), gpu->names_[0]);
}

#include "opengl_overlay.h"

#endif
