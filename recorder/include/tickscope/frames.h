/* Frames, coloured spans, and the program's own history of them. See docs/frames.md.
 *
 * A set of frames is a job (jobs.h) whose deadline is the budget. One context marks a set. */
#ifndef TICKSCOPE_FRAMES_H
#define TICKSCOPE_FRAMES_H

#include "counters.h"
#include "events.h"
#include "format.h"
#include "jobs.h"

#include <stddef.h>

/* The boundary between two frames of the set `frame`, which is always there. */
#define TKS_FRAME() TKS_FRAME_OF(frame)
/* That set's budget. Give it before the first frame. */
TKS_API_(void tks_frame_budget(uint64_t ns), (void)ns)

/* Defines another set, at file scope. Other files name it with TKS_JOB_DECLARE(set). */
#define TKS_FRAME_SET(set, budget_ns) TKS_JOB(set, .deadline = (budget_ns))
#define TKS_FRAME_OF(set) TKS_FRAME_MARK_(tks_turn_frame_, TKS_KIND_FRAME, set)

/* For frames with a rest between them, in place of boundaries. */
#define TKS_FRAME_BEGIN(set) TKS_FRAME_MARK_(tks_begin_frame_, TKS_KIND_FRAME_BEGIN, set)
#define TKS_FRAME_END(set) TKS_FRAME_MARK_(tks_end_frame_, TKS_KIND_FRAME_END, set)

/* A zone is a span with a colour, 0xRRGGBB or 0 for any, that the history keeps too. */
#define TKS_ZONE_BEGIN(name, colour) TKS_ZONE_BEGIN_(name, colour)
#define TKS_ZONE_END() TKS_ZONE_END_()
/* One that ends with the enclosing block. */
#define TKS_ZONE(name, colour) TKS_ZONE_(name, colour)

/* Times in the history are ticks of a clock that wraps, so only their differences have meaning. */
typedef tks_job_time tks_frame_time;
TKS_API_(uint64_t tks_frame_ns(tks_frame_time ticks), (void)ticks; return 0)
TKS_API_(tks_frame_time tks_frame_now(void), return 0)

#define TKS_ZONE_DEPTH 8
#define TKS_NO_LINK 0xFFFFU

typedef struct {
    const char *name; /* null until it is known: pass over it */
    tks_frame_time begin, end;
    uint32_t colour;
    uint16_t link; /* of an engine's span, the index of its zone; or TKS_NO_LINK */
    uint8_t row, depth;
} tks_frame_span;

/* What the registered counters counted. One sample begins where the one before it ends. */
typedef struct {
    tks_frame_time begin, end;
    tks_job_count counts[TKS_COUNTERS];
    uint32_t unsure; /* a bit for each that is missing, multiplexed or may have wrapped */
} tks_frame_sample;

typedef struct {
    tks_frame_time begin, end;
    uint32_t number;
    tks_frame_span *spans; /* the zones that ended in it, and the engine spans that it asked for */
    tks_frame_sample *samples;
    uint32_t span_count, sample_count;
    uint32_t results_awaited; /* from engines */
    uint32_t spans_dropped, queries_dropped;
    uint32_t samples_merged;                      /* into the last, for want of room */
    uint64_t statistics[TKS_PIPELINE_STATISTICS]; /* of its engine spans */
    uint32_t serial_;
} tks_frame;

/* A thread, task, interrupt or engine. */
typedef struct {
    char name[16];
    bool is_engine;
    uintptr_t holder_, last_holder_;
    uint32_t used_at_, depth_;
    tks_frame_span open_[TKS_ZONE_DEPTH];
} tks_frame_row;

typedef struct {
    uint32_t frames;
    uint32_t spans, samples; /* in each frame */
    uint32_t rows;
    const tks_job *set; /* TKS_FRAMES_OF(set), or null for `frame` */
} tks_history_config;
#define TKS_FRAMES_OF(set) TKS_JOB_ADDRESS_(set)

/* Beside the frames asked for, there is the one under way and the worst. */
#define TKS_HISTORY_BYTES(frames, spans, samples, rows)                                   \
    (((size_t)(frames) + 2) * (sizeof(tks_frame) + 8 + (spans) * sizeof(tks_frame_span) + \
                               (samples) * sizeof(tks_frame_sample)) +                    \
     (rows) * sizeof(tks_frame_row) + 32)

