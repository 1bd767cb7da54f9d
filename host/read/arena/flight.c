#include "read/arena/flight.h"

#include "base/error.h"
#include "base/per_id.h"
#include "base/units.h"
#include "read/arena/chain.h"

#include <inttypes.h>
#include <linux/futex.h>

typedef struct {
    Chain chain;
    const tks_arena_block **next, **end;
    const tks_writer *open_writer; /* if its last block is still open */
} Trail;

typedef struct {
    Source source;
    Catalog *catalog;
    tks_plan plan; /* of a private copy, which holds still */
    GHashTable *processes;
    GPtrArray *blocks, *trails, *queue;
    GArray *has_died; /* by lane */
    GArray *doers;    /* by job, the lane that is in an instance */
    size_t blocks_begun;
    bool has_notes;
    int64_t time;
    Batch batch;
} Flight;

static const tks_writer *writer_of(const tks_plan *plan, const tks_arena_block *block) {
    if (block->state != TKS_BLOCK_OPEN || block->slot >= plan->slots)
        return NULL;
    const tks_slot *slot = tks_plan_slot(plan, block->slot);
    return slot->thread.serial == block->thread.serial ? &slot->writers[block->writer] : NULL;
}

static uint32_t bytes_in(const tks_plan *plan, const tks_arena_block *block) {
    const tks_writer *writer = writer_of(plan, block);
    if (block->state == TKS_BLOCK_OPEN)
        return writer ? tks_open_bytes(plan, writer, block) : 0;
    return MIN(block->used, plan->block_bytes - sizeof *block);
}

/* A running program may take a block while it is being copied. Then its header will have changed.
 */
static bool copy_block(Flight *flight, const Input *input, tks_arena_block *block) {
    uint64_t offset = (uint64_t)((uint8_t *)block - flight->plan.base);
    tks_arena_block after;
    if (input_read(input, offset, block, sizeof *block) < sizeof *block ||
        block->state < TKS_BLOCK_OPEN)
        return false;
    if (block->state > TKS_BLOCK_SEALED || block->writer >= TKS_WRITERS) {
        catalog_damage(flight->catalog, "byte %" PRIu64 ": expected a block", offset);
        return false;
    }
    size_t size = bytes_in(&flight->plan, block);
    return input_read(input, offset + sizeof *block, block + 1, size) == size &&
           input_read(input, offset, &after, sizeof after) == sizeof after &&
           after.state >= TKS_BLOCK_OPEN && after.time.ticks == block->time.ticks;
}

static gint by_writer(gconstpointer left, gconstpointer right) {
    const tks_arena_block *a = *(const tks_arena_block *const *)left;
    const tks_arena_block *b = *(const tks_arena_block *const *)right;
    if (a->thread.serial != b->thread.serial)
        return a->thread.serial < b->thread.serial ? -1 : 1;
    if (a->writer != b->writer)
        return a->writer < b->writer ? -1 : 1;
    return (a->time.ticks > b->time.ticks) - (a->time.ticks < b->time.ticks);
}

/* Slots come before the records that they vouch for, and sites after the records that use them. */
static void copy_arena(Flight *flight, const Input *input) {
    const tks_plan *plan = &flight->plan;
    input_read(input, plan->slots_at, plan->base + plan->slots_at,
               plan->blocks_at - plan->slots_at);
    for (uint32_t number = 1; number <= plan->blocks; number++)
        if (copy_block(flight, input, tks_plan_block(plan, number)))
            g_ptr_array_add(flight->blocks, tks_plan_block(plan, number));
    input_read(input, 0, plan->base, plan->slots_at);
    g_ptr_array_sort(flight->blocks, by_writer);
}

/* Over as long a time as the blocks allow. */
static uint64_t measure_rate(const Flight *flight) {
    const tks_arena *arena = tks_plan_header(&flight->plan);
    uint64_t rough = arena_rate(arena->start, arena->calibrated);
    tks_clock_pair latest = arena->calibrated;
    for (guint i = 0; i < flight->blocks->len; i++) {
        tks_clock_pair pair = ((const tks_arena_block *)flight->blocks->pdata[i])->time;
        uint64_t rate = arena_rate(arena->start, pair);
        if (pair.ns > latest.ns && MAX(rate, rough) - MIN(rate, rough) < rough / 500)
            latest = pair;
    }
    return arena_rate(arena->start, latest);
}

