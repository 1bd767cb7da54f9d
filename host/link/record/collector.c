/* Each writer's chain of blocks becomes a stream of the file, so nothing is merged here. Chains are
 * run in step only where a record uses a handle, which another thread may have just named. */
#include "link/record/collector.h"

#include "base/error.h"
#include "link/record/segment.h"
#include "read/arena/chain.h"
#include "read/late.h"

#include <signal.h>

/* Engines answer at their own pace, so their spans wait this long to be put in order. */
#define LATE_WAIT_NS 500000000

typedef struct {
    Chain chain;
    struct Follower *follower;
    const tks_writer *writer;
    TksStream *out;
    uint32_t block, fed; /* the block being read, and the bytes of it given to the decoder */
    bool is_broken;
} Feed;

typedef struct Follower {
    uint32_t serial;
    Id lane;
    Process *process;
    bool is_dead;
    Feed feeds[TKS_WRITERS];
} Follower;

struct Collector {
    Segment segment;
    Timeline timeline;
    Roster *roster;
    TksWriter *writer;
    Follower **followers; /* by slot */
    uint32_t slots_used;
    IdMap living_lanes;
    GHashTable *processes;
    GPtrArray *queue;
    Late *late;
    TksStream *late_out;
    int64_t late_written_until;
    Batch batch;
    CollectorCounts counts;
};

Collector *collector_new(CollectorOptions options, Roster *roster, GError **error) {
    Collector collector = {.roster = roster, .writer = roster->writer};
    if (!segment_create(&collector.segment, options.size,
                        options.waits ? TKS_ARENA_WAIT : TKS_ARENA_DROP,
                        !options.uses_monotonic_clock && tks_cycles_are_trusted(), error))
        return NULL;
    collector.timeline = timeline_new(tks_plan_header(&collector.segment.plan));
    collector.followers = g_new0(Follower *, collector.segment.plan.slots);
    collector.processes = processes_new();
    collector.queue = g_ptr_array_new();
    collector.late = late_new();
    return g_memdup2(&collector, sizeof collector);
}

void collector_free(Collector *collector) {
    if (!collector)
        return;
    for (uint32_t i = 0; i < collector->slots_used; i++)
        g_free(collector->followers[i]);
    g_free(collector->followers);
    id_map_clear(&collector->living_lanes);
    g_hash_table_unref(collector->processes);
    g_ptr_array_unref(collector->queue);
    late_free(collector->late);
    batch_clear(&collector->batch);
    segment_close(&collector->segment);
    g_free(collector);
}

const char *collector_address(const Collector *collector) {
    return collector->segment.address;
}

const CollectorCounts *collector_counts(const Collector *collector) {
    return &collector->counts;
}

static void write_batch(Collector *collector, TksStream *out) {
    tks_stream_write(out, collector->batch.events, collector->batch.count);
    batch_empty(&collector->batch);
}

/* One that is later still begins a new stream. */
static void write_late_events(Collector *collector, int64_t until) {
    Batch *batch = &collector->batch;
    late_release(collector->late, until, batch);
    if (!batch->count)
        return;
    if (collector->late_out && batch->events[0].time < collector->late_written_until)
        tks_stream_close(g_steal_pointer(&collector->late_out));
    if (!collector->late_out)
        collector->late_out = tks_stream_new(collector->writer);
    collector->late_written_until = batch->events[batch->count - 1].time;
    collector->counts.events += (int64_t)batch->count;
    write_batch(collector, collector->late_out);
}

static void write_losses(Collector *collector, TksStream *out) {
    for (size_t i = 0; i < collector->batch.count; i++)
        collector->counts.lost += collector->batch.events[i].value;
    write_batch(collector, out);
}

static void set_clock(const Collector *collector, Stream *stream) {
    const Timeline *timeline = &collector->timeline;
    stream_steer_clock(stream, timeline->steered.ticks, timeline->base_time, timeline->hz);
}

static void start_feed(Collector *collector, Feed *feed) {
    feed->out = tks_stream_new(collector->writer);
    feed->chain.stream = decoder_add_stream(feed->follower->process->decoder, feed->follower->lane);
    set_clock(collector, feed->chain.stream);
}