/* Keeps the last frames in the caller's memory, from now until the program ends or
 * tks_history_stop. False if that is too small, or there are over 65,535 spans or 255 rows.
 * Start and stop it while no other context is in a zone. Read it where its frames are marked. */
TKS_API_(bool tks_history_start(void *memory, size_t size, const tks_history_config *config),
         (void)memory;
         (void)size; (void)config; return true)
TKS_API_(void tks_history_stop(void), )

/* 0 is the newest finished frame. Null if there is none. It holds until the next frame ends. */
TKS_API_(const tks_frame *tks_history_frame(unsigned age), (void)age; return NULL)
/* The longest since the start or tks_history_forget_worst, however long ago. */
TKS_API_(const tks_frame *tks_history_worst(void), return NULL)
TKS_API_(void tks_history_forget_worst(void), )
/* While paused it keeps the frames that it has. Statistics and the trace go on. */
TKS_API_(void tks_history_pause(bool is_paused), (void)is_paused)
TKS_API_(const tks_frame_row *tks_history_row(unsigned row), (void)row; return NULL)
/* Renames the row of the zone that the caller is in. */
TKS_API_(void tks_history_name_row(const char *name), (void)name)

/* Reads the registered counters into the history and the trace. Call it at an interval, from a
 * timer's interrupt. From the first call on, the end of each frame takes a sample too. */
TKS_API_(void tks_sample_counters(void), )
#ifndef TKS_FIRMWARE_
/* Has a timer call it on this thread, by the signal SIGRTMAX - 3. An interval of 0 stops it. */
TKS_API_(bool tks_sample_counters_every(uint64_t ns), (void)ns; return true)
#endif

/* The span's share of a counter: each of the frame's samples, by how much of it the span covers. */
TKS_API_(uint64_t tks_frame_span_count(const tks_frame *frame, const tks_frame_span *span,
                                       unsigned counter),
         (void)frame;
         (void)span; (void)counter; return 0)

/* The rest is internal. */

TKS_API_(void tks_turn_frame_(tks_job *set, uint32_t site), (void)set; (void)site)
TKS_API_(void tks_begin_frame_(tks_job *set, uint32_t site), (void)set; (void)site)
TKS_API_(void tks_end_frame_(tks_job *set, uint32_t site), (void)set; (void)site)

#define TKS_ZONE_RECORD_END_() (TKS_ON_() ? tks_port_end() : (void)0)

#if TKS_ENABLED
TKS_JOB_DECLARE(frame);
#define TKS_FRAME_MARK_ TKS_MARK_
#define TKS_ZONE_ENTER_(name, colour)                \
    do {                                             \
        const uint32_t tks_colour_ = (colour);       \
        TKS_SITE_(TKS_KIND_ZONE, name, tks_colour_); \
        if (TKS_CATEGORY_BUILT_)                     \
            tks_history_enter_(name, tks_colour_);   \
    } while (0)
#define TKS_ZONE_BEGIN_(name, colour)  \
    do {                               \
        TKS_ZONE_ENTER_(name, colour); \
        TKS_WATCH_BEGIN_(name);        \
    } while (0)
#define TKS_ZONE_END_()           \
    do {                          \
        TKS_WATCH_END_();         \
        if (TKS_CATEGORY_BUILT_)  \
            tks_history_leave_(); \
        TKS_ZONE_RECORD_END_();   \
    } while (0)
#define TKS_ZONE_(name, colour)                                                                    \
    const int TKS_JOIN_(tks_scope_, __COUNTER__)                                                   \
        __attribute__((cleanup(tks_end_scope_), unused)) = TKS_ON_();                              \
    TKS_ZONE_ENTER_(name, colour);                                                                 \
    const bool TKS_JOIN_(tks_zone_, __COUNTER__) __attribute__((cleanup(tks_end_zone_), unused)) = \
        TKS_CATEGORY_BUILT_ TKS_AND_WATCH_SCOPE_(1, name, TKS_UNWEIGHTED_)
#else
#define TKS_FRAME_MARK_(function, kind, set) ((void)0)
#define TKS_ZONE_BEGIN_(name, colour) ((void)sizeof(name), (void)sizeof(colour))
#define TKS_ZONE_END_() ((void)0)
#define TKS_ZONE_ TKS_ZONE_BEGIN_
#endif

#endif
