/* What some tracks look like in a range of time, at one resolution. */
#ifndef SERVE_PICTURE_H
#define SERVE_PICTURE_H

#include "serve/index.h"

enum {
    QUICK_REPLAY = 140 * 1000,
    PATIENT_REPLAY = 5 * 1000 * 1000
};

typedef struct {
    int64_t from, to;
    int shift;
    const TrackKey *keys; /* each once */
    size_t key_count;
    size_t replay_limit; /* events; past it, summaries stand in though they are too coarse */
} PictureQuery;

/* Has a track for each key, in their order. Sets `*shift` to the resolution that it reached. */
Block *picture_take(Index *index, Cursor *cursor, PictureQuery query, int *shift);

#endif
