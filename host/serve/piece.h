/* What the timeline draws. A track is one row of it, and holds pieces in the order of their ends.
 * viewer/pieces.js has the same numbers. */
#ifndef SERVE_PIECE_H
#define SERVE_PIECE_H

#include "trace/event.h"

#include <stddef.h>

/* After each kind: what owns the track, and what the id of a piece is. */
typedef enum {
    TRACK_LOAD,   /* lane, or 0 for all. Not stored, but summed from other tracks when asked for */
    TRACK_MISSES, /* nothing. Likewise gathered: a point where any job that missed began */
    TRACK_CORE,   /* lane; context */
    TRACK_GAP,    /* lane; LossCause. `busy` is the number of events lost */
    TRACK_STATE,  /* context; by the style, a lane, the waker or the object waited for */
    TRACK_INTERRUPT, /* context; lane */
    TRACK_SPAN,      /* actor, with a row for each depth; label */
    TRACK_MARK,      /* actor; label. For a flow, `busy` stands for its key */
    TRACK_COUNTER,   /* label group; values */
    TRACK_LEVEL,     /* object; values */
    /* These depend on more than a checkpoint holds, so their detail is kept and not replayed. */
    TRACK_HEAP,  /* object; values */
    TRACK_ASYNC, /* label group, with rows for those that overlap; label */
    TRACK_JOB,   /* job, or a stand-in for a task that counts as one; context */
    /* Never drawn. For each piece of TRACK_JOB: its number as `begin`, when it began as `end`,
     * its lane as `id`, and `free_at`. */
    TRACK_JOB_START,
    TRACK_KINDS
} TrackKind;

/* Added to an id from another list than the owner's usual one. An actor is a context, or a
 * stand-in for the lane of events whose context is not known. */
#define STAND_IN (1U << 23)

/* Fits a JavaScript number. */
typedef uint64_t TrackKey;

static inline TrackKey track_key(TrackKind kind, Id owner, uint32_t row) {
    return (uint64_t)kind << 40 | (uint64_t)owner << 16 | row;
}
static inline TrackKind track_kind(TrackKey key) {
    return (TrackKind)(key >> 40);
}
static inline Id track_owner(TrackKey key) {
    return (Id)(key >> 16 & 0xFFFFFF);
}
static inline uint32_t track_row(TrackKey key) {
    return key & 0xFFFF;
}
static inline bool track_is_kept(TrackKey key) {
    return track_kind(key) >= TRACK_HEAP;
}
static inline bool track_has_values(TrackKey key) {
    TrackKind kind = track_kind(key);
    return kind == TRACK_LOAD || (kind >= TRACK_COUNTER && kind <= TRACK_HEAP);
}

/* The styles of states and of a core's slices. */
enum {
    STYLE_RUNNING,
    STYLE_INTERRUPTED, /* running, until an interrupt came */
    STYLE_SPINNING,
    STYLE_PREEMPTED,
    STYLE_WOKEN,
    STYLE_BLOCKED, /* plus the WaitCause */
};

/* The styles of marks, in rising order of importance. */
enum {
    STYLE_INSTANT,
    STYLE_FLOW,
    STYLE_LOG, /* plus the LogLevel */
};

enum {
    PIECE_STYLE = 15,
    PIECE_IS_CUT = 16, /* its begin or end is not known, so it has no duration */
    PIECE_HAS_MISS = 32,
    PIECE_IS_SEQUEL = 64, /* a step of a flow that has begun */
    PIECE_IS_STUCK = 128, /* see Instance */
    PIECE_ONE = 256,
};

/* One interval, or several short ones folded together. A fold has the id and style of its longest
 * member, and tells of any miss among them, so that zooming out hides neither. */
typedef struct {
    int64_t begin, end;
    union {
        struct {
            Id id;
            float longest, busy;
            uint32_t tally; /* PIECE_ONE for each member, plus the style and flags */
        };
        struct {
            float low, high;
            union {
                double last;
                int64_t free_at;
            };
        };
    };
} Piece;

typedef struct {
    Piece *items;
    size_t count, room;
} Pieces;

void pieces_reserve(Pieces *pieces, size_t more);

#endif
