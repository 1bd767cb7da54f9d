/* The nodes of the index that make up a picture: summaries where they are fine enough, and else
 * leaves to replay. */
#ifndef SERVE_PLAN_H
#define SERVE_PLAN_H

#include "serve/picture.h"

typedef struct {
    Index *index;
    Cursor *cursor;
    int64_t from, to;
    int shift; /* the resolution that it reaches */
    size_t replayed_leaves, replayed_events;
    GArray *stretches; /* in time order */
} Plan;

Plan plan_new(Index *index, Cursor *cursor, PictureQuery query);
void plan_clear(Plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

void plan_add_track(const Plan *plan, TrackKey key, int shift, Block *picture);
/* The pieces of one stretch, for the kept tracks or the others. Null after the last, or once the
 * request is abandoned. */
const Block *plan_block(const Plan *plan, guint index, bool is_kept);

#endif