/* The kernel marks the lock word, which is the first in glibc's mutex and the second in musl's. */
static bool has_died(const tks_plan *plan, const tks_arena_block *last) {
    uint32_t words[2] = {FUTEX_OWNER_DIED};
    if (last->slot < plan->slots &&
        tks_plan_slot(plan, last->slot)->thread.serial == last->thread.serial)
        memcpy(words, tks_plan_slot(plan, last->slot)->lifeline.bytes, sizeof words);
    return (words[0] | words[1]) & FUTEX_OWNER_DIED;
}

static void add_trail(Flight *flight, Trail found, Id lane, uint64_t rate) {
    Catalog *catalog = flight->catalog;
    const tks_arena_block *last = found.end[-1];
    if (last->writer == 0 || !*catalog_name(catalog, LIST_LANES, lane)) {
        Context *context = &catalog->contexts[catalog->lanes[lane].context];
        context->name = ARENA_TEXT(catalog, last->thread.name);
        context->process_name = ARENA_TEXT(catalog, last->thread.program);
    }
    Process *process = processes_find(flight->processes, catalog, &last->thread);
    process_learn_sites(process, &flight->plan);
    uint64_t start = tks_plan_header(&flight->plan)->start.ticks;
    found.chain.stream = decoder_add_stream(process->decoder, lane);
    found.chain.next_time = units_ticks_to_ns(MAX((*found.next)->time.ticks, start) - start, rate);
    found.open_writer = writer_of(&flight->plan, last);
    *per_id(flight->has_died, bool, lane) = has_died(&flight->plan, last);
    stream_set_clock(found.chain.stream, start, 0, rate);
    Trail *trail = g_memdup2(&found, sizeof found);
    g_ptr_array_add(flight->trails, trail);
    g_ptr_array_add(flight->queue, trail);
}

static void find_trails(Flight *flight) {
    const tks_arena_block **blocks = (const tks_arena_block **)flight->blocks->pdata;
    uint64_t rate = measure_rate(flight);
    Id lane = 0;
    for (guint first = 0, end = 0; first < flight->blocks->len; first = end) {
        const tks_thread *thread = &blocks[first]->thread;
        if (!first || thread->serial != blocks[first - 1]->thread.serial)
            lane = arena_add_thread(flight->catalog, thread->pid, thread->tid);
        while (end < flight->blocks->len && blocks[end]->thread.serial == thread->serial &&
               blocks[end]->writer == blocks[first]->writer)
            end++;
        add_trail(flight, (Trail){.next = blocks + first, .end = blocks + end}, lane, rate);
    }
    chain_queue_sort(flight->queue);
}

static void note_overwritten_processes(const Flight *flight) {
    bool is_present[TKS_MAPPINGS] = {0};
    for (guint i = 0; i < flight->blocks->len; i++)
        is_present[((const tks_arena_block *)flight->blocks->pdata[i])->thread.pid % TKS_MAPPINGS] =
            true;
    for (size_t i = 0; i < TKS_MAPPINGS; i++)
        if (tks_plan_header(&flight->plan)->has_run_jobs[i] && !is_present[i])
            catalog_set_fact(flight->catalog, FACT_OVERWRITTEN, "some that ran jobs");
}

/* A program that exits records a summary of each job. */
static void follow_jobs(Flight *flight, const Event *event) {
    if (event_shapes[event->kind].id != LIST_JOBS || flight->catalog->jobs[event->id].is_frame)
        return;
    if (event->kind == EVENT_JOB_BEGIN)
        *per_id(flight->doers, Id, event->id) = event->lane;
    else if (event->kind == EVENT_JOB_END || event->kind == EVENT_JOB_SUMMARY)
        *per_id(flight->doers, Id, event->id) = 0;
}

/* Nothing says when such a thread died, so its last instance may have hung for any time. */
static void mark_deaths_in_jobs(Flight *flight, Batch *batch) {
    for (Id job = 1; job < flight->doers->len; job++) {
        Id lane = *per_id(flight->doers, Id, job);
        if (!*per_id(flight->has_died, bool, lane))
            continue;
        catalog_set_fact(flight->catalog, "died in", catalog_name(flight->catalog, LIST_JOBS, job));
        Event *event = batch_add(batch, EVENT_LOST, flight->time, lane, 0);
        event->detail = LOSS_NOT_KEPT;
        event->flags = EVENT_DERIVED;
    }
}

