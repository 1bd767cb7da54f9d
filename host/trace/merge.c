/* A tournament of sources: each inner node of the tree holds the input that lost there, so
 * replacing the winner takes one comparison for each level. */
#include "trace/batch.h"
#include "trace/source.h"

typedef struct {
    Source *source;
    Event *next, *end; /* equal once it has ended, and while it waits to be refilled */
} Feed;

/* The time since the merge's `base`, and beneath it the feed's number: one word, so that a match
 * takes no branch. A time that does not fit counts as the latest, and if that wins the base moves.
 */
typedef uint64_t Entrant;

typedef struct {
    Source source;
    size_t count;
    Feed *feeds;
    unsigned feed_bits;
    int64_t base;
    Entrant *losers; /* node i has the children 2i and 2i + 1; feed f is the leaf count + f */
    Entrant winner;
    bool is_started;
    double progress_sum;
    Event merged[BATCH_EVENTS];
} Merge;

static inline Entrant entrant_at(const Merge *merge, int64_t time, size_t feed) {
    uint64_t since = (uint64_t)time - (uint64_t)merge->base;
    return MIN(since, UINT64_MAX >> merge->feed_bits) << merge->feed_bits | feed;
}

static Entrant entrant_of(const Merge *merge, size_t index) {
    const Feed *feed = &merge->feeds[index];
    return feed->next == feed->end ? UINT64_MAX << merge->feed_bits | index
                                   : entrant_at(merge, feed->next->time, index);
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
    g_autofree Entrant *winners = g_new0(Entrant, 2 * merge->count);
    for (size_t i = 0; i < merge->count; i++)
        winners[merge->count + i] = entrant_of(merge, i);
    for (size_t node = merge->count - 1; node > 0; node--) {
        winners[node] = MIN(winners[2 * node], winners[2 * node + 1]);
        merge->losers[node] = MAX(winners[2 * node], winners[2 * node + 1]);
    }
    merge->winner = winners[1];
}

static inline Entrant replay(Entrant *losers, size_t leaf, Entrant entrant) {
    for (size_t node = leaf / 2; node > 0; node /= 2) {
        Entrant rival = losers[node];
        Entrant better = MIN(rival, entrant);
        losers[node] = rival ^ entrant ^ better;
        entrant = better;
    }
    return entrant;
}

/* Whether all that is left of the winner's batch comes before every other event. */
static bool leads_to_its_end(const Merge *merge, size_t index) {
    Entrant last = entrant_at(merge, merge->feeds[index].end[-1].time, index);
    for (size_t node = (merge->count + index) / 2; node > 0; node /= 2)
        if (merge->losers[node] < last)
            return false;
    return !is_latest(merge, last);
}

/* A feed is refilled only here, because its arguments must outlive the batch handed on. */
static void find_winner(Merge *merge) {
    size_t index = feed_of(merge, merge->winner);
    if (!merge->is_started) {
        for (size_t i = 0; i < merge->count; i++)
            refill(merge, &merge->feeds[i]);
    } else if (!is_latest(merge, merge->winner) &&
               merge->feeds[index].next == merge->feeds[index].end) {
        refill(merge, &merge->feeds[index]);
        merge->winner = replay(merge->losers, merge->count + index, entrant_of(merge, index));
    }
    if (!merge->is_started || is_latest(merge, merge->winner))
        rebase(merge);
    merge->is_started = true;
}

static size_t interleave(Merge *restrict merge) {
    Entrant winner = merge->winner;
    Entrant *restrict losers = merge->losers;
    size_t count = 0;
    while (count < BATCH_EVENTS && !is_latest(merge, winner)) {
        size_t index = feed_of(merge, winner);
        Feed *restrict feed = &merge->feeds[index];
        __builtin_prefetch(feed->next + 4);
        merge->merged[count++] = *feed->next++;
        if (feed->next == feed->end)
            break;
        winner = replay(losers, merge->count + index, entrant_at(merge, feed->next->time, index));
    }
    merge->winner = winner;
    return count;
}

static size_t merge_next(Source *source, Event **events) {
    Merge *merge = (Merge *)source;
    if (!merge->count)
        return 0;
    find_winner(merge);
    if (is_latest(merge, merge->winner))
        return 0;
    size_t index = feed_of(merge, merge->winner);
    if (!leads_to_its_end(merge, index)) {
        *events = merge->merged;
        return interleave(merge);
    }
    Feed *feed = &merge->feeds[index];
    *events = feed->next;
    feed->next = feed->end;
    return (size_t)(feed->end - *events);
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
    g_free(merge->losers);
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
    merge->losers = g_new0(Entrant, count);
    for (size_t i = 0; i < count; i++) {
        merge->feeds[i].source = sources[i];
        if (!sources[i]->seek)
            merge->source.seek = NULL;
    }
    return &merge->source;
}
