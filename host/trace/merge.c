/* A tournament of sources: each inner node of the tree holds the input that lost there, so
 * replacing the winner takes one comparison for each level. */
#include "trace/batch.h"
#include "trace/source.h"

#define ENDED INT64_MAX

typedef struct {
    Source *source;
    Event *next, *end;
} Feed;

typedef struct {
    int64_t time;
    size_t feed;
} Entrant;

typedef struct {
    Source source;
    size_t count;
    Feed *feeds;
    Entrant *losers; /* node i has the children 2i and 2i + 1; feed f is the leaf count + f */
    Entrant winner;
    bool is_started;
    double progress_sum;
    Event merged[BATCH_EVENTS];
} Merge;

static inline bool beats(Entrant a, Entrant b) {
    return (a.time < b.time) | ((a.time == b.time) & (a.feed < b.feed));
}

static Entrant refill(Merge *merge, size_t index) {
    Feed *feed = &merge->feeds[index];
    merge->progress_sum -= feed->source->progress;
    size_t count = feed->source->next(feed->source, &feed->next);
    merge->progress_sum += feed->source->progress;
    merge->source.progress = merge->progress_sum / (double)merge->count;
    feed->end = count ? feed->next + count : feed->next;
    return (Entrant){count ? feed->next->time : ENDED, index};
}

static void start(Merge *merge) {
    g_autofree Entrant *winners = g_new0(Entrant, 2 * merge->count);
    for (size_t i = 0; i < merge->count; i++)
        winners[merge->count + i] = refill(merge, i);
    for (size_t node = merge->count - 1; node > 0; node--) {
        bool right_wins = beats(winners[2 * node + 1], winners[2 * node]);
        winners[node] = winners[2 * node + right_wins];
        merge->losers[node] = winners[2 * node + !right_wins];
    }
    merge->winner = winners[1];
    merge->is_started = true;
}

/* Swaps through a mask, since which source comes next cannot be predicted. */
static inline Entrant replay(Entrant *losers, size_t count, Entrant entrant) {
    for (size_t node = (count + entrant.feed) / 2; node > 0; node /= 2) {
        Entrant rival = losers[node];
        int64_t swap = -(int64_t)beats(rival, entrant);
        int64_t times = (rival.time ^ entrant.time) & swap;
        size_t feeds = (rival.feed ^ entrant.feed) & (size_t)swap;
        losers[node] = (Entrant){rival.time ^ times, rival.feed ^ feeds};
        entrant = (Entrant){entrant.time ^ times, entrant.feed ^ feeds};
    }
    return entrant;
}

/* Whether all that is left of the winner's batch comes before every other event. */
static bool leads_to_its_end(const Merge *merge) {
    Entrant last = {merge->feeds[merge->winner.feed].end[-1].time, merge->winner.feed};
    for (size_t node = (merge->count + last.feed) / 2; node > 0; node /= 2)
        if (beats(merge->losers[node], last))
            return false;
    return true;
}

static size_t merge_next(Source *source, Event **events) {
    Merge *merge = (Merge *)source;
    if (!merge->count)
        return 0;
    if (!merge->is_started)
        start(merge);
    Feed *feed = &merge->feeds[merge->winner.feed];
    /* A feed is refilled only here, because its arguments must outlive the batch handed on. */
    if (merge->winner.time != ENDED && feed->next == feed->end)
        merge->winner = replay(merge->losers, merge->count, refill(merge, merge->winner.feed));
    if (merge->winner.time == ENDED)
        return 0;
    feed = &merge->feeds[merge->winner.feed];
    if (leads_to_its_end(merge)) {
        *events = feed->next;
        feed->next = feed->end;
        return (size_t)(feed->end - *events);
    }
    Entrant winner = merge->winner;
    size_t count = 0;
    while (count < BATCH_EVENTS) {
        feed = &merge->feeds[winner.feed];
        merge->merged[count++] = *feed->next++;
        if (feed->next == feed->end)
            break;
        winner = replay(merge->losers, merge->count, (Entrant){feed->next->time, winner.feed});
    }
    merge->winner = winner;
    *events = merge->merged;
    return count;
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
    merge->feeds = g_new0(Feed, count);
    merge->losers = g_new0(Entrant, count);
    for (size_t i = 0; i < count; i++) {
        merge->feeds[i].source = sources[i];
        if (!sources[i]->seek)
            merge->source.seek = NULL;
    }
    return &merge->source;
}