static void refill(Flight *flight, Trail *trail) {
    while (stream_is_empty(trail->chain.stream) && trail->next < trail->end) {
        const tks_arena_block *block = *trail->next++;
        chain_begin_block(&trail->chain, &flight->plan, block, &flight->batch);
        stream_feed(trail->chain.stream, (const void *)(block + 1),
                    bytes_in(&flight->plan, block) / 4);
        flight->source.progress = (double)++flight->blocks_begun / flight->blocks->len;
    }
    if (stream_is_empty(trail->chain.stream) && trail->open_writer)
        chain_note_drops(&trail->chain, trail->open_writer->lost, &flight->batch);
}

static size_t flight_next(Source *source, Event **events) {
    Flight *flight = (Flight *)source;
    Batch *batch = &flight->batch;
    batch_empty(batch);
    arena_add_probe_cost(tks_plan_header(&flight->plan), flight->catalog);
    while (flight->queue->len && batch->count < BATCH_EVENTS) {
        Trail *trail = flight->queue->pdata[0];
        stream_run(trail->chain.stream, chain_queue_second_time(flight->queue), batch);
        refill(flight, trail);
        chain_queue_advance(flight->queue, stream_next_time(trail->chain.stream));
    }
    if (!batch->count && !flight->has_notes) {
        arena_add_notes(tks_plan_header(&flight->plan), flight->catalog, flight->time, batch);
        mark_deaths_in_jobs(flight, batch);
        flight->has_notes = true;
    }
    for (size_t i = 0; i < batch->count; i++) { /* a damaged block may have any time */
        flight->time = batch->events[i].time = MAX(batch->events[i].time, flight->time);
        follow_jobs(flight, &batch->events[i]);
    }
    *events = batch->events;
    return batch->count;
}

static void flight_close(Source *source) {
    Flight *flight = (Flight *)source;
    g_hash_table_unref(flight->processes);
    g_ptr_array_unref(flight->blocks);
    g_ptr_array_unref(flight->trails);
    g_ptr_array_unref(flight->queue);
    g_array_unref(flight->has_died);
    g_array_unref(flight->doers);
    batch_clear(&flight->batch);
    g_free(flight->plan.base);
    g_free(flight);
}

static bool recognise(const uint8_t *head, size_t size) {
    size_t length = strlen(TKS_ARENA_MAGIC);
    return size >= length && memcmp(head, TKS_ARENA_MAGIC, length) == 0;
}

static Source *open_flight(Input *input, Catalog *catalog, G_GNUC_UNUSED const ReadOptions *options,
                           GError **error) {
    tks_arena header;
    if (input_read(input, 0, &header, sizeof header) < sizeof header ||
        !tks_arena_is_valid(&header)) {
        error_set(error, "byte 0: expected the header of a version %d flight recorder",
                  TKS_ARENA_VERSION);
        return NULL;
    }
    tks_plan plan = tks_arena_plan(NULL, header.size);
    if (input->size <= plan.blocks_at) {
        error_set(error, "byte %" PRIu64 ": the file was cut before its first event", input->size);
        return NULL;
    }
    plan.blocks = MIN(plan.blocks, (input->size - plan.blocks_at) / plan.block_bytes + 1);
    plan.base = g_try_malloc0(plan.blocks_at + (uint64_t)plan.blocks * plan.block_bytes);
    if (!plan.base) {
        error_set(error, "no memory for its %s", units_bytes((int64_t)header.size).text);
        return NULL;
    }
    if (input->size < header.size)
        catalog_damage(catalog, "byte %" PRIu64 ": the file was cut short", input->size);
    Flight *flight = g_new(Flight, 1);
    *flight = (Flight){.source = {.next = flight_next, .close = flight_close},
                       .catalog = catalog,
                       .plan = plan,
                       .processes = processes_new(),
                       .blocks = g_ptr_array_new(),
                       .trails = g_ptr_array_new_with_free_func(g_free),
                       .queue = g_ptr_array_new(),
                       .has_died = per_id_new(bool),
                       .doers = per_id_new(Id)};
    copy_arena(flight, input);
    find_trails(flight);
    note_overwritten_processes(flight);
    return &flight->source;
}

const ReadFormat flight_format = {.name = "flight",
                                  .title = "tickscope flight recorder",
                                  .recognise = recognise,
                                  .open = open_flight};
