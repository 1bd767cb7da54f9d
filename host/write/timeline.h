/* Lays a trace out as marks on tracks, the picture that Perfetto and Chrome JSON share. */
#ifndef WRITE_TIMELINE_H
#define WRITE_TIMELINE_H

#include "read/chrome/chrome.h"
#include "write/export.h"

/* Of the instants that stand for events which the formats lack. */
#define EVENT_CATEGORY CHROME_OWN_CATEGORIES "event"

typedef enum {
    TRACK_PROCESS,
    TRACK_THREAD, /* a context's spans and instants */
    TRACK_CORE,   /* who ran on a processor */
    TRACK_PLAIN,  /* intervals that never overlap */
    TRACK_ASYNC,  /* one of the tracks with this name, which together hold overlapping spans */
    TRACK_COUNTER,
} TrackKind;

/* The painter's own: what it makes of a track or name, once. It starts zeroed. */
typedef struct {
    const char *text;
    size_t size;
} Encoding;

/* Tracks are numbered from 1, and the numbers serve as process and thread ids: the trace's own
 * may be reused, or too wide. */
typedef struct {
    TrackKind kind;
    const char *name;
    uint32_t number, process;
    uint32_t processor; /* of a core */
    bool is_gpu;
    uint32_t depth;     /* open spans */
    uint32_t next_free; /* of an async track that is not in use */
    int64_t busy_until; /* the end of its last mark with a duration */
    Encoding encoding;
} Track;

typedef struct {
    uint32_t number, line;
    const char *text, *category;
    const char *file;
    Encoding encoding;
} MarkName;

typedef enum {
    MARK_BEGIN,
    MARK_END,   /* has a name only if it is not the innermost span that ends */
    MARK_WHOLE, /* value: duration */
    MARK_RUN,   /* likewise, on a core; detail: the RunState that follows it */
    MARK_INSTANT,
    MARK_COUNTER,
    MARK_GAUGE,
    MARK_LOG,  /* detail: LogLevel */
    MARK_FLOW, /* value: its number; detail: FlowPhase */
} MarkKind;

typedef struct {
    MarkKind kind;
    uint8_t detail;
    int64_t time; /* never below 0 */
    const Track *track;
    MarkName *name;
    const uint8_t *args;
    union {
        int64_t value;
        double real;
    };
    const char *text; /* of a log */
    uint32_t thread;  /* of a run: the track of who ran, or 0 for idle */
} Mark;

/* Each track is declared before its first mark. Begins and ends come in time order; marks with a
 * duration come when they end. */
typedef struct {
    void *data;
    void (*declare)(void *data, Track *track);
    void (*draw)(void *data, const Mark *mark);
    /* A thread became ready; the waker may be 0. Null for a format with no model of scheduling. */
    void (*wake)(void *data, int64_t time, uint32_t thread, uint32_t waker);
} Painter;

#define TIMELINE_DROPPED_KINDS KIND_BIT(EVENT_META)
#define TIMELINE_KINDS_WITHOUT_ARGS                                                  \
    (KIND_BIT(EVENT_ASYNC_END) | KIND_BIT(EVENT_COUNTER) | KIND_BIT(EVENT_GAUGE) |   \
     KIND_BIT(EVENT_ISR_ENTER) | KIND_BIT(EVENT_ISR_EXIT) | KIND_BIT(EVENT_SWITCH) | \
     JOB_MARK_KINDS)

/* Reads the whole trace. */
void timeline_paint(Export *export, Painter painter);

#endif