static bool enter_block(Collector *collector, Feed *feed, uint32_t number) {
    const tks_plan *plan = &collector->segment.plan;
    if (!feed->out)
        start_feed(collector, feed);
    const tks_arena_block *block = number <= plan->blocks ? tks_plan_block(plan, number) : NULL;
    feed->is_broken = !block || block->thread.serial != feed->follower->serial ||
                      block->sequence != feed->chain.sequence;
    if (feed->is_broken) {
        catalog_damage(collector->roster->catalog, "the program wrote over the buffer of '%s'",
                       roster_context(collector->roster, feed->follower->lane)->name);
        stream_lose(feed->chain.stream, 0, LOSS_DAMAGED, &collector->batch);
    } else {
        segment_free_block(&collector->segment, feed->block);
        feed->block = number;
        feed->fed = 0;
        chain_begin_block(&feed->chain, plan, block, &collector->batch);
    }
    write_losses(collector, feed->out);
    return !feed->is_broken;
}

/* Gives the decoder more if it has run out. Returns the time of the next record, or INT64_MAX. */
static int64_t refill(Collector *collector, Feed *feed) {
    const tks_plan *plan = &collector->segment.plan;
    uint32_t first = feed->block ? 0 : TKS_LOAD(feed->writer->first);
    if (feed->is_broken || (!feed->block && !(first && enter_block(collector, feed, first))))
        return INT64_MAX;
    while (stream_is_empty(feed->chain.stream)) {
        const tks_arena_block *block = tks_plan_block(plan, feed->block);
        uint32_t next = TKS_LOAD(block->next);
        uint32_t bytes = TKS_LOAD(block->state) == TKS_BLOCK_SEALED
                             ? TKS_LOAD(block->used)
                             : tks_open_bytes(plan, feed->writer, block);
        bytes = MIN(bytes, plan->block_bytes - sizeof *block) / 4 * 4;
        if (bytes > feed->fed) {
            process_learn_sites(feed->follower->process, plan);
            stream_feed(feed->chain.stream, (const uint32_t *)(block + 1) + feed->fed / 4,
                        (bytes - feed->fed) / 4);
            feed->fed = bytes;
        } else if (!next || !enter_block(collector, feed, next)) {
            return INT64_MAX;
        }
    }
    return stream_next_time(feed->chain.stream);
}

static Follower *adopt(Collector *collector, const tks_slot *slot) {
    Roster *roster = collector->roster;
    tks_thread thread = slot->thread;
    Id lane = roster_find(roster, thread.pid, thread.tid);
    /* Threads in different containers can have the same numbers. */
    if (!lane || id_map_get(&collector->living_lanes, lane)) {
        lane = roster_add(roster, thread.pid, thread.tid);
        roster_context(roster, lane)->name = ARENA_TEXT(roster->catalog, thread.name);
    }
    roster_context(roster, lane)->process_name = ARENA_TEXT(roster->catalog, thread.program);
    if (!roster->is_watched)
        roster_refresh_name(roster, lane);
    Follower *follower = g_new(Follower, 1);
    *follower =
        (Follower){.serial = thread.serial,
                   .lane = lane,
                   .process = processes_find(collector->processes, roster->catalog, &thread)};
    for (int i = 0; i < TKS_WRITERS; i++)
        follower->feeds[i] = (Feed){.follower = follower, .writer = &slot->writers[i]};
    follower->process->threads++;
    CollectorCounts *counts = &collector->counts;
    counts->threads++;
    counts->least_pid = counts->least_pid ? MIN(counts->least_pid, thread.pid) : thread.pid;
    counts->greatest_pid = MAX(counts->greatest_pid, thread.pid);
    id_map_set(&collector->living_lanes, lane, lane);
    roster_hold(roster, lane);
    return follower;
}

static void end_feed(Collector *collector, Feed *feed) {
    uint64_t lost = TKS_LOAD(feed->writer->lost);
    if (!feed->out && !lost)
        return;
    if (!feed->out)
        start_feed(collector, feed);
    chain_note_drops(&feed->chain, lost, &collector->batch);
    write_losses(collector, feed->out);
    tks_stream_close(feed->out);
    decoder_remove_stream(feed->follower->process->decoder, feed->chain.stream);
}

