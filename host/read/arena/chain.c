#include "read/arena/chain.h"

#include "base/units.h"

#include <tickscope/format.h>

static void process_free(void *process) {
    decoder_free(((Process *)process)->decoder);
    g_free(process);
}

GHashTable *processes_new(void) {
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, process_free);
}

Process *processes_find(GHashTable *processes, Catalog *catalog, const tks_thread *thread) {
    Process wanted = {.key = (uint64_t)thread->image << 32 | thread->pid, .pid = thread->pid};
    Process *process = g_hash_table_lookup(processes, &wanted.key);
    if (!process) {
        wanted.decoder = decoder_new(catalog, DECODER_WIDE);
        process = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_insert(processes, &process->key, process);
    }
    return process;
}

static void learn_site(Decoder *decoder, const tks_plan *plan, uint32_t id, uint64_t offset) {
    tks_arena_site site;
    if (offset + sizeof site > plan->slots_at || decoder_knows_site(decoder, id))
        return;
    memcpy(&site, plan->base + offset, sizeof site);
    offset += sizeof site;
    if (site.text_bytes > MIN(plan->slots_at - offset, 3 * (TKS_SITE_TEXT_BYTES + 1)))
        return;
    g_autofree char *name = g_malloc0(site.text_bytes + 3);
    memcpy(name, plan->base + offset, site.text_bytes);
    const char *file = name + strlen(name) + 1;
    SiteInfo info = {id,   site.line_and_kind & 0xFF, site.types, site.line_and_kind >> 8, name,
                     file, file + strlen(file) + 1};
    if (info.kind != TKS_KIND_CATEGORY)
        decoder_add_site(decoder, &info);
}

void process_learn_sites(Process *process, const tks_plan *plan) {
    const tks_arena *arena = tks_plan_header(plan);
    uint32_t done = TKS_LOAD(arena->sites_done);
    if (done == process->sites_done)
        return;
    process->sites_done = done;
    uint32_t begun = TKS_LOAD(arena->sites_begun);
    for (uint32_t number = process->sites_known; number < MIN(begun, plan->sites); number++) {
        uint32_t offset = TKS_LOAD(tks_plan_words(plan, plan->directory_at)[number]);
        if (offset)
            learn_site(process->decoder, plan, TKS_ID_SITE + number, offset);
        process->sites_known += offset && number == process->sites_known;
    }
}

Id arena_add_thread(Catalog *catalog, uint32_t pid, uint32_t tid) {
    Id context = catalog_add_context(catalog, CONTEXT_THREAD, "", tid);
    catalog->contexts[context].process = pid;
    return catalog_add_lane(catalog, "", context);
}

uint64_t arena_rate(tks_clock_pair from, tks_clock_pair to) {
    double hertz = (double)(to.ticks - from.ticks) * 1e9 / (double)MAX(to.ns - from.ns, 1);
    return (uint64_t)CLAMP(hertz + 0.5, 1e6, 1e12);
}

void arena_add_probe_cost(const tks_arena *arena, Catalog *catalog) {
    catalog->probe_cost_ps = MIN(TKS_LOAD(arena->probe_cost_ps), INT32_MAX);
}

void arena_add_notes(const tks_arena *arena, Catalog *catalog, int64_t time, Batch *batch) {
    Quantity rate = units_rate((double)arena_rate(arena->start, arena->calibrated));
    catalog_set_fact(catalog, "clock",
                     arena->counts_cycles ? catalog_printf(catalog, "cycle counter, %s", rate.text)
                                          : "monotonic");
    arena_add_probe_cost(arena, catalog);
    if (TKS_LOAD(arena->has_lost_sites))
        catalog_damage(catalog, "the buffer had no room for some names: make it larger");
    uint64_t lost = TKS_LOAD(arena->homeless_events);
    if (!lost)
        return;
    Id lane = catalog_add_lane(catalog, "",
                               catalog_add_context(catalog, CONTEXT_THREAD, "other threads", 0));
    Event *event = batch_add(batch, EVENT_LOST, time, lane, 0);
    event->value = (int64_t)MIN(lost, (uint64_t)TIME_LIMIT);
    event->flags = EVENT_DERIVED;
}

void chain_note_drops(Chain *chain, uint64_t lost, Batch *batch) {
    if (lost > chain->lost)
        stream_lose(chain->stream, MIN(lost - chain->lost, UINT64_C(1) << 48), LOSS_DROPPED, batch);
    chain->lost = lost;
}

void chain_begin_block(Chain *chain, const tks_plan *plan, const tks_arena_block *block,
                       Batch *batch) {
    stream_begin_block(chain->stream,
                       &(BlockStart){.ticks = block->time.ticks,
                                     .task = TKS_NO_TASK,
                                     .position = (uint64_t)((uint8_t *)(block + 1) - plan->base)});
    if (block->sequence != chain->sequence) {
        stream_lose(chain->stream, 0, LOSS_NOT_KEPT, batch);
        chain->lost = block->lost;
    }
    chain->sequence = block->sequence + 1;
    chain_note_drops(chain, block->lost, batch);
}

static int64_t time_at(const GPtrArray *queue, guint index) {
    return index < queue->len ? ((const Chain *)queue->pdata[index])->next_time : INT64_MAX;
}

static void sift_down(GPtrArray *queue, guint at) {
    for (;;) {
        guint child = 2 * at + 1 + (time_at(queue, 2 * at + 2) < time_at(queue, 2 * at + 1));
        if (time_at(queue, child) >= time_at(queue, at))
            return;
        void *parent = queue->pdata[at];
        queue->pdata[at] = queue->pdata[child];
        queue->pdata[child] = parent;
        at = child;
    }
}

void chain_queue_sort(GPtrArray *queue) {
    for (guint at = queue->len / 2; at--;)
        sift_down(queue, at);
}

int64_t chain_queue_second_time(const GPtrArray *queue) {
    return MIN(time_at(queue, 1), time_at(queue, 2));
}

void chain_queue_advance(GPtrArray *queue, int64_t time) {
    ((Chain *)queue->pdata[0])->next_time = time;
    if (time == INT64_MAX)
        g_ptr_array_remove_index_fast(queue, 0);
    sift_down(queue, 0);
}
