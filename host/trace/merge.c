/* A tournament of sources: each node of the tree holds the earliest of the inputs beneath it, so
 * moving one on takes one comparison for each level. */
#include "trace/batch.h"
#include "trace/source.h"

/* The time since the merge's `base`, and beneath it the feed's number: one word, so that a match
 * takes no branch. A time that does not fit counts as the latest, and if that wins the base moves.
 */
typedef uint64_t Entrant;

typedef struct {
    Source *source;
    Event *next, *end; /* equal once it has ended, and while it waits to be refilled */
} Feed;

typedef struct {
    Source source;
    size_t count;
    Feed *feeds;
    unsigned feed_bits;
    int64_t base;
    Entrant *tree;    /* node i has the children 2i and 2i + 1; feed f is the leaf count + f */
    Entrant *seconds; /* for each feed, that of the event after its next; see interleave_all() */
    Feed *emptied;    /* its entrant is out of date until it has been refilled */
    bool is_started;
    double progress_sum;
    Event merged[BATCH_EVENTS];
} Merge;

#define ABSENT UINT64_MAX
/* After fewer events than this from two feeds, the tree fills the rest of the batch. */
#define LONG_RUN 32

static inline Entrant entrant_at(const Merge *merge, int64_t time, size_t feed) {
    uint64_t since = (uint64_t)time - (uint64_t)merge->base;
    return MIN(since, UINT64_MAX >> merge->feed_bits) << merge->feed_bits | feed;
}

static inline void note_second(const Merge *merge, size_t index) {
    const Feed *feed = &merge->feeds[index];
    merge->seconds[index] = entrant_at(merge, MIN(feed->next + 1, feed->end - 1)->time, index);
}

/* Call after any change to a feed. */
static inline Entrant entrant_of(const Merge *merge, size_t index) {
    const Feed *feed = &merge->feeds[index];
    if (feed->next == feed->end)
        return ABSENT;
    note_second(merge, index);
    return entrant_at(merge, feed->next->time, index);
}

static inline size_t feed_of(const Merge *merge, Entrant entrant) {
    return entrant & ~(UINT64_MAX << merge->feed_bits);
}

static inline bool is_latest(const Merge *merge, Entrant entrant) {
    return entrant >= UINT64_MAX << merge->feed_bits;
}

static void refill(Merge *merge, Feed *feed) {
    merge->progress_sum -= feed->source->progress;
    size_t count = feed->source->next(feed->source, &feed->next);
    merge->progress_sum += feed->source->progress;
    merge->source.progress = merge->progress_sum / (double)merge->count;
    feed->end = count ? feed->next + count : feed->next;
}

/* Plays every match anew, from the earliest event on. */
static void rebase(Merge *merge) {
    merge->base = INT64_MAX;
    for (const Feed *feed = merge->feeds; feed < merge->feeds + merge->count; feed++)
        if (feed->next != feed->end)
            merge->base = MIN(merge->base, feed->next->time);
    for (size_t i = 0; i < merge->count; i++)
        merge->tree[merge->count + i] = entrant_of(merge, i);
    for (size_t node = merge->count - 1; node > 0; node--)
        merge->tree[node] = MIN(merge->tree[2 * node], merge->tree[2 * node + 1]);
}

/* Returns the new winner. */
static inline Entrant replay(const Merge *merge, size_t index, Entrant entrant) {
    Entrant *tree = merge->tree;
    for (size_t node = merge->count + index; node > 1; node /= 2) {
        tree[node] = entrant;
        entrant = MIN(entrant, tree[node ^ 1]);
    }
    return tree[1] = entrant;
}

/* A feed is refilled only here, because its arguments must outlive the batch handed on. */
static Entrant find_winner(Merge *merge) {
    if (!merge->is_started) {
        for (size_t i = 0; i < merge->count; i++)
            refill(merge, &merge->feeds[i]);
    } else if (merge->emptied) {
        size_t index = (size_t)(merge->emptied - merge->feeds);
        refill(merge, merge->emptied);
        replay(merge, index, entrant_of(merge, index));
    }
    if (!merge->is_started || is_latest(merge, merge->tree[1]))
        rebase(merge);
    merge->is_started = true;
    merge->emptied = NULL;
    return merge->tree[1];
}

