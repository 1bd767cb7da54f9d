/* Spans of an engine that works behind the processor: a GPU queue, a DMA channel, a DSP. It does
 * one thing at a time, and its spans nest. See docs/gpu.md; opengl.h and vulkan.h are drivers.
 *
 * One context at a time uses an engine. Nothing here waits for it. */
#ifndef TICKSCOPE_ENGINE_H
#define TICKSCOPE_ENGINE_H

#include "frames.h"

typedef struct {
    uint64_t begin, end; /* on the engine's clock */
    bool has_statistics;
    uint64_t statistics[TKS_PIPELINE_STATISTICS]; /* by tks_pipeline_statistic */
} tks_engine_result;

/* A place among the engine's commands at which it is to note the time. */
typedef struct {
    void *commands; /* as given to the macro, such as a command buffer */
    unsigned query; /* below the engine's query_count; the same for a span's two ends */
    bool is_end, is_outermost;
} tks_engine_mark;

/* Internal, but for its size. */
typedef struct {
    const char *name;
    uint32_t site, colour, flow, parent, depth;
    tks_frame_time asked_at;
    tks_frame *frame;
    tks_frame_span *span;
    uint32_t frame_serial;
    tks_engine_result result;
} tks_engine_query;

/* Zero it, and fill in all above `state_`. */
typedef struct tks_engine {
    const char *name;
    void (*mark)(struct tks_engine *engine, const tks_engine_mark *mark);
    /* False if it is not there yet. After true, the query is free for another span. */
    bool (*result)(struct tks_engine *engine, unsigned query, tks_engine_result *result);
    /* Optional: reads the engine's clock as it is now. */
    bool (*now)(struct tks_engine *engine, uint64_t *ticks);
    uint32_t hz;   /* 0 if results are readings of tks_frame_now(), as an interrupt might take */
    unsigned bits; /* the clock's width; 0 means 64 */
    tks_engine_query *queries; /* one for each span that can be under way */
    unsigned query_count;

    uint32_t dropped; /* for you to read: spans that found no free query */

    struct {
        unsigned oldest, used, answered; /* in the ring of queries */
        uint32_t innermost, depth, dropped_depth, dropped_told, anchors;
        bool is_named, has_pair;
        uint32_t pair_life; /* how long after `paired_at` the clocks need not be read again */
        uint64_t paired_ticks, last_end;
        tks_frame_time paired_at;
    } state_;
} tks_engine;

/* A span on the engine alone. `commands` goes to the driver. */
#define TKS_ENGINE_BEGIN(engine, commands, name, colour) \
    TKS_ENGINE_BEGIN_(engine, commands, name, colour, 0)
#define TKS_ENGINE_END(engine, commands) TKS_ENGINE_END_(engine, commands, false)

/* A zone for the asking and a span for the doing, with a flow from one to the other. */
#define TKS_LINKED_BEGIN(engine, commands, name, colour)                  \
    do {                                                                  \
        const uint32_t tks_flow_ = tks_next_link_();                      \
        const uint32_t tks_shade_ = (colour);                             \
        TKS_SITE_(TKS_KIND_ZONE, name, tks_shade_);                       \
        TKS_FLOW_BEGIN(name, tks_flow_);                                  \
        TKS_ENGINE_BEGIN_(engine, commands, name, tks_shade_, tks_flow_); \
    } while (0)
#define TKS_LINKED_END(engine, commands)         \
    do {                                         \
        TKS_ENGINE_END_(engine, commands, true); \
        TKS_ZONE_RECORD_END_();                  \
    } while (0)

/* Takes the results that are ready into the trace and the history. Call it once a frame. Returns
 * the number of spans that are still awaited. */
TKS_API_(unsigned tks_engine_collect(tks_engine *engine), (void)engine; return 0)

/* The rest is internal. */

TKS_API_(uint32_t tks_next_link_(void), return 0)
TKS_API_(void tks_engine_begin_(tks_engine *engine, void *commands, uint32_t site, const char *name,
                                uint32_t colour, uint32_t flow),
         (void)engine;
         (void)commands; (void)site; (void)name; (void)colour; (void)flow)
TKS_API_(void tks_engine_end_(tks_engine *engine, void *commands, bool is_linked), (void)engine;
         (void)commands; (void)is_linked)

#define TKS_ENGINE_END_(engine, commands, is_linked)                                             \
    (TKS_ENABLED && TKS_CATEGORY_BUILT_ ? tks_engine_end_(engine, (void *)(commands), is_linked) \
                                        : (void)0)

#define TKS_ENGINE_BEGIN_(engine, commands, name, colour, flow)                                  \
    do {                                                                                         \
        if (TKS_ENABLED && TKS_CATEGORY_BUILT_) {                                                \
            uint32_t tks_id_;                                                                    \
            TKS_PORT_SITE(tks_id_, TKS_KIND_ENGINE_SPAN, name, 0);                               \
            tks_engine_begin_(engine, (void *)(commands), TKS_ON_() ? tks_id_ : 0, name, colour, \
                              flow);                                                             \
        }                                                                                        \
    } while (0)

#endif