static void retire(Collector *collector, uint32_t index) {
    g_autofree Follower *follower = g_steal_pointer(&collector->followers[index]);
    for (Feed *feed = follower->feeds; feed < follower->feeds + TKS_WRITERS; feed++) {
        end_feed(collector, feed);
        if (follower->is_dead)
            segment_free_block(&collector->segment, feed->block);
    }
    follower->process->threads--;
    collector->counts.threads--;
    if (!collector->roster->is_watched)
        roster_forget(collector->roster, follower->lane);
    roster_release(collector->roster, follower->lane);
    if (follower->is_dead)
        TKS_STORE(tks_plan_slot(&collector->segment.plan, index)->state, TKS_SLOT_FREE);
}

static void note_death(Collector *collector, Follower *follower, tks_slot *slot) {
    if (follower->is_dead || tks_slot_probe(slot) != TKS_SLOT_DEAD)
        return;
    follower->is_dead = true;
    id_map_set(&collector->living_lanes, follower->lane, 0);
}

static void find_threads(Collector *collector) {
    const tks_plan *plan = &collector->segment.plan;
    for (uint32_t i = 0; i < collector->slots_used; i++)
        if (collector->followers[i])
            note_death(collector, collector->followers[i], tks_plan_slot(plan, i));
    uint32_t used = TKS_LOAD(tks_plan_header(plan)->slots_used);
    collector->slots_used = CLAMP(used, collector->slots_used, plan->slots);
    for (uint32_t i = 0; i < collector->slots_used; i++) {
        tks_slot *slot = tks_plan_slot(plan, i);
        if (collector->followers[i] || TKS_LOAD(slot->state) < TKS_SLOT_LIVE)
            continue;
        collector->followers[i] = adopt(collector, slot);
        note_death(collector, collector->followers[i], slot);
    }
}

/* False if the thread has nothing left to read. */
static bool enqueue(Collector *collector, Follower *follower) {
    guint before = collector->queue->len;
    for (Feed *feed = follower->feeds; feed < follower->feeds + TKS_WRITERS; feed++) {
        feed->chain.next_time = refill(collector, feed);
        if (feed->chain.next_time != INT64_MAX)
            g_ptr_array_add(collector->queue, feed);
    }
    return collector->queue->len > before;
}

/* Whatever caused a record from before `now` was written before it too, and so is in the queue. */
Moment collector_poll(Collector *collector) {
    Moment now = timeline_now(&collector->timeline);
    GPtrArray *queue = collector->queue;
    g_ptr_array_set_size(queue, 0);
    find_threads(collector);
    for (uint32_t i = 0; i < collector->slots_used; i++) {
        Follower *follower = collector->followers[i];
        if (follower && !enqueue(collector, follower) && follower->is_dead)
            retire(collector, i);
    }
    chain_queue_sort(queue);
    for (Feed *feed; queue->len && (feed = queue->pdata[0])->chain.next_time <= now.time;) {
        stream_run_ahead(feed->chain.stream, MIN(chain_queue_second_time(queue), now.time),
                         &collector->batch);
        if (collector->roster->catalog->has_late_events)
            late_take(collector->late, &collector->batch);
        collector->counts.events += (int64_t)collector->batch.count;
        write_batch(collector, feed->out);
        chain_queue_advance(queue, refill(collector, feed));
    }
    write_late_events(collector, now.time - LATE_WAIT_NS);
    return now;
}

static gboolean has_ended(G_GNUC_UNUSED void *key, void *value, G_GNUC_UNUSED void *unused) {
    const Process *process = value;
    return !process->threads && kill((pid_t)process->pid, 0) != 0;
}

void collector_tidy(Collector *collector) {
    timeline_steer(&collector->timeline);
    for (uint32_t i = 0; i < collector->slots_used; i++) {
        const Follower *follower = collector->followers[i];
        for (int j = 0; follower && j < TKS_WRITERS; j++)
            if (follower->feeds[j].out)
                set_clock(collector, follower->feeds[j].chain.stream);
        if (follower && !collector->roster->is_watched)
            roster_refresh_name(collector->roster, follower->lane);
    }
    g_hash_table_foreach_remove(collector->processes, has_ended, NULL);
}

void collector_finish(Collector *collector) {
    for (uint32_t i = 0; i < collector->slots_used; i++)
        if (collector->followers[i])
            retire(collector, i);
    write_late_events(collector, TIME_LIMIT);
    arena_add_notes(tks_plan_header(&collector->segment.plan), collector->roster->catalog,
                    timeline_now(&collector->timeline).time, &collector->batch);
    write_losses(collector, tks_stream_new(collector->writer));
}