/* Often only two feeds are busy, and until another has an event they need no tree. Both have been
 * taken out of it, and this puts them back. */
static size_t interleave_pair(Merge *merge, size_t low, size_t high) {
    Feed *first = &merge->feeds[low];
    Feed *second = &merge->feeds[high];
    int64_t span = (int64_t)(merge->tree[1] >> merge->feed_bits);
    int64_t until = span < TIME_LIMIT - merge->base ? merge->base + span : TIME_LIMIT;
    Event *a = first->next;
    Event *b = second->next;
    size_t count = 0;
    while (count < BATCH_EVENTS && a < first->end && b < second->end) {
        const Event *earlier = a->time <= b->time ? a : b;
        if (earlier->time >= until)
            break;
        merge->merged[count++] = *(earlier == a ? a++ : b++);
    }
    first->next = a;
    second->next = b;
    merge->emptied = a == first->end ? first : b == second->end ? second : NULL;
    replay(merge, low, entrant_of(merge, low));
    replay(merge, high, entrant_of(merge, high));
    return count;
}

/* Each winner depends on the last, so the entrant that takes its place is made a turn early. */
static size_t interleave_all(Merge *restrict merge, size_t count) {
    for (Entrant winner = merge->tree[1]; count < BATCH_EVENTS && !is_latest(merge, winner);) {
        size_t index = feed_of(merge, winner);
        Feed *restrict feed = &merge->feeds[index];
        __builtin_prefetch(feed->next + 4);
        merge->merged[count++] = *feed->next++;
        if (feed->next == feed->end) {
            merge->emptied = feed;
            break;
        }
        winner = replay(merge, index, merge->seconds[index]);
        note_second(merge, index);
    }
    return count;
}

static size_t merge_next(Source *source, Event **events) {
    Merge *merge = (Merge *)source;
    Entrant winner = merge->count ? find_winner(merge) : ABSENT;
    if (is_latest(merge, winner))
        return 0;
    size_t index = feed_of(merge, winner);
    Feed *feed = &merge->feeds[index];
    Entrant rival = replay(merge, index, ABSENT);
    Entrant last = entrant_at(merge, feed->end[-1].time, index);
    if (last < rival && !is_latest(merge, last)) {
        merge->emptied = feed;
        *events = feed->next;
        feed->next = feed->end;
        return (size_t)(feed->end - *events);
    }
    size_t count = 0;
    if (is_latest(merge, rival)) {
        replay(merge, index, winner);
    } else {
        size_t other = feed_of(merge, rival);
        replay(merge, other, ABSENT);
        count = interleave_pair(merge, MIN(index, other), MAX(index, other));
    }
    *events = merge->merged;
    return merge->emptied || count >= LONG_RUN ? count : interleave_all(merge, count);
}

static void merge_seek(Source *source, int64_t time) {
    Merge *merge = (Merge *)source;
    for (size_t i = 0; i < merge->count; i++)
        merge->feeds[i].source->seek(merge->feeds[i].source, time);
    merge->is_started = false;
}

static void merge_close(Source *source) {
    Merge *merge = (Merge *)source;
    for (size_t i = 0; i < merge->count; i++)
        merge->feeds[i].source->close(merge->feeds[i].source);
    g_free(merge->feeds);
    g_free(merge->tree);
    g_free(merge->seconds);
    g_free(merge);
}

Source *source_merge(Source *const *sources, size_t count) {
    if (count == 1)
        return sources[0];
    Merge *merge = g_new0(Merge, 1);
    merge->source = (Source){.next = merge_next, .seek = merge_seek, .close = merge_close};
    merge->count = count;
    merge->feed_bits = g_bit_storage(count);
    merge->feeds = g_new0(Feed, count);
    merge->tree = g_new0(Entrant, 2 * count);
    merge->seconds = g_new0(Entrant, count);
    for (size_t i = 0; i < count; i++) {
        merge->feeds[i].source = sources[i];
        if (!sources[i]->seek)
            merge->source.seek = NULL;
    }
    return &merge->source;
}
