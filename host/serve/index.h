/* Summaries of a trace for every zoom level, built in one pass.
 *
 * The events are cut into leaves of a few tens of thousands. A leaf has a checkpoint of the
 * machine, from which its detail is replayed, and a summary: the pieces that END in it, folded to
 * about a 200th of its length. Each node above summarises eight nodes in the same way. So a picture
 * replays only the leaves that are over a hundred pixels wide in it, however long the trace is.
 *
 * One thread feeds it, with no other thread inside. In between, any number may read it. */
#ifndef SERVE_INDEX_H
#define SERVE_INDEX_H

#include "serve/cursor.h"
#include "serve/kept.h"
#include "serve/spill.h"

enum {
    NODE_CHILDREN = 8,
    INDEX_LEVELS = 12
};

typedef struct {
    /* Its events are at or after `begin`, and before `end`. Neighbours may share a time. */
    int64_t begin, end;
    int shift;
    Block *summary;
    /* The rest is for leaves alone. */
    size_t events;
    size_t passed; /* events at `begin` that are in earlier leaves */
    Machine *checkpoint;
    GArray *values;
    Spilled spilled;
    Block *unspilled; /* the detail of the kept tracks, if the disk had no room */
} Node;

typedef struct {
    Machine *machine;
    Plotter *plotter; /* holds the pieces of the open leaf */
    KeptTracks *kept;
    GArray *levels[INDEX_LEVELS]; /* Node; the leaves come first */
    Node open;                    /* the leaf being filled */
    Position fed;
    size_t leaf_events;
    size_t events_wanted;   /* in the open leaf */
    size_t expected_events; /* optional: a short trace can afford finer summaries */
    int step_bits;          /* for the summary of the open leaf */
    bool is_finished;
    Spill spill;
    GMutex cache_lock;
    GQueue cache;
} Index;

#define LEAF_EVENTS 32768

/* The budgets may be null. */
Index *index_new(const Catalog *catalog, const Budgets *budgets, size_t leaf_events,
                 GError **error);
void index_free(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_free)

void index_feed(Index *index, const Event *events, size_t count);
void index_finish(Index *index);

/* TrackKey: the tracks that there are to draw. */
GArray *index_shown_keys(const Index *index);

/* The open leaf is the last one. */
static inline size_t index_leaf_count(const Index *index) {
    return index->levels[0]->len + (index->open.checkpoint != NULL);
}
static inline const Node *index_node(const Index *index, int level, size_t at) {
    return at < index->levels[level]->len ? &g_array_index(index->levels[level], Node, at)
                                          : &index->open;
}
/* The first leaf that holds the time, or the nearest. There must be one. */
size_t index_leaf_at(const Index *index, int64_t time);

/* A machine in the state that it had when the leaf began, with the names of the cursor. */
Machine *index_resume(const Index *index, const Cursor *cursor, size_t leaf);
/* Likewise, one that has had just the events before the time. */
Machine *index_resume_at(const Index *index, Cursor *cursor, int64_t time);
/* Feeds the leaf's events to a machine that has had all before them. */
void index_replay(const Index *index, Cursor *cursor, size_t leaf, Machine *machine);

/* Every piece that ends in the leaf, of the kept tracks or of the others. */
Block *index_detail(Index *index, Cursor *cursor, size_t leaf, bool is_kept);
/* At least those that pass the sieve. It adds nothing to the cache, which is the timeline's. */
Block *index_sift(Index *index, Cursor *cursor, size_t leaf, Sieve sieve);
bool index_is_cached(Index *index, size_t leaf);

#endif
